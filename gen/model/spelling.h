/* The parts of a form in the words of a measured document. Each comment shows an example. */
#ifndef GEN_MODEL_SPELLING_H
#define GEN_MODEL_SPELLING_H

#include "layout.h"
#include "phrase.h"

/* `IMAD.WIDE`: the mnemonic and the modifiers that have no bits. */
void say_head(cusass_buffer *phrase, const struct form *form);
/* `c[INT_IMM][R+INT_IMM]` */
void say_kind(cusass_buffer *phrase, const cusass_slot *slot);
/* `operand 2`, or in an address `operand 2.value` */
void say_part(cusass_buffer *phrase, const struct form *form, unsigned operand, unsigned part);
/* `cNEG cABS` */
void say_flags(cusass_buffer *phrase, unsigned flags);
/* These two continue a list of attributes that began at `start`. */
void say_slot_attributes(cusass_buffer *phrase, size_t start, const cusass_slot *slot);
void say_field_attributes(cusass_buffer *phrase, size_t start, const cusass_slot *slot,
                          unsigned part);

/* The bit's label in the grid, into an empty buffer. It names all that claims the bit, so that
 * reading a faulty form back reports the fault. */
void say_label(cusass_buffer *label, const struct form *form, unsigned bit);
/* `Modifier Group 2` */
void say_heading(cusass_buffer *phrase, const struct form *form, size_t table);
/* `GE.`, or the row's flags */
void say_row(cusass_buffer *phrase, const cusass_row *row);

void say_uses(cusass_buffer *phrase, const struct form *form);
void say_shown_barriers(cusass_buffer *phrase, const struct form *form);
/* `yield 1-15, no yield 1-11` */
void say_schedule(cusass_buffer *phrase, uint32_t schedule);
void say_exception(cusass_buffer *phrase, const cusass_exception *exception);
void say_alias(cusass_buffer *phrase, const cusass_alias *alias);
/* The lines from `schedule:` to `alias:`. */
void say_rule_lines(cusass_buffer *out, const struct form *form);

#endif
