/* An instruction as nvdisasm prints it. Short pieces are copied whole and the cursor moves by their
 * true length, because a branch on each would be mispredicted. */
#include "runtime/hex.h"
#include "text.h"

typedef struct short_text {
  char text[3];
  uint8_t length;
} short_text;

#define NUMERAL(n)                                                                                 \
  {                                                                                                \
    {(char)((n) == CUSASS_RZ ? 'Z'                                                                 \
                             : '0' + ((n) > 99  ? (n) / 100                                        \
                                      : (n) > 9 ? (n) / 10                                         \
                                                : (n))),                                           \
     (char)('0' + ((n) > 99 ? (n) / 10 : (n)) % 10), (char)('0' + (n) % 10)},                      \
        (n) == CUSASS_RZ ? 1 : 1 + ((n) > 9) + ((n) > 99)                                          \
  }

enum { NUMERAL_TRUE = 256, NUMERAL_UNKNOWN = 257 };

static const short_text numerals[] = {CUSASS_TIMES_64(NUMERAL, 0),
                                      CUSASS_TIMES_64(NUMERAL, 64),
                                      CUSASS_TIMES_64(NUMERAL, 128),
                                      CUSASS_TIMES_64(NUMERAL, 192),
                                      {"T", 1},
                                      {"?", 1}};

static inline char *put_short(char *out, const short_text *text) {
  memcpy(out, text, sizeof *text);
  return out + text->length;
}

static inline char *put_if(char *out, bool wanted, char c) {
  *out = c;
  return out + wanted;
}

static inline char *put_spelling(char *out, unsigned kind) {
  memcpy(out, cusass_spell(kind), sizeof(cusass_spelling));
  return out + cusass_spell(kind)->length;
}

static char *put_string(char *out, const char *text, size_t most) {
  for (size_t i = 0; text && i < most && text[i]; i++)
    *out++ = text[i];
  return out;
}

static inline bool has_text(const cusass_operand *operand) {
  return operand->text && *operand->text;
}

static inline char *put_register(char *out, unsigned kind, unsigned number) {
  bool is_true = (number == CUSASS_PT) & ((kind == CUSASS_P) | (kind == CUSASS_UP));
  number = number > CUSASS_RZ ? NUMERAL_UNKNOWN : number;
  number += is_true * (unsigned)(NUMERAL_TRUE - CUSASS_PT);
  return put_short(put_spelling(out, kind), &numerals[number]);
}

static inline char *put_eight_digits(char *out, uint32_t value, unsigned least) {
  unsigned count = 1U + (value >> 4 != 0) + (value >> 8 != 0) + (value >> 12 != 0) +
                   (value >> 16 != 0) + (value >> 20 != 0) + (value >> 24 != 0) +
                   (value >> 28 != 0);
  count = count < least ? least : count;
  cusass_store_hex32(out, value << (32 - 4 * count));
  return out + count;
}

char *cusass_put_digits(char *out, uint64_t value, unsigned least) {
  if (value >> 32 || least > 8) {
    out = put_eight_digits(out, (uint32_t)(value >> 32), least > 8 ? least - 8 : 1);
    least = 8;
  }
  return put_eight_digits(out, (uint32_t)value, least);
}

static inline char *put_hex_number(char *out, uint64_t value, bool is_signed) {
  bool negative = is_signed & (bool)(value >> 63);
  out = put_if(out, negative, '-');
  out[0] = '0', out[1] = 'x';
  return cusass_put_digits(out + 2, negative ? 0 - value : value, 1);
}

