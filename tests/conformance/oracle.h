/* nvdisasm's answers, kept on disk in the folder that $CACHE names, if it is set. */
#ifndef CONFORMANCE_ORACLE_H
#define CONFORMANCE_ORACLE_H

#include "tests/support/checks.h"

/* One file of the cache holds this many answers. */
enum { BATCH_WORDS = 250000 };

/* `trial->text` is NULL for an illegal word. */
typedef void answer_visitor(struct trial *trial, void *user);

/* Visits each word in order, as a trial for `set`. Ends the program if nvdisasm fails. */
void consult(const cusass_set *set, const cusass_word *words, size_t count, answer_visitor *visit,
             void *user);

#endif
