#include "spelling.h"

#include "search.h"

#include <inttypes.h>
#include <stdlib.h>

void say_head(cusass_buffer *phrase, const struct form *form) {
  say(phrase, "%s", form->mnemonic);
  for (size_t i = 0; i < modifier_table_count(form); i++) {
    const struct table *table = &form->tables.items[i];
    if (!word_any(table->bits) && table->rows.count)
      say(phrase, "%s", table->rows.items[0].text);
  }
}

void say_kind(cusass_buffer *phrase, const cusass_slot *slot) {
  say(phrase, "%s", kind_names[slot->kind]);
  if (!cusass_is_address(slot->kind))
    return;
  say(phrase, "[");
  size_t start = phrase->size;
  for (unsigned part = CUSASS_PART_REG; part < CUSASS_PARTS; part++) {
    if (slot_has(slot, part)) {
      say_separator(phrase, start, "+");
      say(phrase, "%s", term_names[part]);
    }
  }
  say(phrase, "]");
}

void say_part(cusass_buffer *phrase, const struct form *form, unsigned operand, unsigned part) {
  say(phrase, "operand %u", operand);
  if (cusass_is_address(form->slots[operand].kind))
    say(phrase, ".%s", part_names[part]);
}

void say_flags(cusass_buffer *phrase, unsigned flags) {
  size_t start = phrase->size;
  for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++) {
    if (flags >> flag & 1) {
      say_separator(phrase, start, " ");
      say(phrase, "%s", flag_names[flag]);
    }
  }
}

static void say_attribute(cusass_buffer *phrase, size_t start, const char *name) {
  say_separator(phrase, start, ", ");
  say(phrase, "%s", name);
}

static void say_value(cusass_buffer *phrase, cusass_kind kind, int32_t value) {
  int32_t null_number = 0;
  const char *name = null_register(kind, &null_number);
  if (name && value == null_number)
    say(phrase, "%s", name);
  else
    say(phrase, "%" PRId32, value);
}

void say_slot_attributes(cusass_buffer *phrase, size_t start, const cusass_slot *slot) {
  for (unsigned style = 0; style < STYLES; style++) {
    if (slot->style >> style & 1)
      say_attribute(phrase, start, style_names[style]);
  }
  if (slot->default_value || slot->default_flags) {
    say_attribute(phrase, start, "default ");
    say_flags(phrase, slot->default_flags);
    say(phrase, "%s", slot->default_flags ? " " : "");
    say_value(phrase, (cusass_kind)slot->kind, slot->default_value);
  }
}

void say_field_attributes(cusass_buffer *phrase, size_t start, const cusass_slot *slot,
                          unsigned part) {
  const cusass_field *field = &slot->parts[part];
  if (field->traits & CUSASS_FIELD_SIGNED)
    say_attribute(phrase, start, "signed");
  if (field->traits & CUSASS_FIELD_INVERTED)
    say_attribute(phrase, start, "inverted");
  if (field->shift) {
    say_attribute(phrase, start, "scale ");
    say(phrase, "%" PRIu64, (uint64_t)1 << field->shift);
  }
  if (field->exponent_bits) {
    say_attribute(phrase, start, "exponent ");
    say(phrase, "%u", field->exponent_bits);
  }
  if (!field->width) {
    say_attribute(phrase, start, "constant ");
    say_value(phrase, cusass_part_kind(slot->kind, part), field->bias);
  } else if (field->bias) {
    say_attribute(phrase, start, "bias ");
    say(phrase, "%" PRId32, field->bias);
  }
}

void say_heading(cusass_buffer *phrase, const struct form *form, size_t table) {
  const struct table *named = &form->tables.items[table];
  if (named->role == CUSASS_TABLE_MODIFIER)
    say(phrase, "Modifier Group %zu", table + 1);
  else if (named->role == CUSASS_TABLE_FLAGS)
    say(phrase, "Operand %u flags", named->operand);
  else
    say(phrase, "Operand %u %s", named->operand,
        form->slots[named->operand].kind == CUSASS_NAME ? "names" : "operand modifiers");
}

/* The layout writes a modifier's dot after it. */
static void say_text(cusass_buffer *phrase, const char *text) {
  if (text[0] == '.')
    say(phrase, "%s.", text + 1);
  else
    say(phrase, "%s", text);
}

void say_row(cusass_buffer *phrase, const cusass_row *row) {
  say_text(phrase, row->text);
  say_flags(phrase, row->flags);
}

/* A value that no legal word has was never measured, and gets a dash in place of its 0. */
static void say_counts(cusass_buffer *phrase, const struct form *form, const struct use *use) {
  bool has_zero = use->counts.count && memchr(use->counts.items, 0, use->counts.count);
  bool *legal = has_zero ? legal_values(form, use->bits) : NULL;
  for (size_t k = 0; k < use->counts.count; k++) {
    if (legal && !legal[k] && !use->counts.items[k])
      say(phrase, "- ");
    else
      say(phrase, "%u ", use->counts.items[k]);
  }
  free(legal);
}

