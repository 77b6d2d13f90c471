#include "phrase.h"

#include "memory.h"

#include <string.h>

void say_list(cusass_buffer *phrase, const char *format, va_list arguments) {
  buffer_vprint(phrase, format, arguments);
  need_memory(!phrase->failed);
}

void say(cusass_buffer *phrase, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say_list(phrase, format, arguments);
  va_end(arguments);
}

void say_bytes(cusass_buffer *phrase, const char *bytes, size_t length) {
  buffer_add(phrase, bytes, length);
  need_memory(!phrase->failed);
}

void say_separator(cusass_buffer *phrase, size_t start, const char *separator) {
  say_bytes(phrase, separator, phrase->size > start ? strlen(separator) : 0);
}

void unsay(cusass_buffer *phrase, size_t length) {
  buffer_resize(phrase, length);
  need_memory(!phrase->failed);
}

static void say_range(cusass_buffer *phrase, unsigned first, unsigned width) {
  say(phrase, "%u", first);
  if (width > 1)
    say(phrase, "-%u", first + width - 1);
}

static void say_runs(cusass_buffer *phrase, cusass_word bits, const cusass_word *value) {
  size_t start = phrase->size;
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

void say_bits(cusass_buffer *phrase, cusass_word bits) {
  say_runs(phrase, bits, NULL);
}

void say_pattern(cusass_buffer *phrase, const cusass_pattern *pattern) {
  say_runs(phrase, pattern->mask, &pattern->value);
}

void say_pieces(cusass_buffer *phrase, const cusass_field *field) {
  size_t start = phrase->size;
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

void say_binary(cusass_buffer *phrase, cusass_word word, cusass_word bits) {
  char digits[WORD_BITS];
  size_t count = 0;
  FOR_EACH_BIT(bit, bits)
    digits[WORD_BITS - ++count] = word_has(word, bit) ? '1' : '0';
  say_bytes(phrase, digits + WORD_BITS - count, count);
}
