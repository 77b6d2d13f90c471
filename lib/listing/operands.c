/* Rewrites the names and expressions in an instruction. Whatever is neither is copied, so that
 * cusass_assemble stays the one judge of an instruction's syntax. */
#include "rewriting.h"

#include <inttypes.h>

struct rewriter {
  struct reader *reader;
  const struct written *written;
  struct rewriting *out;
  const char *at, *end;
};

/* ---- Writing -------------------------------------------------------------------------------- */

static cusass_buffer *start_piece(struct rewriter *rewriter, bool is_copy) {
  struct rewriting *out = rewriter->out;
  if (!APPEND(out->anchors, (struct anchor){out->text.size, rewriter->at, is_copy}))
    out->text.failed = true;
  return &out->text;
}

static void copy_up_to(struct rewriter *rewriter, const char *end) {
  buffer_add(start_piece(rewriter, true), rewriter->at, (size_t)(end - rewriter->at));
  rewriter->at = end;
}

/* Blanks and comments become one space. False at the end of the text. */
static bool skip_space(struct rewriter *rewriter) {
  const char *next = past_comments(rewriter->at, rewriter->end);
  if (next > rewriter->at)
    print_text(start_piece(rewriter, false), " ");
  rewriter->at = next;
  return next < rewriter->end;
}

/* Copies up to the closing bracket, and that too. */
static void copy_through(struct rewriter *rewriter, char closer) {
  while (skip_space(rewriter) && rewriter->out->text.size < CUSASS_TEXT_SIZE) {
    copy_up_to(rewriter, rewriter->at + 1);
    if (rewriter->at[-1] == closer)
      return;
  }
}

const char *source_of(const struct rewriting *rewriting, size_t offset) {
  const struct anchor *anchor = &rewriting->anchors.items[rewriting->anchors.count - 1];
  while (anchor->offset > offset)
    anchor--;
  return anchor->source + (anchor->is_copy ? offset - anchor->offset : 0);
}

static void print_integer(int64_t number, bool in_hex, cusass_buffer *out) {
  buffer_print(out, in_hex ? "%s0x%" PRIx64 : "%s%" PRIu64, number < 0 ? "-" : "",
               number < 0 ? -(uint64_t)number : (uint64_t)number);
}

static bool add_placeholder(struct rewriter *rewriter, struct name text, int64_t addend,
                            bool lacks_bank) {
  struct rewriting *out = rewriter->out;
  if (out->placeholder_count == COUNT_OF(out->placeholders))
    return COMPLAIN(rewriter->reader, rewriter->at, "no instruction has so many operands");
  out->placeholders[out->placeholder_count++] =
      (struct placeholder){out->text.size + strlen("0x"), text, addend, lacks_bank};
  print_integer(PLACEHOLDER, true, &out->text);
  return true;
}

/* ---- Addresses ------------------------------------------------------------------------------ */

/* The bracket of `[R2]`, `c[0x0][0x10]` or `desc[UR4]` if one of these starts here, or NULL. */
static const char *address_bracket(const char *at, const char *end) {
  while (at < end && is_letter(*at))
    at++;
  at = past_blanks(at, end);
  return looking_at(at, end, "[") ? at : NULL;
}

/* The bank of the constant in the hex comments' word, or -1. */
static int bank_in_hex(const struct rewriter *rewriter) {
  cusass_instruction instruction;
  if (rewriter->written->hex.halves < 2 ||
      cusass_decode(rewriter->reader->set, rewriter->written->hex.word, &instruction))
    return -1;
  for (unsigned i = 0; i < cusass_form_operand_count(instruction.form); i++)
    if (instruction.operands[i].kind == CUSASS_CONSTANT)
      return instruction.operands[i].outer;
  return -1;
}

/* Evaluates what stands in the brackets at `at`, and gives the place after them. */
static const char *read_brackets(struct rewriter *rewriter, const char *at, struct value *value) {
  struct expression expression = expression_at(rewriter->reader, at + 1, rewriter->end);
  expression.in_address = true;
  if (!evaluate(&expression, value)) {
    complain_of_expression(rewriter->reader, &expression);
    return NULL;
  }
  const char *close = past_comments(expression.at, rewriter->end);
  if (value->real.length || value->sign)
    (void)COMPLAIN(rewriter->reader, at + 1, "an address is a sum of registers and an integer");
  else if (!looking_at(close, rewriter->end, "]"))
    (void)COMPLAIN(rewriter->reader, close, "expected ']'");
  else
    return close + 1;
  return NULL;
}

