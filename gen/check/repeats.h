/* Finds rows that repeat another's text. Tables that share bits are looked at together. */
#ifndef GEN_CHECK_REPEATS_H
#define GEN_CHECK_REPEATS_H

#include "ambiguity.h"

/* Adds the words with a row that the encoder would pass over for another with the same text. */
void add_repeated_rows(struct ambiguity *ambiguity, const struct form *form);

#endif
