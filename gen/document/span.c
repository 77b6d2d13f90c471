#include "span.h"

#include "lexer.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct span take_bytes(struct span *span, size_t length) {
  struct span front = {span->text, length, span->where};
  span->text += length;
  span->length -= length;
  span->where.column += length;
  return front;
}

struct span take_until(struct span *span, char separator) {
  const char *found = memchr(span->text, separator, span->length);
  struct span front = take_bytes(span, found ? (size_t)(found - span->text) : span->length);
  take_bytes(span, found ? 1 : 0);
  return span_trimmed(front);
}

static bool is_blank(char c) {
  return c == ' ' || c == '\t';
}

static bool is_word(char c) {
  return isalnum((unsigned char)c) || c == '_';
}

bool at_end(struct span *span) {
  while (span->length && is_blank(*span->text))
    take_bytes(span, 1);
  return !span->length;
}

struct span span_trimmed(struct span span) {
  while (!at_end(&span) && is_blank(span.text[span.length - 1]))
    span.length--;
  return span;
}

bool span_is(struct span span, const char *text) {
  return strlen(text) == span.length && !memcmp(span.text, text, span.length);
}

bool span_copy(struct span span, char *out, size_t size) {
  if (span.length >= size)
    return false;
  memcpy(out, span.text, span.length);
  out[span.length] = '\0';
  return true;
}

bool at_digit(struct span *span) {
  return !at_end(span) && isdigit((unsigned char)*span->text);
}

bool expected(struct span *span, const char *what) {
  if (at_end(span))
    return FAIL(span->where, "expected %s, but nothing follows", what);
  return FAIL(span->where, "expected %s, found `%.*s`", what, QUOTED(*span));
}

bool expect_end(struct span *span) {
  return at_end(span) || FAIL(span->where, "unexpected `%.*s`", QUOTED(*span));
}

bool take(struct span *span, const char *words) {
  if (at_end(span) || !words || !*words)
    return false;
  size_t length = 0;
  for (; *words; words++) {
    if (*words == ' ') {
      while (length < span->length && is_blank(span->text[length]))
        length++;
    } else if (length == span->length ||
               tolower((unsigned char)span->text[length++]) != tolower((unsigned char)*words)) {
      return false;
    }
  }
  if (length < span->length && is_word(words[-1]) && is_word(span->text[length]))
    return false;
  take_bytes(span, length);
  return true;
}

bool expect(struct span *span, const char *words) {
  if (take(span, words))
    return true;
  char what[40];
  snprintf(what, sizeof what, "`%s`", words);
  return expected(span, what);
}

unsigned take_one_of(struct span *span, const char *const *names, unsigned count) {
  unsigned found = count;
  at_end(span);
  struct span shortest = *span;
  for (unsigned i = 0; i < count; i++) {
    struct span rest = *span;
    if (take(&rest, names[i]) && rest.length < shortest.length) {
      shortest = rest;
      found = i;
    }
  }
  *span = shortest;
  return found;
}

struct span take_word(struct span *span) {
  at_end(span);
  return take_bytes(span, word_length(*span));
}

bool expect_integer(struct span *span, int64_t least, int64_t most, int64_t *out) {
  at_end(span);
  struct span digits = take_bytes(span, integer_length(*span));
  if (!digits.length)
    return expected(span, "a number");
  char text[32] = "";
  bool fits = span_copy(digits, text, sizeof text);
  int base = strpbrk(text, "xX") ? 16 : 10;
  errno = 0;
  /* A 64-bit mask is written unsigned. */
  bool is_mask = base == 16 && text[0] != '-' && least == INT64_MIN;
  *out = is_mask ? (int64_t)strtoull(text, NULL, base) : strtoll(text, NULL, base);
  if (fits && !errno && *out >= least && *out <= most)
    return true;
  return FAIL(digits.where, "%.*s is out of range: %" PRId64 " to %" PRId64, QUOTED(digits), least,
              most);
}

bool expect_number(struct span *span, unsigned most, unsigned *out) {
  int64_t value = 0;
  bool found = expect_integer(span, 0, most, &value);
  *out = found ? (unsigned)value : 0;
  return found;
}

bool expect_range(struct span *span, unsigned limit, unsigned *first, unsigned *width) {
  if (!expect_number(span, limit - 1, first))
    return false;
  int64_t last = *first;
  if (take(span, "-") && !expect_integer(span, *first, limit - 1, &last))
    return false;
  *width = (unsigned)last - *first + 1;
  return true;
}

bool expect_bits(struct span *span, unsigned limit, cusass_word *bits) {
  *bits = (cusass_word){0, 0};
  do {
    unsigned first = 0;
    unsigned width = 0;
    if (!expect_range(span, limit, &first, &width))
      return false;
    *bits = word_or(*bits, word_range(first, width));
  } while (at_digit(span));
  return true;
}

bool take_pattern(struct span *span, cusass_pattern *pattern) {
  *pattern = (cusass_pattern){0};
  while (at_digit(span)) {
    unsigned first = 0;
    unsigned width = 0;
    if (!expect_range(span, WORD_BITS, &first, &width) || !expect(span, "="))
      return false;
    struct span digits = take_word(span);
    if (digits.length != width || binary_length(digits) != width)
      return FAIL(digits.where, "expected %u binary digits, found `%.*s`", width, QUOTED(digits));
    if (word_meets(pattern->mask, word_range(first, width)))
      return FAIL(digits.where, "the pattern names a bit twice");
    pattern->mask = word_or(pattern->mask, word_range(first, width));
    for (unsigned i = 0; i < width; i++) {
      if (digits.text[width - 1 - i] == '1')
        pattern->value = word_or(pattern->value, word_bit(first + i));
    }
  }
  return true;
}
