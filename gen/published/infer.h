/* A drawing from a published page, repaired and completed. */
#ifndef GEN_INFER_INFER_H
#define GEN_INFER_INFER_H

#include "facts.h"
#include "gen/document/drawing.h"

enum verdict {
  VERDICT_KEPT,
  VERDICT_LEFT_OUT, /* its fields cannot be established; a note says why */
  VERDICT_DAMAGED   /* an error was reported */
};

/* Completes the drawing's blank_form. */
enum verdict infer_form(const struct drawing *drawing, const struct published_facts *facts,
                        struct form *form, struct notes *notes);
/* Settles what concerns a page's forms together. */
void infer_page(struct document *document, struct notes *notes);

#endif
