/* What each cell and table of a published grid belongs to. */
#include "gen/document/grid.h"
#include "published.h"

#include <ctype.h>
#include <stdlib.h>

/* The pages have a word of their own for each kind of name, and the key repeats it. */
static bool is_named_kind(const struct inference *inference, struct span kind) {
  cusass_buffer patterns = {0};
  say(&patterns, "*_%.*s *_%.*s_*", QUOTED(kind), QUOTED(kind));
  bool named = is_identifier(kind) && list_matches((struct span){patterns.data, patterns.size, {0}},
                                                   inference->drawing->key);
  free(patterns.data);
  return named;
}

static bool list_operands(struct inference *inference) {
  for (unsigned i = 0; i < inference->form->slot_count; i++) {
    cusass_slot *slot = &inference->form->slots[i];
    struct span kind = inference->drawing->operands[i];
    if (slot->kind == CUSASS_NONE || slot->kind == CUSASS_NAME || slot->kind == CUSASS_TARGET) {
      if (!is_named_kind(inference, kind))
        return FAIL(kind.where, "unknown operand kind `%.*s`", QUOTED(kind));
      slot->kind = CUSASS_NAME;
    }
    for (unsigned part = 0; part <= CUSASS_PARTS; part++) {
      if (part < CUSASS_PARTS ? slot_has(slot, part) : slot->kind == CUSASS_NAME)
        inference->operands[inference->operand_count++] =
            (struct drawn_operand){i, part, {0, 0}, kind.where};
    }
  }
  return true;
}

static bool read_operand_label(struct inference *inference, const struct cell *cell,
                               struct span label) {
  unsigned index = 0;
  if (!expect_number(&label, UINT8_MAX, &index) || !expect_end(&label))
    return false;
  if (index >= inference->operand_count)
    return FAIL(cell->label.where, "unknown operand %u: the signature has %u", index,
                inference->operand_count);
  struct drawn_operand *leaf = &inference->operands[index];
  if (!word_any(leaf->drawn))
    leaf->where = cell->label.where;
  leaf->drawn = word_or(leaf->drawn, cell_bits(cell));
  return true;
}

/* The pages have the two barriers' labels the wrong way round, so either label serves for both. */
static bool read_common_field(struct inference *inference, const struct cell *cell,
                              enum common_field common) {
  if (common == COMMON_WRITE_BARRIER || common == COMMON_READ_BARRIER) {
    enum common_field drawn = common;
    common = cell->start < CUSASS_READ_BARRIER_BIT ? COMMON_WRITE_BARRIER : COMMON_READ_BARRIER;
    if (common != drawn)
      REPAIR(inference, cell->label.where, "bits %u-%u are %s, not %s", cell->start,
             cell->start + 2, common_field_names[common], common_field_names[drawn]);
  }
  inference->common_fields |= 1U << common;
  return check_common_field(cell, common);
}

static bool read_label(struct inference *inference, const struct cell *cell) {
  struct span label = cell->label;
  if (take(&label, "operand"))
    return read_operand_label(inference, cell, label);
  if (take(&label, "modi")) {
    unsigned group = 0;
    if (at_end(&label))
      PUSH(inference->suffixes, (struct drawn_choice){cell, NULL});
    else
      PUSH(inference->modifiers, (struct drawn_choice){cell, NULL});
    return at_end(&label) || (expect_number(&label, UINT8_MAX, &group) && expect_end(&label));
  }
  /* Below the control fields, Y is a modifier. */
  unsigned common = take_one_of(&label, common_field_names, COMMON_FIELDS);
  if (common < COMMON_FIELDS && (cell->start > 100 || !span_is(cell->label, "Y")))
    return expect_end(&label) && read_common_field(inference, cell, common);
  label = cell->label;
  unsigned flag = take_one_of(&label, flag_names, CUSASS_FLAGS);
  if (flag == REUSE_FLAG) {
    inference->common_fields |= 1U << COMMON_FIELDS;
    if (cell->start == CUSASS_REUSE_BIT && cell->width == REUSE_BITS)
      return true;
  } else if (cell->width == 1 && flag < CUSASS_FLAGS) {
    PUSH(inference->flags, cell);
    return expect_end(&label);
  } else if (cell->width == 1 && !islower((unsigned char)label.text[0]) &&
             (is_row_text(label) || names_illegal_value(label))) {
    PUSH(inference->modifiers, (struct drawn_choice){cell, NULL});
    return true;
  }
  return FAIL(cell->label.where, "`%.*s` over bits %u-%u is an unknown label, or its row is cut",
              QUOTED(cell->label), cell->start, cell->start + cell->width - 1);
}

