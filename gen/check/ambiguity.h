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
/* Words with a row that the encoder would pass over for another with the same text. */
void add_repeated_rows(struct ambiguity *ambiguity, const struct form *form);
/* Words whose modifiers the encoder would divide otherwise. */
void add_other_splits(struct ambiguity *ambiguity, const struct form *form);
/* Whether `other` can take modifiers that `form` prints. It narrows `words` to those that do. */
bool modifiers_meet(struct ambiguity *ambiguity, const struct form *form, const struct form *other,
                    cusass_pattern *words);

/* The bits on which some rows of a table agree. Zeroed, it has no rows. */
struct hull {
  uint16_t ones, zeros;
};

static inline void hull_add(struct hull *hull, const cusass_row *row) {
  hull->ones |= row->value;
  hull->zeros |= (uint16_t)~row->value;
}

/* Sets those bits in `words`. False if the hull is empty. */
bool hull_narrow(struct hull hull, const struct table *table, cusass_pattern *words);

#endif
