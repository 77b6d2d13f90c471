/* Compares a set's documents with nvdisasm, without generating or compiling any code. */
#ifndef PROBE_VERIFY_H
#define PROBE_VERIFY_H

#include "tools/probe/target.h"

/* Names each form that differs on standard output, with one word that shows it, and ends with a
 * summary. Returns whether all went well and no form differs. */
bool verify_set(const struct target *target, const struct set *set, const char *folder);

#endif
