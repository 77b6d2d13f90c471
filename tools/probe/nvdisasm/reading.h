/* A reading is nvdisasm's text for one word, parsed into its mnemonic, modifiers and operands. */
#ifndef PROBE_READING_H
#define PROBE_READING_H

#include "nvdisasm.h"
#include "text/text.h"

/* Its strings are interned, so that equal ones have the same address. An absent text is "". */
struct reading {
  const char *mnemonic;  /* NULL for an illegal word */
  const char *modifiers; /* without a declared alias */
  /* The mnemonic, a space, and a character for the kind of each number or name that is printed.
   * Words with different signatures need different forms, unless an operand is optional. */
  const char *signature;
  uint64_t address;
  cusass_operand guard;
  unsigned count;
  cusass_token tokens[CUSASS_MAX_OPERANDS]; /* `parts` is set for every kind */
};

/* Returns the one lasting copy of a string. */
const char *intern(const char *text, size_t length);

/* Operands in the mask `relative` are read as branch targets. Returns whether the word is legal. */
bool read_answer(const struct answer *answer, unsigned relative, struct reading *out);

int64_t part_value(const cusass_operand *operand, unsigned part);
/* Whether two operands have the same kind and numbers, whatever their flags and texts. */
bool same_numbers(const cusass_token *a, const cusass_token *b);

#endif
