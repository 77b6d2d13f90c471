/* Decodes by a form of the model, for which no code has been generated yet. */
#ifndef PROBE_INTERPRET_H
#define PROBE_INTERPRET_H

#include "gen/model/model.h"

/* What a field holds, as cusass_operand has it. */
int64_t field_value(const cusass_slot *slot, unsigned part, cusass_word word);
/* The word with a field set to a raw value. */
cusass_word with_field(cusass_word word, const cusass_field *field, uint64_t raw);

bool schedule_is_legal(const struct form *form, cusass_word word);
/* Returns false if the form refuses the word. `description` is the form's. */
bool interpret(const struct form *form, const cusass_form *description, cusass_word word,
               cusass_instruction *out);
/* The same, as nvdisasm's text for the word at that address. */
bool format_word(const struct form *form, const cusass_form *description, cusass_word word,
                 uint64_t address, char text[CUSASS_TEXT_SIZE]);

struct word_text {
  char text[sizeof "0x" + 2 * (size_t)CUSASS_WORD_BYTES];
};

/* The word in hexadecimal, as `cusass explain` takes it. */
struct word_text word_text(cusass_word word);

#endif
