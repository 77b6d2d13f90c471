/* The smallest pieces of a listing's text: blanks, words and hexadecimal digits. */
#ifndef LIB_LISTING_SCANNER_H
#define LIB_LISTING_SCANNER_H

#include "lib/base/names.h"

#include <limits.h>

static inline bool is_digit(char c) {
  return (unsigned)(c - '0') < 10;
}

static inline bool is_letter(char c) {
  return (unsigned)((c | 0x20) - 'a') < 26;
}

static inline char lower_case(char c) {
  return (char)(is_letter(c) ? c | 0x20 : c);
}

static inline bool is_blank(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool looking_at(const char *at, const char *end, const char *text) {
  size_t length = strlen(text);
  return (size_t)(end - at) >= length && !memcmp(at, text, length);
}

static inline const char *name_end(const char *at, const char *end) {
  while (at < end && is_name_character(*at))
    at++;
  return at;
}

/* Returns the end of the digits. */
static inline const char *read_hex(const char *at, const char *end, uint64_t *number) {
  static const unsigned char ordinals[UCHAR_MAX + 1] = {
      ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
      12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};
  uint64_t value = 0;
  for (; at < end && ordinals[(unsigned char)*at]; at++)
    value = value * 16 + ordinals[(unsigned char)*at] - 1;
  *number = value;
  return at;
}

/* Blanks include the wide and non-breaking spaces of web pages, and byte order marks. */
const char *past_blanks(const char *at, const char *end);
/* Also passes comments that close before `end`. */
const char *past_comments(const char *at, const char *end);
/* The end of the text without its trailing blanks. */
const char *before_blanks(const char *start, const char *end);
/* The first `needle`, or NULL. */
const char *find_text(const char *at, const char *end, const char *needle);
/* The end of `words` if they start here, in any case; otherwise NULL. They are in lower case, and a
 * space in them stands for any blanks. */
const char *match_words(const char *at, const char *end, const char *words);
/* Whether the name is this lower-case word, in any case. */
bool name_means(struct name name, const char *word);
/* Reads a bare name, or one in double quotes with \u00XX for a byte, into `name`. Returns its end,
 * or NULL if none starts here. */
const char *read_name(const char *at, const char *end, cusass_buffer *name);

static inline struct name name_in(const cusass_buffer *buffer) {
  return (struct name){buffer_string(buffer), buffer->size};
}

#endif
