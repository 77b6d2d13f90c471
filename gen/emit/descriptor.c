/* A form's cusass_form, as C. */
#include "describe.h"
#include "emit.h"
#include "gen/model/layout.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const style_constants[STYLES] = {
    "OPTIONAL",        "NO_COMMA",  "SPACED",         "SUFFIX_IN_BARS", "KEEPS_RZ",
    "DROPS_RZ_SUFFIX", "DROPS_URZ", "UNSIGNED_ALONE", "ZERO_ALONE",     "HIDES_DESCRIPTOR"};
static const char *const field_traits[] = {"PRESENT", "SIGNED", "INVERTED"};
static const char *const form_traits[] = {"SHOWS_WRITE_BARRIER", "SHOWS_READ_BARRIER", "USES_KNOWN",
                                          "HAS_TARGET"};
static const char *const table_roles[ROLES] = {"MODIFIER", "TEXT", "FLAGS"};
static const char *const use_modes[] = {"READ", "WRITE"};

/* These two leave out a member that is zero. */
static void say_member(cusass_buffer *code, const char *member, long value) {
  if (value)
    say(code, ", .%s = %ld", member, value);
}

static void say_flags_member(cusass_buffer *code, const char *member, const char *prefix,
                             const char *const *names, unsigned flags) {
  if (flags)
    say(code, ", .%s = ", member);
  say_c_flags(code, prefix, names, flags);
}

static void say_field(cusass_buffer *code, const cusass_field *field) {
  say(code, "{.width = %u", field->width);
  if (field->width) {
    say(code, ", ");
    say_c_pieces(code, field->pieces, CUSASS_FIELD_PIECES);
  }
  say_flags_member(code, "traits", "FIELD_", field_traits, field->traits);
  say_member(code, "shift", field->shift);
  say_member(code, "exponent_bits", field->exponent_bits);
  say_member(code, "bias", field->bias);
  say(code, "}");
}

static struct symbol add_slot(struct constants *constants, const cusass_slot *slot) {
  cusass_buffer body = {0};
  say(&body, ".kind = CUSASS_%s", c_kind_names[slot->kind]);
  say_flags_member(&body, "style", "STYLE_", style_constants, slot->style);
  say_flags_member(&body, "default_flags", "", c_flag_names, slot->default_flags);
  say_member(&body, "default_value", slot->default_value);
  for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++) {
    if (slot->flag_bits[flag])
      say(&body, ", FLAG_BIT(%s) = %u", c_flag_names[flag], slot->flag_bits[flag]);
  }
  for (unsigned part = 0; part < CUSASS_PARTS; part++) {
    if (!slot_has(slot, part))
      continue;
    say(&body, ",\n  .parts[CUSASS_PART_%s] = ", c_part_names[part]);
    say_field(&body, &slot->parts[part]);
  }
  return constant_add(constants, CONSTANT_SLOT, &body);
}

static struct symbol add_rows(const struct emission *emission, const struct table *table) {
  cusass_buffer body = {0};
  for (const cusass_row *row = table->rows.items; row < table->rows.items + table->rows.count;
       row++) {
    say(&body, "\n  {.value = %u, SPELT(", row->value);
    say_string(&body, row->text);
    say(&body, ")");
    say_flags_member(&body, "flags", "", c_flag_names, row->flags);
    say(&body, "},");
  }
  return constant_add_for(emission->constants, CONSTANT_ROWS,
                          table_purpose(emission->form, table).text, &body);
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
    emission->rows[i] = add_rows(emission, &emission->form->tables.items[i]);
    say(&body, "\n  {ROWS(%s), .role = CUSASS_TABLE_%s", emission->rows[i].text,
        table_roles[table->role]);
    if (table->role != CUSASS_TABLE_MODIFIER)
      say(&body, ", .operand = %u", table->operand);
    if (table->shared)
      say(&body, ", .shared = %#x", table->shared);
    if (table->pieces[0].width) {
      say(&body, ", ");
      say_c_pieces(&body, table->pieces, CUSASS_TABLE_PIECES);
    }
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
    say(&body, "\n  {.when = ");
    say_c_pattern(&body, &form->exceptions[i].when);
    say(&body, ", .flip = ");
    say_c_word(&body, form->exceptions[i].flip);
    say(&body, "},");
  }
  say_list_member(emission, "EXCEPTIONS", CONSTANT_EXCEPTIONS, &body);
}

static void say_aliases(const struct emission *emission, const cusass_form *form) {
  cusass_buffer body = {0};
  for (unsigned i = 0; i < form->alias_count; i++) {
    const cusass_alias *alias = &form->aliases[i];
    say(&body, "\n  {.text = ");
    say_string(&body, alias->text);
    say_member(&body, "condition_count", alias->condition_count);
    for (unsigned k = 0; k < alias->condition_count; k++) {
      const cusass_condition *condition = &alias->conditions[k];
      say(&body, ", .conditions[%u] = {.operand = %u, %s.value = %s%#" PRIx64 "}", k,
          condition->operand, condition->one_bit ? ".one_bit = true, " : "",
          condition->value < 0 ? "(int64_t)" : "", (uint64_t)condition->value);
    }
    say(&body, "},");
  }
  say_list_member(emission, "ALIASES", CONSTANT_ALIASES, &body);
}

void say_c_use(cusass_buffer *code, const cusass_use *use, const char *counts) {
  say(code, "{.operand = %u, .part = CUSASS_PART_%s", use->operand, c_part_names[use->part]);
  say_flags_member(code, "mode", "", use_modes, use->mode);
  if (counts) {
    say(code, ", .counts = %s, ", counts);
    say_c_pieces(code, use->pieces, CUSASS_TABLE_PIECES);
  } else {
    say(code, ", .count = %u", use->count);
  }
  say(code, "},");
}

static struct symbol add_counts(const struct emission *emission, const struct use *use) {
  cusass_buffer body = {0};
  for (size_t i = 0; i < use->counts.count; i++) {
    say_item(&body, i);
    say(&body, "%u", use->counts.items[i]);
  }
  struct symbol purpose;
  snprintf(purpose.text, sizeof purpose.text, "%s_%s_%u",
           emission->form->operand_names[use->operand], part_names[use->part],
           word_next(use->bits, 0));
  return constant_add_for(emission->constants, CONSTANT_COUNTS, purpose.text, &body);
}

static void say_uses(const struct emission *emission, const cusass_form *form) {
  cusass_buffer body = {0};
  for (unsigned i = 0; i < form->use_count; i++) {
    say(&body, "\n  ");
    say_c_use(&body, &form->uses[i],
              form->uses[i].counts ? add_counts(emission, &emission->form->uses.items[i]).text
                                   : NULL);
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
  say_flags_member(code, "traits", "FORM_", form_traits, form->traits);
  say(code, ",\n  .fixed = ");
  say_c_pattern(code, &form->fixed);
  say(code, ",\n  .unprinted = ");
  say_c_pattern(code, &form->unprinted);
  say(code, ",\n  .schedules = %s", add_schedules(emission->constants, form->schedules).text);
  say_slots_and_tables(emission, form);
  say(code, ",\n  .modifier_index = &%s", emit_modifier_index(emission, ambiguity->splits).text);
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
