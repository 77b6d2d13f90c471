/* Keeping some of the mnemonics. */
#ifndef GEN_AMALGAMATE_ONLY_H
#define GEN_AMALGAMATE_ONLY_H

#include "amalgamate.h"

/* Drops the documents that `only` does not ask for. A pattern that matches none is an error. */
bool keep_only(struct amalgamation *job);

#endif
