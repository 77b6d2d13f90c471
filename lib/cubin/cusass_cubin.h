/* Cubins: read their kernels, replace some and write the file again, or make one from nothing.
 * docs/cubins.md says what is rewritten and what is refused. */
#ifndef CUSASS_CUBIN_H
#define CUSASS_CUBIN_H

#include "cusass_kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- What an architecture fixes ------------------------------------------------------------- */

/* A value that the driver puts into constant bank 0. */
typedef struct cusass_fixed_constant {
  const char *name;
  uint32_t offset;
} cusass_fixed_constant;

/* The architecture's constants, ended by one without a name; NULL for an unknown architecture.
 * They are block_size.x, .y and .z, grid_size.x, .y and .z, stack_pointer, dynamic_shared_size, and
 * from sm_80 on memory_descriptor. */
CUSASS_API const cusass_fixed_constant *cusass_fixed_constants(cusass_arch arch);
/* Where the first parameter lies in constant bank 0; 0 for an unknown architecture. Before sm_90,
 * more than 4352 bytes of parameters lie at 0x1a80 instead. */
CUSASS_API uint32_t cusass_parameter_base(cusass_arch arch);
/* Where a kernel's own shared memory starts, after the bytes that the system reserves. */
CUSASS_API uint32_t cusass_shared_base(cusass_arch arch);

/* An attribute's name in lower case, such as "coop_group" or "wmma_used"; NULL if it is unknown. */
CUSASS_API const char *cusass_attribute_name(unsigned id);
/* The id of that name, or 0. */
CUSASS_API unsigned cusass_find_attribute(const char *name, size_t length);

/* ---- A new cubin ---------------------------------------------------------------------------- */

/* Data in c[CUSASS_CUBIN_BANK], like a __constant__ variable: the host can set it by its name. */
typedef struct cusass_constant {
  const char *name;
  uint32_t offset;
  cusass_span bytes;
} cusass_constant;

/* All that a new cubin holds. The kernels are for one architecture, and the constants come by
 * rising offset. */
typedef struct cusass_module {
  cusass_kernel *const *kernels;
  size_t kernel_count;
  const cusass_constant *constants;
  size_t constant_count;
  bool unchecked; /* for probing NVIDIA's tools: take the words and resources as they are */
} cusass_module;

/* Appends a loadable cubin to `out`. It first completes each kernel in place: it lays it out, adds
 * the closing branch and the padding, and raises its resources to what the code needs. It does not
 * look for hazards, and refuses statements whose control fields are still to be chosen. */
CUSASS_API bool cusass_write_module(const cusass_module *module, cusass_buffer *out,
                                    cusass_report *report);

/* ---- Reading a cubin ------------------------------------------------------------------------ */

typedef struct cusass_cubin cusass_cubin;

/* A section of code, as far as it is known without reading its instructions. */
typedef struct cusass_kernel_summary {
  const char *name;
  bool is_entry;
  cusass_span code;
  cusass_resources resources;
  uint32_t total_shared; /* with the system's reserve, as cuobjdump counts it */
  uint32_t total_stack;  /* with its callees', likewise; UINT32_MAX if they may recurse */
  uint32_t parameter_count, parameter_bytes;
} cusass_kernel_summary;

/* Whether the bytes start as a cubin does. */
CUSASS_API bool cusass_is_cubin(cusass_span bytes);

/* The bytes must outlive the cubin. `file` is for messages, and may be NULL. `find_set` is usually
 * cusass_find_set, and gets a name such as "sm_90". Without a set the cubin still opens, but its
 * kernels cannot be read into the model. */
CUSASS_API cusass_cubin *cusass_cubin_open(cusass_span bytes, const char *file,
                                           const cusass_set *(*find_set)(const char *name),
                                           cusass_report *report);
CUSASS_API void cusass_cubin_close(cusass_cubin *cubin);

/* All of these describe the cubin as it was opened, and are safe from many threads. */
CUSASS_API cusass_arch cusass_cubin_arch(const cusass_cubin *cubin);
CUSASS_API const cusass_set *cusass_cubin_set(const cusass_cubin *cubin); /* or NULL */
CUSASS_API cusass_span cusass_cubin_bytes(const cusass_cubin *cubin);
CUSASS_API size_t cusass_cubin_kernel_count(const cusass_cubin *cubin);
CUSASS_API const cusass_kernel_summary *cusass_cubin_summary(const cusass_cubin *cubin,
                                                             size_t index);
/* The index of the ELF section that holds the kernel's code. */
CUSASS_API size_t cusass_cubin_section(const cusass_cubin *cubin, size_t index);
/* The name of the kernel's embedded function number `nth`, or NULL past the last. */
CUSASS_API const char *cusass_cubin_function(const cusass_cubin *cubin, size_t index, size_t nth);
CUSASS_API const cusass_constant *cusass_cubin_constants(const cusass_cubin *cubin, size_t *count);

#define CUSASS_NOT_FOUND SIZE_MAX

/* The first kernel of that name. A linked cubin may hold several private functions of one name,
 * and cusass_cubin_namesake gives the next. Both give CUSASS_NOT_FOUND if there is none. */
CUSASS_API size_t cusass_cubin_find(const cusass_cubin *cubin, const char *name);
CUSASS_API size_t cusass_cubin_namesake(const cusass_cubin *cubin, size_t index);

/* Reads a kernel into the model, with everything given. Free it with cusass_kernel_free; it does
 * not depend on the cubin. A reference that cannot be resolved stays a number, and then
 * cusass_cubin_replace refuses to move code. */
CUSASS_API cusass_kernel *cusass_cubin_read(const cusass_cubin *cubin, size_t index,
                                            cusass_report *report);

/* ---- Changing a cubin ----------------------------------------------------------------------- */

enum {
  CUSASS_STALE_DEBUG_INFO = 1, /* move code although the variables' locations from -G go stale */
  CUSASS_ALWAYS_REWRITE = 2    /* for tests: rebuild the records even if nothing has changed */
};

/* Makes `kernel` the code of kernel `index` in what cusass_cubin_write writes. It ties the kernel
 * to the original, completes it in place, and checks that the cubin can be made right. It keeps
 * no pointer to it. A failure leaves the cubin as it was. Threads may replace different kernels at
 * once. It does not look for hazards. */
CUSASS_API bool cusass_cubin_replace(cusass_cubin *cubin, size_t index, cusass_kernel *kernel,
                                     unsigned options, cusass_report *report);

/* Whether the replacement of kernel `index`, or of any kernel, differs from the original. */
CUSASS_API bool cusass_cubin_kernel_changed(const cusass_cubin *cubin, size_t index);
CUSASS_API bool cusass_cubin_changed(const cusass_cubin *cubin);

/* Appends the cubin to `out`. A changed one loses its Mercury sections, with a note. */
CUSASS_API bool cusass_cubin_write(const cusass_cubin *cubin, cusass_buffer *out,
                                   cusass_report *report);

#ifdef __cplusplus
}
#endif
#endif
