#include "cover.h"

#include "gen/model/bits.h"

#include <stdlib.h>

/* Steps through the subsets of `open`, starting from 0. It returns 0 again after the last. */
static size_t next_subset(size_t subset, size_t open) {
  return (subset - open) & open;
}

static bool holds_kept(const uint8_t *verdicts, size_t corner, size_t open) {
  size_t subset = 0;
  do {
    if (verdicts[corner | subset] == KEEP)
      return true;
  } while ((subset = next_subset(subset, open)) != 0);
  return false;
}

void cover(cusass_word bits, const uint8_t *verdicts, pattern_list *out) {
  size_t count = (size_t)1 << word_count(bits);
  bool *covered = allocate(count, sizeof *covered);
  for (size_t value = 0; value < count; value++) {
    if (verdicts[value] != EXCLUDE || covered[value])
      continue;
    /* Widen the pattern by each bit in turn, unless it would then match a value to keep. */
    size_t open = 0;
    for (size_t bit = 1; bit < count; bit *= 2)
      open |= holds_kept(verdicts, (value ^ bit) & ~open, open) ? 0 : bit;
    size_t subset = 0;
    do
      covered[(value & ~open) | subset] = true;
    while ((subset = next_subset(subset, open)) != 0);
    PUSH(*out, (cusass_pattern){word_deposit(~open, bits), word_deposit(value & ~open, bits)});
  }
  free(covered);
}
