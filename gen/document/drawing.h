/* One form as its document lays it out, before any meaning is given to its labels. */
#ifndef GEN_DOCUMENT_DRAWING_H
#define GEN_DOCUMENT_DRAWING_H

#include "source.h"

/* A label other than 0 and 1, with the empty cells after it. */
struct cell {
  struct span label;
  unsigned start, width;
};

struct drawn_row {
  struct span text;
  unsigned value;
};

struct drawn_table {
  struct span heading;
  cusass_role role;
  unsigned number;  /* of the group or the operand */
  struct span tail; /* of the heading */
  unsigned width;   /* of its values; 0 without rows */
  ARRAY(struct drawn_row) rows;
};

/* The bit of each column, within its half of the word. */
struct ruler {
  unsigned count;
  uint8_t bits[ROW_BITS];
};

struct drawing {
  unsigned format; /* of its document; 0 for a published page */
  struct span signature, distilled, key;
  struct span head; /* of the signature: `I2I.SAT.S32` */
  char mnemonic[MNEMONIC_SIZE];
  unsigned slot_count;
  cusass_slot slots[CUSASS_MAX_OPERANDS];    /* kinds and present parts; CUSASS_NONE if unknown */
  struct span operands[CUSASS_MAX_OPERANDS]; /* as the signature spells them */
  struct span names[CUSASS_MAX_OPERANDS];    /* likewise; empty if it gives none */
  ARRAY(struct span) uses;
  cusass_pattern constants;
  struct ruler ruler;
  struct span halves[2]; /* the rows of cells */
  bool closed[2];        /* whether each has its last cell, `end` */
  unsigned cell_count;
  struct cell cells[WORD_BITS];
  ARRAY(struct span) remarks;
  unsigned table_count;
  struct drawn_table tables[MAX_TABLES];
  cusass_location last_line;
};

/* Whether the line after the current one can only follow a signature. */
bool at_signature(const struct source *source);
/* Reads the form that starts on the current line. Free the drawing either way. */
bool read_drawing(struct source *source, unsigned format, struct drawing *drawing,
                  cusass_report *notes);
void drawing_free(struct drawing *drawing);
/* What a drawing says in either kind of document: the mnemonic, operand kinds and constants. */
struct form blank_form(const struct drawing *drawing);

/* What the patterns of a fact's `for` are matched with: `IMAD.U32(R,R,INT_IMM,R)`, for the head
 * `IMAD.U32`. The caller frees it. */
cusass_buffer scope_name(const struct drawing *drawing, struct span head);
/* Whether a pattern matches the whole name, its head or its mnemonic. */
bool scope_matches(struct span patterns, const cusass_buffer *name);

/* `Modifier Group 2`, `Operand 1 operand modifiers` and the like. */
bool expect_heading(struct span *span, cusass_role *role, unsigned *number);

static inline cusass_word cell_bits(const struct cell *cell) {
  return word_range(cell->start, cell->width);
}

/* Checks that the table's values are as wide as its bits in the grid. */
bool check_table_width(const struct drawn_table *table, cusass_word bits);
/* Turns `GE.` into `.GE`. Any other safe text is taken as it is. */
bool read_row_text(struct span text, cusass_row *row);

#endif
