/* An example is built by fixing one field after another in a copy of the form. A value is kept only
 * if the form still has a legal word with it. */
#include "gen/emit/describe.h"
#include "gen/emit/interpret.h"
#include "gen/model/layout.h"
#include "gen/model/search.h"
#include "html.h"

enum { EXAMPLE_NUMBER = 0x10, STALL_OF_ONE = STALLS + 1 };

static bool try_to_fix(struct form *form, cusass_word mask, cusass_word value) {
  cusass_pattern before = form->fixed;
  cusass_word word;
  if (!patterns_agree(&before, &(cusass_pattern){mask, value}))
    return false;
  form->fixed = (cusass_pattern){word_or(before.mask, mask), word_merge(before.value, mask, value)};
  bool legal = forms_overlap(form, form, &word);
  form->fixed = legal ? form->fixed : before;
  return legal;
}

/* The rows without text are tried first. */
static void choose_row(struct form *form, const struct table *table) {
  enum { MOST_TRIES = 8 };
  unsigned tries = 0;
  for (size_t i = 0; i < table->rows.count && tries < MOST_TRIES; i++) {
    const cusass_row *row = &table->rows.items[i];
    if (row->length || row->flags)
      continue;
    if (try_to_fix(form, table->bits, word_deposit(row->value, table->bits)))
      return;
    tries++;
  }
}

/* `used` counts the registers of each kind so far. Their numbers suit a run of up to eight. */
static uint64_t example_value(const cusass_slot *slot, unsigned part, unsigned *used) {
  const cusass_field *field = &slot->parts[part];
  cusass_kind kind = cusass_part_kind(slot->kind, part);
  if (slot->style & CUSASS_STYLE_OPTIONAL && !cusass_is_address(slot->kind))
    return (uint64_t)slot->default_value >> field->shift;
  if (kind == CUSASS_FLOAT) /* This is 2.0 in any format. */
    return (uint64_t)1 << (field->width - 2);
  if (kind == CUSASS_R || kind == CUSASS_UR)
    return (uint64_t)8 * ++used[kind] >> field->shift;
  if (kind == CUSASS_P || kind == CUSASS_UP || kind == CUSASS_B)
    return ++used[kind] % CUSASS_PT;
  if (part == CUSASS_PART_OUTER)
    return 0;
  return field->width > 5 ? (uint64_t)EXAMPLE_NUMBER >> field->shift : 1;
}

static void choose_operands(struct form *form) {
  unsigned used[KINDS] = {0};
  for (const cusass_slot *slot = form->slots; slot < form->slots + form->slot_count; slot++) {
    for (unsigned part = 0; part < CUSASS_PARTS; part++) {
      const cusass_field *field = &slot->parts[part];
      if (!field->width)
        continue;
      uint64_t raw = example_value(slot, part, used);
      raw = field->traits & CUSASS_FIELD_INVERTED ? ~raw : raw;
      try_to_fix(form, field_bits(field), cusass_scatter(field->pieces, CUSASS_FIELD_PIECES, raw));
    }
    for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++) {
      cusass_word bit = word_bit(slot->flag_bits[flag]);
      if (slot->flag_bits[flag])
        try_to_fix(form, bit, word_deposit(slot->default_flags >> flag, bit));
    }
  }
}

static void choose_control(struct form *form) {
  cusass_word schedule = word_or(common_field_bits(COMMON_STALL), common_field_bits(COMMON_YIELD));
  cusass_word barriers =
      word_or(common_field_bits(COMMON_WRITE_BARRIER), common_field_bits(COMMON_READ_BARRIER));
  cusass_word legal = {form->schedules[0], 0};
  unsigned setting = word_has(legal, STALL_OF_ONE) ? STALL_OF_ONE : word_next(legal, 0);
  try_to_fix(form, schedule, word_deposit(setting, schedule));
  try_to_fix(form, barriers, barriers);
  if (form->guard)
    try_to_fix(form, common_field_bits(COMMON_GUARD),
               word_deposit(CUSASS_PT, common_field_bits(COMMON_GUARD)));
}

bool find_example(const struct form *form, cusass_word *word, char text[CUSASS_TEXT_SIZE]) {
  struct form narrowed = *form;
  choose_control(&narrowed);
  for (size_t i = 0; i < form->tables.count; i++)
    choose_row(&narrowed, &form->tables.items[i]);
  choose_operands(&narrowed);
  if (!forms_overlap(&narrowed, &narrowed, word))
    return false;
  cusass_form *description = describe_form(form);
  *word = word_merge(*word, form->unprinted.mask, cusass_usual_bits(description, *word));
  bool found = format_word(form, description, *word, 0, text);
  description_free(description);
  return found;
}