static char *put_float(char *out, const cusass_field *field, uint64_t bits, bool lossless) {
  uint64_t magnitude = bits & ~CUSASS_SIGN_BIT;
  if (magnitude < CUSASS_INFINITY_BITS && bits != CUSASS_SIGN_BIT)
    return cusass_put_decimal(out, bits);
  if (lossless && cusass_is_nan(bits) && field->exponent_bits == 11)
    return cusass_put_digits(put_string(out, "0D", 2), bits, 16);
  if (lossless && cusass_is_nan(bits)) {
    uint64_t raw = 0;
    (void)cusass_narrow_float(bits, field->width, field->exponent_bits, &raw);
    return cusass_put_digits(put_string(out, "0F", 2), raw, (field->width + 3U) / 4);
  }
  const char *nan = bits & CUSASS_QUIET_BIT ? "QNAN " : "SNAN ";
  *out++ = bits >> 63 ? '-' : '+';
  return put_string(out, cusass_is_nan(bits) ? nan : magnitude ? "INF " : "0.0 ", 5);
}

/* What stands between an address's last pair of brackets. */
static char *put_sum(char *out, const cusass_slot *slot, const cusass_operand *operand,
                     bool lossless) {
  const char *start = out;
  bool has_base = cusass_has_part(slot, CUSASS_PART_REG);
  bool keeps_suffix = lossless || !(slot->style & CUSASS_STYLE_DROPS_RZ_SUFFIX);
  if (has_base && (operand->reg != CUSASS_RZ || slot->style & CUSASS_STYLE_KEEPS_RZ ||
                   (keeps_suffix && has_text(operand)))) {
    out = put_register(out, CUSASS_R, operand->reg);
    out = put_string(out, operand->text, CUSASS_ROW_TEXT_SIZE);
  }
  bool has_uniform = cusass_has_part(slot, CUSASS_PART_UREG);
  /* [R2.64] alone would read as an address that lacks its descriptor. */
  bool drops_urz =
      slot->style & CUSASS_STYLE_DROPS_URZ && !(lossless && has_base && has_text(operand));
  if (has_uniform && (operand->ureg != CUSASS_URZ || !drops_urz))
    out = put_register(put_if(out, out != start, '+'), CUSASS_UR, operand->ureg);

  uint64_t offset = (uint64_t)operand->value;
  if (out != start)
    return offset ? put_hex_number(put_if(out, true, '+'), offset, true) : out;
  if (!offset && (has_base || has_uniform) && !(slot->style & CUSASS_STYLE_ZERO_ALONE))
    return put_register(out, has_base ? CUSASS_R : CUSASS_UR, CUSASS_RZ);
  const cusass_field *field = &slot->parts[CUSASS_PART_VALUE];
  if (slot->style & CUSASS_STYLE_UNSIGNED_ALONE && field->width)
    offset &= UINT64_MAX >> (64 - field->width - field->shift);
  return put_hex_number(out, offset, true);
}

static char *put_address(char *out, const cusass_slot *slot, const cusass_operand *operand,
                         bool lossless) {
  if (lossless || !(slot->style & CUSASS_STYLE_HIDES_DESCRIPTOR)) {
    out = put_spelling(put_if(out, slot->style & CUSASS_STYLE_HIDES_DESCRIPTOR, 'h'), slot->kind);
    if (slot->kind >= CUSASS_CONSTANT) {
      *out++ = '[';
      out = slot->kind == CUSASS_CONSTANT ? put_hex_number(out, operand->outer, false)
                                          : put_register(out, CUSASS_UR, operand->outer);
      *out++ = ']';
      out = put_if(out, slot->style & CUSASS_STYLE_SPACED, ' ');
    }
  }
  *out++ = '[';
  return put_if(put_sum(out, slot, operand, lossless), true, ']');
}

static char *put_value(char *out, const cusass_slot *slot, const cusass_operand *operand,
                       cusass_view *view) {
  const cusass_field *field = &slot->parts[CUSASS_PART_VALUE];
  uint64_t value = (uint64_t)operand->value;
  if (slot->kind == CUSASS_INT)
    return put_hex_number(out, value, field->width < 64 || field->traits & CUSASS_FIELD_SIGNED);
  if (slot->kind >= CUSASS_MEMORY)
    return put_address(out, slot, operand, view->lossless);
  if (slot->kind == CUSASS_FLOAT)
    return put_float(out, field, value, view->lossless);
  if (slot->kind == CUSASS_NAME)
    return out;
  if (!view->label)
    return put_hex_number(out, view->address + CUSASS_WORD_BYTES + value, true);
  out = put_string(put_string(out, "`(", 2), view->label, CUSASS_MAX_LABEL);
  view->label = NULL; /* it stands for the first target only */
  return put_if(out, true, ')');
}

