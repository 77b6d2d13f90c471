/* The registers that a published form reads and writes, where its page settles them. */
#include "study.h"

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
      if (!expect(&line, "(") || !expect_number(&line, UINT8_MAX, &use.count) ||
          !expect(&line, "slots)"))
        return false;
      if (*count == MAX_LEAVES)
        return FAIL(line.where, "the line has more entries than a form has operands");
      if (use.kind < CUSASS_P)
        entries[(*count)++] = use;
    }
  }
  return true;
}

static bool is_narrow(const struct study *study, struct span modifier) {
  const struct published_fact *fact = NULL;
  FOR_EACH_FACT(fact, study, FACT_NARROW) {
    if (list_matches(fact->body, modifier))
      return true;
  }
  return false;
}

/* A page counts the registers of its distilled word alone, and a modifier may change them. */
static bool counts_are_steady(const struct study *study) {
  for (size_t i = 0; i < study->form->tables.count; i++) {
    const struct table *table = &study->form->tables.items[i];
    for (size_t k = 0; word_any(table->bits) && k < table->rows.count; k++) {
      struct span text = span_of_row(&table->rows.items[k]);
      for (take_until(&text, '.'); text.length;) {
        if (!is_narrow(study, take_until(&text, '.')))
          return false;
      }
    }
  }
  return true;
}

static unsigned predicate_mode(const struct study *study, const cusass_slot *slot) {
  const struct published_fact *fact = NULL;
  FOR_EACH_FACT(fact, study, FACT_WRITTEN) {
    if (word_meets(fact->bits, field_bits(&slot->parts[CUSASS_PART_REG])))
      return CUSASS_WRITE;
  }
  return CUSASS_READ;
}

/* The entries name no operand, so they count only if there is one for each register, in order. */
bool infer_uses(struct study *study) {
  struct form *form = study->form;
  struct drawn_use entries[MAX_LEAVES];
  struct drawn_use uses[MAX_LEAVES];
  size_t count = 0;
  size_t next = 0;
  if (!read_entries(study->drawing, entries, &count))
    return false;
  if (study->leaf_count > MAX_USES || !counts_are_steady(study))
    return true;
  for (unsigned i = 0; i < study->leaf_count; i++) {
    const cusass_slot *slot = &form->slots[study->leaves[i].operand];
    cusass_kind kind = cusass_part_kind(slot->kind, study->leaves[i].part);
    uses[i] = (struct drawn_use){0};
    if (kind == CUSASS_P || kind == CUSASS_UP)
      uses[i] = (struct drawn_use){predicate_mode(study, slot), kind, 1};
    else if (kind < CUSASS_P && next < count && entries[next].kind == kind)
      uses[i] = entries[next++];
    else if (kind < CUSASS_P || kind == CUSASS_NAME)
      return true;
  }
  if (next < count)
    return true;
  form->traits |= CUSASS_FORM_USES_KNOWN;
  for (unsigned i = 0; i < study->leaf_count; i++) {
    struct use use = {study->leaves[i].operand, study->leaves[i].part, uses[i].mode, {0, 0}, {0}};
    if (use.mode) {
      PUSH(use.counts, (uint8_t)uses[i].count);
      PUSH(form->uses, use);
    }
  }
  return true;
}
