/* What is particular to each architecture's cubins, as ptxas writes them. */
#ifndef LIB_CUBIN_TARGET_H
#define LIB_CUBIN_TARGET_H

#include "cusass_cubin.h"

enum { NO_SUCH_ATTRIBUTE = -1 };

/* What a run of architectures shares. */
struct cubin_family {
  const cusass_fixed_constant *constants;
  uint32_t parameter_base, large_parameter_base;
  uint32_t shared_reserve;
  uint64_t closing_branch;  /* the low half of a branch to itself */
  uint16_t call_relocation; /* the type that fills in an absolute call */
  /* From sm_90 on there is .nv.compat, the register count is not in the section header, and
   * sections, segments and attributes come in another order. */
  bool has_compat;
  bool marks_block_z; /* a kernel that reads the block's z index needs an attribute */
  uint32_t reserved_shared_start;
  int isa_version, barrier_init_count; /* attributes' values, or NO_SUCH_ATTRIBUTE */
};

struct cubin_target {
  const struct cubin_family *family;
  uint8_t sm, abi, toolkit;
  uint8_t least_padding; /* instructions after the closing branch */
  int16_t workarounds;   /* an attribute's value, or NO_SUCH_ATTRIBUTE */
  bool has_sm80_workaround;
  uint8_t fast_finalize;       /* in .nv.compat */
  uint8_t reserved_shared_own; /* bytes of the reserve that every kernel's prologue uses */
};

/* The architecture's row, or NULL. */
const struct cubin_target *find_cubin_target(unsigned sm);
/* The row of the latest architecture that is no later, or else the first. */
const struct cubin_target *nearest_cubin_target(unsigned sm);

static inline cusass_word padding_word(void) {
  return (cusass_word){0x7918, 0x000fc00000000000};
}

static inline cusass_word closing_word(const struct cubin_target *target) {
  return (cusass_word){target->family->closing_branch, 0x000fc0000383ffff};
}

#endif
