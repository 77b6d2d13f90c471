/* Measures which registers each form reads and writes, by asking `nvdisasm -plr`. */
#ifndef PROBE_USES_H
#define PROBE_USES_H

#include "gen/model/model.h"

/* Replaces each form's `uses`, and sets or clears its CUSASS_FORM_USES_KNOWN. The forms must be
 * final otherwise. A form's result does not depend on which others are measured with it.
 * `arch` holds the SM number, as "sm90a" or "SM90a". False, after a message, if nvdisasm fails. */
bool measure_uses(const char *arch, struct form **forms, size_t count);

#endif
