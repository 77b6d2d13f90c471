#include "pending.h"

#include <stdlib.h>
#include <string.h>

/* The most that a barrier counts, which is also the most that a wait can name. */
enum { MOST_COUNTED = 63 };

static unsigned later_count(uint64_t later, unsigned barrier) {
  return later >> 8 * barrier & UINT8_MAX;
}

bool tracker_start(struct tracker *tracker, const struct steps *steps, size_t places) {
  *tracker =
      (struct tracker){.steps = steps, .stored = calloc(places + 1, sizeof *tracker->stored)};
  tracker->stored_count = tracker->stored ? places : 0;
  for (size_t i = 0; i < steps->list.count; i++)
    tracker->counted |= steps->list.items[i].counted;
  return tracker->stored != NULL;
}

void tracker_free(struct tracker *tracker) {
  for (size_t i = 0; i < tracker->stored_count; i++)
    free(tracker->stored[i].list.items);
  free(tracker->stored);
  free(tracker->now.list.items);
}

static void note_busy(struct tracker *tracker, const struct pending *pending) {
  register_set_add(&tracker->busy[pending->is_write], pending->first, pending->count);
  if (pending->guard != NO_GUARD)
    tracker->guards |= 1U << guard_predicate(pending->guard);
}

static void remove_pending(struct pending_state *state, size_t index) {
  state->list.items[index] = state->list.items[--state->list.count];
}

/* The registers stay marked as busy, until a search finds that they are not. */
void tracker_clear(struct tracker *tracker, unsigned barriers) {
  struct pending_state *now = &tracker->now;
  now->outstanding &= (uint8_t)~barriers;
  now->acquiring &= (uint8_t)~barriers;
  for (size_t i = now->list.count; i-- > 0;)
    if (now->list.items[i].barriers & barriers)
      remove_pending(now, i);
}

static bool pending_meets(const struct pending *pending, const struct register_run *run) {
  return pending->first < run->first + run->count && run->first < pending->first + pending->count;
}

/* The queues were found by trial and may be too wide, so the assigner relies on their order only
 * between instructions of one key. */
static bool comes_in_order(const struct pending *pending, const struct step *step,
                           const struct register_run *run) {
  const cusass_timing_key *key = step->key;
  if (!pending->queue || !run->is_late)
    return false;
  if ((pending->is_automatic || step->is_automatic) && pending->port != key->port)
    return false;
  if (!pending->is_write)
    return pending->queue == key->source_queue;
  return pending->queue == key->result_queue &&
         (run->is_write || (step_is(step, CUSASS_TIMING_CHAINS) &&
                            (run->port != key->port || !step_is(step, CUSASS_TIMING_ACCUMULATES))));
}

static struct pending *find_for_run(struct tracker *tracker, const struct step *step,
                                    const struct register_run *run) {
  unsigned guard = run->port == CUSASS_KEY_GUARD ? NO_GUARD : step->guard;
  struct pending *found = NULL;
  bool is_busy[2] = {false, false};
  for (size_t i = 0; i < tracker->now.list.count; i++) {
    struct pending *pending = &tracker->now.list.items[i];
    if (!pending_meets(pending, run))
      continue;
    is_busy[pending->is_write] = true;
    /* A wait for a result is the one to name, since it covers the sources too. */
    if ((pending->is_write || run->is_write) && !guards_exclude(pending->guard, guard) &&
        !comes_in_order(pending, step, run) && (!found || pending->is_write))
      found = pending;
  }
  for (size_t i = 0; i < COUNT_OF(is_busy); i++)
    if (!is_busy[i])
      register_set_remove(&tracker->busy[i], run->first, run->count);
  return found;
}

struct pending *tracker_find(struct tracker *tracker, const struct step *step,
                             const struct register_run **found_run) {
  EACH_RUN(run, tracker->steps, step) {
    if (!register_set_meets(&tracker->busy[true], run->first, run->count) &&
        !(run->is_write && register_set_meets(&tracker->busy[false], run->first, run->count)))
      continue;
    struct pending *found = find_for_run(tracker, step, run);
    *found_run = run;
    if (found)
      return found;
  }
  return NULL;
}

