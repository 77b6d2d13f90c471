/* What a kernel's code needs of its resources. */
#ifndef LIB_CUBIN_NEEDS_H
#define LIB_CUBIN_NEEDS_H

#include "lib/kernel/kernel.h"
#include "target.h"

enum { MOST_REGISTERS = 255, MOST_BARRIERS = 16, CONSTANT_BANKS_KNOWN = 5 };

#define UNKNOWN_SIZE UINT32_MAX

/* What the cubin around a kernel allows. */
struct code_limits {
  uint32_t bank_sizes[CONSTANT_BANKS_KNOWN]; /* each may be UNKNOWN_SIZE */
  uint32_t parameter_base;
  bool stack_is_unknown; /* callees add to the stack that the kernel states */
};

struct code_needs {
  struct index_list sites; /* from find_control_statements; the owner frees them */
  bool reads_block_z, sets_registers, uses_tensor_memory, uses_group_mma;
};

/* Raises the counts of registers and barriers to what the code needs, and refuses code that needs
 * more than it can have. Where no resource has shrunk, it trusts the instructions that are the same
 * in `original`, which may be NULL; `needs` then leaves those out. Its `sites` are filled in
 * already. */
bool settle_resources(cusass_kernel *kernel, const cusass_kernel *original,
                      const struct code_limits *limits, struct code_needs *needs,
                      cusass_report *report);

#endif
