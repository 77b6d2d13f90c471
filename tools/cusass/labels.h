/* The labels of one kernel, by name. */
#ifndef TOOL_LABELS_H
#define TOOL_LABELS_H

#include "buffer.h"

struct label {
  size_t index; /* of the statement after it */
  size_t line, column;
  size_t name, length; /* the first is an offset in `names` */
  uint64_t hash;
};

enum { LABELS_EXPECTED = 4 };

/* Zeroed, it is empty. */
struct labels {
  ARRAY(struct label) list;
  struct buffer names;   /* copies, which unlike a long listing stay in the cache */
  ARRAY(uint64_t) table; /* the top of a label's hash, and its place in `list` from 1; or 0 */
  uint64_t expected[LABELS_EXPECTED]; /* hashes, the latest first */
};

void labels_add(struct labels *labels, const char *name, size_t length, struct label where);
/* Makes them findable. Where a name repeats the first label keeps it, and `repeated` is told. */
void labels_index(struct labels *labels,
                  void (*repeated)(void *state, const struct label *first,
                                   const struct label *again),
                  void *state);
/* NULL for an unknown name. */
const struct label *labels_find(const struct labels *labels, const char *name, size_t length);
/* Starts fetching what labels_find will need for this name, LABELS_EXPECTED calls from now. */
void labels_expect(struct labels *labels, const char *name, size_t length);
void labels_clear(struct labels *labels);
void labels_free(struct labels *labels);

#endif
