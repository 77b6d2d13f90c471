/* What into.c offers to parts.c. */
#ifndef LIB_ASSEMBLE_INTO_H
#define LIB_ASSEMBLE_INTO_H

#include "jobs.h"
#include "lib/container/binary.h"
#include "lib/listing/part.h"

#define NO_IMAGE SIZE_MAX

/* The binary that a listing goes into. */
struct destination {
  cusass_binary *binary;
  unsigned flags;
  ARRAY(size_t) cubins; /* the images that are cubins, by their number less 1 */
};

/* The lines from one `.cubin` to the next, and what became of them. */
struct cubin_part {
  struct listing_part read;
  cusass_span text;
  size_t image; /* the only one that its kernels may go into, or NO_IMAGE */
  size_t kernel_count;
  cusass_buffer cubin; /* empty if nothing has changed */
  cusass_report report;
};

/* The image that a `.cubin` line names, or NO_IMAGE. */
size_t image_called(const struct destination *destination, const char *name);

/* Assembles a part, and leaves the binary as it is. */
bool assemble_part(const cusass_listing *listing, const struct destination *destination,
                   struct cubin_part *part);

/* Does the whole job with the binary's workers. Where the result might differ from that of one
 * reader, as after an error in the listing, it changes nothing and returns false. It sets
 * `*has_failed` if the binary then refuses a cubin. */
bool assemble_in_parts(const cusass_listing *listing, const struct destination *destination,
                       cusass_report *report, bool *has_failed);

#endif
