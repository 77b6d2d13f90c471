/* Starting threads, and lending them to the library. */
#ifndef TOOL_THREADS_H
#define TOOL_THREADS_H

#include "cusass_container.h"

/* The threads for a job on so many bytes: `wanted`, or if that is 0, one per core. */
unsigned count_threads(unsigned wanted, uint64_t bytes);

/* Runs the function on each thread, of which the caller's is one, and waits for all. */
void run_on_threads(void *(*run)(void *), void *argument, unsigned threads);

/* For cusass_workers, whose `user` points to the count of threads. It shows progress. */
bool run_tasks(void *threads, size_t count, cusass_task *task, void *state);

#endif