static bool print_brackets(struct rewriter *rewriter, const struct value *value, bool lacks_bank) {
  cusass_buffer *text = &rewriter->out->text;
  print_text(text, "[");
  if (value->reg.kind) {
    print_register(value->reg, text);
    if (value->suffix.length)
      buffer_add(text, value->suffix.text, value->suffix.length);
  }
  if (value->ureg.kind) {
    print_text(text, "+");
    print_register(value->ureg, text);
  }
  if (value->reg.kind && (value->has_number || value->reference.length))
    print_text(text, "+");
  if (value->reference.length) {
    if (!add_placeholder(rewriter, value->reference, value->number, lacks_bank))
      return false;
  } else if (value->has_number) {
    print_integer(value->number, true, text);
  }
  print_text(text, "]");
  return true;
}

static bool refuse_constant_address(struct rewriter *rewriter, const char *at, unsigned bank) {
  return COMPLAIN(rewriter->reader, at,
                  "this lies in constant bank %u; write c[0x%x][...] for its value, or offset(...) "
                  "for its address",
                  bank, bank);
}

/* A name may stand for the bank as well: c[count], and nvdisasm's c[R0+`(table)]. */
static bool rewrite_constant(struct rewriter *rewriter, struct value *bank, struct value *offset,
                             const char *second) {
  bool lacks_bank = false;
  if (!second) {
    *offset = *bank;
    if (!offset->bank && !offset->reference.length)
      return COMPLAIN(rewriter->reader, rewriter->at, "expected c[BANK][OFFSET], or c[NAME]");
  }
  if (!second && offset->bank) {
    *bank = (struct value){.number = offset->bank - 1, .has_number = true};
  } else if (!second || bank->reference.length) {
    int known = bank_in_hex(rewriter);
    lacks_bank = known < 0;
    if (lacks_bank && second)
      return COMPLAIN(rewriter->reader, rewriter->at,
                      "this bank comes from the hex comments, which `nvdisasm -hex` prints");
    *bank = (struct value){.number = lacks_bank ? 0 : known, .has_number = true};
  }
  if (bank->bank)
    return COMPLAIN(rewriter->reader, rewriter->at,
                    "write c[NAME+R0] to add to a constant's address");
  if (offset->bank && offset->bank - 1 != bank->number)
    return refuse_constant_address(rewriter, second + 1, offset->bank - 1U);
  return print_brackets(rewriter, bank, false) && print_brackets(rewriter, offset, lacks_bank);
}

static bool rewrite_address(struct rewriter *rewriter, const char *bracket) {
  const char *start = rewriter->at;
  struct name prefix = name_between(start, before_blanks(start, bracket));
  struct value values[2];
  const char *after = read_brackets(rewriter, bracket, &values[0]);
  const char *second = after ? past_comments(after, rewriter->end) : NULL;
  second = second && prefix.length && looking_at(second, rewriter->end, "[") ? second : NULL;
  if (!after || (second && !(after = read_brackets(rewriter, second, &values[1]))))
    return false;
  buffer_add(start_piece(rewriter, false), prefix.text, prefix.length);
  if (name_means(prefix, "c")) {
    if (!rewrite_constant(rewriter, &values[0], &values[1], second))
      return false;
  } else {
    for (size_t i = 0; i < (second ? 2U : 1U); i++) {
      if (values[i].bank)
        return refuse_constant_address(rewriter, start, values[i].bank - 1U);
      if (!print_brackets(rewriter, &values[i], false))
        return false;
    }
  }
  rewriter->at = after;
  return true;
}

/* ---- Other operands ------------------------------------------------------------------------- */

static bool rewrite_value(struct rewriter *rewriter, bool in_bars, bool is_guard) {
  struct expression expression = expression_at(rewriter->reader, rewriter->at, rewriter->end);
  struct value value;
  expression.in_bars = in_bars;
  if (!(is_guard ? evaluate_term : evaluate)(&expression, &value) ||
      (value.reg.kind && !fold_register(&expression, &value)))
    return complain_of_expression(rewriter->reader, &expression);
  if (value.bank)
    return refuse_constant_address(rewriter, rewriter->at, value.bank - 1U);
  cusass_buffer *text = start_piece(rewriter, false);
  if (value.sign)
    buffer_add(text, &value.sign, 1);
  if (value.reg.kind)
    print_register(value.reg, text);
  else if (value.reference.length &&
           !add_placeholder(rewriter, value.reference, value.number, false))
    return false;
  else if (is_plain_number(&value))
    print_integer(value.number, value.is_pattern, text);
  struct name rest = value.real.length ? value.real : value.suffix;
  if (rest.length)
    buffer_add(text, rest.text, rest.length);
  rewriter->at = expression.at;
  return true;
}

static bool has_meaning(struct rewriter *rewriter, struct name word) {
  struct expression expression =
      expression_at(rewriter->reader, word.text, word.text + word.length);
  struct value value;
  return evaluate_term(&expression, &value);
}

