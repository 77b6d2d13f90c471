/* A form's cusass_form, as C. */
#include "describe.h"
#include "emit.h"
#include "gen/model/layout.h"

#include <inttypes.h>

static void say_c_pieces(cusass_buffer *code, const cusass_piece *pieces, unsigned most) {
  say(code, "{{%u, %u}", pieces[0].start, pieces[0].width);
  for (unsigned i = 1; i < most && pieces[i].width; i++)
    say(code, ", {%u, %u}", pieces[i].start, pieces[i].width);
  say(code, "}");
}

static void say_member(cusass_buffer *code, const char *member, long value) {
  if (value)
    say(code, ", .%s = %ld", member, value);
}

static struct symbol add_slot(struct constants *constants, const cusass_slot *slot) {
  cusass_buffer body = {0};
  say(&body, ".kind = CUSASS_%s", c_kind_names[slot->kind]);
  say_member(&body, "default_flags", slot->default_flags);
  say_member(&body, "style", slot->style);
  say_member(&body, "default_value", slot->default_value);
  const uint8_t *flags = slot->flag_bits;
  if (flags[0] | flags[1] | flags[2] | flags[3] | flags[4])
    say(&body, ", .flag_bits = {%u, %u, %u, %u, %u}", flags[0], flags[1], flags[2], flags[3],
        flags[4]);
  for (unsigned part = 0; part < CUSASS_PARTS; part++) {
    const cusass_field *field = &slot->parts[part];
    if (!slot_has(slot, part))
      continue;
    say(&body, ",\n  .parts[%u] = {", part);
    say_c_pieces(&body, field->pieces, CUSASS_FIELD_PIECES);
    say(&body, ", %u, %u, %u, %u, %" PRId32 "}", field->traits, field->width, field->shift,
        field->exponent_bits, field->bias);
  }
  return constant_add(constants, CONSTANT_SLOT, &body);
}

static struct symbol add_rows(struct constants *constants, const cusass_table *table) {
  cusass_buffer body = {0};
  for (const cusass_row *row = table->rows; row < table->rows + table->row_count; row++) {
    say_bytes(&body, "\n  {", 4);
    say_string(&body, row->text);
    say(&body, ", %u, %u, %u},", row->length, row->flags, row->value);
  }
  return constant_add(constants, CONSTANT_ROWS, &body);
}

/* Names the list, unless it is empty, on a line of the descriptor. */
static void say_list_member(const struct emission *emission, const char *macro,
                            enum constant_kind kind, cusass_buffer *body) {
  if (body->size)
    say(emission->code, ",\n  %s(%s)", macro, constant_add(emission->constants, kind, body).text);
}

static void say_slots_and_tables(struct emission *emission, const cusass_form *form) {
  cusass_buffer body = {0};
  for (unsigned i = 0; i < form->slot_count; i++)
    say(&body, "%s&%s", i ? ", " : "", add_slot(emission->constants, form->slots[i]).text);
  say_list_member(emission, "SLOTS", CONSTANT_SLOTS, &body);
  for (unsigned i = 0; i < form->table_count; i++) {
    const cusass_table *table = &form->tables[i];
    emission->rows[i] = add_rows(emission->constants, table);
    say(&body, "\n  {%s, %u, %u, %u, %u, ", emission->rows[i].text, table->row_count, table->role,
        table->operand, table->shared);
    say_c_pieces(&body, table->pieces, CUSASS_TABLE_PIECES);
    say(&body, "},");
  }
  say_list_member(emission, "TABLES", CONSTANT_TABLES, &body);
}

static void say_patterns(const struct emission *emission, const char *macro,
                         const cusass_pattern *patterns, size_t count) {
  cusass_buffer body = {0};
  for (size_t i = 0; i < count; i++) {
    say(&body, "\n  ");
    say_c_pattern(&body, &patterns[i]);
    say(&body, ",");
  }
  say_list_member(emission, macro, CONSTANT_PATTERNS, &body);
}

