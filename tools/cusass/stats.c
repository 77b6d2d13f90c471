/* `cusass stats`. */
#include "console.h"
#include "walk.h"

#include <inttypes.h>
#include <pthread.h>

enum { WORK_PER_INSTRUCTION = 4, SHOWN_SPILLERS = 10 };

/* A kernel that loads or stores local memory. */
struct spiller {
  uint64_t spills, loads, stores;
  uint32_t stack;
  char *name; /* its cubin's and its own, as they are printed */
};

struct totals {
  bool color;
  pthread_mutex_t lock;
  cusass_stats stats;
  size_t spiller_count;
  ARRAY(struct spiller) spillers; /* the worst, in order */
};

static void add_kernel_name(const struct unit *unit, const char *name, cusass_buffer *text) {
  buffer_print(text, "%s  ", unit->image->name);
  cusass_print_name(name, text);
}

static bool is_worse(const struct spiller *a, const struct spiller *b) {
  if (a->spills != b->spills)
    return a->spills > b->spills;
  if (a->loads + a->stores != b->loads + b->stores)
    return a->loads + a->stores > b->loads + b->stores;
  return strcmp(a->name, b->name) < 0;
}

static void rank_spiller(struct totals *totals, struct spiller spiller) {
  totals->spiller_count++;
  need_memory(APPEND(totals->spillers, spiller));
  struct spiller *ranked = totals->spillers.items;
  size_t at = totals->spillers.count - 1;
  for (; at && is_worse(&spiller, &ranked[at - 1]); at--)
    ranked[at] = ranked[at - 1];
  ranked[at] = spiller;
  if (totals->spillers.count > SHOWN_SPILLERS)
    free(ranked[--totals->spillers.count].name);
}

static void add_to_totals(struct totals *totals, const struct unit *unit,
                          const cusass_kernel_summary *kernel, const cusass_stats *stats) {
  cusass_buffer name = {0};
  if (stats->local_loads || stats->local_stores)
    add_kernel_name(unit, kernel->name, &name);
  pthread_mutex_lock(&totals->lock);
  need_memory(cusass_stats_add(&totals->stats, stats) && !name.failed);
  if (name.size)
    rank_spiller(totals, (struct spiller){stats->spills, stats->local_loads, stats->local_stores,
                                          kernel->resources.stack, name.data});
  pthread_mutex_unlock(&totals->lock);
}

static void add_members(const cusass_stats *stats, cusass_buffer *text) {
  buffer_print(text,
               ",\"instructions\":%" PRIu64 ",\"undecoded\":%" PRIu64 ",\"spills\":%" PRIu64
               ",\"local_loads\":%" PRIu64 ",\"local_stores\":%" PRIu64 ",\"categories\":{",
               stats->instructions, stats->undecoded, stats->spills, stats->local_loads,
               stats->local_stores);
  const char *comma = "";
  for (unsigned i = 0; i < CUSASS_CATEGORIES; i++) {
    if (stats->categories[i]) {
      buffer_print(text, "%s\"%s\":%" PRIu64, comma, cusass_category_name((cusass_category)i),
                   stats->categories[i]);
      comma = ",";
    }
  }
  buffer_print(text, "},\"mnemonics\":{");
  for (size_t i = 0; i < stats->mnemonics.count; i++)
    buffer_print(text, "%s\"%s\":%" PRIu64, i ? "," : "", stats->mnemonics.items[i].mnemonic,
                 stats->mnemonics.items[i].instructions);
  buffer_print(text, "}}\n");
}

static void visit_kernel(const struct walk *walk, const struct unit *unit, struct excerpt excerpt,
                         struct result *result) {
  const struct options *options = walk->options;
  struct totals *totals = walk->state;
  cusass_buffer *text = &result->text;
  size_t uses = cusass_count_uses(cusass_cubin_set(unit->cubin), excerpt.summary->code,
                                  options->uses.items, options->uses.count);
  if (options->uses.count && !uses)
    return;
  if (uses && !options->json) {
    buffer_print(text, "%8zu  ", uses);
    add_kernel_name(unit, excerpt.summary->name, text);
    buffer_print(text, "\n");
    return;
  }
  cusass_stats stats = {0};
  if (!cusass_count_kernel(unit->cubin, excerpt.index, &stats, &result->report)) {
    /* The report has the cause. */
  } else if (options->json) {
    open_kernel_object(unit, excerpt.summary->name, text);
    if (uses)
      buffer_print(text, ",\"uses\":%zu", uses);
    add_members(&stats, text);
  } else {
    add_to_totals(totals, unit, excerpt.summary, &stats);
  }
  cusass_stats_free(&stats);
}

/* ---- The summary ---------------------------------------------------------------------------- */

