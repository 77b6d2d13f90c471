#include "walk.h"

#include "console.h"

enum { PIECE_BYTES = 256 << 10, KERNEL_HEADING_BYTES = 256, MAX_NAMED_ARCHS = 32 };

/* Where a piece starts: `kernel` counts the picked ones. */
struct position {
  size_t kernel, instruction;
};

/* A unit with what only this file needs of it. */
struct open_unit {
  struct unit unit;
  bool is_picked;
  cusass_buffer memory;
  cusass_report report;
  ARRAY(struct position) pieces; /* where each starts, and where the last ends */
};

struct run {
  struct walk *walk;
  const struct input_file *input;
  ARRAY(struct open_unit) units;
};

/* ---- Picking -------------------------------------------------------------------------------- */

static bool picks_arch(const struct options *options, cusass_arch arch) {
  for (size_t i = 0; i < options->archs.count; i++)
    if (cusass_arch_selects(options->archs.items[i], arch))
      return true;
  return !options->archs.count;
}

static bool picks_name(const struct options *options, const char *name) {
  for (size_t i = 0; i < options->kernels.count; i++)
    if (cusass_name_matches(options->kernels.items[i], name))
      return true;
  return !options->kernels.count;
}

static bool picks_kernel(const struct options *options, const cusass_kernel *kernel) {
  bool picked = picks_name(options, kernel->name);
  for (size_t i = 1; !picked && i < kernel->labels.count; i++) {
    const cusass_label_place *label = &kernel->labels.items[i];
    picked = label->is_function && label->name && picks_name(options, label->name);
  }
  return picked && picks_arch(options, kernel->arch);
}

static bool picks_cubin_kernel(const struct options *options, const cusass_cubin *cubin,
                               size_t index) {
  const char *name = cusass_cubin_summary(cubin, index)->name;
  for (size_t nth = 0; name; name = cusass_cubin_function(cubin, index, nth++))
    if (picks_name(options, name))
      return true;
  return false;
}

/* Looks for the names that follow `.entry`. */
static bool picks_ptx(const struct options *options, cusass_span ptx) {
  static const char keyword[] = ".entry ";
  char *text = allocated(strndup(ptx.size ? (const char *)ptx.data : "", ptx.size));
  bool picked = false;
  for (char *at = text; !picked && (at = strstr(at, keyword));) {
    char *name = at + strlen(keyword);
    for (at = name; is_name_character(*at);)
      at++;
    char after = *at;
    *at = '\0';
    picked = picks_name(options, name);
    *at = after;
  }
  free(text);
  return picked;
}

/* ---- The pipeline's stages ------------------------------------------------------------------ */

static uint64_t weigh_unit(void *state, size_t index) {
  /* A size beyond 32 bits is refused later, and must not overflow a sum before. */
  return (uint32_t)((struct run *)state)->units.items[index].unit.image->size;
}

static size_t instruction_count(const struct unit *unit, size_t picked) {
  return cusass_cubin_summary(unit->cubin, unit->kernels.items[picked])->code.size /
         CUSASS_WORD_BYTES;
}

static void cut_into_pieces(const struct walk *walk, struct open_unit *open) {
  const struct unit *unit = &open->unit;
  size_t filled = 0;
  need_memory(APPEND(open->pieces, (struct position){0, 0}));
  for (size_t k = 0; walk->visit_kernel && k < unit->kernels.count; k++) {
    size_t count = instruction_count(unit, k);
    size_t line_bytes = walk->line_bytes;
    if (walk->options->json && walk->splits_kernels) /* Each object repeats the name. */
      line_bytes += strlen(cusass_cubin_summary(unit->cubin, unit->kernels.items[k])->name);
    size_t done = 0;
    do {
      if (filled >= PIECE_BYTES) {
        need_memory(APPEND(open->pieces, (struct position){k, done}));
        filled = 0;
      }
      size_t lines = count - done;
      if (walk->splits_kernels && lines > (PIECE_BYTES - filled) / line_bytes)
        lines = (PIECE_BYTES - filled) / line_bytes + 1;
      done += lines;
      filled += lines * line_bytes + KERNEL_HEADING_BYTES;
    } while (done < count);
  }
  need_memory(APPEND(open->pieces, (struct position){unit->kernels.count, 0}));
}

static void open_cubin(struct walk *walk, struct open_unit *open) {
  struct unit *unit = &open->unit;
  const cusass_binary *binary = unit->binary;
  cusass_buffer name = {0};
  buffer_print(&name, binary->kind == CUSASS_BINARY_CUBIN ? "%s" : "%s: %s", binary->name,
               unit->image->name);
  need_memory(!name.failed);
  unit->cubin = cusass_cubin_open(unit->bytes, name.data, cusass_find_set, &open->report);
  if (unit->cubin && cusass_cubin_arch(unit->cubin).sm != unit->image->arch.sm)
    (void)REPORT_ERROR(&open->report, whole_file(name.data),
                       "the cubin and its fatbin entry name different architectures");
  for (size_t i = 0; !open->report.errors && i < cusass_cubin_kernel_count(unit->cubin); i++)
    if (picks_cubin_kernel(walk->options, unit->cubin, i))
      need_memory(APPEND(unit->kernels, i));
  if (walk->options->lines && unit->kernels.count) {
    unit->lines = cusass_lines_read(unit->cubin, &open->report);
    walk->with_lines += unit->lines && cusass_lines_any(unit->lines);
  }
  cusass_buffer_free(&name);
}

