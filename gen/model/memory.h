/* Allocation for the programs: out of memory ends the process with a message. */
#ifndef GEN_MEMORY_H
#define GEN_MEMORY_H

#include <stddef.h>

/* Zeroed. */
void *allocate(size_t count, size_t size);
/* Makes room for one more item than `count`. */
void *list_grow(void *items, size_t count, size_t *capacity, size_t size);

/* A growing array. Zeroed, it is empty; free(list.items) releases it. */
#define LIST(type)                                                                                 \
  struct {                                                                                         \
    type *items;                                                                                   \
    size_t count, capacity;                                                                        \
  }

#define LIST_PUSH(list, ...)                                                                       \
  ((list).items = list_grow((list).items, (list).count, &(list).capacity, sizeof *(list).items),   \
   (list).items[(list).count] = (__VA_ARGS__), (list).count++)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#endif
