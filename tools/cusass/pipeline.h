/* Prints a row of units on several threads, and writes the text in order. Few units are open at
 * once, and little text waits. */
#ifndef TOOL_PIPELINE_H
#define TOOL_PIPELINE_H

#include "buffer.h"
#include "files.h"

/* The functions run on any thread. */
struct stages {
  void *state;
  size_t unit_count;
  /* The memory that the unit holds while open. */
  uint64_t (*weigh)(void *state, size_t unit);
  /* Returns the number of the unit's pieces. Each should print a few hundred KiB at most. */
  size_t (*open)(void *state, size_t unit);
  void (*print)(void *state, size_t unit, size_t piece, struct buffer *text);
  void (*close)(void *state, size_t unit);
};

/* Stops early if a write fails. `threads` may be 0, for one a core. */
void pipeline_run(const struct stages *stages, unsigned threads, struct output *output);

#endif
