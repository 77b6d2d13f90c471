/* Every thread does whichever step is possible: delivering, opening ahead, or working. */
#include "pipeline.h"

#include "console.h"
#include "threads.h"

#include <pthread.h>

enum { SLOTS_PER_THREAD = 3, OPEN_BYTES = 32 << 20 };

enum { WORTH_A_CACHE = 2048 }; /* instructions */

struct unit {
  bool open;
  size_t pieces, started, finished;
};

/* Holds the result of one piece until its turn. */
struct slot {
  struct result result;
  uint64_t weight; /* its share of its unit's */
  bool full;
};

struct pipeline {
  const struct stages *stages;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  unsigned threads;
  struct unit *units;
  size_t next_to_open, next_to_start; /* units */
  size_t open_units;
  uint64_t open_bytes;
  struct slot *slots;
  size_t slot_count;
  size_t started, delivered; /* pieces */
  uint64_t delivered_weight, total_weight;
  bool delivering, stopped, failed;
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
  if (stages->close)
    stages->close(stages->state, index);
  resume(pipeline);
  pipeline->open_units--;
  pipeline->open_bytes -= stages->weigh(stages->state, index);
}

static bool deliver_next(struct pipeline *pipeline) {
  struct slot *slot = &pipeline->slots[pipeline->delivered % pipeline->slot_count];
  if (pipeline->delivering || !slot->full)
    return false;
  pipeline->delivering = true;
  release(pipeline);
  bool done = pipeline->stages->deliver(pipeline->stages->state, &slot->result.text);
  pipeline->failed |= !print_report(&slot->result.report);
  progress_show(pipeline->delivered_weight += slot->weight, pipeline->total_weight);
  resume(pipeline);
  slot->full = pipeline->delivering = false;
  pipeline->delivered++;
  pipeline->stopped = !done;
  return true;
}

/* A second unit may be open whatever its size, so that unpacking overlaps the work. */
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
  size_t pieces = stages->open ? stages->open(stages->state, index) : 1;
  resume(pipeline);
  pipeline->units[index] = (struct unit){.open = true, .pieces = pieces};
  return true;
}

static bool work_on_next(struct pipeline *pipeline) {
  const struct stages *stages = pipeline->stages;
  size_t index = pipeline->next_to_start;
  struct unit *unit = &pipeline->units[index];
  if (!unit->open) /* The one past the last never is. */
    return false;
  if (unit->started == unit->pieces) {
    pipeline->next_to_start++;
    return true;
  }
  if (pipeline->started - pipeline->delivered == pipeline->slot_count)
    return false;
  struct slot *slot = &pipeline->slots[pipeline->started++ % pipeline->slot_count];
  size_t piece = unit->started++;
  /* The work goes to a copy, since neighbouring slots share a cache line. */
  struct result result = slot->result;
  buffer_resize(&result.text, 0);
  release(pipeline);
  stages->work(stages->state, index, piece, &result);
  resume(pipeline);
  *slot = (struct slot){result, stages->weigh(stages->state, index) / unit->pieces, true};
  unit->finished++;
  close_if_finished(pipeline, index);
  return true;
}

/* What a thread keeps for thread_cache. */
static _Thread_local struct {
  void *memory;
  cusass_cache *cache;
  size_t instructions;
} own;

cusass_cache *thread_cache(void *user, size_t count) {
  (void)user;
  own.instructions += count;
  if (!own.memory && own.instructions >= WORTH_A_CACHE)
    own.cache = cusass_start_cache(own.memory = malloc(CUSASS_CACHE_SIZE), CUSASS_CACHE_SIZE);
  return own.cache;
}

static void *run_thread(void *argument) {
  struct pipeline *pipeline = argument;
  pthread_mutex_lock(&pipeline->lock);
  while (!pipeline->stopped && (pipeline->next_to_start < pipeline->stages->unit_count ||
                                pipeline->delivered < pipeline->started))
    if (!deliver_next(pipeline) && !open_next(pipeline, pipeline->threads) &&
        !work_on_next(pipeline) && !open_next(pipeline, pipeline->slot_count))
      pthread_cond_wait(&pipeline->changed, &pipeline->lock);
  pthread_cond_broadcast(&pipeline->changed);
  release(pipeline);
  free(own.memory);
  own.memory = own.cache = NULL;
  return NULL;
}

bool pipeline_run(const struct stages *stages, unsigned threads) {
  uint64_t weight = 0;
  for (size_t i = 0; i < stages->unit_count; i++)
    weight += stages->weigh(stages->state, i);
  threads = count_threads(threads, weight);
  struct pipeline pipeline = {.stages = stages,
                              .total_weight = weight,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER,
                              .threads = threads,
                              .slot_count = threads > 1 ? (size_t)threads * SLOTS_PER_THREAD : 1};
  pipeline.units = zeroed(stages->unit_count + 1, sizeof *pipeline.units);
  pipeline.slots = zeroed(pipeline.slot_count, sizeof *pipeline.slots);
  run_on_threads(run_thread, &pipeline, threads);
  for (size_t i = 0; i < pipeline.next_to_open; i++)
    if (stages->close && pipeline.units[i].finished < pipeline.units[i].pieces)
      stages->close(stages->state, i);
  for (size_t i = 0; i < pipeline.slot_count; i++) {
    cusass_buffer_free(&pipeline.slots[i].result.text);
    cusass_report_free(&pipeline.slots[i].result.report);
  }
  free(pipeline.slots);
  free(pipeline.units);
  progress_clear();
  return !pipeline.stopped && !pipeline.failed;
}
