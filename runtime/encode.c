/* The part of encoding that all forms share: the guard, the control fields and the usual rows.
 * Its stages hand on by tail calls, and anything unusual goes to the search of the tables. */
#include "cusass_codec.h"

static inline uint64_t load_text(const char *text) {
  uint64_t bytes; /* in a loop, gcc does not merge cusass_load_half's bytes */
  CUSASS_COPY(&bytes, text, sizeof bytes);
  return CUSASS_LITTLE_ENDIAN ? bytes : cusass_load_half((const unsigned char *)text);
}

static inline bool entry_starts(const cusass_entry *entry, const char *text, uint64_t start) {
  if ((start & entry->mask) != load_text(entry->text))
    return false;
  /* A longer text's last eight bytes. */
  return !CUSASS_SELDOM(entry->length > 8) ||
         load_text(text + entry->length - 8) == load_text(entry->text + entry->length - 8);
}

/* Adds the bits of the modifiers from `*text` on, as far as the index knows them. Returns whether
 * they were complete. A table gives one entry at most, which keeps every load inside the array. */
static CUSASS_INLINE bool look_up_modifiers(const cusass_modifier_index *lookup, const char **text,
                                            uint64_t *lo, uint64_t *hi) {
  uint32_t seen = 0;
  while (**text) {
    uint64_t start = load_text(*text);
    const cusass_entry *entry = &lookup->entries[cusass_first_modifier_hash(lookup, start)];
    while (CUSASS_SELDOM(seen >= entry->table_bit || !entry_starts(entry, *text, start))) {
      if (!entry->next)
        return false;
      entry = &lookup->entries[entry->next];
    }
    *lo ^= entry->flip.lo;
    *hi ^= entry->flip.hi;
    seen |= entry->table_bit;
    *text += entry->length;
  }
  return !(lookup->required & ~seen);
}

static inline bool has_exact_text(const cusass_row *row, const char *text) {
  size_t i = 0;
  while (text[i] == row->text[i] && text[i])
    i++;
  return text[i] == row->text[i];
}

uint64_t cusass_find_text(const cusass_row *rows, size_t count, const char *text) {
  for (const cusass_row *row = rows; row < rows + count; row++) {
    if (row->text[1] == text[1] && has_exact_text(row, text))
      return row->value;
  }
  return UINT64_MAX;
}

uint64_t cusass_find_hashed_text(const cusass_row *rows, const uint16_t *index, size_t size,
                                 const char *text) {
  for (size_t at = cusass_hash_text(text); index[at &= size - 1]; at++) {
    if (has_exact_text(&rows[index[at] - 1], text))
      return rows[index[at] - 1].value;
  }
  return UINT64_MAX;
}

/* The first row that suits the operand and agrees with the word so far, or NULL. */
static inline const cusass_row *find_operand_row(const cusass_form *form, const cusass_table *table,
                                                 const cusass_operand *operand, cusass_word word) {
  uint64_t so_far = cusass_gather(table->pieces, CUSASS_TABLE_PIECES, word);
  for (const cusass_row *row = table->rows; row < table->rows + table->row_count; row++) {
    if (!((row->value ^ so_far) & table->shared) && cusass_row_suits(form, table, row, operand))
      return row;
  }
  return NULL;
}

static bool is_terminated(const char modifiers[CUSASS_MODIFIERS_SIZE]) {
  for (size_t i = 0; i < CUSASS_MODIFIERS_SIZE; i++) {
    if (!modifiers[i])
      return true;
  }
  return false;
}

/* The modifiers after an alias that holds, or NULL if they start with none. */
static const char *after_alias(const cusass_form *form, const cusass_instruction *in) {
  const cusass_alias *alias = cusass_find_alias(form, in->operands);
  size_t length = 0;
  while (alias && length < sizeof alias->text && alias->text[length])
    length++;
  return length && cusass_starts_with(in->modifiers, alias->text, length) ? in->modifiers + length
                                                                          : NULL;
}

