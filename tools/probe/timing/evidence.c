#include "evidence.h"

#include <stdlib.h>
#include <string.h>

enum {
  RARE_SHARE = 50, /* one case in this many */
  /* A stall that is a habit may have more exceptions than that, such as calls used as jumps. */
  HOLDING_SHARE = 5,
  /* After a place that branches lead to, another path may explain a stall for this many cycles. */
  JOIN_CYCLES = 14
};

struct evidence_book *evidence_new(unsigned sm, struct timing *timing,
                                   const struct form_index *forms) {
  struct evidence_book *book = allocate(1, sizeof *book);
  size_t class_ports = timing->class_ports.count;
  for (size_t i = 0; i < class_ports; i++) {
    for (unsigned file = 0; file < CUSASS_FILES; file++) {
      timing->class_ports.items[i].worst[false][file].enough = READ_HORIZON;
      timing->class_ports.items[i].worst[true][file].enough = WRITE_HORIZON;
    }
  }
  book->sm = sm;
  book->timing = timing;
  book->tables = timing_tables(timing);
  book->forms = forms;
  book->pairs =
      allocate(class_ports * class_ports * CUSASS_DEPENDENCES * CUSASS_FILES, sizeof *book->pairs);
  book->closest_reads = allocate((size_t)timing->port_count * timing->port_count, CUSASS_FILES);
  book->keys = allocate(timing->keys.count, sizeof *book->keys);
  book->classes = allocate(class_ports, sizeof *book->classes);
  book->steps.timing = &book->tables;
  book->window.steps = &book->steps;
  book->window.wants_enough = true;
  return book;
}

void evidence_free(struct evidence_book *book) {
  free(book->pairs);
  free(book->closest_reads);
  free(book->keys);
  free(book->classes);
  steps_free(&book->steps);
  window_free(&book->window);
  free(book);
}

/* The least value up to which lies one case in `share`. */
static uint8_t least_counted(const uint32_t counts[LONGEST_GAP + 1], uint32_t share) {
  uint64_t total = 0;
  uint64_t so_far = 0;
  for (unsigned value = 0; value <= LONGEST_GAP; value++)
    total += counts[value];
  for (unsigned value = 0; value <= LONGEST_GAP; value++) {
    so_far += counts[value];
    if (so_far && so_far * share >= total)
      return (uint8_t)value;
  }
  return 0;
}

void evidence_end_chains(struct evidence_book *book) {
  for (struct key_evidence *key = book->keys; key < book->keys + book->tables.key_count; key++) {
    key->chain_results = key->results;
    key->chain_signals = key->result_signals;
  }
}

void evidence_turn_to_witnesses(struct evidence_book *book) {
  book->counts_witnesses = true;
  for (size_t i = 0; i < book->tables.key_count; i++) {
    struct key_evidence *key = &book->keys[i];
    bool holds = book->tables.keys[i].traits & CUSASS_TIMING_HOLDS;
    key->least_stall = least_counted(key->stalls, UINT32_MAX);
    /* Padding has a stall of zero, which says nothing of the same instruction elsewhere. */
    if (key->least_stall != ZERO_STALL_CYCLES)
      key->stalls[ZERO_STALL_CYCLES] = 0;
    key->usual_stall = least_counted(key->stalls, holds ? HOLDING_SHARE : RARE_SHARE);
  }
  /* A gap that most cases have is the habit, even if other releases of ptxas lack it. */
  for (size_t i = 0; i < book->tables.class_port_count; i++) {
    struct gap_evidence *class = &book->classes[i];
    uint8_t median = least_counted(class->gaps, 2);
    bool is_habit = median<LONGEST_GAP &&class->gaps[median]> class->cases / 4 * 3;
    class->usual = is_habit ? median : least_counted(class->gaps, RARE_SHARE);
  }
}

static void keep_closest(uint8_t *closest, int distance) {
  if (!*closest || distance < *closest)
    *closest = (uint8_t)distance;
}

static struct pair_evidence *evidence_of(const struct evidence_book *book,
                                         const struct dependence *dependence) {
  return pair_evidence(book, dependence->kind, dependence->event->file,
                       dependence->event->class_port, dependence->run->class_port);
}

static void note_step(struct evidence_book *book, const struct step *step, int gap) {
  struct key_evidence *key = &book->keys[step->key - book->tables.keys];
  bool has_result = false;
  EACH_RUN(run, &book->steps, step) {
    has_result |= run->is_write;
    book->touches[run->class_port][run->file][run->is_write] = true;
  }
  if (!step->form)
    return;
  book->instructions++;
  key->cases++;
  key->stalls[step->stall]++;
  key->with_barrier += (step->write_barrier | step->read_barrier) != 0;
  key->results += has_result;
  key->result_signals += has_result && step->write_barrier;
  key->bare_signals += !has_result && step->write_barrier;
  if (gap && step->run_count > (step->guard != NO_GUARD)) {
    book->classes[step->key->class_port].gaps[gap < LONGEST_GAP ? gap : LONGEST_GAP]++;
    book->classes[step->key->class_port].cases++;
  }
  for (size_t i = 0; i < book->window.found.count; i++) {
    const struct dependence *dependence = &book->window.found.items[i];
    const struct event *event = dependence->event;
    struct pair_evidence *pair = evidence_of(book, dependence);
    int distance = event_age(&book->window, event);
    pair->cases++;
    keep_closest(&pair->closest, distance);
    if (dependence->is_certain)
      keep_closest(&pair->closest_certain, distance);
    if (dependence->is_certain && dependence->kind == CUSASS_READ_AFTER_WRITE)
      keep_closest(closest_read(book, event->file, event->port, dependence->run->port), distance);
  }
}

