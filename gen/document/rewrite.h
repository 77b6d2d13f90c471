/* Bringing measured documents to the current format. */
#ifndef GEN_DOCUMENT_REWRITE_H
#define GEN_DOCUMENT_REWRITE_H

#include "gen/model/set.h"

/* Rewrites the set's own measured documents in place, with their titles and comments; all of them
 * or none. The probe replaces a document whose checksum is right, so one that may hold corrections
 * gets `checksum: none`, unless `seal` says that there are none. */
bool rewrite_set(const char *folder, const struct set *set, bool seal);

#endif
