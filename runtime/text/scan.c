/* Takes a line of assembly apart, knowing nothing of any instruction. */
#include "text.h"

typedef struct scanner {
  const char *line, *at;
  char *strings; /* the free end of the line's strings */
  bool is_format_1;
} scanner;

static inline uint16_t scanner_offset(const scanner *s) {
  return (uint16_t)(s->at - s->line);
}

static inline bool scanner_take(scanner *s, char mark) {
  if (*s->at != mark)
    s->at = cusass_skip_blanks(s->at);
  bool found = *s->at == mark;
  s->at += found;
  return found;
}

/* Reads a register and returns its kind, or returns CUSASS_NONE without moving. A number that no
 * register has becomes UINT16_MAX, which every encoder refuses. */
static CUSASS_INLINE cusass_kind scan_register(const char **start, uint16_t *number) {
  static const uint8_t kinds[2][256] = {
      {['R'] = CUSASS_R,
       ['r'] = CUSASS_R,
       ['P'] = CUSASS_P,
       ['p'] = CUSASS_P,
       ['B'] = CUSASS_B,
       ['b'] = CUSASS_B},
      {['R'] = CUSASS_UR, ['r'] = CUSASS_UR, ['P'] = CUSASS_UP, ['p'] = CUSASS_UP}};
  static const struct {
    char letter;
    uint8_t number;
  } nulls[] = {[CUSASS_R] = {'z', CUSASS_RZ},
               [CUSASS_UR] = {'z', CUSASS_URZ},
               [CUSASS_P] = {'t', CUSASS_PT},
               [CUSASS_UP] = {'t', CUSASS_PT},
               [CUSASS_B] = {0, 0}};
  const char *at = *start;
  bool uniform = (*at | 0x20) == 'u';
  at += uniform;
  cusass_kind kind = kinds[uniform][(unsigned char)*at++];
  if (!kind)
    return CUSASS_NONE;
  unsigned value = (unsigned)(*at++ - '0');
  if (value < 10) {
    /* A loop over the digits would be mispredicted for most registers. */
    unsigned digit = (unsigned)(*at - '0');
    bool second = digit < 10;
    value += second * (value * 9 + digit);
    at += second;
    for (; CUSASS_SELDOM(cusass_is_digit(*at)); at++) {
      value = at - *start == 3 + uniform ? value * 10 + (unsigned)(*at - '0') : UINT16_MAX;
      value = value == CUSASS_URZ && kind == CUSASS_UR ? UINT16_MAX : value;
    }
  } else if ((at[-1] | 0x20) == nulls[kind].letter) {
    value = nulls[kind].number;
  } else {
    return CUSASS_NONE;
  }
  if (cusass_is_word(*at))
    return CUSASS_NONE;
  *start = at;
  *number = (uint16_t)value;
  return kind;
}

/* Adds a character to the token's text, which is always the newest string. */
static inline void keep_character(scanner *s, cusass_token *token, char c) {
  if (!token->operand.text)
    token->operand.text = ++s->strings;
  *s->strings++ = c;
  *s->strings = '\0';
}

static void scan_suffixes(scanner *s, cusass_token *token) {
  while (*s->at == '.') {
    if (cusass_starts_word(s->at, ".reuse")) {
      token->operand.flags |= CUSASS_REUSE;
      s->at += 6;
      continue;
    }
    do
      keep_character(s, token, *s->at++);
    while (cusass_is_word(*s->at));
  }
}

static bool scan_offset(scanner *s, int64_t *value) {
  cusass_token number;
  number.error = CUSASS_OK;
  s->at = cusass_skip_blanks(s->at);
  if (!cusass_scan_number(&s->at, s->is_format_1, &number) || number.operand.kind != CUSASS_INT ||
      number.error == CUSASS_BAD_LITERAL)
    return false;
  bool fits = !number.error && number.notation != CUSASS_WRITTEN_HUGE;
  *value = fits ? number.operand.value : INT64_MAX;
  return true;
}

/* The terms of `R2.64+UR4+-0x10]`, in any order. */
static bool scan_sum(scanner *s, cusass_token *token) {
  cusass_operand *operand = &token->operand;
  operand->reg = CUSASS_RZ, operand->ureg = CUSASS_URZ;
  do {
    s->at = cusass_skip_blanks(s->at);
    uint16_t number = 0;
    cusass_kind kind = scan_register(&s->at, &number);
    unsigned part = CUSASS_PART_VALUE;
    if (kind == CUSASS_R) {
      part = CUSASS_PART_REG, operand->reg = number;
      scan_suffixes(s, token);
    } else if (kind == CUSASS_UR) {
      part = CUSASS_PART_UREG, operand->ureg = number;
    } else if (kind != CUSASS_NONE || !scan_offset(s, &operand->value)) {
      return false;
    }
    if (token->parts >> part & 1)
      return false;
    token->parts |= (uint8_t)(1U << part);
  } while (scanner_take(s, '+') || *s->at == '-');
  return scanner_take(s, ']');
}

