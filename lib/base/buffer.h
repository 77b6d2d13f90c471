/* Writing to a cusass_buffer, and the writers that are too hot for printf. */
#ifndef LIB_BASE_BUFFER_H
#define LIB_BASE_BUFFER_H

#include "array.h"

#include <stdarg.h>
#include <string.h>

/* When memory runs out, these set `failed` and add nothing, so one check at the end is enough. */

/* Gives room for `size` more bytes and a NUL, or NULL. Write there, then pass the end to
 * buffer_keep. */
static inline char *buffer_room(cusass_buffer *buffer, size_t size) {
  if (size >= buffer->capacity - buffer->size &&
      (size >= SIZE_MAX - buffer->size ||
       !array_grow(&buffer->data, &buffer->capacity, buffer->size + size + 1, 1))) {
    buffer->failed = true;
    return NULL;
  }
  return buffer->data + buffer->size;
}

static inline void buffer_keep(cusass_buffer *buffer, char *end) {
  *end = '\0';
  buffer->size = (size_t)(end - buffer->data);
}

static inline cusass_span buffer_span(const cusass_buffer *buffer) {
  return (cusass_span){(const unsigned char *)buffer->data, buffer->size};
}

static inline const char *buffer_string(const cusass_buffer *buffer) {
  return buffer->data ? buffer->data : "";
}

void buffer_add(cusass_buffer *buffer, const void *bytes, size_t size);
/* Little-endian. */
void buffer_add_number(cusass_buffer *buffer, uint64_t number, unsigned bytes);
/* Cuts the buffer to `size`, or fills it up with zeros. */
void buffer_resize(cusass_buffer *buffer, size_t size);
void buffer_print(cusass_buffer *buffer, const char *format, ...) CUSASS_PRINTS(2);
void buffer_vprint(cusass_buffer *buffer, const char *format, va_list values);

/* A name in double quotes, in printable ASCII: any other byte, `"` and `\` become \u00XX. JSON and
 * listings share this. */
void buffer_quote(cusass_buffer *buffer, const char *name);
/* Text for a terminal or a comment: each control character, C1 in UTF-8 too, becomes \u00XX. */
void buffer_add_printable(cusass_buffer *buffer, const char *text, size_t size);
/* The name bare if it is an identifier, else quoted. */
void buffer_name(cusass_buffer *buffer, const char *name);

static inline bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '.' || c == '$';
}

/* These write at `at` and return the new end. */

static inline char *put_bytes(char *at, const char *bytes, size_t size) {
  memcpy(at, bytes, size);
  return at + size;
}

#define PUT(at, literal) put_bytes(at, "" literal, sizeof(literal) - 1)

/* In at least `digits` digits. */
static inline char *put_hex(char *at, uint64_t number, unsigned digits) {
  while (digits < 16 && number >> 4 * digits)
    digits++;
  for (unsigned i = digits; i-- > 0; number >>= 4)
    at[i] = "0123456789abcdef"[number & 15];
  return at + digits;
}

/* All 16 digits. */
char *put_hex64(char *at, uint64_t number);

#endif
