/* Which forms of a set can claim the same words. */
#ifndef GEN_CHECK_OVERLAPS_H
#define GEN_CHECK_OVERLAPS_H

#include "gen/model/bits.h"
#include "gen/model/set.h"

enum { OPCODES = 1 << CUSASS_OPCODE_BITS };

struct claimant {
  const struct form *form;
  const struct set_document *document;
};

/* The forms that allow an opcode, by mnemonic and then by name. */
struct opcode {
  ARRAY(struct claimant) claimants;
  bool contested; /* fixed bits alone do not tell its mnemonics apart */
};

/* Returns an array of OPCODES entries. Where two forms accept one word, and no form is the most
 * specific for it, this prints an error that names both and clears `*sound`. */
struct opcode *check_overlaps(const struct set *set, bool *sound);
void opcodes_free(struct opcode *opcodes);

#endif
