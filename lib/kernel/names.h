/* A hash table from names to numbers. */
#ifndef LIB_KERNEL_NAMES_H
#define LIB_KERNEL_NAMES_H

#include "cusass_base.h"

struct name_slot {
  const char *name; /* not owned */
  uint32_t hash, value;
};

/* Zeroed, it is empty; free(table.slots) releases it. */
struct name_table {
  struct name_slot *slots;
  size_t count, capacity;
};

/* The name's value, or 0. */
uint32_t name_table_find(const struct name_table *table, const char *name, size_t length);
/* Where the name's value is kept, which is 0 for a new name. NULL if memory runs out. */
uint32_t *name_table_value(struct name_table *table, const char *name);

#endif
