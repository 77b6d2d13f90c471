/* Finds the hand-kept forms that nvdisasm does not name, and so cannot judge. */
#ifndef CONFORMANCE_HAND_KEPT_H
#define CONFORMANCE_HAND_KEPT_H

#include "cusass.h"

/* Whether the form's document, in the folder that $SPEC names, is kept by hand, and nvdisasm has no
 * text for any of a sample of the form's words. */
bool is_unnamed(const cusass_set *set, const cusass_form *form);

#endif