static char *put_suffixes(char *out, const cusass_slot *slot, const cusass_operand *operand,
                          bool reuse) {
  bool inside = slot->style & CUSASS_STYLE_SUFFIX_IN_BARS;
  const char *suffix = cusass_has_part(slot, CUSASS_PART_REG) && slot->kind >= CUSASS_MEMORY
                           ? NULL /* the base register has it */
                           : operand->text;
  out = put_string(out, inside ? suffix : NULL, CUSASS_ROW_TEXT_SIZE);
  out = put_if(out, operand->flags & CUSASS_ABS, '|');
  out = put_string(out, reuse ? ".reuse" : NULL, 6);
  return put_string(out, inside ? NULL : suffix, CUSASS_ROW_TEXT_SIZE);
}

static inline char *put_operand(char *out, const cusass_slot *slot, const cusass_operand *operand,
                                cusass_view *view, unsigned flags) {
  static const short_text signs[] = {
      {"", 0},  {"-", 1},  {"|", 1},  {"-|", 2},  {"!", 1},  {"!-", 2},  {"!|", 2},  {"!-|", 3},
      {"~", 1}, {"~-", 2}, {"~|", 2}, {"~-|", 3}, {"!~", 2}, {"!~-", 3}, {"!~|", 3}, {"!~-", 3}};
  out = put_short(out, &signs[flags % CUSASS_REUSE]);
  out = slot->kind < CUSASS_INT ? put_register(out, slot->kind, operand->reg)
                                : put_value(out, slot, operand, view);
  if (has_text(operand) || flags & CUSASS_ABS)
    return put_suffixes(out, slot, operand, flags & CUSASS_REUSE);
  memcpy(out, ".reuse ", 8);
  return out + (flags & CUSASS_REUSE ? 6 : 0);
}

/* `hidden_flags` may differ from the default without making the operand show. */
static inline bool is_unprinted(const cusass_slot *slot, const cusass_operand *operand,
                                unsigned hidden_flags) {
  if (!(slot->style & CUSASS_STYLE_OPTIONAL))
    return false;
  if (operand->kind == CUSASS_NONE)
    return true;
  return !has_text(operand) &&
         (slot->kind == CUSASS_NAME || (cusass_scalar(operand) == slot->default_value &&
                                        (operand->flags & ~hidden_flags) == slot->default_flags));
}

/* Whether the assembler would move a later operand into this one's place, were it left out. */
static bool holds_place(const cusass_instruction *instruction, unsigned index) {
  const cusass_form *form = instruction->form;
  for (unsigned i = index + 1; i < form->slot_count; i++) {
    const cusass_slot *slot = form->slots[i];
    if (is_unprinted(slot, &instruction->operands[i], 0))
      continue;
    if (slot->kind != form->slots[index]->kind || slot->kind == CUSASS_NAME)
      return false;
    if (slot->style & CUSASS_STYLE_OPTIONAL)
      return true;
  }
  return false;
}

/* The operand, or the default that CUSASS_NONE stands for. */
static cusass_operand spelled_out(const cusass_slot *slot, const cusass_operand *operand) {
  if (operand->kind != CUSASS_NONE)
    return *operand;
  return cusass_flagged(cusass_make((cusass_kind)slot->kind, 0, (unsigned)slot->default_value, 0,
                                    slot->default_value),
                        slot->default_flags);
}

