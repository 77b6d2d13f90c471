#include "jump_tables.h"

#include "attributes.h"
#include "lib/base/buffer.h"
#include "lib/kernel/compare.h"

#include <stdlib.h>

#define NO_TABLE UINT32_MAX

bool next_branch_targets(cusass_span *rest, struct branch_targets *item) {
  const size_t head = 3 * INFO_CELL_BYTES;
  *item = (struct branch_targets){
      info_cell(*rest, 0), span_part(*rest, head, (uint64_t)info_cell(*rest, 2) * INFO_CELL_BYTES)};
  if (!item->targets.size || info_cell(*rest, 1))
    return false;
  *rest = span_part(*rest, head + item->targets.size, rest->size - head - item->targets.size);
  return true;
}

static bool writes_register_of(const cusass_set *set, cusass_word load, cusass_word branch) {
  const cusass_form *forms[] = {cusass_classify(set, load), cusass_classify(set, branch)};
  cusass_access loaded[CUSASS_MAX_ACCESSES];
  cusass_access read[CUSASS_MAX_ACCESSES];
  int loaded_count = forms[0] ? cusass_word_accesses(forms[0], load, loaded) : 0;
  int read_count = forms[1] ? cusass_word_accesses(forms[1], branch, read) : 0;
  for (int i = 0; i < loaded_count; i++)
    for (int k = 0; k < read_count; k++)
      if (loaded[i].mode & CUSASS_WRITE && read[k].place != CUSASS_AT_GUARD &&
          loaded[i].kind == read[k].kind && loaded[i].first == read[k].first)
        return true;
  return false;
}

/* The offset in the instruction that loads the branch's register, or NO_TABLE. Compilers move
 * 0x8000 of it into the index, so that the signed field reaches the whole bank. */
static uint32_t find_table_offset(const cusass_cubin *cubin, const struct cubin_kernel *kernel,
                                  uint32_t branch) {
  enum { LOAD_WINDOW_BYTES = 64 * CUSASS_WORD_BYTES, OFFSET_MASK = 0x7fff };
  cusass_span code = kernel->summary.code;
  if (branch % CUSASS_WORD_BYTES || branch >= code.size)
    return NO_TABLE;
  for (uint32_t at = branch; at && branch - at < LOAD_WINDOW_BYTES;) {
    cusass_word word = cusass_load(code.data + (at -= CUSASS_WORD_BYTES));
    if (!writes_register_of(cubin->set, word, cusass_load(code.data + branch)))
      continue;
    cusass_instruction load;
    int operand = cusass_decode(cubin->set, word, &load)
                      ? -1
                      : cusass_form_facts(load.form)->constant_operand;
    return operand >= 0 && load.operands[operand].outer == CUSASS_KERNEL_BANK
               ? (uint32_t)load.operands[operand].value & OFFSET_MASK
               : NO_TABLE;
  }
  return NO_TABLE;
}

static bool holds_table(const cusass_cubin *cubin, const struct cubin_kernel *kernel,
                        uint32_t offset, cusass_span targets) {
  cusass_span part = span_part(section_bytes(cubin, kernel->constants), offset, targets.size);
  return same_span(part, targets);
}

static bool is_linked_function(const cusass_cubin *cubin, const struct cubin_kernel *kernel) {
  return !cubin->is_relocatable && !kernel->summary.is_entry && !kernel->constants;
}

bool is_table_in_callers(const cusass_cubin *cubin, const struct cubin_kernel *function,
                         struct branch_targets item) {
  uint32_t offset = is_linked_function(cubin, function)
                        ? find_table_offset(cubin, function, item.branch)
                        : NO_TABLE;
  for (size_t i = 0; offset != NO_TABLE && i < cubin->kernels.count; i++)
    if (holds_table(cubin, &cubin->kernels.items[i], offset, item.targets))
      return true;
  return false;
}

/* Appends the item of the statement's targets, and returns it. */
static struct branch_targets put_item(const cusass_kernel *kernel, size_t index,
                                      cusass_buffer *out) {
  struct branch_targets item;
  size_t start = out->size;
  put_branch_targets(kernel, index, out);
  cusass_span rest = span_part(buffer_span(out), start, out->size - start);
  next_branch_targets(&rest, &item);
  return item;
}

