/* Chooses the barriers that automatic steps set.
 *
 * Any choice is safe, since the waits are placed afterwards along every path. But a wait lasts
 * until all the setters of its barrier are done, so steps share one only if they are needed at
 * about the same time. That time is judged by the order of the code, and by going once more round
 * each innermost loop. */
#include "assign.h"

#include <stdlib.h>

#define NEVER UINT32_MAX

/* What it costs to wait one statement too early for a source, for a result that comes from within
 * the multiprocessor, and for one from memory. */
enum { SOURCE_WEIGHT = 1, NEAR_WEIGHT = 4, FAR_WEIGHT = 16 };
/* What it costs to take a free barrier. Sources are read soon, so they had better share. */
enum { RESULT_PRICE = 3, SOURCE_PRICE = 24 };
/* Beyond this many statements, earlier is no worse. It also limits the search for written waits. */
enum { FARTHEST_WAIT = 256 };

/* The positions of the first steps that must wait for a step's results, and for its sources. */
struct deadline {
  uint32_t results, sources;
  uint32_t loop_end; /* later positions lie in the next round of its loop; or NEVER */
};

struct barrier_state {
  uint32_t due; /* the position of its next wait; it is free from there on */
  uint8_t weight, queue;
};

struct barrier_chooser {
  struct flow *flow;
  struct deadline *deadlines;
  uint32_t next[2][REGISTER_COUNT]; /* the position of each register's next read, and write; or 0 */
  uint32_t next_drain;
  uint32_t straight_from; /* from this step on, control never goes back or out of sight */
  struct barrier_state barriers[BARRIER_COUNT];
  uint8_t open; /* the barriers that may be chosen */
};

static uint32_t earlier_position(uint32_t position, uint32_t other) {
  return other && other < position ? other : position;
}

static void note_position(struct barrier_chooser *chooser, const struct step *step,
                          uint32_t position) {
  EACH_RUN(run, &chooser->flow->steps, step)
    for (unsigned number = run->first; number < run->first + run->count; number++)
      chooser->next[run->is_write][number] = position;
  if (step_has_habit(step, CUSASS_TIMING_DRAINS))
    chooser->next_drain = position;
}

static struct deadline find_deadline(const struct barrier_chooser *chooser,
                                     const struct step *step) {
  uint32_t drain = earlier_position(NEVER, chooser->next_drain);
  struct deadline deadline = {drain, drain, NEVER};
  EACH_RUN(run, &chooser->flow->steps, step) {
    uint32_t *position = run_needs_write_barrier(step, run) ? &deadline.results : &deadline.sources;
    for (unsigned number = run->first; run->is_late && number < run->first + run->count; number++) {
      *position = earlier_position(*position, chooser->next[true][number]);
      if (run->is_write)
        *position = earlier_position(*position, chooser->next[false][number]);
    }
  }
  return deadline;
}

/* The first step that the block can go back to, or NEVER. */
static uint32_t backward_target(const struct flow *flow, uint32_t index) {
  uint32_t target = NEVER;
  EACH_EDGE(edge, flow, &flow->graph.blocks.items[index])
    if (edge->kind == CUSASS_EDGE_BRANCH && edge->to <= index)
      target = flow->graph.blocks.items[edge->to].first;
  return target;
}

static bool is_innermost(const struct flow *flow, uint32_t index, uint32_t head) {
  while (index-- > 0 && flow->graph.blocks.items[index].first >= head)
    if (backward_target(flow, index) != NEVER)
      return false;
  return true;
}

