#include "grid.h"

#include "slips.h"

#include <string.h>

/* A ruler shows each bit's index modulo 8. Spreadsheets drop a column that holds nothing but 0, and
 * only a column whose ruler shows 0 can be one. */
static bool read_ruler(struct source *source, struct ruler *ruler) {
  if (source->kind == LINE_SPACED_RULER)
    return FAIL(source->line.where, "the grid's tabs became spaces, so its empty cells are lost; "
                                    "save the page as HTML, or copy it with its tabs");
  if (source->kind != LINE_RULER)
    return expected(&source->line, "a ruler of the grid");
  struct span line = source_advance(source);
  unsigned bit = 0;
  for (*ruler = (struct ruler){0}; line.length; bit++) {
    struct span cell = take_until(&line, '\t');
    bit += bit % 8 == 0 && span_is(cell, "1");
    if (bit >= ROW_BITS)
      return FAIL(cell.where, "the ruler goes on past %d bits", ROW_BITS);
    if (cell.length != 1 || cell.text[0] != (char)('0' + bit % 8))
      return FAIL(cell.where, "broken ruler: expected %u, found `%.*s`", bit % 8, QUOTED(cell));
    ruler->bits[ruler->count++] = (uint8_t)bit;
  }
  return bit == ROW_BITS || FAIL(line.where, "the ruler ends after %u of %d bits", bit, ROW_BITS);
}

/* Takes off the row's last cell if it is `end`, which must then stand right after bit 63's. */
static bool take_row_end(struct span *line, unsigned half, struct drawing *drawing) {
  const struct ruler *ruler = &drawing->ruler;
  bool *closed = &drawing->closed[half];
  struct span last = *line;
  unsigned cells = 0;
  for (; memchr(last.text, '\t', last.length); cells++)
    take_until(&last, '\t');
  size_t length = (size_t)(last.text - line->text);
  *closed = take(&last, "end") && at_end(&last);
  if (!*closed)
    return drawing->format < FORMAT_WITH_ROW_ENDS ||
           FAIL(last.where, "the row is cut short, or has lost a tab: its last cell must be `end`");
  line->length = length;
  if (!half && !check_tabs(drawing, *line, cells == ruler->count))
    return false;
  return cells == ruler->count ||
         FAIL(line->where, "the row has %u cells before `end`, not %u: a tab is %s", cells,
              ruler->count, cells < ruler->count ? "missing" : "extra");
}

static bool read_cells(struct span line, const struct ruler *ruler, unsigned first,
                       struct drawing *drawing) {
  cusass_word labelled = {0, 0};
  struct cell *open = NULL;
  for (unsigned column = 0; column < ruler->count; column++) {
    unsigned bit = first + ruler->bits[column];
    bool cut = !line.length;
    struct span label = take_until(&line, '\t');
    if (label.length == 1 && binary_length(label)) {
      open = NULL;
      if (label.text[0] == '1')
        drawing->constants.value = word_or(drawing->constants.value, word_bit(bit));
      continue;
    }
    if (label.length) {
      open = &drawing->cells[drawing->cell_count++];
      *open = (struct cell){label, bit, 0};
    }
    if (!open || open->start + open->width != bit)
      return FAIL(label.where, cut ? "the grid is cut short at bit %u" : "bit %u has no label",
                  bit);
    open->width++;
    labelled = word_or(labelled, word_bit(bit));
  }
  if (line.length)
    return FAIL(line.where, "the row has more cells than its ruler");
  cusass_word half = {first ? 0 : UINT64_MAX, first ? UINT64_MAX : 0};
  drawing->constants.mask = word_or(drawing->constants.mask, word_without(half, labelled));
  return true;
}

bool read_grid(struct source *source, struct drawing *drawing) {
  struct ruler rulers[2] = {{0}};
  for (unsigned half = 0; half < 2; half++) {
    cusass_location where = source->line.where;
    if (!read_ruler(source, &rulers[half]))
      return false;
    if (half && memcmp(rulers[0].bits, rulers[1].bits, ROW_BITS) != 0)
      return FAIL(where, "broken ruler: its columns differ from those of the ruler above");
    drawing->ruler = rulers[0];
    drawing->halves[half] = source->line;
    if (source->kind == LINE_END || source->kind == LINE_HEADING)
      return FAIL(source->line.where, "the grid is cut short: a ruler has no cells below it");
    struct span cells = source_advance(source);
    if (!take_row_end(&cells, half, drawing) ||
        !read_cells(cells, &rulers[half], half * ROW_BITS, drawing))
      return false;
  }
  return true;
}

bool check_common_field(const struct cell *cell, enum common_field common) {
  cusass_word bits = common_field_bits(common);
  if (word_equal(bits, cell_bits(cell)))
    return true;
  unsigned first = word_next(bits, 0);
  return FAIL(cell->label.where, "`%.*s` covers bits %u-%u, not %u-%u: the row is cut or shifted",
              QUOTED(cell->label), cell->start, cell->start + cell->width - 1, first,
              first + word_count(bits) - 1);
}
