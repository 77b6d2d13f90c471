#include "window.h"

#include <stdlib.h>
#include <string.h>

/* In a long block, old events are dropped whenever there are this many more. */
enum { EVENTS_PER_PRUNING = 512 };

void window_free(struct window *window) {
  free(window->events.items);
  free(window->found.items);
}

static bool may_matter(const struct window *window, bool is_write, unsigned number) {
  return window->expiry[is_write][number] > window->tick;
}

/* Follows a link to an event that matters, and takes the others out of the chain. */
static struct event *follow_link(struct window *window, uint32_t *link) {
  while (*link) {
    struct event *event = &window->events.items[*link - 1];
    if (event_matters(window, event))
      return event;
    *link = event->earlier;
  }
  return NULL;
}

/* A guard says nothing once its predicate has been written. */
static uint8_t event_guard(const struct window *window, const struct event *event) {
  bool holds = event->guard != NO_GUARD &&
               event >= window->events.items + window->changed[guard_predicate(event->guard)];
  return holds ? event->guard : NO_GUARD;
}

static void find_in_chain(struct window *window, const struct register_run *run, unsigned number,
                          bool of_writes, unsigned guard) {
  uint32_t *link = &window->latest[of_writes][number];
  for (struct event *event; (event = follow_link(window, link)); link = &event->earlier) {
    unsigned earlier_guard = event_guard(window, event);
    if (guards_exclude(earlier_guard, guard))
      continue;
    bool agree = guard != NO_GUARD && earlier_guard == guard;
    struct dependence dependence = {event, run, CUSASS_WRITE_AFTER_READ,
                                    agree || guard == NO_GUARD || event->guard == NO_GUARD};
    if (of_writes)
      dependence.kind = !run->is_write         ? CUSASS_READ_AFTER_WRITE
                        : guard | event->guard ? CUSASS_GUARDED_WRITE_AFTER_WRITE
                                               : CUSASS_WRITE_AFTER_WRITE;
    window->failed |= !APPEND(window->found, dependence);
    /* Whenever this instruction runs, that write has hidden the earlier ones. */
    if (of_writes && agree && !event->is_inherited)
      break;
  }
}

void window_find(struct window *window, const struct step *step, unsigned guard) {
  window->found.count = 0;
  EACH_RUN(run, window->steps, step) {
    /* The guard itself is read whatever its value. */
    unsigned run_guard = run->port == CUSASS_KEY_GUARD ? NO_GUARD : guard;
    for (unsigned number = run->first; number < run->first + run->count; number++) {
      if (may_matter(window, true, number))
        find_in_chain(window, run, number, true, run_guard);
      if (run->is_write && may_matter(window, false, number))
        find_in_chain(window, run, number, false, run_guard);
    }
  }
}

/* There must be room for it. */
static inline void link_event(struct window *window, struct event event) {
  uint64_t *expiry = &window->expiry[event.is_write][event.number];
  uint64_t end = window->tick + (uint64_t)(event.horizon - event_age(window, &event));
  event.earlier = *expiry > window->tick ? window->latest[event.is_write][event.number] : 0;
  *expiry = end > *expiry ? end : *expiry;
  window->events.items[window->events.count++] = event;
  window->latest[event.is_write][event.number] = (uint32_t)window->events.count;
}

/* No horizon is longer than this jump, so the chains need not be cleared. */
static void forget_events(struct window *window) {
  window->events.count = 0;
  window->tick += UINT8_MAX;
}

static void prune_events(struct window *window) {
  size_t count = window->events.count;
  forget_events(window);
  for (size_t i = 0; i < count; i++) {
    struct event event = window->events.items[i];
    event.guard = event_guard(window, &window->events.items[i]);
    if (event_matters(window, &event))
      link_event(window, event);
  }
  memset(window->changed, 0, sizeof window->changed);
  window->pruned_count = window->events.count;
}