/* Turns the first pair of brackets, already read, into the bank or descriptor of the second. */
static bool make_outer(cusass_token *token) {
  cusass_operand *operand = &token->operand;
  bool is_bank = operand->kind == CUSASS_CONSTANT;
  if (token->parts != 1U << (is_bank ? CUSASS_PART_VALUE : CUSASS_PART_UREG))
    return false;
  uint64_t bank = (uint64_t)operand->value;
  operand->outer = is_bank ? (uint16_t)(bank < UINT16_MAX ? bank : UINT16_MAX) : operand->ureg;
  operand->value = 0;
  token->parts = 1U << CUSASS_PART_OUTER;
  return true;
}

static bool scan_address(scanner *s, cusass_token *token, const char *bracket) {
  unsigned kind = CUSASS_MEMORY;
  if ((*s->at | 0x20) == 'h' && cusass_starts_word(s->at, "hdesc")) {
    kind = CUSASS_DESC;
    token->style |= CUSASS_STYLE_HIDES_DESCRIPTOR;
  } else if (bracket != s->at) {
    /* The search runs backwards, because constants are the commonest kind. */
    for (kind = CUSASS_BINDLESS; (*s->at | 0x20) != cusass_spell(kind)->text[0] ||
                                 !cusass_starts_word(s->at, cusass_spell(kind)->text);
         kind--) {
      if (kind == CUSASS_ATTRIBUTE)
        return false;
    }
  }
  token->operand.kind = (uint8_t)kind;
  s->at = bracket + 1;
  if (!scan_sum(s, token))
    return false;
  const char *second = cusass_skip_blanks(s->at);
  if (kind == CUSASS_DESC && *second == '[')
    token->operand.kind = CUSASS_DESC_MEMORY;
  if (!cusass_kind_has_part(token->operand.kind, CUSASS_PART_OUTER))
    return true;
  if (second != s->at)
    token->style |= CUSASS_STYLE_SPACED;
  return make_outer(token) && scanner_take(s, '[') && scan_sum(s, token);
}

/* Keeps what stands before `end`, without blanks. */
static bool scan_through(scanner *s, cusass_token *token, char end) {
  for (; *(s->at = cusass_skip_blanks(s->at)) != end; s->at++) {
    if (!*s->at)
      return false;
    keep_character(s, token, *s->at);
  }
  s->at++;
  return token->operand.text != NULL;
}

static bool scan_name(scanner *s, cusass_token *token) {
  token->operand.kind = CUSASS_NAME;
  token->error = CUSASS_OK;
  if (scanner_take(s, '`')) {
    token->notation = CUSASS_WRITTEN_LABEL;
    return scanner_take(s, '(') && scan_through(s, token, ')');
  }
  token->notation = CUSASS_WRITTEN_HEX;
  if (*s->at == '{') {
    if (!scan_through(s, token, '}'))
      return false;
    keep_character(s, token, '}');
    return true;
  }
  while (cusass_is_word(*s->at) || *s->at == '.' || *s->at == '$')
    keep_character(s, token, *s->at++);
  return token->operand.text != NULL;
}

static inline unsigned flag_of(char c) {
  return (c == '-' ? CUSASS_NEG : 0U) | (c == '|' ? CUSASS_ABS : 0U) |
         (c == '!' ? CUSASS_NOT : 0U) | (c == '~' ? CUSASS_INVERT : 0U);
}

/* Everything of an operand up to its suffixes. */
static inline bool scan_core(scanner *s, cusass_token *token) {
  for (;; s->at = cusass_skip_blanks(s->at + 1)) {
    token->operand.kind = (uint8_t)scan_register(&s->at, &token->operand.reg);
    if (token->operand.kind != CUSASS_NONE || cusass_scan_number(&s->at, s->is_format_1, token))
      return true;
    unsigned flag = flag_of(*s->at);
    if (!flag)
      break;
    /* -|R1| is not |-R1|, and --R1 is not -R1. */
    if (token->operand.flags & (flag | CUSASS_ABS))
      return false;
    token->operand.flags |= (uint8_t)flag;
  }
  token->operand.value = 0;
  const char *bracket = s->at;
  while (cusass_is_letter(*bracket))
    bracket++;
  bracket = cusass_skip_blanks(bracket);
  return *bracket == '[' ? scan_address(s, token, bracket) : scan_name(s, token);
}

