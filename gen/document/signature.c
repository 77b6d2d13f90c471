#include "signature.h"

static bool read_terms(struct span *text, cusass_slot *slot) {
  bool first = true;
  for (unsigned part = CUSASS_PART_REG; part < CUSASS_PARTS; part++) {
    struct span rest = *text;
    if ((first || take(&rest, "+")) && take(&rest, term_names[part])) {
      slot->parts[part].traits = CUSASS_FIELD_PRESENT;
      *text = rest;
      first = false;
    }
  }
  return take(text, "]");
}

static bool is_kind(struct span text, unsigned kind, cusass_slot *slot) {
  *slot = (cusass_slot){.kind = (uint8_t)kind};
  if (kind != CUSASS_MEMORY && !take(&text, kind_names[kind]))
    return false;
  if (cusass_is_address(kind) && !(take(&text, "[") && read_terms(&text, slot)))
    return false;
  if (kind_has_outer(kind))
    slot->parts[CUSASS_PART_OUTER].traits = CUSASS_FIELD_PRESENT;
  else if (kind_is_scalar(kind))
    slot->parts[scalar_part(kind)].traits = CUSASS_FIELD_PRESENT;
  return at_end(&text);
}

/* Splits off a last word, as in `R destination`. */
static struct span take_name(struct span *operand) {
  struct span name = *operand;
  while (memchr(name.text, ' ', name.length))
    take_until(&name, ' ');
  if (name.length == operand->length || !is_identifier(name))
    return (struct span){"", 0, operand->where};
  operand->length -= name.length;
  *operand = span_trimmed(*operand);
  return name;
}

static cusass_slot read_operand(struct span text) {
  cusass_slot slot;
  for (unsigned kind = CUSASS_R; kind < KINDS; kind++) {
    if (is_kind(text, kind, &slot))
      return slot;
  }
  return (cusass_slot){0};
}

bool read_signature(struct drawing *drawing) {
  struct span rest = drawing->signature;
  drawing->head = take_word(&rest);
  struct span modifiers = drawing->head;
  struct span mnemonic = take_until(&modifiers, '.');
  if (!is_mnemonic(mnemonic))
    return expected(&drawing->signature, "a form's signature line, with its mnemonic in capitals");
  if (!span_copy(mnemonic, drawing->mnemonic, MNEMONIC_SIZE))
    return FAIL(mnemonic.where, "the mnemonic is longer than the limit of %d letters",
                MNEMONIC_SIZE - 1);
  while (!at_end(&rest)) {
    if (drawing->slot_count == CUSASS_MAX_OPERANDS)
      return FAIL(rest.where, "the form has more than the limit of %d operands",
                  CUSASS_MAX_OPERANDS);
    struct span operand = take_until(&rest, ',');
    if (drawing->format)
      drawing->names[drawing->slot_count] = take_name(&operand);
    drawing->operands[drawing->slot_count] = operand;
    drawing->slots[drawing->slot_count++] = read_operand(operand);
  }
  return true;
}
