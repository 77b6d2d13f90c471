/* `cusass as`. */
#include "console.h"
#include "files.h"
#include "heap.h"
#include "threads.h"

#include <strings.h>

enum { LARGE_LISTING_BYTES = 1 << 20 };

static unsigned assembly_flags(const struct options *options) {
  return (options->allow_hazards ? CUSASS_ASSEMBLE_ALLOW_HAZARDS : 0U) |
         (options->stale_debug_info ? CUSASS_ASSEMBLE_STALE_DEBUG_INFO : 0U);
}

static bool has_extension(const char *path, const char *extension) {
  const char *dot = strrchr(path, '.');
  return dot && !strcasecmp(dot, extension);
}

/* The cause of a failure is printed when the file is closed. */
static bool write_code(void *output, cusass_span code, cusass_report *report) {
  (void)report;
  output_file_write(output, code.data, code.size);
  return true;
}

static bool assemble_new(const struct options *options, cusass_listing *listing,
                         cusass_report *report) {
  static const char *const containers[] = {".fatbin", ".o", ".a", ".so"};
  for (size_t i = 0; i < COUNT_OF(containers); i++)
    if (has_extension(options->output, containers[i]))
      return complain(options->output,
                      "only --into writes such a file; name raw words *.bin, and a cubin *.cubin");
  struct output_file output;
  if (!open_output(&output, options))
    return false;
  unsigned flags = assembly_flags(options);
  cusass_buffer bytes = {0};
  bool done = false;
  if (options->cubin || has_extension(options->output, ".cubin")) {
    /* Only a cubin tells sm_90a from sm_90, which share their set. */
    if (options->set)
      listing->arch = cusass_parse_arch(options->set_name);
    done = cusass_assemble_cubin(listing, flags, &bytes, report);
  } else if (output.destination) {
    done = cusass_assemble_words(listing, flags, write_code, &output, report);
  } else { /* What has gone into a pipe cannot be taken back after an error. */
    done = cusass_assemble_words(listing, flags, cusass_write_to_buffer, &bytes, report);
  }
  done = print_report(report) && done && write_output(&output, &bytes);
  cusass_buffer_free(&bytes);
  return close_output(&output, done);
}

/* The output may replace the binary, since it appears whole or not at all. */
static bool assemble_into(const struct options *options, const cusass_listing *listing,
                          cusass_report *report) {
  /* This refuses a bad output before the work is done. It also stays open, so that the reader of a
   * named pipe does not see an end too early. */
  struct output_file trial;
  if (!open_output(&trial, options))
    return false;
  cusass_binary *binary = cusass_binary_open(options->into, report);
  unsigned threads = count_threads(options->threads, listing->text.size);
  cusass_workers workers = {run_tasks, &threads};
  if (binary && threads > 1)
    binary->workers = &workers;
  bool done = binary && cusass_assemble_into(listing, assembly_flags(options), binary, report) &&
              cusass_binary_save(binary, options->output, report);
  cusass_binary_free(binary);
  close_output(&trial, false);
  return print_report(report) && done;
}

int command_as(const struct options *options) {
  struct input_file input;
  if (!open_input(&input, options->arguments.items[0]))
    return EXIT_FAILURE;
  if (input.bytes.size > LARGE_LISTING_BYTES)
    widen_heap();
  struct listing_reader reader;
  cusass_report report = {0};
  listing_reader_init(&reader, options, &input);
  bool done = false;
  if (cusass_is_binary(input.bytes))
    complain(input.name, "this is a binary, not a listing; %s",
             options->into ? "the binary goes after --into" : "`cusass dis` makes a listing of it");
  else if (options->into)
    done = assemble_into(options, &reader.listing, &report);
  else
    done = assemble_new(options, &reader.listing, &report);
  close_input(&input);
  return exit_status(done);
}
