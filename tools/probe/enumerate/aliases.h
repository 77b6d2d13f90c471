/* The aliases that spec/aliases.facts declares. */
#ifndef PROBE_ALIASES_H
#define PROBE_ALIASES_H

#include "tools/probe/study.h"

/* `modifiers` without a declared alias at their front. `mnemonic` is interned. */
const char *skip_alias(const char *mnemonic, const char *modifiers);

/* Adds those that nvdisasm prints for the study's form. */
void measure_aliases(struct study *study);

#endif
