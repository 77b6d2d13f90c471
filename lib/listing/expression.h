/* Integer expressions as in C, over numbers, registers and the names that a listing defines. */
#ifndef LIB_LISTING_EXPRESSION_H
#define LIB_LISTING_EXPRESSION_H

#include "scanner.h"

struct register_term {
  uint8_t kind; /* a cusass_kind; CUSASS_NONE where there is no register */
  uint16_t number;
};

/* A sum of a number and up to one of each other member. */
struct value {
  int64_t number;
  bool has_number;
  bool is_pattern; /* hex, a division or a bit operation went into it, so it is never a float */
  uint8_t bank;    /* 1 + the constant bank that the number is an address in, or 0 */
  char sign;       /* `-` or `~` before a register or a float, or 0 */
  struct register_term reg, ureg; /* `ureg` is the UR of an address that has two registers */
  struct name suffix;             /* of `reg`: ".64", ".reuse" */
  struct name real;               /* a float, as it was written */
  struct name reference;          /* `(name) or 32@lo(name), as it was written */
};

struct expression {
  const char *at, *end;
  /* Gives the value of a name, or false. */
  bool (*find)(void *user, struct name name, struct value *value);
  void *user;
  bool in_address; /* a number beside a register is an offset, and no later register */
  bool in_bars;    /* `|` ends the expression */
  unsigned depth;
  const char *fault; /* after a failure; `at` is then its place */
  struct name culprit;
};

/* Reads as far as the expression goes. */
bool evaluate(struct expression *expression, struct value *value);
/* Reads one operand of an expression, without any binary operator. */
bool evaluate_term(struct expression *expression, struct value *value);
/* Makes R4+1 into R5. */
bool fold_register(struct expression *expression, struct value *value);

static inline bool is_plain_number(const struct value *value) {
  return !value->bank && !value->reg.kind && !value->real.length && !value->reference.length;
}

/* R4, UR4, PT and so on, in any case; the kind is CUSASS_NONE for another name. */
struct register_term register_named(struct name name);
void print_register(struct register_term term, cusass_buffer *out);
/* The end of the number that starts here, whatever its notation. */
const char *number_end(const char *at, const char *end);
bool is_integer(struct name number);
/* The end of the `(...) or 32@lo(...) that starts here, or NULL. */
const char *reference_end(const char *at, const char *end);

#endif