/* The end of a lone number or name that is to be copied: 1.5, -INF, SR_TID.X, a label. Else NULL.
 */
static const char *literal_end(struct rewriter *rewriter, bool in_bars) {
  const char *end = rewriter->end;
  const char *start = rewriter->at + (*rewriter->at == '-' || *rewriter->at == '+');
  bool is_number = start < end && is_digit(*start);
  const char *after = is_number ? number_end(start, end) : name_end(start, end);
  const char *next = past_comments(after, end);
  if (after == start || looking_at(start, end, "32@") || looking_at(after, end, "("))
    return NULL;
  if (next < end && *next && strchr(in_bars ? "+-*/%<>&^" : "+-*/%<>&^|", *next))
    return NULL;
  return is_number || !has_meaning(rewriter, name_between(start, after)) ? after : NULL;
}

/* A jump table's bare name is its branch's operand. */
static bool rewrite_table_name(struct rewriter *rewriter) {
  struct name name = name_between(rewriter->at, name_end(rewriter->at, rewriter->end));
  const struct symbol *symbol = find_symbol(rewriter->reader, name);
  if (!symbol || !symbol->pointers ||
      past_comments(name.text + name.length, rewriter->end) != rewriter->end)
    return false;
  start_piece(rewriter, false);
  rewriter->at = rewriter->end;
  return add_placeholder(rewriter, name, 0, false);
}

static bool rewrite_operands(struct rewriter *rewriter) {
  bool in_bars = false;
  while (skip_space(rewriter) && rewriter->out->text.size < CUSASS_TEXT_SIZE) {
    const char *at = rewriter->at;
    const char *end = rewriter->end;
    const char *bracket = address_bracket(at, end);
    const char *next = past_comments(at + 1, end);
    const char *literal = NULL;
    bool is_flag =
        (*at == '-' || *at == '~') && (looking_at(next, end, "|") || address_bracket(next, end));
    in_bars = *at == '|' ? !in_bars : in_bars && *at != ',';
    if (*at == '{') {
      copy_through(rewriter, '}');
    } else if (bracket) {
      if (!rewrite_address(rewriter, bracket))
        return false;
    } else if (is_flag || !(is_name_character(*at) || (*at && strchr("-+~(`", *at)))) {
      copy_up_to(rewriter, at + 1);
    } else if ((literal = literal_end(rewriter, in_bars))) {
      copy_up_to(rewriter, literal);
    } else if (!rewrite_table_name(rewriter) && !rewrite_value(rewriter, in_bars, false)) {
      return false;
    }
  }
  return true;
}

/* ---- The whole instruction ------------------------------------------------------------------ */

/* Older files of CuAssembler's start the prefix with the reuse bits: `[R-R-:B------:...]`. */
static void rewrite_prefix(struct rewriter *rewriter) {
  const char *at = rewriter->at + 1;
  unsigned reuse = 0;
  unsigned count = 0;
  for (; count < 4 && at < rewriter->end && (*at == 'R' || *at == '-'); at++)
    reuse |= (unsigned)(*at == 'R') << count++;
  if (count == 4 && looking_at(at, rewriter->end, ":B")) {
    copy_up_to(rewriter, rewriter->at + 1);
    rewriter->at = at + 1;
    rewriter->out->reuse = reuse;
  }
  copy_through(rewriter, ']');
}

static bool rewrite_guard(struct rewriter *rewriter) {
  copy_up_to(rewriter, rewriter->at + 1);
  if (skip_space(rewriter) && *rewriter->at == '!')
    copy_up_to(rewriter, rewriter->at + 1);
  return !skip_space(rewriter) || rewrite_value(rewriter, false, true);
}

static const char *find_tail(const char *at, const char *end) {
  while ((at = past_comments(at, end)) < end && !starts_tail(at, end))
    at++;
  return at;
}

bool rewrite(struct reader *reader, const struct written *written, struct rewriting *out) {
  out->text.size = out->anchors.count = out->placeholder_count = 0;
  out->reuse = UINT_MAX;
  out->tail = find_tail(written->text, written->end);
  struct rewriter rewriter = {reader, written, out, written->text, out->tail};
  if (*rewriter.at == '[')
    rewrite_prefix(&rewriter);
  if (skip_space(&rewriter) && *rewriter.at == '@' && !rewrite_guard(&rewriter))
    return false;
  skip_space(&rewriter);
  copy_up_to(&rewriter, name_end(rewriter.at, rewriter.end));
  if (!rewrite_operands(&rewriter))
    return false;
  if (rewriter.at < rewriter.end || out->text.size >= CUSASS_TEXT_SIZE)
    return COMPLAIN(reader, written->text, "this is too long for one instruction");
  start_piece(&rewriter, false);
  return has_memory(reader, !out->text.failed);
}
