/* The state of the listing reader, shared by listing.c and directives.c. */
#ifndef TOOL_READER_H
#define TOOL_READER_H

#include "listing.h"

struct reader {
  const struct listing *listing;
  struct block block;
  const char *at, *line_start, *line_end;
  size_t line;
  bool unterminated; /* no line ending follows this line */
  const cusass_set *set;
  ARRAY(uint64_t) strays; /* hex comments since the latest statement's own */
  size_t stray_line;
  bool set_refused;  /* and reported, so that its code is passed over */
  bool outside_code; /* in another tool's headings or data sections */
  bool has_heading, has_code, stopped, failed;
};

#define COMPLAIN(reader, where, ...)                                                               \
  block_complain(&(reader)->block, (reader)->line, (size_t)((where) - (reader)->line_start) + 1,   \
                 __VA_ARGS__)

/* NVIDIA's listings are mostly runs of spaces. */
static inline void skip_blanks(struct reader *reader) {
  const char *at = reader->at;
  while (reader->line_end - at >= 8 && !memcmp(at, "        ", 8))
    at += 8;
  while (at < reader->line_end && is_blank(*at))
    at++;
  reader->at = at;
}

static inline const char *name_end(const char *at, const char *end) {
  while (at < end && is_name_character(*at))
    at++;
  return at;
}

/* Finishes the block, and starts one without a name. */
void reader_next_block(struct reader *reader);
/* Reads a directive, or a heading of cuobjdump's, if one starts here. */
bool read_directive(struct reader *reader);
/* cuobjdump's `Function : name`, which looks like a label. */
bool is_function_heading(const struct reader *reader);

#endif
