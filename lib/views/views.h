/* What the views share. */
#ifndef LIB_VIEWS_VIEWS_H
#define LIB_VIEWS_VIEWS_H

#include "cusass_listing.h"

/* The lines of those instructions and their comments, without directives. They lie in
 * `memory`. The printer must show addresses, and no colour. */
cusass_span instruction_lines(const cusass_printer *printer, size_t first, size_t end,
                              bool with_labels, cusass_buffer *memory);

#endif