static inline bool scan_operand(scanner *s, cusass_token *token) {
  if (!scan_core(s, token))
    return false;
  if (token->operand.kind == CUSASS_FLOAT && *s->at == ' ' && s->at[1] == '.')
    s->at++;
  if (*s->at == '.')
    scan_suffixes(s, token);
  if (!(token->operand.flags & CUSASS_ABS))
    return true;
  if (token->operand.text)
    token->style |= CUSASS_STYLE_SUFFIX_IN_BARS;
  if (!scanner_take(s, '|'))
    return false;
  scan_suffixes(s, token);
  return true;
}

/* Tells bits in braces, such as `{100=1}`, from an operand such as `{1,0}`. */
static bool starts_bits(const char *at) {
  if (*at != '{')
    return false;
  for (at = cusass_skip_blanks(at + 1); cusass_is_digit(*at);)
    at++;
  return *cusass_skip_blanks(at) == '=';
}

static bool scan_bits(scanner *s, cusass_pattern *bits) {
  s->at++;
  do {
    int64_t bit = 0;
    int64_t value = 0;
    if (!scan_offset(s, &bit) || !scanner_take(s, '=') || !scan_offset(s, &value) ||
        (uint64_t)bit > 127 || (uint64_t)value > 1)
      return false;
    uint64_t *mask = bit < 64 ? &bits->mask.lo : &bits->mask.hi;
    if (*mask >> bit % 64 & 1)
      return false;
    *mask |= (uint64_t)1 << bit % 64;
    *(bit < 64 ? &bits->value.lo : &bits->value.hi) |= (uint64_t)value << bit % 64;
  } while (scanner_take(s, ','));
  return scanner_take(s, '}');
}

/* Most operands are a bare register after the usual separator. This reads such an operand, and
 * leaves any other to scan_next. */
static CUSASS_INLINE bool scan_bare_register(const char *line, const char **start, bool is_first,
                                             cusass_token *token) {
  const char *operand = *start + 2 - is_first;
  const char *at = operand;
  uint16_t number = 0;
  if (operand[-1] != ' ' || (!is_first && **start != ','))
    return false;
  cusass_kind kind = scan_register(&at, &number);
  if (!kind || *at == '.')
    return false;
  memset(token, 0, sizeof *token);
  token->operand.kind = (uint8_t)kind;
  token->operand.reg = number;
  token->offset = (uint16_t)(operand - line);
  *start = at;
  return true;
}

enum scanned { SCANNED_OPERAND, SCANNED_END, SCANNED_FAULT };

static inline enum scanned scan_next(scanner *s, cusass_line *out, unsigned count) {
  const char *before = s->at;
  bool comma = count && scanner_take(s, ',');
  s->at = cusass_skip_blanks(s->at + (*s->at == ' '));
  if (!comma && (*s->at == ';' || !*s->at))
    return SCANNED_END;
  if (starts_bits(s->at)) {
    out->bits_offset = scanner_offset(s);
    return scan_bits(s, &out->bits) ? SCANNED_END : SCANNED_FAULT;
  }
  if (count == CUSASS_MAX_OPERANDS || (count && s->at == before))
    return SCANNED_FAULT;
  cusass_token *token = &out->tokens[count];
  memset(token, 0, sizeof *token);
  token->offset = scanner_offset(s);
  token->style = !comma && count ? CUSASS_STYLE_NO_COMMA : 0;
  return scan_operand(s, token) ? SCANNED_OPERAND : SCANNED_FAULT;
}

static bool scan_operands(scanner *s, cusass_line *out) {
  const char *line = s->line, *at = s->at;
  uint64_t classes = 0;
  unsigned count = 0;
  for (unsigned used = 0;; count++) {
    if (count == CUSASS_MAX_OPERANDS ||
        !scan_bare_register(line, &at, !count, &out->tokens[count])) {
      s->at = at;
      enum scanned scanned = *at ? scan_next(s, out, count) : SCANNED_END;
      if (scanned == SCANNED_FAULT)
        return false;
      if (scanned == SCANNED_END)
        break;
      at = s->at;
    }
    uint64_t kind_class = cusass_filter_class(out->tokens[count].operand.kind);
    classes |= kind_class << used;
    used += kind_class ? 3 : 0;
  }
  out->token_count = count;
  out->key = cusass_filter_modifiers(out->instruction.modifiers) | (classes & UINT32_MAX);
  return true;
}

