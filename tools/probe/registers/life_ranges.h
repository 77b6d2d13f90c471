/* The registers that `nvdisasm -plr` marks as read and written. */
#ifndef PROBE_LIFE_RANGES_H
#define PROBE_LIFE_RANGES_H

#include "cusass_base.h"

enum { REGISTER_FILES = 4, FILE_REGISTERS = 256 }; /* CUSASS_R to CUSASS_UP */

/* The registers that one instruction reads and writes. Zeroed, it has none; memcmp compares two. */
struct marks {
  uint64_t bits[2][REGISTER_FILES][FILE_REGISTERS / 64]; /* reads, then writes */
};

void mark_run(struct marks *marks, cusass_access run);
/* `mode` is CUSASS_READ or CUSASS_WRITE. */
bool is_marked(const struct marks *marks, unsigned mode, unsigned kind, unsigned number);
/* Appends how our marks differ from nvdisasm's: "no write of R5, extra read of P0". */
void say_mark_differences(cusass_buffer *out, const struct marks *ours, const struct marks *theirs);

/* Which register file each column of the current section shows. */
struct range_columns {
  uint8_t kinds[REGISTER_FILES + 1];
  size_t starts[REGISTER_FILES + 1]; /* of register 0, from the start of the comment */
  size_t count;
};

/* Reads the marks on one line of a listing made with `-lrm narrow`. It must see every line, in
 * order, since it learns the columns from their headings. Returns false for a heading or a line
 * without columns. */
bool read_range_line(struct range_columns *columns, const char *line, struct marks *out);

struct question {
  cusass_word word;
  size_t group;  /* if nvdisasm cannot analyse one word, its whole group goes unanswered */
  bool answered; /* never for an illegal word */
  struct marks marks;
};

/* Answers questions, which must be sorted by group. `ending` is a word that ends a function. If
 * nvdisasm fails, this prints why and returns false. */
bool ask_ranges(unsigned sm, cusass_word ending, struct question *questions, size_t count);

#endif
