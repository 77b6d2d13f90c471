/* What spec/instructions.facts says about a form. */
#ifndef GEN_FACTS_INSTRUCTIONS_H
#define GEN_FACTS_INSTRUCTIONS_H

#include "gen/model/model.h"

enum { DESCRIPTION_SIZE = 100, MAX_FACT_CASES = 64 };

struct form_facts {
  cusass_facts facts; /* `description` stays valid until the program ends */
  /* The facts that depend on the modifiers. `choices` has an index into `cases` for each value of
   * `bits`; with one case, both are empty. */
  unsigned case_count;
  cusass_fact_case cases[MAX_FACT_CASES];
  cusass_word bits;
  ARRAY(uint8_t) choices;
  /* These stand in for the document's uses of the operands in the mask `replaced`. */
  unsigned use_count, replaced;
  cusass_use uses[MAX_USES];
  bool uses_known;
};

/* The first call reads the built-in file, and ends the program if that has a fault. */
struct form_facts form_facts(const struct form *form);
void form_facts_free(struct form_facts *facts);

/* In `words`, the form extends its 32-bit integer to 64 bits, so an encoder must take only the
 * values from `least` to `most`. Most forms have no such words. The caller frees the list. */
struct widening {
  unsigned operand;
  int64_t least, most;
  ARRAY(cusass_pattern) words;
};

struct widening form_widening(const struct form *form);

/* As the facts file spells them. In capitals and with `_` for `-`, they end the constants' names.
 */
extern const char *const target_kind_names[CUSASS_TARGET_KINDS];
extern const char *const instruction_role_names[CUSASS_ROLES];

/* The value of a mnemonic's CUSASS_OP_ constant. It depends on the name alone. */
uint32_t mnemonic_constant(const char *mnemonic);

#endif
