#include "complete.h"

#include "lib/base/buffer.h"
#include "lib/kernel/calls.h"
#include "lib/kernel/kernel.h"
#include "needs.h"

#include <stdlib.h>

enum { CODE_ALIGNMENT_WORDS = 8 };

/* ---- Padding -------------------------------------------------------------------------------- */

/* Raises `length` so that it takes in the statement that a label names. */
static size_t reach_label(const cusass_kernel *kernel, cusass_label label, size_t length) {
  size_t index = label && label < kernel->labels.count ? kernel->labels.items[label].index : 0;
  return index >= length && index < kernel->statements.count ? index + 1 : length;
}

size_t length_without_padding(const cusass_kernel *kernel) {
  const cusass_statement *statements = kernel->statements.items;
  size_t length = kernel->statements.count;
  while (length && words_are_equal(statements[length - 1].word, padding_word()) &&
         !statements[length - 1].annotations)
    length--;
  size_t reach = length;
  for (cusass_label label = 0; label < kernel->labels.count; label++)
    reach = reach_label(kernel, label, reach);
  if (reach == length)
    return length;
  for (size_t i = 0; i < kernel->statements.count; i++)
    if (statements[i].target)
      length = reach_label(kernel, statements[i].target, length);
  for (size_t i = 0; i < kernel->annotations.count; i++)
    length = reach_label(kernel, kernel->annotations.items[i].label, length);
  for (size_t i = 0; i < kernel->pointers.count; i++)
    length = reach_label(kernel, kernel->pointers.items[i].label, length);
  return length;
}

/* Whether a branch to itself comes last, but for padding under any control fields. */
static bool ends_with_closing_branch(const cusass_kernel *kernel,
                                     const struct cubin_target *target) {
  for (size_t i = kernel->statements.count; i-- > 0;) {
    cusass_word operation = operation_bits(kernel->statements.items[i].word);
    if (!words_are_equal(operation, operation_bits(padding_word())))
      return words_are_equal(operation, operation_bits(closing_word(target)));
  }
  return false;
}

bool pad_kernel(cusass_kernel *kernel, const struct cubin_target *target,
                const cusass_kernel *original) {
  size_t listed_count = kernel->statements.count;
  size_t length = length_without_padding(kernel);
  bool needs_branch = !ends_with_closing_branch(kernel, target) &&
                      (!original || ends_with_closing_branch(original, target));
  size_t count = length + needs_branch + target->least_padding;
  size_t old_length = original ? length_without_padding(original) : 0;
  if (original)
    count = length + needs_branch +
            (original->statements.count - old_length) / CODE_ALIGNMENT_WORDS * CODE_ALIGNMENT_WORDS;
  count = original && length + needs_branch == old_length
              ? original->statements.count
              : (size_t)round_up_to(count, CODE_ALIGNMENT_WORDS);
  if (count > CUSASS_MAX_STATEMENTS || !RESERVE(kernel->statements, count))
    return false;
  for (size_t i = length; i < count; i++)
    kernel->statements.items[i] = (cusass_statement){
        .word = needs_branch && i == length ? closing_word(target) : padding_word()};
  kernel->statements.count = count;
  for (size_t label = CUSASS_START + 1; label < kernel->labels.count; label++) {
    cusass_label_place *place = &kernel->labels.items[label];
    if (place->index == listed_count)
      place->index = (uint32_t)count;
    else if (place->index > length && place->index < listed_count)
      place->index = (uint32_t)length;
  }
  return true;
}

static int compare_function_extents(const void *left, const void *right) {
  const struct function_extent *a = left;
  const struct function_extent *b = right;
  return a->start != b->start ? (a->start < b->start ? -1 : 1) : strcmp(a->name, b->name);
}

bool find_function_extents(const cusass_kernel *kernel, struct function_extents *functions) {
  uint32_t end = (uint32_t)kernel->statements.count;
  for (size_t label = CUSASS_START + 1; label < kernel->labels.count; label++) {
    const cusass_label_place *place = &kernel->labels.items[label];
    if (place->is_function && place->name && place->index < end &&
        !APPEND(*functions, (struct function_extent){place->name, place->index, 0})) {
      free(functions->items);
      *functions = (struct function_extents){0};
      return false;
    }
  }
  if (functions->count)
    qsort(functions->items, functions->count, sizeof *functions->items, compare_function_extents);
  for (size_t i = functions->count; i-- > 0;) {
    struct function_extent *function = &functions->items[i];
    function->end = end;
    if (!i || function[-1].start != function->start)
      end = function->start;
  }
  return true;
}

void put_code(const cusass_kernel *kernel, cusass_buffer *out) {
  char *at = buffer_room(out, kernel->statements.count * CUSASS_WORD_BYTES);
  if (!at)
    return;
  for (size_t i = 0; i < kernel->statements.count; i++, at += CUSASS_WORD_BYTES)
    cusass_store(at, kernel->statements.items[i].word);
  buffer_keep(out, at);
}

