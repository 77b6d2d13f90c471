#include "records.h"

#include <stdlib.h>
#include <string.h>

enum { SECTION_INFO = SHT_LOPROC, REGCOUNT = 0x2f, INDIRECT_BRANCH_TARGETS = 0x34, CELL = 4 };

/* Attributes that are lists of 4-byte cells, `stride` to an item, with an offset in one of them. */
static const struct offset_list {
  unsigned id, stride, cell;
  enum record_kind kind;
  const char *name;
} OFFSET_LISTS[] = {
    {0x1c, 1, 0, RECORD_EVERY, "EIATTR_EXIT_INSTR_OFFSETS"},
    {0x1d, 1, 0, RECORD_INSTRUCTION, "EIATTR_S2RCTAID_INSTR_OFFSETS"},
    {0x25, 1, 0, RECORD_INSTRUCTION, "EIATTR_LD_CACHEMOD_INSTR_OFFSETS"},
    {0x27, 1, 0, RECORD_INSTRUCTION, "EIATTR_ATOM_SYS_INSTR_OFFSETS"},
    {0x28, 1, 0, RECORD_INSTRUCTION, "EIATTR_COOP_GROUP_INSTR_OFFSETS"},
    {0x2d, 1, 0, RECORD_INSTRUCTION, "EIATTR_ATOMF16_EMUL_INSTR_OFFSETS"},
    {0x2e, 2, 0, RECORD_INSTRUCTION, "EIATTR_ATOM16_EMUL_INSTR_REG_MAP"},
    {0x31, 1, 0, RECORD_INSTRUCTION, "EIATTR_INT_WARP_WIDE_INSTR_OFFSETS"},
    {0x39, 4, 0, RECORD_INSTRUCTION, "EIATTR_MBARRIER_INSTR_OFFSETS"},
    {0x3a, 2, 1, RECORD_ENTRY, "EIATTR_COROUTINE_RESUME_ID_OFFSETS"},
    {0x44, 2, 0, RECORD_INSTRUCTION, "EIATTR_UNUSED_LOAD_BYTE_OFFSET"},
    {0x46, 1, 0, RECORD_INSTRUCTION, "EIATTR_SYSCALL_OFFSETS"},
    {0x47, 1, 0, RECORD_INSTRUCTION, "EIATTR_SW_WAR_MEMBAR_SYS_INSTR_OFFSETS"},
    {0x55, 2, 1, RECORD_INSTRUCTION, "EIATTR_ANNOTATIONS"},
    {0x57, 1, 0, RECORD_INSTRUCTION, "EIATTR_STACK_CANARY_TRAP_OFFSETS"},
    {0x59, 1, 0, RECORD_INSTRUCTION, "EIATTR_LOCAL_CTA_ASYNC_STORE_OFFSETS"},
    {0x65, 1, 0, RECORD_INSTRUCTION, "EIATTR_IGNOREOOB_CP_ASYNC_BULK_INSTR_OFFSETS"}};

struct reading {
  struct records *records;
  const struct cubin *cubin;
  Elf_Data *symbols;
  size_t symbol_names; /* their section */
};

static void add(struct reading *reading, size_t section, uint64_t offset, enum record_kind kind,
                const char *source) {
  const struct cubin *cubin = reading->cubin;
  if (section < cubin->sections.count &&
      cubin->sections.items[section].header.sh_flags & SHF_EXECINSTR)
    APPEND(reading->records->all, (struct record){section, offset, kind, source, {0}});
}

static bool get_symbol(const struct reading *reading, uint64_t index, GElf_Sym *symbol) {
  return reading->symbols && index <= INT32_MAX &&
         gelf_getsym(reading->symbols, (int)index, symbol) &&
         symbol->st_shndx < reading->cubin->sections.count;
}

static uint64_t cell(struct span value, uint64_t index) {
  return span_number(value, index * CELL, CELL);
}

/* Each item is a branch, a cell that we do not know, a count, and so many targets. */
static void read_branch_targets(struct reading *reading, size_t section, struct span value) {
  static const char name[] = "EIATTR_INDIRECT_BRANCH_TARGETS";
  size_t cells = value.size / CELL;
  for (uint64_t at = 0; at + 3 <= cells;) {
    uint64_t end = at + 3 + cell(value, at + 2);
    add(reading, section, cell(value, at), RECORD_INSTRUCTION, name);
    for (at += 3; at < end && at < cells; at++)
      add(reading, section, cell(value, at), RECORD_ENTRY, name);
  }
}

static void read_info(struct reading *reading, const struct section *info) {
  size_t section = info->header.sh_info;
  struct span rest = info->bytes;
  GElf_Sym symbol;
  for (struct attribute attribute; next_attribute(&rest, &attribute);) {
    struct span value = attribute.value;
    if (attribute.id == REGCOUNT && get_symbol(reading, cell(value, 0), &symbol))
      reading->records->register_counts[symbol.st_shndx] = (unsigned)cell(value, 1);
    if (attribute.id == INDIRECT_BRANCH_TARGETS)
      read_branch_targets(reading, section, value);
    for (size_t i = 0; i < LENGTH_OF(OFFSET_LISTS); i++) {
      const struct offset_list *list = &OFFSET_LISTS[i];
      for (size_t at = list->cell; list->id == attribute.id && at < value.size / CELL;
           at += list->stride)
        add(reading, section, cell(value, at), list->kind, list->name);
    }
  }
}

