#include "tasks.h"

#include <stdlib.h>
#include <time.h>
#include <ucontext.h>

enum { STACK_BYTES = 192 * 1024, SECONDS_BETWEEN_REPORTS = 5 };

struct task {
  ucontext_t context;
  task_body *body;
  void *item;
  struct task *parent;
  size_t children;
  bool done;
  char stack[];
};

typedef ARRAY(struct task *) task_list;

static struct {
  ucontext_t context;
  struct task *current;
  task_list ready, asking;
  word_list questions;
  struct answers answers;
} scheduler;

static void enter_task(void) {
  scheduler.current->body(scheduler.current->item);
  scheduler.current->done = true;
}

static void start_task(task_body *body, void *item) {
  struct task *task = allocate(1, sizeof *task + STACK_BYTES);
  *task = (struct task){.body = body, .item = item, .parent = scheduler.current};
  getcontext(&task->context);
  task->context.uc_stack = (stack_t){.ss_sp = task->stack, .ss_size = STACK_BYTES};
  task->context.uc_link = &scheduler.context;
  makecontext(&task->context, enter_task, 0);
  PUSH(scheduler.ready, task);
}

static void sleep_task(void) {
  swapcontext(&scheduler.current->context, &scheduler.context);
}

static void run_ready_tasks(void) {
  for (size_t i = 0; i < scheduler.ready.count; i++) {
    struct task *task = scheduler.current = scheduler.ready.items[i];
    swapcontext(&scheduler.context, &task->context);
    if (!task->done)
      continue;
    if (task->parent && --task->parent->children == 0)
      PUSH(scheduler.ready, task->parent);
    free(task);
  }
  scheduler.current = NULL;
  scheduler.ready.count = 0;
}

void tasks_run(const struct target *target, task_body *body, void *item) {
  start_task(body, item);
  size_t words = 0;
  time_t reported = time(NULL);
  for (unsigned round = 1;; round++) {
    run_ready_tasks();
    answers_free(&scheduler.answers);
    if (!scheduler.asking.count)
      return;
    if (time(NULL) - reported >= SECONDS_BETWEEN_REPORTS) {
      fprintf(stderr, "%s: round %u, %zu words asked, %zu experiments under way\n",
              target->name.text, round, words, scheduler.asking.count);
      reported = time(NULL);
    }
    if (!target_ask(target, scheduler.questions.items, scheduler.questions.count,
                    &scheduler.answers))
      exit(1);
    words += scheduler.questions.count;
    scheduler.questions.count = 0;
    task_list woken = scheduler.asking;
    scheduler.asking = scheduler.ready;
    scheduler.ready = woken;
  }
}

void tasks_each(task_body *body, void *items, size_t count, size_t size) {
  scheduler.current->children = count;
  for (size_t i = 0; i < count; i++)
    start_task(body, (char *)items + i * size);
  if (count)
    sleep_task();
}

const struct answer *ask(const cusass_word *words, size_t count) {
  size_t first = scheduler.questions.count;
  if (!count)
    return NULL;
  for (size_t i = 0; i < count; i++)
    PUSH(scheduler.questions, words[i]);
  PUSH(scheduler.asking, scheduler.current);
  sleep_task();
  return scheduler.answers.items + first;
}
