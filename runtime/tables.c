/* The search for rows that give an instruction's modifiers, names, suffixes and flags. */
#include "cusass_codec.h"

/* Real forms take a few steps a table. The bound is for documents with many repeated rows. */
enum { MOST_SEARCH_STEPS = 1 << 16 };

struct row_search {
  const cusass_form *form;
  const cusass_instruction *in;
  cusass_word *out;
  bool has_origin;
  unsigned steps;
  /* The attempt that came furthest names the fault. */
  unsigned furthest;
  cusass_status fault;
};

static bool give_up(struct row_search *search, unsigned progress, cusass_status fault) {
  if (progress > search->furthest) {
    search->furthest = progress;
    search->fault = fault;
  }
  return false;
}

static bool try_whole_word(struct row_search *search, cusass_word word) {
  const cusass_form *form = search->form;
  unsigned progress = 2U * form->table_count + 2;
  word = cusass_add_unprinted(form, search->in, word);
  const cusass_pattern *illegal = cusass_find_illegal(form, word);
  if (illegal)
    return give_up(search, progress,
                   CUSASS_STATUS(CUSASS_ILLEGAL, cusass_place_of(form, illegal->mask)));
  cusass_status status = cusass_check_schedule(form, word);
  if (status)
    return give_up(search, progress + 1, status);
  for (unsigned i = 0; i < form->slot_count; i++) {
    const cusass_operand *operand = &search->in->operands[i];
    if (operand->kind && cusass_widens_wrongly(form, word, i, operand->value))
      return give_up(search, progress + 2,
                     CUSASS_STATUS(CUSASS_OUT_OF_RANGE, CUSASS_AT_OPERAND + i));
  }
  *search->out = word;
  return true;
}

static bool try_tables(struct row_search *search, unsigned index, const char *modifiers,
                       cusass_word word) {
  const cusass_form *form = search->form;
  const cusass_table *table = index < form->table_count ? &form->tables[index] : NULL;
  bool is_modifier = table && table->role == CUSASS_TABLE_MODIFIER;
  if ((!is_modifier && *modifiers) || ++search->steps > MOST_SEARCH_STEPS)
    return give_up(search, 2 * index, CUSASS_STATUS(CUSASS_BAD_MODIFIER, CUSASS_AT_MODIFIERS));
  if (!table)
    return try_whole_word(search, word);

  uint64_t so_far = cusass_gather(table->pieces, CUSASS_TABLE_PIECES, word);
  uint64_t origin = search->has_origin
                        ? cusass_gather(table->pieces, CUSASS_TABLE_PIECES, search->in->origin)
                        : UINT64_MAX;
  cusass_error error = table->role == CUSASS_TABLE_FLAGS ? CUSASS_BAD_FLAG : CUSASS_BAD_MODIFIER;
  /* The origin's row has the first turn. */
  for (unsigned turn = !search->has_origin; turn < 2; turn++) {
    for (const cusass_row *row = table->rows; row < table->rows + table->row_count; row++) {
      if ((row->value != origin) != turn ||
          !(is_modifier
                ? cusass_starts_with(modifiers, row->text, row->length)
                : cusass_row_suits(form, table, row, &search->in->operands[table->operand])))
        continue;
      if ((row->value ^ so_far) & table->shared) {
        error = is_modifier && !row->length ? error : CUSASS_ILLEGAL;
        continue;
      }
      cusass_word bits = cusass_scatter(table->pieces, CUSASS_TABLE_PIECES, row->value);
      cusass_word next = {word.lo | bits.lo, word.hi | bits.hi};
      if (try_tables(search, index + 1, modifiers + (is_modifier ? row->length : 0), next))
        return true;
    }
  }
  return give_up(search, 2 * index + 1, CUSASS_STATUS(error, cusass_table_place(table)));
}

cusass_status cusass_search_tables(const cusass_form *form, const cusass_instruction *in,
                                   const char *modifiers, cusass_word word, cusass_word *out) {
  struct row_search search = {.form = form,
                              .in = in,
                              .out = out,
                              .has_origin = cusass_has_origin(form, in),
                              .fault = CUSASS_STATUS(CUSASS_BAD_MODIFIER, CUSASS_AT_MODIFIERS)};
  return try_tables(&search, 0, modifiers, word) ? CUSASS_OK : search.fault;
}
