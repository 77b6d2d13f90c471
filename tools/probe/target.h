/* What the probe asks about: one architecture, as the nvdisasm on PATH sees it. */
#ifndef PROBE_TARGET_H
#define PROBE_TARGET_H

#include "gen/load.h"
#include "tools/probe/nvdisasm/nvdisasm.h"

struct target {
  cusass_arch arch;
  cusass_arch_text name;        /* "sm_90a" */
  char version[32];             /* nvdisasm's */
  unsigned jobs;                /* how many nvdisasm processes may run at a time */
  ARRAY(const char *) synonyms; /* as in a cusass_set; the strings are the set's */
  ARRAY(const char *) only;     /* the mnemonics of interest; none stands for all */
};

/* Checks that nvdisasm runs and knows the architecture, and takes the synonyms of `set`, which may
 * be empty and must outlive the target. Prints the cause of a failure. */
bool target_open(struct target *target, const struct set *set);
void target_free(struct target *target);

/* `text` starts with a mnemonic, which a space or the text's end follows. */
bool target_wants(const struct target *target, const char *text);

/* Like nvdisasm_ask, with the documents' names in the answers. */
bool target_ask(const struct target *target, const cusass_word *words, size_t count,
                struct answers *out);

/* These return the set's document for a mnemonic, or NULL. */
const struct set_document *find_set_document(const struct set *set, const char *mnemonic);
const struct document *find_document(const struct set *set, const char *mnemonic);

#endif
