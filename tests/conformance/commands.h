/* The judge's commands. Each prints its figures, and returns whether the set met the target. */
#ifndef CONFORMANCE_COMMANDS_H
#define CONFORMANCE_COMMANDS_H

#include "words.h"

/* Checks words that compilers wrote. The corpus shows where they write several words for one
 * text. `group` is the first part of the figures' names. */
bool judge_compiled(const cusass_set *set, const char *group, const word_list *words,
                    const word_list *corpus);
/* Checks `count` legal words that are not in the sorted list `compiled`, and the illegal words
 * met on the way. */
bool judge_fresh(const cusass_set *set, size_t count, uint64_t seed, const word_list *compiled);
/* Checks `count` legal words of each form. If `complete` is not NULL, that set must pass on them
 * too. */
bool judge_forms(const cusass_set *set, size_t count, const cusass_set *complete);
/* Encodes `count` randomly disturbed instructions of each form. None may give an illegal word. */
bool judge_encoders(const cusass_set *set, size_t count);
/* Compares cusass_accesses with the output of `nvdisasm -plr -lrm narrow -hex` on standard
 * input. */
bool judge_accesses(const cusass_set *set);
/* Prints `count` words of each form that is not the parent's, with nvdisasm's text. */
bool print_vectors(const cusass_set *set, size_t count, const cusass_set *parent);

#endif
