#include "random_model.h"

#include "gen/model/layout.h"
#include "tools/probe/random.h"

#include <stdio.h>
#include <stdlib.h>

static uint64_t seed;
static cusass_word unclaimed;

static unsigned below(unsigned limit) {
  return (unsigned)random_below(&seed, limit);
}

static cusass_word some_of(cusass_word bits) {
  cusass_word chosen = {0, 0};
  FOR_EACH_BIT(bit, bits)
    chosen = below(2) ? word_or(chosen, word_bit(bit)) : chosen;
  return chosen;
}

/* Up to `most` unclaimed bits in a row. */
static cusass_word claim_run(unsigned most) {
  cusass_word run = {0, 0};
  for (unsigned bit = word_next(unclaimed, below(100));
       most-- && bit < CUSASS_STALL_BIT && word_has(unclaimed, bit); bit++)
    run = word_or(run, word_bit(bit));
  unclaimed = word_without(unclaimed, run);
  return run;
}

static cusass_pattern random_pattern(void) {
  cusass_word mask = word_or(word_bit(below(WORD_BITS)), some_of(word_range(below(120), 8)));
  return (cusass_pattern){mask, some_of(mask)};
}

static void make_field(cusass_field *field, cusass_kind kind, unsigned part) {
  field->traits = CUSASS_FIELD_PRESENT;
  bool is_value = part == CUSASS_PART_VALUE;
  for (unsigned run = 0; run < 2; run++) {
    cusass_word bits = claim_run(is_value ? below(7) : below(2));
    FOR_EACH_BIT(bit, bits)
      field->width += pieces_append(field->pieces, CUSASS_FIELD_PIECES, bit);
  }
  if (kind == CUSASS_FLOAT) {
    field->exponent_bits = 2;
    return;
  }
  field->bias = is_value ? (int32_t)below(3) * -70000 + 70000 : (int32_t)below(2);
  if (!field->width) {
    null_register(kind, &field->bias);
    return;
  }
  field->shift = (uint8_t)below(is_value ? 9 : 2);
  field->traits |= below(2) ? CUSASS_FIELD_INVERTED : 0;
  field->traits |= is_value && below(2) ? CUSASS_FIELD_SIGNED : 0;
}

static void add_table(struct form *form, cusass_role role, unsigned operand, cusass_word bits) {
  static const char *const suffixes[] = {"", ".GE", ".64", ".STRONG.GPU", ".16x8x4", ".1", ".0.1"};
  static const char *const names[] = {"", "SR_TID.X", "{1,0}", "2D", "0", ".H1", "key"};
  bool named = role == CUSASS_TABLE_TEXT && form->slots[operand].kind == CUSASS_NAME;
  struct table table = {.role = role, .operand = operand, .bits = bits};
  unsigned values = 1U << word_count(bits);
  /* Long tables are all alike, so that later ones refer to the first. */
  bool varied = values < 64;
  unsigned order = varied ? below(values) : 0;
  for (unsigned i = 0; i < values; i++) {
    cusass_row row = {.value = (uint16_t)(i ^ order)};
    if (role == CUSASS_TABLE_FLAGS)
      row.flags = (uint8_t)below(8) * CUSASS_ABS & (CUSASS_ABS | CUSASS_INVERT);
    else
      row.length = (uint8_t)snprintf(row.text, sizeof row.text, "%s",
                                     (named ? names : suffixes)[varied ? below(7) : i % 7]);
    if (!i || !varied || below(4))
      PUSH(table.rows, row);
  }
  PUSH(form->tables, table);
}

static void add_use(struct form *form, unsigned operand, unsigned part) {
  struct use use = {.operand = operand, .part = part, .mode = 1 + below(3)};
  use.bits = some_of(word_range(below(100), below(4)));
  while (use.counts.count < (size_t)1 << word_count(use.bits))
    PUSH(use.counts, (uint8_t)below(129));
  PUSH(form->uses, use);
}

static void add_alias(struct form *form, unsigned operand) {
  cusass_alias alias = {.text = ".MOV", .condition_count = (uint8_t)below(4)};
  for (unsigned i = 0; i < alias.condition_count; i++) {
    alias.conditions[i].operand = (uint8_t)operand;
    alias.conditions[i].one_bit = below(2);
    alias.conditions[i].value = (int64_t)some_of(word_range(0, 64)).lo;
  }
  PUSH(form->aliases, alias);
}

