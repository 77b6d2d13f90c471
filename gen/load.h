/* From files to the complete model. This ties together the folders that read each kind of input.
 *
 * `sm` is the number of the architecture, such as 89, or 0 if it is unknown. It decides which facts
 * may repair a published page. Errors are printed as `file:line:column: error: cause`. */
#ifndef GEN_LOAD_H
#define GEN_LOAD_H

#include "gen/model/set.h"

/* Reads a measured document or a published page, as text or HTML. After an error `out` is empty.
 * `path` only names the bytes, and must outlive the document. `notes` may be NULL. */
bool document_parse(const char *path, const char *bytes, size_t length, unsigned sm,
                    struct document *out, cusass_report *notes);

/* Reads a set as set_read does. The folder's name gives the architecture. */
bool set_load(const char *folder, struct set *out);
/* The same, but a nonzero `sm` overrides the name. */
bool set_load_for(const char *folder, unsigned sm, struct set *out);

#endif
