/* Every kernel's rows start at address 0, and only a relocation tells whose they are. So libdw gets
 * a copy of the table in which each address holds its section's index in the upper half. */
#include "cusass_lines.h"
#include "lib/base/buffer.h"
#include "lib/base/report.h"
#include "lib/base/span.h"
#include "relocations.h"

#include <elfutils/libdw.h>
#include <inttypes.h>
#include <stdlib.h>

/* Longer chains of calls are cut, so that a damaged table cannot make the text quadratic. */
enum { MAX_INLINING = 256 };

struct line_row {
  uint64_t address;
  const cusass_source *source; /* NULL after the end of a sequence */
  size_t order;
};

struct cusass_lines {
  const cusass_cubin *cubin;
  Elf *elf;
  Dwarf *dwarf; /* It owns the names. */
  cusass_buffer table;
  ARRAY(cusass_source *) sources; /* an array for each unit of the table */
  ARRAY(struct line_row) rows;    /* by address */
};

static const char DAMAGED[] = "the line table is damaged";
static const char NO_MEMORY[] = "out of memory";

/* The functions that return a string give the cause of a failure, or NULL. */

/* Besides addresses, the table has 32-bit offsets into .debug_str. */
static const char *relocate(cusass_lines *lines, const struct cubin_section *relocations) {
  enum { R_CUDA_32 = 1, R_CUDA_64 = 2, R_CUDA_G32 = 3, R_CUDA_G64 = 4 };
  cusass_span table = buffer_span(&lines->table);
  for (size_t i = 0; i < relocation_count(relocations); i++) {
    struct relocation entry = relocation_at(relocations, i);
    struct cubin_symbol symbol = symbol_at(lines->cubin, entry.symbol);
    unsigned size = entry.type == R_CUDA_64 || entry.type == R_CUDA_G64   ? 8
                    : entry.type == R_CUDA_32 || entry.type == R_CUDA_G32 ? 4
                                                                          : 0;
    if (!span_holds(table, entry.offset, size))
      return DAMAGED;
    uint64_t addend = relocations->type == SHT_RELA ? (uint64_t)entry.addend
                                                    : span_number(table, entry.offset, size);
    store_number(lines->table.data + entry.offset,
                 ((uint64_t)symbol.section << 32) + symbol.value + addend, size);
  }
  return NULL;
}

static const char *swap_in_table(cusass_lines *lines, size_t table) {
  const cusass_cubin *cubin = lines->cubin;
  elf_version(EV_CURRENT);
  /* libelf only reads through this pointer. */
  lines->elf = elf_memory((char *)cubin->bytes.data, cubin->bytes.size);
  Elf_Data *data = elf_getdata(elf_getscn(lines->elf, table), NULL);
  if (!data || !data->d_buf)
    return DAMAGED;
  buffer_add(&lines->table, data->d_buf, data->d_size);
  const char *fault = lines->table.failed ? NO_MEMORY : NULL;
  for (size_t i = 1; !fault && i < cubin->section_count; i++) {
    const struct cubin_section *section = &cubin->sections[i];
    if ((section->type == SHT_REL || section->type == SHT_RELA) && section->info == table)
      fault = relocate(lines, section);
  }
  data->d_buf = lines->table.data;
  return fault;
}

/* An inlined row names the row of its call by a number that counts from the start of its sequence.
 * libdw counts from the start of the unit, so this gets the number back. It is 0 for no call. */
static size_t call_number(Dwarf_Lines *unit, Dwarf_Line *line) {
  const char *call = (const char *)dwarf_linecontext(unit, line);
  const char *first = (const char *)dwarf_onesrcline(unit, 0);
  const char *second = call ? (const char *)dwarf_onesrcline(unit, 1) : NULL;
  return second ? 1 + (size_t)((call - first) / (second - first)) : 0;
}

static const char *add_unit(cusass_lines *lines, Dwarf_Lines *unit, size_t count) {
  cusass_source *sources = calloc(count + 1, sizeof *sources);
  if (!sources || !APPEND(lines->sources, sources)) {
    free(sources);
    return NO_MEMORY;
  }
  if (!RESERVE(lines->rows, lines->rows.count + count))
    return NO_MEMORY;
  size_t start = 0; /* of the sequence */
  for (size_t i = 0; i < count; i++) {
    Dwarf_Line *line = dwarf_onesrcline(unit, i);
    Dwarf_Addr address = 0;
    int number = 0;
    bool ends = false;
    if (dwarf_lineaddr(line, &address) || dwarf_lineno(line, &number) ||
        dwarf_lineendsequence(line, &ends))
      return DAMAGED;
    const char *file = dwarf_linesrc(line, NULL, NULL);
    sources[i] = (cusass_source){.file = file ? file : "?", .line = (uint32_t)number};
    if (i && lines->rows.items[lines->rows.count - 1].address >> 32 != address >> 32)
      start = i;
    size_t call = call_number(unit, line);
    if (call && call <= i - start) {
      sources[i].function = dwarf_linefunctionname(lines->dwarf, line);
      sources[i].inlined_at = &sources[start + call - 1];
    }
    start = ends ? i + 1 : start;
    size_t order = lines->rows.count++;
    lines->rows.items[order] = (struct line_row){address, ends ? NULL : &sources[i], order};
  }
  return NULL;
}

