/* Where the places of a kernel went, for the records that the model does not hold: symbols, frames
 * and line tables. */
#ifndef LIB_CUBIN_MOVES_H
#define LIB_CUBIN_MOVES_H

#include "complete.h"

struct moved_function {
  uint32_t old_start, start; /* indices */
};

struct moves {
  uint32_t old_count, count;
  uint32_t *origins; /* by new index */
  /* By old index, and one more: the place after the last instruction before it that is left. */
  uint32_t *places;
  CUSASS_ARRAY(struct moved_function) functions; /* the original's, by rising old start */
  struct function_extents extents;               /* of all functions now, without their names */
};

/* Whether any instruction or function of a tied kernel has left its place. */
bool has_moved(const cusass_kernel *kernel, const cusass_kernel *original);

/* The kernel is tied and padded, and has all the original's functions. False without memory. */
bool find_moves(struct moves *moves, const cusass_kernel *kernel, const cusass_kernel *original);
void free_moves(struct moves *moves);

/* An offset that marks the effect of the instruction before it. */
uint64_t moved_offset(const struct moves *moves, uint64_t offset);
/* An offset at which the kernel, a function or some other range starts. */
uint64_t moved_start(const struct moves *moves, uint64_t offset);
/* The end of the range from `start` to `end`; never before its start. */
uint64_t moved_end(const struct moves *moves, uint64_t start, uint64_t end);

#endif
