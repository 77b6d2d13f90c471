/* The state of cusass_cubin_write, which its parts share. */
#ifndef LIB_CUBIN_REWRITE_H
#define LIB_CUBIN_REWRITE_H

#include "relocations.h"
#include "replace.h"

struct rewrite {
  const cusass_cubin *cubin;
  cusass_report *report;
  /* Its sections have the cubin's indices, followed by new ones, until they are put in order. */
  struct cubin_image image;
  cusass_buffer *copies; /* by section: new bytes that it owns, once `data` is set */
  ARRAY(struct cubin_symbol) symbols;
  bool failed; /* memory ran out */
};

/* The section's own copy of its bytes, which may be changed and resized. */
cusass_buffer *own_section_bytes(struct rewrite *rewrite, uint32_t section);

/* The kernel that holds the symbol if its offsets need rewriting, or else NULL. */
const struct cubin_kernel *remapped_kernel_of(const cusass_cubin *cubin, uint32_t symbol);

/* A relocation that fills in an address in debugging data. */
struct code_reference {
  uint32_t table, index;
  struct relocation relocation;
  const struct cubin_kernel *kernel; /* as remapped_kernel_of gives it */
  uint64_t offset;                   /* in that kernel, before the edit */
};

struct code_reference code_reference_at(const cusass_cubin *cubin, uint32_t table, uint32_t index);
/* Points the reference at its new start. Its 8 bytes now lie at `field`. */
void move_code_reference(struct rewrite *rewrite, const struct code_reference *reference,
                         char *field);

/* frames.c: rewrites the entries of .debug_frame that a table of relocations places. */
bool rewrite_frames(struct rewrite *rewrite, uint32_t table);
/* line_tables.c: rewrites a section of line tables, and the tables of its relocations. */
bool rewrite_line_tables(struct rewrite *rewrite, uint32_t section);
/* sections.c: adds and removes sections, renumbers them, and finds the segments. */
bool arrange_sections(struct rewrite *rewrite, bool removes_mercury);

/* Reads a LEB128 number at `*at`, and moves past it. */
uint64_t read_leb128(cusass_span bytes, uint64_t *at, bool is_signed);

#endif
