/* nvdisasm's answers, kept on disk in the folder that $CACHE names, if it is set. */
#ifndef CONFORMANCE_ORACLE_H
#define CONFORMANCE_ORACLE_H

#include "tests/support/checks.h"

/* One file of the cache holds this many answers. */
enum { BATCH_WORDS = 250000 };

/* `trial->text` is NULL for an illegal word. */
typedef void answer_visitor(struct trial *trial, void *user);

/* Whether the text has a QNAN from an nvdisasm that prints signalling NaNs so too. */
bool may_hide_signalling_nan(const char *text);

/* Visits each word in order, as a trial for `set`. The texts have the set's own names in place
 * of synonyms, and SNAN where an old nvdisasm hides one. Ends the program if nvdisasm fails. */
void consult(const cusass_set *set, const cusass_word *words, size_t count, answer_visitor *visit,
             void *user);

#endif
