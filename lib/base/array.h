/* The growing array. */
#ifndef LIB_BASE_ARRAY_H
#define LIB_BASE_ARRAY_H

#include "cusass_base.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Zeroed, it is empty; free(array.items) releases it. */
#define ARRAY CUSASS_ARRAY

/* `items` is the address of the array's pointer. Without memory, the array stays as it was. */
bool array_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

static inline CUSASS_MUST_CHECK bool array_result(bool succeeded) {
  return succeeded;
}

/* Both are false when memory runs out. They evaluate `array` more than once, and APPEND grows it
 * before it evaluates the item. */
#define RESERVE(array, needed)                                                                     \
  array_result((needed) <= (array).capacity ||                                                     \
               array_grow(&(array).items, &(array).capacity, (needed), sizeof *(array).items))
#define APPEND(array, ...)                                                                         \
  array_result(RESERVE(array, (array).count + 1) &&                                                \
               ((array).items[(array).count] = (__VA_ARGS__), ++(array).count))

#endif