/* Clears the bits of all tables and the unprinted bits, so that the search can start afresh. */
static cusass_word without_rows(const cusass_form *form, uint64_t lo, uint64_t hi) {
  cusass_word word = {lo & ~form->unprinted.mask.lo, hi & ~form->unprinted.mask.hi};
  for (unsigned i = 0; i < form->table_count; i++) {
    cusass_word bits = cusass_scatter(form->tables[i].pieces, CUSASS_TABLE_PIECES, UINT64_MAX);
    word.lo &= ~bits.lo;
    word.hi &= ~bits.hi;
  }
  return word;
}

static CUSASS_APART cusass_status finish_by_search(const cusass_instruction *in, cusass_word *out,
                                                   const cusass_form *form, uint64_t lo,
                                                   uint64_t hi) {
  if (!is_terminated(in->modifiers))
    return CUSASS_STATUS(CUSASS_BAD_MODIFIER, CUSASS_AT_MODIFIERS);
  cusass_word word = without_rows(form, lo, hi);
  const char *rest = after_alias(form, in);
  if (rest && !cusass_search_tables(form, in, rest, word, out))
    return CUSASS_OK;
  return cusass_search_tables(form, in, in->modifiers, word, out);
}

static CUSASS_INLINE cusass_status finish_if_legal(const cusass_instruction *in, cusass_word *out,
                                                   const cusass_form *form, uint64_t lo,
                                                   uint64_t hi) {
  if (CUSASS_SELDOM(!cusass_has_schedule(form, hi) ||
                    cusass_find_illegal(form, (cusass_word){lo, hi})))
    return finish_by_search(in, out, form, lo, hi);
  out->lo = lo;
  out->hi = hi;
  return CUSASS_OK;
}

/* An origin may have other rows for the same text only in a form that has ambiguous words. */
static CUSASS_APART cusass_status finish_with_exceptions(const cusass_instruction *in,
                                                         cusass_word *out, const cusass_form *form,
                                                         uint64_t lo, uint64_t hi) {
  for (unsigned i = 0; i < form->ambiguous_count; i++) {
    if (cusass_has_origin(form, in) && cusass_matches(&form->ambiguous[i], in->origin))
      return finish_by_search(in, out, form, lo, hi);
  }
  cusass_word word = cusass_add_unprinted(form, in, (cusass_word){lo, hi});
  return finish_if_legal(in, out, form, word.lo, word.hi);
}

static CUSASS_INLINE cusass_status finish_with_unprinted(const cusass_instruction *in,
                                                         cusass_word *out, const cusass_form *form,
                                                         uint64_t lo, uint64_t hi) {
  if (in->origin.lo | in->origin.hi | form->exception_count)
    return finish_with_exceptions(in, out, form, lo, hi);
  return finish_if_legal(in, out, form, lo, hi);
}

static CUSASS_APART cusass_status finish_with_operand_rows(const cusass_instruction *in,
                                                           cusass_word *out,
                                                           const cusass_form *form, uint64_t lo,
                                                           uint64_t hi) {
  for (unsigned i = (unsigned)form->table_count - form->modifier_index->open_tables;
       i < form->table_count; i++) {
    const cusass_table *table = &form->tables[i];
    const cusass_row *row =
        find_operand_row(form, table, &in->operands[table->operand], (cusass_word){lo, hi});
    if (!row)
      return finish_by_search(in, out, form, lo, hi);
    if (row->value) {
      cusass_word bits = cusass_scatter(table->pieces, CUSASS_TABLE_PIECES, row->value);
      lo |= bits.lo;
      hi |= bits.hi;
    }
  }
  return finish_with_unprinted(in, out, form, lo, hi);
}

static CUSASS_APART cusass_status finish_after_alias(const cusass_instruction *in, cusass_word *out,
                                                     const cusass_form *form, uint64_t lo,
                                                     uint64_t hi) {
  const char *rest = after_alias(form, in);
  if (!rest || !look_up_modifiers(form->modifier_index, &rest, &lo, &hi))
    return finish_by_search(in, out, form, lo, hi);
  return finish_with_operand_rows(in, out, form, lo, hi);
}