static int by_falling_count(const void *left, const void *right) {
  const cusass_mnemonic_count *a = left;
  const cusass_mnemonic_count *b = right;
  if (a->instructions != b->instructions)
    return a->instructions > b->instructions ? -1 : 1;
  return strcmp(a->mnemonic, b->mnemonic);
}

static void add_title(const struct totals *totals, const char *title, cusass_buffer *text) {
  buffer_print(text, "\n");
  paint(text, totals->color, "1");
  buffer_print(text, "%s", title);
  paint(text, totals->color, "");
  buffer_print(text, "\n");
}

/* Sorts the rows. A row without kernels leaves that column out. */
static void add_table(cusass_mnemonic_count *rows, size_t count, uint64_t total,
                      cusass_buffer *text) {
  if (count)
    qsort(rows, count, sizeof *rows, by_falling_count);
  for (size_t i = 0; i < count && rows[i].instructions; i++) {
    buffer_print(text, "%-16s %12" PRIu64 " %6.2f%%", rows[i].mnemonic, rows[i].instructions,
                 100.0 * (double)rows[i].instructions / (double)total);
    buffer_print(text, rows[i].kernels ? " %8" PRIu64 "\n" : "\n", rows[i].kernels);
  }
}

static void add_summary(struct totals *totals, cusass_buffer *text) {
  cusass_stats *stats = &totals->stats;
  buffer_print(text, "%" PRIu64 " kernel%s, %" PRIu64 " instructions", stats->kernels,
               stats->kernels == 1 ? "" : "s", stats->instructions);
  buffer_print(text, stats->undecoded ? ", of which %" PRIu64 " do not decode\n" : "\n",
               stats->undecoded);
  cusass_mnemonic_count categories[CUSASS_CATEGORIES];
  for (unsigned i = 0; i < CUSASS_CATEGORIES; i++)
    categories[i] =
        (cusass_mnemonic_count){cusass_category_name((cusass_category)i), stats->categories[i], 0};
  add_title(totals, "category         instructions   share", text);
  add_table(categories, CUSASS_CATEGORIES, stats->instructions, text);
  add_title(totals, "mnemonic         instructions   share  kernels", text);
  add_table(stats->mnemonics.items, stats->mnemonics.count, stats->instructions, text);
  buffer_print(text,
               "\n%zu kernel%s local memory: %" PRIu64 " loads and %" PRIu64
               " stores, of which %" PRIu64 " are marked as spills\n",
               totals->spiller_count, totals->spiller_count == 1 ? " uses" : "s use",
               stats->local_loads, stats->local_stores, stats->spills);
  if (totals->spillers.count)
    add_title(totals, "  spills   loads  stores   stack  cubin and kernel", text);
  for (size_t i = 0; i < totals->spillers.count; i++) {
    const struct spiller *row = &totals->spillers.items[i];
    buffer_print(text, "%8" PRIu64 " %7" PRIu64 " %7" PRIu64 " %7" PRIu32 "  %s\n", row->spills,
                 row->loads, row->stores, row->stack, row->name);
  }
  if (totals->spiller_count > totals->spillers.count)
    buffer_print(text, "and %zu more, which --json shows\n",
                 totals->spiller_count - totals->spillers.count);
}

/* A pattern that fits no form at all is a slip, and its empty answer would mislead. */
static bool check_patterns(const struct options *options) {
  for (size_t i = 0; i < options->uses.count; i++) {
    bool known = false;
    for (const cusass_set *const *set = cusass_sets; *set && !known; set++)
      known = cusass_set_has_mnemonic(*set, options->uses.items[i]);
    if (!known)
      return complain(NULL, "no mnemonic matches '%s'; `cusass forms` lists them",
                      options->uses.items[i]);
  }
  return true;
}

int command_stats(const struct options *options) {
  struct output_file output;
  if (!check_patterns(options) || !open_output(&output, options))
    return EXIT_FAILURE;
  struct totals totals = {.color = wants_color(options), .lock = PTHREAD_MUTEX_INITIALIZER};
  struct walk walk = {.options = options,
                      .output = &output,
                      .state = &totals,
                      .cubins = true,
                      .needs_set = true,
                      .line_bytes = WORK_PER_INSTRUCTION,
                      .visit_kernel = visit_kernel};
  bool done = walk_arguments(&walk);
  cusass_buffer text = {0};
  if (done && !options->json && !options->uses.count)
    add_summary(&totals, &text);
  write_output(&output, &text);
  cusass_buffer_free(&text);
  for (size_t i = 0; i < totals.spillers.count; i++)
    free(totals.spillers.items[i].name);
  free(totals.spillers.items);
  cusass_stats_free(&totals.stats);
  return exit_status(close_output(&output, done));
}
