/* For a few texts, compilers write two different words, so no assembler can always give theirs.
 * We call such words twins. */
#ifndef CONFORMANCE_TWINS_H
#define CONFORMANCE_TWINS_H

#include "tests/support/checks.h"
#include "words.h"

/* Whether the word that we assembled is a twin of the trial's. It must have the same text, and
 * either differ only in reuse bits, or have a precedent: a compiled word of that form and those
 * modifiers with our values in the bits that differ. */
bool is_compilers_twin(const word_list *corpus, const struct trial *trial);

#endif
