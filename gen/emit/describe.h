/* A form of the model as the runtime's descriptor. */
#ifndef GEN_EMIT_DESCRIBE_H
#define GEN_EMIT_DESCRIBE_H

#include "gen/model/model.h"

/* The descriptor has no encoder, decoder or `ambiguous`, which suits cusass_format. It borrows the
 * form's slots and lists, so the form must stay as it is until description_free. */
cusass_form *describe_form(const struct form *form);
void description_free(cusass_form *description);

#endif
