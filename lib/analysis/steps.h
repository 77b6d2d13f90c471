/* A kernel's statements, reduced to what analysis needs of them. */
#ifndef LIB_ANALYSIS_STEPS_H
#define LIB_ANALYSIS_STEPS_H

#include "cusass_kernel.h"
#include "lib/base/array.h"
#include "registers.h"

enum {
  BARRIER_COUNT = 6,
  ALL_BARRIERS = (1 << BARRIER_COUNT) - 1,
  /* The groups of a warpgroup's matrix products are counted like a seventh barrier. */
  GROUP_BARRIER = 1 << BARRIER_COUNT,
  /* A barrier shows this long after its setter issues. */
  BARRIER_DELAY = 2,
  LONGEST_STALL = 15,
  /* What a stall field of zero lasts. */
  ZERO_STALL_CYCLES = 45
};

/* Registers that an instruction reads, or that it writes. */
struct register_run {
  uint16_t first, port;
  uint8_t count, file, class_port;
  uint8_t operand;   /* its index in the form, unless it is the guard */
  uint8_t alignment; /* that the hardware demands of `first` */
  bool is_write;
  bool is_late; /* it happens after a time that varies */
};

/* A guard is NO_GUARD, or 2 + twice the predicate's number from FIRST_P, + 1 if it is negated. */
enum { NO_GUARD };

static inline unsigned guard_predicate(unsigned guard) {
  return guard / 2 - 1;
}

static inline bool guards_exclude(unsigned a, unsigned b) {
  return (a ^ b) == 1;
}

/* Barriers are masks here. */
struct step {
  const cusass_form *form; /* NULL if the word does not decode */
  const cusass_timing_key *key;
  uint32_t first_run; /* its reads come before its writes */
  uint16_t stall;     /* in cycles; the assigner may ask for more than one statement can give */
  uint16_t written_predicates; /* a bit for each, from FIRST_P */
  uint8_t run_count, guard;
  uint8_t write_barrier, read_barrier, waits;
  /* What its operands wait for: `emptied` to reach zero, and `counted` to fall to `count`. */
  uint8_t emptied, counted, count;
  uint8_t flow;        /* a cusass_flow_kind */
  bool falls_through;  /* the next statement may follow at once */
  bool is_automatic;   /* as in the statement */
  bool has_late_runs;  /* see register_run */
  bool is_misaligned;  /* likewise */
  bool hides_accesses; /* its runs are not known */
};

/* Zeroed, with `timing` set or NULL, it is empty. */
struct steps {
  const cusass_timing *timing;
  ARRAY(struct step) list;
  ARRAY(struct register_run) runs;
  bool only_flow; /* leave out the runs, which a graph does not need */
  bool has_reuse, has_automatic;
};

/* These are false when memory runs out. `instruction` is NULL for a word that does not decode. */
bool steps_add(struct steps *steps, cusass_word word, const cusass_instruction *instruction);
bool steps_add_word(struct steps *steps, const cusass_set *set, cusass_word word,
                    bool is_automatic);
bool steps_read(struct steps *steps, const cusass_kernel *kernel, bool only_flow);
/* Takes in the control fields that the kernel's automatic statements have been given. False if
 * more has changed, so that the steps must be read anew. */
bool steps_update(struct steps *steps, const cusass_kernel *kernel);
void steps_free(struct steps *steps);

#define EACH_RUN(run, steps, step)                                                                 \
  for (const struct register_run *(run) = (steps)->runs.items + (step)->first_run,                 \
                                 *const run##_end = (run) + (step)->run_count;                     \
       (run) < run##_end; (run)++)

static inline bool step_is(const struct step *step, unsigned traits) {
  return step->key->traits & traits;
}

static inline bool step_has_role(const struct step *step, cusass_instruction_role role) {
  return step->form && cusass_form_facts(step->form)->role == role;
}

static inline bool step_ends_block(const struct step *step) {
  return step->flow != CUSASS_FLOW_NEXT;
}

/* Whether its form has a write barrier, or a read barrier, that takes effect. */
static inline bool step_takes_barrier(const struct step *step, bool is_write) {
  return step->form->traits &
         (is_write ? CUSASS_FORM_SHOWS_WRITE_BARRIER : CUSASS_FORM_SHOWS_READ_BARRIER);
}

/* The number of the lowest barrier in a mask, or 0. */
static inline uint8_t barrier_number(unsigned mask) {
  uint8_t number = 0;
  while (mask >> number && !(mask >> number & 1))
    number++;
  return number;
}

/* For the other late runs, either barrier will do. */
static inline bool run_needs_write_barrier(const struct step *step,
                                           const struct register_run *run) {
  return run->is_write &&
         !(run->file == CUSASS_FILE_P && step_is(step, CUSASS_TIMING_EARLY_PREDICATE));
}

#endif
