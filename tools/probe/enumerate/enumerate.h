/* Enumerates the bits that are no operand's number, in clusters of bits that act together. */
#ifndef PROBE_ENUMERATE_H
#define PROBE_ENUMERATE_H

#include "tools/probe/study.h"

/* Fills a cell from a word that differs from the base only in clusters. Returns false if the word
 * is illegal, or has other operands than the base. */
bool read_cell(const struct study *study, const struct reading *reading, struct cell *out);

struct seed make_seed(cusass_word word, const struct reading *reading);
/* Keeps a word that the form refuses for a later study, if it is legal. */
void add_new_seed(struct study *study, cusass_word word, const struct reading *reading);

/* Returns the bits of all the clusters that have any of `bits`. */
cusass_word whole_clusters(const struct study *study, cusass_word bits);
/* Joins those clusters into one. Returns false, and changes nothing, if it would be too large. */
bool join_clusters(struct study *study, cusass_word bits);
/* Asks nvdisasm about every value of each cluster that has no cells yet. */
void enumerate_clusters(struct study *study);
void cluster_free(struct cluster *cluster);

/* Makes the form refuse the words that match, unless the base is one of them. */
void exclude(struct study *study, cusass_pattern pattern);
/* Excludes some values of `bits`. `verdicts` is as for cover(). */
void exclude_values(struct study *study, cusass_word bits, const uint8_t *verdicts);
bool is_excluded(const struct study *study, cusass_word word);
/* Excludes every value of these bits but the base's. */
void pin_bits(struct study *study, cusass_word bits);
/* Does the same for the smallest cluster that has any of `bits`. */
void pin_smallest(struct study *study, cusass_word bits);

/* Rebuilds the form from the clusters. It first joins those that print in the same place. */
bool compose_form(struct study *study);

#endif
