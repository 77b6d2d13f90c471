/* `cusass dis`. */
#include "console.h"
#include "walk.h"

/* Estimates of the text per instruction. */
enum { TEXT_LINE_BYTES = 64, JSON_LINE_BYTES = 640, RAW_PIECE_BYTES = 256 << 10 };

/* What the printer's callbacks need to know of one kernel. */
struct view {
  const cusass_lines *lines;
  size_t kernel;
  cusass_liveness liveness;
};

static void add_demangled(void *user, const char *name, cusass_buffer *out) {
  (void)user;
  cusass_demangle(name, out);
}

static const cusass_source *source_at(const struct view *view, size_t index) {
  return view->lines ? cusass_lines_find(view->lines, view->kernel, index * CUSASS_WORD_BYTES)
                     : NULL;
}

static void add_source(void *user, size_t index, cusass_buffer *out) {
  const cusass_source *source = source_at(user, index);
  if (source && (!index || source != source_at(user, index - 1)))
    cusass_print_source(source, out);
}

static bool get_source(void *user, size_t index, const char **file, uint32_t *line) {
  const cusass_source *source = source_at(user, index);
  *file = source ? source->file : NULL;
  *line = source ? source->line : 0;
  return source;
}

static void add_live(void *user, size_t index, cusass_buffer *out) {
  cusass_print_live(&((struct view *)user)->liveness.items[index], out);
}

static cusass_print_options print_options(const struct options *options) {
  return (cusass_print_options){.style = options->json    ? CUSASS_STYLE_JSON
                                         : options->plain ? CUSASS_STYLE_PLAIN
                                                          : CUSASS_STYLE_LOSSLESS,
                                .hex = options->hex,
                                .color = wants_color(options),
                                .demangle = add_demangled,
                                .cache = thread_cache,
                                .comment_above = options->lines ? add_source : NULL,
                                .comment_beside = options->live ? add_live : NULL,
                                .source = options->lines ? get_source : NULL};
}

static void print_kernel(const struct options *options, const cusass_kernel *kernel,
                         cusass_print_options print, struct view *view, struct result *result) {
  print.user = view;
  if (!options->live || cusass_find_liveness(kernel, &view->liveness, &result->report)) {
    if (options->cfg)
      cusass_print_graph(kernel, &print, &result->text, &result->report);
    else
      cusass_print_kernel(kernel, &print, &result->text);
  }
  free(view->liveness.items);
}

/* ---- Binaries ------------------------------------------------------------------------------- */

static void visit_cubin(const struct walk *walk, const struct unit *unit, struct result *result) {
  if (walk->options->json)
    return;
  if (unit->fault)
    buffer_print(&result->text, "\n// %s is left out: %s\n", unit->image->name, unit->fault);
  bool stands_alone = unit->binary->kind == CUSASS_BINARY_CUBIN;
  if (unit->fault || walk->options->cfg || (!unit->kernels.count && !stands_alone))
    return;
  size_t count = 0;
  const cusass_constant *constants = cusass_cubin_constants(unit->cubin, &count);
  cusass_print_cubin_heading(walk->state, stands_alone ? NULL : unit->image->name,
                             cusass_arch_name(cusass_cubin_arch(unit->cubin)).text, &result->text);
  cusass_print_constants(walk->state, constants, count, &result->text);
}

static void visit_kernel(const struct walk *walk, const struct unit *unit, struct excerpt excerpt,
                         struct result *result) {
  struct view view = {.lines = unit->lines, .kernel = excerpt.index};
  cusass_print_options print = *(const cusass_print_options *)walk->state;
  print.cubin = unit->image->name;
  if (walk->splits_kernels) {
    print.user = &view;
    cusass_printer *printer = allocated(
        cusass_printer_of_code(cusass_cubin_set(unit->cubin), excerpt.summary->code,
                               excerpt.summary->name, cusass_cubin_arch(unit->cubin), &print));
    cusass_print_range(printer, excerpt.first, excerpt.end, &result->text);
    cusass_printer_free(printer);
    return;
  }
  cusass_kernel *kernel = cusass_cubin_read(unit->cubin, excerpt.index, &result->report);
  if (kernel)
    print_kernel(walk->options, kernel, print, &view, result);
  cusass_kernel_free(kernel);
}

