#include "host.h"

#include "fatbin.h"

#include <gelf.h>
#include <stddef.h>

/* Linkers read an object's sections in place, but need no more alignment in the file than this. */
enum { FILE_ALIGNMENT = 64 };

static Elf *open_elf(cusass_span bytes) {
  elf_version(EV_CURRENT);
  /* libelf only reads through this pointer. */
  return elf_memory((char *)bytes.data, bytes.size);
}

const char *find_section(cusass_span file, const char *name, struct found_section *found) {
  static const char *const cut_short = "the ELF file is cut short, or has no section table";
  *found = (struct found_section){0};
  Elf *elf = open_elf(file);
  size_t names = 0;
  const char *fault = elf && elf_nextscn(elf, NULL) ? NULL : cut_short;
  for (Elf_Scn *section = NULL; !fault && !found->index && (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    const char *own_name = gelf_getshdr(section, &header) && !elf_getshdrstrndx(elf, &names)
                               ? elf_strptr(elf, names, header.sh_name)
                               : NULL;
    if (!own_name)
      fault = "the ELF section table is damaged";
    else if (header.sh_type == SHT_NOBITS || strcmp(own_name, name) != 0)
      continue;
    else if (!span_holds(file, header.sh_offset, header.sh_size))
      fault = cut_short;
    else
      *found = (struct found_section){elf_ndxscn(section),
                                      span_part(file, header.sh_offset, header.sh_size)};
  }
  elf_end(elf);
  return fault;
}

/* Relocatable device code counts only until it is linked, as in cuobjdump: a linked file keeps it,
 * but runs what .nv_fatbin holds. */
const char *host_scan(cusass_binary *binary, struct member *member) {
  struct found_section found;
  const char *fault = find_section(member->bytes, ".nv_fatbin", &found);
  if (!fault && !found.index)
    fault = find_section(member->bytes, "__nv_relfatbin", &found);
  bool is_object = span_number(member->bytes, offsetof(Elf64_Ehdr, e_type), 2) == ET_REL;
  member->kind = is_object ? CUSASS_BINARY_OBJECT : CUSASS_BINARY_LINKED;
  member->section = found.index;
  return fault ? fault : fatbin_scan(binary, found.bytes);
}

/* The offset of a member of a section's header, from the start of the file. */
#define SECTION_FIELD(file, index, field)                                                          \
  (span_number(file, offsetof(Elf64_Ehdr, e_shoff), 8) + (index) * sizeof(Elf64_Shdr) +            \
   offsetof(Elf64_Shdr, field))

bool host_can_grow(const struct member *member) {
  cusass_span file = member->bytes;
  return member->kind == CUSASS_BINARY_OBJECT && file.data[EI_CLASS] == ELFCLASS64 &&
         file.data[EI_DATA] == ELFDATA2LSB && !span_number(file, offsetof(Elf64_Ehdr, e_phnum), 2);
}

static void add_to_field(const cusass_binary *binary, cusass_span file, uint64_t at, size_t amount,
                         struct splices *splices) {
  cusass_buffer bytes = {0};
  buffer_add_number(&bytes, span_number(file, at, 8) + amount, 8);
  splice_add(splices, offset_in(binary, file.data) + at, 8, bytes);
}

size_t host_grow(const cusass_binary *binary, const struct member *member, size_t growth,
                 struct splices *splices) {
  cusass_span file = member->bytes;
  size_t shift = (growth + FILE_ALIGNMENT - 1) / FILE_ALIGNMENT * FILE_ALIGNMENT;
  uint64_t end = span_number(file, SECTION_FIELD(file, member->section, sh_offset), 8) +
                 span_number(file, SECTION_FIELD(file, member->section, sh_size), 8);
  cusass_buffer padding = {0};
  buffer_resize(&padding, shift - growth);
  splice_add(splices, offset_in(binary, file.data) + end, 0, padding);
  add_to_field(binary, file, SECTION_FIELD(file, member->section, sh_size), growth, splices);
  if (span_number(file, offsetof(Elf64_Ehdr, e_shoff), 8) >= end)
    add_to_field(binary, file, offsetof(Elf64_Ehdr, e_shoff), shift, splices);
  size_t count = 0;
  Elf *elf = open_elf(file);
  splices->failed |= !elf || elf_getshdrnum(elf, &count);
  elf_end(elf);
  for (size_t i = 1; i < count; i++)
    if (span_number(file, SECTION_FIELD(file, i, sh_offset), 8) >= end)
      add_to_field(binary, file, SECTION_FIELD(file, i, sh_offset), shift, splices);
  return shift;
}
