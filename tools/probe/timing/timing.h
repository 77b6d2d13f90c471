/* Measures a set's timing from what ptxas writes. docs/control-codes.md has the method. */
#ifndef PROBE_TIMING_H
#define PROBE_TIMING_H

#include "cusass_base.h"

struct timing_job {
  cusass_arch arch;
  const char *folder; /* the set's; its documents must be there */
  /* Cubins, and folders of them. Those of other architectures are passed over. */
  const char *const *cubins;
  size_t cubin_count;
  bool verbose; /* print the evidence for each pair of classes */
};

/* Writes the set's timing.facts. It prints the cause of a failure, and then changes nothing. */
bool measure_timing(const struct timing_job *job);

#endif
