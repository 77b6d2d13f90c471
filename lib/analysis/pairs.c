/* What the timing says about one instruction or two, outside any kernel. */
#include "pending.h"
#include "window.h"

static bool read_words(struct steps *steps, const cusass_set *set, const cusass_word *words,
                       size_t count) {
  *steps = (struct steps){.timing = set->timing};
  bool read = set->timing != NULL;
  for (size_t i = 0; read && i < count; i++)
    read = steps_add_word(steps, set, words[i], true) && !steps->list.items[i].hides_accesses;
  return read;
}

int cusass_needs_barrier(const cusass_set *set, cusass_word word) {
  struct steps steps;
  int needs = -1;
  if (read_words(&steps, set, &word, 1)) {
    const struct step *step = steps.list.items;
    needs = 0;
    EACH_RUN(run, &steps, step) {
      bool is_write = run_needs_write_barrier(step, run);
      if (run->is_late && step_takes_barrier(step, is_write))
        needs |= is_write ? CUSASS_NEEDS_WRITE_BARRIER : CUSASS_NEEDS_READ_BARRIER;
    }
  }
  steps_free(&steps);
  return needs;
}

static unsigned at_least(unsigned cycles, unsigned least) {
  return cycles > least ? cycles : least;
}

bool cusass_pair_latency(const cusass_set *set, cusass_word first, cusass_word second,
                         cusass_latency *latency) {
  const cusass_word words[] = {first, second};
  struct steps steps;
  struct tracker tracker = {0};
  struct window window = {.steps = &steps, .wants_enough = true};
  bool done = read_words(&steps, set, words, COUNT_OF(words)) && tracker_start(&tracker, &steps, 0);
  if (done) {
    const struct step *later = &steps.list.items[1];
    const struct register_run *run = NULL;
    tracker_issue(&tracker, 0);
    window_issue(&window, 0);
    window_find(&window, later, later->guard);
    bool waits = tracker_find(&tracker, later, &run) != NULL;
    unsigned least = waits ? BARRIER_DELAY : 0;
    *latency = (cusass_latency){least, least, waits};
    for (size_t i = 0; i < window.found.count; i++) {
      cusass_bounds bounds = dependence_bounds(steps.timing, &window.found.items[i]);
      latency->needed = at_least(latency->needed, at_least(bounds.needed, 1));
      latency->enough = at_least(latency->enough, bounds.enough);
    }
  }
  done &= !tracker.failed && !window.failed;
  tracker_free(&tracker);
  window_free(&window);
  steps_free(&steps);
  return done;
}
