/* The assembler's whole jobs: from a listing to raw words, to a new cubin, or into a binary.
 *
 * Each chooses the control fields of lines that have none. Each reports all errors in one run. */
#ifndef CUSASS_ASSEMBLE_H
#define CUSASS_ASSEMBLE_H

#include "cusass_listing.h"

#ifdef __cplusplus
extern "C" {
#endif

struct cusass_binary;

/* The `flags` of these functions. */
enum {
  CUSASS_ASSEMBLE_ALLOW_HAZARDS = 1,   /* the schedule is not checked */
  CUSASS_ASSEMBLE_STALE_DEBUG_INFO = 2 /* debugging data that cannot be rewritten may go stale */
};

/* Receives the next piece of machine code. It returns false after reporting an error. */
typedef bool cusass_code_writer(void *user, cusass_span code, cusass_report *report);

/* A writer that appends to the cusass_buffer that `user` points to. */
CUSASS_API cusass_code_writer cusass_write_to_buffer;

/* Writes raw words, kernel after kernel; after a failure, drop what was written. Raw words need not
 * be a whole kernel, so only code with automatic control fields is checked for hazards. */
CUSASS_API bool cusass_assemble_words(const cusass_listing *listing, unsigned flags,
                                      cusass_code_writer *write, void *user, cusass_report *report);

/* Appends a new cubin that holds the listing's kernels, after checking each. */
CUSASS_API bool cusass_assemble_cubin(const cusass_listing *listing, unsigned flags,
                                      cusass_buffer *cubin, cusass_report *report);

/* Puts the listing's kernels in the place of those of the same name and architecture, and refuses
 * hazards that those did not have. The caller then writes the binary; after a failure, it must not.
 * If the binary has workers, they share the cubins of a listing from `cusass dis`. */
CUSASS_API bool cusass_assemble_into(const cusass_listing *listing, unsigned flags,
                                     struct cusass_binary *binary, cusass_report *report);

/* The same step for one kernel that a program has edited: it ties the kernel to kernel `index` of
 * the cubin, chooses its missing control fields, checks it, and calls cusass_cubin_replace. */
CUSASS_API bool cusass_assemble_kernel_into(cusass_cubin *cubin, size_t index,
                                            cusass_kernel *kernel, unsigned flags,
                                            cusass_report *report);

#ifdef __cplusplus
}
#endif
#endif