static bool is_modi(const struct cell *cell) {
  struct span label = cell->label;
  return take(&label, "modi");
}

/* The pages have one table for each `modi` cell, in the cells' order, whatever their numbers. */
static bool pair_tables(const struct drawing *drawing, cusass_role role,
                        struct drawn_choice *choices, size_t count) {
  size_t next = 0;
  for (unsigned i = 0; i <= drawing->table_count; i++) {
    while (next < count && !is_modi(choices[next].cell))
      next++;
    if (i == drawing->table_count)
      break;
    const struct drawn_table *table = &drawing->tables[i];
    struct span tail = table->tail;
    if (table->role == CUSASS_TABLE_FLAGS)
      return FAIL(table->heading.where, "a published page has no tables of flags");
    if (table->role != role)
      continue;
    if (next == count)
      return FAIL(table->heading.where, "the grid has no `modi` cell for this table");
    if (!expect_end(&tail) ||
        (table->rows.count && !check_table_width(table, cell_bits(choices[next].cell))))
      return false;
    for (size_t k = 0; k < table->rows.count; k++) {
      cusass_row row;
      if (!names_illegal_value(table->rows.items[k].text) &&
          !read_row_text(table->rows.items[k].text, &row))
        return false;
    }
    choices[next++].table = table;
  }
  return next == count ||
         FAIL(choices[next].cell->label.where, "`%.*s` has no table below the grid",
              QUOTED(choices[next].cell->label));
}

/* A row that was cut after a label looks like a long field, since trailing cells are left out. */
static bool check_registers(const struct inference *inference) {
  enum { WIDEST_DRAWN_REGISTER = 10 };
  for (unsigned i = 0; i < inference->operand_count; i++) {
    const struct drawn_operand *leaf = &inference->operands[i];
    if (cusass_is_register(
            cusass_part_kind(inference->form->slots[leaf->operand].kind, leaf->part)) &&
        word_count(leaf->drawn) > WIDEST_DRAWN_REGISTER)
      return FAIL(leaf->where, "the grid is cut short: operand %u is a register, not %u bits wide",
                  i, word_count(leaf->drawn));
  }
  return true;
}

bool read_labels(struct inference *inference) {
  const struct drawing *drawing = inference->drawing;
  if (!list_operands(inference))
    return false;
  for (unsigned i = 0; i < drawing->cell_count; i++) {
    if (!read_label(inference, &drawing->cells[i]))
      return false;
  }
  unsigned needed =
      1U << COMMON_STALL | 1U << COMMON_YIELD | 1U << COMMON_WAIT | 1U << COMMON_FIELDS;
  if (needed & ~inference->common_fields)
    return FAIL(drawing->halves[1].where,
                "the grid is cut short: it needs stall, y, b-mask and reuse");
  for (unsigned i = 0; i < drawing->table_count; i++) {
    const struct drawn_table *table = &drawing->tables[i];
    if (table->role == CUSASS_TABLE_TEXT && table->number >= inference->operand_count)
      return FAIL(table->heading.where, "unknown operand %u: the signature has %u", table->number,
                  inference->operand_count);
  }
  return check_registers(inference) &&
         pair_tables(drawing, CUSASS_TABLE_MODIFIER, inference->modifiers.items,
                     inference->modifiers.count) &&
         pair_tables(drawing, CUSASS_TABLE_TEXT, inference->suffixes.items,
                     inference->suffixes.count);
}
