/* The evidence, from the strongest: a hint that names an equal instruction; an operation that
 * occurs once on either side; the neighbours' order; and for an instruction that was changed, its
 * hint or its place. Each step takes linear time. */
#include "align.h"

#include "kernel.h"

#include <stdlib.h>
#include <string.h>

enum {
  ALIGN_LOOKAHEAD = 16, /* how many deleted instructions the order can bridge */
  STALE_HINTS = 3       /* so many hints that prove wrong discredit them all */
};

struct alignment {
  cusass_kernel *kernel;
  const cusass_kernel *original;
  cusass_statement *statements;
  size_t count, old_count, untied;
  uint32_t *hints;
  bool *claimed; /* by index in the original */
};

static cusass_word without_operand(const cusass_form *form, cusass_word word, unsigned operand) {
  cusass_word bits = cusass_form_bits(form, CUSASS_AT_OPERAND + operand);
  return (cusass_word){word.lo & ~bits.lo, word.hi & ~bits.hi};
}

/* What stays the same when the instruction moves or is scheduled anew. */
static cusass_word lasting_bits(const cusass_kernel *kernel, size_t index, bool without_offset) {
  const cusass_form *form;
  cusass_word word = kernel->statements.items[index].word;
  const cusass_facts *facts = facts_of_word(kernel->set, word, &form);
  const cusass_annotation *offset =
      without_offset && form ? find_annotation(kernel, index, CUSASS_ANNOTATION_OFFSET) : NULL;
  if (has_relative_operand(facts))
    word = without_operand(form, word, (unsigned)facts->target_operand);
  else if (offset)
    word = without_operand(form, word, offset->operand);
  return operation_bits(word);
}

static inline bool is_same_instruction(const struct alignment *alignment, size_t index,
                                       size_t before) {
  if (index >= alignment->count || before >= alignment->old_count)
    return false;
  const cusass_statement *now = &alignment->statements[index];
  const cusass_statement *then = &alignment->original->statements.items[before];
  if (words_are_equal(operation_bits(now->word), operation_bits(then->word)))
    return true;
  return (then->target || then->annotations) &&
         words_are_equal(lasting_bits(alignment->kernel, index, true),
                         lasting_bits(alignment->original, before, true));
}

static bool can_be_tied(const struct alignment *alignment, size_t index, size_t before) {
  return index < alignment->count && before < alignment->old_count &&
         !alignment->statements[index].origin && !alignment->claimed[before];
}

static void tie_statement(struct alignment *alignment, size_t index, size_t before) {
  alignment->statements[index].origin = (uint32_t)before + 1;
  alignment->claimed[before] = true;
  alignment->untied--;
}

static bool tie_if_same(struct alignment *alignment, size_t index, size_t before) {
  bool same =
      can_be_tied(alignment, index, before) && is_same_instruction(alignment, index, before);
  if (same)
    tie_statement(alignment, index, before);
  return same;
}

/* Of a line and its copies, the one that still stands with its old neighbour is the original. */
static void align_by_hints(struct alignment *alignment) {
  const uint32_t *hints = alignment->hints;
  for (size_t i = 0; i < alignment->count; i++)
    if (hints[i] == 1 || (hints[i] && i && alignment->statements[i - 1].origin + 1 == hints[i]))
      tie_if_same(alignment, i, hints[i] - 1);
    else if (hints[i] && i + 1 < alignment->count && hints[i + 1] == hints[i] + 1)
      tie_if_same(alignment, i, (size_t)hints[i] - 1);
  for (size_t i = 0; alignment->untied && i < alignment->count; i++)
    tie_if_same(alignment, i, (size_t)hints[i] - 1);
}

static void extend_to_neighbours(struct alignment *alignment) {
  const cusass_statement *statements = alignment->statements;
  for (size_t i = 0; i < alignment->count; i++)
    if (!i || statements[i - 1].origin)
      tie_if_same(alignment, i, i ? statements[i - 1].origin : 0);
  for (size_t i = alignment->count; i-- > 1;)
    if (statements[i].origin > 1)
      tie_if_same(alignment, i - 1, statements[i].origin - 2);
}

/* How often an operation occurs among the untied statements of each side, and where last. */
struct occurrence {
  cusass_word operation;
  uint32_t counts[2], places[2];
};

static bool align_unique_operations(struct alignment *alignment) {
  size_t open = 2 * alignment->untied + alignment->old_count - alignment->count;
  size_t size = 16;
  while (size < 2 * open)
    size *= 2;
  struct occurrence *table = calloc(size, sizeof *table);
  if (!table)
    return false;
  for (unsigned side = 0; side < 2; side++) {
    const cusass_kernel *kernel = side ? alignment->original : alignment->kernel;
    for (size_t i = 0; i < kernel->statements.count; i++) {
      if (side ? alignment->claimed[i] : alignment->statements[i].origin != 0)
        continue;
      cusass_word operation = lasting_bits(kernel, i, false);
      uint64_t hash = operation.lo * 0x9e3779b97f4a7c15U;
      size_t at = (size_t)(((hash ^ hash >> 32) + operation.hi) * 0x9e3779b97f4a7c15U >> 32);
      struct occurrence *slot = &table[at & (size - 1)];
      while ((slot->counts[0] || slot->counts[1]) && !words_are_equal(slot->operation, operation))
        slot = &table[++at & (size - 1)];
      slot->operation = operation;
      slot->counts[side]++;
      slot->places[side] = (uint32_t)i;
    }
  }
  for (const struct occurrence *slot = table; slot < table + size; slot++)
    if (slot->counts[0] == 1 && slot->counts[1] == 1)
      tie_statement(alignment, slot->places[0], slot->places[1]);
  free(table);
  return true;
}

