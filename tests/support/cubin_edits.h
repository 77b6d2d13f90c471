/* Edits of whole cubins, for the tests and the conformance checks of lib/cubin. */
#ifndef TESTS_SUPPORT_CUBIN_EDITS_H
#define TESTS_SUPPORT_CUBIN_EDITS_H

#include "cusass_cubin.h"

struct edit_tally {
  size_t kernels, refused;
  cusass_report report;
};

/* Appends a file's bytes. */
bool load_file(const char *path, cusass_buffer *out);

/* Puts every kernel through the model and the writer, with no short cut. */
bool rewrite_unchanged(cusass_span in, cusass_buffer *out, struct edit_tally *tally);

/* Inserts NOPs at random places into every kernel: at least 4, and one for 256 instructions. They
 * have control fields that no compiler gives a NOP. A refused kernel stays as it was. */
bool strew_nops(cusass_span in, uint64_t seed, cusass_buffer *out, struct edit_tally *tally);
bool remove_strewn_nops(cusass_span in, cusass_buffer *out, struct edit_tally *tally);

/* NULL if two cubins are the same bytes, or else the first part that differs. If only `original`
 * has Mercury sections, or if they quote different PTX, all other sections must be the same, as
 * libelf reads them. */
const char *find_cubin_difference(cusass_span original, cusass_span written);

#endif
