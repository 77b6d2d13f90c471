/* Asks the nvdisasm on PATH about many words at once. */
#ifndef PROBE_NVDISASM_H
#define PROBE_NVDISASM_H

#include "cusass.h"
#include "gen/model/memory.h"

#include <stdio.h>
#include <stdlib.h>

struct answer {
  /* From the guard to the `;`. NULL for an illegal word: one that nvdisasm rejects, skips, or
   * prints with INVALID or ???. */
  const char *text;
  uint64_t address; /* the word's place in nvdisasm's input, which branch targets depend on */
  bool printed;     /* nvdisasm printed a line, perhaps with INVALID or ??? */
};

struct answers {
  struct answer *items;   /* one for each word */
  ARRAY(char *) listings; /* these own the texts */
};

/* Spells an architecture as nvdisasm's -b takes it: "SM90a". */
static inline cusass_arch_text nvdisasm_arch(cusass_arch arch) {
  cusass_arch_text option;
  snprintf(option.text, sizeof option.text, "SM%u%.1s", arch.sm, &arch.variant);
  return option;
}

/* The functions below print the cause of a failure and return false. */

/* Gives the version of nvdisasm or ptxas, such as "13.2.51". */
bool tool_version(const char *tool, char version[32]);

/* `arch` is what nvdisasm's -b takes: "SM90a". Runs up to `jobs` processes at a time. */
bool nvdisasm_ask(const char *arch, const cusass_word *words, size_t count, unsigned jobs,
                  struct answers *out);
/* Puts the documents' names in place of nvdisasm's. `synonyms` is as in a cusass_set. */
void answers_replace_synonyms(struct answers *answers, size_t count, const char *const *synonyms);
void answers_free(struct answers *answers);

/* Compares our text with nvdisasm's. It allows for hides_signalling_nan. It also ignores what
 * stands between the operands and the `;`: a space that depends on the control fields, or
 * release 12's note `?PM1`. */
bool same_instruction_text(const char *ours, const char *theirs);
/* Whether our text starts with SNAN, and nvdisasm's with QNAN. Before release 13, it prints QNAN
 * for every NaN of 16 or 32 bits. */
bool hides_signalling_nan(const char *ours, const char *theirs);

struct nvdisasm_output {
  char *listing, *errors; /* standard output and standard error, as strings */
  bool succeeded;
};

/* Runs nvdisasm or ptxas once. `arguments` starts with its name and ends with NULL. Among them,
 * /dev/stdin names `input`. */
bool nvdisasm_run(const char *const *arguments, const void *input, size_t size,
                  struct nvdisasm_output *out);

static inline void nvdisasm_output_free(struct nvdisasm_output *output) {
  free(output->listing);
  free(output->errors);
}

#endif