/* Goes on from the last tied statement, over inserted ones. Passing over deleted instructions takes
 * two matches in a row, because one alone may be chance. */
static void align_in_order(struct alignment *alignment) {
  size_t next = 0;
  for (size_t i = 0; i < alignment->count; i++) {
    for (size_t skipped = 0; !alignment->statements[i].origin && skipped < ALIGN_LOOKAHEAD;
         skipped++)
      if (!skipped || is_same_instruction(alignment, i + 1, next + skipped + 1))
        tie_if_same(alignment, i, next + skipped);
    next = alignment->statements[i].origin ? alignment->statements[i].origin : next;
  }
}

/* A changed instruction is known by its hint, by filling a gap exactly, or by its mnemonic. */
static void align_changed_instructions(struct alignment *alignment) {
  const cusass_statement *statements = alignment->statements;
  for (size_t i = 0; i < alignment->count; i++)
    if (can_be_tied(alignment, i, (size_t)alignment->hints[i] - 1))
      tie_statement(alignment, i, alignment->hints[i] - 1);
  for (size_t first = 0, end = 0; first < alignment->count; first = end + 1) {
    for (end = first; end < alignment->count && !statements[end].origin;)
      end++;
    size_t next = first ? statements[first - 1].origin : 0;
    size_t old_end = end < alignment->count ? statements[end].origin - 1 : alignment->old_count;
    bool fills_gap = old_end - next == end - first;
    for (size_t i = first; i < end && can_be_tied(alignment, i, next); i++)
      if (fills_gap || have_same_mnemonic(alignment->kernel->set, statements[i].word,
                                          alignment->original->statements.items[next].word))
        tie_statement(alignment, i, next++);
  }
}

static bool align_equal_instructions(struct alignment *alignment) {
  memset(alignment->claimed, 0, alignment->old_count);
  for (size_t i = 0; i < alignment->count; i++)
    alignment->statements[i].origin = 0;
  alignment->untied = alignment->count;
  align_by_hints(alignment);
  if (!alignment->untied || alignment->count - alignment->untied == alignment->old_count)
    return true;
  extend_to_neighbours(alignment);
  if (!align_unique_operations(alignment))
    return false;
  extend_to_neighbours(alignment);
  align_in_order(alignment);
  return align_unique_operations(alignment);
}

static size_t count_wrong_hints(const struct alignment *alignment) {
  size_t wrong = 0;
  for (size_t i = 0; i < alignment->count; i++) {
    uint32_t origin = alignment->statements[i].origin;
    wrong += origin && alignment->hints[i] && alignment->hints[i] != origin;
  }
  return wrong;
}

/* The usual case: lines were only inserted, or only deleted, and every hint is right. */
static bool hints_settle_all(const struct alignment *alignment) {
  size_t tied = 0;
  uint32_t last = 0;
  for (size_t i = 0; i < alignment->count; i++) {
    uint32_t hint = alignment->hints[i] = alignment->statements[i].origin;
    if (hint && (hint <= last || !is_same_instruction(alignment, i, hint - 1)))
      return false;
    last = hint ? hint : last;
    tied += hint != 0;
  }
  return tied == alignment->count || tied == alignment->old_count;
}

bool align_with_original(cusass_kernel *kernel, const cusass_kernel *original, uint32_t *sources,
                         bool *guessed) {
  struct alignment alignment = {.kernel = kernel,
                                .original = original,
                                .statements = kernel->statements.items,
                                .count = kernel->statements.count,
                                .old_count = original->statements.count,
                                .hints = sources};
  *guessed = false;
  if (hints_settle_all(&alignment))
    return true;
  alignment.claimed = malloc(alignment.old_count + 1);
  for (size_t i = 0; i < alignment.count; i++)
    sources[i] = alignment.statements[i].origin;
  bool done = alignment.claimed && align_equal_instructions(&alignment);
  /* Address comments go stale when a listing is applied to a cubin that it has changed before. */
  if (done && count_wrong_hints(&alignment) >= STALE_HINTS) {
    memset(sources, 0, alignment.count * sizeof *sources);
    done = align_equal_instructions(&alignment);
  }
  if (done && alignment.untied)
    align_changed_instructions(&alignment);
  for (size_t i = 0; i < alignment.count; i++) {
    uint32_t origin = alignment.statements[i].origin;
    *guessed |= origin && origin != sources[i];
    if (origin || !is_same_instruction(&alignment, i, (size_t)sources[i] - 1))
      sources[i] = origin;
  }
  free(alignment.claimed);
  return done;
}
