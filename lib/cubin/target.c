#include "target.h"

#include "lib/base/array.h"

#define LAUNCH_CONSTANTS(block, grid, stack, shared)                                               \
  {"block_size.x", block}, {"block_size.y", (block) + 4}, {"block_size.z", (block) + 8},           \
      {"grid_size.x", grid}, {"grid_size.y", (grid) + 4}, {"grid_size.z", (grid) + 8},             \
      {"stack_pointer", stack}, {                                                                  \
    "dynamic_shared_size", shared                                                                  \
  }

static const cusass_fixed_constant sm70_constants[] = {LAUNCH_CONSTANTS(0, 0xc, 0x28, 0x2c), {0}};
static const cusass_fixed_constant sm80_constants[] = {
    LAUNCH_CONSTANTS(0, 0xc, 0x28, 0x2c), {"memory_descriptor", 0x118}, {0}};
static const cusass_fixed_constant sm90_constants[] = {
    LAUNCH_CONSTANTS(0, 0xc, 0x28, 0x2c), {"memory_descriptor", 0x208}, {0}};
static const cusass_fixed_constant sm100_constants[] = {
    LAUNCH_CONSTANTS(0x360, 0x370, 0x37c, 0x2ac), {"memory_descriptor", 0x358}, {0}};

static const struct cubin_family sm70_family = {.constants = sm70_constants,
                                                .parameter_base = 0x160,
                                                .large_parameter_base = 0x1a80,
                                                .closing_branch = 0xfffffff000007947,
                                                .call_relocation = 0x3a,
                                                .marks_block_z = true,
                                                .barrier_init_count = NO_SUCH_ATTRIBUTE};

static const struct cubin_family sm80_family = {.constants = sm80_constants,
                                                .parameter_base = 0x160,
                                                .large_parameter_base = 0x1a80,
                                                .closing_branch = 0xfffffff000007947,
                                                .call_relocation = 0x3a,
                                                .marks_block_z = true,
                                                .barrier_init_count = NO_SUCH_ATTRIBUTE};

static const struct cubin_family sm90_family = {.constants = sm90_constants,
                                                .parameter_base = 0x210,
                                                .large_parameter_base = 0x210,
                                                .shared_reserve = 0x400,
                                                .closing_branch = 0xfffffffc00fc7947,
                                                .call_relocation = 0x4b,
                                                .has_compat = true,
                                                .isa_version = 0x101,
                                                .barrier_init_count = NO_SUCH_ATTRIBUTE};

static const struct cubin_family sm100_family = {.constants = sm100_constants,
                                                 .parameter_base = 0x380,
                                                 .large_parameter_base = 0x380,
                                                 .shared_reserve = 0x400,
                                                 .closing_branch = 0xfffffffc00fc7947,
                                                 .call_relocation = 0x4b,
                                                 .has_compat = true,
                                                 .reserved_shared_start = 0x40,
                                                 .isa_version = 0x101};

/* From ptxas 13.0, and for sm_70 and sm_72 from ptxas 12.9. */
static const struct cubin_target cubin_targets[] = {
    /* family, sm, ABI, toolkit, padding, workarounds, that of sm_80, finalize, reserve used */
    {&sm70_family, 70, 7, 129, 0, 1, false, 0, 0},
    {&sm70_family, 72, 7, 129, 0, 1, false, 0, 0},
    {&sm70_family, 75, 8, 130, 0, 1, false, 0, 0},
    {&sm80_family, 80, 8, 130, 8, NO_SUCH_ATTRIBUTE, true, 0, 0},
    {&sm80_family, 86, 8, 130, 8, NO_SUCH_ATTRIBUTE, true, 0, 0},
    {&sm80_family, 87, 8, 130, 8, 2, true, 0, 0},
    {&sm80_family, 88, 8, 130, 8, NO_SUCH_ATTRIBUTE, true, 0, 0},
    {&sm80_family, 89, 8, 130, 8, NO_SUCH_ATTRIBUTE, false, 0, 0},
    {&sm90_family, 90, 8, 130, 8, 8, false, 0, 0},
    {&sm100_family, 100, 8, 130, 8, 8, false, 9, 0},
    {&sm100_family, 103, 8, 130, 8, 8, false, 0, 0},
    {&sm100_family, 110, 8, 130, 8, 8, false, 0, 0x80},
    {&sm100_family, 120, 8, 130, 8, 0, false, 0x50, 0},
    {&sm100_family, 121, 8, 130, 8, 0, false, 0, 0}};

const struct cubin_target *nearest_cubin_target(unsigned sm) {
  size_t i = COUNT_OF(cubin_targets) - 1;
  while (i && cubin_targets[i].sm > sm)
    i--;
  return &cubin_targets[i];
}

const struct cubin_target *find_cubin_target(unsigned sm) {
  const struct cubin_target *target = nearest_cubin_target(sm);
  return target->sm == sm ? target : NULL;
}

const cusass_fixed_constant *cusass_fixed_constants(cusass_arch arch) {
  const struct cubin_target *target = find_cubin_target(arch.sm);
  return target ? target->family->constants : NULL;
}

uint32_t cusass_parameter_base(cusass_arch arch) {
  const struct cubin_target *target = find_cubin_target(arch.sm);
  return target ? target->family->parameter_base : 0;
}

uint32_t cusass_shared_base(cusass_arch arch) {
  return nearest_cubin_target(arch.sm)->family->shared_reserve;
}
