/* `cusass list`. */
#include "console.h"
#include "walk.h"

#include <inttypes.h>
#include <stdio.h>

static const char COLUMNS[] = "  instructions  registers  shared  stack  barriers  parameters  ";

static void visit_image(const struct walk *walk, const struct unit *unit, struct result *result) {
  if (walk->options->json || unit->fault)
    return;
  bool color = *(const bool *)walk->state;
  cusass_buffer *text = &result->text;
  paint(text, color, "1");
  buffer_print(text, "%s", unit->image->name);
  paint(text, color, "");
  buffer_print(text, "  %s%s  %zu bytes\n", cusass_arch_name(unit->image->arch).text,
               !unit->cubin                    ? " PTX"
               : cusass_cubin_set(unit->cubin) ? ""
                                               : " (not built in)",
               unit->bytes.size);
  if (unit->kernels.count)
    buffer_print(text, "%skernel\n", COLUMNS);
}

struct stack_text {
  char text[16];
};

/* A kernel that may recurse has no known size of stack. */
static struct stack_text stack_text(const cusass_kernel_summary *kernel, const char *unknown) {
  struct stack_text stack;
  if (kernel->total_stack == UINT32_MAX)
    snprintf(stack.text, sizeof stack.text, "%s", unknown);
  else
    snprintf(stack.text, sizeof stack.text, "%" PRIu32, kernel->total_stack);
  return stack;
}

static void add_object(const struct unit *unit, struct excerpt excerpt, cusass_buffer *text) {
  const cusass_kernel_summary *kernel = excerpt.summary;
  open_kernel_object(unit, kernel->name, text);
  buffer_print(text,
               ",\"entry\":%s,\"instructions\":%zu,\"registers\":%" PRIu32 ",\"shared\":%" PRIu32
               ",\"stack\":%s,\"barriers\":%" PRIu32 ",\"parameters\":%" PRIu32
               ",\"parameter_bytes\":%" PRIu32 "}\n",
               kernel->is_entry ? "true" : "false", excerpt.end, kernel->resources.registers,
               kernel->total_shared, stack_text(kernel, "null").text, kernel->resources.barriers,
               kernel->parameter_count, kernel->parameter_bytes);
}

/* A C++ name has its symbol on a second line. */
static void add_row(struct excerpt excerpt, bool color, cusass_buffer *text) {
  const cusass_kernel_summary *kernel = excerpt.summary;
  buffer_print(text, "%14zu %10" PRIu32 " %7" PRIu32 " %6s %9" PRIu32 " %11" PRIu32 "  ",
               excerpt.end, kernel->resources.registers, kernel->total_shared,
               stack_text(kernel, "?").text, kernel->resources.barriers, kernel->parameter_count);
  if (cusass_print_name(kernel->name, text)) {
    buffer_print(text, "\n%*s", (int)strlen(COLUMNS), "");
    paint(text, color, "2");
    buffer_name(text, kernel->name);
    paint(text, color, "");
  }
  buffer_print(text, "\n");
}

static void visit_kernel(const struct walk *walk, const struct unit *unit, struct excerpt excerpt,
                         struct result *result) {
  if (walk->options->json)
    add_object(unit, excerpt, &result->text);
  else
    add_row(excerpt, *(const bool *)walk->state, &result->text);
}

int command_list(const struct options *options) {
  struct output_file output;
  bool color = wants_color(options);
  struct walk walk = {.options = options,
                      .output = &output,
                      .state = &color,
                      .cubins = true,
                      .ptx = !options->json,
                      .visit_image = visit_image,
                      .visit_kernel = visit_kernel};
  return exit_status(open_output(&output, options) && close_output(&output, walk_arguments(&walk)));
}
