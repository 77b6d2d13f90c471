/* The longest common subsequence of two kernels' instructions. */
#ifndef LIB_VIEWS_SUBSEQUENCE_H
#define LIB_VIEWS_SUBSEQUENCE_H

#include "cusass_kernel.h"

#define UNMATCHED UINT32_MAX

/* An instruction without what may change when others are inserted. */
struct key {
  cusass_word word;
  uint64_t annotations; /* a hash */
};

struct sequence {
  const cusass_kernel *kernel;
  size_t count; /* without the padding */
  struct key *keys;
  uint32_t *partners; /* the index in the other sequence, or UNMATCHED */
};

static inline bool keys_are_equal(const struct key *a, const struct key *b) {
  return a->word.lo == b->word.lo && a->word.hi == b->word.hi && a->annotations == b->annotations;
}

/* Fills in the partners, which start as UNMATCHED. False if memory runs out. */
bool match_sequences(struct sequence *a, struct sequence *b);

#endif
