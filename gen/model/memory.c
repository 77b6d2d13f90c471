#include "memory.h"

#include <stdio.h>
#include <stdlib.h>

void need_memory(bool succeeded) {
  if (!succeeded) {
    fputs("error: out of memory\n", stderr);
    exit(1);
  }
}

void *allocate(size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  need_memory(memory != NULL);
  return memory;
}
