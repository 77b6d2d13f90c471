/* The reads and writes of the last few cycles, and the dependences of an instruction on them. */
#ifndef LIB_ANALYSIS_WINDOW_H
#define LIB_ANALYSIS_WINDOW_H

#include "steps.h"

/* One register, read or written by one instruction. */
struct event {
  int32_t time; /* when that instruction issued */
  uint32_t step;
  uint32_t earlier; /* 1 + the index of the previous such event of this register, or 0 */
  uint16_t number, port;
  uint8_t file, class_port, guard;
  uint8_t horizon; /* it matters for this many cycles */
  bool is_write;
  bool is_inherited; /* it happened before the current block began */
};

typedef ARRAY(struct event) event_list;

struct dependence {
  const struct event *event;
  const struct register_run *run;
  uint8_t kind;    /* a cusass_dependence */
  bool is_certain; /* false under two guards that need not hold together */
};

/* Zeroed, with `steps` set, it is empty. */
struct window {
  const struct steps *steps;
  bool wants_enough; /* keep events as long as the assigner needs them, not just the checker */
  bool failed;       /* memory ran out */
  int32_t now;
  event_list events;
  size_t pruned_count;
  ARRAY(struct dependence) found;
  uint32_t changed[PREDICATE_COUNT]; /* the count of events when each was last written */
  /* Like `earlier`, for reads and for writes. Each counts only until its expiry. */
  uint32_t latest[2][REGISTER_COUNT];
  /* From this tick on, none of the register's reads, or writes, matters. Most searches end here. */
  uint64_t expiry[2][REGISTER_COUNT];
  uint64_t tick; /* Unlike `now`, it never goes back, and leaves out what is added to stalls. */
};

void window_free(struct window *window);

/* Fills `found` with the dependences of a step that would issue now under `guard`. They last until
 * the window next changes. */
void window_find(struct window *window, const struct step *step, unsigned guard);
/* Issues a step now, and moves on by its stall. */
void window_issue(struct window *window, uint32_t index);

static inline int event_age(const struct window *window, const struct event *event) {
  return window->now - event->time;
}

static inline bool event_matters(const struct window *window, const struct event *event) {
  return event_age(window, event) < event->horizon;
}

cusass_bounds dependence_bounds(const cusass_timing *timing, const struct dependence *dependence);

/* Starts a block with the events that window_merge stored for it. `stored` may be NULL. */
void window_load(struct window *window, const event_list *stored);
/* Adds the events that still matter to `stored`, and tells whether that changed it. */
bool window_merge(struct window *window, event_list *stored);
void event_lists_free(event_list *lists, size_t count);

#endif
