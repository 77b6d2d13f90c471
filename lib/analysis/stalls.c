/* Chooses the stalls of automatic steps. Stalls only ever grow, so what was safe stays safe.
 *
 * Each block is first settled by itself. Then each looks ahead into its successors, and pays at its
 * own end for what they need of it, so that other paths into them are not slowed. */
#include "assign.h"
#include "window.h"

#include <stdlib.h>

struct stall_chooser {
  struct flow *flow;
  event_list *stored;
  const cusass_block *block;             /* the current one */
  uint32_t last_of_class[UINT8_MAX + 1]; /* 1 + the latest step with each class port */
  int ahead; /* the cycles from now to the step of a successor that is being looked at */
  struct window window;
};

/* Events of later steps of this block happen that much later. */
static void add_to_stall(struct stall_chooser *chooser, uint32_t index, int cycles) {
  struct window *window = &chooser->window;
  struct step *step = &chooser->flow->steps.list.items[index];
  step->stall = (uint16_t)(step->stall + cycles);
  window->now += cycles;
  for (size_t i = window->events.count; i-- > 0;) {
    struct event *event = &window->events.items[i];
    if (event->is_inherited || event->step <= index)
      break;
    event->time += cycles;
  }
}

/* Spreads more cycles over the automatic steps from `first` up to `end`, the latest first. What
 * they cannot hold goes to the latest all the same, and is made up with padding. */
static void lengthen(struct stall_chooser *chooser, uint32_t first, uint32_t end, int cycles,
                     bool may_pad) {
  const struct step *steps = chooser->flow->steps.list.items;
  uint32_t latest = end;
  for (uint32_t i = end; cycles > 0 && i-- > first;) {
    int room = LONGEST_STALL - steps[i].stall;
    if (!steps[i].is_automatic)
      continue;
    latest = latest == end ? i : latest;
    if (room > 0) {
      add_to_stall(chooser, i, cycles < room ? cycles : room);
      cycles -= room;
    }
  }
  if (cycles > 0 && latest != end && may_pad)
    add_to_stall(chooser, latest, cycles);
}

static void let_age(struct stall_chooser *chooser, const struct event *event, uint32_t end,
                    int age) {
  int missing = age - event_age(&chooser->window, event) - chooser->ahead;
  if (missing > 0)
    lengthen(chooser, event->is_inherited ? chooser->block->first : event->step, end, missing,
             true);
}

/* Makes room for a step that issues now, by the stalls of the current block up to `end`. */
static void make_room(struct stall_chooser *chooser, const struct step *step, unsigned guard,
                      uint32_t end) {
  struct window *window = &chooser->window;
  window_find(window, step, guard);
  for (size_t i = window->found.count; i-- > 0;) {
    const struct dependence *dependence = &window->found.items[i];
    let_age(chooser, dependence->event, end,
            dependence_bounds(window->steps->timing, dependence).enough);
  }
}

/* Lets the writes land as compilers do, or else lets every event pass. */
static void settle(struct stall_chooser *chooser, uint32_t end, bool is_habit) {
  struct window *window = &chooser->window;
  const cusass_class_port *ports = window->steps->timing->class_ports;
  for (size_t i = window->events.count; i-- > 0;) {
    const struct event *event = &window->events.items[i];
    if (event_matters(window, event) && (event->is_write || !is_habit))
      let_age(chooser, event, end,
              is_habit ? ports[event->class_port].landing[event->file] : event->horizon);
  }
}

static void keep_spacing(struct stall_chooser *chooser, uint32_t index) {
  const struct step *steps = chooser->flow->steps.list.items;
  uint32_t *last = &chooser->last_of_class[steps[index].key->class_port];
  int missing = steps[index].key->spacing;
  if (*last > chooser->block->first && *last <= index && steps[index].is_automatic) {
    for (uint32_t i = index; missing > 0 && i >= *last; i--)
      missing -= steps[i - 1].stall;
    lengthen(chooser, *last - 1, index, missing, step_is(&steps[index], CUSASS_TIMING_SPACED));
  }
  *last = index + 1;
}

static int longest_horizon(const struct window *window) {
  int longest = 0;
  for (size_t i = 0; i < window->events.count; i++) {
    int left = window->events.items[i].horizon - event_age(window, &window->events.items[i]);
    longest = left > longest ? left : longest;
  }
  return longest;
}

