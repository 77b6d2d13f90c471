/* The registers that an instruction reads and writes. */
#include "cusass_codec.h"

/* PR and UPR stand for the predicates that the last operand's bits select. A mask in a register may
 * select any of them, so a write may also leave each as it was. */
static cusass_access *add_masked_predicates(const cusass_form *form, const cusass_use *use,
                                            cusass_word word, cusass_access *out) {
  const cusass_slot *last = form->slots[form->slot_count - 1];
  bool is_known = last->kind == CUSASS_INT;
  uint64_t mask = is_known ? (uint64_t)cusass_read_part(last, CUSASS_PART_VALUE, word) : UINT64_MAX;
  for (unsigned i = 0; i < CUSASS_PT; i++) {
    if (!(mask >> i & 1))
      continue;
    if (i && mask >> (i - 1) & 1)
      out[-1].count++;
    else
      *out++ = (cusass_access){form->guard, is_known ? use->mode : use->mode | CUSASS_READ,
                               (uint16_t)i, 1, (uint8_t)(CUSASS_AT_OPERAND + use->operand)};
  }
  return out;
}

static CUSASS_APART cusass_access *add_any_use(const cusass_form *form, const cusass_use *use,
                                               cusass_word word, cusass_access *out) {
  const cusass_slot *slot = form->slots[use->operand];
  if (slot->kind == CUSASS_NAME)
    return add_masked_predicates(form, use, word, out);
  cusass_kind kind = cusass_part_kind(slot->kind, use->part);
  uint16_t first = (uint16_t)cusass_read_part(slot, use->part, word);
  uint8_t count =
      use->counts ? use->counts[cusass_gather(use->pieces, CUSASS_TABLE_PIECES, word)] : use->count;
  bool is_predicate = kind == CUSASS_P || kind == CUSASS_UP;
  *out = (cusass_access){(uint8_t)kind, use->mode, first, count,
                         (uint8_t)(CUSASS_AT_OPERAND + use->operand)};
  return out + (count && first != (is_predicate ? CUSASS_PT : CUSASS_RZ));
}

/* Most uses are a fixed number of registers, named by one plain field that is all ones for RZ, URZ
 * or PT. */
static CUSASS_INLINE cusass_access *add_use(const cusass_form *form, const cusass_use *use,
                                            const uint64_t halves[2], cusass_access *out) {
  static const uint8_t plain_widths[UINT8_MAX + 1] = {
      [CUSASS_R] = 8, [CUSASS_P] = 3, [CUSASS_UP] = 3};
  const cusass_slot *slot = form->slots[use->operand];
  const cusass_field *field = &slot->parts[CUSASS_PART_REG];
  const unsigned width = plain_widths[slot->kind];
  const unsigned start = field->pieces[0].start;
  if (CUSASS_SELDOM((unsigned)(!width || !use->count || use->counts) |
                    (field->pieces[0].width ^ width) | (field->width ^ width) |
                    (field->traits ^ CUSASS_FIELD_PRESENT) | field->shift | (unsigned)field->bias))
    return add_any_use(form, use, (cusass_word){halves[0], halves[1]}, out);
  const unsigned ones = (1U << width) - 1;
  const uint64_t first = halves[start / 64] >> start % 64 & ones;
  *out = (cusass_access){slot->kind, use->mode, (uint16_t)first, use->count,
                         (uint8_t)(CUSASS_AT_OPERAND + use->operand)};
  return out + (first != ones);
}

int cusass_word_accesses(const cusass_form *form, cusass_word word,
                         cusass_access out[CUSASS_MAX_ACCESSES]) {
  const cusass_fact_sheet *sheet = form->sheet;
  if (!sheet->uses_known)
    return -1;
  cusass_access *next = out;
  uint16_t guard = word.lo >> CUSASS_GUARD_BIT & CUSASS_PT;
  *next = (cusass_access){form->guard, CUSASS_READ, guard, 1, CUSASS_AT_GUARD};
  next += form->guard && guard != CUSASS_PT;
  if (!sheet->use_count) {
    const uint64_t halves[2] = {word.lo, word.hi};
    const cusass_use *uses = form->uses;
    for (unsigned i = 0, count = form->use_count; i < count; i++)
      next = add_use(form, &uses[i], halves, next);
    return (int)(next - out);
  }
  /* Both lists are in the order of the operands, and so is the result. */
  const cusass_use *added = sheet->uses;
  unsigned added_count = sheet->use_count;
  for (unsigned i = 0; i < form->use_count; i++) {
    const cusass_use *use = &form->uses[i];
    for (; added_count && added->operand < use->operand; added_count--)
      next = add_any_use(form, added++, word, next);
    if (!(sheet->replaced >> use->operand & 1))
      next = add_any_use(form, use, word, next);
  }
  for (; added_count; added_count--)
    next = add_any_use(form, added++, word, next);
  return (int)(next - out);
}

int cusass_accesses(const cusass_instruction *instruction, cusass_access out[CUSASS_MAX_ACCESSES]) {
  /* `origin` will not do, since the caller may have changed the instruction after decoding it. */
  cusass_word word;
  if (cusass_encode(instruction, &word) != CUSASS_OK)
    return -1;
  return cusass_word_accesses(instruction->form, word, out);
}
