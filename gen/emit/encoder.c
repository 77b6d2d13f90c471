/* A form's encoder: one line an operand, in the words of cusass_generated.h. */
#include "cusass_codec.h"
#include "emit.h"
#include "field.h"
#include "gen/facts/instructions.h"
#include "gen/model/layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SEARCHED_TABLE = 8 };

static const struct step_spelling struct_steps = {", ", ""};

static void say_default(cusass_buffer *code, const cusass_slot *slot) {
  cusass_operand operand = cusass_default_operand(slot);
  say(code, ", DEFAULT(%s, REG(%u)", c_kind_names[slot->kind], operand.reg);
  if (operand.ureg)
    say(code, " | UREG(%u)", operand.ureg);
  if (operand.flags)
    say(code, " | FLAGS(%u)", operand.flags);
  say(code, ", %#" PRIx64 ")", (uint64_t)operand.value);
}

size_t count_open_tables(const struct form *form) {
  cusass_word earlier = {0, 0};
  bool all_plain = true;
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    all_plain &= table->role == CUSASS_TABLE_MODIFIER ||
                 (table->role == CUSASS_TABLE_TEXT && !word_meets(table->bits, earlier));
    earlier = word_or(earlier, table->bits);
  }
  return all_plain ? 0 : form->tables.count - modifier_table_count(form);
}

/* Of rows with one text, it holds the first. */
static struct symbol add_text_index(const struct emission *emission, const struct table *table) {
  size_t size = 1;
  while (size < 2 * table->rows.count)
    size *= 2;
  size_t *numbers = allocate(size, sizeof *numbers);
  for (size_t i = 0; i < table->rows.count; i++) {
    const char *text = table->rows.items[i].text;
    size_t at = cusass_hash_text(text) % size;
    while (numbers[at] && strcmp(table->rows.items[numbers[at] - 1].text, text) != 0)
      at = (at + 1) % size;
    numbers[at] = numbers[at] ? numbers[at] : i + 1;
  }
  struct symbol purpose;
  snprintf(purpose.text, sizeof purpose.text, "%.*s_by_text", NAME_SIZE,
           table_purpose(emission->form, table).text);
  return constant_add_index(emission->constants, CONSTANT_LARGE_INDEX, purpose.text, numbers, size);
}

static void say_text(const struct emission *emission, const struct table *table) {
  const cusass_row *plain = unprinted_row(table);
  bool is_long = table->rows.count > LONGEST_SEARCHED_TABLE;
  say(emission->code, ", FROM_%sTEXT(%u, %s, ", is_long ? "HASHED_" : "", table->operand,
      emission->rows[table - emission->form->tables.items].text);
  if (is_long)
    say(emission->code, "%s, ", add_text_index(emission, table).text);
  say(emission->code, "%d)", plain ? plain->value : -1);
  say_move_steps(emission->code, &struct_steps, table->bits);
}

static void say_operand(const struct emission *emission, unsigned index) {
  const struct form *form = emission->form;
  const struct table *text = operand_table(form, CUSASS_TABLE_TEXT, index);
  cusass_buffer *code = emission->code;
  const cusass_slot *slot = &form->slots[index];
  say(code, "  /* %s */ OPERAND%s(%u, %s)", form->operand_names[index], text ? "_WITH_TEXT" : "",
      index, c_kind_names[slot->kind]);
  if (slot->style & CUSASS_STYLE_OPTIONAL)
    say_default(code, slot);
  say_operand_steps(code, &struct_steps, slot);
  if (text && !count_open_tables(form))
    say_text(emission, text);
  say(code, "%s;\n", operand_table(form, CUSASS_TABLE_FLAGS, index) ? ", FLAGS_BY_TABLE" : "");
}

static bool fields_share_bits(const struct form *form) {
  cusass_word all = {0, 0};
  unsigned widths = 0;
  for (const cusass_slot *slot = form->slots; slot < form->slots + form->slot_count; slot++) {
    all = word_or(all, slot_bits(slot));
    for (unsigned part = 0; part < CUSASS_PARTS; part++)
      widths += slot->parts[part].width;
    for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++)
      widths += slot->flag_bits[flag] != 0;
  }
  return word_count(all) != widths;
}

void emit_encoder(const struct emission *emission) {
  const struct form *form = emission->form;
  cusass_buffer *code = emission->code;
  say(code, "ENCODER(%s, %s) {\n  ENCODE;\n", emission->set, form->name);
  for (unsigned i = 0; i < form->slot_count; i++)
    say_operand(emission, i);
  struct widening widening = form_widening(form);
  if (widening.words.count)
    say(code, "  MAY_WIDEN(%u, %s);\n", widening.operand, widening.least ? "INT32_MIN" : "0");
  free(widening.words.items);
  if (form->slot_count < CUSASS_MAX_OPERANDS)
    say(code, "  NO_OPERAND(%u);\n", form->slot_count);
  if (fields_share_bits(form))
    say(code, "  SHARED_BITS_MUST_AGREE;\n");
  say(code, "  return ENCODED(%s_%s);\n}\n", emission->set, form->name);
}
