/* The rulers and cells of a form. */
#ifndef GEN_DOCUMENT_GRID_H
#define GEN_DOCUMENT_GRID_H

#include "drawing.h"

/* Reads the two rulers and their cells. */
bool read_grid(struct source *source, struct drawing *drawing);
/* Checks that a label lies where that field always does. */
bool check_common_field(const struct cell *cell, enum common_field common);

#endif
