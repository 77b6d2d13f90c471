/* Follows every path through a kernel, and finds the instructions that come too early. */
#include "findings.h"
#include "pending.h"
#include "window.h"

#include <stdlib.h>

/* A block may run several times, so each step remembers what has been said of it: the barriers that
 * it fails to wait on, and these. */
enum {
  SAID_NO_BARRIER = GROUP_BARRIER << 1,
  SAID_STALL = GROUP_BARRIER << 2,
  SAID_EXIT = GROUP_BARRIER << 3
};

struct hazard_finder {
  struct flow *flow;
  finding_list *findings;
  uint16_t *said;
  event_list *stored;
  struct tracker tracker;
  struct window window;
  bool failed;
};

static void note_hazard(struct hazard_finder *finder, unsigned topic, struct finding finding) {
  if (!finder->said)
    finder->said = calloc(finder->flow->steps.list.count, sizeof *finder->said);
  if (finder->said && finder->said[finding.step] & topic)
    return;
  if (finder->said && APPEND(*finder->findings, finding))
    finder->said[finding.step] |= (uint16_t)topic;
  else
    finder->failed = true;
}

static void check_waits(struct hazard_finder *finder, uint32_t index, const struct step *step) {
  const struct register_run *run = NULL;
  for (struct pending *pending; (pending = tracker_find(&finder->tracker, step, &run));) {
    const struct step *other = &finder->flow->steps.list.items[pending->step];
    unsigned barriers = pending_barrier(pending, other);
    struct finding finding = {.step = index,
                              .other = pending->step,
                              .number = pending->first > run->first ? pending->first : run->first,
                              .kind = step_has_role(other, CUSASS_ROLE_GROUP_MMA)
                                          ? FINDING_BUSY_GROUP
                                      : barriers ? FINDING_MISSING_WAIT
                                                 : FINDING_NO_BARRIER,
                              .dependence = !pending->is_write ? CUSASS_WRITE_AFTER_READ
                                            : run->is_write    ? CUSASS_WRITE_AFTER_WRITE
                                                               : CUSASS_READ_AFTER_WRITE,
                              .want = barrier_number(barriers)};
    note_hazard(finder, barriers ? barriers : SAID_NO_BARRIER, finding);
    tracker_excuse(&finder->tracker, pending, barriers);
  }
}

/* Names each instruction that is too close once, by the register that falls shortest. */
static void check_stalls(struct hazard_finder *finder, uint32_t index, const struct step *step) {
  struct window *window = &finder->window;
  finding_list *findings = finder->findings;
  size_t first = findings->count;
  window_find(window, step, step->guard);
  for (size_t i = 0; i < window->found.count; i++) {
    const struct dependence *dependence = &window->found.items[i];
    const struct event *event = dependence->event;
    uint8_t needed = dependence_bounds(finder->flow->steps.timing, dependence).needed;
    int age = event_age(window, event);
    if (age >= needed)
      continue;
    struct finding finding = {
        index,        event->step, event->number, FINDING_SHORT_STALL, dependence->kind,
        (uint8_t)age, needed};
    size_t k = first;
    while (k < findings->count && findings->items[k].other != event->step)
      k++;
    if (first == findings->count)
      note_hazard(finder, SAID_STALL, finding);
    else if (k == findings->count)
      finder->failed |= !APPEND(*findings, finding);
    else if (needed > findings->items[k].want)
      findings->items[k] = finding;
  }
}

/* Whether control goes from the block's end to code that is not in the kernel. */
static bool goes_out_of_sight(const struct flow *flow, uint32_t index) {
  const cusass_block *block = &flow->graph.blocks.items[index];
  if (last_step(flow, block)->flow != CUSASS_FLOW_RETURN)
    return flow->links[index].leaves_sight;
  EACH_PREDECESSOR(each, flow, block->function)
    if (each->kind == CUSASS_EDGE_CALL)
      return false;
  return true;
}

static void check_leaving(struct hazard_finder *finder, uint32_t last) {
  for (size_t i = 0; i < finder->tracker.now.list.count; i++) {
    const struct pending *pending = &finder->tracker.now.list.items[i];
    if (pending->is_write)
      note_hazard(finder, SAID_EXIT,
                  (struct finding){.step = last,
                                   .other = pending->step,
                                   .number = pending->first,
                                   .kind = FINDING_PENDING_AT_EXIT});
  }
}

static void check_block(void *self, uint32_t index) {
  struct hazard_finder *finder = self;
  const cusass_block *block = &finder->flow->graph.blocks.items[index];
  tracker_load(&finder->tracker, index);
  window_load(&finder->window, &finder->stored[index]);
  for (uint32_t i = block->first; i < block->first + block->count; i++) {
    const struct step *step = &finder->flow->steps.list.items[i];
    tracker_wait(&finder->tracker, step->waits);
    /* A raw word may wait in ways of its own, so what was pending can no longer be judged. */
    if (!step->form)
      finder->tracker.now.list.count = 0;
    if (finder->tracker.now.list.count)
      check_waits(finder, i, step);
    check_stalls(finder, i, step);
    tracker_issue(&finder->tracker, i);
    window_issue(&finder->window, i);
  }
  if (goes_out_of_sight(finder->flow, index))
    check_leaving(finder, block->first + block->count - 1);
}

static bool merge_hazard_state(void *self, uint32_t place, enum arrival how) {
  struct hazard_finder *finder = self;
  bool changed = tracker_merge(&finder->tracker, place, how);
  return window_merge(&finder->window, &finder->stored[place]) || changed;
}

static void resume_hazard_state(void *self, uint32_t place) {
  struct hazard_finder *finder = self;
  tracker_resume(&finder->tracker, place);
  window_load(&finder->window, &finder->stored[place]);
}

static int compare_findings(const void *a, const void *b) {
  const struct finding *left = a;
  const struct finding *right = b;
  if (left->step != right->step)
    return left->step < right->step ? -1 : 1;
  if (left->other != right->other)
    return left->other > right->other ? -1 : 1;
  return left->kind != right->kind ? left->kind - right->kind : left->want - right->want;
}

bool find_flow_hazards(struct flow *flow, finding_list *findings) {
  static const struct forward_analysis analysis = {check_block, merge_hazard_state,
                                                   resume_hazard_state};
  struct hazard_finder finder = {.flow = flow, .findings = findings, .window.steps = &flow->steps};
  bool done = find_local_faults(flow, findings);
  size_t places = flow_place_count(flow);
  if (done && !flow->steps.has_automatic) {
    finder.stored = calloc(places + 1, sizeof *finder.stored);
    done = finder.stored && tracker_start(&finder.tracker, &flow->steps, places) &&
           flow_solve(flow, &analysis, &finder, false);
  }
  if (findings->count > 1)
    qsort(findings->items, findings->count, sizeof *findings->items, compare_findings);
  done &= !finder.failed && !finder.tracker.failed && !finder.window.failed;
  free(finder.said);
  event_lists_free(finder.stored, places);
  tracker_free(&finder.tracker);
  window_free(&finder.window);
  return done;
}

bool find_hazards(const cusass_kernel *kernel, finding_list *findings) {
  struct flow flow;
  bool done = flow_read(&flow, kernel) && find_flow_hazards(&flow, findings);
  flow_free(&flow);
  return done;
}
