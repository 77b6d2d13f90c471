/* Gives automatic steps the waits that the barriers call for, each as late as it can be. */
#include "assign.h"
#include "pending.h"

#include <stdlib.h>

struct wait_placer {
  struct flow *flow;
  struct tracker tracker;
  uint8_t copy_barriers;
  uint8_t *asked; /* for each block, the waits that its predecessors have been asked for */
  ARRAY(uint32_t) stack;
  bool failed;
};

/* The block's last automatic step before step `end`, or NULL. */
static struct step *last_automatic(const struct flow *flow, const cusass_block *block,
                                   uint32_t end) {
  while (end-- > block->first)
    if (flow->steps.list.items[end].is_automatic)
      return &flow->steps.list.items[end];
  return NULL;
}

/* A written step at the start of its block gets its wait at the end of each way there. */
static void wait_in_predecessors(struct wait_placer *placer, uint32_t index, uint8_t barrier) {
  const struct flow *flow = placer->flow;
  if (!placer->asked)
    placer->asked = calloc(flow->graph.blocks.count, sizeof *placer->asked);
  placer->failed |= !placer->asked || !APPEND(placer->stack, index);
  while (!placer->failed && placer->stack.count) {
    index = placer->stack.items[--placer->stack.count];
    if (placer->asked[index] & barrier)
      continue;
    placer->asked[index] |= barrier;
    EACH_PREDECESSOR(each, flow, index) {
      const cusass_block *block = &flow->graph.blocks.items[each->from];
      struct step *step = last_automatic(flow, block, block->first + block->count);
      if (step)
        step->waits |= barrier;
      else
        placer->failed |= !APPEND(placer->stack, each->from);
    }
  }
}

/* `latest` is the block's latest automatic step so far, which may be the one that needs the wait.
 */
static void ask_for_waits(struct wait_placer *placer, uint32_t block, struct step *latest,
                          unsigned barriers) {
  for (unsigned barrier = 1; !latest && barrier <= barriers; barrier <<= 1)
    if (barriers & barrier & ALL_BARRIERS)
      wait_in_predecessors(placer, block, (uint8_t)barrier);
  if (latest)
    latest->waits |= barriers & ALL_BARRIERS;
}

static void place_block_waits(void *self, uint32_t index) {
  struct wait_placer *placer = self;
  struct tracker *tracker = &placer->tracker;
  const struct flow *flow = placer->flow;
  const cusass_block *block = &flow->graph.blocks.items[index];
  struct step *latest = NULL;
  tracker_load(tracker, index);
  for (uint32_t i = block->first; i < block->first + block->count; i++) {
    struct step *step = &flow->steps.list.items[i];
    const struct register_run *run = NULL;
    latest = step->is_automatic ? step : latest;
    if (step->is_automatic && block_step_has_habit(flow, index, i, CUSASS_TIMING_DRAINS))
      step->waits |= tracker->now.outstanding & ALL_BARRIERS &
                     (step_is(step, CUSASS_TIMING_FENCES) ? ALL_BARRIERS : ~placer->copy_barriers);
    if (step->is_automatic && step_has_role(step, CUSASS_ROLE_PADDING))
      step->waits |= tracker->now.acquiring;
    tracker_wait(tracker, step->waits);
    for (struct pending *pending; (pending = tracker_find(tracker, step, &run));) {
      unsigned barrier = pending_barrier(pending, &flow->steps.list.items[pending->step]);
      ask_for_waits(placer, index, latest, barrier);
      /* An earlier wait says nothing of the barrier's setters since. */
      tracker_excuse(tracker, pending, step->is_automatic ? barrier : 0);
    }
    tracker_issue(tracker, i);
  }
}

static bool merge_wait_state(void *self, uint32_t place, enum arrival how) {
  return tracker_merge(&((struct wait_placer *)self)->tracker, place, how);
}

static void resume_wait_state(void *self, uint32_t place) {
  tracker_resume(&((struct wait_placer *)self)->tracker, place);
}

bool place_waits(struct flow *flow, uint8_t copy_barriers) {
  static const struct forward_analysis analysis = {place_block_waits, merge_wait_state,
                                                   resume_wait_state};
  struct wait_placer placer = {.flow = flow, .copy_barriers = copy_barriers};
  bool done = tracker_start(&placer.tracker, &flow->steps, flow_place_count(flow)) &&
              flow_solve(flow, &analysis, &placer, true) && !placer.failed &&
              !placer.tracker.failed;
  tracker_free(&placer.tracker);
  free(placer.asked);
  free(placer.stack.items);
  return done;
}