bool note_tables_in_callers(const struct reading *original, const cusass_kernel *kernel,
                            cusass_buffer *out, cusass_report *report) {
  cusass_buffer scratch = {0};
  bool done = true;
  for (size_t i = 0; done && i < kernel->statements.count; i++) {
    const cusass_statement *statement = &kernel->statements.items[i];
    if (!statement->annotations || !statement->origin ||
        !find_annotation(kernel, i, CUSASS_ANNOTATION_JUMP) || has_jump_table(kernel, i) ||
        !find_annotation(original->kernel, statement->origin - 1, CUSASS_ANNOTATION_JUMP))
      continue;
    size_t start = out->size;
    scratch.size = 0;
    struct branch_targets old = put_item(original->kernel, statement->origin - 1, &scratch);
    struct branch_targets now = put_item(kernel, i, out);
    if (scratch.failed || out->failed) {
      done = report_no_memory(report);
    } else if (now.targets.size == old.targets.size &&
               (same_span(now.targets, old.targets) ||
                is_table_in_callers(original->cubin, original->source, old))) {
      store_number(out->data + start, old.branch, INFO_CELL_BYTES);
    } else {
      done = KERNEL_ERROR(report, kernel, i,
                          "the table of this %s is not among the kernel's constants, so it cannot "
                          "be changed in this way",
                          mnemonic_at(kernel, i));
    }
  }
  cusass_buffer_free(&scratch);
  return done;
}

/* ---- Rewriting ------------------------------------------------------------------------------ */

struct jump_table {
  const struct cubin_kernel *owner;
  uint32_t offset;
  cusass_span old_targets, targets;
};

struct jump_tables {
  struct jump_table *items;
  size_t count, capacity;
};

static cusass_span new_targets_of(const struct cubin_kernel *owner, struct branch_targets old) {
  cusass_span rest =
      owner->replacement ? buffer_span(&owner->replacement->tables_in_callers) : (cusass_span){0};
  for (struct branch_targets item; next_branch_targets(&rest, &item);)
    if (item.branch == old.branch && item.targets.size == old.targets.size)
      return item.targets;
  return old.targets;
}

static bool collect_tables(const cusass_cubin *cubin, const struct cubin_kernel *owner,
                           struct jump_tables *tables) {
  cusass_span info = section_bytes(cubin, owner->info);
  for (struct info_entry entry; next_info_entry(&info, &entry);) {
    struct branch_targets item;
    while (entry.id == ATTRIBUTE_BRANCH_TARGETS && next_branch_targets(&entry.value, &item))
      if (!APPEND(*tables, (struct jump_table){owner, find_table_offset(cubin, owner, item.branch),
                                               item.targets, new_targets_of(owner, item)}))
        return false;
  }
  return true;
}

/* By offset, then by the old targets. */
static int compare_tables(const void *left, const void *right) {
  const struct jump_table *a = left;
  const struct jump_table *b = right;
  if (a->offset != b->offset)
    return a->offset < b->offset ? -1 : 1;
  if (a->old_targets.size != b->old_targets.size)
    return a->old_targets.size < b->old_targets.size ? -1 : 1;
  return memcmp(a->old_targets.data, b->old_targets.data, a->old_targets.size);
}

/* Even a table that stays is written again, because a caller's listing may hold an older copy. */
static bool rewrite_copies(struct rewrite *rewrite, const struct jump_table *table,
                           bool is_unique) {
  const cusass_cubin *cubin = rewrite->cubin;
  bool stays = same_span(table->targets, table->old_targets);
  if (!is_unique)
    return stays || REPORT_ERROR(rewrite->report, cubin_location(cubin, table->owner),
                                 "another function has the same jump table at the same place, so "
                                 "it is unclear which kernels hold copies of this one's");
  for (size_t i = 0; i < cubin->kernels.count; i++) {
    const struct cubin_kernel *caller = &cubin->kernels.items[i];
    if (!holds_table(cubin, caller, table->offset, table->old_targets))
      continue;
    cusass_buffer *constants = own_section_bytes(rewrite, caller->constants);
    if (table->offset + table->targets.size > constants->size)
      return REPORT_ERROR(rewrite->report, cubin_location(cubin, caller),
                          "the kernel's constants must keep room for the jump table of %s",
                          table->owner->summary.name);
    memcpy(constants->data + table->offset, table->targets.data, table->targets.size);
  }
  return true;
}

bool rewrite_tables_in_callers(struct rewrite *rewrite) {
  const cusass_cubin *cubin = rewrite->cubin;
  struct jump_tables tables = {0};
  bool done = true;
  for (size_t i = 0; done && i < cubin->kernels.count; i++)
    done = collect_tables(cubin, &cubin->kernels.items[i], &tables) ||
           report_no_memory(rewrite->report);
  if (tables.count)
    qsort(tables.items, tables.count, sizeof *tables.items, compare_tables);
  for (size_t first = 0, end = 0; done && first < tables.count; first = end) {
    bool is_unique = true;
    for (; end < tables.count && !compare_tables(&tables.items[first], &tables.items[end]); end++)
      is_unique &= tables.items[end].owner == tables.items[first].owner &&
                   same_span(tables.items[end].targets, tables.items[first].targets);
    for (size_t i = first; done && i < end; i++)
      if (is_linked_function(cubin, tables.items[i].owner))
        done = rewrite_copies(rewrite, &tables.items[i], is_unique);
  }
  free(tables.items);
  return done;
}