/* A relocation marks the place that it fills, and the place that it points to. */
static void read_relocation(struct reading *reading, size_t section, GElf_Rela relocation,
                            bool has_addend) {
  const struct section *filled = &reading->cubin->sections.items[section];
  bool fills_code = filled->header.sh_flags & SHF_EXECINSTR;
  GElf_Sym symbol;
  add(reading, section, relocation.r_offset, RECORD_RELOCATION, "a relocation");
  if (!get_symbol(reading, GELF_R_SYM(relocation.r_info), &symbol))
    return;
  if (fills_code)
    reading->records->all.items[reading->records->all.count - 1].relocation = (struct relocation){
        elf_strptr(reading->cubin->elf, reading->symbol_names, symbol.st_name),
        (unsigned)GELF_R_TYPE(relocation.r_info), has_addend, relocation.r_addend};
  uint64_t target = symbol.st_value + (uint64_t)relocation.r_addend;
  if (!has_addend && !fills_code)
    target += span_number(filled->bytes, relocation.r_offset, CELL);
  if (!strcmp(filled->name, ".debug_frame")) {
    if (reading->cubin->sections.items[symbol.st_shndx].header.sh_flags & SHF_EXECINSTR)
      read_frame_entry(reading->records, filled->bytes, relocation.r_offset,
                       (struct record){symbol.st_shndx, target, RECORD_DEBUG, ".debug_frame", {0}});
  } else if (strstr(filled->name, "debug_")) {
    add(reading, symbol.st_shndx, target, RECORD_DEBUG, "debug information");
  } else {
    add(reading, symbol.st_shndx, target, RECORD_ENTRY, "a relocation");
  }
}

static void read_relocations(struct reading *reading, const struct section *table) {
  Elf_Data *data = elf_getdata(table->handle, NULL);
  size_t section = table->header.sh_info;
  bool has_addend = table->header.sh_type == SHT_RELA;
  GElf_Rela relocation;
  GElf_Rel bare;
  for (int i = 0; data && section < reading->cubin->sections.count; i++) {
    if (has_addend ? !gelf_getrela(data, i, &relocation) : !gelf_getrel(data, i, &bare))
      return;
    if (!has_addend)
      relocation = (GElf_Rela){bare.r_offset, bare.r_info, 0};
    read_relocation(reading, section, relocation, has_addend);
  }
}

static int compare_places(const struct record *record, size_t section, uint64_t offset) {
  if (record->section != section)
    return record->section < section ? -1 : 1;
  return (record->offset > offset) - (record->offset < offset);
}

static int compare_records(const void *left, const void *right) {
  const struct record *a = left;
  const struct record *b = right;
  int order = compare_places(a, b->section, b->offset);
  order = order ? order : (int)a->kind - (int)b->kind;
  return order ? order : strcmp(a->source, b->source);
}

void records_read(struct records *records, const struct cubin *cubin) {
  if (records->is_read)
    return;
  records->is_read = true;
  struct reading reading = {records, cubin, NULL, 0};
  const struct section *end = cubin->sections.items + cubin->sections.count;
  records->register_counts = zeroed(cubin->sections.count, sizeof(unsigned));
  for (const struct section *section = cubin->sections.items; section < end; section++)
    if (section->header.sh_type == SHT_SYMTAB) {
      reading.symbols = elf_getdata(section->handle, NULL);
      reading.symbol_names = section->header.sh_link;
    }
  GElf_Sym symbol;
  for (int i = 0; reading.symbols && gelf_getsym(reading.symbols, i, &symbol); i++)
    add(&reading, symbol.st_shndx, symbol.st_value, RECORD_ENTRY, "a symbol");
  size_t unclaimed = cubin->bytes.size; /* sections that overlap are damage */
  for (const struct section *section = cubin->sections.items; section < end; section++) {
    unsigned type = section->header.sh_type;
    records->has_line_table |= !strcmp(section->name, ".nv_debug_line_sass");
    if ((type != SECTION_INFO && type != SHT_REL && type != SHT_RELA) ||
        section->bytes.size > unclaimed)
      continue;
    unclaimed -= section->bytes.size;
    (type == SECTION_INFO ? read_info : read_relocations)(&reading, section);
  }
  if (records->all.count)
    qsort(records->all.items, records->all.count, sizeof(struct record), compare_records);
}

void records_free(struct records *records) {
  free(records->all.items);
  free(records->register_counts);
}

size_t records_find(const struct records *records, size_t section, uint64_t offset) {
  size_t low = 0;
  for (size_t high = records->all.count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (compare_places(&records->all.items[middle], section, offset) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
