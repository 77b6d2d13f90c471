/* Finds the words whose lossless text might assemble to another word. It may name too many, which
 * only slows the formatter; it never names too few. */
#ifndef GEN_CHECK_AMBIGUITY_H
#define GEN_CHECK_AMBIGUITY_H

#include "gen/model/model.h"

struct ambiguity {
  ARRAY(cusass_pattern) patterns;
  bool splits; /* some modifier text divides among the tables in two ways */
  size_t steps_left;
};

/* `forms` are a mnemonic's in the assembler's order, up to the one at `index`. */
struct ambiguity find_ambiguity(const struct form *const *forms, size_t index);

/* ---- Its parts ------------------------------------------------------------------------------ */

/* Each form may take a number of steps that follows its size, so that time stays linear. This is
 * false once they are used up, and all the form's words then count as ambiguous. */
static inline bool take_steps(struct ambiguity *ambiguity, size_t steps) {
  ambiguity->steps_left -= steps < ambiguity->steps_left ? steps : ambiguity->steps_left;
  return ambiguity->steps_left != 0;
}

void ambiguity_add(struct ambiguity *ambiguity, cusass_pattern pattern);
/* The bits on which some rows of a table agree. Zeroed, it has no rows. */
struct common_bits {
  uint16_t ones, zeros;
};

static inline void common_bits_add(struct common_bits *common, const cusass_row *row) {
  common->ones |= row->value;
  common->zeros |= (uint16_t)~row->value;
}

/* Sets those bits in `words`. It is false if there were no rows. */
bool narrow_to_common_bits(struct common_bits common, const struct table *table,
                           cusass_pattern *words);

#endif
