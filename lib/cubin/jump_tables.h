/* The jump tables of linked device functions. Such a function has no constants of its own: the
 * linker copies its tables into the constants of every kernel that may call it. */
#ifndef LIB_CUBIN_JUMP_TABLES_H
#define LIB_CUBIN_JUMP_TABLES_H

#include "rewrite.h"

/* An item of ATTRIBUTE_BRANCH_TARGETS: a branch, a zero, a count, and so many offsets. */
struct branch_targets {
  uint32_t branch;
  cusass_span targets;
};

/* Takes the first item off `rest`. False at the end, or if it is of no known form. */
bool next_branch_targets(cusass_span *rest, struct branch_targets *item);

/* Whether some kernel's constants hold this table of the function. */
bool is_table_in_callers(const cusass_cubin *cubin, const struct cubin_kernel *function,
                         struct branch_targets item);

/* Appends an item for each branch of `kernel` whose table is in its callers: the branch's old
 * offset, with its new targets. Refuses new targets for a table that could not be found. */
bool note_tables_in_callers(const struct reading *original, const cusass_kernel *kernel,
                            cusass_buffer *out, cusass_report *report);

/* Brings all copies up to date, after the kernels' own sections have been replaced. */
bool rewrite_tables_in_callers(struct rewrite *rewrite);

#endif
