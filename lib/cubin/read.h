/* Reading one kernel of a cubin into the model. */
#ifndef LIB_CUBIN_READ_H
#define LIB_CUBIN_READ_H

#include "cubin.h"

struct reading {
  const cusass_cubin *cubin;
  const struct cubin_kernel *source;
  cusass_kernel *kernel;
  /* Why the kernel's code cannot move, or "": something that the model lacks may hold an offset. */
  char pinned[200];
  bool is_opaque[256]; /* by id: an attribute that the model does not hold, so it stays as it is */
  bool failed;         /* memory ran out */
};

/* Sets `reading->kernel`, which the caller frees. */
bool read_kernel(struct reading *reading, const cusass_cubin *cubin, size_t index,
                 cusass_report *report);

/* False once memory has run out, or names that overlap in the file have outgrown it. */
bool can_read_on(const struct reading *reading);

/* Notes why the code cannot move, unless there is a reason already. */
void pin_kernel(struct reading *reading, const char *format, ...) CUSASS_PRINTS(2);

/* The size of the record that starts at `at` in the value of ATTRIBUTE_ANNOTATIONS, or 0 if it is
 * of no known kind. `*has_offset` tells whether its second cell is an offset. */
size_t annotation_record_size(cusass_span value, size_t at, bool *has_offset);

#endif
