/* Turns evidence into the lines of a set's timing.facts. */
#ifndef PROBE_TIMING_BOUNDS_H
#define PROBE_TIMING_BOUNDS_H

#include "evidence.h"

/* This also gives the keys their measured traits. */
void say_timing(cusass_buffer *out, const struct evidence_book *book);
/* One line for each pair of classes that was seen. */
void say_evidence(cusass_buffer *out, const struct evidence_book *book);

#endif
