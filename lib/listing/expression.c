#include "expression.h"

#include "printer.h"

enum { MAX_DEPTH = 64 };

static bool fail(struct expression *expression, const char *at, const char *fault) {
  expression->at = at;
  expression->fault = fault;
  return false;
}

/* ---- Registers ------------------------------------------------------------------------------ */

static const struct register_file {
  const char *prefix;
  uint8_t kind;
  char idle_letter; /* of RZ and PT */
  uint16_t idle;
} REGISTER_FILES[] = {{"r", CUSASS_R, 'z', CUSASS_RZ},
                      {"ur", CUSASS_UR, 'z', CUSASS_URZ},
                      {"p", CUSASS_P, 't', CUSASS_PT},
                      {"up", CUSASS_UP, 't', CUSASS_PT},
                      {"b", CUSASS_B, 0, UINT16_MAX}};

static const struct register_file *file_of(unsigned kind) {
  const struct register_file *file = REGISTER_FILES;
  while (file->kind != kind)
    file++;
  return file;
}

struct register_term register_named(struct name name) {
  const char *end = name.text + name.length;
  for (size_t i = 0; i < COUNT_OF(REGISTER_FILES); i++) {
    const struct register_file *file = &REGISTER_FILES[i];
    const char *at = match_words(name.text, end, file->prefix);
    if (!at || at == end)
      continue;
    if (at + 1 == end && lower_case(*at) == file->idle_letter)
      return (struct register_term){file->kind, file->idle};
    unsigned number = 0;
    for (; at < end && is_digit(*at); at++)
      number = number < 1000 ? 10 * number + (unsigned)(*at - '0') : number;
    if (at == end) /* UR255 is no spelling of URZ. */
      return (struct register_term){
          file->kind, (uint16_t)(file->kind == CUSASS_UR && number == CUSASS_URZ ? 256 : number)};
  }
  return (struct register_term){CUSASS_NONE, 0};
}

void print_register(struct register_term term, cusass_buffer *out) {
  const struct register_file *file = file_of(term.kind);
  print_text(out, cusass_kind_name(term.kind));
  if (term.number == file->idle)
    buffer_add_number(out, (unsigned char)file->idle_letter & ~0x20U, 1);
  else
    buffer_print(out, "%u", term.number);
}

bool fold_register(struct expression *expression, struct value *value) {
  if (value->ureg.kind || value->bank || value->reference.length)
    return fail(expression, expression->at, "only a number can be added to a register here");
  int64_t idle = file_of(value->reg.kind)->idle;
  if (value->has_number &&
      (value->reg.number == idle ? value->number != 0
                                 : value->number < -(int64_t)value->reg.number ||
                                       value->number >= idle - value->reg.number))
    return fail(expression, expression->at, "this gives a register that does not exist");
  value->reg.number = (uint16_t)(value->reg.number + value->number);
  value->number = 0;
  value->has_number = false;
  return true;
}

/* ---- Numbers -------------------------------------------------------------------------------- */

const char *number_end(const char *at, const char *end) {
  const char *start = at;
  at = name_end(at, end);
  bool is_decimal = at - start < 2 || !is_letter(start[1]) || lower_case(start[1]) == 'e';
  if (is_decimal && at > start && lower_case(at[-1]) == 'e' && end - at >= 2 &&
      (*at == '+' || *at == '-') && is_digit(at[1]))
    at = name_end(at + 1, end);
  return at;
}

bool is_integer(struct name number) {
  const char *end = number.text + number.length;
  const char *at = match_words(number.text, end, "0x");
  uint64_t ignored = 0;
  if (at)
    return at < end && read_hex(at, end, &ignored) == end;
  for (at = number.text; at < end && is_digit(*at);)
    at++;
  return at == end && number.length;
}

static bool read_number(struct expression *expression, struct value *value) {
  const char *start = expression->at;
  const char *end = expression->at = number_end(start, expression->end);
  const char *digits = match_words(start, end, "0x");
  uint64_t number = 0;
  if (!is_integer(name_between(start, end))) {
    value->real = name_between(start, end);
    return true;
  }
  if (digits) {
    while (digits < end && *digits == '0')
      digits++;
    if (read_hex(digits, end, &number) - digits > 16)
      return fail(expression, start, "this number has more than 64 bits");
  } else if (*start == '0' && end - start > 1) {
    return fail(expression, start, "a leading 0 could mean octal; leave it out, or write hex");
  }
  for (const char *at = start; !digits && at < end; at++) {
    if (number > ((uint64_t)INT64_MAX - (unsigned)(*at - '0')) / 10)
      return fail(expression, start, "this number has more than 64 bits");
    number = 10 * number + (unsigned)(*at - '0');
  }
  *value = (struct value){.number = (int64_t)number, .has_number = true, .is_pattern = digits};
  return true;
}

/* ---- Terms ---------------------------------------------------------------------------------- */

