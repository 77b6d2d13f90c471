/* Turns an enumerated cluster into fixed bits, unprinted bits, flags, small tables, and the
 * illegal combinations that those tables would let through. */
#ifndef PROBE_FACTOR_H
#define PROBE_FACTOR_H

#include "tools/probe/study.h"

struct placed_table {
  struct table table;
  size_t start, end; /* the part of the base word's modifiers that this table prints */
};

struct factors {
  cusass_word fixed, unprinted;
  ARRAY(struct placed_table) tables;
  pattern_list illegal;
  word_list legal; /* the cluster's values that belong to the form */
  uint8_t flag_bits[CUSASS_MAX_OPERANDS][CUSASS_FLAGS]; /* as in a cusass_slot */
  uint8_t varying_flags[CUSASS_MAX_OPERANDS];           /* the flags that this cluster decides */
  bool too_large;                                       /* for a document to hold */
};

struct factors *factor_cluster(const struct study *study, const struct cluster *cluster);
void factors_free(struct factors *factors);

#endif
