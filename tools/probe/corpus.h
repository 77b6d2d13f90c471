/* The corpus: words that compilers wrote, which show the values of unprinted bits. */
#ifndef PROBE_CORPUS_H
#define PROBE_CORPUS_H

#include "places.h"
#include "tools/probe/nvdisasm/tasks.h"

struct corpus {
  word_list by_opcode[OPCODES];
};

/* Adds a file of raw words, unless it does not look like code for the target. Prints the cause
 * of a failure. */
bool corpus_add(struct corpus *corpus, const struct target *target, const char *path);

#endif
