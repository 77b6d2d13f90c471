/* The slow paths of the code buffer: faults, growth and labels. */
#include "cusass_code.h"

static void record_fault(cusass_code *code, cusass_status status, size_t index, const char *call) {
  if (code->status)
    return;
  code->status = status;
  code->fault_index = index;
  code->fault_call = call;
}

void cusass_code_refuse(cusass_code *code, cusass_status status, const char *call) {
  record_fault(code, status, cusass_code_count(code), call);
}

bool cusass_code_make_room(cusass_code *code, const char *call) {
  if (!code->status && code->grow && code->grow(code) && code->next != code->end)
    return true;
  cusass_code_refuse(code, CUSASS_FULL, call);
  return false;
}

void cusass_code_place(cusass_code *code, cusass_code_label *label) {
  size_t here = cusass_code_count(code);
  if (label->place || label->last_use > here) {
    cusass_code_refuse(code, CUSASS_ILLEGAL, "cusass_code_place");
    return;
  }
  label->place = (uint32_t)here + 1;
  code->open_labels -= label->last_use != 0;
  /* A waiting branch's target holds the distance back to the one before it, or 0 if it is the
   * first. */
  for (size_t use = label->last_use; use && !code->status;) {
    cusass_word *word = &code->words[use - 1];
    const cusass_form *form = code->set ? cusass_classify(code->set, *word) : NULL;
    uint64_t link = 0;
    cusass_status status = CUSASS_NO_FORM;
    if (form && cusass_get_target(form, *word, 0, &link))
      status =
          cusass_set_target(form, word, (use - 1) * CUSASS_WORD_BYTES, here * CUSASS_WORD_BYTES);
    if (status)
      record_fault(code, status, use - 1, "cusass_code_place");
    uint64_t distance = link / CUSASS_WORD_BYTES - 1;
    use = distance && distance < use ? use - (size_t)distance : 0;
  }
  label->last_use = 0;
}
