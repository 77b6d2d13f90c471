/* Reading one cubin's part of a library's listing by itself, so that threads can share the parts.
 *
 * A part of a listing from `cusass dis` means the same alone as in its place. Any other need not,
 * so the reader tells the caller what it takes to be sure. */
#ifndef LIB_LISTING_PART_H
#define LIB_LISTING_PART_H

#include "cusass_listing.h"
#include "lib/base/names.h"

struct listing_part {
  size_t lines_before;
  size_t lines; /* 0 for the last part */

  /* The reader sets the rest. */

  /* It leaves more than its `.constant` names to later parts, or else memory ran out. */
  bool affects_later;
  size_t added_bytes;   /* by .rept and .align */
  struct names defined; /* its `.constant` names */
  struct names sought;  /* the names that it looked for among the symbols, and did not find */
};

/* cusass_read_listing, where `listing->text` is the part. Unless it is the first, it must start
 * with `.cubin` and `.arch`. */
bool read_listing_part(const cusass_listing *listing, struct listing_part *part,
                       cusass_kernel_taker *take, void *user, cusass_report *report);

/* What the parts so far leave to the next one. Zeroed, it is the start of a listing. */
struct earlier_parts {
  struct names defined;
  size_t added_bytes;
};

/* Whether the part, which was read without errors, would have been read in the same way after
 * `earlier`, and lets the next be read alone. If so, it becomes one of them. */
bool join_part(struct earlier_parts *earlier, const struct listing_part *part);

#endif
