/* Counts outcomes, and keeps a few examples of each kind of failure. */
#ifndef CONFORMANCE_TALLY_H
#define CONFORMANCE_TALLY_H

#include "tests/support/checks.h"
#include "words.h"

struct tally {
  const word_list *corpus; /* needed only for the checks of compiled words */
  size_t legal, illegal;
  size_t outcomes[CHECKS][OUTCOMES];
  size_t wrong;    /* legal words that decoded, and failed another check */
  size_t accepted; /* illegal words that decoded */
  /* Words of hand-kept forms that nvdisasm has no text for. They count as neither legal nor
   * illegal. */
  size_t unnamed, unnamed_wrong;
};

/* Runs the checks up to and including `last`. */
void tally_trial(struct tally *tally, struct trial *trial, enum check last);
bool has_no_wrong_word(const struct tally *tally);
/* Whether, besides, every legal word decoded. */
bool is_exact(const struct tally *tally);

/* Records an example under a fault's name and the word's form, or failing that its mnemonic. */
void note_failure(const char *fault, const struct trial *trial);
/* Prints them to standard error, the commonest first. */
void print_failures(void);

/* Prints a line for table.awk: the set, the figure's name and its value, between tabs. */
void print_figure(const cusass_set *set, const char *group, const char *name, size_t value);
void print_tally(const cusass_set *set, const char *group, const struct tally *tally);

#endif
