/* Checks the operands that a form's own encoder could not accept at once, and names the fault. */
#include "cusass_codec.h"

/* Notes bits of the word. False if an earlier field gave any of them another value. */
static bool claim_bits(cusass_pattern *claimed, const cusass_piece *pieces, unsigned count,
                       uint64_t raw) {
  cusass_word mask = cusass_scatter(pieces, count, UINT64_MAX);
  cusass_word bits = cusass_scatter(pieces, count, raw);
  bool agrees = !(((claimed->value.lo ^ bits.lo) & claimed->mask.lo & mask.lo) |
                  ((claimed->value.hi ^ bits.hi) & claimed->mask.hi & mask.hi));
  *claimed = (cusass_pattern){{claimed->mask.lo | mask.lo, claimed->mask.hi | mask.hi},
                              {claimed->value.lo | bits.lo, claimed->value.hi | bits.hi}};
  return agrees;
}

cusass_range cusass_part_range(const cusass_slot *slot, unsigned part, bool is_strict) {
  const cusass_field *field = &slot->parts[part];
  cusass_range range = {(uint8_t)cusass_part_kind(slot->kind, part), INT64_MIN, INT64_MAX,
                        (int64_t)1 << field->shift};
  unsigned span = field->width ? (unsigned)field->width + field->shift : 0;
  if (span >= 64)
    return range;
  bool is_signed = span && field->traits & CUSASS_FIELD_SIGNED;
  bool is_either = !is_strict && (cusass_is_int32(slot, part) ||
                                  (part == CUSASS_PART_VALUE && cusass_is_bank_offset(slot)));
  uint64_t size = (uint64_t)1 << span;
  uint64_t end = is_signed && !is_either ? size / 2 : size;
  range.least = field->bias - (int64_t)(is_signed || is_either ? size / 2 : 0);
  range.most = (int64_t)((uint64_t)field->bias + end - (span ? (uint64_t)range.unit : 1));
  range.most -= cusass_is_narrow_ur(slot, part);
  return range;
}

static cusass_error fit_number(const cusass_slot *slot, unsigned part, uint64_t number,
                               uint64_t *raw) {
  const cusass_field *field = &slot->parts[part];
  uint64_t unbiased = number - (uint64_t)(int64_t)field->bias;
  *raw = unbiased >> field->shift;
  if (number == CUSASS_URZ && cusass_is_narrow_ur(slot, part))
    return CUSASS_OK;
  cusass_range range = cusass_part_range(slot, part, !cusass_is_int32(slot, part));
  uint64_t excess = field->width ? unbiased - (*raw << field->shift) : 0;
  if (number - excess - (uint64_t)range.least > (uint64_t)range.most - (uint64_t)range.least)
    return CUSASS_OUT_OF_RANGE;
  return excess ? CUSASS_MISALIGNED : CUSASS_OK;
}

cusass_error cusass_fit_part(const cusass_slot *slot, unsigned part, uint64_t number,
                             uint64_t *raw) {
  const cusass_field *field = &slot->parts[part];
  if (field->exponent_bits)
    return cusass_narrow_float(number, field->width, field->exponent_bits, raw) ? CUSASS_OK
                                                                                : CUSASS_INEXACT;
  cusass_error error = fit_number(slot, part, number, raw);
  *raw = field->traits & CUSASS_FIELD_INVERTED ? ~*raw : *raw;
  return error;
}

static cusass_error check_part(const cusass_slot *slot, unsigned part, uint64_t number,
                               cusass_pattern *claimed) {
  const cusass_field *field = &slot->parts[part];
  if (!(field->traits & CUSASS_FIELD_PRESENT)) {
    bool counts = cusass_kind_has_part(slot->kind, part);
    return counts && number != cusass_absent_part(slot->kind, part) ? CUSASS_WRONG_KIND : CUSASS_OK;
  }
  uint64_t raw = 0;
  cusass_error error = cusass_fit_part(slot, part, number, &raw);
  if (!error && !claim_bits(claimed, field->pieces, CUSASS_FIELD_PIECES, raw))
    error = CUSASS_ILLEGAL;
  return error;
}

