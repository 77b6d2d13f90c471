/* Describes a set of values by few bit patterns. */
#ifndef PROBE_COVER_H
#define PROBE_COVER_H

#include "gen/model/model.h"

typedef ARRAY(cusass_pattern) pattern_list;

enum verdict { EITHER, KEEP, EXCLUDE };

/* `verdicts` has an enum verdict for each value of `bits`. Appends patterns that match every value
 * to exclude and none to keep. */
void cover(cusass_word bits, const uint8_t *verdicts, pattern_list *out);

#endif