/* Whether the stall before the step is longer than its own instruction or its barrier calls for. */
static bool stall_needs_cause(const struct evidence_book *book, const struct step *step) {
  const struct step *before = step - 1;
  if (before->stall <= book->keys[before->key - book->tables.keys].usual_stall ||
      before->stall == ZERO_STALL_CYCLES || step_is(step, CUSASS_TIMING_SETTLES))
    return false;
  return before->stall > BARRIER_DELAY ||
         !(step->waits & (before->write_barrier | before->read_barrier));
}

/* Whether the step reads a result of step `earlier`, or with `any_way` depends on it at all. */
static bool depends_on(const struct window *window, uint32_t earlier, bool any_way) {
  for (size_t i = 0; i < window->found.count; i++)
    if (window->found.items[i].event->step == earlier &&
        (any_way || window->found.items[i].kind == CUSASS_READ_AFTER_WRITE))
      return true;
  return false;
}

static void count_witness(struct evidence_book *book, const struct step *step, int gap) {
  struct gap_evidence *class = &book->classes[step->key->class_port];
  struct pair_evidence *cause = NULL;
  for (size_t i = 0; i < book->window.found.count; i++) {
    const struct dependence *dependence = &book->window.found.items[i];
    const struct event *event = dependence->event;
    struct pair_evidence *pair = evidence_of(book, dependence);
    int distance = event_age(&book->window, event);
    bool is_read = dependence->kind == CUSASS_READ_AFTER_WRITE;
    /* To read a result takes longer than to overwrite it, or its sources. */
    if (!is_read && depends_on(&book->window, event->step, false))
      continue;
    /* A key may be slower than its class, and so explain the stall without being a witness. */
    bool explains = distance == pair->closest ||
                    (is_read && distance == *closest_read(book, event->file, event->port,
                                                          dependence->run->port));
    if (!explains || pair == cause)
      continue;
    if (cause || distance != pair->closest)
      return;
    cause = pair;
  }
  bool is_spaced = gap && gap == class->usual;
  if (cause && !is_spaced)
    cause->witnesses++;
  class->witnesses += is_spaced && !cause;
}

/* Returns a flag for each step that a branch leads to. */
static bool *read_code(struct evidence_book *book, cusass_span code) {
  size_t count = code.size / CUSASS_WORD_BYTES;
  bool *is_join = allocate(count + 1, sizeof *is_join);
  cusass_instruction instruction = {0};
  book->steps.list.count = book->steps.runs.count = 0;
  for (size_t i = 0; i < count; i++) {
    cusass_word word = cusass_load(code.data + i * CUSASS_WORD_BYTES);
    bool decodes = form_index_decode(book->forms, word, &instruction);
    uint64_t target = 0;
    need_memory(steps_add(&book->steps, word, decodes ? &instruction : NULL));
    if (decodes && cusass_get_target(instruction.form, word, i * CUSASS_WORD_BYTES, &target) &&
        target < code.size)
      is_join[target / CUSASS_WORD_BYTES] = true;
  }
  return is_join;
}

/* Only straight code counts, since its distances hold whichever way control came. */
void evidence_add_code(struct evidence_book *book, cusass_span code) {
  bool *is_join = read_code(book, code);
  struct window *window = &book->window;
  struct {
    uint32_t step; /* plus 1 */
    int32_t time;
  } latest[UINT8_MAX + 1] = {{0, 0}};
  uint32_t start = 0;
  int32_t joined = 0;
  window_load(window, NULL);
  for (uint32_t i = 0; i < book->steps.list.count; i++) {
    const struct step *step = &book->steps.list.items[i];
    unsigned port = step->key->class_port;
    joined = is_join[i] ? window->now : joined;
    window_find(window, step, step->guard);
    int gap = latest[port].step > start ? window->now - latest[port].time : 0;
    if (!book->counts_witnesses)
      note_step(book, step, gap && !depends_on(window, latest[port].step - 1, true) ? gap : 0);
    else if (i > start && window->now - joined >= JOIN_CYCLES && stall_needs_cause(book, step))
      count_witness(book, step, gap);
    latest[port].step = i + 1;
    latest[port].time = window->now;
    window_issue(window, i);
    if (!step->falls_through || step->hides_accesses) {
      window_load(window, NULL);
      start = i + 1;
      joined = 0;
    }
  }
  need_memory(!window->failed);
  free(is_join);
}
