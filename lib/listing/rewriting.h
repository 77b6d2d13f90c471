/* Rewrites an instruction as a listing has it into text that cusass_assemble reads. Names and
 * expressions become numbers and registers, and comments, notes and annotations are taken out. */
#ifndef LIB_LISTING_REWRITING_H
#define LIB_LISTING_REWRITING_H

#include "reader.h"

/* One instruction as it was written. */
struct written {
  const char *text, *end;
  const char *annotations; /* the first, or NULL */
  uint64_t address;        /* from its address comment, or NO_ADDRESS */
  struct hex_comments hex;
};

/* Where a piece of the new text starts, there and in the listing. */
struct anchor {
  size_t offset;
  const char *source;
  bool is_copy; /* byte for byte */
};

/* The new text has PLACEHOLDER for an operand that names a label or a symbol. */
struct placeholder {
  size_t offset;    /* of its first digit, or NOWHERE for a bare label, which stays in the text */
  struct name text; /* `(name), 32@lo(name), or the bare name */
  int64_t addend;   /* what was added outside the parentheses */
  bool lacks_bank;
};

/* What NVIDIA's scheduling notes say: `&wr=0x3 &req={1} ?trans2`. */
struct notes {
  bool present;
  cusass_control control;
};

struct rewriting {
  cusass_buffer text;
  ARRAY(struct anchor) anchors;
  struct placeholder placeholders[CUSASS_MAX_OPERANDS];
  size_t placeholder_count;
  const char *tail; /* where the notes and annotations start */
  unsigned reuse;   /* from CuAssembler's older prefix, or UINT_MAX */
};

/* ---- operands.c ---- */

/* False after a complaint. */
bool rewrite(struct reader *reader, const struct written *written, struct rewriting *out);
/* The place in the listing that an offset in the new text came from. */
const char *source_of(const struct rewriting *rewriting, size_t offset);

/* ---- annotations.c ---- */

/* Whether a note or an annotation starts here. */
bool starts_tail(const char *at, const char *end);
/* False after a complaint. */
bool read_notes(struct reader *reader, const struct written *written, const char *tail,
                struct notes *notes);
/* These add to the latest statement. */
bool add_reference(struct reader *reader, struct reference reference);
void read_annotations(struct reader *reader, const char *tail, const char *end);
void add_operand_reference(struct reader *reader, const struct written *written,
                           const struct placeholder *placeholder, const cusass_form *form,
                           unsigned operand);
/* Notes the latest statement's relative operand. Its `label` is 0 where it is a number. */
void add_branch(struct reader *reader, struct branch branch);

#endif
