/* Myers's algorithm ("An O(ND) Difference Algorithm and Its Variations", 1986) finds the fewest
 * edits, but takes time in their square. Past a limit, the assembler's alignment takes over. */
#include "subsequence.h"

#include "lib/base/array.h"
#include "lib/kernel/align.h"

#include <stdlib.h>

/* The search may go as far as LEAST_EDITS, and in a long kernel as far as these allow. */
enum { LEAST_EDITS = 400, CELLS_PER_INSTRUCTION = 2, STEPS_PER_INSTRUCTION = 400 };

/* The part of both sequences between their common start and their common end. */
struct middle {
  struct sequence *a, *b;
  size_t start;
  int64_t a_count, b_count;
};

static void pair_up(struct sequence *a, size_t in_a, struct sequence *b, size_t in_b) {
  a->partners[in_a] = (uint32_t)in_b;
  b->partners[in_b] = (uint32_t)in_a;
}

/* ---- Few edits ------------------------------------------------------------------------------ */

/* Row d has d + 1 cells. Cell i is how far into `a` a path of d edits gets if i of them are
 * deletions; its place in `b` follows from that. */
static int64_t *row_of(int64_t *cells, int64_t edits) {
  return cells + edits * (edits + 1) / 2;
}

static bool comes_by_insertion(const int64_t *above, int64_t edits, int64_t deletions) {
  return !deletions || (deletions < edits && above[deletions - 1] < above[deletions]);
}

/* Where the path stands in `a` just after its last edit. */
static int64_t after_edit(int64_t *cells, int64_t edits, int64_t deletions) {
  if (!edits)
    return 0;
  const int64_t *above = row_of(cells, edits - 1);
  return comes_by_insertion(above, edits, deletions) ? above[deletions] : above[deletions - 1] + 1;
}

static void pair_along_path(const struct middle *middle, int64_t *cells, int64_t edits,
                            int64_t deletions) {
  for (; edits >= 0; edits--) {
    int64_t shift = edits - 2 * deletions;
    for (int64_t x = after_edit(cells, edits, deletions); x < row_of(cells, edits)[deletions]; x++)
      pair_up(middle->a, middle->start + (size_t)x, middle->b, middle->start + (size_t)(x + shift));
    if (edits && !comes_by_insertion(row_of(cells, edits - 1), edits, deletions))
      deletions--;
  }
}

/* False if it takes more than `most` edits, or too long. */
static bool match_exactly(const struct middle *middle, int64_t *cells, int64_t most) {
  const struct key *a = middle->a->keys + middle->start;
  const struct key *b = middle->b->keys + middle->start;
  int64_t steps_left = STEPS_PER_INSTRUCTION * (middle->a_count + middle->b_count);
  for (int64_t edits = 0; edits <= most && steps_left > 0; edits++) {
    for (int64_t deletions = 0; deletions <= edits; deletions++) {
      int64_t x = after_edit(cells, edits, deletions);
      int64_t y = x + edits - 2 * deletions;
      for (; x < middle->a_count && y < middle->b_count && keys_are_equal(&a[x], &b[y]); y++, x++)
        steps_left--;
      row_of(cells, edits)[deletions] = x;
      if (x >= middle->a_count && y >= middle->b_count) {
        pair_along_path(middle, cells, edits, deletions);
        return true;
      }
    }
  }
  return false;
}

/* ---- Many edits ----------------------------------------------------------------------------- */

/* Pairs the longest run of statements whose origins rise. `ends[n]` is the statement that ends the
 * best run of n + 1 so far, and `previous` links each run. */
static void pair_rising_origins(const struct middle *middle, const cusass_statement *statements,
                                uint32_t *ends, uint32_t *previous) {
  size_t longest = 0;
  for (size_t i = middle->start; i < middle->start + (size_t)middle->b_count; i++) {
    size_t origin = (size_t)statements[i].origin - 1;
    if (origin - middle->start >= (size_t)middle->a_count ||
        !keys_are_equal(&middle->a->keys[origin], &middle->b->keys[i]))
      continue;
    size_t low = 0;
    for (size_t high = longest; low < high;) {
      size_t half = low + (high - low) / 2;
      if (statements[ends[half]].origin <= origin)
        low = half + 1;
      else
        high = half;
    }
    previous[i] = low ? ends[low - 1] : UNMATCHED;
    ends[low] = (uint32_t)i;
    longest += low == longest;
  }
  for (uint32_t i = longest ? ends[longest - 1] : UNMATCHED; i != UNMATCHED; i = previous[i])
    pair_up(middle->a, statements[i].origin - 1, middle->b, i);
}

static bool match_roughly(const struct middle *middle) {
  cusass_kernel *copy = cusass_kernel_copy(middle->b->kernel);
  size_t count = middle->b->kernel->statements.count;
  uint32_t *scratch = calloc(2 * count, sizeof *scratch);
  for (size_t i = 0; copy && i < count; i++)
    copy->statements.items[i].origin = 0;
  bool guessed = false;
  bool done = copy && scratch && align_with_original(copy, middle->a->kernel, scratch, &guessed);
  if (done)
    pair_rising_origins(middle, copy->statements.items, scratch, scratch + count);
  cusass_kernel_free(copy);
  free(scratch);
  return done;
}

bool match_sequences(struct sequence *a, struct sequence *b) {
  size_t start = 0;
  size_t a_end = a->count;
  size_t b_end = b->count;
  for (; start < a_end && start < b_end && keys_are_equal(&a->keys[start], &b->keys[start]);
       start++)
    pair_up(a, start, b, start);
  while (start < a_end && start < b_end && keys_are_equal(&a->keys[a_end - 1], &b->keys[b_end - 1]))
    pair_up(a, --a_end, b, --b_end);
  if (start == a_end || start == b_end)
    return true;
  struct middle middle = {a, b, start, (int64_t)(a_end - start), (int64_t)(b_end - start)};
  int64_t count = middle.a_count + middle.b_count;
  int64_t most = count < LEAST_EDITS ? count : LEAST_EDITS;
  while (most < count && most * most / 2 < CELLS_PER_INSTRUCTION * count)
    most++;
  int64_t *cells = malloc((size_t)((most + 1) * (most + 2) / 2) * sizeof *cells);
  bool done = cells && (match_exactly(&middle, cells, most) || match_roughly(&middle));
  free(cells);
  return done;
}
