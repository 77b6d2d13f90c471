/* Every thread does whichever step is possible: writing, opening ahead, or printing. */
#define _GNU_SOURCE /* NOLINT: for sched_getaffinity */
#include "pipeline.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_CORES = 32, SLOTS_A_THREAD = 3, OPEN_BYTES = 32 << 20 };

struct unit {
  bool open;
  size_t pieces, started, finished;
};

/* Holds the text of one piece until its turn. */
struct slot {
  struct buffer text;
  bool full;
};

struct pipeline {
  const struct stages *stages;
  struct output *output;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  unsigned threads;
  struct unit *units;
  size_t next_to_open, next_to_print; /* units */
  size_t open_units;
  uint64_t open_bytes;
  struct slot *slots;
  size_t slot_count;
  size_t started, written; /* pieces */
  bool writing, stopped;
};

/* The steps are entered and left under the lock, and return whether they did anything. */

static void release(struct pipeline *pipeline) {
  pthread_mutex_unlock(&pipeline->lock);
}

static bool resume(struct pipeline *pipeline) {
  pthread_mutex_lock(&pipeline->lock);
  pthread_cond_broadcast(&pipeline->changed);
  return true;
}

static void close_if_finished(struct pipeline *pipeline, size_t index) {
  const struct stages *stages = pipeline->stages;
  struct unit *unit = &pipeline->units[index];
  if (unit->finished < unit->pieces)
    return;
  release(pipeline);
  stages->close(stages->state, index);
  resume(pipeline);
  pipeline->open_units--;
  pipeline->open_bytes -= stages->weigh(stages->state, index);
}

static bool write_next(struct pipeline *pipeline) {
  struct slot *slot = &pipeline->slots[pipeline->written % pipeline->slot_count];
  if (pipeline->writing || !slot->full)
    return false;
  pipeline->writing = true;
  release(pipeline);
  bool done = output_write(pipeline->output, slot->text.data, slot->text.size);
  resume(pipeline);
  slot->full = pipeline->writing = false;
  pipeline->written++;
  pipeline->stopped = !done;
  return true;
}

/* A second unit may be open whatever its size, so that unpacking overlaps printing. */
static bool open_next(struct pipeline *pipeline, size_t most_open) {
  const struct stages *stages = pipeline->stages;
  size_t index = pipeline->next_to_open;
  if (index == stages->unit_count || pipeline->open_units >= most_open)
    return false;
  uint64_t weight = stages->weigh(stages->state, index);
  if (pipeline->open_units >= 2 && pipeline->open_bytes + weight > OPEN_BYTES)
    return false;
  pipeline->next_to_open++;
  pipeline->open_units++;
  pipeline->open_bytes += weight;
  release(pipeline);
  size_t pieces = stages->open(stages->state, index);
  resume(pipeline);
  pipeline->units[index] = (struct unit){.open = true, .pieces = pieces};
  close_if_finished(pipeline, index);
  return true;
}

static bool print_next(struct pipeline *pipeline) {
  const struct stages *stages = pipeline->stages;
  size_t index = pipeline->next_to_print;
  struct unit *unit = &pipeline->units[index];
  if (!unit->open) /* as the one past the last never is */
    return false;
  if (unit->started == unit->pieces) {
    pipeline->next_to_print++;
    return true;
  }
  if (pipeline->started - pipeline->written == pipeline->slot_count)
    return false;
  struct slot *slot = &pipeline->slots[pipeline->started++ % pipeline->slot_count];
  size_t piece = unit->started++;
  /* A copy, since neighbouring slots share a cache line. */
  struct buffer text = {slot->text.data, 0, slot->text.capacity};
  release(pipeline);
  stages->print(stages->state, index, piece, &text);
  resume(pipeline);
  *slot = (struct slot){text, true};
  unit->finished++;
  close_if_finished(pipeline, index);
  return true;
}

static void *work(void *argument) {
  struct pipeline *pipeline = argument;
  pthread_mutex_lock(&pipeline->lock);
  while (!pipeline->stopped && (pipeline->next_to_print < pipeline->stages->unit_count ||
                                pipeline->written < pipeline->started))
    if (!write_next(pipeline) && !open_next(pipeline, pipeline->threads) && !print_next(pipeline) &&
        !open_next(pipeline, pipeline->slot_count))
      pthread_cond_wait(&pipeline->changed, &pipeline->lock);
  pthread_cond_broadcast(&pipeline->changed);
  release(pipeline);
  return NULL;
}

static unsigned count_cores(void) {
#ifdef CPU_COUNT
  cpu_set_t allowed;
  long cores = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
#else
  long cores = sysconf(_SC_NPROCESSORS_ONLN);
#endif
  return cores < 1 ? 1 : cores > MAX_CORES ? MAX_CORES : (unsigned)cores;
}

void pipeline_run(const struct stages *stages, unsigned threads, struct output *output) {
  threads = threads ? threads : count_cores();
  struct pipeline pipeline = {.stages = stages,
                              .output = output,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER,
                              .threads = threads,
                              .slot_count = threads > 1 ? (size_t)threads * SLOTS_A_THREAD : 1};
  pipeline.units = zeroed(stages->unit_count + 1, sizeof *pipeline.units);
  pipeline.slots = zeroed(pipeline.slot_count, sizeof *pipeline.slots);
  pthread_t *others = zeroed(threads, sizeof *others);
  unsigned running = 0;
  while (running + 1 < threads && !pthread_create(&others[running], NULL, work, &pipeline))
    running++;
  work(&pipeline);
  while (running)
    pthread_join(others[--running], NULL);
  for (size_t i = 0; i < pipeline.next_to_open; i++)
    if (pipeline.units[i].finished < pipeline.units[i].pieces)
      stages->close(stages->state, i);
  for (size_t i = 0; i < pipeline.slot_count; i++)
    free(pipeline.slots[i].text.data);
  free(others);
  free(pipeline.slots);
  free(pipeline.units);
}