void say_uses(cusass_buffer *phrase, const struct form *form) {
  if (!(form->traits & CUSASS_FORM_USES_KNOWN))
    return;
  if (!form->uses.count)
    say(phrase, "READ_WRITE nothing");
  for (size_t i = 0; i < form->uses.count; i++) {
    const struct use *use = &form->uses.items[i];
    say(phrase, "%s%s ", i ? " " : "", mode_names[use->mode]);
    say_part(phrase, form, use->operand, use->part);
    say(phrase, " (");
    say_counts(phrase, form, use);
    say(phrase, "slots%s", word_any(use->bits) ? " by bits " : "");
    say_bits(phrase, use->bits);
    say(phrase, ")");
  }
}

void say_shown_barriers(cusass_buffer *phrase, const struct form *form) {
  size_t start = phrase->size;
  if (form->traits & CUSASS_FORM_SHOWS_WRITE_BARRIER)
    say_attribute(phrase, start, common_field_names[COMMON_WRITE_BARRIER]);
  if (form->traits & CUSASS_FORM_SHOWS_READ_BARRIER)
    say_attribute(phrase, start, common_field_names[COMMON_READ_BARRIER]);
}

void say_schedule(cusass_buffer *phrase, uint32_t schedule) {
  size_t start = phrase->size;
  if (!schedule)
    say(phrase, "illegal");
  for (unsigned half = 0; half < 2; half++) {
    cusass_word stalls = {(uint16_t)(schedule >> half * STALLS), 0};
    if (word_any(stalls)) {
      say_attribute(phrase, start, half ? "no yield " : "yield ");
      say_bits(phrase, stalls);
    }
  }
}

void say_exception(cusass_buffer *phrase, const cusass_exception *exception) {
  say_pattern(phrase, &exception->when);
  say(phrase, "%sflips ", word_any(exception->when.mask) ? " " : "");
  say_bits(phrase, exception->flip);
}

void say_alias(cusass_buffer *phrase, const cusass_alias *alias) {
  say_text(phrase, alias->text);
  for (unsigned i = 0; i < alias->condition_count; i++) {
    const cusass_condition *condition = &alias->conditions[i];
    say(phrase, " %s operand %u is ", i ? "and" : "if", condition->operand);
    if (condition->one_bit)
      say(phrase, "one bit of 0x%" PRIx64, (uint64_t)condition->value);
    else
      say(phrase, "%" PRId64, condition->value);
  }
}

static void say_slot_owners(cusass_buffer *label, const struct form *form, unsigned operand,
                            unsigned bit) {
  const cusass_slot *slot = &form->slots[operand];
  for (unsigned part = 0; part < CUSASS_PARTS; part++) {
    if (word_has(field_bits(&slot->parts[part]), bit)) {
      say_separator(label, 0, " & ");
      say_part(label, form, operand, part);
    }
  }
  for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++) {
    if (bit && slot->flag_bits[flag] == bit) {
      say_separator(label, 0, " & ");
      say(label, "%s %u", flag_names[flag], operand);
    }
  }
}

void say_label(cusass_buffer *label, const struct form *form, unsigned bit) {
  if (word_has(form->fixed.mask, bit))
    say(label, "%d", word_has(form->fixed.value, bit));
  if (word_has(form->unprinted.mask, bit)) {
    say_separator(label, 0, " & ");
    say(label, "(%d)", word_has(form->unprinted.value, bit));
  }
  for (enum common_field common = 0; common < COMMON_FIELDS; common++) {
    if (word_has(common_field_bits(common), bit) && form_has_common_field(form, common)) {
      say_separator(label, 0, " & ");
      say(label, "%s", common_field_names[common]);
    }
  }
  for (unsigned i = 0; i < form->slot_count; i++)
    say_slot_owners(label, form, i, bit);
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    if (word_has(table->bits, bit)) {
      say_separator(label, 0, " & ");
      say(label, "%s %zu", role_names[table->role],
          table->role == CUSASS_TABLE_MODIFIER ? i + 1 : table->operand);
    }
  }
  if (!label->size)
    say(label, "unclaimed");
}

static void say_schedule_lines(cusass_buffer *out, const struct form *form) {
  for (unsigned reuse = 0; reuse < REUSE_SETTINGS; reuse++) {
    cusass_word alike = {0, 0};
    for (unsigned other = 0; other < REUSE_SETTINGS; other++)
      alike.lo |= (uint64_t)(form->schedules[other] == form->schedules[reuse]) << other;
    if (form->schedules[reuse] == GENERAL_SCHEDULE || word_next(alike, 0) < reuse)
      continue;
    say(out, "schedule: reuse ");
    say_bits(out, alike);
    say(out, ", ");
    say_schedule(out, form->schedules[reuse]);
    say(out, "\n");
  }
}

void say_rule_lines(cusass_buffer *out, const struct form *form) {
  say_schedule_lines(out, form);
  if (form->evidence != EVIDENCE_NONE)
    say(out, "evidence: %s\n", evidence_names[form->evidence]);
  for (size_t i = 0; i < form->exceptions.count; i++) {
    say(out, "exception: ");
    say_exception(out, &form->exceptions.items[i]);
    say(out, "\n");
  }
  for (size_t i = 0; i < form->illegal.count; i++) {
    say(out, "illegal: ");
    say_pattern(out, &form->illegal.items[i]);
    say(out, "\n");
  }
  for (size_t i = 0; i < form->aliases.count; i++) {
    say(out, "alias: ");
    say_alias(out, &form->aliases.items[i]);
    say(out, "\n");
  }
}
