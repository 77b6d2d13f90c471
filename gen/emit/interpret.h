/* Decodes words by walking a form of the model, so that no code need be generated for it. */
#ifndef GEN_EMIT_INTERPRET_H
#define GEN_EMIT_INTERPRET_H

#include "gen/model/layout.h"

/* Returns a field's value as a cusass_operand would hold it. */
int64_t field_value(const cusass_slot *slot, unsigned part, cusass_word word);
/* Returns the word with a field set to a raw value. */
cusass_word with_field(cusass_word word, const cusass_field *field, uint64_t raw);

bool schedule_is_legal(const struct form *form, cusass_word word);
/* Returns false if the form refuses the word. `description` comes from describe_form(form). */
bool interpret(const struct form *form, const cusass_form *description, cusass_word word,
               cusass_instruction *out);
/* Does the same, but gives nvdisasm's text for the word at that address. */
bool format_word(const struct form *form, const cusass_form *description, cusass_word word,
                 uint64_t address, char text[CUSASS_TEXT_SIZE]);

struct word_text {
  char text[sizeof "0x" + 2 * (size_t)CUSASS_WORD_BYTES];
};

/* The word in hexadecimal, as `cusass explain` takes it. */
struct word_text word_text(cusass_word word);

#endif
