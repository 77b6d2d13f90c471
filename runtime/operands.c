/* Judges operands that a form's encoder had doubts about, and names the fault. */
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

static cusass_error fit_number(const cusass_slot *slot, unsigned part, uint64_t number,
                               uint64_t *raw) {
  const cusass_field *field = &slot->parts[part];
  number -= (uint64_t)(int64_t)field->bias;
  *raw = number >> field->shift;
  if (!field->width)
    return number ? CUSASS_OUT_OF_RANGE : CUSASS_OK;
  if (cusass_is_narrow_ur(slot, part))
    return number < CUSASS_NARROW_URZ || number == CUSASS_URZ ? CUSASS_OK : CUSASS_OUT_OF_RANGE;
  unsigned span = (unsigned)field->width + field->shift;
  if (span < 64) {
    bool fits_unsigned = !(number >> span);
    bool fits_signed = !((number + ((uint64_t)1 << (span - 1))) >> span);
    if (!(cusass_is_int32(slot, part)           ? fits_signed || fits_unsigned
          : field->traits & CUSASS_FIELD_SIGNED ? fits_signed
                                                : fits_unsigned))
      return CUSASS_OUT_OF_RANGE;
  }
  return *raw << field->shift == number ? CUSASS_OK : CUSASS_MISALIGNED;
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
  const uint64_t numbers[CUSASS_PARTS] = {operand.outer, operand.reg, operand.ureg,
                                          (uint64_t)operand.value};
  for (unsigned part = 0; part < CUSASS_PARTS; part++) {
    cusass_error error = check_part(slot, part, numbers[part], claimed);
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
