/* Reads a listing, ours or another tool's, one kernel at a time. */
#ifndef TOOL_LISTING_H
#define TOOL_LISTING_H

#include "labels.h"

/* A later format gets a higher number, and this one stays readable. */
#define LISTING_VERSION "1"
#define LISTING_HEADING ".cusass " LISTING_VERSION

#define NO_ADDRESS UINT64_MAX

/* One instruction as it was written. */
struct statement {
  const char *text; /* empty for a word that has only hex comments */
  size_t index, line;
  uint32_t length, column;
  uint64_t listed_address; /* from its address comment, or NO_ADDRESS */
  cusass_word origin;      /* from its hex comments, */
  uint8_t halves;          /* of which it has this many */
  bool assembled;
  bool ornate; /* the text holds comments, annotations or parentheses */
};

/* An operand such as 32@lo(table), whose value came from the hex comments. */
struct expression {
  const char *text, *end;
  size_t index; /* of its statement */
};

struct complaint {
  size_t line, column, text; /* the last is an offset in `complaint_text` */
};

/* From the statement at `index` on, the address comments count up from `address`, or are absent. */
struct address_run {
  size_t index;
  uint64_t address;
};

/* The instructions of one kernel, or of a listing that names none. */
struct block {
  struct place place; /* of its heading, or else of its first statement */
  bool named;
  struct buffer name;
  const cusass_set *set;              /* NULL after a complaint about it */
  size_t count;                       /* of statements */
  struct statement latest;            /* which may yet receive hex comments */
  ARRAY(struct statement) statements; /* those that wait for the labels; all, if the listing asks */
  ARRAY(struct address_run) addresses;
  struct memo *memo;
  struct labels labels;
  ARRAY(struct expression) expressions;
  uint64_t base;      /* the first statement's address */
  struct buffer code; /* a word for each statement */
  ARRAY(struct complaint) complaints;
  struct buffer complaint_text;
  size_t failures; /* of statements, in the whole listing so far */
};

struct listing {
  const char *file;
  const cusass_set *set;         /* from the command line; NULL lets the listing choose */
  const char *set_source;        /* "-b names", for messages */
  const cusass_control *control; /* for lines that have none, or NULL */
  /* Receives each block that assembled. It may complain to the block, or report and return false.
   */
  bool (*take)(void *state, struct block *block);
  void *state;
  bool keeps_statements; /* for `take` */
};

/* Reports every error, in the order of the lines. */
bool listing_read(const struct listing *listing, struct span text);

/* ---- Between the parts of the reader ----------------------------------------------------------
 */

static inline bool is_blank(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

/* The first `needle` in [at, end), or NULL. */
const char *find_text(const char *at, const char *end, const char *needle);

void block_complain(struct block *block, size_t line, size_t column, const char *format, ...)
    PRINTS(4);
/* Assembles the latest statement if it can, and makes `latest` a new, zeroed one. */
void block_advance(struct block *block, const struct listing *listing);
/* Assembles the rest of the block, hands it over, reports its complaints and empties it. */
bool block_finish(struct block *block, const struct listing *listing);
void block_free(struct block *block);
bool block_find_label(const struct block *block, const char *name, size_t length,
                      uint64_t *address);

/* Where a piece of rewritten text starts, there and in the statement. */
struct anchor {
  size_t offset, source;
  bool copied; /* byte for byte */
};

/* A statement rewritten so that the library can read it. */
struct plain_text {
  struct buffer text;
  ARRAY(struct anchor) anchors;
  bool used_label;
};

/* The offset in the statement that an offset in the rewritten text came from. */
size_t source_offset(const struct plain_text *plain, size_t offset);

/* Drops comments and annotations, and puts numbers for labels and relocations. Returns the cause of
 * a failure and sets `*offset`, or returns NULL. */
const char *make_plain(struct block *block, const struct statement *statement,
                       struct plain_text *plain, size_t *offset);

#endif
