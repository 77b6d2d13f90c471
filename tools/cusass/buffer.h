/* Growing text, and the writers that are too hot for printf. */
#ifndef TOOL_BUFFER_H
#define TOOL_BUFFER_H

#include "cusass.h"
#include "support.h"

#include <stdarg.h>
#include <string.h>

/* Zeroed, it is empty; free(buffer.data) releases it. */
struct buffer {
  char *data;
  size_t size, capacity;
};

/* Gives room for `size` more bytes. Write there, then pass the end to buffer_keep. */
static inline char *buffer_room(struct buffer *buffer, size_t size) {
  if (size >= buffer->capacity - buffer->size)
    buffer->data = with_room(buffer->data, &buffer->capacity, buffer->size + size + 1, 1);
  return buffer->data + buffer->size;
}

static inline void buffer_keep(struct buffer *buffer, const char *end) {
  buffer->size = (size_t)(end - buffer->data);
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t size);
void buffer_print(struct buffer *buffer, const char *format, ...) PRINTS(2);
void buffer_vprint(struct buffer *buffer, const char *format, va_list values);
/* The text so far, ended by a NUL. */
const char *buffer_string(struct buffer *buffer);

/* A name in double quotes, in printable ASCII: any other byte, `"` and `\` become \u00XX. JSON and
 * listings share this. */
void buffer_quote(struct buffer *buffer, const char *name);
/* The name bare if it is an identifier, else quoted. */
void buffer_name(struct buffer *buffer, const char *name);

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

/* 0x and 32 digits, the high half first. */
char *put_word(char *at, cusass_word word);

#endif
