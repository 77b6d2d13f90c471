/* Searches among the words that forms accept. Each has a limit on its steps; past it, the words
 * that are left count as accepted. */
#ifndef GEN_MODEL_SEARCH_H
#define GEN_MODEL_SEARCH_H

#include "model.h"

/* Finds a word that both forms accept. */
bool forms_overlap(const struct form *a, const struct form *b, cusass_word *example);
/* For each value of `bits`, whether some word of the form has it. The caller frees the array. */
bool *legal_values(const struct form *form, cusass_word bits);

#endif
