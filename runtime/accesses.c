/* The registers that an instruction reads and writes. */
#include "cusass_codec.h"

static cusass_kind register_kind(const cusass_slot *slot, unsigned part) {
  if (slot->kind < CUSASS_MEMORY)
    return (cusass_kind)slot->kind;
  return part == CUSASS_PART_REG ? CUSASS_R : CUSASS_UR;
}

static uint16_t register_number(const cusass_slot *slot, const cusass_operand *operand,
                                unsigned part) {
  cusass_operand fallback;
  if (operand->kind == CUSASS_NONE) {
    fallback = cusass_default_operand(slot);
    operand = &fallback;
  }
  if (part == CUSASS_PART_REG)
    return operand->reg;
  return part == CUSASS_PART_UREG ? operand->ureg : operand->outer;
}

int cusass_accesses(const cusass_instruction *instruction, cusass_access out[CUSASS_MAX_ACCESSES]) {
  const cusass_form *form = instruction->form;
  if (!form || !(form->traits & CUSASS_FORM_USES_KNOWN))
    return -1;

  /* Not `origin`: the caller may have changed the modifiers since that was decoded. */
  cusass_word word = {0, 0};
  bool needs_word = false;
  for (unsigned i = 0; i < form->use_count; i++)
    needs_word |= form->uses[i].counts != NULL;
  if (needs_word && cusass_encode(instruction, &word) != CUSASS_OK)
    return -1;

  int count = 0;
  const cusass_operand *guard = &instruction->guard;
  if (guard->kind != CUSASS_NONE && guard->reg != CUSASS_PT)
    out[count++] = (cusass_access){form->guard, CUSASS_READ, guard->reg, 1, CUSASS_AT_GUARD};
  for (unsigned i = 0; i < form->use_count; i++) {
    const cusass_use *use = &form->uses[i];
    const cusass_slot *slot = form->slots[use->operand];
    cusass_kind kind = register_kind(slot, use->part);
    uint16_t first = register_number(slot, &instruction->operands[use->operand], use->part);
    uint8_t length = use->counts
                         ? use->counts[cusass_gather(use->pieces, CUSASS_TABLE_PIECES, word)]
                         : use->count;
    if (length && first != (kind >= CUSASS_P ? CUSASS_PT : CUSASS_RZ))
      out[count++] = (cusass_access){(uint8_t)kind, use->mode, first, length,
                                     (uint8_t)(CUSASS_AT_OPERAND + use->operand)};
  }
  return count;
}
