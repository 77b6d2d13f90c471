/* A drawing from a published page, repaired and completed. */
#ifndef GEN_PUBLISHED_INFER_H
#define GEN_PUBLISHED_INFER_H

#include "facts.h"
#include "gen/document/document.h"

/* Completes the drawing's blank_form. */
enum verdict infer_form(const struct drawing *drawing, const struct published_facts *facts,
                        unsigned sm, struct form *form, cusass_report *notes);

#endif
