/* From a word to its form, and the part of decoding that all forms share. */
#include "cusass_codec.h"

static bool has_row(const cusass_table *table, cusass_word word) {
  uint64_t value = cusass_gather(table->pieces, CUSASS_TABLE_PIECES, word);
  if (value < table->row_count && table->rows[value].value == value)
    return true;
  for (unsigned i = 0; i < table->row_count; i++) {
    if (table->rows[i].value == value)
      return true;
  }
  return false;
}

cusass_status cusass_check_word(cusass_word word, const cusass_form *form) {
  if (!cusass_matches(&form->fixed, word))
    return CUSASS_NO_FORM;
  for (unsigned i = 0; i < form->table_count; i++) {
    if (!has_row(&form->tables[i], word))
      return CUSASS_STATUS(CUSASS_ILLEGAL, cusass_table_place(&form->tables[i]));
  }
  const cusass_pattern *illegal = cusass_find_illegal(form, word);
  return illegal ? CUSASS_STATUS(CUSASS_ILLEGAL, cusass_place_of(form, illegal->mask)) : CUSASS_OK;
}

cusass_status cusass_begin_decoding(cusass_word word, cusass_instruction *out,
                                    const cusass_form *form) {
  if (!cusass_matches(&form->fixed, word) || cusass_find_illegal(form, word))
    return cusass_check_word(word, form);
  cusass_status status = cusass_check_schedule(form, word);
  if (status)
    return status;
  uint64_t guard = form->guard ? word.lo >> CUSASS_GUARD_BIT : 0;
  uint64_t head = CUSASS_HEAD(KIND, form->guard) | CUSASS_HEAD(REG, guard & 7) |
                  CUSASS_HEAD(FLAGS, (guard >> 3 & 1) * CUSASS_NOT);
  out->form = form;
  CUSASS_COPY(&out->guard, &head, sizeof head);
  out->guard.value = 0;
  out->guard.text = NULL;
  out->control = cusass_read_control(word);
  out->origin = word;
  return CUSASS_OK;
}

static unsigned count_fixed_bits(const cusass_form *form) {
  unsigned count = 0;
  for (uint64_t bits = form->fixed.mask.lo; bits; bits &= bits - 1)
    count++;
  for (uint64_t bits = form->fixed.mask.hi; bits; bits &= bits - 1)
    count++;
  return count;
}

/* The most specific form that accepts the word; failing that, one whose decoder can say why not. */
static CUSASS_RARE const cusass_form *search_forms(const cusass_selector *const *selectors,
                                                   cusass_word word) {
  const cusass_form *best = NULL, *refusing = NULL;
  for (; *selectors; selectors++) {
    const cusass_mnemonic *mnemonic = (*selectors)->mnemonic;
    for (size_t i = 0; mnemonic && i < mnemonic->form_count; i++) {
      const cusass_form *form = mnemonic->forms[i];
      if (!cusass_matches(&form->fixed, word))
        continue;
      if (cusass_check_word(word, form))
        refusing = form;
      else if (!best || count_fixed_bits(form) > count_fixed_bits(best))
        best = form;
    }
  }
  return best ? best : refusing;
}

static inline const cusass_form *select_form(const cusass_set *set, cusass_word word) {
  const cusass_selector *const *selectors =
      set->by_opcode[word.lo & CUSASS_ONES(CUSASS_OPCODE_BITS)];
  if (!selectors)
    return NULL;
  for (const cusass_selector *const *each = selectors; *each && (*each)->choices; each++) {
    const cusass_form *form = (*each)->choices[cusass_selector_hash(*each, word)];
    if (form && cusass_matches(&form->fixed, word))
      return form;
  }
  return search_forms(selectors, word);
}

const cusass_form *cusass_classify(const cusass_set *set, cusass_word word) {
  return select_form(set, word);
}

cusass_status cusass_decode(const cusass_set *set, cusass_word word, cusass_instruction *out) {
  const cusass_form *form = select_form(set, word);
  return form ? form->decode(word, out) : CUSASS_NO_FORM;
}
