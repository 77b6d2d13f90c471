/* Rewriting DWARF's line tables. Each instruction keeps the rows that held for it, and a new one
 * takes those of the instruction before it. A row that follows the same row at the same distance
 * keeps its bytes; the others are encoded as ptxas would. */
#include "lib/base/buffer.h"
#include "lib/base/span.h"
#include "rewrite.h"

#include <stdlib.h>

enum {
  LINE_EXTENDED,
  LINE_COPY,
  LINE_ADVANCE_PC,
  LINE_ADVANCE_LINE,
  LINE_SET_FILE,
  LINE_SET_COLUMN,
  LINE_NEGATE_STATEMENT
};

/* Extended opcodes. NVIDIA's gives the row of the call that was inlined, and the callee's name. */
enum { LINE_END_SEQUENCE = 1, LINE_SET_ADDRESS = 2, LINE_INLINED_CALL = 0x90 };

enum { SET_ADDRESS_BYTES = 11, ADDRESS_BYTES = 8, MOST_GROWTH = 64 };

struct row {
  uint64_t offset, file, line, column, caller, function; /* `caller` counts rows from 1 */
  bool flipped;                                          /* whether it starts a statement */
  cusass_span bytes;
  uint64_t number; /* of its latest copy in the output, or 0 */
};

struct line_rewrite {
  struct rewrite *rewrite;
  cusass_span in;
  cusass_buffer out;
  ARRAY(struct code_reference) references; /* by rising offset */
  size_t next_reference;
  uint64_t copied; /* how much of the input is dealt with */
  /* From the unit's header. */
  unsigned line_range, opcode_base;
  int line_base;
  cusass_span operand_counts;
  /* The sequence at hand; its last row is its end. */
  ARRAY(struct row) rows;
  bool is_understood;
  struct row state;    /* of the output, with `caller` in the output's numbers */
  size_t previous_row; /* 1 + the index of the row that was put last */
};

/* ---- Reading a sequence --------------------------------------------------------------------- */

/* Applies a standard or special opcode, and tells whether it makes a row. */
static bool apply_opcode(struct line_rewrite *lines, cusass_span unit, uint64_t *at,
                         unsigned opcode, struct row *row) {
  if (opcode >= lines->opcode_base) {
    row->offset += (opcode - lines->opcode_base) / lines->line_range;
    row->line +=
        (uint64_t)(lines->line_base + (int)((opcode - lines->opcode_base) % lines->line_range));
    return true;
  }
  if (opcode == LINE_ADVANCE_PC)
    row->offset += read_leb128(unit, at, false);
  else if (opcode == LINE_ADVANCE_LINE)
    row->line += read_leb128(unit, at, true);
  else if (opcode == LINE_SET_FILE)
    row->file = read_leb128(unit, at, false);
  else if (opcode == LINE_SET_COLUMN)
    row->column = read_leb128(unit, at, false);
  else if (opcode == LINE_NEGATE_STATEMENT)
    row->flipped = !row->flipped;
  else if (opcode != LINE_COPY) {
    lines->is_understood = false;
    for (uint64_t i = span_number(lines->operand_counts, opcode - 1, 1); i && *at < unit.size; i--)
      read_leb128(unit, at, false);
  }
  return opcode == LINE_COPY;
}

/* Reads from `at` to the end of the sequence or of the unit, and returns where that is. The rows'
 * offsets count from the sequence's address. */
static uint64_t read_sequence(struct line_rewrite *lines, cusass_span unit, uint64_t at) {
  struct row row = {.file = 1, .line = 1};
  lines->rows.count = 0;
  lines->is_understood =
      span_number(unit, at, 3) == (LINE_SET_ADDRESS << 16 | (1 + ADDRESS_BYTES) << 8) &&
      span_holds(unit, at, SET_ADDRESS_BYTES);
  at += lines->is_understood ? SET_ADDRESS_BYTES : 0;
  for (uint64_t start = at; at < unit.size;) {
    unsigned opcode = unit.data[at++];
    unsigned extended = 0;
    if (opcode == LINE_EXTENDED) {
      uint64_t length = (uint32_t)read_leb128(unit, &at, false);
      uint64_t operands = at + 1;
      extended = (unsigned)span_number(unit, at, 1);
      at += length;
      if (extended == LINE_INLINED_CALL) {
        row.caller = read_leb128(unit, &operands, false);
        row.function = read_leb128(unit, &operands, false);
      }
      lines->is_understood &= at == operands && row.caller <= lines->rows.count &&
                              (extended == LINE_INLINED_CALL || extended == LINE_END_SEQUENCE);
    }
    if (opcode == LINE_EXTENDED ? extended != LINE_END_SEQUENCE
                                : !apply_opcode(lines, unit, &at, opcode, &row))
      continue;
    row.bytes = span_part(unit, start, at - start);
    start = at;
    lines->is_understood &=
        row.bytes.size && row.offset <= UINT32_MAX &&
        (!lines->rows.count || row.offset >= lines->rows.items[lines->rows.count - 1].offset);
    lines->rewrite->failed |= !APPEND(lines->rows, row);
    if (extended == LINE_END_SEQUENCE)
      return at < unit.size ? at : unit.size;
  }
  lines->is_understood = false;
  return unit.size;
}

