/* A published page, repaired and completed. */
#ifndef GEN_PUBLISHED_PAGE_H
#define GEN_PUBLISHED_PAGE_H

#include "gen/document/source.h"

/* Reads the forms that follow the preamble. Each repair becomes a note, and each form that is left
 * out a warning. `sm` is 0 if the architecture is unknown. */
bool read_page(struct source *source, unsigned sm, struct document *document, cusass_report *notes);

#endif
