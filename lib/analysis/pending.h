/* The reads and writes of variable latency that may not have happened yet, and the barriers that
 * tell when they have. */
#ifndef LIB_ANALYSIS_PENDING_H
#define LIB_ANALYSIS_PENDING_H

#include "flow.h"

struct pending {
  /* A byte for each barrier that a counting wait names: its setters since the one that covers this.
   */
  uint64_t later;
  uint32_t step;
  uint16_t first, port;
  uint8_t count, guard;
  uint8_t barriers; /* a wait on any of these is enough */
  uint8_t queue;
  bool is_write;
  bool is_automatic; /* the assigner trusts only the barriers that it gave the step itself */
  bool is_inherited; /* from the caller of the current function */
};

struct pending_state {
  ARRAY(struct pending) list;
  uint8_t outstanding; /* the barriers that have been set, and perhaps not waited on */
  uint8_t acquiring;   /* those of them that a step with CUSASS_TIMING_ACQUIRES has set */
  uint8_t unwaited;    /* those that some path has not waited on since the function was called */
};

struct tracker {
  const struct steps *steps;
  struct pending_state now;
  struct pending_state *stored; /* for each place of a forward analysis */
  size_t stored_count;
  struct register_set busy[2]; /* includes all the registers of pending reads, and writes */
  uint32_t guards;             /* likewise their guards' predicates */
  uint8_t counted;             /* the barriers that a counting wait of the kernel names */
  bool failed;                 /* memory ran out */
};

/* False when memory runs out. Free it either way. */
bool tracker_start(struct tracker *tracker, const struct steps *steps, size_t places);
void tracker_free(struct tracker *tracker);

void tracker_clear(struct tracker *tracker, unsigned barriers);

static inline void tracker_wait(struct tracker *tracker, unsigned barriers) {
  tracker->now.unwaited &= (uint8_t)~barriers;
  if (barriers & tracker->now.outstanding)
    tracker_clear(tracker, barriers);
}

/* Something pending that the step must not overtake, or NULL. `*run` is the step's side of it. */
struct pending *tracker_find(struct tracker *tracker, const struct step *step,
                             const struct register_run **run);
/* The best barrier to wait on for it, as a mask, or 0. `step` is its own. */
unsigned pending_barrier(const struct pending *pending, const struct step *step);
/* Goes on as if it were done and those barriers waited on, so that one fault gives one finding. */
void tracker_excuse(struct tracker *tracker, struct pending *pending, unsigned barriers);
/* All that the step does after the waits of its prefix. */
void tracker_issue(struct tracker *tracker, uint32_t index);

/* The parts of a forward_analysis. */
void tracker_load(struct tracker *tracker, uint32_t place);
bool tracker_merge(struct tracker *tracker, uint32_t place, enum arrival how);
void tracker_resume(struct tracker *tracker, uint32_t place);

#endif
