/* One piece of text as a function of a cluster's value. Values and sets of bits here count within
 * the cluster. */
#ifndef PROBE_COLUMN_H
#define PROBE_COLUMN_H

#include "gen/model/memory.h"

#include <stdbool.h>

struct column {
  size_t size;        /* a power of two */
  size_t support;     /* the bits that the text depends on */
  const char **texts; /* by value & support; NULL where no legal value lands */
};

typedef ARRAY(struct column) column_list;

/* Takes over `texts`, which has one for each value, and drops the bits that change none. */
struct column column_make(const char **texts, size_t size);
/* Takes over a column of modifiers, and appends columns that give the same text end to end. */
void column_split(struct column column, column_list *out);

#endif
