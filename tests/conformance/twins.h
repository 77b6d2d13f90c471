/* For a few texts compilers write two words, so that no assembler can always give theirs. */
#ifndef CONFORMANCE_TWINS_H
#define CONFORMANCE_TWINS_H

#include "tests/support/checks.h"
#include "words.h"

/* Whether the word that we gave has the trial's text, and either differs only in reuse bits, or
 * the corpus shows its form and modifiers with our values in the bits that differ. */
bool is_compilers_twin(const word_list *corpus, const struct trial *trial);

#endif
