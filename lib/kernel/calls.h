/* Return addresses. A call saves none: the caller loads it into a register beforehand, as a plain
 * number, through a relocation, or relative to its own address. */
#ifndef LIB_KERNEL_CALLS_H
#define LIB_KERNEL_CALLS_H

#include "kernel.h"

/* Whether a call stands just before `index`. */
bool follows_call(const cusass_kernel *kernel, size_t index);

/* Whether a call follows soon after a statement that loads its own address. */
bool serves_call(const cusass_kernel *kernel, size_t index);

/* Gives an offset annotation to each number that is the return address of a call that has none
 * yet. Where several numbers fit and it cannot tell which is meant, it leaves them all. False when
 * memory runs out. `sites` are the indices of all calls and returns, in order. */
bool resolve_return_addresses(cusass_kernel *kernel, const struct index_list *sites);

/* Refuses each call that would not return to the instruction after it, other than those that stand
 * as they stood in `original`, which may be NULL. The kernel is laid out, and `sites` include
 * all its calls. */
bool check_return_addresses(const cusass_kernel *kernel, const struct index_list *sites,
                            const cusass_kernel *original, cusass_report *report);

#endif
