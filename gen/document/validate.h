/* What every form must satisfy by itself, so that later stages can trust it. */
#ifndef GEN_DOCUMENT_VALIDATE_H
#define GEN_DOCUMENT_VALIDATE_H

#include "gen/model/layout.h"
#include "gen/model/phrase.h"

/* Returns false, and says why, if the form is unsound. */
bool form_is_sound(const struct form *form, cusass_buffer *why);

#endif
