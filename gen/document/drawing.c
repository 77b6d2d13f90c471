#include "drawing.h"

#include "facts.h"
#include "grid.h"
#include "signature.h"

#include <stdlib.h>
#include <string.h>

bool at_signature(const struct source *source) {
  struct source ahead = *source;
  source_advance(&ahead);
  return ahead.kind == LINE_USES || ahead.kind == LINE_DISTILLED || ahead.kind == LINE_KEY;
}

/* Takes a line `name: value`, and gives the value. */
static bool expect_line(struct source *source, enum line_kind kind, const char *what,
                        struct span *value) {
  if (source->kind != kind)
    return expected(&source->line, what);
  *value = source_advance(source);
  take_until(value, ':');
  at_end(value);
  return true;
}

bool expect_heading(struct span *span, cusass_role *role, unsigned *number) {
  *role = CUSASS_TABLE_MODIFIER;
  if (take(span, "Modifier Group"))
    return expect_number(span, MAX_TABLES, number);
  if (!expect(span, "Operand") || !expect_number(span, UINT8_MAX, number))
    return false;
  *role = take(span, "flags") ? CUSASS_TABLE_FLAGS : CUSASS_TABLE_TEXT;
  return *role == CUSASS_TABLE_FLAGS || take(span, "names") || expect(span, "operand modifiers");
}

static struct drawn_row split_row(struct span line, unsigned *width) {
  struct span digits = take_bytes(&line, binary_length(line));
  unsigned value = 0;
  for (size_t i = 0; i < digits.length; i++)
    value = value << 1 | (digits.text[i] == '1');
  *width = (unsigned)digits.length;
  return (struct drawn_row){span_trimmed(line), value};
}

/* A page that was copied by hand may end with its last table again, without a heading. */
static bool pass_stray_copy(struct source *source, const struct drawn_table *table) {
  struct source ahead = *source;
  for (size_t i = 0; i < table->rows.count; i++) {
    unsigned width = 0;
    struct drawn_row copy = split_row(source_advance(&ahead), &width);
    const struct drawn_row *row = &table->rows.items[i];
    if (width != table->width || copy.value != row->value || copy.text.length != row->text.length ||
        memcmp(copy.text.text, row->text.text, copy.text.length) != 0)
      return false;
  }
  *source = ahead;
  return true;
}

static bool read_rows(struct source *source, bool published, struct drawn_table *table,
                      cusass_report *notes) {
  uint8_t seen[(1 << CUSASS_TABLE_BITS) / 8] = {0};
  while (source->kind == LINE_ROW) {
    cusass_location where = source->line.where;
    unsigned width = 0;
    struct drawn_row row = split_row(source->line, &width);
    if (width > CUSASS_TABLE_BITS)
      return FAIL(where, "the table is wider than the limit of %d bits", CUSASS_TABLE_BITS);
    if (table->rows.count && width != table->width)
      return FAIL(where, "this value has %u bits, but those above it have %u", width, table->width);
    if (seen[row.value / 8] >> row.value % 8 & 1) {
      if (!published || !pass_stray_copy(source, table))
        return FAIL(where, "the table already has this value");
      REPORT_NOTE(notes, where, "passed over a stray copy of the table above");
      return true;
    }
    seen[row.value / 8] |= (uint8_t)(1U << row.value % 8);
    table->width = width;
    PUSH(table->rows, row);
    source_advance(source);
  }
  return true;
}

static bool read_table(struct source *source, struct drawing *drawing, cusass_report *notes) {
  if (drawing->table_count == MAX_TABLES)
    return FAIL(source->line.where, "the form has more than the limit of %d tables", MAX_TABLES);
  struct drawn_table *table = &drawing->tables[drawing->table_count++];
  table->tail = table->heading = source_advance(source);
  if (!expect_heading(&table->tail, &table->role, &table->number))
    return false;
  for (const struct drawn_table *other = drawing->tables; other < table; other++) {
    if (other->role == table->role && other->number == table->number)
      return FAIL(table->heading.where, "the form already has this table, on line %zu",
                  other->heading.where.line);
  }
  return read_rows(source, !drawing->format, table, notes);
}