/* Of the rows at one address, the last counts. The end of a sequence gives way to any other. */
static int compare_rows(const void *left, const void *right) {
  const struct line_row *a = left;
  const struct line_row *b = right;
  if (a->address != b->address)
    return a->address < b->address ? -1 : 1;
  if (!a->source != !b->source)
    return a->source ? 1 : -1;
  return (a->order > b->order) - (a->order < b->order);
}

static bool same_source(const cusass_source *a, const cusass_source *b) {
  for (unsigned depth = 0; a && b && a != b && depth < MAX_INLINING; depth++) {
    if (a->line != b->line || (a->file != b->file && strcmp(a->file, b->file) != 0))
      return false;
    a = a->inlined_at;
    b = b->inlined_at;
  }
  return a == b;
}

/* Keeps only the rows at which the position changes. */
static void order_rows(cusass_lines *lines) {
  struct line_row *rows = lines->rows.items;
  bool sorted = true;
  for (size_t i = 1; sorted && i < lines->rows.count; i++)
    sorted = compare_rows(&rows[i - 1], &rows[i]) < 0;
  if (!sorted)
    qsort(rows, lines->rows.count, sizeof *rows, compare_rows);
  size_t kept = 0;
  for (size_t i = 0; i < lines->rows.count; i++) {
    bool is_last = i + 1 == lines->rows.count || rows[i + 1].address != rows[i].address;
    if (is_last && !(kept && rows[kept - 1].address >> 32 == rows[i].address >> 32 &&
                     same_source(rows[kept - 1].source, rows[i].source)))
      rows[kept++] = rows[i];
  }
  lines->rows.count = kept;
}

static const char *read_table(cusass_lines *lines) {
  size_t table = 1;
  while (table < lines->cubin->section_count &&
         strcmp(lines->cubin->sections[table].name, ".debug_line") != 0)
    table++;
  if (table >= lines->cubin->section_count || !section_bytes(lines->cubin, table).size)
    return NULL;
  const char *fault = swap_in_table(lines, table);
  if (!fault && !(lines->dwarf = dwarf_begin_elf(lines->elf, DWARF_C_READ, NULL)))
    fault = DAMAGED;
  Dwarf_CU *unit = NULL;
  for (Dwarf_Off offset = 0; !fault;) {
    Dwarf_Lines *rows = NULL;
    size_t count = 0;
    int status = dwarf_next_lines(lines->dwarf, offset, &offset, &unit, NULL, NULL, &rows, &count);
    if (status > 0)
      break;
    fault = status ? DAMAGED : add_unit(lines, rows, count);
  }
  order_rows(lines);
  return fault;
}

cusass_lines *cusass_lines_read(const cusass_cubin *cubin, cusass_report *report) {
  cusass_lines *lines = calloc(1, sizeof *lines);
  if (lines)
    lines->cubin = cubin;
  const char *fault = lines ? read_table(lines) : NO_MEMORY;
  if (!fault)
    return lines;
  (void)REPORT_ERROR(report, cubin_location(cubin, NULL), "%s", fault);
  cusass_lines_free(lines);
  return NULL;
}

void cusass_lines_free(cusass_lines *lines) {
  if (!lines)
    return;
  for (size_t i = 0; i < lines->sources.count; i++)
    free(lines->sources.items[i]);
  free((void *)lines->sources.items);
  free(lines->rows.items);
  dwarf_end(lines->dwarf);
  elf_end(lines->elf);
  cusass_buffer_free(&lines->table);
  free(lines);
}

bool cusass_lines_any(const cusass_lines *lines) {
  return lines->rows.count > 0;
}

const cusass_source *cusass_lines_find(const cusass_lines *lines, size_t index, uint64_t address) {
  uint64_t section = cusass_cubin_section(lines->cubin, index);
  uint64_t wanted = (section << 32) + address;
  size_t low = 0;
  for (size_t high = lines->rows.count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (lines->rows.items[middle].address <= wanted)
      low = middle + 1;
    else
      high = middle;
  }
  const struct line_row *row = low ? &lines->rows.items[low - 1] : NULL;
  return row && row->address >> 32 == section ? row->source : NULL;
}

void cusass_print_source(const cusass_source *source, cusass_buffer *out) {
  for (unsigned depth = 0; source && depth < MAX_INLINING; depth++, source = source->inlined_at)
    buffer_print(out, "%s%s:%" PRIu32, depth ? ", inlined at " : "", source->file, source->line);
}
