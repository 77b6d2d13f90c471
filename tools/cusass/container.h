/* Finds the cubins inside a file: a cubin, a fatbin, or a host object, archive, program or library.
 */
#ifndef TOOL_CONTAINER_H
#define TOOL_CONTAINER_H

#include "cubin.h"

enum packing { PACKED_NOT, PACKED_ZSTD, PACKED_LZ4 };

/* A cubin as it is stored. */
struct image {
  struct span stored;
  enum packing packing;
  uint64_t size; /* once unpacked */
  struct arch arch;
  size_t number; /* from 1, as cuobjdump counts; 0 for a file that is itself the cubin */
};

struct container {
  ARRAY(struct image) images;
  bool has_other_code; /* PTX or NVVM */
};

/* These return the cause of a failure, or NULL. */

/* Appends to a zeroed container. Release it with free(container.images.items). */
const char *container_scan(struct container *container, struct span file);
/* Fatbins laid end to end, as a host section holds them. */
const char *fatbin_scan(struct container *container, struct span bytes);
bool is_fatbin(struct span bytes);

struct unpacked {
  struct cubin cubin;
  unsigned char *memory;
};

/* Close it even after a failure. */
const char *image_open(const struct image *image, struct unpacked *unpacked);
void image_close(struct unpacked *unpacked);

#endif
