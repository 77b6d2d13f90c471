/* What the rest of a cubin says about its code: offsets into it, and register counts. */
#ifndef TOOL_RECORDS_H
#define TOOL_RECORDS_H

#include "cubin.h"

enum record_kind {
  RECORD_INSTRUCTION, /* describes the instruction there */
  RECORD_EVERY,       /* likewise, in a list of all instructions of that mnemonic */
  RECORD_RELOCATION,  /* a field of the instruction there will be overwritten */
  RECORD_ENTRY,       /* control arrives there, whichever instruction it is */
  RECORD_DEBUG        /* a debugger's picture changes there */
};

/* What a relocation fills in. Without an addend of its own, the word holds that. */
struct relocation {
  const char *symbol;
  unsigned type;
  bool has_addend;
  int64_t addend;
};

struct record {
  size_t section;
  uint64_t offset;
  enum record_kind kind;
  const char *source;           /* "a symbol" */
  struct relocation relocation; /* of a RECORD_RELOCATION */
};

struct records {
  ARRAY(struct record) all;  /* by section, then offset */
  unsigned *register_counts; /* by section; 0 where the cubin does not say */
  bool is_read;
  bool has_line_table; /* which names nearly every offset */
};

/* Does nothing the second time. */
void records_read(struct records *records, const struct cubin *cubin);
void records_free(struct records *records);
/* The first record at or after this place; perhaps the end of `all`. */
size_t records_find(const struct records *records, size_t section, uint64_t offset);

/* Adds the places where the .debug_frame entry whose address field is at `at` changes its rules.
 * `start` is the entry's own place. */
void read_frame_entry(struct records *records, struct span frames, uint64_t at,
                      struct record start);

#endif
