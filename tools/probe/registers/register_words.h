/* Words in which it is plain which operand a marked register belongs to. */
#ifndef PROBE_REGISTER_WORDS_H
#define PROBE_REGISTER_WORDS_H

#include "gen/model/model.h"

/* A part of an operand that names a register. A word of lane n sets the n-th such part of each
 * register file, and has RZ, URZ or PT in the others. */
struct register_part {
  unsigned operand, part, lane;
  cusass_kind kind;
};

enum { ALL_LANES = 255 }; /* sets parts at random, as real code does */

struct anatomy {
  const struct form *form;
  struct register_part parts[CUSASS_MAX_OPERANDS * CUSASS_PARTS];
  unsigned part_count, lane_count;
  cusass_word selectors; /* the bits that a count may depend on: tables and small integers */
};

void find_anatomy(const struct form *form, struct anatomy *out);

/* The register that a part names, or -1 for RZ, URZ, PT and UPT. */
int named_register(const struct anatomy *anatomy, const struct register_part *part,
                   cusass_word word);

/* A random legal word that matches `pinned`, and that the next word can follow. False if many tries
 * find none. */
bool draw_word(const struct anatomy *anatomy, unsigned lane, cusass_pattern pinned,
               uint64_t *random, cusass_word *out);

/* The guard of every drawn word, so that nothing ends its function. */
enum { DRAWN_GUARD = 6 };

#endif
