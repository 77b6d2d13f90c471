#include "array.h"

#include <stdlib.h>
#include <string.h>

bool array_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
  size_t doubled = *capacity < 2 ? 4 : *capacity * 2;
  size_t wanted = needed > doubled ? needed : doubled;
  void *memory;
  memcpy(&memory, items, sizeof memory);
  memory = wanted > SIZE_MAX / item_size ? NULL : realloc(memory, wanted * item_size);
  if (!memory)
    return false;
  memcpy(items, &memory, sizeof memory);
  *capacity = wanted;
  return true;
}
