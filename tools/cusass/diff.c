/* `cusass diff`. It lists the kernels of both files, pairs them by architecture and name, and then
 * compares the pairs. A cubin stays open only from its first pair to its last. */
#include "console.h"
#include "walk.h"

#include <pthread.h>

enum { SAME = 0, DIFFERENT = 1, TROUBLE = 2, BATCH_BYTES = 256 << 10 };

/* A cubin of one file. */
struct held_cubin {
  pthread_mutex_t lock;
  size_t users; /* its kernels that are still to be compared */
  bool tried;
  cusass_buffer memory;
  cusass_cubin *cubin;
};

struct entry {
  char *name;
  cusass_arch arch;
  size_t image, index, bytes; /* in a binary */
  cusass_kernel *kernel;      /* from a listing */
  size_t place;               /* in its file's order */
  const struct entry *partner;
};

struct side {
  struct input_file input;
  cusass_binary *binary; /* NULL for a listing */
  struct held_cubin *cubins;
  ARRAY(struct entry) entries;
};

/* A run of the old file's kernels. */
struct batch {
  size_t first, end;
  uint64_t bytes;
};

struct comparison {
  struct side sides[2];
  struct output_file output;
  unsigned flags;
  ARRAY(struct batch) batches;
  bool differs;
};

/* ---- Listing the kernels -------------------------------------------------------------------- */

/* The entries travel as the walk's text, which keeps them in order. */
static void note_kernel(const struct walk *walk, const struct unit *unit, struct excerpt excerpt,
                        struct result *result) {
  (void)walk;
  struct entry entry = {.name = allocated(strdup(excerpt.summary->name)),
                        .arch = unit->image->arch,
                        .image = (size_t)(unit->image - unit->binary->images.items),
                        .index = excerpt.index,
                        .bytes = excerpt.summary->code.size};
  buffer_add(&result->text, &entry, sizeof entry);
}

static void add_entry(struct side *side, struct entry entry) {
  entry.place = side->entries.count;
  need_memory(APPEND(side->entries, entry));
}

static bool keep_entries(const struct walk *walk, const cusass_buffer *entries) {
  need_memory(!entries->failed);
  for (size_t at = 0; at < entries->size; at += sizeof(struct entry)) {
    struct entry entry;
    memcpy(&entry, entries->data + at, sizeof entry);
    add_entry(walk->state, entry);
  }
  return true;
}

static void keep_kernel(const struct walk *walk, cusass_kernel *kernel,
                        const cusass_listed *listed) {
  (void)listed;
  add_entry(walk->state, (struct entry){.name = allocated(strdup(kernel->name)),
                                        .arch = kernel->arch,
                                        .bytes = kernel->statements.count * CUSASS_WORD_BYTES,
                                        .kernel = kernel});
}

static bool read_side(struct walk *walk, struct side *side, const char *path) {
  walk->state = side;
  if (!open_input(&side->input, path))
    return false;
  if (!cusass_is_binary(side->input.bytes))
    return walk_listing(walk, &side->input);
  cusass_report report = {0};
  side->binary = cusass_binary_read(side->input.bytes, side->input.name, &report);
  if (!print_report(&report))
    return false;
  side->cubins = zeroed(side->binary->images.count, sizeof *side->cubins);
  for (size_t i = 0; i < side->binary->images.count; i++)
    pthread_mutex_init(&side->cubins[i].lock, NULL);
  return walk_binary(walk, &side->input, side->binary);
}

static void free_side(struct side *side) {
  for (size_t i = 0; i < side->entries.count; i++) {
    free(side->entries.items[i].name);
    cusass_kernel_free(side->entries.items[i].kernel);
  }
  for (size_t i = 0; side->cubins && i < side->binary->images.count; i++) {
    cusass_cubin_close(side->cubins[i].cubin);
    cusass_buffer_free(&side->cubins[i].memory);
  }
  free(side->entries.items);
  free(side->cubins);
  cusass_binary_free(side->binary);
  close_input(&side->input);
}

/* ---- Pairing them --------------------------------------------------------------------------- */

static int compare_names(const struct entry *a, const struct entry *b) {
  return a->arch.sm != b->arch.sm ? (a->arch.sm < b->arch.sm ? -1 : 1) : strcmp(a->name, b->name);
}

static int by_name_and_place(const void *left, const void *right) {
  const struct entry *a = *(struct entry *const *)left;
  const struct entry *b = *(struct entry *const *)right;
  int order = compare_names(a, b);
  return order ? order : (a->place > b->place) - (a->place < b->place);
}

static struct entry **sorted_entries(const struct side *side) {
  struct entry **sorted = (struct entry **)zeroed(side->entries.count, sizeof *sorted);
  for (size_t i = 0; i < side->entries.count; i++)
    sorted[i] = &side->entries.items[i];
  qsort((void *)sorted, side->entries.count, sizeof *sorted, by_name_and_place);
  return sorted;
}

/* Kernels that share a name pair up in their files' order. */
static void pair_entries(struct side sides[2]) {
  struct entry **old = sorted_entries(&sides[0]);
  struct entry **new = sorted_entries(&sides[1]);
  for (size_t i = 0, k = 0; i < sides[0].entries.count && k < sides[1].entries.count;) {
    int order = compare_names(old[i], new[k]);
    if (!order) {
      old[i]->partner = new[k];
      new[k]->partner = old[i];
    }
    i += order <= 0;
    k += order >= 0;
  }
  free((void *)old);
  free((void *)new);
  for (struct side *side = sides; side < sides + 2; side++)
    for (size_t i = 0; side->binary && i < side->entries.count; i++)
      side->cubins[side->entries.items[i].image].users += side->entries.items[i].partner != NULL;
}

