/* Finds out whether two sequences of modifier tables can print the same text. */
#ifndef GEN_CHECK_MODIFIERS_H
#define GEN_CHECK_MODIFIERS_H

#include "ambiguity.h"

/* Adds the words whose modifiers the encoder would divide among the tables in another way. */
void add_other_splits(struct ambiguity *ambiguity, const struct form *form);
/* Whether `other` can take modifiers that `form` prints. It narrows `words` to those that do. */
bool modifiers_meet(struct ambiguity *ambiguity, const struct form *form, const struct form *other,
                    cusass_pattern *words);

#endif
