/* A stretch of input that knows its place, and ways to take words off its front. */
#ifndef GEN_DOCUMENT_SPAN_H
#define GEN_DOCUMENT_SPAN_H

#include "gen/model/error.h"
#include "gen/model/layout.h"

struct span {
  const char *text;
  size_t length;
  cusass_location where;
};

/* For "%.*s" in a message, cut to a readable length. */
#define QUOTED(span) (int)((span).length < 60 ? (span).length : 60), (span).text

/* Splits off the first `length` bytes. */
struct span take_bytes(struct span *span, size_t length);
/* Splits off what comes before the separator, without blanks around it, and drops the separator. */
struct span take_until(struct span *span, char separator);
struct span span_trimmed(struct span span);
bool span_is(struct span span, const char *text);
/* Copies the text with a NUL, or returns false if that does not fit. */
bool span_copy(struct span span, char *out, size_t size);

/* The functions below skip blanks first. When the input does not match, those named take_ consume
 * nothing more, and those named expect_ report an error. */
bool at_end(struct span *span);
bool at_digit(struct span *span);
bool expect_end(struct span *span);
/* Reports that `what` should stand here, and returns false. */
bool expected(struct span *span, const char *what);
/* Matches whole words, in any case and spacing. */
bool take(struct span *span, const char *words);
bool expect(struct span *span, const char *words);
/* The index of the longest of `names` that stands here, or `count`. */
unsigned take_one_of(struct span *span, const char *const *names, unsigned count);
/* A run of letters, digits and `_ ? . { }`, perhaps empty. */
struct span take_word(struct span *span);
/* Decimal, or hexadecimal with 0x. */
bool expect_integer(struct span *span, int64_t least, int64_t most, int64_t *out);
bool expect_number(struct span *span, unsigned most, unsigned *out);
/* `34-81` or `7`, below `limit`. */
bool expect_range(struct span *span, unsigned limit, unsigned *first, unsigned *width);
/* One or more ranges. */
bool expect_bits(struct span *span, unsigned limit, cusass_word *bits);
/* Any number of `72-73=10`. */
bool take_pattern(struct span *span, cusass_pattern *pattern);

#endif
