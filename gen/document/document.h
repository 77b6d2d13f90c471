/* One document: its first lines, and the walk over its forms. */
#ifndef GEN_DOCUMENT_DOCUMENT_H
#define GEN_DOCUMENT_DOCUMENT_H

#include "drawing.h"

/* Reads all that comes before the first form. It tells a measured document from a published page.
 */
bool read_preamble(struct source *source, struct document *document);

enum verdict {
  VERDICT_KEPT,
  VERDICT_LEFT_OUT, /* its fields cannot be established; a warning says why */
  VERDICT_DAMAGED   /* an error was reported */
};

/* Gives meaning to a drawing's labels. `form` already has the mnemonic, kinds and constants. */
typedef enum verdict form_reader(const struct drawing *drawing, struct form *form, void *context);

/* Adds the forms that follow the preamble to the document. */
bool read_forms(struct source *source, form_reader *reader, void *context,
                struct document *document, cusass_report *notes);
bool read_measured_forms(struct source *source, struct document *document);

#endif
