/* Thousands of small experiments share each run of nvdisasm. Every one is a task that reads as
 * straight code and sleeps while it waits for answers. Tasks take turns in a fixed order. */
#ifndef PROBE_TASKS_H
#define PROBE_TASKS_H

#include "tools/probe/form_words.h"
#include "tools/probe/target.h"

typedef void task_body(void *item);

/* Runs `body` and all that it starts. Ends the process if nvdisasm fails. */
void tasks_run(const struct target *target, task_body *body, void *item);

/* Runs `body` on each of `count` items of `size` bytes, and returns when all are done. */
void tasks_each(task_body *body, void *items, size_t count, size_t size);

/* One answer a word. They last until this task next asks or starts others. */
const struct answer *ask(const cusass_word *words, size_t count);

#endif