static bool keep_line(struct source *source, struct drawing *drawing) {
  if (drawing->uses.count + drawing->remarks.count == MAX_FORM_REMARKS)
    return FAIL(source->line.where, "the form has more than the limit of %d plain lines",
                MAX_FORM_REMARKS);
  if (source->kind == LINE_USES)
    PUSH(drawing->uses, source_advance(source));
  else
    PUSH(drawing->remarks, source_advance(source));
  return true;
}

bool read_drawing(struct source *source, unsigned format, struct drawing *drawing,
                  cusass_report *notes) {
  *drawing = (struct drawing){.format = format};
  if (source->kind != LINE_OTHER)
    return expected(&source->line, "a form's signature line");
  drawing->signature = source_advance(source);
  if (!read_signature(drawing))
    return false;
  while (source->kind == LINE_USES) {
    if (!keep_line(source, drawing))
      return false;
  }
  if (!expect_line(source, LINE_DISTILLED, "a `distilled:` line", &drawing->distilled) ||
      !expect_line(source, LINE_KEY, "a `key:` line", &drawing->key) || !read_grid(source, drawing))
    return false;
  while (source->kind == LINE_REMARK || source->kind == LINE_HEADING) {
    if (!(source->kind == LINE_REMARK ? keep_line(source, drawing)
                                      : read_table(source, drawing, notes)))
      return false;
  }
  if (source->kind == LINE_ROW)
    return FAIL(source->line.where, "this row has no table heading above it");
  drawing->last_line = source->previous;
  /* Otherwise the form would be blamed for what this line cut off. */
  struct span line = source->line;
  struct span head = take_word(&line);
  if (source->kind == LINE_OTHER && !at_signature(source) && !is_mnemonic(take_until(&head, '.')))
    return expected(&source->line, "a row of a table, a heading or the next form's signature");
  return true;
}

void drawing_free(struct drawing *drawing) {
  free(drawing->uses.items);
  free(drawing->remarks.items);
  for (unsigned i = 0; i < drawing->table_count; i++)
    free(drawing->tables[i].rows.items);
}

struct form blank_form(const struct drawing *drawing) {
  struct form form = {.where = drawing->signature.where,
                      .fixed = drawing->constants,
                      .evidence = EVIDENCE_NONE,
                      .slot_count = drawing->slot_count};
  memcpy(form.mnemonic, drawing->mnemonic, MNEMONIC_SIZE);
  memcpy(form.slots, drawing->slots, sizeof form.slots);
  for (unsigned reuse = 0; reuse < REUSE_SETTINGS; reuse++)
    form.schedules[reuse] = GENERAL_SCHEDULE;
  return form;
}

cusass_buffer scope_name(const struct drawing *drawing, struct span head) {
  cusass_buffer name = {0};
  say_bytes(&name, head.text, head.length);
  say(&name, "(");
  for (unsigned i = 0; i < drawing->slot_count; i++)
    say(&name, "%s%.*s", i ? "," : "", QUOTED(drawing->operands[i]));
  say(&name, ")");
  return name;
}

bool scope_matches(struct span patterns, const cusass_buffer *name) {
  const size_t lengths[] = {strcspn(name->data, ".("), strcspn(name->data, "("), name->size};
  for (size_t i = 0; i < COUNT_OF(lengths); i++) {
    if (list_matches(patterns, (struct span){name->data, lengths[i], {0}}))
      return true;
  }
  return false;
}

bool check_table_width(const struct drawn_table *table, cusass_word bits) {
  if (table->width == word_count(bits))
    return true;
  if (!table->rows.count)
    return FAIL(table->heading.where, "the table is cut short: it has no rows");
  return FAIL(table->heading.where, "the table's values have %u bits, but the grid gives it %u",
              table->width, word_count(bits));
}

bool read_row_text(struct span text, cusass_row *row) {
  struct span body = text;
  size_t dot = text.length > 1 && text.text[0] != '.' && text.text[text.length - 1] == '.';
  body.length -= dot;
  if (!is_row_text(body))
    return FAIL(text.where, "`%.*s` is no modifier or name: use letters, digits and _ . { } ,",
                QUOTED(text));
  row->text[0] = '.';
  row->length = (uint8_t)text.length;
  return span_copy(body, row->text + dot, sizeof row->text - dot) ||
         FAIL(text.where, "the text is longer than the limit of %zu bytes", sizeof row->text - 1);
}
