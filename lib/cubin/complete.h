/* Making a kernel's code ready for a cubin. */
#ifndef LIB_CUBIN_COMPLETE_H
#define LIB_CUBIN_COMPLETE_H

#include "lib/kernel/kernel.h"
#include "target.h"

/* How many statements come before the padding. */
size_t length_without_padding(const cusass_kernel *kernel);

/* Ends the code with a closing branch and padding: as ptxas does, or as `original` is ended, unless
 * that is NULL. It needs no instruction set. False when memory runs out. */
bool pad_kernel(cusass_kernel *kernel, const struct cubin_target *target,
                const cusass_kernel *original);

/* Whether a run of the kernel's pointers holds the targets of a branch, in their order. */
bool has_jump_table(const cusass_kernel *kernel, size_t index);

/* Refuses code whose control fields are open, or whose branches, calls and jump tables are not all
 * known to arrive at the right instruction. It excuses what `original`, unless NULL, has too.
 * `sites` come from find_control_statements. */
bool check_control_flow(const cusass_kernel *kernel, const struct index_list *sites,
                        const cusass_kernel *original, cusass_report *report);

/* An embedded function runs up to the next one, or to the end of the padding. */
struct function_extent {
  const char *name;
  uint32_t start, end; /* indices */
};

struct function_extents {
  struct function_extent *items;
  size_t count, capacity;
};

/* Fills an empty array, by rising start. False when memory runs out. */
bool find_function_extents(const cusass_kernel *kernel, struct function_extents *functions);

void put_code(const cusass_kernel *kernel, cusass_buffer *out);

#endif
