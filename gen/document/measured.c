#include "measured.h"

#include "gen/model/spelling.h"
#include "grid.h"
#include "remarks.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The bits that the grid gives to each field and table. */
struct claims {
  cusass_word parts[CUSASS_MAX_OPERANDS][CUSASS_PARTS];
  cusass_word tables[MAX_TABLES]; /* in the drawing's order */
};

static bool expect_operand_index(struct span *span, const struct form *form, unsigned *operand) {
  cusass_location where = span->where;
  if (!expect_number(span, UINT8_MAX, operand))
    return false;
  return *operand < form->slot_count ||
         FAIL(where, "unknown operand %u: the signature has %u", *operand, form->slot_count);
}

bool expect_operand(struct span *span, const struct form *form, unsigned *operand, unsigned *part) {
  if (!expect_operand_index(span, form, operand))
    return false;
  const cusass_slot *slot = &form->slots[*operand];
  *part = kind_is_scalar(slot->kind) ? scalar_part(slot->kind) : CUSASS_PARTS;
  if (!take(span, "."))
    return true;
  struct span name = *span;
  *part = take_one_of(span, part_names, CUSASS_PARTS);
  return (*part < CUSASS_PARTS && slot_has(slot, *part)) ||
         FAIL(name.where, "operand %u has no part `%.*s`", *operand, QUOTED(name));
}

bool expect_field(struct span *span, const struct form *form, unsigned *operand, unsigned *part) {
  if (!expect_operand(span, form, operand, part))
    return false;
  if (form->slots[*operand].kind == CUSASS_NAME)
    return FAIL(span->where, "operand %u is a name: label its bits `text %u`", *operand, *operand);
  return *part < CUSASS_PARTS || expected(span, ".outer, .reg, .ureg or .value");
}

uint8_t take_flags(struct span *span) {
  unsigned flags = 0;
  for (unsigned flag = 0; (flag = take_one_of(span, flag_names, CUSASS_FLAGS)) < CUSASS_FLAGS;)
    flags |= 1U << flag;
  return (uint8_t)flags;
}

static bool claim_table(struct span *label, const struct drawing *drawing, unsigned role,
                        cusass_word bits, struct claims *claims) {
  unsigned number = 0;
  if (!expect_number(label, UINT8_MAX, &number))
    return false;
  for (unsigned i = 0; i < drawing->table_count; i++) {
    if (drawing->tables[i].role == role && drawing->tables[i].number == number) {
      claims->tables[i] = word_or(claims->tables[i], bits);
      return true;
    }
  }
  return FAIL(label->where, "`%s %u` has no table below the grid", role_names[role], number);
}

static bool claim_flag(struct span *label, const struct cell *cell, unsigned flag,
                       struct form *form) {
  unsigned operand = 0;
  if (!expect_operand_index(label, form, &operand))
    return false;
  uint8_t *bit = &form->slots[operand].flag_bits[flag];
  if (cell->width != 1 || *bit || !cell->start)
    return FAIL(cell->label.where, "`%s %u` must be one bit, above bit 0", flag_names[flag],
                operand);
  *bit = (uint8_t)cell->start;
  return true;
}

static bool claim(struct span *label, const struct cell *cell, const struct drawing *drawing,
                  struct form *form, struct claims *claims) {
  cusass_word bits = cell_bits(cell);
  if (take(label, "operand")) {
    unsigned operand = 0;
    unsigned part = 0;
    if (!expect_field(label, form, &operand, &part))
      return false;
    claims->parts[operand][part] = word_or(claims->parts[operand][part], bits);
    return true;
  }
  bool usually_set = take(label, "(1)");
  if (usually_set || take(label, "(0)")) {
    form->unprinted.mask = word_or(form->unprinted.mask, bits);
    if (usually_set)
      form->unprinted.value = word_or(form->unprinted.value, bits);
    return true;
  }
  unsigned found = take_one_of(label, common_field_names, COMMON_FIELDS);
  if (found < COMMON_FIELDS) {
    if (found == COMMON_GUARD || found == COMMON_UNIFORM_GUARD)
      form->guard = found == COMMON_GUARD ? CUSASS_P : CUSASS_UP;
    return check_common_field(cell, found);
  }
  found = take_one_of(label, role_names, ROLES);
  if (found < ROLES)
    return claim_table(label, drawing, found, bits, claims);
  found = take_one_of(label, flag_names, CUSASS_FLAGS);
  if (found < CUSASS_FLAGS)
    return claim_flag(label, cell, found, form);
  return FAIL(label->where, "unknown label `%.*s` at bit %u", QUOTED(cell->label), cell->start);
}

static bool read_labels(const struct drawing *drawing, struct form *form, struct claims *claims) {
  for (const struct cell *cell = drawing->cells; cell < drawing->cells + drawing->cell_count;
       cell++) {
    struct span label = cell->label;
    do {
      if (!claim(&label, cell, drawing, form, claims))
        return false;
    } while (take(&label, "&"));
    if (!expect_end(&label))
      return false;
  }
  for (unsigned i = 0; i < form->slot_count; i++) {
    for (unsigned part = 0; part < CUSASS_PARTS; part++) {
      if (!field_place(&form->slots[i].parts[part], claims->parts[i][part]))
        return FAIL(drawing->operands[i].where,
                    "a field of operand %u is past the limit of 64 bits in %d pieces", i,
                    CUSASS_FIELD_PIECES);
    }
  }
  return true;
}

