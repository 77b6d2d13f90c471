/* `cusass dis`. A unit of the pipeline is a cubin, or a whole file of raw words. */
#include "listing.h"
#include "pipeline.h"
#include "print.h"
#include "selection.h"

#include <stdlib.h>

enum {
  PIECE_BYTES = 256 << 10,
  TEXT_LINE_BYTES = 64, /* both are estimates */
  JSON_LINE_BYTES = 640,
  WORTH_A_THREAD = 128 << 10 /* bytes of input */
};

struct position {
  size_t kernel, instruction;
};

struct unit {
  const struct image *image; /* NULL for raw words */
  const cusass_set *set;
  const struct branch_filter *filter;
  const char *fault;
  size_t kernel_count;
  /* While it is open: */
  struct unpacked unpacked;
  unsigned char **marks;         /* by kernel, for a lossless listing */
  ARRAY(struct position) pieces; /* where each starts, and the last ends */
};

struct job {
  struct selection selection;
  enum style style;
  struct unit *units;
  ARRAY(struct branch_filter *) filters; /* one for each set in use */
};

static uint64_t weigh_unit(void *state, size_t index) {
  const struct image *image = ((struct job *)state)->units[index].image;
  return image && image->size <= MAX_CUBIN_BYTES ? image->size : 0;
}

static void cut_into_pieces(struct unit *unit, enum style style) {
  size_t filled = 0;
  APPEND(unit->pieces, (struct position){0, 0});
  for (size_t k = 0; k < unit->kernel_count; k++) {
    const struct kernel *kernel = &unit->unpacked.cubin.kernels.items[k];
    size_t name_bytes = strlen(kernel->name);
    size_t line_bytes = style == STYLE_JSON ? JSON_LINE_BYTES + name_bytes : TEXT_LINE_BYTES;
    filled += name_bytes + TEXT_LINE_BYTES;
    size_t done = 0;
    while (done < kernel->count) {
      if (filled + line_bytes > PIECE_BYTES) {
        APPEND(unit->pieces, (struct position){k, done});
        filled = 0;
      }
      size_t lines = (PIECE_BYTES - filled) / line_bytes;
      lines = lines < kernel->count - done ? lines : kernel->count - done;
      done += lines;
      filled += lines * line_bytes;
    }
  }
  APPEND(unit->pieces, (struct position){unit->kernel_count, 0});
}

static size_t open_unit(void *state, size_t index) {
  struct job *job = state;
  struct unit *unit = &job->units[index];
  struct cubin *cubin = &unit->unpacked.cubin;
  struct span raw = job->selection.input.bytes;
  if (!unit->image)
    APPEND(cubin->kernels, (struct kernel){"", raw.data, raw.size / CUSASS_WORD_BYTES, 0});
  else if (unit->set)
    unit->fault = selection_open_image(&job->selection, unit->image, &unit->unpacked);
  unit->kernel_count = cubin->kernels.count;
  if (job->style == STYLE_LOSSLESS) {
    unit->marks = zeroed(unit->kernel_count, sizeof *unit->marks);
    for (size_t k = 0; k < unit->kernel_count; k++)
      unit->marks[k] = mark_branches(unit->filter, &cubin->kernels.items[k]);
  }
  cut_into_pieces(unit, job->style);
  return unit->pieces.count - 1;
}

static void close_unit(void *state, size_t index) {
  struct unit *unit = &((struct job *)state)->units[index];
  for (size_t k = 0; unit->marks && k < unit->kernel_count; k++)
    free(unit->marks[k]);
  free(unit->marks);
  free(unit->pieces.items);
  image_close(&unit->unpacked);
}

static void print_unit_heading(const struct job *job, const struct unit *unit,
                               struct buffer *text) {
  const struct image *image = unit->image;
  if (!image) {
    if (job->style == STYLE_LOSSLESS)
      buffer_print(text, ".arch %s\n", cusass_set_name(unit->set));
  } else if (!unit->set || unit->fault) {
    buffer_print(text, "\n// %s is left out: %s\n", image_name(&job->selection, image).text,
                 unit->fault ? unit->fault : "its architecture is not built in");
  } else if (unit->kernel_count) {
    if (image->number)
      buffer_print(text, "\n.cubin %s\n", image_name(&job->selection, image).text);
    buffer_print(text, ".arch %s\n", arch_name(unit->unpacked.cubin.arch).text);
  }
}

static void print_objects(const struct job *job, const struct unit *unit,
                          const struct excerpt *excerpt, struct buffer *text) {
  struct buffer opening = {0};
  if (unit->image) {
    buffer_print(&opening, "{\"cubin\":\"%s\",\"arch\":\"%s\",\"kernel\":",
                 image_name(&job->selection, unit->image).text,
                 arch_name(unit->unpacked.cubin.arch).text);
    buffer_quote(&opening, excerpt->kernel->name);
    buffer_print(&opening, ",");
  } else {
    buffer_print(&opening, "{\"arch\":\"%s\",", cusass_set_name(unit->set));
  }
  print_json(excerpt, &opening, text);
  free(opening.data);
}

