/* The compression of fatbin entries. */
#ifndef LIB_CONTAINER_PACKING_H
#define LIB_CONTAINER_PACKING_H

#include "binary.h"

/* Each takes several times as long as the one before. */
enum effort { EFFORT_LOW, EFFORT_MEDIUM, EFFORT_HIGH };

/* Appends `plain`, which is within MAX_IMAGE_BYTES. */
void pack_image(enum packing packing, enum effort effort, cusass_span plain, cusass_buffer *out);

/* Like cusass_binary_unpack, but PTX keeps the NULs that end it. */
bool binary_unpack_whole(const cusass_binary *binary, size_t index, cusass_buffer *memory,
                         cusass_span *bytes, cusass_report *report);

#endif
