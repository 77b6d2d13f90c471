/* Putting a piece of code, with labels of its own, into a kernel. */
#include "kernel.h"
#include "lib/base/report.h"

#include <stdlib.h>
#include <string.h>

/* Gives a target that has no label the kernel's label at that address. */
static bool label_for_address(cusass_kernel *kernel, const cusass_kernel *piece, size_t index,
                              cusass_statement *statement, cusass_report *report) {
  const cusass_form *form = cusass_classify(kernel->set, statement->word);
  uint64_t address = 0;
  if (!form || !cusass_form_has_target(form) ||
      !cusass_get_target(form, statement->word, index * CUSASS_WORD_BYTES, &address))
    return true;
  if (address % CUSASS_WORD_BYTES || address / CUSASS_WORD_BYTES > kernel->statements.count)
    return REPORT_ERROR(report, cusass_kernel_location(piece, index),
                        "no instruction of the kernel has this target's address");
  bool is_base = !address && cusass_form_facts(form)->target == CUSASS_TARGET_BASE;
  statement->target =
      is_base ? CUSASS_START : cusass_kernel_label_at(kernel, address / CUSASS_WORD_BYTES);
  return statement->target || report_no_memory(report);
}

/* A reference holds for the new word only if that still has the old number. */
static bool still_holds(const cusass_set *set, const cusass_annotation *annotation, cusass_word old,
                        cusass_word new) {
  if (annotation->kind != CUSASS_ANNOTATION_OFFSET &&
      (annotation->kind != CUSASS_ANNOTATION_RELOCATION || annotation->type))
    return true;
  const cusass_form *form = cusass_classify(set, new);
  int64_t before = 0;
  int64_t after = 0;
  return form == cusass_classify(set, old) &&
         cusass_get_value(form, old, annotation->operand, &before) ==
             cusass_get_value(form, new, annotation->operand, &after) &&
         before == after;
}

/* The first new statement with the old one's mnemonic counts as the same instruction. */
static bool inherit(cusass_kernel *kernel, cusass_statement old, size_t first, size_t end) {
  while (first < end &&
         !have_same_mnemonic(kernel->set, old.word, kernel->statements.items[first].word))
    first++;
  if (first == end)
    return true;
  kernel->statements.items[first].origin = old.origin;
  for (uint32_t next = old.annotations; next;) {
    cusass_annotation annotation = kernel->annotations.items[next];
    next = annotation.next;
    if (still_holds(kernel->set, &annotation, old.word, kernel->statements.items[first].word) &&
        !cusass_kernel_annotate(kernel, first, annotation))
      return false;
  }
  return true;
}

static bool bind_labels(cusass_kernel *kernel, const cusass_kernel *piece, size_t first) {
  for (size_t i = 0; i < piece->statements.count; i++) {
    cusass_label own = piece->statements.items[i].target;
    if (own <= CUSASS_START)
      continue;
    cusass_label label = cusass_kernel_new_label(kernel, NULL, 0);
    if (!label || !cusass_kernel_place_label(kernel, label, first + piece->labels.items[own].index))
      return false;
    kernel->statements.items[first + i].target = label;
  }
  return true;
}

static bool copy_statements(cusass_kernel *kernel, const cusass_kernel *piece,
                            cusass_statement *out, cusass_report *report) {
  for (size_t i = 0; i < piece->statements.count; i++) {
    const cusass_statement *statement = &piece->statements.items[i];
    if (statement->annotations)
      return REPORT_ERROR(report, cusass_kernel_location(piece, i),
                          "a piece of code cannot bring return addresses, relocations or "
                          "attributes; edit the kernel's whole listing");
    out[i] = (cusass_statement){
        .word = statement->word, .target = statement->target, .flags = statement->flags};
    if (!statement->target && !label_for_address(kernel, piece, i, &out[i], report))
      return false;
  }
  return true;
}

bool cusass_kernel_splice(cusass_kernel *kernel, cusass_edit where, const cusass_kernel *piece,
                          cusass_report *report) {
  size_t count = kernel->statements.count;
  if (where.index > count || where.removed > count - where.index)
    return REPORT_ERROR(report, cusass_kernel_location(kernel, count),
                        "the edit lies outside the kernel");
  cusass_statement *statements = calloc(piece->statements.count + 1, sizeof *statements);
  if (!statements)
    return report_no_memory(report);
  cusass_statement old = where.removed ? kernel->statements.items[where.index] : *statements;
  where.statements = statements;
  where.count = piece->statements.count;
  bool done =
      copy_statements(kernel, piece, statements, report) &&
      ((cusass_kernel_edit(kernel, &where, 1) && bind_labels(kernel, piece, where.index) &&
        (where.removed != 1 || inherit(kernel, old, where.index, where.index + where.count))) ||
       report_no_memory(report));
  free(statements);
  return done && cusass_kernel_lay_out(kernel, report);
}
