/* Allocation for the generator and the probe, which end with a message when memory runs out. */
#ifndef GEN_MODEL_MEMORY_H
#define GEN_MODEL_MEMORY_H

#include "lib/base/array.h"

/* Ends the process unless an allocation succeeded. */
void need_memory(bool succeeded);
/* The memory is zeroed. */
void *allocate(size_t count, size_t size);

/* Appends an item to an ARRAY. */
#define PUSH(array, ...) need_memory(APPEND(array, __VA_ARGS__))

#endif
