/* An opened cubin: its sections, symbols and kernels. */
#ifndef LIB_CUBIN_CUBIN_H
#define LIB_CUBIN_CUBIN_H

#include "image.h"
#include "lib/kernel/kernel.h"
#include "target.h"

/* A symbol's section from here on is one of ELF's reserved indices, in the low 16 bits. */
#define RESERVED_SECTIONS 0xffff0000U

struct cubin_kernel {
  cusass_kernel_summary summary;
  uint32_t symbol;
  uint32_t text, info, parameters, constants, shared, rel, rela; /* sections; 0 for none */
  uint32_t first_function, function_count;                       /* in the cubin's */
  uint32_t namesake;                                             /* 1 + its index, or 0 */
  bool has_frame_size, has_extra_sections;
  struct replacement *replacement; /* or NULL */
};

struct cusass_cubin {
  cusass_span bytes;
  char *file;
  cusass_arch arch;
  const cusass_set *set;
  const struct cubin_target *target;
  unsigned abi;
  bool is_relocatable, has_mercury, has_variable_locations;
  unsigned unknown_attribute; /* in the info of the whole cubin: 0x100 + its id, or 0 */
  struct cubin_section *sections;
  size_t section_count;
  uint32_t section_names, symbol_table, symbol_sections, call_graph;
  uint32_t bank_sizes[2]; /* of c[3] and c[4] */
  cusass_span symbols, symbol_names;
  uint32_t *kernel_of_section; /* 1 + the kernel's index, or 0 */
  ARRAY(struct cubin_kernel) kernels;
  struct names kernels_by_name; /* 1 + the index */
  uint32_t *functions;          /* the symbols of embedded functions, kernel by kernel */
  ARRAY(cusass_constant) constants;
};

/* Empty for section 0, and for one without bytes in the file. */
cusass_span section_bytes(const cusass_cubin *cubin, size_t index);
size_t symbol_count(const cusass_cubin *cubin);
/* Zeroed if there is no such symbol. */
struct cubin_symbol symbol_at(const cusass_cubin *cubin, uint64_t index);
const char *symbol_name(const cusass_cubin *cubin, uint64_t index);
/* The kernel whose code is that section, or NULL. */
struct cubin_kernel *kernel_in_section(const cusass_cubin *cubin, uint64_t section);

/* Whether the section holds attributes of the whole cubin, rather than of one kernel. */
bool is_common_info(const cusass_cubin *cubin, size_t index);

/* The location of a message about the cubin, or about one of its kernels unless that is NULL. */
cusass_location cubin_location(const cusass_cubin *cubin, const struct cubin_kernel *kernel);

#endif
