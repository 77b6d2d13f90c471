#include "moves.h"

#include "lib/kernel/kernel.h"

#include <stdlib.h>
#include <string.h>

static uint32_t start_of_function(const cusass_kernel *kernel, const char *name) {
  return kernel->labels.items[cusass_kernel_find_label(kernel, name, strlen(name))].index;
}

bool has_moved(const cusass_kernel *kernel, const cusass_kernel *original) {
  if (kernel->statements.count != original->statements.count)
    return true;
  for (size_t i = 0; i < kernel->statements.count; i++) {
    const cusass_statement *statement = &kernel->statements.items[i];
    if (statement->origin && statement->origin != i + 1 &&
        !words_are_equal(statement->word, original->statements.items[i].word))
      return true;
  }
  for (size_t label = 0; label < original->labels.count; label++) {
    const cusass_label_place *old = &original->labels.items[label];
    if (old->is_function && start_of_function(kernel, old->name) != old->index)
      return true;
  }
  return false;
}

static int compare_old_starts(const void *left, const void *right) {
  const struct moved_function *a = left;
  const struct moved_function *b = right;
  return (a->old_start > b->old_start) - (a->old_start < b->old_start);
}

bool find_moves(struct moves *moves, const cusass_kernel *kernel, const cusass_kernel *original) {
  uint32_t count = moves->count = (uint32_t)kernel->statements.count;
  uint32_t old_count = moves->old_count = (uint32_t)original->statements.count;
  moves->origins = malloc(((size_t)count + 1) * sizeof *moves->origins);
  moves->places = calloc((size_t)old_count + 1, sizeof *moves->places);
  if (!moves->origins || !moves->places || !find_function_extents(kernel, &moves->extents))
    return false;
  for (uint32_t i = 0; i < count; i++) {
    moves->origins[i] = kernel->statements.items[i].origin;
    if (moves->origins[i])
      moves->places[moves->origins[i]] = i + 1;
  }
  size_t old_length = length_without_padding(original);
  for (uint32_t i = 1; i < old_count; i++)
    if (!moves->places[i])
      moves->places[i] = moves->places[i - 1] + (i > old_length && moves->places[i - 1] < count);
  moves->places[old_count] = count;
  for (size_t i = 0; i < moves->extents.count; i++)
    moves->extents.items[i].name = NULL;
  for (size_t label = 0; label < original->labels.count; label++) {
    const cusass_label_place *old = &original->labels.items[label];
    if (old->is_function &&
        !APPEND(moves->functions,
                (struct moved_function){old->index, start_of_function(kernel, old->name)}))
      return false;
  }
  if (moves->functions.count)
    qsort(moves->functions.items, moves->functions.count, sizeof(struct moved_function),
          compare_old_starts);
  return true;
}

void free_moves(struct moves *moves) {
  free(moves->origins);
  free(moves->places);
  free(moves->functions.items);
  free(moves->extents.items);
}

uint64_t moved_offset(const struct moves *moves, uint64_t offset) {
  uint64_t index = offset / CUSASS_WORD_BYTES;
  index = index < moves->old_count ? index : moves->old_count;
  return offset - index * CUSASS_WORD_BYTES + offset_of_index(moves->places[index]);
}

static const struct moved_function *function_that_started_at(const struct moves *moves,
                                                             uint64_t offset) {
  if (offset % CUSASS_WORD_BYTES || offset >= offset_of_index(moves->old_count) ||
      !moves->functions.count)
    return NULL;
  struct moved_function key = {(uint32_t)(offset / CUSASS_WORD_BYTES), 0};
  return bsearch(&key, moves->functions.items, moves->functions.count, sizeof key,
                 compare_old_starts);
}

uint64_t moved_start(const struct moves *moves, uint64_t offset) {
  const struct moved_function *function = function_that_started_at(moves, offset);
  return function ? offset_of_index(function->start) : offset ? moved_offset(moves, offset) : 0;
}

uint64_t moved_end(const struct moves *moves, uint64_t start, uint64_t end) {
  uint64_t new_start = moved_start(moves, start);
  bool ends_section = end == offset_of_index(moves->old_count);
  /* CUDA 11 ends the last frame one instruction short of the section. */
  if (end + CUSASS_WORD_BYTES == offset_of_index(moves->old_count) && start < end &&
      !function_that_started_at(moves, end) && new_start < offset_of_index(moves->count))
    return offset_of_index(moves->count - 1);
  if ((ends_section && !start) || (!ends_section && !function_that_started_at(moves, end))) {
    uint64_t new_end = moved_offset(moves, end);
    return new_end > new_start ? new_end : new_start;
  }
  /* A function ends where the next one starts, whichever that is now. */
  size_t low = 0;
  for (size_t high = moves->extents.count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (offset_of_index(moves->extents.items[middle].start) <= new_start)
      low = middle + 1;
    else
      high = middle;
  }
  uint64_t new_end =
      offset_of_index(low < moves->extents.count ? moves->extents.items[low].start : moves->count);
  return new_end > new_start ? new_end : new_start;
}
