/* The steps that check a field's value and move it into the word. Struct encoders and typed
 * encoders take the same steps, which cusass_generated.h and cusass_steps.h each define. */
#ifndef GEN_EMIT_FIELD_H
#define GEN_EMIT_FIELD_H

#include "gen/model/model.h"
#include "gen/model/phrase.h"

struct step_spelling {
  const char *separator; /* before each step */
  const char *prefix;    /* of each macro's name */
};

/* The steps for an operand's fields and for the flags that have a bit of their own. */
void say_operand_steps(cusass_buffer *code, const struct step_spelling *spelling,
                       const cusass_slot *slot);
/* The steps that move a loaded value into these bits, lowest first. */
void say_move_steps(cusass_buffer *code, const struct step_spelling *spelling, cusass_word bits);

#endif
