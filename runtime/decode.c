/* From a word to its form and its decoder. */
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

/* Why the form refuses the word, or CUSASS_OK. It leaves the schedule aside. */
static cusass_status check_word(cusass_word word, const cusass_form *form) {
  if (!cusass_matches(&form->fixed, word))
    return CUSASS_NO_FORM;
  for (unsigned i = 0; i < form->table_count; i++) {
    if (!has_row(&form->tables[i], word))
      return CUSASS_STATUS(CUSASS_ILLEGAL, cusass_table_place(&form->tables[i]));
  }
  const cusass_pattern *illegal = cusass_find_illegal(form, word);
  return illegal ? CUSASS_STATUS(CUSASS_ILLEGAL, cusass_place_of(form, illegal->mask)) : CUSASS_OK;
}

cusass_status cusass_refuse_word(uint64_t lo, uint64_t hi, const cusass_form *form) {
  cusass_word word = {lo, hi};
  cusass_status status = check_word(word, form);
  return status ? status : cusass_check_schedule(form, word);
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
      if (check_word(word, form))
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

/* Classifies a word that its opcode's first selector does not know. */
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

const cusass_form *cusass_classify(const cusass_set *set, cusass_word word) {
  const cusass_selector *const *selectors = selectors_for(set, word);
  if (!selectors)
    return NULL;
  const cusass_form *form = select_form(*selectors, word);
  return form ? form : classify_slowly(selectors, word.lo, word.hi);
}

static inline cusass_status decode_as(const cusass_form *form, cusass_word word,
                                      cusass_instruction *out) {
  return form ? form->decode(word, out) : CUSASS_NO_FORM;
}

static CUSASS_APART cusass_status search_and_decode(uint64_t lo, uint64_t hi,
                                                    cusass_instruction *out,
                                                    const cusass_selector *selector) {
  const cusass_selector *const selectors[] = {selector, NULL};
  return decode_as(search_forms(selectors, (cusass_word){lo, hi}), (cusass_word){lo, hi}, out);
}

cusass_status cusass_select_and_decode(uint64_t lo, uint64_t hi, cusass_instruction *out,
                                       const cusass_selector *selector) {
  cusass_word word = {lo, hi};
  const cusass_form *form = selector->choices[cusass_selector_hash(selector, word)];
  return form ? form->decode(word, out) : search_and_decode(lo, hi, out, selector);
}

static CUSASS_APART cusass_status classify_and_decode(const cusass_set *set, uint64_t lo,
                                                      uint64_t hi, cusass_instruction *out) {
  return decode_as(cusass_classify(set, (cusass_word){lo, hi}), (cusass_word){lo, hi}, out);
}

/* The jump to a decoder is often mispredicted, and each load before it adds to that cost. So most
 * opcodes lead straight to their decoder. */
cusass_status cusass_decode(const cusass_set *set, cusass_word word, cusass_instruction *out) {
  cusass_decoder *decode = set->decoders[word.lo & CUSASS_ONES(CUSASS_OPCODE_BITS)];
  return decode ? decode(word, out) : classify_and_decode(set, word.lo, word.hi, out);
}