const char *reference_end(const char *at, const char *end) {
  if (looking_at(at, end, "32@"))
    at = name_end(at + 3, end);
  else if (looking_at(at, end, "`"))
    at = past_blanks(at + 1, end);
  else
    return NULL;
  size_t depth = 0;
  for (bool open = looking_at(at, end, "("); open && at < end; at++) {
    depth += *at == '(';
    if (*at == ')' && !--depth)
      return at + 1;
  }
  return NULL;
}

static bool read_group(struct expression *expression, struct value *value) {
  const char *open = expression->at++;
  bool in_bars = expression->in_bars;
  expression->in_bars = false;
  if (!evaluate(expression, value))
    return false;
  expression->in_bars = in_bars;
  expression->at = past_comments(expression->at, expression->end);
  if (!looking_at(expression->at, expression->end, ")"))
    return fail(expression, open, "this parenthesis is never closed");
  expression->at++;
  return true;
}

/* R(n) and its like, and offset(name). */
static bool read_call(struct expression *expression, struct name name, struct value *value) {
  if (name_is(name, "offset")) {
    bool done = read_group(expression, value);
    value->bank = 0;
    return done;
  }
  const struct register_file *file = REGISTER_FILES;
  while (!name_means(name, file->prefix))
    if (++file == REGISTER_FILES + COUNT_OF(REGISTER_FILES))
      return fail(expression, name.text, "only R, UR, P, UP, B and offset take parentheses");
  if (!read_group(expression, value))
    return false;
  if (value->real.length || (value->reg.kind && value->reg.kind != file->kind))
    return fail(expression, name.text, "expected a number, or a register of this kind");
  value->reg.kind = file->kind;
  return fold_register(expression, value);
}

static bool find_value(struct expression *expression, struct name name, struct value *value) {
  value->reg = register_named(name);
  return value->reg.kind || (name.length && expression->find(expression->user, name, value));
}

/* A name may hold dots, as block_size.x does. Otherwise the first dot starts a suffix. */
static bool read_named(struct expression *expression, struct value *value) {
  struct name name = name_between(expression->at, name_end(expression->at, expression->end));
  expression->at += name.length;
  if (looking_at(expression->at, expression->end, "("))
    return read_call(expression, name, value);
  if (find_value(expression, name, value))
    return true;
  const char *dot = memchr(name.text, '.', name.length);
  if (dot && find_value(expression, name_between(name.text, dot), value) && value->reg.kind) {
    expression->at = dot;
    return true;
  }
  expression->culprit = name;
  return fail(expression, name.text, "unknown name");
}

static bool read_primary(struct expression *expression, struct value *value) {
  const char *at = expression->at;
  const char *end = expression->end;
  *value = (struct value){0};
  if (looking_at(at, end, "`") || looking_at(at, end, "32@")) {
    if (!(expression->at = reference_end(at, end)))
      return fail(expression, at, "expected a name in parentheses, as in `(name)");
    value->reference = name_between(at, expression->at);
    return true;
  }
  if (at < end && (is_digit(*at) || (*at == '.' && end - at > 1 && is_digit(at[1]))))
    return read_number(expression, value);
  if (at == end || (*at != '(' && !is_name_character(*at)))
    return fail(expression, at, "expected a number or a name");
  if (!(*at == '(' ? read_group(expression, value) : read_named(expression, value)))
    return false;
  if (!value->reg.kind || !looking_at(expression->at, end, "."))
    return true;
  if (value->suffix.length)
    return fail(expression, expression->at, "this register has a suffix already");
  value->suffix = name_between(expression->at, name_end(expression->at, end));
  expression->at += value->suffix.length;
  return fold_register(expression, value);
}

static bool apply_sign(struct expression *expression, const char *sign, struct value *value) {
  if (*sign == '+')
    return true;
  if (*sign == '-' && value->real.length) {
    value->sign = value->sign ? 0 : '-';
  } else if (value->reg.kind && !value->sign && !expression->in_address) {
    value->sign = *sign;
  } else if (is_plain_number(value) && (*sign == '~' || value->number != INT64_MIN)) {
    value->number = *sign == '-' ? -value->number : ~value->number;
    value->is_pattern |= *sign == '~';
  } else {
    return fail(expression, sign, "this sign cannot stand here");
  }
  return true;
}

bool evaluate_term(struct expression *expression, struct value *value) {
  const char *at = expression->at = past_comments(expression->at, expression->end);
  if (++expression->depth > MAX_DEPTH)
    return fail(expression, at, "the expression is nested deeper than the limit of 64");
  bool has_sign = at < expression->end && (*at == '-' || *at == '~' || *at == '+');
  expression->at += has_sign;
  bool done = has_sign ? evaluate_term(expression, value) && apply_sign(expression, at, value)
                       : read_primary(expression, value);
  expression->depth--;
  return done;
}

/* ---- Operators ------------------------------------------------------------------------------ */

