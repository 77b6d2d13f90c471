/* Text that grows, and how documents spell bits and patterns in it. */
#ifndef GEN_WRITE_PHRASE_H
#define GEN_WRITE_PHRASE_H

#include "bits.h"

#include <stdarg.h>

/* Zeroed, it is empty; free(text) releases it. `text` ends with a NUL unless it is NULL. */
struct phrase {
  char *text;
  size_t length, capacity;
};

void say(struct phrase *phrase, const char *format, ...) __attribute__((format(printf, 2, 3)));
void say_list(struct phrase *phrase, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
void say_bytes(struct phrase *phrase, const char *bytes, size_t length);
/* Nothing at `start`, else the separator. */
void say_separator(struct phrase *phrase, size_t start, const char *separator);
/* Shortens it to `length`. */
void unsay(struct phrase *phrase, size_t length);

/* `16-23 34-81` */
void say_bits(struct phrase *phrase, cusass_word bits);
/* The same in the field's own order. */
void say_pieces(struct phrase *phrase, const cusass_field *field);
/* Highest bit first. */
void say_binary(struct phrase *phrase, cusass_word word, cusass_word bits);
/* `72-73=10 91=1` */
void say_pattern(struct phrase *phrase, const cusass_pattern *pattern);

#endif
