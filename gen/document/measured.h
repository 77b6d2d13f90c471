/* A drawing from a measured document, taken at its word. */
#ifndef GEN_DOCUMENT_MEASURED_H
#define GEN_DOCUMENT_MEASURED_H

#include "drawing.h"

/* Completes the drawing's blank_form. Tables may refer to the forms of `earlier`. */
bool read_measured(const struct drawing *drawing, const struct document *earlier,
                   struct form *form);

/* Reads `2` or `2.value`, after the word `operand`. `part` is CUSASS_PARTS for a name, or for an
 * address as a whole. */
bool expect_operand(struct span *span, const struct form *form, unsigned *operand, unsigned *part);
/* The same, but it must have a field. */
bool expect_field(struct span *span, const struct form *form, unsigned *operand, unsigned *part);
/* Reads any of `cNEG cABS cNOT cINV reuse`. */
uint8_t take_flags(struct span *span);

#endif