static uint64_t number_in(const cusass_slot *slot, const cusass_operand *operand, unsigned part) {
  const uint64_t numbers[CUSASS_PARTS] = {operand->outer, operand->reg, operand->ureg,
                                          (uint64_t)cusass_stored_value(slot, operand)};
  return numbers[part];
}

/* What a table gives is left to the search of the tables. */
static bool has_table(const cusass_form *form, unsigned operand, cusass_role role) {
  for (unsigned i = 0; i < form->table_count; i++) {
    if (form->tables[i].role == role && form->tables[i].operand == operand)
      return true;
  }
  return false;
}

static cusass_error check_operand(const cusass_form *form, unsigned index, cusass_operand operand,
                                  cusass_pattern *claimed) {
  const cusass_slot *slot = form->slots[index];
  bool has_text = operand.text && *operand.text;
  if (!operand.kind && slot->style & CUSASS_STYLE_OPTIONAL) {
    if (operand.flags)
      return CUSASS_BAD_FLAG;
    operand = cusass_default_operand(slot);
  }
  if (operand.kind != slot->kind)
    return CUSASS_WRONG_KIND;
  for (unsigned part = 0; part < CUSASS_PARTS; part++) {
    cusass_error error = check_part(slot, part, number_in(slot, &operand, part), claimed);
    if (error)
      return error;
  }
  unsigned flags = operand.flags;
  for (unsigned i = 0; i < CUSASS_FLAGS; i++) {
    cusass_piece bit = {slot->flag_bits[i], 1};
    if (bit.start && !claim_bits(claimed, &bit, 1, flags >> i))
      return CUSASS_BAD_FLAG;
    flags &= bit.start ? ~(1U << i) : ~0U;
  }
  if (flags && !has_table(form, index, CUSASS_TABLE_FLAGS))
    return CUSASS_BAD_FLAG;
  return has_text && !has_table(form, index, CUSASS_TABLE_TEXT) ? CUSASS_BAD_MODIFIER : CUSASS_OK;
}

cusass_status cusass_check_operands(const cusass_form *form, const cusass_instruction *in) {
  cusass_pattern claimed = {{0, 0}, {0, 0}};
  for (unsigned i = 0; i < form->slot_count; i++) {
    cusass_error error = check_operand(form, i, in->operands[i], &claimed);
    if (error)
      return CUSASS_STATUS(error, CUSASS_AT_OPERAND + i);
  }
  if (form->slot_count < CUSASS_MAX_OPERANDS && in->operands[form->slot_count].kind)
    return CUSASS_STATUS(CUSASS_WRONG_KIND, CUSASS_AT_OPERAND + form->slot_count);
  return CUSASS_OK;
}

/* Whether the instruction, given an integer that fits in any case, widens it. */
static bool would_widen(const cusass_form *form, cusass_instruction instruction, unsigned index) {
  cusass_word word;
  instruction.operands[index].value = 0;
  return form->encode(&instruction, &word) == CUSASS_OK && cusass_case_of(form, word)->widens;
}

cusass_range cusass_find_range(const cusass_form *form, const cusass_instruction *instruction,
                               cusass_status status) {
  const cusass_range none = {0, 0, 0, 0};
  unsigned index = CUSASS_PLACE(status) - CUSASS_AT_OPERAND;
  if (!form || index >= form->slot_count || form->slots[index]->kind == CUSASS_FLOAT ||
      (CUSASS_ERROR(status) != CUSASS_OUT_OF_RANGE && CUSASS_ERROR(status) != CUSASS_MISALIGNED))
    return none;
  const cusass_slot *slot = form->slots[index];
  const cusass_operand *operand = &instruction->operands[index];
  for (unsigned part = 0; part < CUSASS_PART_VALUE; part++) {
    uint64_t raw = 0;
    if (slot->parts[part].traits & CUSASS_FIELD_PRESENT &&
        cusass_fit_part(slot, part, number_in(slot, operand, part), &raw))
      return cusass_part_range(slot, part, true);
  }
  if (!(slot->parts[CUSASS_PART_VALUE].traits & CUSASS_FIELD_PRESENT))
    return none;
  bool is_strict = slot->kind == CUSASS_INT
                       ? would_widen(form, *instruction, index)
                       : operand->reg != CUSASS_RZ || operand->ureg != CUSASS_URZ;
  return cusass_part_range(slot, CUSASS_PART_VALUE, is_strict);
}
