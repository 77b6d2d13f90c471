#include "copy.h"

#include <string.h>

/* Gives an array items of its own. */
#define UNSHARE(array)                                                                             \
  ((array).capacity = (array).count,                                                               \
   (array).items = duplicate((array).items, (array).count, sizeof *(array).items))

static void *duplicate(const void *items, size_t count, size_t size) {
  return count ? memcpy(allocate(count, size), items, count * size) : NULL;
}

struct form copy_form(const struct form *form, const struct table *unwanted) {
  struct form copy = *form;
  UNSHARE(copy.tables);
  UNSHARE(copy.illegal);
  UNSHARE(copy.exceptions);
  UNSHARE(copy.aliases);
  memset(&copy.uses, 0, sizeof copy.uses);
  copy.tables.count = 0;
  for (size_t i = 0; i < form->tables.count; i++) {
    struct table table = form->tables.items[i];
    if (&form->tables.items[i] == unwanted)
      continue;
    UNSHARE(table.rows);
    PUSH(copy.tables, table);
  }
  return copy;
}
