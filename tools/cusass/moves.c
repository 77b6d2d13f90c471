/* Refuses edits that would make an offset elsewhere in the cubin stale. */
#include "patch.h"

#include <inttypes.h>
#include <stdlib.h>

struct mover {
  const struct edit *edit;
  const struct record *records, *records_end; /* this kernel's */
  size_t *sources;                            /* for each new instruction, its old index */
  size_t *destinations; /* and back; without evidence of a move, an index maps to itself */
};

struct sighting {
  cusass_word operation;
  size_t index;
  bool is_new;
};

static int compare_operations(const struct sighting *a, const struct sighting *b) {
  return memcmp(&a->operation, &b->operation, sizeof a->operation);
}

static int compare_sightings(const void *left, const void *right) {
  const struct sighting *a = left;
  const struct sighting *b = right;
  int order = compare_operations(a, b);
  return order ? order : a->is_new - b->is_new;
}

static void note_move(struct mover *mover, size_t from, size_t to) {
  mover->sources[to] = from;
  mover->destinations[from] = to;
}

/* An operation has moved if it left just one place and turned up in just one other. */
static void match_operations(struct mover *mover) {
  const struct edit *edit = mover->edit;
  ARRAY(struct sighting) seen = {0};
  for (size_t i = 0; i < edit->before.count; i++) {
    if (operation_changed(edit, i)) {
      APPEND(seen, (struct sighting){operation_of(kernel_word(&edit->before, i)), i, false});
      APPEND(seen, (struct sighting){operation_of(kernel_word(&edit->after, i)), i, true});
    }
  }
  if (seen.count)
    qsort(seen.items, seen.count, sizeof *seen.items, compare_sightings);
  for (size_t first = 0, end = 0; first < seen.count; first = end) {
    const struct sighting *pair = &seen.items[first];
    while (end < seen.count && !compare_operations(pair, &seen.items[end]))
      end++;
    if (end - first == 2 && pair[0].is_new != pair[1].is_new)
      note_move(mover, pair[0].index, pair[1].index);
  }
  free(seen.items);
}

/* Address comments are the better evidence, but a line that was copied leaves its original be. */
static void match_addresses(struct mover *mover) {
  const struct statement *statements = mover->edit->block->statements.items;
  size_t count = mover->edit->before.count;
  for (size_t i = 0; i < count; i++) {
    uint64_t from = statements[i].listed_address / CUSASS_WORD_BYTES;
    if (from < count && statements[from].listed_address != statements[i].listed_address &&
        operation_changed(mover->edit, i))
      note_move(mover, from, i);
  }
}

static const char *mnemonic_at(const struct edit *edit, const struct kernel *kernel, size_t index) {
  const cusass_form *form = cusass_classify(edit->patch->set, kernel_word(kernel, index));
  return form ? cusass_form_mnemonic(form) : "instruction";
}

/* A relocation overwrites a number in the word, so a change there would be lost. */
static bool keeps_numbers(const struct edit *edit, size_t index) {
  cusass_instruction before;
  cusass_instruction after;
  if (cusass_decode(edit->patch->set, kernel_word(&edit->before, index), &before) ||
      cusass_decode(edit->patch->set, kernel_word(&edit->after, index), &after) ||
      before.form != after.form)
    return false;
  for (unsigned i = 0; i < cusass_form_operand_count(before.form); i++) {
    const cusass_operand *a = &before.operands[i];
    const cusass_operand *b = &after.operands[i];
    if ((a->kind >= CUSASS_INT && a->value != b->value) ||
        (a->kind == CUSASS_CONSTANT && a->outer != b->outer))
      return false;
  }
  return true;
}

static bool check_instruction(const struct mover *mover, const struct record *record) {
  const struct edit *edit = mover->edit;
  size_t index = record->offset / CUSASS_WORD_BYTES;
  if (index >= edit->before.count || !operation_changed(edit, index))
    return true;
  const char *mnemonic = mnemonic_at(edit, &edit->before, index);
  size_t destination = mover->destinations[index];
  if (destination != index)
    REFUSE(edit, destination, "this %s has moved from 0x%zx to 0x%zx, but %s records its offset",
           mnemonic, index * CUSASS_WORD_BYTES, destination * CUSASS_WORD_BYTES, record->source);
  else if (mover->sources[index] != index ||
           strcmp(mnemonic, mnemonic_at(edit, &edit->after, index)) != 0)
    REFUSE(edit, index, "this replaces the %s at 0x%zx, but %s records that one", mnemonic,
           index * CUSASS_WORD_BYTES, record->source);
  else if (record->kind == RECORD_RELOCATION && !keeps_numbers(edit, index))
    REFUSE(edit, index,
           "a relocation fills in a number of this %s, so its form and numbers cannot change",
           mnemonic);
  else
    return true;
  return false;
}

static void check_additions(const struct mover *mover, const struct record *listed) {
  const struct edit *edit = mover->edit;
  const char *mnemonic = mnemonic_at(edit, &edit->before, listed->offset / CUSASS_WORD_BYTES);
  for (size_t i = 0; i < edit->before.count; i++)
    if (!strcmp(mnemonic_at(edit, &edit->after, i), mnemonic) &&
        strcmp(mnemonic_at(edit, &edit->before, i), mnemonic) != 0 &&
        strcmp(mnemonic_at(edit, &edit->before, mover->sources[i]), mnemonic) != 0)
      REFUSE(edit, i, "this adds an %s at 0x%zx, which %s would lack", mnemonic,
             i * CUSASS_WORD_BYTES, listed->source);
}