static void run_stalls(struct stall_chooser *chooser, uint32_t index, const event_list *inherited) {
  const struct flow *flow = chooser->flow;
  const cusass_block *block = chooser->block = &flow->graph.blocks.items[index];
  window_load(&chooser->window, inherited);
  /* The first pass has made room within the block, but for writes that a guard hid then. */
  int unsettled = longest_horizon(&chooser->window);
  for (uint32_t i = block->first; i < block->first + block->count; i++) {
    const struct step *step = &flow->steps.list.items[i];
    if (!inherited || unsettled > 0 || step->guard != NO_GUARD)
      make_room(chooser, step, step->guard, i);
    unsettled -= unsettled > 0 ? step->stall : 0;
    if (block_step_has_habit(flow, index, i, CUSASS_TIMING_SETTLES))
      settle(chooser, i, step_is(step, CUSASS_TIMING_SETTLES));
    if (!inherited && step->key->spacing)
      keep_spacing(chooser, i);
    window_issue(&chooser->window, i);
  }
}

/* The successor's guards are ignored, since it may write their predicates on the way. */
static void look_ahead(struct stall_chooser *chooser, const cusass_block *next, int horizon) {
  const struct step *steps = chooser->flow->steps.list.items;
  uint32_t end = chooser->block->first + chooser->block->count;
  bool can_pay = false;
  for (uint32_t i = next->first; i < next->first + next->count && chooser->ahead < horizon; i++) {
    make_room(chooser, &steps[i], NO_GUARD, end);
    if (step_has_habit(&steps[i], CUSASS_TIMING_SETTLES))
      settle(chooser, end, step_is(&steps[i], CUSASS_TIMING_SETTLES));
    can_pay |= steps[i].is_automatic;
    chooser->ahead += steps[i].stall;
  }
  /* A short block of written steps cannot pay for its own successors. */
  if (chooser->ahead < horizon && !can_pay && next->edge_count)
    settle(chooser, end, false);
  chooser->ahead = 0;
}

static void run_stalls_across(void *self, uint32_t index) {
  struct stall_chooser *chooser = self;
  const struct flow *flow = chooser->flow;
  const cusass_block *block = &flow->graph.blocks.items[index];
  run_stalls(chooser, index, &chooser->stored[index]);
  int horizon = longest_horizon(&chooser->window);
  EACH_EDGE(edge, flow, block)
    if (horizon && (edge->kind != CUSASS_EDGE_NEXT || last_step(flow, block)->falls_through))
      look_ahead(chooser, &flow->graph.blocks.items[edge->to], horizon);
}

static bool merge_stall_state(void *self, uint32_t place, enum arrival how) {
  struct stall_chooser *chooser = self;
  (void)how;
  return window_merge(&chooser->window, &chooser->stored[place]);
}

static void resume_stall_state(void *self, uint32_t place) {
  struct stall_chooser *chooser = self;
  window_load(&chooser->window, &chooser->stored[place]);
}

static void give_least_stalls(struct steps *steps) {
  for (size_t i = 0; i < steps->list.count; i++) {
    struct step *step = &steps->list.items[i];
    if (!step->is_automatic)
      continue;
    step->stall = step->hides_accesses ? LONGEST_STALL : step->key->usual_stall;
    unsigned awaited =
        i + 1 < steps->list.count ? step[1].waits | step[1].emptied | step[1].counted : 0;
    uint16_t least = awaited & (step->write_barrier | step->read_barrier) ? BARRIER_DELAY : 1;
    step->stall = step->stall < least ? least : step->stall;
  }
}

bool choose_stalls(struct flow *flow) {
  static const struct forward_analysis analysis = {run_stalls_across, merge_stall_state,
                                                   resume_stall_state};
  struct stall_chooser chooser = {.flow = flow,
                                  .window = {.steps = &flow->steps, .wants_enough = true}};
  size_t places = flow_place_count(flow);
  give_least_stalls(&flow->steps);
  for (uint32_t i = 0; i < flow->graph.blocks.count; i++)
    run_stalls(&chooser, i, NULL);
  chooser.stored = calloc(places + 1, sizeof *chooser.stored);
  bool done =
      chooser.stored && flow_solve(flow, &analysis, &chooser, true) && !chooser.window.failed;
  event_lists_free(chooser.stored, places);
  window_free(&chooser.window);
  return done;
}
