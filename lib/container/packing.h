/* The compression of fatbin entries. */
#ifndef LIB_CONTAINER_PACKING_H
#define LIB_CONTAINER_PACKING_H

#include "binary.h"

/* Appends `plain`, which is within MAX_IMAGE_BYTES. Packing `tightly` is many times slower. */
void pack_image(enum packing packing, bool tightly, cusass_span plain, cusass_buffer *out);

/* Like cusass_binary_unpack, but PTX keeps the NULs that end it. */
bool binary_unpack_whole(const cusass_binary *binary, size_t index, cusass_buffer *memory,
                         cusass_span *bytes, cusass_report *report);

#endif
