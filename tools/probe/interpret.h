/* Decodes by a form of the model, for which no code has been generated yet. */
#ifndef PROBE_INTERPRET_H
#define PROBE_INTERPRET_H

#include "gen/model/model.h"

/* For cusass_format, since a form under study belongs to no set. */
static const cusass_set unspaced_set;

/* What a field holds, as cusass_operand has it. */
int64_t field_value(const cusass_slot *slot, unsigned part, cusass_word word);
/* The word with a field set to a raw value. */
cusass_word with_field(cusass_word word, const cusass_field *field, uint64_t raw);

bool schedule_is_legal(const struct form *form, cusass_word word);
/* Returns false if the form refuses the word. `description` is the form's. */
bool interpret(const struct form *form, const cusass_form *description, cusass_word word,
               cusass_instruction *out);

#endif
