/* Strips compiled kernels of their control fields, has new ones chosen, and compares the two. */
#ifndef TESTS_ANALYSIS_REASSIGN_H
#define TESTS_ANALYSIS_REASSIGN_H

#include "mutants.h"

enum { PAIR_SLOTS = 1 << 15 };

/* How closely a read follows a write of fixed latency in straight code, for a pair of mnemonics. */
struct pair_distance {
  uint64_t key; /* 0 in an empty slot */
  char name[112];
  unsigned theirs, ours; /* 0 if never */
  unsigned unseen;       /* what the assigner gives a pair that it has never seen, at least; 0 for a
                            result with a barrier */
};

struct reassign_tally {
  size_t kernels, failures; /* of the assigner, or of the check after it */
  size_t their_stalls, our_stalls;
  size_t padded_kernels;
  /* Results of variable latency, and those waited for earlier or later than by ptxas. */
  size_t results, early_waits, late_waits;
  size_t commits, other_commits; /* groups of copies; those on another barrier than ptxas's */
  struct pair_distance pairs[PAIR_SLOTS];
};

/* Notes the distances in a compiled kernel, without stripping it. */
void note_compiled_pairs(const cusass_kernel *kernel, struct reassign_tally *tally);
/* The kernel must be clean. This prints what goes wrong. */
void reassign_kernel(const cusass_kernel *kernel, struct reassign_tally *tally);
/* Prints the pairs that the assigner put closer than ptxas ever did, and counts them. */
size_t count_closer_pairs(const struct reassign_tally *tally, size_t *compared);

#endif
