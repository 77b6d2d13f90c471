/* 128-bit words as sets of bits. */
#ifndef GEN_BITS_H
#define GEN_BITS_H

#include "cusass_form.h"

enum { WORD_BITS = 128 };

static inline cusass_word word_and(cusass_word a, cusass_word b) {
  return (cusass_word){a.lo & b.lo, a.hi & b.hi};
}

static inline cusass_word word_or(cusass_word a, cusass_word b) {
  return (cusass_word){a.lo | b.lo, a.hi | b.hi};
}

static inline cusass_word word_xor(cusass_word a, cusass_word b) {
  return (cusass_word){a.lo ^ b.lo, a.hi ^ b.hi};
}

static inline cusass_word word_without(cusass_word a, cusass_word b) {
  return (cusass_word){a.lo & ~b.lo, a.hi & ~b.hi};
}

/* `word`, with the bits of `mask` taken from `source`. */
static inline cusass_word word_merge(cusass_word word, cusass_word mask, cusass_word source) {
  return word_or(word_without(word, mask), word_and(source, mask));
}

static inline bool word_any(cusass_word word) {
  return (word.lo | word.hi) != 0;
}

static inline bool word_equal(cusass_word a, cusass_word b) {
  return !word_any(word_xor(a, b));
}

static inline bool word_meets(cusass_word a, cusass_word b) {
  return word_any(word_and(a, b));
}

static inline cusass_word word_bit(unsigned bit) {
  uint64_t one = (uint64_t)1 << bit % 64;
  return (cusass_word){bit < 64 ? one : 0, bit < 64 ? 0 : one};
}

static inline bool word_has(cusass_word word, unsigned bit) {
  return word_meets(word, word_bit(bit));
}

static inline unsigned word_count(cusass_word word) {
  return (unsigned)(__builtin_popcountll(word.lo) + __builtin_popcountll(word.hi));
}

/* The lowest set bit at or above `from`, or WORD_BITS. */
static inline unsigned word_next(cusass_word word, unsigned from) {
  if (from < 64 && word.lo >> from)
    return from + (unsigned)__builtin_ctzll(word.lo >> from);
  from = from < 64 ? 64 : from;
  if (from < WORD_BITS && word.hi >> (from - 64))
    return from + (unsigned)__builtin_ctzll(word.hi >> (from - 64));
  return WORD_BITS;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `bit` is being declared */
#define FOR_EACH_BIT(bit, word)                                                                    \
  for (unsigned bit = word_next(word, 0); (bit) < WORD_BITS; (bit) = word_next(word, (bit) + 1))

/* NOLINTEND(bugprone-macro-parentheses) */

/* Whether some word matches both. */
static inline bool patterns_agree(const cusass_pattern *a, const cusass_pattern *b) {
  return !(((a->value.lo ^ b->value.lo) & a->mask.lo & b->mask.lo) |
           ((a->value.hi ^ b->value.hi) & a->mask.hi & b->mask.hi));
}

/* Whether every word of `inner` is one of `outer`. */
static inline bool pattern_covers(const cusass_pattern *outer, const cusass_pattern *inner) {
  return patterns_agree(outer, inner) &&
         !((outer->mask.lo & ~inner->mask.lo) | (outer->mask.hi & ~inner->mask.hi));
}

cusass_word word_range(unsigned start, unsigned width);
/* Packs the bits under `mask`, lowest first, and back. At most 64 of them. */
uint64_t word_extract(cusass_word word, cusass_word mask);
cusass_word word_deposit(uint64_t value, cusass_word mask);
/* Appends one bit to a zeroed or partly filled list of pieces. False if it needs more than `most`.
 */
bool pieces_append(cusass_piece *pieces, unsigned most, unsigned bit);
/* Fills a zeroed list with the runs of `mask`. False if it has more than `most`. */
bool word_pieces(cusass_word mask, cusass_piece *pieces, unsigned most);

#endif
