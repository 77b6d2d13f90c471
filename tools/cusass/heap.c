#include "heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Page faults would take a sixth of the assembler's time. So freed memory is kept for the next
 * kernel, and the heap's next stretch asks for huge pages. Only what is touched takes memory. */
void widen_heap(void) {
#if defined(M_MMAP_THRESHOLD) && defined(MADV_HUGEPAGE)
  enum { LARGEST_BLOCK = 32 << 20, STRETCH = LARGEST_BLOCK - (1 << 20) };
  mallopt(M_MMAP_THRESHOLD, LARGEST_BLOCK);
  mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_BLOCK);
  char *stretch = malloc(STRETCH);
  if (stretch)
    madvise(stretch + (0 - (uintptr_t)stretch) % (uintptr_t)getpagesize(), STRETCH, MADV_HUGEPAGE);
  free(stretch);
#endif
}
