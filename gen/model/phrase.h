/* Writing text, and how documents spell bits and patterns. */
#ifndef GEN_MODEL_PHRASE_H
#define GEN_MODEL_PHRASE_H

#include "bits.h"
#include "lib/base/buffer.h"

/* These append to a buffer of lib/base, and end the process when memory runs out. */
void say(cusass_buffer *phrase, const char *format, ...) __attribute__((format(printf, 2, 3)));
void say_list(cusass_buffer *phrase, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
void say_bytes(cusass_buffer *phrase, const char *bytes, size_t length);
/* Appends the separator, unless nothing has been written since `start`. */
void say_separator(cusass_buffer *phrase, size_t start, const char *separator);
/* Shortens it to `length`. */
void unsay(cusass_buffer *phrase, size_t length);

/* `16-23 34-81` */
void say_bits(cusass_buffer *phrase, cusass_word bits);
/* The same in the field's own order. */
void say_pieces(cusass_buffer *phrase, const cusass_field *field);
/* Highest bit first. */
void say_binary(cusass_buffer *phrase, cusass_word word, cusass_word bits);
/* `72-73=10 91=1` */
void say_pattern(cusass_buffer *phrase, const cusass_pattern *pattern);

#endif
