/* Counts outcomes, and keeps a few examples of each kind of failure. */
#ifndef CONFORMANCE_TALLY_H
#define CONFORMANCE_TALLY_H

#include "tests/support/checks.h"
#include "words.h"

struct tally {
  const word_list *corpus; /* needed only from CHECK_AFRESH on */
  size_t legal, illegal;
  size_t outcomes[CHECKS][OUTCOMES];
  size_t wrong;    /* legal words that decoded, and failed another check */
  size_t accepted; /* illegal words that decoded */
};

/* Runs the checks up to and including `last`. */
void tally_trial(struct tally *tally, struct trial *trial, enum check last);

/* Records an example under a fault's name and the word's form, or failing that its mnemonic. */
void note_failure(const char *fault, const struct trial *trial);
/* To standard error, the commonest first. */
void print_failures(void);

/* A line of standard output for table.awk: set, figure and value, between tabs. */
void print_figure(const cusass_set *set, const char *group, const char *name, size_t value);
void print_tally(const cusass_set *set, const char *group, const struct tally *tally);

#endif
