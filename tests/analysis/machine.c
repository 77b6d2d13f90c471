#include "machine.h"

#include "tools/probe/random.h"

#include <string.h>

enum { MOST_ISSUED = 160, BARRIERS = 6, BARRIER_SHOWS = 2, LONGEST_DELAY = 60 };

/* One run of an operation. */
struct issued {
  const struct operation *operation;
  bool runs; /* its guard held */
  long time, read_time, write_time;
};

struct machine {
  struct issued trace[MOST_ISSUED];
  size_t count;
  uint64_t seed;
};

static bool is_variable(enum pipe pipe) {
  return pipe >= PIPE_GLOBAL;
}

/* The cycles from a write of fixed latency until a reader gets the value. */
static long latency(enum pipe writer, int number, enum pipe reader, bool as_guard) {
  if (number >= FIRST_UNIFORM)
    return reader == PIPE_UNIFORM ? 4 : is_variable(reader) ? 9 : 6;
  if (number >= FIRST_PREDICATE)
    return as_guard ? 13 : 4;
  if (writer == PIPE_TENSOR)
    return reader == PIPE_SPECIAL ? 14 : is_variable(reader) ? 15 : 16;
  if (reader == PIPE_TENSOR)
    return 7;
  return reader == writer || reader == PIPE_SPECIAL ? 4 : 5;
}

static bool writes(const struct issued *issued, int number) {
  for (int i = 0; issued->runs && i < issued->operation->result_count; i++)
    if (issued->operation->results[i] == number)
      return true;
  return false;
}

/* A value is named by the run that wrote it, plus 1. This is the one that a read should get. */
static size_t value_in_order(const struct machine *machine, size_t reader, int number) {
  while (reader && !writes(&machine->trace[reader - 1], number))
    reader--;
  return reader;
}

/* The one that it does get: of the writes that it can see, the one that landed last. A later
 * instruction may overtake a late read. */
static size_t value_in_time(const struct machine *machine, size_t reader, int number,
                            bool as_guard) {
  const struct issued *read = &machine->trace[reader];
  bool is_late = number < FIRST_PREDICATE && is_variable(read->operation->pipe);
  size_t value = 0;
  for (size_t i = 0; i < machine->count; i++) {
    const struct issued *write = &machine->trace[i];
    enum pipe pipe = write->operation->pipe;
    if (i == reader || !writes(write, number))
      continue;
    bool is_seen =
        i > reader ? is_late && write->write_time <= read->read_time
        : is_variable(pipe)
            ? write->write_time <= read->time
            : write->time + latency(pipe, number, read->operation->pipe, as_guard) <= read->time;
    if (is_seen && (!value || write->write_time >= machine->trace[value - 1].write_time))
      value = i + 1;
  }
  return value;
}

/* A predicate's value is a hash of the run that wrote it. */
static void find_path(struct machine *machine, const struct operation *program, size_t count) {
  size_t back = 0;
  uint64_t salt = random_next(&machine->seed);
  for (size_t at = 0; at < count && machine->count < MOST_ISSUED;) {
    const struct operation *operation = &program[at++];
    bool runs = operation->guard == NO_REGISTER ||
                (scramble(salt + value_in_order(machine, machine->count, operation->guard) * 32 +
                          (size_t)operation->guard) &
                 1) != operation->is_negated;
    machine->trace[machine->count++] = (struct issued){.operation = operation, .runs = runs};
    if (!runs || operation->jump == JUMP_NONE)
      continue;
    back = operation->jump == JUMP_CALL ? at : back;
    at = operation->jump == JUMP_EXIT     ? count
         : operation->jump == JUMP_RETURN ? back
                                          : operation->target;
  }
}

static long later(long a, long b) {
  return a > b ? a : b;
}

/* The first time from `now` on at which each barrier of the mask shows zero. */
static long wait_for(const struct machine *machine, size_t index, unsigned mask, long now) {
  for (long before = -1; before != now;) {
    before = now;
    for (const struct issued *setter = machine->trace; setter < machine->trace + index; setter++) {
      const cusass_control *control = &setter->operation->control;
      if (setter->time + BARRIER_SHOWS > now || !is_variable(setter->operation->pipe))
        continue;
      if (control->write_barrier && mask >> CUSASS_BARRIER_NUMBER(control->write_barrier) & 1)
        now = later(now, setter->write_time);
      if (control->read_barrier && mask >> CUSASS_BARRIER_NUMBER(control->read_barrier) & 1)
        now = later(now, setter->read_time);
    }
  }
  return now;
}

static long random_delay(struct machine *machine) {
  return 1 +
         (long)random_below(&machine->seed, random_below(&machine->seed, 2) ? LONGEST_DELAY : 2);
}

static void find_times(struct machine *machine) {
  long reads[PIPE_COUNT] = {0};
  long results[PIPE_COUNT] = {0};
  long now = 0;
  for (size_t i = 0; i < machine->count; i++) {
    struct issued *issued = &machine->trace[i];
    enum pipe pipe = issued->operation->pipe;
    unsigned stall = issued->operation->control.stall;
    issued->time = issued->read_time = now =
        wait_for(machine, i, issued->operation->control.wait_mask, now);
    issued->write_time = now + (pipe == PIPE_TENSOR ? 12 : 4);
    if (is_variable(pipe)) {
      long *queue = &reads[pipe == PIPE_SHARED ? PIPE_GLOBAL : pipe];
      *queue = issued->read_time = later(*queue, now + random_delay(machine));
      issued->write_time = issued->read_time + random_delay(machine);
      if (pipe != PIPE_GLOBAL)
        results[pipe] = issued->write_time = later(results[pipe], issued->write_time);
    }
    now += stall ? stall : 45;
  }
}

bool machine_agrees(const struct operation *program, size_t count, uint64_t seed) {
  struct machine machine = {.seed = seed};
  find_path(&machine, program, count);
  find_times(&machine);
  for (size_t i = 0; i < machine.count; i++) {
    const struct operation *operation = machine.trace[i].operation;
    int guard = operation->guard;
    if (guard != NO_REGISTER &&
        value_in_time(&machine, i, guard, true) != value_in_order(&machine, i, guard))
      return false;
    for (int k = 0; machine.trace[i].runs && k < operation->source_count; k++)
      if (value_in_time(&machine, i, operation->sources[k], false) !=
          value_in_order(&machine, i, operation->sources[k]))
        return false;
  }
  return true;
}
