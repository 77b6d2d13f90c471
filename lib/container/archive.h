/* Static libraries. */
#ifndef LIB_CONTAINER_ARCHIVE_H
#define LIB_CONTAINER_ARCHIVE_H

#include "binary.h"

bool is_archive(cusass_span bytes);
const char *archive_scan(cusass_binary *binary);

/* Adjusts the members' headers and the index of symbols. `sizes` has the new size of each of the
 * binary's members. */
const char *archive_resize(const cusass_binary *binary, const size_t *sizes,
                           struct splices *splices);

#endif
