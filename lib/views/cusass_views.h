/* Views of kernels for people and for CI: counts, differences, flow graphs and live registers. */
#ifndef CUSASS_VIEWS_H
#define CUSASS_VIEWS_H

#include "cusass_analysis.h"
#include "cusass_cubin.h"
#include "cusass_listing.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Counting ------------------------------------------------------------------------------- */

typedef struct cusass_mnemonic_count {
  const char *mnemonic;
  uint64_t instructions;
  uint64_t kernels; /* that use it */
} cusass_mnemonic_count;

/* Counts of instructions as they stand in the code, padding included. Zeroed, it is empty. */
typedef struct cusass_stats {
  uint64_t kernels, instructions;
  uint64_t undecoded;                     /* these count as CUSASS_CATEGORY_UNKNOWN */
  uint64_t local_loads, local_stores;     /* of spilled registers, arrays and arguments alike */
  uint64_t spills;                        /* those of them that the compiler has marked as spills */
  uint64_t categories[CUSASS_CATEGORIES]; /* by cusass_category */
  CUSASS_ARRAY(cusass_mnemonic_count) mnemonics; /* in alphabetical order */
} cusass_stats;

/* Adds kernel `index` of the cubin to `stats`. */
CUSASS_API CUSASS_MUST_CHECK bool cusass_count_kernel(const cusass_cubin *cubin, size_t index,
                                                      cusass_stats *stats, cusass_report *report);
/* False if memory runs out. */
CUSASS_API CUSASS_MUST_CHECK bool cusass_stats_add(cusass_stats *total, const cusass_stats *part);
CUSASS_API void cusass_stats_free(cusass_stats *stats);

/* How many instructions fit one of the patterns. A pattern is a mnemonic and any of its modifiers,
 * in any case and order, each with shell wildcards: `LDG.128`, `*MMA`, `imad.wide`. */
CUSASS_API size_t cusass_count_uses(const cusass_set *set, cusass_span code,
                                    const char *const *patterns, size_t pattern_count);
/* Whether the set has a mnemonic that fits such a pattern. */
CUSASS_API bool cusass_set_has_mnemonic(const cusass_set *set, const char *pattern);

/* ---- Comparing ------------------------------------------------------------------------------ */

enum {
  CUSASS_DIFF_IGNORE_CONTROL = 1, /* stalls, yields, barriers, waits and reuse flags */
  CUSASS_DIFF_COLOR = 2           /* uses a terminal's escape sequences */
};

/* Appends a line for each changed resource, and a line with `-` or `+` for each instruction that
 * only one of two laid-out kernels has; nothing if they are the same. An instruction that has only
 * moved is no difference, nor is a reference that follows one, nor is the padding. What only one
 * kernel states (its `given`) is not compared. Past a few hundred differences, the lines may not be
 * the fewest possible. False if memory runs out, or if their sets differ. */
CUSASS_API CUSASS_MUST_CHECK bool cusass_diff_kernels(const cusass_kernel *before,
                                                      const cusass_kernel *after, unsigned flags,
                                                      cusass_buffer *out, cusass_report *report);

/* ---- Printing ------------------------------------------------------------------------------- */

/* Appends a Graphviz graph of the blocks that can be reached, with their lines as `options` prints
 * them. Blocks are shaded by how many loops hold them, and edges that close a loop are red. */
CUSASS_API bool cusass_print_graph(const cusass_kernel *kernel, const cusass_print_options *options,
                                   cusass_buffer *out, cusass_report *report);

/* Appends `live 7: R0-R5 R8 P0 UR4-UR5`: the registers that hold a value during the statement,
 * after the number of general ones among them. */
CUSASS_API void cusass_print_live(const cusass_live *live, cusass_buffer *out);

/* Appends a kernel's name for people: demangled, or else as a listing spells it. No control
 * character gets through. Returns whether it was demangled. */
CUSASS_API bool cusass_print_name(const char *name, cusass_buffer *out);

#ifdef __cplusplus
}
#endif
#endif
