/* Every kernel's rows start at address 0, and only a relocation tells whose they are. So libdw gets
 * a copy of the table in which each address holds its section's index in the upper half. */
#include "cusass_lines.h"
#include "lib/base/buffer.h"
#include "lib/base/report.h"
#include "lib/base/span.h"

#include <elfutils/libdw.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdlib.h>

/* A damaged table can chain its calls in a ring. */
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

static Elf_Scn *find_line_section(Elf *elf) {
  size_t names = 0;
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    const char *name = gelf_getshdr(section, &header) && !elf_getshdrstrndx(elf, &names)
                           ? elf_strptr(elf, names, header.sh_name)
                           : NULL;
    if (name && !strcmp(name, ".debug_line"))
      return section;
  }
  return NULL;
}

/* The section indices that do not fit into their symbols, or NULL. */
static Elf_Data *wide_indices(Elf *elf, size_t symbol_table) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
    if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB_SHNDX &&
        header.sh_link == symbol_table)
      return elf_getdata(section, NULL);
  return NULL;
}

/* Besides addresses, the table has 32-bit offsets into .debug_str. */
static const char *relocate(cusass_lines *lines, Elf_Scn *section, const GElf_Shdr *header) {
  enum { R_CUDA_32 = 1, R_CUDA_64 = 2, R_CUDA_G32 = 3, R_CUDA_G64 = 4 };
  Elf_Data *data = elf_getdata(section, NULL);
  Elf_Data *symbols = elf_getdata(elf_getscn(lines->elf, header->sh_link), NULL);
  Elf_Data *indices = wide_indices(lines->elf, header->sh_link);
  GElf_Rela with_addend;
  GElf_Rel bare;
  for (int i = 0; data && (header->sh_type == SHT_RELA ? gelf_getrela(data, i, &with_addend) != NULL
                                                       : gelf_getrel(data, i, &bare) != NULL);
       i++) {
    GElf_Rela entry =
        header->sh_type == SHT_RELA ? with_addend : (GElf_Rela){bare.r_offset, bare.r_info, 0};
    uint64_t type = GELF_R_TYPE(entry.r_info);
    unsigned size = type == R_CUDA_64 || type == R_CUDA_G64   ? 8
                    : type == R_CUDA_32 || type == R_CUDA_G32 ? 4
                                                              : 0;
    GElf_Sym symbol;
    Elf32_Word wide = 0;
    cusass_span table = buffer_span(&lines->table);
    if (!span_holds(table, entry.r_offset, size) ||
        !gelf_getsymshndx(symbols, indices, (int)GELF_R_SYM(entry.r_info), &symbol, &wide))
      return DAMAGED;
    uint64_t value =
        symbol.st_value + (header->sh_type == SHT_RELA ? (uint64_t)entry.r_addend
                                                       : span_number(table, entry.r_offset, size));
    value += (uint64_t)(symbol.st_shndx == SHN_XINDEX ? wide : symbol.st_shndx) << 32;
    store_number(lines->table.data + entry.r_offset, value, size);
  }
  return NULL;
}

static const char *swap_in_table(cusass_lines *lines, Elf_Scn *table, Elf_Data *data) {
  buffer_add(&lines->table, data->d_buf, data->d_size);
  const char *fault = lines->table.failed ? NO_MEMORY : NULL;
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; !fault && (section = elf_nextscn(lines->elf, section));)
    if (gelf_getshdr(section, &header) &&
        (header.sh_type == SHT_REL || header.sh_type == SHT_RELA) &&
        header.sh_info == elf_ndxscn(table))
      fault = relocate(lines, section, &header);
  data->d_buf = lines->table.data;
  return fault;
}

static const char *add_unit(cusass_lines *lines, Dwarf_Lines *unit, size_t count) {
  cusass_source *sources = calloc(count + 1, sizeof *sources);
  if (!sources || !APPEND(lines->sources, sources)) {
    free(sources);
    return NO_MEMORY;
  }
  if (!RESERVE(lines->rows, lines->rows.count + count))
    return NO_MEMORY;
  const char *first = (const char *)dwarf_onesrcline(unit, 0);
  size_t stride = count > 1 ? (size_t)((const char *)dwarf_onesrcline(unit, 1) - first) : 1;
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
    const char *call = (const char *)dwarf_linecontext(unit, line);
    if (call) {
      sources[i].function = dwarf_linefunctionname(lines->dwarf, line);
      sources[i].inlined_at = &sources[(size_t)(call - first) / stride];
    }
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
  cusass_span bytes = cusass_cubin_bytes(lines->cubin);
  elf_version(EV_CURRENT);
  /* libelf only reads through this pointer. */
  lines->elf = elf_memory((char *)bytes.data, bytes.size);
  Elf_Scn *table = find_line_section(lines->elf);
  Elf_Data *data = table ? elf_getdata(table, NULL) : NULL;
  if (!data || !data->d_buf || !data->d_size)
    return table && !data ? DAMAGED : NULL;
  const char *fault = swap_in_table(lines, table, data);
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

cusass_lines *cusass_lines_read(const cusass_cubin *cubin, const char *file,
                                cusass_report *report) {
  cusass_lines *lines = calloc(1, sizeof *lines);
  if (lines)
    lines->cubin = cubin;
  const char *fault = lines ? read_table(lines) : NO_MEMORY;
  if (!fault)
    return lines;
  (void)REPORT_ERROR(report, whole_file(file), "%s", fault);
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
