/* From typed encoders to a loadable cubin, in memory.
 *
 *     cusass_builder builder;
 *     cusass_builder_begin(&builder, &cusass_sm90a, "scale");
 *     uint32_t data = cusass_builder_parameter(&builder, 8);
 *     cusass_sm90a_LDC(&builder.code, cusass_R(2), cusass_CONST(0, data), cusass_MOD(64));
 *     ...
 *     cusass_sm90a_EXIT(&builder.code);
 *     if (!cusass_builder_finish(&builder, &cubin, &report))
 *       puts(cusass_report_error(&report));
 *
 * Instructions without control fields get safe ones. The first error sticks, and finishing names
 * it, so no call before that needs a check. */
#ifndef CUSASS_BUILDER_H
#define CUSASS_BUILDER_H

#include "cusass_code.h"
#include "cusass_kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Use a builder where it stands: do not copy it. */
typedef struct cusass_builder {
  cusass_code code; /* for the typed encoders and cusass_code_place; it grows as needed */
  /* `arch` starts as the set's plain architecture; set `arch.variant` to 'a' for
   * instructions such as HGMMA. `resources` takes the stack size, launch bounds and the like. */
  cusass_arch arch;
  cusass_resources resources;
  struct {
    cusass_kernel *kernel;
    CUSASS_ARRAY(struct cusass_label_load) loads;
    const char *error;
  } internal;
} cusass_builder;

/* Starts a kernel. Every builder must be ended by cusass_builder_finish or cusass_builder_end. */
CUSASS_API void cusass_builder_begin(cusass_builder *builder, const cusass_set *set,
                                     const char *name);

/* Declares the next parameter, aligned to the largest power of two up to 8 that divides its size.
 * Returns its offset in constant bank 0. */
CUSASS_API uint32_t cusass_builder_parameter(cusass_builder *builder, uint32_t size);
/* The offset in constant bank 0 of one of cusass_fixed_constants, such as "block_size.x". */
CUSASS_API uint32_t cusass_builder_constant(cusass_builder *builder, const char *name);
/* Allots static shared memory, aligned to 16, and returns its address. */
CUSASS_API uint32_t cusass_builder_shared(cusass_builder *builder, uint32_t size);
/* Makes the number of the last instruction, a MOV, the label's offset: a return address. The label
 * must last until the builder ends. */
CUSASS_API void cusass_builder_load_label(cusass_builder *builder, const cusass_code_label *label);

/* Chooses the open control fields, checks the kernel, and appends a cubin that holds it. */
CUSASS_API CUSASS_MUST_CHECK bool
cusass_builder_finish(cusass_builder *builder, cusass_buffer *cubin, cusass_report *report);
/* Stops short of the cubin, and gives the checked kernel or NULL. cusass_write_module puts several
 * kernels into one cubin. */
CUSASS_API CUSASS_MUST_CHECK cusass_kernel *cusass_builder_end(cusass_builder *builder,
                                                               cusass_report *report);

#ifdef __cplusplus
}
#endif
#endif