unsigned pending_barrier(const struct pending *pending, const struct step *step) {
  unsigned best = pending->barriers & step->read_barrier;
  best = best ? best : pending->barriers & step->write_barrier;
  best = best ? best : pending->barriers;
  return best & (0U - best);
}

void tracker_excuse(struct tracker *tracker, struct pending *pending, unsigned barriers) {
  remove_pending(&tracker->now, (size_t)(pending - tracker->now.list.items));
  tracker_clear(tracker, barriers);
}

static void wait_by_operands(struct tracker *tracker, const struct step *step) {
  struct pending_state *now = &tracker->now;
  for (size_t i = now->list.count; i-- > 0;) {
    const struct pending *pending = &now->list.items[i];
    bool is_done = pending->barriers & step->emptied;
    for (unsigned barrier = 0; barrier <= BARRIER_COUNT; barrier++)
      is_done |= (pending->barriers & step->counted) >> barrier & 1 &&
                 later_count(pending->later, barrier) >= step->count;
    if (is_done && !pending->is_automatic)
      remove_pending(now, i);
  }
}

static void flush_sources(struct pending_state *now, unsigned queue) {
  for (size_t i = now->list.count; i-- > 0;)
    if (!now->list.items[i].is_write && now->list.items[i].queue == queue &&
        !now->list.items[i].is_automatic)
      remove_pending(now, i);
}

/* A barrier of a later member of a queue covers the earlier members. */
static void set_barriers(struct tracker *tracker, const struct step *step) {
  unsigned both = step->write_barrier | step->read_barrier;
  const uint8_t queues[2] = {step->key->source_queue, step->key->result_queue};
  const unsigned covers[2] = {both, step->write_barrier};
  tracker->now.outstanding |= (uint8_t)both;
  if (step_is(step, CUSASS_TIMING_ACQUIRES))
    tracker->now.acquiring |= step->write_barrier;
  if (!(both & tracker->counted) && !queues[false] && !queues[true])
    return;
  for (size_t i = 0; i < tracker->now.list.count; i++) {
    struct pending *pending = &tracker->now.list.items[i];
    unsigned counted = pending->barriers & both & tracker->counted;
    for (unsigned barrier = 0; counted >> barrier; barrier++)
      if (counted >> barrier & 1 && later_count(pending->later, barrier) < MOST_COUNTED)
        pending->later += (uint64_t)1 << 8 * barrier;
    if (pending->queue && pending->queue == queues[pending->is_write] && !pending->is_automatic)
      pending->barriers |= (uint8_t)covers[pending->is_write];
  }
}

static bool pending_are_alike(const struct pending *a, const struct pending *b) {
  return a->first == b->first && a->count == b->count && a->port == b->port &&
         a->is_write == b->is_write && a->guard == b->guard && a->is_automatic == b->is_automatic &&
         a->is_inherited == b->is_inherited;
}

/* Whether every wait that clears `a` clears `b` too. */
static bool pending_outlasts(const struct pending *a, const struct pending *b) {
  if (a->barriers & ~b->barriers)
    return false;
  for (unsigned barrier = 0; a->later >> 8 * barrier; barrier++)
    if (later_count(a->later, barrier) > later_count(b->later, barrier))
      return false;
  return true;
}

/* Keeps only what no other item outlasts, which bounds the list. Tells whether it changed. */
static bool add_pending(struct tracker *tracker, struct pending_state *state,
                        struct pending pending) {
  for (size_t i = state->list.count; i-- > 0;) {
    const struct pending *other = &state->list.items[i];
    if (!pending_are_alike(other, &pending))
      continue;
    if (pending_outlasts(other, &pending))
      return false;
    if (pending_outlasts(&pending, other))
      remove_pending(state, i);
  }
  tracker->failed |= !APPEND(state->list, pending);
  return !tracker->failed;
}

static void add_late_runs(struct tracker *tracker, uint32_t index) {
  const struct step *step = &tracker->steps->list.items[index];
  uint8_t both = step->write_barrier | step->read_barrier;

  bool is_group = step_has_role(step, CUSASS_ROLE_GROUP_MMA);
  EACH_RUN(run, tracker->steps, step) {
    if (!run->is_late)
      continue;
    struct pending pending = {
        .step = index,
        .first = run->first,
        .port = step->key->port,
        .count = run->count,
        .guard = step->guard,
        .barriers = run_needs_write_barrier(step, run) ? step->write_barrier : both,
        .queue = run->is_write ? step->key->result_queue : step->key->source_queue,
        .is_write = run->is_write,
        .is_automatic = step->is_automatic && !is_group};
    if (register_set_meets(&tracker->busy[run->is_write], run->first, 1))
      add_pending(tracker, &tracker->now, pending);
    else
      tracker->failed |= !APPEND(tracker->now.list, pending);
    note_busy(tracker, &pending);
  }
}

