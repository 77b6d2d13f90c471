#define _GNU_SOURCE /* NOLINT: for sched_getaffinity */
#include "threads.h"

#include "console.h"

#include <pthread.h>
#include <sched.h>

enum { MAX_CORES = 32, WORTH_A_THREAD = 128 << 10 };

unsigned count_threads(unsigned wanted, uint64_t bytes) {
  if (wanted || bytes < WORTH_A_THREAD)
    return wanted ? wanted : 1;
  cpu_set_t allowed;
  long cores = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
  return cores < 1 ? 1 : cores > MAX_CORES ? MAX_CORES : (unsigned)cores;
}

void run_on_threads(void *(*run)(void *), void *argument, unsigned threads) {
  pthread_t *others = zeroed(threads, sizeof *others);
  unsigned running = 0;
  while (running + 1 < threads && !pthread_create(&others[running], NULL, run, argument))
    running++;
  run(argument);
  while (running)
    pthread_join(others[--running], NULL);
  free(others);
}

struct tasks {
  cusass_task *task;
  void *state;
  pthread_mutex_t lock;
  size_t count, started, finished;
  bool failed;
};

static void *take_tasks(void *argument) {
  struct tasks *tasks = argument;
  pthread_mutex_lock(&tasks->lock);
  while (!tasks->failed && tasks->started < tasks->count) {
    size_t index = tasks->started++;
    pthread_mutex_unlock(&tasks->lock);
    bool done = tasks->task(tasks->state, index);
    pthread_mutex_lock(&tasks->lock);
    tasks->failed |= !done;
    progress_show(++tasks->finished, tasks->count);
  }
  pthread_mutex_unlock(&tasks->lock);
  return NULL;
}

bool run_tasks(void *threads, size_t count, cusass_task *task, void *state) {
  unsigned most = *(const unsigned *)threads;
  struct tasks tasks = {
      .task = task, .state = state, .lock = PTHREAD_MUTEX_INITIALIZER, .count = count};
  run_on_threads(take_tasks, &tasks, count < most ? (unsigned)count : most);
  return !tasks.failed;
}
