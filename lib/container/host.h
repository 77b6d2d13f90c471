/* The host's ELF files: objects, programs and shared libraries. */
#ifndef LIB_CONTAINER_HOST_H
#define LIB_CONTAINER_HOST_H

#include "binary.h"

struct found_section {
  size_t index; /* 0 if there is none */
  cusass_span bytes;
};

/* Finds the first section of that name that has bytes in the file. */
const char *find_section(cusass_span file, const char *name, struct found_section *found);

/* Adds the fatbins of `member->bytes`, and sets the member's kind and section. */
const char *host_scan(cusass_binary *binary, struct member *member);

/* Whether the member's last fatbin can grow. */
bool host_can_grow(const struct member *member);
/* Adjusts an object's headers for `growth` more bytes at the end of its section of fatbins. Returns
 * how much the file grows, which is more where later sections must stay aligned. */
size_t host_grow(const cusass_binary *binary, const struct member *member, size_t growth,
                 struct splices *splices);

#endif
