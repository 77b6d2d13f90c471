#include "cubin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
  MACHINE_OFFSET = 18,
  MACHINE_CUDA = 190,
  OLDEST_ABI = 7,
  NEWEST_ABI = 8,
  OLD_ABI_SPECIFIC = 0x800, /* in e_flags */
  COMPAT_SPECIFIC = 9,      /* in .nv.compat */
  FORMAT_SIZED = 4,
  FIRST_WIDE_SM = 70 /* earlier instructions have 64 bits */
};

struct arch_name arch_name(struct arch arch) {
  struct arch_name name;
  snprintf(name.text, sizeof name.text, "sm_%u%s", arch.sm, arch.specific ? "a" : "");
  return name;
}

unsigned arch_number(const char *name) {
  if (strncasecmp(name, "sm", 2) != 0)
    return 0;
  name += name[2] == '_' ? 3 : 2;
  size_t digits = strspn(name, "0123456789");
  return digits <= 4 ? (unsigned)strtoul(name, NULL, 10) : 0;
}

const cusass_set *arch_set(struct arch arch) {
  return cusass_find_set(arch_name((struct arch){arch.sm, false}).text);
}

bool is_cubin(struct span bytes) {
  return bytes.size >= SELFMAG && !memcmp(bytes.data, ELFMAG, SELFMAG) &&
         span_number(bytes, MACHINE_OFFSET, 2) == MACHINE_CUDA;
}

Elf *open_elf(struct span bytes) {
  /* libelf only reads through this pointer. */
  return elf_memory((char *)bytes.data, bytes.size);
}

bool next_section(Elf *elf, struct span file, struct section *section, const char **fault) {
  size_t names = 0;
  section->handle = elf_nextscn(elf, section->handle);
  if (!section->handle)
    return false;
  GElf_Shdr *header = gelf_getshdr(section->handle, &section->header);
  section->name =
      header && !elf_getshdrstrndx(elf, &names) ? elf_strptr(elf, names, header->sh_name) : NULL;
  if (!section->name) {
    *fault = "the ELF section table is damaged";
    return false;
  }
  bool stored =
      header->sh_type != SHT_NOBITS && span_holds(file, header->sh_offset, header->sh_size);
  section->bytes = stored ? (struct span){file.data + header->sh_offset, header->sh_size}
                          : (struct span){file.data, 0};
  return true;
}

bool next_attribute(struct span *rest, struct attribute *attribute) {
  bool sized = span_number(*rest, 0, 1) == FORMAT_SIZED;
  size_t start = sized ? 4 : 2;
  size_t size = sized ? span_number(*rest, 2, 2) : 2;
  if (!span_holds(*rest, start, size))
    return false;
  *attribute = (struct attribute){rest->data[1], {rest->data + start, size}};
  *rest = (struct span){rest->data + start + size, rest->size - start - size};
  return true;
}

static bool says_specific(struct span compat) {
  for (struct attribute attribute; next_attribute(&compat, &attribute);)
    if (attribute.id == COMPAT_SPECIFIC)
      return span_number(attribute.value, 0, 1) != 0;
  return false;
}

/* `unclaimed` keeps sections that share their bytes or names from making a small file vast. */
static const char *add_kernel(struct cubin *cubin, const struct section *section,
                              size_t *unclaimed) {
  static const char prefix[] = ".text.";
  const char *name = section->name;
  if (!strncmp(name, prefix, sizeof prefix - 1))
    name += sizeof prefix - 1;
  size_t name_size = strnlen(name, MAX_NAME_BYTES + 1);
  size_t size = section->bytes.size;
  if (name_size > MAX_NAME_BYTES)
    return "a kernel's name is longer than the limit of 64 KiB";
  if (size != section->header.sh_size)
    return "a section of code lies outside the cubin";
  if (size % CUSASS_WORD_BYTES && cubin->arch.sm >= FIRST_WIDE_SM)
    return "a section of code is no multiple of 16 bytes";
  if (size + name_size > *unclaimed)
    return "sections of code overlap";
  *unclaimed -= size + name_size;
  APPEND(cubin->kernels, (struct kernel){name, section->bytes.data, size / CUSASS_WORD_BYTES,
                                         cubin->sections.count});
  return NULL;
}

static const char *read_sections(struct cubin *cubin) {
  static const char mercury[] = ".nv.capmerc";
  const char *fault = NULL;
  size_t unclaimed = cubin->bytes.size;
  struct section section = {.name = ""};
  do {
    if (section.header.sh_type == SHT_PROGBITS && section.header.sh_flags & SHF_EXECINSTR)
      fault = add_kernel(cubin, &section, &unclaimed);
    else if (!strcmp(section.name, ".nv.compat"))
      cubin->arch.specific |= says_specific(section.bytes);
    cubin->has_mercury |= !strncmp(section.name, mercury, sizeof mercury - 1);
    APPEND(cubin->sections, section);
  } while (!fault && next_section(cubin->elf, cubin->bytes, &section, &fault));
  return fault || cubin->sections.count > 1 ? fault : "the cubin is cut short";
}

const char *cubin_open(struct cubin *cubin, struct span bytes) {
  *cubin = (struct cubin){.bytes = bytes};
  if (!is_cubin(bytes))
    return "not a cubin";
  if (bytes.size > MAX_CUBIN_BYTES)
    return "the cubin is larger than the limit of 512 MiB";
  GElf_Ehdr header;
  cubin->elf = open_elf(bytes);
  if (!cubin->elf || !gelf_getehdr(cubin->elf, &header))
    return "the cubin's ELF header is damaged";
  unsigned abi = header.e_ident[EI_ABIVERSION];
  if (abi < OLDEST_ABI || abi > NEWEST_ABI)
    return "the cubin's ELF ABI version is neither 7 nor 8";
  if (abi == OLDEST_ABI)
    cubin->arch = (struct arch){header.e_flags & 0xff, (header.e_flags & OLD_ABI_SPECIFIC) != 0};
  else
    cubin->arch = (struct arch){header.e_flags >> 8 & 0xff, false};
  return read_sections(cubin);
}

void cubin_close(struct cubin *cubin) {
  elf_end(cubin->elf);
  free(cubin->sections.items);
  free(cubin->kernels.items);
  *cubin = (struct cubin){0};
}
