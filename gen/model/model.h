/* What a set of documents says, once read. The reader and the probe build it; the checker, the
 * emitter and the document writer read it. It shares its leaves with the runtime's descriptors. */
#ifndef GEN_MODEL_H
#define GEN_MODEL_H

#include "cusass_form.h"
#include "memory.h"

enum {
  NAME_SIZE = 160,
  DISTILLED_SIZE = 256,
  MNEMONIC_SIZE = CUSASS_MNEMONIC_SIZE,
  FIELD_NAME_SIZE = 32,
  MAX_TABLES = 32,
  MAX_USES = 24
};

struct table {
  cusass_role role;
  unsigned operand;
  cusass_word bits;       /* a row's value holds these, lowest first */
  ARRAY(cusass_row) rows; /* the legal values; of two with one text, the preferred comes first */
  char name[FIELD_NAME_SIZE]; /* of a modifier group, in lower case; "" if it has none */
};

struct use {
  unsigned operand, part, mode;
  cusass_word bits;      /* that the count depends on; mostly none */
  ARRAY(uint8_t) counts; /* one for each value of `bits` */
};

/* Where the values of a form's unprinted bits came from, best first. */
enum evidence {
  EVIDENCE_COMPILED, /* compilers wrote this form */
  EVIDENCE_PARENT,   /* they wrote it for another architecture */
  EVIDENCE_SIBLING,  /* a sibling form prints an operand there, or compilers wrote a sibling */
  EVIDENCE_NONE      /* zero */
};

struct form {
  cusass_location where;
  char name[NAME_SIZE]; /* a C identifier; see form_default_name */
  char mnemonic[MNEMONIC_SIZE];
  char distilled[DISTILLED_SIZE]; /* an example of its text, for people; not safe in a comment */
  cusass_kind guard;
  unsigned traits; /* CUSASS_FORM_SHOWS_x and CUSASS_FORM_USES_KNOWN */
  /* Each bit is fixed, unprinted, or part of the guard, the control fields, a slot or tables. */
  cusass_pattern fixed, unprinted;
  enum evidence evidence;
  unsigned slot_count;
  cusass_slot slots[CUSASS_MAX_OPERANDS];
  char operand_names[CUSASS_MAX_OPERANDS][FIELD_NAME_SIZE]; /* in lower case, or "" */
  ARRAY(struct table) tables; /* modifier tables in print order, then the operands' tables */
  uint32_t schedules[16];     /* as in cusass_form */
  ARRAY(cusass_pattern) illegal;
  ARRAY(cusass_exception) exceptions;
  ARRAY(cusass_alias) aliases;
  ARRAY(struct use) uses;
};

struct document {
  char mnemonic[MNEMONIC_SIZE];
  bool measured;          /* written by the probe or by hand, so never repaired */
  unsigned format;        /* of the file that it was read from; 0 for a published page */
  bool hand_kept;         /* written by hand, so the probe leaves it alone */
  bool untouched;         /* its checksum shows that nobody has edited it */
  cusass_buffer evidence; /* how a hand-kept document is known, in lines */
  ARRAY(struct form) forms;
};

void table_free(struct table *table);
void form_free(struct form *form);
void document_free(struct document *document);

/* The row for a word, or NULL. */
const cusass_row *table_row(const struct table *table, cusass_word word);
unsigned longest_row(const struct table *table);
/* Whether the fixed bits, the tables and the illegal patterns allow the word. */
bool form_accepts(const struct form *form, cusass_word word);

cusass_word field_bits(const cusass_field *field);
/* The bits of an operand's fields and flags, without its tables. */
cusass_word slot_bits(const cusass_slot *slot);

/* The mnemonic, the fixed modifiers and the operand kinds: IMAD_WIDE_R_P_R_R_R. */
void form_default_name(const struct form *form, char name[NAME_SIZE]);

#endif
