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

static CUSASS_APART cusass_status refuse_word(uint64_t lo, uint64_t hi, const cusass_form *form) {
  cusass_word word = {lo, hi};
  cusass_status status = cusass_check_word(word, form);
  return status ? status : cusass_check_schedule(form, word);
}

cusass_status cusass_begin_decoding(uint64_t lo, uint64_t hi, cusass_instruction *out,
                                    const cusass_form *form) {
  cusass_word word = {lo, hi};
  if (!cusass_matches(&form->fixed, word) || !cusass_has_schedule(form, hi) ||
      cusass_find_illegal(form, word))
    return refuse_word(lo, hi, form);
  uint64_t guard = form->guard ? lo >> CUSASS_GUARD_BIT : 0;
  uint64_t head = CUSASS_HEAD(KIND, form->guard) | CUSASS_HEAD(REG, guard & 7) |
                  CUSASS_HEAD(FLAGS, (guard >> 3 & 1) * CUSASS_NOT);
  out->form = form;
  CUSASS_COPY(&out->guard, &head, sizeof head);
  out->guard.value = 0;
  out->guard.text = NULL;
  /* The last three bytes are padding. */
  cusass_store_half((unsigned char *)out + offsetof(cusass_instruction, control),
                    cusass_control_bytes(hi));
  out->origin.lo = lo;
  out->origin.hi = hi;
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
static const cusass_form *search_forms(const cusass_selector *const *selectors, cusass_word word) {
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

static inline const cusass_form *select_form(const cusass_selector *selector, cusass_word word) {
  const cusass_form *form = selector->choices[cusass_selector_hash(selector, word)];
  return form && cusass_matches(&form->fixed, word) ? form : NULL;
}

static inline const cusass_selector *const *selectors_for(const cusass_set *set, cusass_word word) {
  return set->by_opcode[word.lo & CUSASS_ONES(CUSASS_OPCODE_BITS)];
}

/* For a word that its opcode's first selector does not know. */
static CUSASS_APART const cusass_form *classify_slowly(const cusass_selector *const *selectors,
                                                       uint64_t lo, uint64_t hi) {
  cusass_word word = {lo, hi};
  for (size_t i = 1; selectors[0]->mnemonic && selectors[i]; i++) {
    const cusass_form *form = select_form(selectors[i], word);
    if (form)
      return form;
  }
  return search_forms(selectors, word);
}

static CUSASS_APART cusass_status decode_slowly(const cusass_selector *const *selectors,
                                                uint64_t lo, uint64_t hi, cusass_instruction *out) {
  const cusass_form *form = classify_slowly(selectors, lo, hi);
  return form ? form->decode((cusass_word){lo, hi}, out) : CUSASS_NO_FORM;
}

const cusass_form *cusass_classify(const cusass_set *set, cusass_word word) {
  const cusass_selector *const *selectors = selectors_for(set, word);
  if (!selectors)
    return NULL;
  const cusass_form *form = select_form(*selectors, word);
  return form ? form : classify_slowly(selectors, word.lo, word.hi);
}

cusass_status cusass_decode(const cusass_set *set, cusass_word word, cusass_instruction *out) {
  const cusass_selector *const *selectors = selectors_for(set, word);
  if (!selectors)
    return CUSASS_NO_FORM;
  /* Where no other mnemonic has the opcode, the form's decoder can check the fixed bits itself. */
  const cusass_form *form = selectors[0]->choices[cusass_selector_hash(selectors[0], word)];
  if (form && (!selectors[1] || cusass_matches(&form->fixed, word)))
    return form->decode(word, out);
  return decode_slowly(selectors, word.lo, word.hi, out);
}