static size_t open_unit(void *state, size_t index) {
  struct run *run = state;
  struct walk *walk = run->walk;
  struct open_unit *open = &run->units.items[index];
  struct unit *unit = &open->unit;
  size_t image = (size_t)(unit->image - unit->binary->images.items);
  bool is_cubin = unit->image->kind == CUSASS_IMAGE_CUBIN;
  if (walk->needs_set && !cusass_arch_set(unit->image->arch, NULL, NULL))
    unit->fault = "its architecture is not built in";
  else if (cusass_binary_unpack(unit->binary, image, &open->memory, &unit->bytes, &open->report) &&
           is_cubin)
    open_cubin(walk, open);
  if (open->report.errors) {
    unit->fault = "it is damaged";
    unit->kernels.count = 0;
  }
  open->is_picked = !walk->options->kernels.count || unit->kernels.count ||
                    (!is_cubin && !unit->fault && picks_ptx(walk->options, unit->bytes));
  if (open->is_picked)
    walk->matched = true;
  cut_into_pieces(walk, open);
  return open->pieces.count - 1;
}

static void close_unit(void *state, size_t index) {
  struct run *run = state;
  struct open_unit *open = &run->units.items[index];
  cusass_lines_free(open->unit.lines);
  cusass_cubin_close(open->unit.cubin);
  cusass_buffer_free(&open->memory);
  cusass_report_free(&open->report);
  free(open->unit.kernels.items);
  free(open->pieces.items);
  input_file_release(run->input, open->unit.image->stored);
}

static void visit_piece(void *state, size_t index, size_t piece, struct result *result) {
  const struct walk *walk = ((struct run *)state)->walk;
  struct open_unit *open = &((struct run *)state)->units.items[index];
  const struct unit *unit = &open->unit;
  if (!piece) {
    result->report = open->report;
    open->report = (cusass_report){0};
    if (walk->visit_image && (open->is_picked || unit->fault))
      walk->visit_image(walk, unit, result);
  }
  struct position from = open->pieces.items[piece];
  struct position to = open->pieces.items[piece + 1];
  for (size_t k = from.kernel; walk->visit_kernel && k < to.kernel + (to.instruction > 0); k++) {
    struct excerpt excerpt = {unit->kernels.items[k], k == from.kernel ? from.instruction : 0,
                              k == to.kernel ? to.instruction : instruction_count(unit, k),
                              cusass_cubin_summary(unit->cubin, unit->kernels.items[k])};
    walk->visit_kernel(walk, unit, excerpt, result);
  }
}

static bool deliver_text(void *state, const cusass_buffer *text) {
  struct walk *walk = ((struct run *)state)->walk;
  if (walk->deliver)
    return walk->deliver(walk, text);
  if (text->size && walk->heading.size) {
    write_output(walk->output, &walk->heading);
    cusass_buffer_free(&walk->heading);
  }
  return write_output(walk->output, text);
}

/* ---- Files ---------------------------------------------------------------------------------- */

struct arch_list {
  cusass_arch items[MAX_NAMED_ARCHS];
  size_t count;
};

/* Returns whether it is new. */
static bool add_arch(struct arch_list *list, cusass_arch arch) {
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i].sm == arch.sm && list->items[i].variant == arch.variant)
      return false;
  if (list->count == MAX_NAMED_ARCHS)
    return false;
  list->items[list->count++] = arch;
  return true;
}

static bool wants_kind(const struct walk *walk, const cusass_image *image) {
  return image->kind == CUSASS_IMAGE_CUBIN ? walk->cubins
                                           : walk->ptx && image->kind == CUSASS_IMAGE_PTX;
}

static bool report_nothing_picked(const struct walk *walk, const cusass_binary *binary) {
  struct arch_list seen = {0};
  cusass_buffer names = {0};
  for (size_t i = 0; i < binary->images.count; i++) {
    const cusass_image *image = &binary->images.items[i];
    if (wants_kind(walk, image) && add_arch(&seen, image->arch))
      buffer_print(&names, "%s%s", names.size ? ", " : "", cusass_arch_name(image->arch).text);
  }
  if (seen.count)
    complain(binary->name, "no %s matches --arch; the file has %s", walk->cubins ? "cubin" : "PTX",
             buffer_string(&names));
  else if (!binary->images.count)
    complain(binary->name, "the file holds no GPU code");
  else if (!walk->cubins)
    complain(binary->name, "the file holds no PTX");
  else
    complain(binary->name,
             "the file holds only PTX or other intermediate code; compile it for an sm_ target");
  cusass_buffer_free(&names);
  return false;
}

