/* Talking to the user: messages, progress and colour. */
#ifndef TOOL_CONSOLE_H
#define TOOL_CONSOLE_H

#include "lib/base/buffer.h"
#include "lib/base/report.h"
#include "options.h"

#include <stdlib.h>

/* Prints the messages on standard error and empties the report. Returns whether none was an error.
 */
bool print_report(cusass_report *report);
/* Prints one error, and returns false. `file` may be NULL. */
bool complain(const char *file, const char *format, ...) CUSASS_PRINTS(2);
/* Appends a message's line, with its control characters escaped. */
void add_message(const cusass_message *message, cusass_buffer *text);

static inline int exit_status(bool succeeded) {
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* The status with which the process ends if it cannot go on. */
void set_trouble_status(int status);
int trouble_status(void);

/* The program gives up when memory runs out; no unfinished output stays behind. */
_Noreturn void out_of_memory(void);

static inline void need_memory(bool had_enough) {
  if (!had_enough)
    out_of_memory();
}

static inline void *allocated(void *memory) {
  need_memory(memory);
  return memory;
}

static inline void *zeroed(size_t count, size_t size) {
  return allocated(calloc(count ? count : 1, size));
}

/* Shows how far a slow command has come, if standard error is a terminal. One thread at a time may
 * call these. */
void progress_start(const struct options *options, const char *name);
void progress_show(uint64_t done, uint64_t total);
void progress_clear(void);
/* Clears it if text for that descriptor would land on the terminal. */
void progress_make_way(int descriptor);

bool wants_color(const struct options *options);
/* Appends a terminal's escape sequence, such as "1;31", if `color` holds. "" ends it. */
void paint(cusass_buffer *text, bool color, const char *attributes);

#endif
