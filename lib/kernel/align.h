/* Finding out which instruction of an original kernel each statement of an edited one stands for.
 */
#ifndef LIB_KERNEL_ALIGN_H
#define LIB_KERNEL_ALIGN_H

#include "cusass_kernel.h"

/* Sets every statement's origin, no two alike. The origins that it finds there are hints, which it
 * checks. `sources` gets one item for each statement: its origin, or for a copy of an instruction,
 * the origin of that one. `*guessed` tells whether any came from something else than a hint. False
 * when memory runs out. */
bool align_with_original(cusass_kernel *kernel, const cusass_kernel *original, uint32_t *sources,
                         bool *guessed);

#endif
