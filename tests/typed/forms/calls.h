/* What the file that write_calls.c generates shares with compare.c. */
#ifndef TESTS_TYPED_CALLS_H
#define TESTS_TYPED_CALLS_H

#include "cusass_typed.h"

enum { MOST_GROUPS = 32 };

/* An instruction for the struct encoder, and the ids that stand for its texts. */
struct arguments {
  cusass_instruction instruction;
  uint32_t operand_ids[CUSASS_MAX_OPERANDS];
  uint32_t modifier_ids[MOST_GROUPS]; /* by table */
};

typedef void typed_call(cusass_code *code, const struct arguments *a);

struct form_calls {
  const char *form;
  typed_call *full; /* with every operand, and modifiers that are chosen at run time */
  /* Without the optional operands or a guard, and with the constant modifiers of `word`. */
  typed_call *brief;
  cusass_word word;
};

extern const cusass_set *const tested_set;
extern const struct form_calls form_calls[]; /* ends with a zeroed one */

/* argument_R(a, 2) is operand 2, made by cusass_R. */
#define DECLARE_SMALL(name, tag) cusass_##name argument_##tag(const struct arguments *a, int i);
#define DECLARE_WIDE(name, tag)                                                                    \
  cusass_##name##_operand argument_##tag(const struct arguments *a, int i);
CUSASS_SMALL_OPERANDS(DECLARE_SMALL)
CUSASS_WIDE_OPERANDS(DECLARE_WIDE)
cusass_guard guard_P(const struct arguments *a);
cusass_uniform_guard guard_UP(const struct arguments *a);

#endif
