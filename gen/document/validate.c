#include "validate.h"

#include <string.h>

#define REFUSE(why, ...) (say(why, __VA_ARGS__), false)

enum { FRACTION_BITS = 52, EXPONENT_BITS = 11 }; /* of a double */

static const char *float_fault(const cusass_field *field) {
  if (field->shift || field->bias || field->traits != CUSASS_FIELD_PRESENT)
    return "is a float, and takes no sign, inversion, scale or bias";
  if (field->exponent_bits < 2 || field->exponent_bits > EXPONENT_BITS)
    return "is a float, and needs an `exponent` of 2 to 11 bits";
  int fraction_bits = field->width - 1 - field->exponent_bits;
  return fraction_bits < 1 || fraction_bits > FRACTION_BITS ? "needs a fraction of 1 to 52 bits"
                                                            : NULL;
}

static int64_t highest_number(cusass_kind kind) {
  if (kind_is_predicate(kind))
    return CUSASS_PT;
  return kind == CUSASS_INT ? UINT16_MAX - 1 : CUSASS_RZ;
}

/* Whether an illegal pattern refuses a field's value whatever the rest of the word is. */
static bool always_refuses(const struct form *form, const cusass_field *field, uint64_t raw) {
  cusass_word word = cusass_scatter(field->pieces, CUSASS_FIELD_PIECES, raw);
  for (size_t i = 0; i < form->illegal.count; i++) {
    const cusass_pattern *illegal = &form->illegal.items[i];
    if (!word_any(word_without(illegal->mask, field_bits(field))) && cusass_matches(illegal, word))
      return true;
  }
  return false;
}

static bool stays_within(const struct form *form, const cusass_field *field, int64_t highest) {
  int64_t all = (1 << field->width) - 1;
  if (all << field->shift > highest || field->bias > highest)
    return false;
  for (int64_t raw = all; (raw << field->shift) + field->bias > highest; raw--) {
    if (!always_refuses(form, field,
                        (uint64_t)(field->traits & CUSASS_FIELD_INVERTED ? ~raw : raw)))
      return false;
  }
  return true;
}

static const char *field_fault(const struct form *form, const cusass_slot *slot, unsigned part) {
  const cusass_field *field = &slot->parts[part];
  cusass_kind kind = cusass_part_kind(slot->kind, part);
  if (kind == CUSASS_FLOAT)
    return float_fault(field);
  if (field->exponent_bits)
    return "is no float, and takes no exponent";
  if (!field->width && (field->shift || field->traits != CUSASS_FIELD_PRESENT))
    return "is a constant, and takes no sign, inversion or scale";
  int span = field->width + field->shift;
  if (part == CUSASS_PART_VALUE)
    return span > (field->bias ? 62 : 64) ? "does not fit in 64 bits" : NULL;
  if (span > 16 || field->bias < 0 || field->traits & CUSASS_FIELD_SIGNED ||
      !stays_within(form, field, highest_number(kind)))
    return "can name a register or bank that does not exist";
  return NULL;
}

static const char *slot_fault(const struct form *form, unsigned operand) {
  const cusass_slot *slot = &form->slots[operand];
  if (slot->kind == CUSASS_NAME && !operand_table(form, CUSASS_TABLE_TEXT, operand))
    return "is a name, and has no table of names";
  if (cusass_is_register(slot->kind) &&
      (slot->default_value < 0 || slot->default_value > highest_number(slot->kind)))
    return "defaults to a register that does not exist";
  const struct table *flags = operand_table(form, CUSASS_TABLE_FLAGS, operand);
  for (size_t i = 0; flags && i < flags->rows.count; i++) {
    for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++) {
      if (slot->flag_bits[flag] && flags->rows.items[i].flags >> flag & 1)
        return "has a flag both as a bit and in its table of flags";
    }
  }
  return NULL;
}

static bool slot_is_sound(const struct form *form, unsigned operand, cusass_buffer *why) {
  const cusass_slot *slot = &form->slots[operand];
  const char *fault = slot_fault(form, operand);
  for (unsigned part = 0; part < CUSASS_PARTS && !fault; part++)
    fault = slot_has(slot, part) ? field_fault(form, slot, part) : NULL;
  return !fault || REFUSE(why, "operand %u %s", operand, fault);
}

static bool fits_table(cusass_word bits) {
  cusass_piece pieces[CUSASS_TABLE_PIECES] = {{0}};
  return word_count(bits) <= CUSASS_TABLE_BITS && word_pieces(bits, pieces, CUSASS_TABLE_PIECES);
}