static bool add_row(struct table *table, struct drawn_row drawn) {
  cusass_row row = {.value = (uint16_t)drawn.value};
  if (names_illegal_value(drawn.text))
    return true;
  if (table->role == CUSASS_TABLE_FLAGS) {
    row.flags = take_flags(&drawn.text);
    if (!at_end(&drawn.text))
      return expected(&drawn.text, "cNEG, cABS, cNOT, cINV or reuse");
  } else if (!read_row_text(drawn.text, &row)) {
    return false;
  }
  PUSH(table->rows, row);
  return true;
}

/* `as in FORM, Modifier Group 2` */
static bool copy_table(struct span tail, const struct document *earlier, struct table *table) {
  struct span name = take_word(&tail);
  cusass_role role = CUSASS_TABLE_MODIFIER;
  unsigned number = 0;
  if (!expect(&tail, ",") || !expect_heading(&tail, &role, &number) || !expect_end(&tail))
    return false;
  const struct table *original = NULL;
  for (size_t i = 0; i < earlier->forms.count && !original; i++) {
    const struct form *form = &earlier->forms.items[i];
    if (!span_is(name, form->name))
      continue;
    if (role != CUSASS_TABLE_MODIFIER)
      original = operand_table(form, role, number);
    else if (number && number <= modifier_table_count(form))
      original = &form->tables.items[number - 1];
  }
  if (!original)
    return FAIL(name.where, "no form `%.*s` above has that table", QUOTED(name));
  if (original->role != table->role || word_count(original->bits) != word_count(table->bits))
    return FAIL(name.where, "that table is of another kind or width");
  table->rows.count = table->rows.capacity = original->rows.count;
  table->rows.items = allocate(table->rows.count, sizeof(cusass_row));
  memcpy(table->rows.items, original->rows.items, table->rows.count * sizeof(cusass_row));
  return true;
}

static bool read_name(struct span name, char out[FIELD_NAME_SIZE]) {
  if (!is_identifier(name) || !isalpha((unsigned char)name.text[0]) ||
      !span_copy(name, out, FIELD_NAME_SIZE))
    return FAIL(name.where, "a name is a letter and up to %d more letters, digits and `_`",
                FIELD_NAME_SIZE - 2);
  for (; *out; out++)
    *out = (char)tolower(*out);
  return true;
}

static bool fill_table(const struct drawn_table *drawn, const struct document *earlier,
                       struct table *table) {
  struct span tail = drawn->tail;
  if (table->role == CUSASS_TABLE_MODIFIER && take(&tail, "(") &&
      !(read_name(take_word(&tail), table->name) && expect(&tail, ")")))
    return false;
  if (!drawn->rows.count && take(&tail, "as in"))
    return copy_table(tail, earlier, table);
  if (!check_table_width(drawn, table->bits))
    return false;
  if (!drawn->rows.count && take(&tail, ":"))
    return add_row(table, (struct drawn_row){span_trimmed(tail), 0});
  for (size_t i = 0; i < drawn->rows.count; i++) {
    if (!add_row(table, drawn->rows.items[i]))
      return false;
  }
  return expect_end(&tail);
}

static bool add_table(const struct drawn_table *drawn, cusass_word bits,
                      const struct document *earlier, struct form *form) {
  bool of_operand = drawn->role != CUSASS_TABLE_MODIFIER;
  cusass_location where = drawn->heading.where;
  if (of_operand && drawn->number >= form->slot_count)
    return FAIL(where, "unknown operand %u: the signature has %u", drawn->number, form->slot_count);
  if (!of_operand && drawn->number != form->tables.count + 1)
    return FAIL(where, "expected Modifier Group %zu: the groups count from 1, in print order",
                form->tables.count + 1);
  PUSH(
      form->tables,
      (struct table){.role = drawn->role, .operand = of_operand ? drawn->number : 0, .bits = bits});
  struct table *table = &form->tables.items[form->tables.count - 1];
  return fill_table(drawn, earlier, table) &&
         (table->rows.count || FAIL(where, "the table has no legal row"));
}

static bool check_head(const struct drawing *drawing, const struct form *form) {
  cusass_buffer head = {0};
  say_head(&head, form);
  bool same = span_is(drawing->head, head.data);
  if (!same && head.size < drawing->head.length &&
      !memcmp(head.data, drawing->head.text, head.size))
    report(drawing->last_line,
           "the form is cut short here: no group gives the `%.*s` of its signature, on line %zu",
           (int)(drawing->head.length - head.size), drawing->head.text + head.size,
           drawing->head.where.line);
  else if (!same)
    report(drawing->head.where, "the signature has %.*s, but the groups without bits give %s",
           QUOTED(drawing->head), head.data);
  free(head.data);
  return same;
}

bool read_measured(const struct drawing *drawing, const struct document *earlier,
                   struct form *form) {
  for (unsigned i = 0; i < form->slot_count; i++) {
    if (form->slots[i].kind == CUSASS_NONE)
      return FAIL(drawing->operands[i].where, "unknown operand kind `%.*s`",
                  QUOTED(drawing->operands[i]));
    if (drawing->names[i].length && !read_name(drawing->names[i], form->operand_names[i]))
      return false;
  }
  if (!is_identifier(drawing->key) || !span_copy(drawing->key, form->name, NAME_SIZE))
    return FAIL(drawing->key.where, "the key must be a C identifier of at most %d characters",
                NAME_SIZE - 1);
  struct claims claims = {0};
  if (!read_labels(drawing, form, &claims))
    return false;
  for (unsigned pass = 0; pass < 2; pass++) {
    for (unsigned i = 0; i < drawing->table_count; i++) {
      const struct drawn_table *drawn = &drawing->tables[i];
      if ((drawn->role != CUSASS_TABLE_MODIFIER) == pass &&
          !add_table(drawn, claims.tables[i], earlier, form))
        return false;
    }
  }
  return read_remarks(drawing, form) && check_head(drawing, form);
}