/* A guard says nothing once its predicate has been written. */
static void forget_guards(struct tracker *tracker, uint32_t written) {
  tracker->guards &= ~written;
  for (size_t i = 0; i < tracker->now.list.count; i++) {
    struct pending *pending = &tracker->now.list.items[i];
    if (pending->guard != NO_GUARD && written >> guard_predicate(pending->guard) & 1)
      pending->guard = NO_GUARD;
  }
}

void tracker_issue(struct tracker *tracker, uint32_t index) {
  const struct step *step = &tracker->steps->list.items[index];
  if (step->counted | step->emptied)
    wait_by_operands(tracker, step);
  if (step_is(step, CUSASS_TIMING_FLUSHES))
    flush_sources(&tracker->now, step->key->source_queue);
  if (step->write_barrier | step->read_barrier)
    set_barriers(tracker, step);
  if (step->has_late_runs)
    add_late_runs(tracker, index);
  if (tracker->guards & step->written_predicates)
    forget_guards(tracker, step->written_predicates);
}

void tracker_load(struct tracker *tracker, uint32_t place) {
  const struct pending_state *stored = &tracker->stored[place];
  struct pending_state *now = &tracker->now;
  memset(tracker->busy, 0, sizeof tracker->busy);
  tracker->guards = 0;
  now->outstanding = stored->outstanding;
  now->acquiring = stored->acquiring;
  now->unwaited = stored->unwaited;
  now->list.count = 0;
  if (!RESERVE(now->list, stored->list.count)) {
    tracker->failed = true;
    return;
  }
  for (size_t i = 0; i < stored->list.count; i++) {
    now->list.items[now->list.count++] = stored->list.items[i];
    note_busy(tracker, &stored->list.items[i]);
  }
}

/* What a caller left pending goes into the callee, but does not come back with its return, which
 * leads to other callers too. Each caller keeps its own, less what the callee always waits for. */
static bool merge_pending(struct tracker *tracker, const struct pending_state *from,
                          struct pending_state *to, enum arrival how) {
  uint8_t unwaited = how == BY_CALL ? UINT8_MAX : from->unwaited;
  bool changed = (from->outstanding & ~to->outstanding) || (from->acquiring & ~to->acquiring) ||
                 (unwaited & ~to->unwaited);
  bool was_empty = !to->list.count;
  to->outstanding |= from->outstanding;
  to->acquiring |= from->acquiring;
  to->unwaited |= unwaited;
  if (was_empty && !RESERVE(to->list, from->list.count)) {
    tracker->failed = true;
    return false;
  }
  for (size_t i = 0; i < from->list.count; i++) {
    struct pending pending = from->list.items[i];
    if (how == BY_RETURN && pending.is_inherited)
      continue;
    pending.is_inherited |= how == BY_CALL;
    if (was_empty)
      to->list.items[to->list.count++] = pending;
    /* Paths mostly agree, and in the same order, which saves the search. */
    bool is_known = i < to->list.count && pending_are_alike(&to->list.items[i], &pending) &&
                    pending_outlasts(&to->list.items[i], &pending);
    changed |= was_empty || (!is_known && add_pending(tracker, to, pending));
  }
  return changed;
}

bool tracker_merge(struct tracker *tracker, uint32_t place, enum arrival how) {
  return merge_pending(tracker, &tracker->now, &tracker->stored[place], how);
}

void tracker_resume(struct tracker *tracker, uint32_t place) {
  const struct pending_state *callee = &tracker->stored[place];
  tracker_wait(tracker, (uint8_t)~callee->unwaited);
  uint8_t unwaited = tracker->now.unwaited;
  merge_pending(tracker, callee, &tracker->now, BY_EDGE);
  tracker->now.unwaited = unwaited;
}
