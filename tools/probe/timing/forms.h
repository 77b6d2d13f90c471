/* Finds the forms of compiled words in a set for which no code has been generated. */
#ifndef PROBE_TIMING_FORMS_H
#define PROBE_TIMING_FORMS_H

#include "gen/facts/instructions.h"
#include "gen/model/set.h"

struct described_form {
  const struct form *model;
  cusass_form *description;
  struct form_facts facts;
  cusass_fact_sheet sheet;
};

struct form_index {
  ARRAY(struct described_form *) all;
  ARRAY(const struct described_form *) by_opcode[1 << CUSASS_OPCODE_BITS];
};

/* The set must outlive the index. */
struct form_index *form_index_new(const struct set *set);
void form_index_free(struct form_index *index);

/* Fills in the form and the guard alone, or returns false. */
bool form_index_decode(const struct form_index *index, cusass_word word, cusass_instruction *out);

#endif
