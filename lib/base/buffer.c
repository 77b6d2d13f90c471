#include "buffer.h"

#include "runtime/hex.h"
#include "span.h"

#include <stdio.h>
#include <stdlib.h>

void cusass_buffer_free(cusass_buffer *buffer) {
  free(buffer->data);
  *buffer = (cusass_buffer){0};
}

void buffer_add(cusass_buffer *buffer, const void *bytes, size_t size) {
  char *at = buffer_room(buffer, size);
  if (at)
    buffer_keep(buffer, size ? put_bytes(at, bytes, size) : at);
}

void buffer_add_number(cusass_buffer *buffer, uint64_t number, unsigned bytes) {
  char *at = buffer_room(buffer, bytes);
  if (!at)
    return;
  store_number(at, number, bytes);
  buffer_keep(buffer, at + bytes);
}

void buffer_resize(cusass_buffer *buffer, size_t size) {
  size_t added = size > buffer->size ? size - buffer->size : 0;
  char *at = buffer_room(buffer, added);
  if (!at)
    return;
  memset(at, 0, added);
  buffer_keep(buffer, buffer->data + size);
}

void buffer_vprint(cusass_buffer *buffer, const char *format, va_list values) {
  va_list again;
  va_copy(again, values);
  size_t size = (size_t)vsnprintf(NULL, 0, format, values);
  char *at = buffer_room(buffer, size);
  if (at)
    buffer->size += (size_t)vsnprintf(at, size + 1, format, again);
  va_end(again);
}

void buffer_print(cusass_buffer *buffer, const char *format, ...) {
  va_list values;
  va_start(values, format);
  buffer_vprint(buffer, format, values);
  va_end(values);
}

void buffer_quote(cusass_buffer *buffer, const char *name) {
  char *at = buffer_room(buffer, strlen(name) * sizeof "\\u00XX" + 2);
  if (!at)
    return;
  for (*at++ = '"'; *name; name++) {
    unsigned char c = (unsigned char)*name;
    if (c < ' ' || c > '~' || c == '"' || c == '\\')
      at = put_hex(PUT(at, "\\u"), c, 4);
    else
      *at++ = *name;
  }
  buffer_keep(buffer, PUT(at, "\""));
}

void buffer_add_printable(cusass_buffer *buffer, const char *text, size_t size) {
  char *to = buffer_room(buffer, size * sizeof "\\u00X");
  const unsigned char *bytes = (const unsigned char *)text;
  for (size_t i = 0; to && i < size; i++) {
    bool is_c1 = bytes[i] == 0xc2 && i + 1 < size && (bytes[i + 1] & 0xe0) == 0x80;
    i += is_c1;
    if (is_c1 || bytes[i] < ' ' || bytes[i] == 0x7f)
      to = put_hex(PUT(to, "\\u00"), bytes[i], 2);
    else
      *to++ = text[i];
  }
  if (to)
    buffer_keep(buffer, to);
}

void buffer_name(cusass_buffer *buffer, const char *name) {
  size_t plain = 0;
  while (is_name_character(name[plain]))
    plain++;
  if (plain && !name[plain])
    buffer_add(buffer, name, plain);
  else
    buffer_quote(buffer, name);
}

char *put_hex64(char *at, uint64_t number) {
  cusass_store_hex32(at, (uint32_t)(number >> 32));
  cusass_store_hex32(at + 8, (uint32_t)number);
  return at + 16;
}
