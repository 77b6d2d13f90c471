/* Names for forms, operands and modifier groups, by general rules and spec/names.facts. Each name
 * depends on its own form alone, so a new sibling changes none. */
#ifndef GEN_NAMES_NAMES_H
#define GEN_NAMES_NAMES_H

#include "gen/model/model.h"

/* Names the operands and the modifier groups that have no name yet. */
void name_fields(struct form *form);
/* Sets the form's name: form_default_name, then whatever tells it from forms that share that. */
void name_form(struct form *form);

#endif
