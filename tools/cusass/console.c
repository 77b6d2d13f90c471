#include "console.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* ---- Progress ------------------------------------------------------------------------------- */

enum { QUIET_MILLISECONDS = 1000, REDRAW_MILLISECONDS = 100, SHOWN_NAME_BYTES = 60 };

static struct {
  const char *name; /* NULL if progress is not shown */
  uint64_t due;     /* when to draw next */
  bool visible;
} progress;

static uint64_t milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static bool is_capable_terminal(int descriptor) {
  const char *kind = getenv("TERM");
  return isatty(descriptor) && !(kind && !strcmp(kind, "dumb"));
}

static bool writes_standard_output(const struct options *options) {
  return !options->output || !strcmp(options->output, "-");
}

void progress_start(const struct options *options, const char *name) {
  /* The program at the other end of a pipe may be a pager, which owns the terminal. */
  bool piped = writes_standard_output(options) && !isatty(STDOUT_FILENO) &&
               lseek(STDOUT_FILENO, 0, SEEK_CUR) < 0;
  const char *slash = strrchr(name, '/');
  progress.name = piped || !is_capable_terminal(STDERR_FILENO) ? NULL : slash ? slash + 1 : name;
  if (!progress.due)
    progress.due = milliseconds() + QUIET_MILLISECONDS;
}

void progress_show(uint64_t done, uint64_t total) {
  if (!progress.name || !total || milliseconds() < progress.due)
    return;
  cusass_buffer name = {0};
  buffer_add_printable(&name, progress.name, strnlen(progress.name, SHOWN_NAME_BYTES));
  fprintf(stderr, "\r\033[K%s: %u%%", buffer_string(&name), (unsigned)(done * 100 / total));
  cusass_buffer_free(&name);
  progress.visible = true;
  progress.due = milliseconds() + REDRAW_MILLISECONDS;
}

void progress_clear(void) {
  if (progress.visible)
    fputs("\r\033[K", stderr);
  progress.visible = false;
}

void progress_make_way(int descriptor) {
  if (progress.visible && isatty(descriptor))
    progress_clear();
}

/* ---- Messages ------------------------------------------------------------------------------- */

void add_message(const cusass_message *message, cusass_buffer *text) {
  cusass_message copy = *message;
  if (!copy.where.file && !copy.where.kernel && !copy.where.line)
    copy.where.file = "cusass";
  cusass_buffer line = {0};
  cusass_report_print(&(cusass_report){.messages = {&copy, 1, 1}}, &line);
  need_memory(!line.failed);
  buffer_add_printable(text, line.data, line.size - 1);
  buffer_add(text, "\n", 1);
  cusass_buffer_free(&line);
}

bool print_report(cusass_report *report) {
  cusass_buffer text = {0};
  size_t errors = 0;
  for (size_t i = 0; i < report->messages.count; i++) {
    add_message(&report->messages.items[i], &text);
    errors += report->messages.items[i].severity == CUSASS_SEVERITY_ERROR;
  }
  if (text.size) {
    progress_clear();
    fwrite(text.data, 1, text.size, stderr);
  }
  need_memory(!text.failed && errors == report->errors);
  cusass_buffer_free(&text);
  cusass_report_free(report);
  return !errors;
}

bool complain(const char *file, const char *format, ...) {
  cusass_report report = {0};
  va_list values;
  va_start(values, format);
  report_vadd(&report, CUSASS_SEVERITY_ERROR, whole_file(file), format, values);
  va_end(values);
  return print_report(&report);
}

static int status_on_trouble = EXIT_FAILURE;

void set_trouble_status(int status) {
  status_on_trouble = status;
}

int trouble_status(void) {
  return status_on_trouble;
}

void out_of_memory(void) {
  fputs("cusass: error: out of memory\n", stderr);
  _exit(status_on_trouble);
}

/* ---- Colour --------------------------------------------------------------------------------- */

bool wants_color(const struct options *options) {
  const char *refusal = getenv("NO_COLOR");
  if (options->json || options->cfg || options->color != COLOR_AUTO)
    return !options->json && !options->cfg && options->color == COLOR_ALWAYS;
  return writes_standard_output(options) && !(refusal && *refusal) &&
         is_capable_terminal(STDOUT_FILENO);
}

void paint(cusass_buffer *text, bool color, const char *attributes) {
  if (color)
    buffer_print(text, "\033[%sm", *attributes ? attributes : "0");
}