static void say_suspect(cusass_buffer *code, const cusass_pattern *illegal, size_t count) {
  if (count < 2)
    return;
  cusass_word common = illegal[0].mask;
  for (size_t i = 1; i < count; i++)
    common = word_without(word_and(common, illegal[i].mask),
                          word_xor(illegal[0].value, illegal[i].value));
  if (!word_any(common))
    return;
  say(code, ",\n  .suspect = ");
  say_c_pattern(code, &(cusass_pattern){common, word_and(common, illegal[0].value)});
}

static void say_exceptions(const struct emission *emission, const cusass_form *form) {
  cusass_buffer body = {0};
  for (unsigned i = 0; i < form->exception_count; i++) {
    say(&body, "\n  {");
    say_c_pattern(&body, &form->exceptions[i].when);
    say(&body, ", ");
    say_c_word(&body, form->exceptions[i].flip);
    say(&body, "},");
  }
  say_list_member(emission, "EXCEPTIONS", CONSTANT_EXCEPTIONS, &body);
}

static void say_aliases(const struct emission *emission, const cusass_form *form) {
  cusass_buffer body = {0};
  for (unsigned i = 0; i < form->alias_count; i++) {
    const cusass_alias *alias = &form->aliases[i];
    say(&body, "\n  {");
    say_string(&body, alias->text);
    say(&body, ", %u, {", alias->condition_count);
    for (unsigned k = 0; !k || k < alias->condition_count; k++) {
      const cusass_condition *condition = &alias->conditions[k];
      say(&body, "%s{%u, %d, %s%#" PRIx64 "}", k ? ", " : "", condition->operand,
          condition->one_bit, condition->value < 0 ? "(int64_t)" : "", (uint64_t)condition->value);
    }
    say(&body, "}},");
  }
  say_list_member(emission, "ALIASES", CONSTANT_ALIASES, &body);
}

static void say_uses(const struct emission *emission, const cusass_form *form) {
  cusass_buffer body = {0};
  for (unsigned i = 0; i < form->use_count; i++) {
    const cusass_use *use = &form->uses[i];
    cusass_buffer counts = {0};
    for (size_t k = 0; use->counts && k < emission->form->uses.items[i].counts.count; k++) {
      say_item(&counts, k);
      say(&counts, "%u", use->counts[k]);
    }
    say(&body, "\n  {%u, %u, %u, %u, ", use->operand, use->part, use->mode, use->count);
    say_c_pieces(&body, use->pieces, CUSASS_TABLE_PIECES);
    say(&body, ", %s},",
        use->counts ? constant_add(emission->constants, CONSTANT_COUNTS, &counts).text : "NULL");
  }
  say_list_member(emission, "USES", CONSTANT_USES, &body);
}

static struct symbol add_schedules(struct constants *constants, const uint32_t *schedules) {
  cusass_buffer body = {0};
  say_schedules(&body, schedules);
  return constant_add(constants, CONSTANT_SCHEDULES, &body);
}

void emit_descriptor(struct emission *emission, const struct ambiguity *ambiguity) {
  cusass_buffer *code = emission->code;
  cusass_form *form = describe_form(emission->form);
  say(code, "FORM(%s, %s, %s, .guard = CUSASS_%s", emission->set, form->name, form->mnemonic,
      c_kind_names[form->guard]);
  say_member(code, "traits", form->traits);
  say(code, ",\n  .fixed = ");
  say_c_pattern(code, &form->fixed);
  say(code, ",\n  .unprinted = ");
  say_c_pattern(code, &form->unprinted);
  say(code, ",\n  .schedules = %s", add_schedules(emission->constants, form->schedules).text);
  say_slots_and_tables(emission, form);
  say(code, ",\n  .lexicon = &%s", emit_lexicon(emission, ambiguity->splits).text);
  say_exceptions(emission, form);
  say_patterns(emission, "ILLEGAL", form->illegal, form->illegal_count);
  say_suspect(code, form->illegal, form->illegal_count);
  say_patterns(emission, "AMBIGUOUS", ambiguity->patterns.items, ambiguity->patterns.count);
  say_aliases(emission, form);
  say_uses(emission, form);
  say(code, ",\n  .sheet = &%s", emit_facts(emission).text);
  say(code, ");\n");
  description_free(form);
}