static void make_slot(struct form *form, unsigned operand) {
  cusass_slot *slot = &form->slots[operand];
  slot->kind = (uint8_t)(1 + below(KINDS - 1));
  for (unsigned part = 0; part < CUSASS_PARTS; part++) {
    bool present = part == CUSASS_PART_OUTER ? kind_has_outer(slot->kind) : below(3);
    if (!cusass_is_address(slot->kind))
      present = slot->kind != CUSASS_NAME && part == scalar_part(slot->kind);
    cusass_kind kind = cusass_part_kind(slot->kind, part);
    if (present)
      make_field(&slot->parts[part], kind, part);
    if (present && kind_is_tracked(kind) && form->traits & CUSASS_FORM_USES_KNOWN && below(2))
      add_use(form, operand, part);
  }
  if (slot->kind == CUSASS_FLOAT && slot->parts[CUSASS_PART_VALUE].width < 4) {
    slot->kind = CUSASS_INT;
    slot->parts[CUSASS_PART_VALUE].exponent_bits = 0;
  }
  if (operand && cusass_is_register(slot[-1].kind) && !below(4)) {
    unclaimed = word_or(unclaimed, slot_bits(slot));
    while (form->uses.count && form->uses.items[form->uses.count - 1].operand == operand)
      free(form->uses.items[--form->uses.count].counts.items);
    *slot = slot[-1]; /* two operands in the same bits */
  }
  slot->style = (uint16_t)(below(2) ? below(1 << STYLES) : 0);
  slot->default_value = (int32_t)below(8);
  slot->default_flags = (uint8_t)(below(2) ? below(1 << CUSASS_FLAGS) : 0);
  unsigned bit = word_next(claim_run(below(2)), 0);
  if (bit < WORD_BITS)
    slot->flag_bits[below(2) ? 0 : 2] = (uint8_t)bit;
  if (!slot->flag_bits[REUSE_FLAG] && below(2))
    slot->flag_bits[REUSE_FLAG] = (uint8_t)(CUSASS_REUSE_BIT + below(REUSE_BITS));
  if ((cusass_is_register(slot->kind) || slot->kind == CUSASS_INT) && !below(4))
    add_alias(form, operand);
}

static void make_tables(struct form *form) {
  cusass_word last = {0, 0};
  for (unsigned count = below(5); count; count--) {
    last = word_or(claim_run(below(7)), word_count(last) < 3 ? last : (cusass_word){0, 0});
    add_table(form, CUSASS_TABLE_MODIFIER, 0, last);
  }
  for (unsigned i = form->slot_count; i--;) {
    if (!below(3))
      add_table(form, CUSASS_TABLE_FLAGS, i, claim_run(below(3)));
    if (form->slots[i].kind == CUSASS_NAME || !below(3))
      add_table(form, CUSASS_TABLE_TEXT, i, claim_run(below(3)));
  }
}

/* Whatever nothing has claimed becomes fixed or unprinted. */
static void settle_bits(struct form *form) {
  cusass_word rest = word_or(word_range(0, CUSASS_STALL_BIT), word_range(CUSASS_REUSE_BIT, 6));
  if (form->guard)
    rest = word_without(rest, common_field_bits(COMMON_GUARD));
  for (unsigned i = 0; i < form->slot_count; i++)
    rest = word_without(rest, slot_bits(&form->slots[i]));
  for (size_t i = 0; i < form->tables.count; i++)
    rest = word_without(rest, form->tables.items[i].bits);
  form->unprinted.mask = some_of(rest);
  form->unprinted.value = some_of(form->unprinted.mask);
  form->fixed.mask = word_without(rest, form->unprinted.mask);
  form->fixed.value = some_of(form->fixed.mask);
  for (enum common_field barrier = COMMON_WRITE_BARRIER; barrier < COMMON_WAIT; barrier++) {
    if (below(2)) {
      form->fixed.mask = word_or(form->fixed.mask, common_field_bits(barrier));
      form->fixed.value = word_or(form->fixed.value, common_field_bits(barrier));
    }
  }
}

static struct form random_form(unsigned index) {
  static const cusass_kind guards[] = {CUSASS_NONE, CUSASS_P, CUSASS_UP};
  struct form form = {.mnemonic = "OP_2", .guard = guards[below(3)], .traits = below(8)};
  snprintf(form.name, sizeof form.name, "OP_2_%u", index);
  snprintf(form.distilled, sizeof form.distilled, "%s", below(4) ? "@P0 OP_2 |R0| */ ;" : "");
  form.evidence = below(EVIDENCES);
  unclaimed = word_range(16, CUSASS_STALL_BIT - 16);
  form.slot_count = below(7);
  for (unsigned i = 0; i < form.slot_count; i++)
    make_slot(&form, i);
  make_tables(&form);
  settle_bits(&form);
  const uint32_t schedules[] = {GENERAL_SCHEDULE, 0, 0xfffe, 0x10000, below(1U << 31) << 1};
  for (unsigned reuse = 0; reuse < REUSE_SETTINGS; reuse++)
    form.schedules[reuse] = schedules[below(COUNT_OF(schedules))];
  for (unsigned count = below(3); count; count--)
    PUSH(form.illegal, random_pattern());
  for (unsigned count = below(3); count && word_any(form.unprinted.mask); count--) {
    cusass_word flip = word_bit(word_next(form.unprinted.mask, 0));
    cusass_exception exception = {.flip = word_or(flip, some_of(form.unprinted.mask))};
    if (below(4))
      exception.when = random_pattern();
    PUSH(form.exceptions, exception);
  }
  return form;
}

struct document random_document(uint64_t first_seed, unsigned form_count) {
  seed = first_seed;
  struct document document = {.mnemonic = "OP_2", .measured = true};
  for (unsigned i = 0; i < form_count; i++)
    PUSH(document.forms, random_form(i));
  return document;
}