static void find_deadlines(struct barrier_chooser *chooser) {
  const struct flow *flow = chooser->flow;
  const struct step *steps = flow->steps.list.items;
  uint32_t loop_head = NEVER;
  uint32_t loop_end = NEVER;
  for (uint32_t index = (uint32_t)flow->graph.blocks.count; index-- > 0;) {
    const cusass_block *block = &flow->graph.blocks.items[index];
    uint32_t end = block->first + block->count;
    uint32_t head = backward_target(flow, index);
    unsigned kind = steps[end - 1].flow;
    if (!chooser->straight_from && block->is_reachable &&
        (head != NEVER || kind == CUSASS_FLOW_CALL || kind == CUSASS_FLOW_RETURN ||
         flow->links[index].leaves_sight))
      chooser->straight_from = end;
    if (head != NEVER && is_innermost(flow, index, head)) {
      loop_head = head;
      loop_end = end;
      for (uint32_t i = end; i-- > head;)
        note_position(chooser, &steps[i], end + (i - head));
    }
    for (uint32_t i = end; i-- > block->first;) {
      if (steps[i].is_automatic && steps[i].has_late_runs) {
        chooser->deadlines[i] = find_deadline(chooser, &steps[i]);
        chooser->deadlines[i].loop_end = i >= loop_head ? loop_end : NEVER;
      }
      note_position(chooser, &steps[i], i);
    }
  }
}

/* If only written steps lead up to the deadline, the barriers that they wait on; or else 0. */
static unsigned written_waits(const struct steps *steps, uint32_t index, uint32_t due) {
  unsigned waits = 0;
  if (due >= steps->list.count || steps->list.items[due].is_automatic)
    return 0;
  /* The nearest wait is the one that its author meant. */
  for (uint32_t i = due; !waits && i > index && due - i < FARTHEST_WAIT; i--) {
    const struct step *step = &steps->list.items[i];
    if (step->is_automatic)
      break;
    waits = (step->waits | step->emptied | step->counted) & ALL_BARRIERS;
  }
  return waits;
}

static unsigned sharing_cost(const struct barrier_state *held, struct barrier_state wanted) {
  uint32_t gap = held->due > wanted.due ? held->due - wanted.due : wanted.due - held->due;
  gap = gap < FARTHEST_WAIT ? gap : FARTHEST_WAIT;
  if (held->due < wanted.due)
    return gap * wanted.weight;
  /* Earlier members of a queue are done first anyway. */
  return wanted.queue && held->queue == wanted.queue ? (gap + 7) / 8 : gap * held->weight;
}

static uint8_t take_barrier(struct barrier_chooser *chooser, uint32_t index,
                            struct barrier_state wanted, bool is_carried) {
  unsigned open = written_waits(&chooser->flow->steps, index, wanted.due);
  unsigned best = 0;
  unsigned best_cost = UINT32_MAX;
  open = open ? open : chooser->open;
  for (unsigned i = 0; i < BARRIER_COUNT; i++) {
    /* The start of a loop takes the low ones, so what its next round needs takes the high ones. */
    unsigned number = is_carried ? BARRIER_COUNT - 1 - i : i;
    const struct barrier_state *held = &chooser->barriers[number];
    unsigned cost = held->due > index                ? sharing_cost(held, wanted)
                    : wanted.weight == SOURCE_WEIGHT ? SOURCE_PRICE
                                                     : RESULT_PRICE;
    if (open >> number & 1 && cost < best_cost) {
      best = number;
      best_cost = cost;
    }
  }
  struct barrier_state *held = &chooser->barriers[best];
  if (held->due > index) {
    wanted.due = held->due < wanted.due ? held->due : wanted.due;
    wanted.weight = held->weight > wanted.weight ? held->weight : wanted.weight;
    wanted.queue = held->queue == wanted.queue ? wanted.queue : 0;
  }
  *held = wanted;
  return (uint8_t)(1U << best);
}

/* A step that stands for no register: a fence, or one whose registers are not known. */
static void set_signal(struct step *step, uint8_t barrier) {
  if (step_takes_barrier(step, true) &&
      (step_is(step, CUSASS_TIMING_ALWAYS_SIGNALS) || !step_takes_barrier(step, false)))
    step->write_barrier = barrier;
  else if (step_takes_barrier(step, false))
    step->read_barrier = barrier;
}