static void cut_into_batches(struct comparison *comparison) {
  const struct side *old = &comparison->sides[0];
  struct batch batch = {0};
  while (batch.end < old->entries.count) {
    batch.bytes += old->entries.items[batch.end++].bytes;
    if (batch.bytes >= BATCH_BYTES || batch.end == old->entries.count) {
      need_memory(APPEND(comparison->batches, batch));
      batch = (struct batch){batch.end, batch.end, 0};
    }
  }
}

/* ---- Comparing the pairs -------------------------------------------------------------------- */

/* The caller frees the kernel, unless it is the entry's own. */
static cusass_kernel *fetch_kernel(const struct side *side, const struct entry *entry,
                                   cusass_report *report) {
  if (entry->kernel)
    return entry->kernel;
  struct held_cubin *held = &side->cubins[entry->image];
  cusass_span bytes;
  pthread_mutex_lock(&held->lock);
  if (!held->tried &&
      cusass_binary_unpack(side->binary, entry->image, &held->memory, &bytes, report))
    held->cubin = cusass_cubin_open(bytes, side->input.name, cusass_find_set, report);
  held->tried = true;
  pthread_mutex_unlock(&held->lock);
  cusass_kernel *kernel = held->cubin ? cusass_cubin_read(held->cubin, entry->index, report) : NULL;
  pthread_mutex_lock(&held->lock);
  if (!--held->users) {
    cusass_cubin_close(held->cubin);
    held->cubin = NULL;
    cusass_buffer_free(&held->memory);
    input_file_release(&side->input, side->binary->images.items[entry->image].stored);
  }
  pthread_mutex_unlock(&held->lock);
  return kernel;
}

static void add_heading(const struct comparison *comparison, const struct entry *entry,
                        const struct side *only_in, cusass_buffer *text) {
  bool color = comparison->flags & CUSASS_DIFF_COLOR;
  paint(text, color, "36");
  if (only_in) {
    buffer_print(text, "Only in ");
    buffer_add_printable(text, only_in->input.name, strlen(only_in->input.name));
  }
  buffer_print(text, "%s %s ", only_in ? ":" : "@@", cusass_arch_name(entry->arch).text);
  cusass_print_name(entry->name, text);
  paint(text, color, "");
  buffer_print(text, "\n");
}

static void compare_pair(const struct comparison *comparison, const struct entry *entry,
                         struct result *result) {
  cusass_kernel *old = fetch_kernel(&comparison->sides[0], entry, &result->report);
  cusass_kernel *new = fetch_kernel(&comparison->sides[1], entry->partner, &result->report);
  cusass_buffer lines = {0};
  if (old && new &&cusass_diff_kernels(old, new, comparison->flags, &lines, &result->report) &&
      lines.size) {
    add_heading(comparison, entry, NULL, &result->text);
    buffer_add(&result->text, lines.data, lines.size);
  }
  cusass_buffer_free(&lines);
  cusass_kernel_free(entry->kernel ? NULL : old);
  cusass_kernel_free(entry->partner->kernel ? NULL : new);
}

static uint64_t weigh_batch(void *state, size_t batch) {
  return ((struct comparison *)state)->batches.items[batch].bytes;
}

static void compare_batch(void *state, size_t index, size_t piece, struct result *result) {
  (void)piece;
  const struct comparison *comparison = state;
  struct batch batch = comparison->batches.items[index];
  for (size_t i = batch.first; i < batch.end; i++) {
    const struct entry *entry = &comparison->sides[0].entries.items[i];
    if (entry->partner)
      compare_pair(comparison, entry, result);
    else
      add_heading(comparison, entry, &comparison->sides[0], &result->text);
  }
}

static bool write_differences(void *state, const cusass_buffer *text) {
  struct comparison *comparison = state;
  comparison->differs |= text->size > 0;
  return write_output(&comparison->output, text);
}

static bool compare_sides(struct comparison *comparison, unsigned threads) {
  pair_entries(comparison->sides);
  cut_into_batches(comparison);
  struct stages stages = {.state = comparison,
                          .unit_count = comparison->batches.count,
                          .weigh = weigh_batch,
                          .work = compare_batch,
                          .deliver = write_differences};
  bool done = pipeline_run(&stages, threads);
  const struct side *new = &comparison->sides[1];
  cusass_buffer text = {0};
  for (size_t i = 0; i < new->entries.count; i++)
    if (!new->entries.items[i].partner)
      add_heading(comparison, &new->entries.items[i], new, &text);
  done = done && write_differences(comparison, &text);
  cusass_buffer_free(&text);
  return done;
}

int command_diff(const struct options *options) {
  struct comparison comparison = {.flags =
                                      (options->ignore_control ? CUSASS_DIFF_IGNORE_CONTROL : 0U) |
                                      (wants_color(options) ? CUSASS_DIFF_COLOR : 0U)};
  if (!open_output(&comparison.output, options))
    return TROUBLE;
  struct walk walk = {.options = options,
                      .cubins = true,
                      .needs_set = true,
                      .needs_all_sets = true,
                      .visit_kernel = note_kernel,
                      .take_kernel = keep_kernel,
                      .deliver = keep_entries};
  bool done = read_side(&walk, &comparison.sides[0], options->arguments.items[0]) &&
              read_side(&walk, &comparison.sides[1], options->arguments.items[1]) &&
              walk_check_matched(&walk) && compare_sides(&comparison, options->threads);
  done = close_output(&comparison.output, done);
  free(comparison.batches.items);
  free_side(&comparison.sides[0]);
  free_side(&comparison.sides[1]);
  return !done ? TROUBLE : comparison.differs ? DIFFERENT : SAME;
}
