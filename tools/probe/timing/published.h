/* The latencies of spec/latencies.facts, for one architecture. */
#ifndef PROBE_TIMING_PUBLISHED_H
#define PROBE_TIMING_PUBLISHED_H

#include "gen/model/timing.h"

struct published {
  bool is_own_table; /* the figures are this architecture's, not a neighbour's */
  size_t width;
  uint8_t *cycles; /* 0 for a pair without a figure */
};

/* `ports` has the name of each class port. This ends the program if the file has a fault. */
struct published published_read(unsigned sm, const struct set_name *ports, size_t port_count);

/* Nothing is known of guards, so both kinds of write after write have one figure. */
static inline uint8_t *published_cycles(const struct published *published, unsigned dependence,
                                        unsigned file, size_t first, size_t second) {
  if (dependence == CUSASS_GUARDED_WRITE_AFTER_WRITE)
    dependence = CUSASS_WRITE_AFTER_WRITE;
  size_t row = (dependence * CUSASS_FILES + file) * published->width + first;
  return &published->cycles[row * published->width + second];
}

#endif
