/* Turning distances in words into labels, and labels back into numbers. */
#include "calls.h"
#include "kernel.h"
#include "lib/base/span.h"

#include <inttypes.h>
#include <stdlib.h>

bool resolve_target(cusass_kernel *kernel, size_t index, const cusass_form *form) {
  uint64_t offset = 0;
  cusass_statement *statement = &kernel->statements.items[index];
  unsigned kind = cusass_form_facts(form)->target;
  if (!cusass_get_target(form, statement->word, offset_of_index(index), &offset) ||
      offset % CUSASS_WORD_BYTES || offset >= offset_of_index(kernel->statements.count))
    return false;
  size_t place = (size_t)(offset / CUSASS_WORD_BYTES);
  if (kind == CUSASS_TARGET_BASE && !place)
    statement->target = CUSASS_START;
  else if (kind == CUSASS_TARGET_ADDRESS && follows_call(kernel, place))
    statement->target = add_anchored_label(kernel, place, CUSASS_ANCHOR_PREVIOUS);
  else if (place == index) /* A branch to itself closes the code, and must stay one. */
    statement->target = add_anchored_label(kernel, place, CUSASS_ANCHOR_NEXT);
  else
    statement->target = cusass_kernel_label_at(kernel, place);
  return statement->target != 0;
}

static bool report_lost_target(const cusass_kernel *kernel, size_t index, const cusass_form *form,
                               cusass_report *report) {
  uint64_t offset = 0;
  cusass_get_target(form, kernel->statements.items[index].word, offset_of_index(index), &offset);
  if (offset >= offset_of_index(kernel->statements.count))
    return KERNEL_ERROR(report, kernel, index,
                        "the target 0x%" PRIx64
                        " lies outside the kernel, which ends at 0x%" PRIx64,
                        offset, offset_of_index(kernel->statements.count));
  if (offset % CUSASS_WORD_BYTES)
    return KERNEL_ERROR(report, kernel, index,
                        "the target 0x%" PRIx64 " lies inside an instruction; those start at "
                        "multiples of 0x10",
                        offset);
  return report_no_memory(report);
}

bool resolve_kernel(cusass_kernel *kernel, const cusass_kernel *original, bool only_changes,
                    cusass_report *report) {
  bool done = true;
  struct index_list sites = {0};
  for (size_t i = 0; i < kernel->statements.count; i++) {
    const cusass_statement *statement = &kernel->statements.items[i];
    const cusass_statement *old = only_changes ? unchanged_statement(statement, original) : NULL;
    if (old && !old->target && !old->annotations)
      continue;
    const cusass_form *form;
    const cusass_facts *facts = facts_of_word(kernel->set, statement->word, &form);
    if ((facts->flow == CUSASS_FLOW_CALL || facts->flow == CUSASS_FLOW_RETURN) &&
        !APPEND(sites, (uint32_t)i))
      done = report_no_memory(report);
    if (!has_relative_operand(facts) || statement->target ||
        find_annotation(kernel, i, CUSASS_ANNOTATION_JUMP) ||
        find_annotation(kernel, i, CUSASS_ANNOTATION_RELOCATION) || resolve_target(kernel, i, form))
      continue;
    if (!original || i >= original->statements.count ||
        !words_are_equal(statement->word, original->statements.items[i].word) ||
        original->statements.items[i].target)
      done = report_lost_target(kernel, i, form, report);
  }
  done = done &&
         (!sites.count || resolve_return_addresses(kernel, &sites) || report_no_memory(report));
  free(sites.items);
  return done;
}

bool cusass_kernel_resolve(cusass_kernel *kernel, cusass_report *report) {
  return resolve_kernel(kernel, NULL, false, report);
}

bool find_control_statements(const cusass_kernel *kernel, struct index_list *list) {
  for (size_t i = 0; i < kernel->statements.count; i++) {
    const cusass_facts *facts = facts_at(kernel, i);
    if ((facts->flow != CUSASS_FLOW_NEXT || facts->role == CUSASS_ROLE_SET_REGISTERS) &&
        !APPEND(*list, (uint32_t)i))
      return false;
  }
  return true;
}

static bool check_label_is_placed(const cusass_kernel *kernel, size_t index, cusass_label label,
                                  cusass_report *report) {
  if (!label || label >= kernel->labels.count)
    return KERNEL_ERROR(report, kernel, index, "label %" PRIu32 " is not one of this kernel's",
                        label);
  const cusass_label_place *place = &kernel->labels.items[label];
  if (place->index <= kernel->statements.count)
    return true;
  if (place->name)
    return KERNEL_ERROR(report, kernel, index, "the label %s has no place", place->name);
  return KERNEL_ERROR(report, kernel, index, "label %" PRIu32 " has no place", label);
}

static bool lay_out_statement(cusass_kernel *kernel, size_t index, cusass_report *report) {
  cusass_statement *statement = &kernel->statements.items[index];
  const cusass_form *form = cusass_classify(kernel->set, statement->word);
  cusass_status status = CUSASS_OK;
  CUSASS_EACH_ANNOTATION(annotation, kernel, statement) {
    bool needs_label =
        annotation->kind == CUSASS_ANNOTATION_OFFSET || annotation->kind == CUSASS_ANNOTATION_JUMP;
    if ((needs_label || annotation->label) &&
        !check_label_is_placed(kernel, index, annotation->label, report))
      return false;
    uint64_t value = offset_of_label(kernel, annotation->label) + (uint64_t)annotation->addend;
    if (annotation->kind == CUSASS_ANNOTATION_JUMP)
      statement->target = CUSASS_START;
    else if (annotation->kind == CUSASS_ANNOTATION_OFFSET && !status)
      status = form ? cusass_set_value(form, &statement->word, annotation->operand, (int64_t)value)
                    : CUSASS_NO_FORM;
  }
  if (statement->target && !check_label_is_placed(kernel, index, statement->target, report))
    return false;
  if (statement->target && !status)
    status = form && has_relative_operand(cusass_form_facts(form))
                 ? cusass_set_target(form, &statement->word, offset_of_index(index),
                                     offset_of_label(kernel, statement->target))
                 : CUSASS_WRONG_KIND;
  return !status || KERNEL_ERROR(report, kernel, index, "this %s cannot hold its label: %s",
                                 mnemonic_at(kernel, index), cusass_status_cause(status));
}

bool cusass_kernel_lay_out(cusass_kernel *kernel, cusass_report *report) {
  bool done = true;
  for (size_t i = 0; i < kernel->statements.count; i++) {
    const cusass_statement *statement = &kernel->statements.items[i];
    if (statement->target || statement->annotations)
      done &= lay_out_statement(kernel, i, report);
  }
  for (size_t i = 0; i < kernel->pointers.count; i++) {
    const cusass_pointer *pointer = &kernel->pointers.items[i];
    if (!check_label_is_placed(kernel, WHOLE_KERNEL, pointer->label, report))
      return false;
    if (pointer->size > 8 || (uint64_t)pointer->offset + pointer->size > kernel->constants.size)
      return KERNEL_ERROR(report, kernel, WHOLE_KERNEL, "a pointer lies outside the constants");
    store_number(kernel->constants.data + pointer->offset, offset_of_label(kernel, pointer->label),
                 pointer->size);
  }
  return done;
}
