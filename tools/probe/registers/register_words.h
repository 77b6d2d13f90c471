/* Draws words in which it is clear which operand a register that nvdisasm marks belongs to. */
#ifndef PROBE_REGISTER_WORDS_H
#define PROBE_REGISTER_WORDS_H

#include "gen/model/model.h"

/* A part of an operand that names a register. Its rank counts the form's earlier parts of the
 * same register file. A word of rank n names a register in the parts of that rank, and has RZ,
 * URZ or PT in the others. */
struct register_part {
  unsigned operand, part, rank;
  cusass_kind kind;
};

enum { ANY_RANK = 255 }; /* a word in which any part may name a register, as in real code */

struct register_layout {
  const struct form *form;
  struct register_part parts[CUSASS_MAX_OPERANDS * CUSASS_PARTS];
  unsigned part_count, rank_count;
  cusass_word selectors; /* the bits that a count may depend on: tables and small integers */
};

void find_register_layout(const struct form *form, struct register_layout *out);

/* Returns the register that a part names, or -1 for RZ, URZ, PT and UPT. */
int named_register(const struct register_layout *layout, const struct register_part *part,
                   cusass_word word);

/* Draws a random legal word that matches `pinned`, and after which execution can go on to the
 * next word. Returns false if many tries find none. */
bool draw_word(const struct register_layout *layout, unsigned rank, cusass_pattern pinned,
               uint64_t *random, cusass_word *out);

/* Every drawn word has this guard, so that not even an EXIT ends its function. */
enum { DRAWN_GUARD = 6 };

#endif