static bool dis_binary(const struct options *options, const struct input_file *input,
                       struct output_file *output) {
  cusass_print_options print = print_options(options);
  struct walk walk = {.options = options,
                      .output = output,
                      .state = &print,
                      .cubins = true,
                      .needs_set = true,
                      .line_bytes = options->json ? JSON_LINE_BYTES : TEXT_LINE_BYTES,
                      /* These styles need only the words. */
                      .splits_kernels =
                          (options->plain || options->json) && !options->live && !options->cfg,
                      .visit_image = visit_cubin,
                      .visit_kernel = visit_kernel};
  if (!options->cfg)
    cusass_print_file_heading(&print, &walk.heading);
  bool done = walk_input(&walk, input) && walk_check_matched(&walk);
  cusass_buffer_free(&walk.heading);
  cusass_report report = {0};
  if (done && options->lines && !walk.with_lines)
    REPORT_WARNING(&report, whole_file(input->name),
                   "this code has no line table; compile it with -lineinfo");
  return print_report(&report) && done;
}

/* ---- Raw words ------------------------------------------------------------------------------ */

struct raw_job {
  const struct input_file *input;
  struct output_file *output;
  cusass_printer *printer;
  size_t count, piece_lines;
  size_t written_lines, released_bytes;
};

static uint64_t weigh_piece(void *state, size_t piece) {
  const struct raw_job *job = state;
  size_t rest = job->count - piece * job->piece_lines;
  return (rest < job->piece_lines ? rest : job->piece_lines) * CUSASS_WORD_BYTES;
}

static void print_piece(void *state, size_t piece, size_t part, struct result *result) {
  (void)part;
  const struct raw_job *job = state;
  size_t first = piece * job->piece_lines;
  cusass_print_range(job->printer, first, first + weigh_piece(state, piece) / CUSASS_WORD_BYTES,
                     &result->text);
}

static bool write_piece(void *state, const cusass_buffer *text) {
  struct raw_job *job = state;
  job->written_lines += job->piece_lines;
  release_input(job->input, &job->released_bytes, job->written_lines * CUSASS_WORD_BYTES);
  return write_output(job->output, text);
}

/* For the views that follow the flow, the words count as one kernel. */
static bool dis_raw_kernel(const struct options *options, const struct input_file *input,
                           struct output_file *output) {
  cusass_kernel *kernel = allocated(cusass_kernel_new(
      options->cfg ? "code" : "", cusass_parse_arch(options->set_name), options->set));
  for (size_t at = 0; at < input->bytes.size; at += CUSASS_WORD_BYTES)
    need_memory(cusass_kernel_append(
        kernel, (cusass_statement){.word = cusass_load(input->bytes.data + at)}));
  struct result result = {0};
  if (cusass_kernel_resolve(kernel, &result.report))
    print_kernel(options, kernel, print_options(options), &(struct view){0}, &result);
  bool done = print_report(&result.report) && write_output(output, &result.text);
  cusass_buffer_free(&result.text);
  cusass_kernel_free(kernel);
  return done;
}

static bool dis_raw(const struct options *options, const struct input_file *input,
                    struct output_file *output) {
  if (cusass_is_binary(input->bytes))
    return complain(input->name, "this is %s, not raw words; leave out -b, or choose with --arch",
                    cusass_is_cubin(input->bytes) ? "a cubin" : "a fatbin or a host file");
  if (input->bytes.size % CUSASS_WORD_BYTES)
    return complain(input->name, "its %zu bytes are no whole number of 16-byte words",
                    input->bytes.size);
  cusass_print_options print = print_options(options);
  cusass_buffer heading = {0};
  if (!options->cfg && print.style == CUSASS_STYLE_LOSSLESS) {
    cusass_print_file_heading(&print, &heading);
    cusass_print_cubin_heading(&print, NULL, cusass_set_name(options->set), &heading);
  }
  write_output(output, &heading);
  cusass_buffer_free(&heading);
  if (options->live || options->cfg)
    return dis_raw_kernel(options, input, output);
  struct raw_job job = {.input = input,
                        .output = output,
                        .printer = allocated(cusass_printer_of_code(
                            options->set, input->bytes, NULL, (cusass_arch){0}, &print)),
                        .count = input->bytes.size / CUSASS_WORD_BYTES,
                        .piece_lines = (size_t)RAW_PIECE_BYTES /
                                       (size_t)(options->json ? JSON_LINE_BYTES : TEXT_LINE_BYTES)};
  struct stages stages = {.state = &job,
                          .unit_count = (job.count + job.piece_lines - 1) / job.piece_lines,
                          .weigh = weigh_piece,
                          .work = print_piece,
                          .deliver = write_piece};
  progress_start(options, input->name);
  bool done = pipeline_run(&stages, options->threads);
  cusass_printer_free(job.printer);
  return done;
}

int command_dis(const struct options *options) {
  struct input_file input;
  struct output_file output;
  if (!open_input(&input, options->arguments.items[0]))
    return EXIT_FAILURE;
  bool done =
      open_output(&output, options) &&
      close_output(&output, (options->set ? dis_raw : dis_binary)(options, &input, &output));
  close_input(&input);
  return exit_status(done);
}