static CUSASS_INLINE cusass_status finish_after_modifiers(const cusass_instruction *in,
                                                          cusass_word *out, const cusass_form *form,
                                                          uint64_t lo, uint64_t hi) {
  if (CUSASS_SELDOM(form->modifier_index->open_tables))
    return finish_with_operand_rows(in, out, form, lo, hi);
  return finish_with_unprinted(in, out, form, lo, hi);
}

static CUSASS_APART cusass_status finish_with_modifiers(const cusass_instruction *in,
                                                        cusass_word *out, const cusass_form *form,
                                                        uint64_t lo, uint64_t hi) {
  const char *text = in->modifiers;
  if (!look_up_modifiers(form->modifier_index, &text, &lo, &hi))
    return (text == in->modifiers ? finish_after_alias : finish_by_search)(in, out, form, lo, hi);
  return finish_after_modifiers(in, out, form, lo, hi);
}

/* Takes the first row for each text, which is what the search would do. */
static CUSASS_INLINE cusass_status finish_with_rows(const cusass_instruction *in, cusass_word *out,
                                                    const cusass_form *form, uint64_t lo,
                                                    uint64_t hi) {
  if (*in->modifiers || form->modifier_index->required)
    return finish_with_modifiers(in, out, form, lo, hi);
  return finish_after_modifiers(in, out, form, lo, hi);
}

static cusass_status check_guard(const cusass_form *form, const cusass_operand *guard) {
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

static inline uint64_t load_control(const cusass_instruction *in) {
  return load_text((const char *)in + offsetof(cusass_instruction, control));
}

static CUSASS_APART cusass_status finish_unusual(const cusass_instruction *in, cusass_word *out,
                                                 const cusass_form *form, uint64_t lo,
                                                 uint64_t hi) {
  /* The bits of a barrier that is given, though the form fixes it at "none". */
  cusass_word clashes = {0, ~cusass_control_bits(load_control(in)) & form->fixed.value.hi &
                                CUSASS_CONTROL_MASK};
  cusass_status status = check_guard(form, &in->guard);
  status = status ? status : cusass_check_operands(form, in);
  status = status ? status : cusass_check_control(&in->control);
  if (!status && clashes.hi)
    status = CUSASS_STATUS(CUSASS_ILLEGAL, cusass_place_of(form, clashes));
  return status ? status : finish_by_search(in, out, form, lo, hi);
}

cusass_status cusass_finish_encoding(const cusass_instruction *in, cusass_word *out,
                                     const cusass_form *form, uint64_t lo, uint64_t hi,
                                     uint64_t unusual) {
  const uint64_t named = CUSASS_HEAD(KIND, 0xff) | CUSASS_HEAD(FLAGS, 0xff);
  const uint64_t free_bits = CUSASS_HEAD(FLAGS, CUSASS_NOT) | CUSASS_HEAD(REG, CUSASS_PT);
  uint64_t guard;
  CUSASS_COPY(&guard, &in->guard, sizeof guard);
  guard = guard & named ? guard ^ CUSASS_HEAD(KIND, form->guard) : CUSASS_HEAD(REG, CUSASS_PT);
  unusual |= (guard & (named | CUSASS_HEAD(REG, 0xffff)) & ~free_bits) | (uintptr_t)in->guard.text;
  /* Flags alone are no guard, though they pass the test above where the form has none. */
  if (form->guard)
    lo |= ((guard >> CUSASS_HEAD_REG & 7) | (guard >> CUSASS_HEAD_FLAGS & CUSASS_NOT) * 2)
          << CUSASS_GUARD_BIT;
  else
    unusual |= in->guard.flags;

  uint64_t control = load_control(in);
  hi |= cusass_control_bits(control);
  unusual |= cusass_control_excess(control);
  if (CUSASS_SELDOM(unusual))
    return finish_unusual(in, out, form, lo, hi);
  return finish_with_rows(in, out, form, lo, hi);
}

cusass_status cusass_encode(const cusass_instruction *instruction, cusass_word *out) {
  return instruction->form ? instruction->form->encode(instruction, out) : CUSASS_NO_FORM;
}
