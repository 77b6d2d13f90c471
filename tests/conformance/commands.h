/* The judge's commands. Each prints its figures, and returns whether the set met the target. */
#ifndef CONFORMANCE_COMMANDS_H
#define CONFORMANCE_COMMANDS_H

#include "words.h"

/* Words that compilers wrote. The corpus shows where they write several words for one text. */
bool judge_compiled(const cusass_set *set, const char *group, const word_list *words,
                    const word_list *corpus);
/* `count` legal words that are not among the sorted `compiled` ones, and the illegal ones met. */
bool judge_fresh(const cusass_set *set, size_t count, uint64_t seed, const word_list *compiled);
/* `count` legal words of each form. Unless NULL, `complete` must read all of them alike. */
bool judge_forms(const cusass_set *set, size_t count, const cusass_set *complete);
/* `count` instructions a form, built from choices at random: none may encode to an illegal word. */
bool judge_encoders(const cusass_set *set, size_t count);
/* Reads the output of `nvdisasm -plr -lrm narrow -hex` from standard input. */
bool judge_accesses(const cusass_set *set);
/* Prints `count` words of each form that is not the parent's, with nvdisasm's text. */
bool print_vectors(const cusass_set *set, size_t count, const cusass_set *parent);

#endif
