/* Works through a row of units on several threads, and delivers their text in order. Few units are
 * open at once, and little text waits. */
#ifndef TOOL_PIPELINE_H
#define TOOL_PIPELINE_H

#include "cusass_base.h"

/* What one piece of a unit has produced. */
struct result {
  cusass_buffer text;
  cusass_report report;
};

/* The functions run on any thread. Without `open` and `close`, each unit is one piece. */
struct stages {
  void *state;
  size_t unit_count;
  /* The memory that the unit holds while open, which also stands for its share of the work. */
  uint64_t (*weigh)(void *state, size_t unit);
  /* Returns the number of the unit's pieces, which is at least 1. */
  size_t (*open)(void *state, size_t unit);
  void (*work)(void *state, size_t unit, size_t piece, struct result *result);
  void (*close)(void *state, size_t unit);
  /* Gets the text of each piece in order, on one thread at a time. False stops the run. */
  bool (*deliver)(void *state, const cusass_buffer *text);
};

/* Prints the pieces' messages in order and shows progress. Returns whether every piece was
 * delivered and none had an error. `threads` may be 0, for one per core. */
bool pipeline_run(const struct stages *stages, unsigned threads);

/* For cusass_print_options: the calling thread's cache, which lasts until its pipeline ends. */
cusass_cache *thread_cache(void *user, size_t count);

#endif
