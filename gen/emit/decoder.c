/* A form's decoder: one line a table and an operand, in the words of cusass_generated.h. */
#include "cusass_codec.h"
#include "emit.h"
#include "gen/model/layout.h"

#include <inttypes.h>

static void say_gathered(cusass_buffer *code, const cusass_piece *pieces, unsigned most) {
  say(code, "BITS(%u, %u)", pieces[0].start, pieces[0].width);
  for (unsigned i = 1, done = pieces[0].width; i < most && pieces[i].width;
       done += pieces[i++].width)
    say(code, " | BITS(%u, %u) << %u", pieces[i].start, pieces[i].width, done);
}

static bool rows_stand_at_their_values(const struct table *table) {
  for (size_t i = 0; i < table->rows.count; i++) {
    if (table->rows.items[i].value != i)
      return false;
  }
  return true;
}

/* For each value, one more than its row's index; 0 where it is illegal. */
static struct symbol add_index(const struct emission *emission, const struct table *table) {
  size_t size = (size_t)1 << word_count(table->bits);
  size_t *numbers = allocate(size, sizeof *numbers);
  for (size_t i = 0; i < table->rows.count; i++)
    numbers[table->rows.items[i].value] = i + 1;
  bool is_small = table->rows.count <= UINT8_MAX;
  return constant_add_index(emission->constants,
                            is_small ? CONSTANT_SMALL_INDEX : CONSTANT_LARGE_INDEX,
                            table_purpose(emission->form, table).text, numbers, size);
}

static void say_row_lookup(const struct emission *emission, size_t index) {
  const struct table *table = &emission->form->tables.items[index];
  cusass_buffer *code = emission->code;
  cusass_piece pieces[CUSASS_TABLE_PIECES] = {{0}};
  word_pieces(table->bits, pieces, CUSASS_TABLE_PIECES);
  say(code, "  ROW(%zu, %s, ", index, emission->rows[index].text);
  if (!pieces[0].width) {
    say(code, "0");
  } else if (rows_stand_at_their_values(table)) {
    say_gathered(code, pieces, CUSASS_TABLE_PIECES);
  } else {
    say(code, "%s[", add_index(emission, table).text);
    say_gathered(code, pieces, CUSASS_TABLE_PIECES);
    say(code, "] - 1U");
  }
  say(code, ");\n");
}

static void say_modifiers(cusass_buffer *code, const struct form *form) {
  unsigned used = 0;
  for (size_t i = 0; i < modifier_table_count(form); i++) {
    unsigned longest = longest_row(&form->tables.items[i]);
    /* Whole registers move fastest. */
    unsigned size = longest < 8 ? 8 : (longest + 16) / 16 * 16;
    if (size > CUSASS_ROW_TEXT_SIZE || used + size > CUSASS_MODIFIERS_SIZE)
      size = longest + 1;
    say(code, "  GET_MODIFIER(%zu, %u);\n", i, size);
    used += longest;
  }
}

static void say_number(cusass_buffer *code, const cusass_slot *slot, unsigned part) {
  const cusass_field *field = &slot->parts[part];
  if (!field->width) {
    int64_t absent =
        cusass_is_address(slot->kind) ? (int64_t)cusass_absent_part(slot->kind, part) : 0;
    say(code, "%" PRId64, slot_has(slot, part) ? field->bias : absent);
    return;
  }
  bool is_signed = field->traits & CUSASS_FIELD_SIGNED;
  bool is_inverted = field->traits & CUSASS_FIELD_INVERTED;
  const char *conversion = field->exponent_bits              ? "AS_FLOAT("
                           : is_signed                       ? "AS_SIGNED("
                           : cusass_is_narrow_ur(slot, part) ? "AS_UR("
                           : field->shift || field->bias     ? "("
                                                             : "";
  say(code, "%s%s", conversion, is_inverted ? "INVERTED(" : "");
  say_gathered(code, field->pieces, CUSASS_FIELD_PIECES);
  if (is_inverted)
    say(code, ", %u)", field->width);
  if (field->exponent_bits || is_signed)
    say(code, ", %u", field->width);
  if (field->exponent_bits)
    say(code, ", %u", field->exponent_bits);
  say(code, "%s", *conversion ? ")" : "");
  if (field->shift)
    say(code, " * %" PRIu64 "U", (uint64_t)1 << field->shift);
  if (field->bias)
    say(code, " + (uint64_t)%" PRId32, field->bias);
}

static void say_head(cusass_buffer *code, const struct form *form, unsigned index) {
  const cusass_slot *slot = &form->slots[index];
  size_t start = code->size;
  for (unsigned part = 0; part < CUSASS_PART_VALUE; part++) {
    if (!slot_has(slot, part) && !cusass_kind_has_part(slot->kind, part))
      continue;
    say_separator(code, start, " | ");
    say(code, "%s(", c_part_names[part]);
    say_number(code, slot, part);
    say(code, ")");
  }
  for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++) {
    if (!slot->flag_bits[flag])
      continue;
    say_separator(code, start, " | ");
    say(code, "FLAG(%s, %u)", c_flag_names[flag], slot->flag_bits[flag]);
  }
  const struct table *flags = operand_table(form, CUSASS_TABLE_FLAGS, index);
  if (flags) {
    say_separator(code, start, " | ");
    say(code, "FLAGS(row%td->flags)", flags - form->tables.items);
  }
  say(code, "%s", code->size == start ? "0" : "");
}

static void say_operand(cusass_buffer *code, const struct form *form, unsigned index) {
  const cusass_slot *slot = &form->slots[index];
  const struct table *text = operand_table(form, CUSASS_TABLE_TEXT, index);
  bool is_plain = !text && !slot_has(slot, CUSASS_PART_VALUE);
  say(code, "  GET%s(%u, %s, ", is_plain ? "" : "_ALL", index, c_kind_names[slot->kind]);
  say_head(code, form, index);
  if (!is_plain) {
    say(code, ", ");
    say_number(code, slot, CUSASS_PART_VALUE);
    if (text)
      say(code, ", row%td->text", text - form->tables.items);
    else
      say(code, ", NULL");
  }
  say(code, "); /* %s */\n", form->operand_names[index]);
}

void emit_decoder(const struct emission *emission) {
  const struct form *form = emission->form;
  cusass_buffer *code = emission->code;
  say(code, "DECODER(%s, %s) {\n  DECODE(%s_%s);\n", emission->set, form->name, emission->set,
      form->name);
  for (size_t i = 0; i < form->tables.count; i++)
    say_row_lookup(emission, i);
  say(code, "  CHECK_WORD;\n");
  say_modifiers(code, form);
  for (unsigned i = 0; i < form->slot_count; i++)
    say_operand(code, form, i);
  if (form->slot_count < CUSASS_MAX_OPERANDS)
    say(code, "  GET(%u, NONE, 0);\n", form->slot_count);
  say(code, "  return DECODED;\n}\n");
}
