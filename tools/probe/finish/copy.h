/* Copies a form, so that a variant can be made of it. */
#ifndef PROBE_COPY_H
#define PROBE_COPY_H

#include "gen/model/model.h"

/* The copy shares no memory with the form. It lacks the form's uses, and `unwanted`, which is one
 * of the form's tables or NULL. */
struct form copy_form(const struct form *form, const struct table *unwanted);

#endif
