/* One numbering for the registers of all four files, and sets of them. */
#ifndef LIB_ANALYSIS_REGISTERS_H
#define LIB_ANALYSIS_REGISTERS_H

#include "cusass_timing.h"

enum { FIRST_UR = 256, FIRST_P = 512, FIRST_UP = 520, REGISTER_COUNT = 528 };
enum { PREDICATE_COUNT = REGISTER_COUNT - FIRST_P, REGISTER_WORDS = (REGISTER_COUNT + 63) / 64 };

static inline unsigned first_of_file(unsigned file) {
  static const uint16_t firsts[CUSASS_FILES + 1] = {0, FIRST_UR, FIRST_P, FIRST_UP, REGISTER_COUNT};
  return firsts[file];
}

struct register_set {
  uint64_t words[REGISTER_WORDS];
};

static inline void register_set_add(struct register_set *set, unsigned first, unsigned count) {
  for (unsigned n = first; n < first + count; n++)
    set->words[n / 64] |= (uint64_t)1 << n % 64;
}

static inline void register_set_remove(struct register_set *set, unsigned first, unsigned count) {
  for (unsigned n = first; n < first + count; n++)
    set->words[n / 64] &= ~((uint64_t)1 << n % 64);
}

static inline bool register_set_meets(const struct register_set *set, unsigned first,
                                      unsigned count) {
  for (unsigned n = first; n < first + count; n++)
    if (set->words[n / 64] >> n % 64 & 1)
      return true;
  return false;
}

#endif
