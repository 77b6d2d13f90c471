#include "patch.h"

#include <ctype.h>
#include <stdlib.h>

enum { MAX_SHOWN_NAME = 200 };

/* A linked cubin may hold several private functions of one name. A listing then has them all, in
 * the cubin's order. */
struct candidate {
  const struct kernel *kernel;
  size_t namesakes, taken; /* in the first of a name */
};

static int compare_candidates(const void *left, const void *right) {
  const struct kernel *a = ((const struct candidate *)left)->kernel;
  const struct kernel *b = ((const struct candidate *)right)->kernel;
  int order = strcmp(a->name, b->name);
  return order ? order : (a > b) - (a < b);
}

static void sort_kernels(struct patch *patch) {
  size_t count = patch->cubin.kernels.count;
  struct candidate *candidates = patch->candidates = zeroed(count, sizeof *candidates);
  for (size_t i = 0; i < count; i++)
    candidates[i].kernel = &patch->cubin.kernels.items[i];
  qsort(candidates, count, sizeof *candidates, compare_candidates);
  for (size_t i = 0, first = 0; i < count; i++) {
    if (strcmp(candidates[i].kernel->name, candidates[first].kernel->name) != 0)
      first = i;
    candidates[first].namesakes++;
  }
}

static struct candidate *find_candidate(const struct patch *patch, const char *name) {
  size_t low = 0;
  for (size_t high = patch->cubin.kernels.count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (strcmp(patch->candidates[middle].kernel->name, name) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low < patch->cubin.kernels.count && !strcmp(patch->candidates[low].kernel->name, name)
             ? &patch->candidates[low]
             : NULL;
}

/* NVIDIA's listings tell namesakes apart as name, name__1 and so on. */
static struct candidate *find_renamed(const struct patch *patch, char *name) {
  char *end = name + strlen(name);
  char *digits = end;
  while (digits > name && isdigit((unsigned char)digits[-1]))
    digits--;
  if (digits == end || digits - name < 2 || memcmp(digits - 2, "__", 2) != 0)
    return NULL;
  digits[-2] = '\0';
  struct candidate *first = find_candidate(patch, name);
  digits[-2] = '_';
  return first && first->namesakes > 1 ? first : NULL;
}

cusass_word operation_of(cusass_word word) {
  cusass_set_reuse(&word, 0);
  cusass_set_control(&word, (cusass_control){0});
  return word;
}

bool operation_changed(const struct edit *edit, size_t index) {
  cusass_word before = operation_of(kernel_word(&edit->before, index));
  cusass_word after = operation_of(kernel_word(&edit->after, index));
  return before.lo != after.lo || before.hi != after.hi;
}

/* Quotes a name for a message. The text lasts as long as `text`. */
static const char *shown(struct buffer *text, const char *name) {
  buffer_name(text, name);
  if (text->size > MAX_SHOWN_NAME)
    buffer_keep(text, PUT(text->data + MAX_SHOWN_NAME - 3, "..."));
  return buffer_string(text);
}

static const struct kernel *claim_kernel(struct patch *patch, struct block *block) {
  struct place place = block->place;
  const char *name = buffer_string(&block->name);
  struct candidate *first = find_candidate(patch, name);
  first = first ? first : find_renamed(patch, block->name.data);
  const struct kernel *kernel = NULL;
  struct buffer text = {0};
  if (!block->named)
    block_complain(block, place.line, place.column,
                   "these instructions belong to no kernel; put `.kernel NAME` above them");
  else if (!first)
    block_complain(block, place.line, place.column, "%s has no kernel %s", patch->file,
                   shown(&text, name));
  else if (first->taken == first->namesakes)
    block_complain(block, place.line, place.column, "kernel %s is listed twice",
                   shown(&text, name));
  else
    kernel = first[first->taken++].kernel;
  if (kernel && kernel->count != block->count) {
    block_complain(block, place.line, place.column,
                   "kernel %s has %zu instructions here and %zu in the cubin; its size cannot "
                   "change, so add or remove padding at its end",
                   shown(&text, name), block->count, kernel->count);
    kernel = NULL;
  }
  free(text.data);
  return kernel;
}

static bool take_kernel(void *state, struct block *block) {
  struct patch *patch = state;
  const struct kernel *kernel = claim_kernel(patch, block);
  if (!kernel)
    return false;
  struct edit edit = {patch, block, *kernel, *kernel};
  edit.after.code = (const unsigned char *)block->code.data;
  bool changed = memcmp(kernel->code, block->code.data, block->code.size) != 0;
  if (changed || block->expressions.count)
    records_read(&patch->records, &patch->cubin);
  check_expressions(&edit);
  if (!changed)
    return !block->complaints.count;
  patch->changed = true;
  check_moves(&edit);
  check_registers(&edit);
  memcpy(patch->result.data + (kernel->code - patch->cubin.bytes.data), block->code.data,
         block->code.size);
  return !block->complaints.count;
}

bool patch_open(struct patch *patch, const char *file, struct span bytes) {
  *patch = (struct patch){.file = file};
  if (!is_cubin(bytes))
    return report_error(whole_file(file), "not a cubin; `cusass extract` writes the cubins that "
                                          "a fatbin, object or library holds");
  const char *fault = cubin_open(&patch->cubin, bytes);
  if (fault)
    return report_error(whole_file(file), "%s", fault);
  patch->set = arch_set(patch->cubin.arch);
  if (!patch->set)
    return report_error(whole_file(file), "%s is not built in; `cusass --version` lists the sets",
                        arch_name(patch->cubin.arch).text);
  sort_kernels(patch);
  buffer_add(&patch->result, bytes.data, bytes.size);
  return true;
}

bool patch_apply(struct patch *patch, struct listing *listing, struct span text) {
  listing->set = patch->set;
  listing->set_source = "the cubin needs";
  listing->take = take_kernel;
  listing->keeps_statements = true;
  listing->state = patch;
  if (!listing_read(listing, text))
    return false;
  bool done = true;
  bool any_taken = !patch->cubin.kernels.count;
  for (size_t i = 0; i < patch->cubin.kernels.count; i++) {
    const struct candidate *candidate = &patch->candidates[i];
    struct buffer name = {0};
    any_taken |= candidate->taken > 0;
    if (candidate->taken && candidate->taken < candidate->namesakes)
      done = report_error(whole_file(listing->file),
                          "the cubin has %zu functions called %s; list them all, in its order",
                          candidate->namesakes, shown(&name, candidate->kernel->name));
    free(name.data);
  }
  return done && (any_taken || report_error(whole_file(listing->file), "no kernel is listed"));
}

void patch_close(struct patch *patch) {
  records_free(&patch->records);
  free(patch->candidates);
  free(patch->result.data);
  cubin_close(&patch->cubin);
}