/* ---- Writing a sequence --------------------------------------------------------------------- */

/* ptxas writes even unsigned numbers as signed ones, which read the same. */
static void put_leb128(cusass_buffer *out, uint64_t number) {
  for (bool more = true; more;) {
    unsigned byte = number & 0x7f;
    number = number >> 7 | (number >> 63 ? ~(UINT64_MAX >> 7) : 0);
    more = number != (byte & 0x40 ? UINT64_MAX : 0);
    buffer_add_number(out, byte | (unsigned)more << 7, 1);
  }
}

static void put_operation(cusass_buffer *out, unsigned opcode, uint64_t operand) {
  buffer_add_number(out, opcode, 1);
  put_leb128(out, operand);
}

static void encode_row(struct line_rewrite *lines, const struct row *row) {
  cusass_buffer *out = &lines->out;
  const struct row *state = &lines->state;
  if (row->file != state->file)
    put_operation(out, LINE_SET_FILE, row->file);
  if (row->column != state->column)
    put_operation(out, LINE_SET_COLUMN, row->column);
  if (row->flipped != state->flipped)
    buffer_add_number(out, LINE_NEGATE_STATEMENT, 1);
  if (row->caller != state->caller || row->function != state->function) {
    size_t start = out->size;
    buffer_add_number(out, LINE_INLINED_CALL << 16, 3);
    put_leb128(out, row->caller);
    put_leb128(out, row->function);
    if (!out->failed)
      out->data[start + 1] = (char)(out->size - start - 2);
  }
  uint64_t distance = row->offset - state->offset;
  uint64_t advance = row->line - state->line;
  uint64_t above_base = advance - (uint64_t)lines->line_base;
  uint64_t special = lines->opcode_base + above_base + distance * lines->line_range;
  if (distance && advance && above_base < lines->line_range && special <= UINT8_MAX) {
    buffer_add_number(out, special, 1);
    return;
  }
  if (advance || !distance)
    put_operation(out, LINE_ADVANCE_LINE, advance);
  if (distance)
    put_operation(out, LINE_ADVANCE_PC, distance);
  buffer_add_number(out, LINE_COPY, 1);
}

static void put_row(struct line_rewrite *lines, size_t index, uint64_t offset) {
  struct row *old = &lines->rows.items[index];
  const struct row *before = index ? old - 1 : &(struct row){0};
  struct row row = *old;
  row.offset = offset;
  row.caller = old->caller ? lines->rows.items[old->caller - 1].number : 0;
  row.number = old->number = lines->state.number + 1;
  bool is_end = index + 1 == lines->rows.count;
  if (lines->previous_row == index &&
      offset - lines->state.offset == old->offset - before->offset &&
      (is_end || (row.caller == old->caller && lines->state.caller == before->caller))) {
    buffer_add(&lines->out, old->bytes.data, old->bytes.size);
  } else if (!is_end) {
    encode_row(lines, &row);
  } else {
    if (offset != lines->state.offset)
      put_operation(&lines->out, LINE_ADVANCE_PC, offset - lines->state.offset);
    buffer_add_number(&lines->out, LINE_END_SEQUENCE << 16 | 1 << 8, 3);
  }
  lines->state = row;
  lines->previous_row = index + 1;
}

/* A row of inlined code needs its callers' rows before it, the outermost first. */
static void put_row_with_callers(struct line_rewrite *lines, size_t index, uint64_t offset) {
  for (size_t missing = SIZE_MAX; missing != index;) {
    const struct row *rows = lines->rows.items;
    for (missing = index; rows[missing].caller && !rows[rows[missing].caller - 1].number;)
      missing = (size_t)rows[missing].caller - 1;
    put_row(lines, missing, offset);
  }
}

