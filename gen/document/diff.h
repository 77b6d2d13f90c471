/* What changed between two sets, form by form and field by field. */
#ifndef GEN_DOCUMENT_DIFF_H
#define GEN_DOCUMENT_DIFF_H

#include "gen/model/set.h"

#include <stdio.h>

/* Prints one line for each difference, and returns how many. */
size_t diff_sets(const struct set *before, const struct set *after, const char *prefix, FILE *file);
/* Whether there is no difference to print. */
bool forms_agree(const struct form *a, const struct form *b);

#endif
