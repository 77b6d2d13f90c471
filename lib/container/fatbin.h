/* Fatbins: a header, then a run of entries, each with a header of its own. */
#ifndef LIB_CONTAINER_FATBIN_H
#define LIB_CONTAINER_FATBIN_H

#include "binary.h"

bool is_fatbin(cusass_span bytes);
/* Adds the bundles and images of fatbins that are laid end to end. */
const char *fatbin_scan(cusass_binary *binary, cusass_span bytes);

/* Appends the fatbin with its replacements. While it is larger than `room`, this compresses more of
 * its entries, and harder; the caller sees from the size whether that was enough. */
bool fatbin_rebuild(const cusass_binary *binary, const struct bundle *fatbin, size_t room,
                    cusass_buffer *out, cusass_report *report);

#endif
