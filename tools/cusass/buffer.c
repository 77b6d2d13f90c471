#include "buffer.h"

#include <stdio.h>

void buffer_add(struct buffer *buffer, const void *bytes, size_t size) {
  if (size)
    buffer_keep(buffer, put_bytes(buffer_room(buffer, size), bytes, size));
}

void buffer_vprint(struct buffer *buffer, const char *format, va_list values) {
  va_list again;
  va_copy(again, values);
  size_t size = (size_t)vsnprintf(NULL, 0, format, values);
  vsnprintf(buffer_room(buffer, size), size + 1, format, again);
  va_end(again);
  buffer->size += size;
}

void buffer_print(struct buffer *buffer, const char *format, ...) {
  va_list values;
  va_start(values, format);
  buffer_vprint(buffer, format, values);
  va_end(values);
}

const char *buffer_string(struct buffer *buffer) {
  *buffer_room(buffer, 0) = '\0';
  return buffer->data;
}

void buffer_quote(struct buffer *buffer, const char *name) {
  char *at = PUT(buffer_room(buffer, strlen(name) * sizeof "\\u00XX" + 2), "\"");
  for (; *name; name++) {
    unsigned char c = (unsigned char)*name;
    if (c < ' ' || c > '~' || c == '"' || c == '\\')
      at = put_hex(PUT(at, "\\u"), c, 4);
    else
      *at++ = *name;
  }
  buffer_keep(buffer, PUT(at, "\""));
}

void buffer_name(struct buffer *buffer, const char *name) {
  size_t plain = 0;
  while (is_name_character(name[plain]))
    plain++;
  if (plain && !name[plain])
    buffer_add(buffer, name, plain);
  else
    buffer_quote(buffer, name);
}

/* Eight digits at once: each nibble gets a byte of its own, and then becomes a character. */
static char *put_eight_digits(char *at, uint64_t number) {
  const uint64_t ones = 0x0101010101010101;
  uint64_t bytes = (number >> 16 & 0xffff) | (number & 0xffff) << 32;
  bytes = (bytes >> 8 & 0x000000ff000000ff) | (bytes & 0x000000ff000000ff) << 16;
  bytes = (bytes >> 4 & 0x000f000f000f000f) | (bytes & 0x000f000f000f000f) << 8;
  uint64_t letters = (bytes + 6 * ones) >> 4 & ones;
  cusass_store_half((unsigned char *)at, bytes + '0' * ones + letters * ('a' - '0' - 10));
  return at + 8;
}

char *put_word(char *at, cusass_word word) {
  at = PUT(at, "0x");
  for (int shift = 96; shift >= 0; shift -= 32)
    at = put_eight_digits(at, (shift < 64 ? word.lo : word.hi) >> shift % 64);
  return at;
}