static const char TOO_LARGE[] = "the result has more than 64 bits";

static const char *add_register(struct value *sum, const struct value *term) {
  if (term->ureg.kind || (sum->reg.kind && (sum->ureg.kind || sum->sign || term->sign)))
    return "these registers cannot be added";
  if (sum->reg.kind == CUSASS_R && term->reg.kind == CUSASS_UR && !term->suffix.length) {
    sum->ureg = term->reg;
    return NULL;
  }
  if (sum->reg.kind &&
      (sum->reg.kind != CUSASS_UR || term->reg.kind != CUSASS_R || sum->suffix.length))
    return "these registers cannot be added";
  sum->ureg = sum->reg;
  sum->reg = term->reg;
  sum->suffix = term->suffix;
  sum->sign = term->sign;
  return NULL;
}

static const char *add(struct value *sum, const struct value *term) {
  if ((sum->bank && term->bank) || (sum->reference.length && term->reference.length))
    return "two addresses cannot be added";
  sum->bank |= term->bank;
  if (term->reference.length)
    sum->reference = term->reference;
  if (__builtin_add_overflow(sum->number, term->number, &sum->number))
    return TOO_LARGE;
  return term->reg.kind ? add_register(sum, term) : NULL;
}

static const char *subtract(struct value *difference, const struct value *term) {
  if (term->reg.kind || term->reference.length || (term->bank && term->bank != difference->bank))
    return "only a number can be subtracted here";
  difference->bank = term->bank ? 0 : difference->bank;
  return __builtin_sub_overflow(difference->number, term->number, &difference->number) ? TOO_LARGE
                                                                                       : NULL;
}

static const char *shift(char sign, int64_t *a, int64_t b) {
  if (b < 0 || b > 63)
    return "a shift must be by 0 to 63 bits";
  if (sign == '>') {
    *a = *a < 0 ? ~(~*a >> b) : *a >> b;
    return NULL;
  }
  if (b && (*a < 0 ? (uint64_t) ~*a >> (63 - b) : (uint64_t)*a >> (64 - b)))
    return TOO_LARGE;
  *a = (int64_t)((uint64_t)*a << b);
  return NULL;
}

static const char *calculate(char sign, int64_t *a, int64_t b) {
  switch (sign) {
  case '*':
    return __builtin_mul_overflow(*a, b, a) ? TOO_LARGE : NULL;
  case '/':
  case '%':
    if (!b || (b == -1 && *a == INT64_MIN))
      return b ? TOO_LARGE : "division by zero";
    *a = sign == '/' ? *a / b : *a % b;
    return NULL;
  case '&':
    *a &= b;
    return NULL;
  case '^':
    *a ^= b;
    return NULL;
  case '|':
    *a |= b;
    return NULL;
  default:
    return shift(sign, a, b);
  }
}

static const char *combine(char sign, struct value *left, const struct value *right) {
  if (left->real.length || right->real.length)
    return "expressions take integers only";
  left->has_number |= right->has_number;
  left->is_pattern |= right->is_pattern || !strchr("+-*%", sign);
  if (sign == '+')
    return add(left, right);
  if (sign == '-')
    return subtract(left, right);
  if (!is_plain_number(left) || !is_plain_number(right))
    return "a register or an address takes only + and -; use parentheses around the rest";
  return calculate(sign, &left->number, right->number);
}

/* How tightly the operator at `at` binds, or 0 if the expression ends there. */
static unsigned precedence_at(const struct expression *expression, const char *at,
                              const struct value *left) {
  static const char *const levels[] = {"|", "^", "&", "<>", "+-", "*/%"};
  const char *end = expression->end;
  if (at == end || !*at || looking_at(at, end, "//") || (*at == '|' && expression->in_bars) ||
      ((*at == '<' || *at == '>') && (at + 1 == end || at[1] != *at)))
    return 0;
  /* In `BRX R2 -0x110`, no comma parts the operands. */
  if (*at == '-' && left->reg.kind && !expression->in_address && expression->depth == 0 &&
      at > expression->at && past_blanks(at + 1, end) == at + 1)
    return 0;
  for (unsigned level = 0; level < COUNT_OF(levels); level++)
    if (strchr(levels[level], *at))
      return level + 1;
  return 0;
}

static bool evaluate_above(struct expression *expression, unsigned least, struct value *value) {
  if (!evaluate_term(expression, value))
    return false;
  for (;;) {
    const char *at = past_comments(expression->at, expression->end);
    unsigned precedence = precedence_at(expression, at, value);
    if (precedence <= least)
      return true;
    struct value right;
    expression->at = at + 1 + (*at == '<' || *at == '>');
    if (!evaluate_above(expression, precedence, &right))
      return false;
    const char *fault = combine(*at, value, &right);
    if (fault)
      return fail(expression, at, fault);
  }
}

bool evaluate(struct expression *expression, struct value *value) {
  return evaluate_above(expression, 0, value);
}
