/* The registers that a published form reads and writes, where its page settles them. */
#include "published.h"

#include <stdlib.h>

struct drawn_use {
  unsigned mode, kind, count;
};

/* `WRITE R (1 slots) READ UR (2 slots)`. The entries for predicates are often wrong or missing. */
static bool read_entries(const struct drawing *drawing, struct drawn_use *entries, size_t *count) {
  for (size_t i = 0; i < drawing->uses.count; i++) {
    for (struct span line = drawing->uses.items[i]; !at_end(&line);) {
      struct drawn_use use = {.mode = take_one_of(&line, mode_names, COUNT_OF(mode_names))};
      if (use.mode == COUNT_OF(mode_names))
        return expected(&line, "READ, WRITE or READ_WRITE");
      use.kind = take_one_of(&line, kind_names, CUSASS_B);
      if (use.kind == CUSASS_B)
        return expected(&line, "R, UR, P or UP");
      if (!expect(&line, "(") || !expect_number(&line, UINT8_MAX - 1, &use.count) ||
          !expect(&line, "slots)"))
        return false;
      if (*count == MAX_DRAWN_OPERANDS)
        return FAIL(line.where, "the line has more entries than a form has operands");
      if (kind_is_data_register(use.kind))
        entries[(*count)++] = use;
    }
  }
  return true;
}

static bool is_narrow(const struct inference *inference, struct span modifier) {
  const struct published_fact *fact = NULL;
  FOR_EACH_FACT(fact, inference, FACT_NARROW) {
    if (list_matches(fact->body, modifier))
      return true;
  }
  return false;
}

/* A page counts the registers of its distilled word alone, and a modifier may change them. */
static bool counts_are_steady(const struct inference *inference) {
  for (size_t i = 0; i < inference->form->tables.count; i++) {
    const struct table *table = &inference->form->tables.items[i];
    for (size_t k = 0; word_any(table->bits) && k < table->rows.count; k++) {
      struct span text = span_of_row(&table->rows.items[k]);
      for (take_until(&text, '.'); text.length;) {
        if (!is_narrow(inference, take_until(&text, '.')))
          return false;
      }
    }
  }
  return true;
}

static unsigned predicate_mode(const struct inference *inference, const cusass_slot *slot) {
  const struct published_fact *fact = NULL;
  FOR_EACH_FACT(fact, inference, FACT_WRITTEN) {
    if (word_meets(fact->bits, field_bits(&slot->parts[CUSASS_PART_REG])))
      return CUSASS_WRITE;
  }
  return CUSASS_READ;
}

/* The entries name no operand, so they count only if there is one for each register, in order. */
bool infer_uses(struct inference *inference) {
  struct form *form = inference->form;
  struct drawn_use entries[MAX_DRAWN_OPERANDS];
  struct drawn_use uses[MAX_DRAWN_OPERANDS];
  size_t count = 0;
  size_t next = 0;
  if (!read_entries(inference->drawing, entries, &count))
    return false;
  if (inference->operand_count > MAX_USES || !counts_are_steady(inference))
    return true;
  for (unsigned i = 0; i < inference->operand_count; i++) {
    const cusass_slot *slot = &form->slots[inference->operands[i].operand];
    cusass_kind kind = cusass_part_kind(slot->kind, inference->operands[i].part);
    uses[i] = (struct drawn_use){0};
    if (kind_is_predicate(kind))
      uses[i] = (struct drawn_use){predicate_mode(inference, slot), kind, 1};
    else if (kind_is_data_register(kind) && next < count && entries[next].kind == kind)
      uses[i] = entries[next++];
    else if (kind_is_data_register(kind) || kind == CUSASS_NAME)
      return true;
  }
  if (next < count)
    return true;
  form->traits |= CUSASS_FORM_USES_KNOWN;
  for (unsigned i = 0; i < inference->operand_count; i++) {
    struct use use = {
        inference->operands[i].operand, inference->operands[i].part, uses[i].mode, {0, 0}, {0}};
    if (use.mode) {
      PUSH(use.counts, (uint8_t)uses[i].count);
      PUSH(form->uses, use);
    }
  }
  return true;
}
