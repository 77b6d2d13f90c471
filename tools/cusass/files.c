#include "files.h"

#include "console.h"
#include "lib/base/span.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { WATCHED_FILES = 2, RELEASE_BYTES = 1 << 20 };

/* The open inputs, where the signal handler can find their names. */
static const struct input_file *_Atomic watched[WATCHED_FILES];

static void say(const char *text) {
  if (write(STDERR_FILENO, text, strlen(text)) < 0)
    _exit(trouble_status());
}

static void end_with_cut_file(int signal_number, siginfo_t *signal, void *context) {
  (void)signal_number;
  (void)context;
  static atomic_flag ending = ATOMIC_FLAG_INIT;
  while (atomic_flag_test_and_set(&ending))
    pause(); /* Another thread is about to end the process. */
  const char *name = NULL;
  for (size_t i = 0; i < WATCHED_FILES; i++) {
    const struct input_file *input = watched[i];
    if (input && (uintptr_t)signal->si_addr - (uintptr_t)input->bytes.data < input->bytes.size)
      name = input->name;
  }
  say(name ? name : "cusass");
  say(name ? ": error: the file" : ": error: an input file");
  say(" was cut short while it was read\n");
  _exit(trouble_status());
}

static void watch_for_cut_files(void) {
  sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = end_with_cut_file, .sa_flags = SA_SIGINFO},
            NULL);
}

bool open_input(struct input_file *input, const char *path) {
  cusass_report report = {0};
  watch_for_cut_files();
  if (input_file_open(input, path, FILE_MAP, &report))
    watched[watched[0] != NULL] = input;
  return print_report(&report);
}

void close_input(struct input_file *input) {
  for (size_t i = 0; i < WATCHED_FILES; i++)
    if (watched[i] == input)
      watched[i] = NULL;
  input_file_close(input);
}

void release_input(const struct input_file *input, size_t *released, size_t read) {
  if (read < *released + RELEASE_BYTES)
    return;
  input_file_release(input, span_part(input->bytes, *released, read - *released));
  *released = read;
}

static bool look_up(const char *path, int standard, struct stat *status) {
  return !(strcmp(path, "-") ? stat(path, status) : fstat(standard, status));
}

bool open_output(struct output_file *output, const struct options *options) {
  const char *path = options->output ? options->output : "-";
  struct stat old;
  struct input_file input = {0};
  struct output_options how = {0};
  bool exists = look_up(path, STDOUT_FILENO, &old);
  for (size_t i = 0; exists && !how.protect && i < options->arguments.count; i++)
    if (look_up(options->arguments.items[i], STDIN_FILENO, &input.status) &&
        input.status.st_dev == old.st_dev && input.status.st_ino == old.st_ino)
      how.protect = &input;
  cusass_report report = {0};
  output_file_open(output, path, how, &report);
  return print_report(&report);
}

bool write_output(struct output_file *output, const cusass_buffer *text) {
  need_memory(!text->failed);
  if (text->size)
    progress_make_way(output->descriptor);
  return output_file_write(output, text->data, text->size);
}

bool close_output(struct output_file *output, bool keep) {
  cusass_report report = {0};
  progress_clear();
  keep = output_file_close(output, keep, &report);
  return print_report(&report) && keep;
}

bool write_text(const char *path, cusass_buffer *text) {
  cusass_report report = {0};
  need_memory(!text->failed);
  output_file_save(path ? path : "-", buffer_span(text), (struct output_options){0}, &report);
  cusass_buffer_free(text);
  return print_report(&report);
}

static void follow_reading(void *state, size_t bytes) {
  struct listing_reader *reader = state;
  release_input(reader->input, &reader->released, bytes);
  progress_show(bytes, reader->input->bytes.size);
}

static void release_text(void *state, cusass_span text) {
  const struct listing_reader *reader = state;
  input_file_release(reader->input, text);
}

void listing_reader_init(struct listing_reader *reader, const struct options *options,
                         const struct input_file *input) {
  *reader = (struct listing_reader){.input = input};
  reader->listing = (cusass_listing){.text = input->bytes,
                                     .file = input->name,
                                     .set = options->set,
                                     .control = options->has_control ? &options->control : NULL,
                                     .include = cusass_include_from_disk,
                                     .progress = follow_reading,
                                     .release = release_text,
                                     .user = reader};
  progress_start(options, input->name);
}