/* 1 + the index of the last row, other than the end, that lies at or before the offset. */
static size_t rows_up_to(const struct line_rewrite *lines, uint64_t offset) {
  size_t low = 0;
  for (size_t high = lines->rows.count - 1; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (lines->rows.items[middle].offset <= offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Puts all the rows at the offset of the row before `end`. */
static void put_rows_at_offset(struct line_rewrite *lines, size_t end, uint64_t offset) {
  size_t first = end;
  while (first && lines->rows.items[first - 1].offset == lines->rows.items[end - 1].offset)
    first--;
  for (; first < end; first++)
    put_row_with_callers(lines, first, offset);
}

static bool put_moved_rows(struct line_rewrite *lines, const struct code_reference *reference) {
  const struct moves *moves = &reference->kernel->replacement->moves;
  size_t end_row = lines->rows.count - 1;
  uint64_t size = lines->rows.items[end_row].offset;
  uint64_t new_start = moved_start(moves, reference->offset);
  uint64_t new_size = moved_end(moves, reference->offset, reference->offset + size) - new_start;
  size_t most_bytes = lines->out.size + MOST_GROWTH * (lines->rows.count + (size_t)moves->count);
  lines->state = (struct row){.file = 1, .line = 1};
  lines->previous_row = 0;
  size_t current = rows_up_to(lines, 0);
  put_rows_at_offset(lines, current, 0);
  for (uint64_t offset = 0; offset < new_size && new_start + offset < offset_of_index(moves->count);
       offset += CUSASS_WORD_BYTES) {
    uint32_t origin = moves->origins[(new_start + offset) / CUSASS_WORD_BYTES];
    uint64_t old_offset = offset_of_index((size_t)origin - 1) - reference->offset;
    size_t wanted = origin && old_offset < size ? rows_up_to(lines, old_offset) : 0;
    if (wanted && wanted != current)
      put_rows_at_offset(lines, current = wanted, offset);
    if (lines->out.size > most_bytes)
      return false;
  }
  if (size && rows_up_to(lines, size - 1) < end_row)
    put_rows_at_offset(lines, end_row, new_size);
  put_row(lines, end_row, new_size);
  return true;
}

/* ---- The section ---------------------------------------------------------------------------- */

/* Copies the input up to `end`, and moves the relocations in that part along. */
static void copy_up_to(struct line_rewrite *lines, uint64_t end) {
  for (; lines->next_reference < lines->references.count; lines->next_reference++) {
    const struct code_reference *reference = &lines->references.items[lines->next_reference];
    if (reference->relocation.offset >= end)
      break;
    bool has_addend = lines->rewrite->cubin->sections[reference->table].type == SECTION_TYPE_RELA;
    cusass_buffer *table = own_section_bytes(lines->rewrite, reference->table);
    if (!table->failed)
      store_number(table->data + reference->index * relocation_size(has_addend),
                   reference->relocation.offset - lines->copied + lines->out.size, ADDRESS_BYTES);
  }
  buffer_add(&lines->out, lines->in.data + lines->copied, (size_t)(end - lines->copied));
  lines->copied = end;
}

/* The first kernel with new offsets that is named from the next relocation up to `end`, or NULL. */
static const struct cubin_kernel *remapped_kernel_before(const struct line_rewrite *lines,
                                                         uint64_t end) {
  for (size_t i = lines->next_reference;
       i < lines->references.count && lines->references.items[i].relocation.offset < end; i++)
    if (lines->references.items[i].kernel)
      return lines->references.items[i].kernel;
  return NULL;
}

static bool leave_stale(const struct line_rewrite *lines, const struct cubin_kernel *kernel) {
  return !kernel || kernel->replacement->allows_stale_debug_info ||
         REPORT_ERROR(lines->rewrite->report, cubin_location(lines->rewrite->cubin, kernel),
                      "code has moved, but its line table is in a form that cannot be rewritten; "
                      "only debuggers and profilers read it, and --stale-debug-info allows that");
}

static bool rewrite_sequence(struct line_rewrite *lines, uint64_t start, uint64_t end) {
  const struct cubin_kernel *kernel = remapped_kernel_before(lines, end);
  if (!kernel || lines->rewrite->failed)
    return true;
  const struct code_reference *reference = &lines->references.items[lines->next_reference];
  bool is_alone =
      lines->next_reference + 1 == lines->references.count || reference[1].relocation.offset >= end;
  if (!lines->is_understood || !is_alone ||
      reference->relocation.offset != start + SET_ADDRESS_BYTES - ADDRESS_BYTES)
    return leave_stale(lines, kernel);
  copy_up_to(lines, start + SET_ADDRESS_BYTES);
  if (lines->out.failed)
    return true;
  move_code_reference(lines->rewrite, reference, lines->out.data + lines->out.size - ADDRESS_BYTES);
  lines->copied = end;
  return put_moved_rows(lines, reference) ||
         REPORT_ERROR(lines->rewrite->report, cubin_location(lines->rewrite->cubin, kernel),
                      "so much code has moved that its line table would be vast");
}

/* Reads a header of versions 2 to 4, and returns where its program starts, or 0. */
static uint64_t read_unit_header(struct line_rewrite *lines, cusass_span unit, uint64_t start) {
  uint64_t version = span_number(unit, start + 4, 2);
  uint64_t at = start + (version < 4 ? 12 : 13);
  uint64_t base = span_number(unit, at, 1);
  lines->line_base = (int)base - (base > INT8_MAX ? UINT8_MAX + 1 : 0);
  lines->line_range = (unsigned)span_number(unit, at + 1, 1);
  lines->opcode_base = (unsigned)span_number(unit, at + 2, 1);
  lines->operand_counts = span_part(unit, at + 3, lines->opcode_base - 1);
  uint64_t program = start + 10 + span_number(unit, start + 6, 4);
  bool counts_bytes = span_number(unit, start + 10, 1) == 1;
  return version >= 2 && version <= 4 && counts_bytes && lines->line_range &&
                 lines->opcode_base > LINE_NEGATE_STATEMENT && program <= unit.size
             ? program
             : 0;
}

static bool rewrite_units(struct line_rewrite *lines) {
  bool done = true;
  while (done && lines->copied < lines->in.size) {
    uint64_t start = lines->copied;
    cusass_span unit = span_part(lines->in, 0, start + 4 + span_number(lines->in, start, 4));
    uint64_t at = read_unit_header(lines, unit, start);
    /* .debug_info holds the offsets of units, so then only the last one may change its length. */
    if (!at || (unit.size < lines->in.size && lines->rewrite->cubin->has_variable_locations)) {
      uint64_t end = unit.size ? unit.size : lines->in.size;
      done = leave_stale(lines, remapped_kernel_before(lines, end));
      copy_up_to(lines, end);
      continue;
    }
    size_t new_start = lines->out.size;
    for (copy_up_to(lines, at); done && at < unit.size; at = lines->copied) {
      uint64_t end = read_sequence(lines, unit, at);
      done = rewrite_sequence(lines, at, end);
      copy_up_to(lines, end);
    }
    if (!lines->out.failed)
      store_number(lines->out.data + new_start, lines->out.size - new_start - 4, 4);
  }
  return done;
}

static int compare_references(const void *left, const void *right) {
  uint64_t a = ((const struct code_reference *)left)->relocation.offset;
  uint64_t b = ((const struct code_reference *)right)->relocation.offset;
  return (a > b) - (a < b);
}

bool rewrite_line_tables(struct rewrite *rewrite, uint32_t section) {
  const cusass_cubin *cubin = rewrite->cubin;
  struct line_rewrite lines = {.rewrite = rewrite, .in = section_bytes(cubin, section)};
  for (uint32_t table = 1; table < cubin->section_count; table++) {
    const struct cubin_section *each = &cubin->sections[table];
    if (each->info != section ||
        (each->type != SECTION_TYPE_REL && each->type != SECTION_TYPE_RELA))
      continue;
    for (uint32_t i = 0; i < relocation_count(each); i++)
      rewrite->failed |= !APPEND(lines.references, code_reference_at(cubin, table, i));
  }
  bool done = true;
  if (lines.references.count && cubin->sections[section].type == SECTION_TYPE_DATA &&
      remapped_kernel_before(&lines, UINT64_MAX)) {
    qsort(lines.references.items, lines.references.count, sizeof *lines.references.items,
          compare_references);
    done = rewrite_units(&lines);
    cusass_buffer_free(&rewrite->copies[section]);
    rewrite->copies[section] = lines.out;
  }
  free(lines.references.items);
  free(lines.rows.items);
  return done;
}