static void choose_for_runs(struct barrier_chooser *chooser, uint32_t index, struct step *step) {
  struct deadline deadline = chooser->deadlines[index];
  bool has_results = false;
  bool has_sources = false;
  EACH_RUN(run, &chooser->flow->steps, step)
    *(run_needs_write_barrier(step, run) ? &has_results : &has_sources) |= run->is_late;
  if (!has_results && step_is(step, CUSASS_TIMING_ALWAYS_SIGNALS)) {
    deadline.results = deadline.sources;
    has_results = true;
  }
  if (has_results && step_takes_barrier(step, true)) {
    unsigned space = cusass_form_facts(step->form)->space;
    bool is_near = space == CUSASS_SPACE_NONE || space == CUSASS_SPACE_SHARED ||
                   space == CUSASS_SPACE_CONSTANT;
    struct barrier_state wanted = {deadline.results, is_near ? NEAR_WEIGHT : FAR_WEIGHT,
                                   step->key->result_queue};
    step->write_barrier = take_barrier(chooser, index, wanted, wanted.due >= deadline.loop_end);
  }
  /* A write barrier covers the sources too. */
  bool is_needed = step->write_barrier
                       ? deadline.sources < deadline.results
                       : deadline.sources != NEVER || index < chooser->straight_from;
  if (has_sources && is_needed && step_takes_barrier(step, false)) {
    struct barrier_state wanted = {deadline.sources, SOURCE_WEIGHT, step->key->source_queue};
    step->read_barrier = take_barrier(chooser, index, wanted, wanted.due >= deadline.loop_end);
  }
}

/* A group of copies must be counted on the barrier that the wait for it names. Compilers use
 * barrier 0 for that, and count on others for loads into registers. Returns all the groups'
 * barriers. */
static uint8_t choose_for_commits(struct steps *steps) {
  unsigned named = 0;
  unsigned written = 0;
  for (size_t i = 0; i < steps->list.count; i++) {
    const struct step *step = &steps->list.items[i];
    named |= step->counted & ALL_BARRIERS;
    if (step_is(step, CUSASS_TIMING_COMMITS))
      written |= step->write_barrier | step->read_barrier;
  }
  unsigned taken = written;
  unsigned next = named & written ? named & written : named ? named : 1;
  unsigned candidates = named & written ? named & written : named & 1 ? 1 : named;
  for (size_t i = steps->list.count; i-- > 0;) {
    struct step *step = &steps->list.items[i];
    if (step->counted & candidates)
      next = step->counted;
    if (step->is_automatic && step_is(step, CUSASS_TIMING_COMMITS)) {
      set_signal(step, (uint8_t)(next & (0U - next)));
      taken |= next & (0U - next);
    }
  }
  return (uint8_t)taken;
}

/* Another setter would upset the count of a barrier that written steps count on. */
static uint8_t open_barriers(const struct steps *steps, unsigned copy_barriers) {
  unsigned counted = 0;
  unsigned written = 0;
  for (size_t i = 0; i < steps->list.count; i++) {
    counted |= steps->list.items[i].counted;
    written |= steps->list.items[i].write_barrier | steps->list.items[i].read_barrier;
  }
  unsigned open = ALL_BARRIERS & ~copy_barriers & ~(counted & written);
  return (uint8_t)(open ? open : ALL_BARRIERS);
}

bool choose_barriers(struct flow *flow, uint8_t *copy_barriers) {
  struct steps *steps = &flow->steps;
  struct barrier_chooser chooser = {.flow = flow};
  chooser.deadlines = calloc(steps->list.count, sizeof *chooser.deadlines);
  if (!chooser.deadlines)
    return false;
  *copy_barriers = choose_for_commits(steps);
  chooser.open = open_barriers(steps, *copy_barriers);
  find_deadlines(&chooser);
  for (uint32_t i = 0; i < steps->list.count; i++) {
    struct step *step = &steps->list.items[i];
    bool is_fence = step_has_habit(step, CUSASS_TIMING_FENCES);
    if (step->is_automatic && step->has_late_runs && !step_has_role(step, CUSASS_ROLE_GROUP_MMA))
      choose_for_runs(&chooser, i, step);
    if (step->is_automatic && is_fence && !(step->write_barrier | step->read_barrier))
      set_signal(step,
                 take_barrier(&chooser, i, (struct barrier_state){i + 1, NEAR_WEIGHT, 0}, false));
    if (is_fence && i + 1 < steps->list.count && step[1].is_automatic)
      step[1].waits |= (step->write_barrier | step->read_barrier) & ALL_BARRIERS;
  }
  free(chooser.deadlines);
  return true;
}