static bool tables_are_sound(const struct form *form, cusass_buffer *why) {
  size_t modifiers_length = 0;
  for (size_t i = 0; i < form->aliases.count; i++) {
    size_t length = strlen(form->aliases.items[i].text);
    modifiers_length = length > modifiers_length ? length : modifiers_length;
  }
  bool fit = true;
  for (size_t i = 0; i < form->uses.count; i++)
    fit &= fits_table(form->uses.items[i].bits);
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    bool of_modifiers = table->role == CUSASS_TABLE_MODIFIER;
    bool dotted = of_modifiers || form->slots[table->operand].kind != CUSASS_NAME;
    for (size_t k = 0; k < table->rows.count; k++) {
      const cusass_row *row = &table->rows.items[k];
      if (dotted && row->length && row->text[0] != '.')
        return REFUSE(why, "the modifier `%s` needs its dot: `%s.`", row->text, row->text);
    }
    if (!table->rows.count)
      return REFUSE(why, "a table has no legal row");
    modifiers_length += of_modifiers ? longest_row(table) : 0;
    fit &= fits_table(table->bits);
  }
  if (!fit)
    return REFUSE(why, "a table or a count is past the limit of %d bits in %d pieces",
                  CUSASS_TABLE_BITS, CUSASS_TABLE_PIECES);
  return modifiers_length < CUSASS_MODIFIERS_SIZE ||
         REFUSE(why, "the modifiers can be longer than the limit of %d bytes",
                CUSASS_MODIFIERS_SIZE - 1);
}

/* Operands may share bits with operands, and tables with tables. Nothing else may. */
static bool bits_are_sound(const struct form *form, cusass_buffer *why) {
  enum { FIXED, UNPRINTED, COMMON, OPERAND, TABLE, OWNERS };
  static const char *const names[OWNERS] = {
      "a constant", "an unprinted bit", "the guard or a control field", "an operand", "a table"};
  cusass_word owned[OWNERS] = {form->fixed.mask, form->unprinted.mask};
  for (enum common_field common = 0; common < COMMON_FIELDS; common++) {
    cusass_word bits = common_field_bits(common);
    bool is_barrier = common == COMMON_WRITE_BARRIER || common == COMMON_READ_BARRIER;
    if (form_has_common_field(form, common))
      owned[COMMON] = word_or(owned[COMMON], bits);
    else if (is_barrier && word_any(word_without(bits, form->fixed.value)))
      return REFUSE(why, "`%s` must be a field, or fixed at 1 1 1", common_field_names[common]);
    else if (!is_barrier && common > COMMON_UNIFORM_GUARD)
      return REFUSE(why, "the grid has no `%s`", common_field_names[common]);
  }
  for (unsigned i = 0; i < form->slot_count; i++)
    owned[OPERAND] = word_or(owned[OPERAND], slot_bits(&form->slots[i]));
  for (size_t i = 0; i < form->tables.count; i++)
    owned[TABLE] = word_or(owned[TABLE], form->tables.items[i].bits);
  cusass_word unowned = {UINT64_MAX, UINT64_MAX};
  for (unsigned owner = 0; owner < OWNERS; owner++) {
    for (unsigned other = 0; other < owner; other++) {
      unsigned bit = word_next(word_and(owned[owner], owned[other]), 0);
      if (bit < WORD_BITS)
        return REFUSE(why, "bit %u is both %s and part of %s", bit, names[other], names[owner]);
    }
    unowned = word_without(unowned, owned[owner]);
  }
  return !word_any(unowned) || REFUSE(why, "bit %u belongs to nothing", word_next(unowned, 0));
}

bool form_is_sound(const struct form *form, cusass_buffer *why) {
  if (form->tables.count > MAX_TABLES || form->illegal.count > MAX_ILLEGAL_PATTERNS ||
      form->exceptions.count > UINT8_MAX || form->aliases.count > UINT8_MAX)
    return REFUSE(why,
                  "the form is past the limit of %d tables, %d illegal patterns, %d exceptions or "
                  "%d aliases",
                  MAX_TABLES, MAX_ILLEGAL_PATTERNS, UINT8_MAX, UINT8_MAX);
  for (unsigned i = 0; i < form->slot_count; i++) {
    if (!slot_is_sound(form, i, why))
      return false;
  }
  return tables_are_sound(form, why) && bits_are_sound(form, why);
}
