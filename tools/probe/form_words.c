#include "form_words.h"

#include "gen/emit/interpret.h"
#include "gen/model/layout.h"
#include "random.h"

/* An immediate of up to SMALL_FIELD_BITS gets every value. */
enum { SMALL_FIELD_BITS = 4, MOST_SUFFIX_ROWS = 4 };

/* Adds every combination of special values in an operand's parts from `part` on. */
static void add_specials_from(const cusass_slot *slot, unsigned part, cusass_word word,
                              word_list *out) {
  if (part == CUSASS_PARTS) {
    PUSH(*out, word);
    unsigned negation = slot->flag_bits[__builtin_ctz(CUSASS_NOT)];
    if (negation)
      PUSH(*out, word_xor(word, word_bit(negation)));
    return;
  }
  const cusass_field *field = &slot->parts[part];
  bool is_value = part == CUSASS_PART_VALUE;
  if (!field->width || cusass_is_address(slot->kind))
    add_specials_from(slot, part + 1, word, out);
  if (!field->width)
    return;
  bool inverted = field->traits & CUSASS_FIELD_INVERTED;
  add_specials_from(slot, part + 1, with_field(word, field, inverted ? 0 : UINT64_MAX), out);
  uint64_t count = !is_value ? 0 : field->width <= SMALL_FIELD_BITS ? (1U << field->width) - 1 : 2;
  for (uint64_t raw = 0; raw < count; raw++)
    add_specials_from(slot, part + 1, with_field(word, field, inverted ? ~raw : raw), out);
  /* A mask may go unprinted when it is full, and be narrower than its field. */
  for (unsigned ones = 2; slot->kind == CUSASS_INT && ones <= 16 && ones < field->width; ones++)
    PUSH(*out, with_field(word, field, (1U << ones) - 1));
}

void add_special_words(const struct form *form, cusass_word base, word_list *out) {
  PUSH(*out, base);
  for (unsigned i = 0; i < form->slot_count; i++)
    add_specials_from(&form->slots[i], 0, base, out);
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    const cusass_slot *slot = &form->slots[table->operand];
    if (table->role != CUSASS_TABLE_TEXT || !cusass_is_address(slot->kind))
      continue;
    for (size_t row = 0; row < table->rows.count && row < MOST_SUFFIX_ROWS; row++) {
      cusass_word value = word_deposit(table->rows.items[row].value, table->bits);
      add_specials_from(slot, 0, word_merge(base, table->bits, value), out);
    }
  }
}

cusass_word random_bytes(uint64_t *random) {
  cusass_word filling = random_word(random);
  cusass_word whole =
      word_and(random_word(random), (cusass_word){0x0101010101010101, 0x0101010101010101});
  whole = (cusass_word){whole.lo * 0xff, whole.hi * 0xff};
  switch (random_below(random, 4)) {
  case 0:
    return word_or(filling, whole);
  case 1:
    return whole;
  default:
    return filling;
  }
}

/* Special values are rare by chance, and they are where nvdisasm departs from its rules. */
static uint64_t random_raw(const cusass_field *field, uint64_t *random) {
  uint64_t raw = random_next(random);
  uint64_t one = (uint64_t)1 << random_below(random, field->width);
  switch (random_below(random, 16)) {
  case 0:
  case 1:
    return 0;
  case 2:
  case 3:
  case 4:
  case 5:
    return UINT64_MAX;
  case 6:
    return one;
  case 7:
    return raw & 1 ? 0 - one : raw & (one - 1);
  default:
    return raw;
  }
}

cusass_word with_random_fields(const struct form *form, cusass_word word, uint64_t *random) {
  for (unsigned index = 0; index < form->slot_count * CUSASS_PARTS; index++) {
    const cusass_field *field = &form->slots[index / CUSASS_PARTS].parts[index % CUSASS_PARTS];
    if (field->width)
      word = with_field(word, field, random_raw(field, random));
  }
  return word;
}

cusass_word with_random_rows(const struct form *form, cusass_pattern known, cusass_word word,
                             uint64_t *random) {
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    uint64_t mask = word_extract(known.mask, table->bits);
    uint64_t value = word_extract(known.value, table->bits);
    size_t suiting = 0;
    for (size_t k = 0; k < table->rows.count; k++)
      suiting += (table->rows.items[k].value & mask) == value;
    size_t skipped = suiting ? random_below(random, suiting) : 0;
    for (size_t k = 0; k < table->rows.count; k++) {
      uint16_t row = table->rows.items[k].value;
      if ((row & mask) == value && skipped-- == 0) {
        known.value = word_or(known.value, word_deposit(row, table->bits));
        known.mask = word_or(known.mask, table->bits);
        break;
      }
    }
  }
  return word_merge(word, known.mask, known.value);
}
