/* A column is one piece of text as a function of a cluster's value. Bits are numbered within the
 * cluster here, not within the word. */
#ifndef PROBE_COLUMN_H
#define PROBE_COLUMN_H

#include "gen/model/memory.h"

#include <stdbool.h>

struct column {
  size_t size;        /* a power of two */
  size_t support;     /* the bits that the text depends on */
  const char **texts; /* indexed by value & support; NULL where no legal value has that index */
};

typedef ARRAY(struct column) column_list;

/* Makes a column from a text for each value, and drops the bits that change none of them. The
 * column then owns `texts`. */
struct column column_make(const char **texts, size_t size);
/* Splits a column of modifiers into smaller ones whose texts, joined in order, give its text. It
 * appends them to `out`, which then owns the column's memory. */
void column_split(struct column column, column_list *out);

#endif
