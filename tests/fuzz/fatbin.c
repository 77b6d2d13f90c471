/* Any bytes are a file of cubins or get a cause, and every cubin's code lies inside it. */
/* seeds: tests/cubins/?*.fatbin tests/cubins/sm_86.cubin */
#include "tools/cusass/container.h"

#include <stdlib.h>

enum { LARGEST_TRIED = 1 << 22 }; /* larger ones would only be slow */

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  struct container container = {0};
  elf_version(EV_CURRENT);
  container_scan(&container, (struct span){data, size});
  for (size_t i = 0; i < container.images.count; i++) {
    const struct image *image = &container.images.items[i];
    if (image->stored.data < data || image->stored.data + image->stored.size > data + size)
      abort();
    if (image->size > LARGEST_TRIED && image->size <= MAX_CUBIN_BYTES)
      continue;
    struct unpacked unpacked;
    const struct cubin *cubin = &unpacked.cubin;
    bool opened = !image_open(image, &unpacked);
    for (size_t k = 0; opened && k < cubin->kernels.count; k++) {
      const struct kernel *kernel = &cubin->kernels.items[k];
      if (!span_holds(cubin->bytes, (uint64_t)(kernel->code - cubin->bytes.data),
                      kernel->count * CUSASS_WORD_BYTES))
        abort();
    }
    image_close(&unpacked);
  }
  free(container.images.items);
  return 0;
}
