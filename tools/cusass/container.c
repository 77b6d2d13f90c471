#include "container.h"

#include <ar.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(struct span bytes, const char *magic) {
  return bytes.size >= strlen(magic) && !memcmp(bytes.data, magic, strlen(magic));
}

static const char *scan_cubin(struct container *container, struct span bytes, size_t number) {
  struct cubin cubin;
  const char *fault = cubin_open(&cubin, bytes);
  if (!fault)
    APPEND(container->images, (struct image){bytes, PACKED_NOT, bytes.size, cubin.arch, number});
  cubin_close(&cubin);
  return fault;
}

/* Relocatable device code counts only until it is linked, as in cuobjdump: a linked file keeps it,
 * but runs what .nv_fatbin holds. */
static const char *scan_host(struct container *container, struct span file) {
  Elf *elf = open_elf(file);
  const char *fault = NULL;
  struct section chosen = {0};
  size_t sections = 0;
  for (struct section section = {0}; elf && next_section(elf, file, &section, &fault); sections++)
    if (section.header.sh_type != SHT_NOBITS &&
        (!strcmp(section.name, ".nv_fatbin") ||
         (!chosen.name && !strcmp(section.name, "__nv_relfatbin"))))
      chosen = section;
  elf_end(elf);
  if (fault)
    return fault;
  if (!sections || chosen.bytes.size != chosen.header.sh_size)
    return "the ELF file is cut short, or has no section table";
  return fatbin_scan(container, chosen.bytes);
}

/* Members of other kinds, such as the index and the table of names, hold no code. */
static const char *scan_member(struct container *container, struct span member) {
  if (is_cubin(member))
    return scan_cubin(container, member, container->images.count + 1);
  if (is_fatbin(member))
    return fatbin_scan(container, member);
  return starts_with(member, ELFMAG) ? scan_host(container, member) : NULL;
}

/* libelf would take a cut archive for a shorter one. */
static const char *scan_archive(struct container *container, struct span file) {
  const char *fault = NULL;
  for (size_t at = SARMAG; at < file.size && !fault;) {
    struct ar_hdr header;
    if (!span_holds(file, at, sizeof header))
      return "the archive is cut short";
    memcpy(&header, file.data + at, sizeof header);
    at += sizeof header;
    if (memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0)
      return "the archive is damaged";
    char digits[sizeof header.ar_size + 1] = {0};
    uint64_t size = strtoull(memcpy(digits, header.ar_size, sizeof header.ar_size), NULL, 10);
    if (!span_holds(file, at, size))
      return "the archive is cut short";
    fault = scan_member(container, (struct span){file.data + at, size});
    at += size + size % 2;
  }
  return fault;
}

const char *container_scan(struct container *container, struct span file) {
  if (is_cubin(file))
    return scan_cubin(container, file, 0);
  if (starts_with(file, ARMAG))
    return scan_archive(container, file);
  if (starts_with(file, "!<thin>\n"))
    return "a thin archive holds no code; name its members";
  if (is_fatbin(file) || starts_with(file, ELFMAG))
    return scan_member(container, file);
  return "not a cubin, a fatbin, or an ELF object, archive, program or library; "
         "`cusass dis -b SET` reads raw words";
}
