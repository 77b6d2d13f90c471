/* A drawing from a measured document, taken at its word. */
#ifndef GEN_READ_MEASURED_H
#define GEN_READ_MEASURED_H

#include "drawing.h"

/* Completes the drawing's blank_form. Tables may refer to the forms of `earlier`. */
bool read_measured(const struct drawing *drawing, const struct document *earlier,
                   struct form *form);

/* The READ/WRITE lines and the plain lines below the grid, once the fields have their bits. */
bool read_remarks(const struct drawing *drawing, struct form *form);

/* Checks that each legal word of a sound form has its register counts. Format 1 has 0 where format
 * 2 has a dash, so there the form's registers become unknown instead. */
bool check_counts(const struct drawing *drawing, struct form *form);

/* `2` or `2.value`, after the word `operand`. `part` is CUSASS_PARTS for a name, or for an address
 * as a whole. */
bool expect_operand(struct span *span, const struct form *form, unsigned *operand, unsigned *part);
/* The same, but it must have a field. */
bool expect_field(struct span *span, const struct form *form, unsigned *operand, unsigned *part);
/* `signed, scale 4`. Sets the part's bit in `constants` if it is given as one. */
bool expect_attributes(struct span *line, cusass_slot *slot, unsigned part, uint8_t *constants);
/* What follows `illegal:` and `alias:`. */
bool read_illegal(struct span *line, struct form *form);
bool read_alias(struct span *line, struct form *form);
/* Any of `cNEG cABS cNOT cINV reuse`. */
uint8_t take_flags(struct span *span);

#endif
