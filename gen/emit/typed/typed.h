/* Typed encoders: a header for each mnemonic, and one for the set that includes them. */
#ifndef GEN_EMIT_TYPED_TYPED_H
#define GEN_EMIT_TYPED_TYPED_H

#include "gen/emit/constants.h"
#include "plan.h"

/* The header of one mnemonic. It depends on no other document, so a child set can include it. */
void emit_typed_header(cusass_buffer *code, const char *set, const struct document *document);
/* Gives the calls of a document that `set` inherits from `owner` the set's own names. */
void emit_typed_synonyms(cusass_buffer *code, const char *set, const char *owner,
                         const struct document *document);

/* `cusass_sm90a_LDG_E`: the macro that reaches the form. */
void say_call_name(cusass_buffer *out, const char *set, const struct typed_plan *plan);
/* `cusass_sm90a_LDG_E(code, [P predicate], R destination, GLOBAL address, [P condition])` */
void say_typed_call(cusass_buffer *out, const char *set, const struct typed_plan *plan);

/* ---- Its parts ------------------------------------------------------------------------------ */

/* A header on its way. Its forms share definitions, which are named as constants are. */
struct typed_emission {
  const char *set, *mnemonic;
  ARRAY(char *) definitions;
  cusass_buffer *code;
  struct claims claims;
};

/* Defines the list of a form's modifiers for CUSASS_CALL, and gives its name. */
struct symbol define_modifiers(struct typed_emission *emission, const struct typed_plan *plan);
void emit_typed_encoder(struct typed_emission *emission, const struct typed_plan *plan);
/* The comment above a call, which lists its `count` forms and their choices. */
void emit_reference(cusass_buffer *code, const char *set, const struct typed_plan *plans,
                    size_t count);

#endif
