/* Random forms that use every feature of the model, in combinations that no real set has. */
#ifndef TESTS_RANDOM_MODEL_H
#define TESTS_RANDOM_MODEL_H

#include "gen/model/model.h"

/* A measured document of the mnemonic OP_2. The same seed gives the same forms. */
struct document random_document(uint64_t first_seed, unsigned form_count);

#endif