static bool scan_guard(scanner *s, cusass_operand *guard) {
  guard->flags = scanner_take(s, '!') ? CUSASS_NOT : 0;
  s->at = cusass_skip_blanks(s->at);
  guard->kind = (uint8_t)scan_register(&s->at, &guard->reg);
  return guard->kind == CUSASS_P || guard->kind == CUSASS_UP;
}

/* Copies a word in upper case, eight bytes at a time and padded with NULs. With `first` '.' in
 * place of '0', dots count too. Returns its length, or `size` if it is too long. */
static inline size_t copy_word(char *out, size_t size, const char *at, unsigned first) {
  const uint64_t tops = 0x8080808080808080;
  for (size_t length = 0; length < size; length += 8) {
    uint64_t bytes = cusass_load_half((const unsigned char *)at + length);
    uint64_t plain = bytes & ~tops;
    plain ^= cusass_bytes_within(plain, 'a', 'z') >> 2;
    uint64_t inside = cusass_bytes_within(plain, 'A', 'Z') | cusass_bytes_within(plain, '0', '9') |
                      cusass_bytes_within(plain, '_', '_') |
                      cusass_bytes_within(plain, first, first);
    uint64_t outside = (~inside | bytes) & tops;
    cusass_store_half((unsigned char *)out + length,
                      plain & (((outside & (0 - outside)) >> 7) - 1));
    if (outside)
      return length + cusass_bytes_before(outside);
  }
  return size;
}

static bool scan_opcode(scanner *s, cusass_line *out) {
  s->at = cusass_skip_blanks(s->at);
  out->mnemonic_offset = scanner_offset(s);
  memset(out->mnemonic, 0, sizeof out->mnemonic);
  size_t length = copy_word(out->mnemonic, sizeof out->mnemonic, s->at, '0');
  if (length == 0 || length == sizeof out->mnemonic)
    return false;
  s->at += length;
  out->modifiers_offset = scanner_offset(s);
  char *modifiers = out->instruction.modifiers;
  memset(modifiers, 0, CUSASS_MODIFIERS_SIZE / 2); /* as far as encoders load ahead */
  length = *s->at == '.' ? copy_word(modifiers, CUSASS_MODIFIERS_SIZE, s->at, '.') : 0;
  if (length == CUSASS_MODIFIERS_SIZE)
    return false;
  s->at += length;
  return true;
}

/* All 32 digits are required, so that a word cut short is not taken for another. */
static bool scan_raw_word(scanner *s, cusass_word *word) {
  s->at = cusass_skip_blanks(s->at + sizeof ".inst" - 1);
  if (s->at[0] != '0' || cusass_upper(s->at[1]) != 'X')
    return false;
  s->at += 2;
  for (int i = 0; i < 32; i++, s->at++) {
    if (cusass_hex_value(*s->at) > 15)
      return false;
    word->hi = word->hi << 4 | word->lo >> 60;
    word->lo = word->lo << 4 | cusass_hex_value(*s->at);
  }
  return true;
}

static bool scan_line(scanner *s, cusass_line *out) {
  s->at = cusass_skip_blanks(s->at);
  out->is_raw = *s->at == '.' && cusass_starts_word(s->at, ".inst");
  if (out->is_raw)
    return scan_raw_word(s, &out->bits.value);
  out->has_control = *s->at == '[';
  if (out->has_control && !cusass_scan_control(&s->at, &out->instruction.control))
    return false;
  s->at = cusass_skip_blanks(s->at);
  out->guard_offset = scanner_offset(s);
  if (scanner_take(s, '@') && !scan_guard(s, &out->instruction.guard))
    return false;
  return scan_opcode(s, out) && scan_operands(s, out);
}

cusass_status cusass_scan(const char *text, size_t length, bool is_format_1, cusass_line *out,
                          size_t *offset) {
  char line[CUSASS_LINE_SIZE + CUSASS_SLACK];
  if (length >= CUSASS_LINE_SIZE) {
    *offset = CUSASS_LINE_SIZE - 1;
    return CUSASS_SYNTAX;
  }
  memcpy(line, text, length);
  memset(line + length, 0, CUSASS_SLACK);
  scanner s = {line, line, out->strings, is_format_1};
  out->instruction.guard = cusass_default();
  out->bits = (cusass_pattern){{0, 0}, {0, 0}};
  out->token_count = 0;
  if (scan_line(&s, out)) {
    (void)scanner_take(&s, ';');
    s.at = cusass_skip_blanks(s.at);
    if (s.at == line + length)
      return CUSASS_OK;
  }
  *offset = scanner_offset(&s);
  return CUSASS_SYNTAX;
}