/* ---- Control flow --------------------------------------------------------------------------- */

static const cusass_annotation *next_jump(const cusass_kernel *kernel,
                                          const cusass_annotation *annotation) {
  do
    annotation = cusass_annotation_at(kernel, annotation->next);
  while (annotation && annotation->kind != CUSASS_ANNOTATION_JUMP);
  return annotation;
}

bool has_jump_table(const cusass_kernel *kernel, size_t index) {
  const cusass_annotation *first = find_annotation(kernel, index, CUSASS_ANNOTATION_JUMP);
  for (size_t start = 0; first && start < kernel->pointers.count; start++) {
    const cusass_pointer *end = kernel->pointers.items + kernel->pointers.count;
    const cusass_annotation *jump = first;
    for (const cusass_pointer *pointer = kernel->pointers.items + start;
         jump && pointer < end &&
         offset_of_label(kernel, pointer->label) == offset_of_label(kernel, jump->label);
         pointer++)
      jump = next_jump(kernel, jump);
    if (!jump)
      return true;
  }
  return false;
}

/* Hand-written code may load the offsets as numbers, and so need no table. */
static bool loads_jump_targets(const cusass_kernel *kernel, const cusass_annotation *jump) {
  for (size_t i = 0; i < kernel->annotations.count; i++) {
    const cusass_annotation *annotation = &kernel->annotations.items[i];
    if (annotation->kind == CUSASS_ANNOTATION_OFFSET && annotation->label == jump->label)
      return true;
  }
  return false;
}

static bool check_indirect_branch(const cusass_kernel *kernel, const cusass_kernel *original,
                                  size_t index, cusass_report *report) {
  const cusass_statement *statement = &kernel->statements.items[index];
  const cusass_annotation *jump = find_annotation(kernel, index, CUSASS_ANNOTATION_JUMP);
  if (jump && (has_jump_table(kernel, index) || loads_jump_targets(kernel, jump)))
    return true;
  /* The original's table may be elsewhere, or its targets unknown. */
  size_t before = original ? (size_t)statement->origin - 1 : SIZE_MAX;
  if (before != SIZE_MAX && find_annotation(original, before, CUSASS_ANNOTATION_JUMP)
          ? jump && !has_jump_table(original, before)
          : !jump && before == index &&
                have_same_mnemonic(kernel->set, statement->word,
                                   original->statements.items[before].word))
    return true;
  return KERNEL_ERROR(report, kernel, index,
                      jump ? "no jump table in the kernel's constants holds this %s's targets in "
                             "this order"
                           : "the targets of this %s are not known; list them with it",
                      mnemonic_at(kernel, index));
}

static bool names_end(const cusass_kernel *kernel, const cusass_statement *statement) {
  uint64_t end = offset_of_index(kernel->statements.count);
  CUSASS_EACH_ANNOTATION(annotation, kernel, statement) {
    if (offset_of_label(kernel, annotation->label) >= end)
      return true;
  }
  return offset_of_label(kernel, statement->target) >= end;
}

static bool check_statement_flow(const cusass_kernel *kernel, const cusass_kernel *original,
                                 size_t index, cusass_report *report) {
  const cusass_statement *statement = &kernel->statements.items[index];
  const cusass_facts *facts = facts_at(kernel, index);
  if (statement->flags & CUSASS_STATEMENT_AUTOMATIC)
    return KERNEL_ERROR(report, kernel, index,
                        "the control fields of this %s are still to be chosen",
                        mnemonic_at(kernel, index));
  if (names_end(kernel, statement))
    return KERNEL_ERROR(report, kernel, index,
                        "this names a label after the kernel's last instruction");
  if (facts->flow == CUSASS_FLOW_BRANCH && facts->is_indirect && !facts->is_absolute)
    return check_indirect_branch(kernel, original, index, report);
  if (statement->annotations && find_annotation(kernel, index, CUSASS_ANNOTATION_JUMP))
    return KERNEL_ERROR(report, kernel, index, "only an indirect branch has a list of targets");
  if (facts->is_absolute && !facts->is_indirect && !unchanged_statement(statement, original) &&
      !find_annotation(kernel, index, CUSASS_ANNOTATION_RELOCATION))
    return KERNEL_ERROR(report, kernel, index,
                        "this %s goes to an absolute address, which is not known until the cubin "
                        "is loaded; use a relative one",
                        mnemonic_at(kernel, index));
  return true;
}

bool check_control_flow(const cusass_kernel *kernel, const struct index_list *sites,
                        const cusass_kernel *original, cusass_report *report) {
  bool done = true;
  for (size_t i = 0, site = 0; i < kernel->statements.count; i++) {
    const cusass_statement *statement = &kernel->statements.items[i];
    bool is_site = site < sites->count && sites->items[site] == i;
    site += is_site;
    if (is_site || statement->flags || statement->target || statement->annotations)
      done &= check_statement_flow(kernel, original, i, report);
  }
  return done && check_return_addresses(kernel, sites, original, report);
}
