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
