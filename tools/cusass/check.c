/* `cusass check`. The findings are its output; only trouble with a file goes to standard error. */
#include "console.h"
#include "walk.h"

#include <inttypes.h>

enum { WORK_PER_INSTRUCTION = 64 };

struct tally {
  bool color;
  _Atomic size_t kernels, errors, warnings;
};

/* Where a kernel lies. `cubin` may be NULL. */
struct origin {
  const char *file, *cubin;
};

static void add_object(struct origin origin, const cusass_kernel *kernel,
                       const cusass_message *finding, cusass_buffer *text) {
  buffer_print(text, "{\"file\":");
  buffer_quote(text,
               finding->where.line && finding->where.file ? finding->where.file : origin.file);
  if (finding->where.line)
    buffer_print(text, ",\"line\":%zu", finding->where.line);
  if (origin.cubin) {
    buffer_print(text, ",\"cubin\":");
    buffer_quote(text, origin.cubin);
  }
  buffer_print(text, ",\"arch\":\"%s\",\"kernel\":", cusass_arch_name(kernel->arch).text);
  buffer_quote(text, kernel->name);
  buffer_print(text,
               ",\"address\":%" PRIu64 ",\"severity\":\"%s\",\"message\":", finding->where.address,
               finding->severity == CUSASS_SEVERITY_ERROR ? "error" : "warning");
  buffer_quote(text, finding->text);
  buffer_print(text, "}\n");
}

/* A C++ name is spelled out once, above the kernel's findings. */
static void add_lines(struct origin origin, const cusass_kernel *kernel,
                      const cusass_report *findings, bool color, cusass_buffer *text) {
  cusass_buffer demangled = {0};
  if (findings->messages.count && cusass_demangle(kernel->name, &demangled)) {
    buffer_print(text, "In ");
    buffer_add_printable(text, demangled.data, demangled.size);
    buffer_print(text, ":\n");
  }
  cusass_buffer_free(&demangled);
  for (size_t i = 0; i < findings->messages.count; i++) {
    cusass_message finding = findings->messages.items[i];
    if (!finding.where.line)
      finding.where.file = origin.cubin ? origin.cubin : origin.file;
    paint(text, color, finding.severity == CUSASS_SEVERITY_ERROR ? "31" : "33");
    add_message(&finding, text);
    paint(text, color, "");
  }
}

static void check_kernel(const struct walk *walk, struct origin origin, const cusass_kernel *kernel,
                         cusass_buffer *text) {
  struct tally *tally = walk->state;
  cusass_report findings = {0};
  cusass_check(kernel, &findings);
  need_memory(findings.errors <= findings.messages.count);
  tally->kernels++;
  tally->errors += findings.errors;
  tally->warnings += findings.messages.count - findings.errors;
  for (size_t i = 0; walk->options->json && i < findings.messages.count; i++)
    add_object(origin, kernel, &findings.messages.items[i], text);
  if (!walk->options->json)
    add_lines(origin, kernel, &findings, tally->color, text);
  cusass_report_free(&findings);
}

static void visit_kernel(const struct walk *walk, const struct unit *unit, struct excerpt excerpt,
                         struct result *result) {
  bool stands_alone = unit->binary->kind == CUSASS_BINARY_CUBIN;
  struct origin origin = {unit->binary->name,
                          stands_alone && !walk->options->json ? NULL : unit->image->name};
  cusass_kernel *kernel = cusass_cubin_read(unit->cubin, excerpt.index, &result->report);
  if (kernel)
    check_kernel(walk, origin, kernel, &result->text);
  cusass_kernel_free(kernel);
}

static void take_kernel(const struct walk *walk, cusass_kernel *kernel,
                        const cusass_listed *listed) {
  cusass_buffer text = {0};
  check_kernel(walk, (struct origin){listed->where.file, listed->cubin}, kernel, &text);
  write_output(walk->output, &text);
  cusass_buffer_free(&text);
  cusass_kernel_free(kernel);
}

static bool check_file(struct walk *walk, const char *path) {
  struct input_file input;
  if (!open_input(&input, path))
    return false;
  bool done = (cusass_is_binary(input.bytes) ? walk_input : walk_listing)(walk, &input);
  close_input(&input);
  return done;
}

static const char *plural(size_t count) {
  return count == 1 ? "" : "s";
}

int command_check(const struct options *options) {
  struct output_file output;
  if (!open_output(&output, options))
    return EXIT_FAILURE;
  struct tally tally = {.color = wants_color(options)};
  struct walk walk = {.options = options,
                      .output = &output,
                      .state = &tally,
                      .cubins = true,
                      .needs_set = true,
                      .line_bytes = WORK_PER_INSTRUCTION,
                      .visit_kernel = visit_kernel,
                      .take_kernel = take_kernel};
  bool done = true;
  for (size_t i = 0; i < options->arguments.count; i++)
    done &= check_file(&walk, options->arguments.items[i]);
  done = done && walk_check_matched(&walk);
  cusass_buffer text = {0};
  if (done && !options->json)
    buffer_print(&text, "%zu kernel%s checked: %zu error%s, %zu warning%s\n", (size_t)tally.kernels,
                 plural(tally.kernels), (size_t)tally.errors, plural(tally.errors),
                 (size_t)tally.warnings, plural(tally.warnings));
  write_output(&output, &text);
  cusass_buffer_free(&text);
  return exit_status(close_output(&output, done) && !tally.errors);
}
