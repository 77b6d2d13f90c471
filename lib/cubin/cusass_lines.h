/* The source positions of a cubin that was compiled with -lineinfo or -G. */
#ifndef CUSASS_LINES_H
#define CUSASS_LINES_H

#include "cusass_cubin.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cusass_source {
  const char *file;
  uint32_t line;
  /* For inlined code, the function that it belongs to and the place of the call; else NULL. */
  const char *function;
  const struct cusass_source *inlined_at;
} cusass_source;

typedef struct cusass_lines cusass_lines;

/* Reads the line table; a cubin without one gives an empty one. It is valid while the cubin is
 * open, and many threads may then ask it at once. */
CUSASS_API cusass_lines *cusass_lines_read(const cusass_cubin *cubin, cusass_report *report);
CUSASS_API void cusass_lines_free(cusass_lines *lines);

CUSASS_API bool cusass_lines_any(const cusass_lines *lines);
/* The position of the instruction at `address` in kernel `index`, or NULL if it has none.
 * Neighbours with one position get the same pointer. */
CUSASS_API const cusass_source *cusass_lines_find(const cusass_lines *lines, size_t index,
                                                  uint64_t address);

/* Appends `inner.h:7, inlined at outer.cu:20`. The names are as the cubin has them, unescaped. */
CUSASS_API void cusass_print_source(const cusass_source *source, cusass_buffer *out);

#ifdef __cplusplus
}
#endif
#endif
