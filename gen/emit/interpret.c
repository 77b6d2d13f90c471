#include "interpret.h"

#include "gen/model/layout.h"
#include "lib/base/buffer.h"

#include <string.h>

int64_t field_value(const cusass_slot *slot, unsigned part, cusass_word word) {
  const cusass_field *field = &slot->parts[part];
  if (!(field->traits & CUSASS_FIELD_PRESENT))
    return cusass_is_address(slot->kind) && part != CUSASS_PART_OUTER && part != CUSASS_PART_VALUE
               ? CUSASS_RZ
               : 0;
  if (!field->width)
    return field->bias;
  uint64_t all = UINT64_MAX >> (64 - field->width);
  uint64_t raw = cusass_gather(field->pieces, CUSASS_FIELD_PIECES, word);
  if (slot->kind == CUSASS_FLOAT)
    return (int64_t)cusass_widen_float(raw, field->width, field->exponent_bits);
  raw ^= field->traits & CUSASS_FIELD_INVERTED ? all : 0;
  raw |= field->traits & CUSASS_FIELD_SIGNED && raw >> (field->width - 1) ? ~all : 0;
  bool uniform = slot->kind == CUSASS_UR || part == CUSASS_PART_UREG ||
                 (part == CUSASS_PART_OUTER && slot->kind != CUSASS_CONSTANT);
  if (uniform && field->width == 6 && raw == all)
    return CUSASS_URZ;
  return (int64_t)((raw << field->shift) + (uint64_t)(int64_t)field->bias);
}

cusass_word with_field(cusass_word word, const cusass_field *field, uint64_t raw) {
  return word_merge(word, field_bits(field),
                    cusass_scatter(field->pieces, CUSASS_FIELD_PIECES, raw));
}

bool schedule_is_legal(const struct form *form, cusass_word word) {
  return form->schedules[cusass_get_reuse(word)] >> (word.hi >> (CUSASS_STALL_BIT - 64) & 31) & 1;
}

static cusass_operand interpret_slot(const cusass_slot *slot, cusass_word word) {
  cusass_operand operand =
      cusass_make((cusass_kind)slot->kind, (unsigned)field_value(slot, CUSASS_PART_OUTER, word),
                  (unsigned)field_value(slot, CUSASS_PART_REG, word),
                  (unsigned)field_value(slot, CUSASS_PART_UREG, word),
                  field_value(slot, CUSASS_PART_VALUE, word));
  for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++) {
    if (slot->flag_bits[flag] && word_has(word, slot->flag_bits[flag]))
      operand = cusass_flagged(operand, 1U << flag);
  }
  return operand;
}

bool interpret(const struct form *form, const cusass_form *description, cusass_word word,
               cusass_instruction *out) {
  if (!schedule_is_legal(form, word) || !form_accepts(form, word))
    return false;
  unsigned guard = (unsigned)(word.lo >> CUSASS_GUARD_BIT);
  out->form = description;
  out->guard =
      cusass_flagged(cusass_make(form->guard, 0, guard & 7, 0, 0), guard & 8 ? CUSASS_NOT : 0);
  out->control = cusass_get_control(word);
  out->origin = word;
  for (unsigned i = 0; i < form->slot_count; i++)
    out->operands[i] = interpret_slot(&form->slots[i], word);
  size_t length = 0;
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    const cusass_row *row = table_row(table, word);
    cusass_operand *operand = &out->operands[table->operand];
    if (table->role == CUSASS_TABLE_TEXT) {
      operand->text = row->text;
    } else if (table->role == CUSASS_TABLE_FLAGS) {
      operand->flags |= row->flags;
    } else if (length + row->length < sizeof out->modifiers) {
      memcpy(out->modifiers + length, row->text, row->length);
      length += row->length;
    }
  }
  out->modifiers[length] = '\0';
  return true;
}

bool format_word(const struct form *form, const cusass_form *description, cusass_word word,
                 uint64_t address, char text[CUSASS_TEXT_SIZE]) {
  /* The formatter wants a set only for its spacing, and a form under study has no set. */
  static const cusass_set no_set;
  cusass_instruction instruction;
  return interpret(form, description, word, &instruction) &&
         cusass_format(&no_set, &instruction, address, text);
}

struct word_text word_text(cusass_word word) {
  struct word_text out;
  *put_hex64(put_hex64(PUT(out.text, "0x"), word.hi), word.lo) = '\0';
  return out;
}
