/* The aliases that spec/aliases.facts declares. */
#ifndef PROBE_ALIASES_H
#define PROBE_ALIASES_H

#include "tools/probe/study.h"

/* Returns `modifiers` without the declared alias at their front, if any. `mnemonic` must be
 * interned. */
const char *skip_alias(const char *mnemonic, const char *modifiers);

/* Gives the study's form each declared alias that nvdisasm prints for it. */
void measure_aliases(struct study *study);

#endif