static void hide_writes(struct window *window, unsigned number) {
  uint32_t *link = &window->latest[true][number];
  window->expiry[true][number] = 0;
  for (struct event *event; (event = follow_link(window, link));)
    event->horizon = 0;
}

void window_issue(struct window *window, uint32_t index) {
  const struct step *step = &window->steps->list.items[index];
  const cusass_class_port *ports = window->steps->timing->class_ports;
  unsigned written = step->written_predicates;
  if (window->events.count > 2 * window->pruned_count + EVENTS_PER_PRUNING)
    prune_events(window);
  EACH_RUN(run, window->steps, step) {
    cusass_bounds worst = ports[run->class_port].worst[run->is_write][run->file];
    uint8_t horizon = window->wants_enough ? worst.enough : worst.needed;

    for (unsigned i = 0; run->is_write && step->guard == NO_GUARD && i < run->count; i++)
      if (may_matter(window, true, run->first + i))
        hide_writes(window, run->first + i);
    if (horizon <= step->stall)
      continue;
    if (!RESERVE(window->events, window->events.count + run->count)) {
      window->failed = true;
      break;
    }
    for (unsigned i = 0; i < run->count; i++)
      link_event(window,
                 (struct event){.time = window->now,
                                .step = index,
                                .number = (uint16_t)(run->first + i),
                                .port = run->port,
                                .file = run->file,
                                .class_port = run->class_port,
                                .guard = run->port == CUSASS_KEY_GUARD ? NO_GUARD : step->guard,
                                .horizon = horizon,
                                .is_write = run->is_write});
  }
  for (unsigned i = 0; written >> i; i++)
    if (written >> i & 1)
      window->changed[i] = (uint32_t)window->events.count;
  window->now += step->stall;
  window->tick += step->stall;
}

cusass_bounds dependence_bounds(const cusass_timing *timing, const struct dependence *dependence) {
  const struct event *event = dependence->event;
  const cusass_class_port *first = &timing->class_ports[event->class_port];
  size_t row = first->rows[dependence->kind][event->file];
  cusass_bounds bounds =
      timing->bounds[row * timing->class_port_count + dependence->run->class_port];
  if (dependence->kind == CUSASS_READ_AFTER_WRITE) {
    row = timing->closest_rows[event->port * CUSASS_FILES + event->file];
    bounds.enough = timing->closest[row * timing->port_count + dependence->run->port];
  }
  if (!bounds.enough)
    bounds.enough = first->worst[event->is_write][event->file].enough;
  return bounds;
}

void window_load(struct window *window, const event_list *stored) {
  size_t count = stored ? stored->count : 0;
  window->now = 0;
  forget_events(window);
  window->pruned_count = count;
  memset(window->changed, 0, sizeof window->changed);
  if (!RESERVE(window->events, count)) {
    window->failed = true;
    return;
  }
  for (size_t i = 0; i < count; i++)
    link_event(window, stored->items[i]);
}

/* Of two events that are alike, the later one asks for more, and so stands for both. */
bool window_merge(struct window *window, event_list *stored) {
  bool changed = false;
  for (size_t i = 0; i < window->events.count; i++) {
    if (!event_matters(window, &window->events.items[i]))
      continue;
    struct event event = window->events.items[i];
    event.guard = event_guard(window, &window->events.items[i]);
    event.time -= window->now;
    event.is_inherited = true;
    size_t k = 0;
    while (k < stored->count &&
           (stored->items[k].number != event.number || stored->items[k].port != event.port ||
            stored->items[k].is_write != event.is_write || stored->items[k].guard != event.guard))
      k++;
    if (k < stored->count && stored->items[k].time >= event.time)
      continue;
    if (k < stored->count)
      stored->items[k] = event;
    else if (!APPEND(*stored, event))
      window->failed = true;
    changed = !window->failed;
  }
  return changed;
}

void event_lists_free(event_list *lists, size_t count) {
  for (size_t i = 0; lists && i < count; i++)
    free(lists[i].items);
  free(lists);
}
