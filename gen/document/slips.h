/* Finds lost and added tabs, above all in format 1 and published pages, whose rows have no `end`.
 *
 * A slipped tab shifts the rest of its row, and the row's last label takes up the difference, so
 * the result is still a grid. It is refused if it has a field in an unusual place, and one tab more
 * or less would put every field in a usual one. spec/places.facts lists the usual places. */
#ifndef GEN_DOCUMENT_SLIPS_H
#define GEN_DOCUMENT_SLIPS_H

#include "drawing.h"

/* Checks the cells of bits 0-63. In the other row, a slip moves the control fields, whose places
 * are fixed. A row whose cells were counted is trusted, unless it misplaces an R register. */
bool check_tabs(const struct drawing *drawing, struct span row, bool is_counted);
/* Checks the bits after the last control field against the schedules of a measured form. */
bool check_reuse_tabs(const struct drawing *drawing, const struct form *form);

#endif
