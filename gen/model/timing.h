/* A set's timing: the tables of cusass_timing.h, with the names that its facts file gives. */
#ifndef GEN_MODEL_TIMING_H
#define GEN_MODEL_TIMING_H

#include "cusass_timing.h"
#include "set.h"

#define TIMING_FILE "timing.facts"

struct timing_class {
  struct set_name name;
  unsigned port, port_count;
};

struct timing_key {
  struct set_name name; /* IMAD.WIDE */
  unsigned class;
  bool is_used; /* some word of the set has it */
};

struct timing {
  ARRAY(struct timing_class) classes;
  ARRAY(struct set_name) queues; /* queue n has the name at n - 1 */
  ARRAY(struct timing_key) names;
  ARRAY(cusass_timing_key) keys; /* in the order of `names` */
  unsigned port_count;
  ARRAY(cusass_class_port) class_ports;
  ARRAY(cusass_bounds) bounds;
  ARRAY(uint8_t) closest;
  uint16_t *closest_rows;
  uint16_t by_opcode[1 << CUSASS_OPCODE_BITS];
  ARRAY(cusass_timing_choice) choices;
};

static inline unsigned key_port_count(const cusass_timing_key *key) {
  return key->traits & (CUSASS_TIMING_HALVES | CUSASS_TIMING_ACCUMULATES) ? CUSASS_SPLIT_PORTS : 1;
}

/* Fills `by_opcode` and `choices`, and marks the keys that are used. */
void timing_choose_keys(struct timing *timing, const struct set *set);
/* The tables borrow from `timing`. */
cusass_timing timing_tables(const struct timing *timing);
void timing_free(struct timing *timing);

#endif