/* Names each missing architecture once. That is an error if the user asked for it, or if there is
 * nothing else. */
static bool check_sets(const struct run *run) {
  struct arch_list seen = {0};
  cusass_report missing = {0};
  bool any_known = false;
  for (size_t i = 0; i < run->units.count; i++) {
    const struct unit *unit = &run->units.items[i].unit;
    cusass_arch arch = unit->image->arch;
    if (add_arch(&seen, arch))
      any_known |= cusass_arch_set(arch, unit->binary->name, &missing) != NULL;
  }
  cusass_report report = {0};
  for (size_t i = 0; i < missing.messages.count; i++) {
    const cusass_message *message = &missing.messages.items[i];
    if (any_known && !run->walk->needs_all_sets && !run->walk->options->archs.count)
      REPORT_WARNING(&report, message->where, "%s, so its code is left out", message->text);
    else
      (void)REPORT_ERROR(&report, message->where, "%s; %s", message->text,
                         any_known ? "choose the other architectures with --arch"
                                   : "`cusass --version` lists the sets");
  }
  cusass_report_free(&missing);
  return print_report(&report);
}

bool walk_binary(struct walk *walk, const struct input_file *input, const cusass_binary *binary) {
  struct run run = {.walk = walk, .input = input};
  for (size_t i = 0; i < binary->images.count; i++) {
    const cusass_image *image = &binary->images.items[i];
    if (wants_kind(walk, image) && picks_arch(walk->options, image->arch))
      need_memory(
          APPEND(run.units, (struct open_unit){.unit = {.binary = binary, .image = image}}));
  }
  if (!run.units.count)
    return report_nothing_picked(walk, binary);
  if (binary->images.count > 1)
    input_file_release(input, input->bytes);
  progress_start(walk->options, input->name);
  struct stages stages = {&run,        run.units.count, weigh_unit,  open_unit,
                          visit_piece, close_unit,      deliver_text};
  bool done =
      (!walk->needs_set || check_sets(&run)) && pipeline_run(&stages, walk->options->threads);
  free(run.units.items);
  return done;
}

bool walk_input(struct walk *walk, const struct input_file *input) {
  cusass_report report = {0};
  cusass_binary *binary = cusass_binary_read(input->bytes, input->name, &report);
  if (!cusass_is_binary(input->bytes) && walk->options->command->run == command_dis)
    REPORT_NOTE(&report, whole_file(input->name), "`cusass dis -b SET` reads raw words");
  bool done = print_report(&report) && walk_binary(walk, input, binary);
  cusass_binary_free(binary);
  return done;
}

struct listing_run {
  struct walk *walk;
  bool has_code, has_arch; /* some kernel was read; some was for a picked architecture */
};

static bool offer_kernel(void *state, cusass_kernel *kernel, const cusass_listed *listed,
                         cusass_report *report) {
  (void)report;
  struct listing_run *run = state;
  run->has_code = true;
  run->has_arch |= picks_arch(run->walk->options, kernel->arch);
  if (picks_kernel(run->walk->options, kernel)) {
    run->walk->matched = true;
    run->walk->take_kernel(run->walk, kernel, listed);
  } else {
    cusass_kernel_free(kernel);
  }
  return true;
}

bool walk_listing(struct walk *walk, const struct input_file *input) {
  struct listing_reader reader;
  struct listing_run run = {.walk = walk};
  cusass_report report = {0};
  listing_reader_init(&reader, walk->options, input);
  bool done = cusass_read_listing(&reader.listing, offer_kernel, &run, &report);
  return print_report(&report) && done &&
         (run.has_arch || complain(input->name, run.has_code ? "no kernel matches --arch"
                                                             : "the listing holds no code"));
}

bool walk_check_matched(const struct walk *walk) {
  const struct options *options = walk->options;
  return walk->matched || !options->kernels.count ||
         complain(options->arguments.count == 1 ? options->arguments.items[0] : NULL,
                  "no kernel matches --kernel; `cusass list` shows the names, and '*part*' "
                  "matches a part of one");
}

bool walk_arguments(struct walk *walk) {
  bool done = true;
  for (size_t i = 0; i < walk->options->arguments.count && !walk->output->error; i++) {
    struct input_file input;
    if (open_input(&input, walk->options->arguments.items[i])) {
      done &= walk_input(walk, &input);
      close_input(&input);
    } else {
      done = false;
    }
  }
  return done && walk_check_matched(walk);
}

void open_kernel_object(const struct unit *unit, const char *name, cusass_buffer *text) {
  buffer_print(text, "{\"file\":");
  buffer_quote(text, unit->binary->name);
  buffer_print(text, ",\"cubin\":\"%s\",\"arch\":\"%s\",\"kernel\":", unit->image->name,
               cusass_arch_name(unit->image->arch).text);
  buffer_quote(text, name);
  cusass_buffer demangled = {0};
  if (cusass_demangle(name, &demangled)) {
    buffer_print(text, ",\"demangled\":");
    buffer_quote(text, demangled.data);
  }
  cusass_buffer_free(&demangled);
}
