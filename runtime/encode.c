/* The part of encoding that all forms share: the guard, the control fields and the usual rows. */
#include "cusass_codec.h"

static inline uint64_t load_text(const char *text) {
  return cusass_load_half((const unsigned char *)text);
}

static inline bool spells(const cusass_entry *entry, const char *text) {
  static const unsigned char ones[2 * CUSASS_ENTRY_SIZE] = {255, 255, 255, 255, 255, 255, 255, 255,
                                                            255, 255, 255, 255, 255, 255, 255, 255};
  const unsigned char *mask = ones + (CUSASS_ENTRY_SIZE - entry->length);
  return !(((load_text(text) ^ load_text(entry->text)) & cusass_load_half(mask)) |
           ((load_text(text + 8) ^ load_text(entry->text + 8)) & cusass_load_half(mask + 8)));
}

/* Adds the modifiers' bits, if the lexicon knows them all. */
static inline bool spell_modifiers(const cusass_lexicon *lexicon, const cusass_instruction *in,
                                   size_t at, cusass_word *word) {
  cusass_word bits = lexicon->plain;
  uint64_t seen = 0;
  while (in->modifiers[at]) {
    const char *text = in->modifiers + at;
    if (at >= CUSASS_MODIFIERS_SIZE - CUSASS_ENTRY_SIZE)
      return false;
    const cusass_entry *entry =
        &lexicon->entries[cusass_first_modifier_hash(load_text(text), lexicon->hash_bits)];
    while (!spells(entry, text) || seen >> entry->table || !entry->length) {
      if (!entry->next)
        return false;
      entry = &lexicon->entries[entry->next];
    }
    bits.lo ^= entry->flip.lo;
    bits.hi ^= entry->flip.hi;
    seen |= (uint64_t)1 << entry->table;
    at += entry->length;
  }
  word->lo |= bits.lo;
  word->hi |= bits.hi;
  return !(lexicon->required & ~seen);
}

static bool add_operand_rows(const cusass_form *form, const cusass_instruction *in,
                             cusass_word *word) {
  for (unsigned i = form->lexicon->modifier_tables; i < form->table_count; i++) {
    const cusass_table *table = &form->tables[i];
    const cusass_row *row = table->rows, *end = row + table->row_count;
    while (!cusass_row_suits(form, table, row, &in->operands[table->operand])) {
      if (++row == end)
        return false;
    }
    cusass_word bits = cusass_scatter(table->pieces, CUSASS_TABLE_PIECES, row->value);
    word->lo |= bits.lo;
    word->hi |= bits.hi;
  }
  return true;
}

/* Takes the first row for each text, which nearly always gives the word that the search would. */
static inline bool take_usual_rows(const cusass_form *form, const cusass_instruction *in, size_t at,
                                   cusass_word word, cusass_word *out) {
  if (!form->lexicon || (form->ambiguous_count && cusass_has_origin(form, in)) ||
      !spell_modifiers(form->lexicon, in, at, &word))
    return false;
  if (form->lexicon->modifier_tables < form->table_count) {
    cusass_word rows = {0, 0};
    if (!add_operand_rows(form, in, &rows))
      return false;
    word.lo |= rows.lo;
    word.hi |= rows.hi;
  }
  word = cusass_add_unprinted(form, in, word);
  if (cusass_find_illegal(form, word) || cusass_check_schedule(form, word))
    return false;
  *out = word;
  return true;
}

static bool is_terminated(const char modifiers[CUSASS_MODIFIERS_SIZE]) {
  for (size_t i = 0; i < CUSASS_MODIFIERS_SIZE; i++) {
    if (!modifiers[i])
      return true;
  }
  return false;
}

static CUSASS_RARE cusass_status take_any_rows(const cusass_form *form,
                                               const cusass_instruction *in, cusass_word word,
                                               cusass_word *out) {
  if (!is_terminated(in->modifiers))
    return CUSASS_STATUS(CUSASS_BAD_MODIFIER, CUSASS_AT_MODIFIERS);
  const cusass_alias *alias = cusass_find_alias(form, in->operands);
  size_t at = 0;
  while (alias && at < sizeof alias->text && alias->text[at])
    at++;
  if (at && cusass_starts_with(in->modifiers, alias->text, at) &&
      (take_usual_rows(form, in, at, word, out) ||
       !cusass_search_tables(form, in, in->modifiers + at, word, out)))
    return CUSASS_OK;
  return cusass_search_tables(form, in, in->modifiers, word, out);
}

static CUSASS_RARE cusass_status check_guard(const cusass_form *form, const cusass_operand *guard) {
  cusass_error error = CUSASS_OK;
  if (guard->kind && guard->kind != form->guard)
    error = CUSASS_WRONG_KIND;
  else if (guard->flags & ~(guard->kind ? CUSASS_NOT : 0))
    error = CUSASS_BAD_FLAG;
  else if (guard->kind && guard->reg > CUSASS_PT)
    error = CUSASS_OUT_OF_RANGE;
  else if (guard->text && *guard->text)
    error = CUSASS_BAD_MODIFIER;
  return error ? CUSASS_STATUS(error, CUSASS_AT_GUARD) : CUSASS_OK;
}

/* `clashes` are fixed bits that the guard or a control field would change. */
static CUSASS_RARE cusass_status check_fields(const cusass_form *form, const cusass_instruction *in,
                                              cusass_word clashes) {
  cusass_status status = check_guard(form, &in->guard);
  if (!status)
    status = cusass_check_operands(form, in);
  if (!status && !cusass_control_fits(&in->control))
    status = cusass_refuse_control(&in->control);
  if (!status && (clashes.lo | clashes.hi))
    status = CUSASS_STATUS(CUSASS_ILLEGAL, cusass_place_of(form, clashes));
  return status;
}

cusass_status cusass_finish_encoding(const cusass_instruction *in, cusass_word *out,
                                     const cusass_form *form, uint64_t lo, uint64_t hi,
                                     uint64_t doubt) {
  const cusass_operand *guard = &in->guard;
  unsigned kind = guard->kind, flags = guard->flags;
  uint64_t predicate = kind ? guard->reg : CUSASS_PT;
  doubt |= (kind ? (kind ^ form->guard) | (flags & ~(unsigned)CUSASS_NOT) : flags) |
           predicate >> 3 | (uintptr_t)guard->text | !cusass_control_fits(&in->control);
  uint64_t guard_mask = form->guard ? CUSASS_ONES(4) << CUSASS_GUARD_BIT : 0;
  lo |= (predicate | flags / CUSASS_NOT << 3) << CUSASS_GUARD_BIT & guard_mask;
  hi |= cusass_control_bits(&in->control);
  /* A form may fix a barrier at "none", or its guard. */
  cusass_word clashes = {(lo ^ form->fixed.value.lo) & form->fixed.mask.lo & guard_mask,
                         (hi ^ form->fixed.value.hi) & form->fixed.mask.hi & CUSASS_CONTROL_MASK};
  if (doubt | clashes.lo | clashes.hi) {
    cusass_status status = check_fields(form, in, clashes);
    if (status)
      return status;
  }
  cusass_word word = {lo | form->fixed.value.lo, hi | form->fixed.value.hi};
  return take_usual_rows(form, in, 0, word, out) ? CUSASS_OK : take_any_rows(form, in, word, out);
}

cusass_status cusass_encode(const cusass_instruction *instruction, cusass_word *out) {
  return instruction->form ? instruction->form->encode(instruction, out) : CUSASS_NO_FORM;
}
