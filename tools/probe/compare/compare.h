/* Tests a form against nvdisasm, and mends it by the counterexamples. */
#ifndef PROBE_COMPARE_H
#define PROBE_COMPARE_H

#include "tools/probe/study.h"

/* Each of these appends test words. */

/* The base with two bits flipped, for each pair of printed bits in different clusters. */
void add_pair_samples(const struct study *study, word_list *out);
/* Random words that the form should accept. */
void add_random_samples(struct study *study, size_t count, word_list *out);
/* Random words near the form that it refuses, in case it should not. */
void add_refused_samples(struct study *study, size_t count, word_list *out);
/* A spread of compiled words: those that differ in modifiers, or in which operands are RZ or PT. */
void add_compiled_samples(const struct study *study, word_list *out);

enum outcome {
  AGREES,
  REFUSED, /* the form refuses the word, and is right to */
  MISSED,  /* the form refuses a legal word that has its operands */
  WRONG    /* nvdisasm prints other text, or disagrees on whether the word is legal */
};

static inline bool is_counterexample(enum outcome outcome) {
  return outcome == MISSED || outcome == WRONG;
}

enum outcome outcome_of(const struct study *study, cusass_word word, const struct answer *answer);

/* Chooses the optional operands and the print styles that explain the most observations. */
void fit_styles(struct study *study);

/* Changes the clusters to answer some of the counterexamples. Returns false if there are none. */
bool refine(struct study *study);

#endif
