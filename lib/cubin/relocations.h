/* Tables of relocations, and those of a kernel's code as annotations. */
#ifndef LIB_CUBIN_RELOCATIONS_H
#define LIB_CUBIN_RELOCATIONS_H

#include "read.h"

struct relocation {
  uint64_t offset;
  uint32_t type, symbol;
  int64_t addend; /* 0 in a table without addends */
};

/* A table is a section of type REL or RELA, or section 0. */
size_t relocation_count(const struct cubin_section *table);
struct relocation relocation_at(const struct cubin_section *table, size_t index);
size_t relocation_size(bool has_addend);
void store_relocation(void *at, struct relocation relocation, bool has_addend);

/* Annotates the kernel that is being read. */
void read_relocations(struct reading *reading);

/* Makes the two tables for `kernel`, which is tied to what `original` read and is laid out. */
bool write_relocations(const struct reading *original, const cusass_kernel *kernel,
                       cusass_buffer *rel, cusass_buffer *rela, cusass_report *report);

#endif