static inline char *put_head(char *out, const cusass_instruction *instruction) {
  const cusass_form *form = instruction->form;
  const cusass_operand *guard = &instruction->guard;
  if (guard->kind != CUSASS_NONE && (guard->reg != CUSASS_PT || guard->flags)) {
    out = put_if(put_if(out, true, '@'), guard->flags & CUSASS_NOT, '!');
    out = put_register(out, guard->kind == CUSASS_UP ? CUSASS_UP : CUSASS_P, guard->reg);
    *out++ = ' ';
  }
  memcpy(out, form->mnemonic, sizeof form->mnemonic);
  out += form->mnemonic_length;
  const cusass_alias *alias = cusass_find_alias(form, instruction->operands);
  if (alias && !cusass_has_modifier(instruction, alias->text))
    out = put_string(out, alias->text, sizeof alias->text);
  for (size_t done = 0; done < CUSASS_MODIFIERS_SIZE; done += 8) {
    uint64_t bytes = cusass_load_half((const unsigned char *)instruction->modifiers + done);
    uint64_t ends = (bytes - 0x0101010101010101) & ~bytes & 0x8080808080808080;
    cusass_store_half((unsigned char *)out + done, bytes);
    if (ends)
      return out + done + cusass_bytes_before(ends);
  }
  return out + CUSASS_MODIFIERS_SIZE;
}

char *cusass_put_body(char *out, const cusass_instruction *instruction, cusass_view *view) {
  const cusass_form *form = instruction->form;
  const bool lossless = view->lossless;
  const bool hides_reuse = !lossless && !instruction->control.no_yield;
  out = put_head(out, instruction);
  bool later = false;
  for (unsigned i = 0, count = form->slot_count; i < count; i++) {
    const cusass_slot *slot = form->slots[i];
    const cusass_operand *operand = &instruction->operands[i];
    cusass_operand placeholder;
    if (is_unprinted(slot, operand, lossless ? 0 : CUSASS_REUSE)) {
      if (!lossless || !holds_place(instruction, i))
        continue;
      placeholder = spelled_out(slot, operand);
      operand = &placeholder;
    }
    unsigned flags = operand->flags;
    if (hides_reuse & (flags >= CUSASS_REUSE) &&
        slot->flag_bits[CUSASS_FLAGS - 1] >= CUSASS_REUSE_BIT)
      flags %= CUSASS_REUSE;
    out = put_if(out, later & !(slot->style & CUSASS_STYLE_NO_COMMA), ',');
    out = put_operand(put_if(out, true, ' '), slot, operand, view, flags);
    later = true;
  }
  return out;
}

char *cusass_put_end(char *out, const cusass_set *set, const cusass_instruction *instruction) {
  const cusass_control *control = &instruction->control;
  unsigned traits = instruction->form->traits;
  uint64_t spacing =
      (instruction->origin.lo & set->spacing.lo) | (instruction->origin.hi & set->spacing.hi);
  bool spaced = control->stall || control->wait_mask || spacing ||
                (control->write_barrier && traits & CUSASS_FORM_SHOWS_WRITE_BARRIER) ||
                (control->read_barrier && traits & CUSASS_FORM_SHOWS_READ_BARRIER);
  out = put_if(put_if(out, spaced, ' '), true, ';');
  *out = '\0';
  return out;
}

size_t cusass_format(const cusass_set *set, const cusass_instruction *instruction, uint64_t address,
                     char *out) {
  *out = '\0';
  if (!instruction->form)
    return 0;
  cusass_view view = {address, NULL, false};
  return (size_t)(cusass_put_end(cusass_put_body(out, instruction, &view), set, instruction) - out);
}

size_t cusass_format_operand(const cusass_instruction *instruction, unsigned index,
                             uint64_t address, char *out) {
  char *end = out;
  if (instruction->form && index < instruction->form->slot_count) {
    const cusass_slot *slot = instruction->form->slots[index];
    cusass_view view = {address, NULL, true};
    cusass_operand operand = spelled_out(slot, &instruction->operands[index]);
    end = put_operand(out, slot, &operand, &view, operand.flags);
  }
  *end = '\0';
  return (size_t)(end - out);
}
