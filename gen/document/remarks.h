/* The plain lines of a measured form, which say what a grid cannot. */
#ifndef GEN_DOCUMENT_REMARKS_H
#define GEN_DOCUMENT_REMARKS_H

#include "drawing.h"

/* Reads the READ/WRITE lines and the plain lines below the grid, once the fields have their bits.
 */
bool read_remarks(const struct drawing *drawing, struct form *form);

/* Checks that each legal word of a sound form has its register counts. Format 1 has 0 where format
 * 2 has a dash, so there the form's registers become unknown instead. */
bool check_counts(const struct drawing *drawing, struct form *form);

/* Reads attributes such as `signed, scale 4`. It sets the part's bit in `constants` if it is given
 * as one. */
bool expect_attributes(struct span *line, cusass_slot *slot, unsigned part, uint8_t *constants);
/* These read what follows `illegal:` and `alias:`. */
bool read_illegal(struct span *line, struct form *form);
bool read_alias(struct span *line, struct form *form);

#endif