static void print_piece(void *state, size_t index, size_t piece, struct buffer *text) {
  const struct job *job = state;
  const struct unit *unit = &job->units[index];
  struct position from = unit->pieces.items[piece];
  struct position to = unit->pieces.items[piece + 1];
  if (!piece && job->style != STYLE_JSON)
    print_unit_heading(job, unit, text);
  for (size_t k = from.kernel; k < to.kernel + (to.instruction > 0); k++) {
    const struct kernel *kernel = &unit->unpacked.cubin.kernels.items[k];
    struct excerpt excerpt = {unit->set, kernel, k == from.kernel ? from.instruction : 0,
                              k == to.kernel ? to.instruction : kernel->count};
    if (unit->image && !excerpt.first && job->style != STYLE_JSON) {
      buffer_print(text, "\n.kernel ");
      buffer_name(text, kernel->name);
      buffer_print(text, "\n");
    }
    if (job->style == STYLE_LOSSLESS)
      print_lossless(&excerpt, unit->marks[k], text);
    else if (job->style == STYLE_PLAIN)
      print_plain(&excerpt, text);
    else
      print_objects(job, unit, &excerpt, text);
  }
}

/* Names each missing architecture once. That is an error if the user asked for it, or if there is
 * nothing else. */
static bool check_archs(const struct job *job, size_t unit_count) {
  bool named[256] = {false};
  bool any_known = false;
  for (size_t i = 0; i < unit_count; i++)
    any_known |= job->units[i].set != NULL;
  bool tolerable = any_known && !job->selection.options->archs.count;
  bool all_known = true;
  for (size_t i = 0; i < unit_count; i++) {
    const struct unit *unit = &job->units[i];
    if (unit->set || named[unit->image->arch.sm % LENGTH_OF(named)])
      continue;
    named[unit->image->arch.sm % LENGTH_OF(named)] = true;
    all_known = false;
    struct place place = whole_file(job->selection.input.name);
    struct arch_name name = arch_name(unit->image->arch);
    if (tolerable)
      report_warning(place, "%s is not built in, so its code is left out", name.text);
    else
      report_error(place, "%s is not built in; `cusass --version` lists the sets", name.text);
  }
  return all_known || tolerable;
}

static bool check_units(const struct job *job, size_t unit_count) {
  bool sound = true;
  size_t kernels = 0;
  for (size_t i = 0; i < unit_count; i++) {
    kernels += job->units[i].kernel_count;
    if (job->units[i].fault)
      sound = report_image(&job->selection, job->units[i].image, job->units[i].fault);
  }
  return sound &&
         (kernels || !job->selection.options->kernels.count || report_no_kernel(&job->selection));
}

static bool check_raw(const struct input *input) {
  struct place place = whole_file(input->name);
  if (input->bytes.size % CUSASS_WORD_BYTES == 0)
    return true;
  report_error(place, "its %zu bytes are no whole number of 16-byte words", input->bytes.size);
  if (is_cubin(input->bytes))
    report_note(place, "this is a cubin; leave out -b");
  return false;
}

static bool print_units(struct job *job, size_t unit_count) {
  static const char heading[] = LISTING_HEADING "\n";
  const struct options *options = job->selection.options;
  const struct input *input = &job->selection.input;
  struct output output;
  if (!output_open(&output, options->output ? options->output : "-", input))
    return false;
  if (job->style == STYLE_LOSSLESS)
    output_write(&output, heading, sizeof heading - 1);
  struct stages stages = {job, unit_count, weigh_unit, open_unit, print_piece, close_unit};
  bool small = input->bytes.size < WORTH_A_THREAD && !options->threads;
  pipeline_run(&stages, small ? 1 : options->threads, &output);
  return output_close(&output, !output.failed && check_units(job, unit_count));
}

static const struct branch_filter *filter_for(struct job *job, const cusass_set *set) {
  for (size_t i = 0; i < job->filters.count; i++)
    if (job->filters.items[i]->set == set)
      return job->filters.items[i];
  struct branch_filter *filter = zeroed(1, sizeof *filter);
  build_branch_filter(filter, set);
  APPEND(job->filters, filter);
  return filter;
}

bool command_dis(const struct options *options) {
  struct job job = {.style = options->style};
  if (!selection_open(&job.selection, options))
    return false;
  const struct container *container = &job.selection.container;
  size_t unit_count = options->set ? 1 : container->images.count;
  job.units = zeroed(unit_count, sizeof *job.units);
  job.units[0].set = options->set;
  for (size_t i = 0; i < container->images.count; i++) {
    job.units[i].image = &container->images.items[i];
    job.units[i].set = arch_set(container->images.items[i].arch);
  }
  for (struct unit *unit = job.units; unit < job.units + unit_count; unit++)
    if (unit->set && job.style == STYLE_LOSSLESS)
      unit->filter = filter_for(&job, unit->set);
  bool done = (options->set ? check_raw(&job.selection.input) : check_archs(&job, unit_count)) &&
              print_units(&job, unit_count);
  for (size_t i = 0; i < job.filters.count; i++)
    free(job.filters.items[i]);
  free(job.filters.items);
  free(job.units);
  selection_close(&job.selection);
  return done;
}
