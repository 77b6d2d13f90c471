/* Seeded random words (SplitMix64). */
#ifndef PROBE_RANDOM_H
#define PROBE_RANDOM_H

#include "gen/model/bits.h"

static inline uint64_t scramble(uint64_t value) {
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

static inline uint64_t random_next(uint64_t *state) {
  return scramble(*state += 0x9e3779b97f4a7c15);
}

static inline size_t random_below(uint64_t *state, size_t limit) {
  return (size_t)(random_next(state) % limit);
}

static inline cusass_word random_word(uint64_t *state) {
  uint64_t lo = random_next(state);
  return (cusass_word){lo, random_next(state)};
}

static inline uint64_t word_hash(cusass_word word) {
  return scramble(word.lo + scramble(word.hi));
}

#endif