static void check_instructions(const struct mover *mover) {
  const struct record *listed = NULL;
  uint64_t refused = UINT64_MAX;
  for (const struct record *record = mover->records; record < mover->records_end; record++) {
    uint64_t index = record->offset / CUSASS_WORD_BYTES;
    if (record->kind < RECORD_ENTRY && index != refused && !check_instruction(mover, record))
      refused = index;
    if (record->kind == RECORD_EVERY && index < mover->edit->before.count)
      listed = record;
  }
  if (listed)
    check_additions(mover, listed);
}

/* Code may be reordered between two entry points, but not across one. */
static void check_crossings(const struct mover *mover, enum record_kind kind, const char *advice) {
  const struct edit *edit = mover->edit;
  size_t count = edit->before.count;
  /* The first record of the kind after each instruction. */
  const struct record **next = zeroed(count, sizeof *next);
  const struct record *record = mover->records;
  for (size_t i = 0; i < count; i++) {
    while (record < mover->records_end &&
           (record->kind != kind || record->offset <= i * CUSASS_WORD_BYTES))
      record++;
    next[i] = record;
  }
  const struct record *reported = NULL;
  for (size_t to = 0; to < count; to++) {
    size_t from = mover->sources[to];
    const struct record *crossed = next[from < to ? from : to];
    if (next[from] != next[to] && crossed != reported) {
      REFUSE(edit, to,
             "this has moved from 0x%zx across 0x%" PRIx64 ", an offset that %s records%s",
             from * CUSASS_WORD_BYTES, crossed->offset, crossed->source, advice);
      reported = crossed;
    }
  }
  free(next);
}

/* For each index, how many instructions put its address into a register as a plain immediate. */
static size_t *count_loaded_addresses(const cusass_set *set, const struct kernel *kernel) {
  size_t *loads = zeroed(kernel->count + 1, sizeof *loads);
  for (size_t i = 0; i < kernel->count; i++) {
    cusass_instruction instruction;
    if (cusass_decode(set, kernel_word(kernel, i), &instruction) ||
        instruction.operands[0].kind != CUSASS_R)
      continue;
    const cusass_operand *source = &instruction.operands[1];
    while (source < instruction.operands + 3 && source->kind == CUSASS_R &&
           source->reg == CUSASS_RZ)
      source++;
    uint64_t address = source->kind == CUSASS_INT ? (uint64_t)source->value : 1;
    if (address % CUSASS_WORD_BYTES == 0 && address / CUSASS_WORD_BYTES <= kernel->count)
      loads[address / CUSASS_WORD_BYTES]++;
  }
  return loads;
}

/* A call is a branch to a function's symbol. */
static bool was_call(const struct edit *edit, size_t index) {
  const struct records *records = &edit->patch->records;
  cusass_instruction instruction;
  uint64_t target = 0;
  if (cusass_decode(edit->patch->set, kernel_word(&edit->before, index), &instruction) ||
      !cusass_branch_target(&instruction, index * CUSASS_WORD_BYTES, &target) || !target)
    return false;
  for (size_t i = records_find(records, edit->before.section, target),
              end = records_find(records, edit->before.section, target + 1);
       i < end; i++)
    if (records->all.items[i].kind == RECORD_ENTRY)
      return true;
  return false;
}

static void check_calls(const struct mover *mover) {
  const struct edit *edit = mover->edit;
  size_t *before = count_loaded_addresses(edit->patch->set, &edit->before);
  size_t *after = count_loaded_addresses(edit->patch->set, &edit->after);
  for (size_t from = 0; from < edit->before.count; from++) {
    size_t to = mover->destinations[from];
    if ((to == from && mover->sources[from] == from) || !before[from + 1] || !was_call(edit, from))
      continue;
    bool followed = to != from && after[to + 1] &&
                    (after[to + 1] > before[to + 1] || after[from + 1] < before[from + 1]);
    if (!followed && after[from + 1])
      REFUSE(edit, to,
             "the call at 0x%zx has moved, but an instruction still loads the return address "
             "0x%zx; change that too",
             from * CUSASS_WORD_BYTES, (from + 1) * CUSASS_WORD_BYTES);
  }
  free(before);
  free(after);
}

static void check_debug_info(const struct mover *mover) {
  static const char advice[] = "; only debuggers read that, and --stale-debug-info allows it";
  const struct edit *edit = mover->edit;
  if (!edit->patch->records.has_line_table) {
    check_crossings(mover, RECORD_DEBUG, advice);
    return;
  }
  size_t to = 0;
  while (to < edit->before.count && mover->sources[to] == to)
    to++;
  if (to < edit->before.count)
    REFUSE(edit, to, "this has moved from 0x%zx, an offset that the line table records%s",
           mover->sources[to] * CUSASS_WORD_BYTES, advice);
}

void check_moves(const struct edit *edit) {
  const struct records *records = &edit->patch->records;
  size_t section = edit->before.section;
  size_t count = edit->before.count;
  struct mover mover = {edit, NULL, NULL, zeroed(count, sizeof(size_t)),
                        zeroed(count, sizeof(size_t))};
  if (records->all.count) {
    mover.records = records->all.items + records_find(records, section, 0);
    mover.records_end = records->all.items + records_find(records, section + 1, 0);
  }
  for (size_t i = 0; i < count; i++)
    note_move(&mover, i, i);
  match_operations(&mover);
  match_addresses(&mover);
  check_instructions(&mover);
  check_crossings(&mover, RECORD_ENTRY, "");
  check_calls(&mover);
  if (!edit->patch->stale_debug_info && !edit->block->complaints.count)
    check_debug_info(&mover);
  free(mover.sources);
  free(mover.destinations);
}
