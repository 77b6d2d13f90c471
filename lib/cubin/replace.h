/* What cusass_cubin_replace keeps of a kernel for cusass_cubin_write. */
#ifndef LIB_CUBIN_REPLACE_H
#define LIB_CUBIN_REPLACE_H

#include "moves.h"
#include "read.h"

struct added_function {
  size_t name; /* an offset in the replacement's names */
  uint32_t start, end;
};

struct replacement {
  bool is_changed;
  bool remaps; /* records outside the model need new offsets */
  bool allows_stale_debug_info;
  cusass_resources resources;
  cusass_buffer code, info, constants, rel, rela; /* the sections' new bytes */
  cusass_buffer tables_in_callers;                /* as note_tables_in_callers gives them */
  struct moves moves;
  CUSASS_ARRAY(struct added_function) added_functions;
  cusass_buffer names;
};

void free_replacement(struct replacement *replacement);

/* cusass_cubin_replace for a kernel that is tied to `reading->kernel` already. */
bool replace_read_kernel(cusass_cubin *cubin, const struct reading *reading, cusass_kernel *kernel,
                         unsigned options, cusass_report *report);

#endif
