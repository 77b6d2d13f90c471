#include "phrase.h"

#include "memory.h"

#include <stdio.h>
#include <string.h>

static void reserve(struct phrase *phrase, size_t more) {
  while (phrase->capacity <= phrase->length + more)
    phrase->text = list_grow(phrase->text, phrase->capacity, &phrase->capacity, 1);
}

void say_list(struct phrase *phrase, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t length = (size_t)vsnprintf(NULL, 0, format, again);
  va_end(again);
  reserve(phrase, length);
  vsnprintf(phrase->text + phrase->length, length + 1, format, arguments);
  phrase->length += length;
}

void say(struct phrase *phrase, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say_list(phrase, format, arguments);
  va_end(arguments);
}

void say_bytes(struct phrase *phrase, const char *bytes, size_t length) {
  reserve(phrase, length);
  if (length)
    memcpy(phrase->text + phrase->length, bytes, length);
  phrase->length += length;
  phrase->text[phrase->length] = '\0';
}

void say_separator(struct phrase *phrase, size_t start, const char *separator) {
  say_bytes(phrase, separator, phrase->length > start ? strlen(separator) : 0);
}

void unsay(struct phrase *phrase, size_t length) {
  phrase->length = length;
  say_bytes(phrase, "", 0);
}

static void say_range(struct phrase *phrase, unsigned first, unsigned width) {
  say(phrase, "%u", first);
  if (width > 1)
    say(phrase, "-%u", first + width - 1);
}

static void say_runs(struct phrase *phrase, cusass_word bits, const cusass_word *value) {
  size_t start = phrase->length;
  cusass_word gaps = {~bits.lo, ~bits.hi};
  for (unsigned first = word_next(bits, 0); first < WORD_BITS;) {
    unsigned end = word_next(gaps, first);
    say_separator(phrase, start, " ");
    say_range(phrase, first, end - first);
    if (value) {
      say(phrase, "=");
      say_binary(phrase, *value, word_range(first, end - first));
    }
    first = word_next(bits, end);
  }
}

void say_bits(struct phrase *phrase, cusass_word bits) {
  say_runs(phrase, bits, NULL);
}

void say_pattern(struct phrase *phrase, const cusass_pattern *pattern) {
  say_runs(phrase, pattern->mask, &pattern->value);
}

void say_pieces(struct phrase *phrase, const cusass_field *field) {
  size_t start = phrase->length;
  const cusass_piece *pieces = field->pieces;
  for (unsigned i = 0; i < CUSASS_FIELD_PIECES && pieces[i].width;) {
    unsigned first = pieces[i].start;
    unsigned width = 0;
    while (i < CUSASS_FIELD_PIECES && pieces[i].width && pieces[i].start == first + width)
      width += pieces[i++].width;
    say_separator(phrase, start, " ");
    say_range(phrase, first, width);
  }
}

void say_binary(struct phrase *phrase, cusass_word word, cusass_word bits) {
  char digits[WORD_BITS];
  size_t count = 0;
  FOR_EACH_BIT(bit, bits)
    digits[WORD_BITS - ++count] = word_has(word, bit) ? '1' : '0';
  say_bytes(phrase, digits + WORD_BITS - count, count);
}
