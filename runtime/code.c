/* The slow paths of the code buffer: growth and labels. */
#include "cusass_code.h"

cusass_word *cusass_code_append_slowly(cusass_code *code, uint64_t lo, uint64_t hi,
                                       const char *call) {
  if (!code->status && code->grow && code->grow(code) && code->next != code->end)
    *code->next++ = (cusass_word){lo, hi};
  else
    cusass_code_refuse(code, CUSASS_FULL, call);
  return code->next;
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
    if (status) {
      cusass_code_refuse(code, status, "cusass_code_place");
      code->fault_index = use - 1;
    }
    uint64_t distance = link / CUSASS_WORD_BYTES - 1;
    bool is_first = !distance || distance >= use;
    code->open_uses -= is_first ? (uint32_t)use - 1 : 0;
    use = is_first ? 0 : use - (size_t)distance;
  }
  label->last_use = 0;
}
