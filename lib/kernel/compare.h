/* Whether a kernel differs from the one that it is to replace. */
#ifndef LIB_KERNEL_COMPARE_H
#define LIB_KERNEL_COMPARE_H

#include "cusass_kernel.h"

bool same_span(cusass_span a, cusass_span b);
bool same_resources(const cusass_resources *a, const cusass_resources *b);
/* Whether every function of `a` starts at the same place in `b`. */
bool has_functions_of(const cusass_kernel *b, const cusass_kernel *a);
/* Both must be laid out. */
bool is_same_kernel(const cusass_kernel *kernel, const cusass_kernel *original);

#endif
