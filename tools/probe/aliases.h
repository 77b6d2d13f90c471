/* The aliases that spec/aliases.facts declares. */
#ifndef PROBE_ALIASES_H
#define PROBE_ALIASES_H

#include "model.h"

/* `modifiers` without a declared alias at their front. `mnemonic` is interned. */
const char *skip_alias(const char *mnemonic, const char *modifiers);

/* Adds those that nvdisasm prints for the form, of which `base` is a word without one. */
void measure_aliases(struct form *form, cusass_word base);

#endif
