#include "memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void *checked(void *memory) {
  if (!memory) {
    fputs("error: out of memory\n", stderr);
    exit(1);
  }
  return memory;
}

void *allocate(size_t count, size_t size) {
  return checked(calloc(count ? count : 1, size));
}

void *list_grow(void *items, size_t count, size_t *capacity, size_t size) {
  if (count < *capacity)
    return items;
  *capacity = count ? 2 * count : 4;
  return checked(*capacity <= SIZE_MAX / size ? realloc(items, *capacity * size) : NULL);
}
