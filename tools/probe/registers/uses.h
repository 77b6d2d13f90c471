/* Measures which registers each form reads and writes, by asking `nvdisasm -plr`. */
#ifndef PROBE_USES_H
#define PROBE_USES_H

#include "gen/model/model.h"

/* Both functions take the architecture's number. If nvdisasm fails, they print why and return
 * false. */

/* Replaces each form's `uses`, and sets or clears its CUSASS_FORM_USES_KNOWN. The rest of the form
 * must be final. A form's result does not depend on which others are measured with it. */
bool measure_uses(unsigned sm, struct form **forms, size_t count);

struct use_fault {
  cusass_word word;
  cusass_buffer text; /* how nvdisasm's marks differ, or empty; the caller frees it */
};

/* Compares the known uses of each form with nvdisasm's marks on a few words, and gives the first
 * difference of each in `out`. */
bool check_uses(unsigned sm, const struct form *const *forms, size_t count, struct use_fault *out);

#endif
