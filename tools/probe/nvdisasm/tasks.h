/* Lets thousands of small experiments share each run of nvdisasm. Each is a task, a coroutine
 * that sleeps while it waits for answers. When all tasks are asleep, their questions go to
 * nvdisasm together. Tasks take turns in a fixed order, so the results are repeatable. */
#ifndef PROBE_TASKS_H
#define PROBE_TASKS_H

#include "tools/probe/form_words.h"
#include "tools/probe/target.h"

typedef void task_body(void *item);

/* Runs `body` as a task, with all the tasks that it starts. Ends the process if nvdisasm fails. */
void tasks_run(const struct target *target, task_body *body, void *item);

/* Starts a task for each of `count` items of `size` bytes, and returns when all are done. */
void tasks_each(task_body *body, void *items, size_t count, size_t size);

/* Returns an answer for each word. They are valid until this task next calls ask or tasks_each. */
const struct answer *ask(const cusass_word *words, size_t count);

#endif
