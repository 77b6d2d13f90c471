/* Puts a listing's kernels into a copy of a cubin, unless that would leave it inconsistent. */
#ifndef TOOL_PATCH_H
#define TOOL_PATCH_H

#include "listing.h"
#include "records.h"

struct patch {
  const char *file;
  struct cubin cubin;
  const cusass_set *set;
  bool stale_debug_info; /* is acceptable */
  struct buffer result;
  bool changed;
  struct candidate *candidates; /* the kernels, by name */
  struct records records;       /* read when first needed */
};

/* These report their errors. Close the patch even after one. */
bool patch_open(struct patch *patch, const char *file, struct span bytes);
/* Fills in the rest of `listing`. */
bool patch_apply(struct patch *patch, struct listing *listing, struct span text);
void patch_close(struct patch *patch);

/* One kernel before and after. The checks complain to its block. */
struct edit {
  const struct patch *patch;
  struct block *block;
  struct kernel before, after;
};

#define REFUSE(edit, index, ...)                                                                   \
  block_complain((edit)->block, (edit)->block->statements.items[index].line,                       \
                 (edit)->block->statements.items[index].column, __VA_ARGS__)

/* The word without its control fields and reuse bits. */
cusass_word operation_of(cusass_word word);
bool operation_changed(const struct edit *edit, size_t index);

void check_expressions(const struct edit *edit);
void check_moves(const struct edit *edit);
void check_registers(const struct edit *edit);

#endif
