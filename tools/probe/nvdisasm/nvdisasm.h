/* Asks the nvdisasm on PATH about many words at once. */
#ifndef PROBE_NVDISASM_H
#define PROBE_NVDISASM_H

#include "cusass.h"
#include "gen/model/memory.h"

#include <stdio.h>

struct answer {
  /* From the guard to the `;`. NULL for an illegal word: one that nvdisasm rejects, skips, or
   * prints with INVALID or ???. */
  const char *text;
  uint64_t address; /* where the word stood, which a branch target depends on */
  bool printed;     /* if only with INVALID or ??? */
};

struct answers {
  struct answer *items; /* one a word */
  ARRAY(char *) listings;
};

/* All of these print the cause of a failure and return false. */

/* "13.2.51" */
bool nvdisasm_version(char version[32]);

/* `arch` is what nvdisasm's -b takes: "SM90a". Runs up to `jobs` processes at a time. */
bool nvdisasm_ask(const char *arch, const cusass_word *words, size_t count, unsigned jobs,
                  struct answers *out);
void answers_free(struct answers *answers);

struct nvdisasm_output {
  char *listing, *errors; /* NUL-ended; the caller frees both */
  bool succeeded;
};

/* One run. `arguments` starts with "nvdisasm" and ends with NULL; /dev/stdin names `input`. */
bool nvdisasm_run(const char *const *arguments, const void *input, size_t size,
                  struct nvdisasm_output *out);

#endif
