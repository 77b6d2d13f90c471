/* An instruction as nvdisasm prints it. */
#include "put.h"

static inline char *put_spelling(char *out, unsigned kind) {
  memcpy(out, cusass_spell(kind), sizeof(cusass_spelling));
  return out + cusass_spell(kind)->length;
}

static inline bool has_text(const cusass_operand *operand) {
  return operand->text && *operand->text;
}

/* Notes that a part's number stands from `start` to `end`, and returns `end`. */
static inline char *mark_number(const cusass_view *view, unsigned part, bool is_signed,
                                const char *start, char *end) {
  if (CUSASS_SELDOM(view->marks))
    view->marks->list[view->marks->count++] =
        (cusass_mark){start, end, (uint8_t)view->operand, (uint8_t)part, is_signed};
  return end;
}

static inline char *put_register(char *out, const cusass_view *view, unsigned part, unsigned kind,
                                 unsigned number) {
  bool is_predicate = kind == CUSASS_P || kind == CUSASS_UP;
  out = put_spelling(out, kind);
  if (number == (is_predicate ? CUSASS_PT : CUSASS_RZ))
    return cusass_put_if(out, true, is_predicate ? 'T' : 'Z');
  if (number > CUSASS_RZ)
    return cusass_put_if(out, true, '?');
  return mark_number(view, part, false, out, cusass_put_numeral(out, number));
}

static inline char *put_integer(char *out, const cusass_view *view, uint64_t value,
                                bool is_signed) {
  return mark_number(view, CUSASS_PART_VALUE, is_signed, out,
                     cusass_put_hex(out, value, is_signed));
}

static char *put_float(char *out, const cusass_field *field, uint64_t bits, bool lossless) {
  uint64_t magnitude = bits & ~CUSASS_SIGN_BIT;
  if (magnitude < CUSASS_INFINITY_BITS && bits != CUSASS_SIGN_BIT)
    return cusass_put_decimal(out, bits);
  if (lossless && cusass_is_nan(bits) && field->exponent_bits == 11)
    return cusass_put_digits(cusass_put_string(out, "0D", 2), bits, 16);
  if (lossless && cusass_is_nan(bits)) {
    uint64_t raw = 0;
    (void)cusass_narrow_float(bits, field->width, field->exponent_bits, &raw);
    return cusass_put_digits(cusass_put_string(out, "0F", 2), raw, (field->width + 3U) / 4);
  }
  const char *nan = bits & CUSASS_QUIET_BIT ? "QNAN " : "SNAN ";
  *out++ = bits >> 63 ? '-' : '+';
  return cusass_put_string(out, cusass_is_nan(bits) ? nan : magnitude ? "INF " : "0.0 ", 5);
}

/* What stands between an address's last pair of brackets. */
static char *put_sum(char *out, const cusass_slot *slot, const cusass_operand *operand,
                     const cusass_view *view) {
  const bool lossless = view->lossless;
  const char *start = out;
  bool has_base = cusass_has_part(slot, CUSASS_PART_REG);
  bool keeps_suffix = lossless || !(slot->style & CUSASS_STYLE_DROPS_RZ_SUFFIX);
  if (has_base && (operand->reg != CUSASS_RZ || slot->style & CUSASS_STYLE_KEEPS_RZ ||
                   (keeps_suffix && has_text(operand)))) {
    out = put_register(out, view, CUSASS_PART_REG, CUSASS_R, operand->reg);
    out = cusass_put_string(out, operand->text, CUSASS_ROW_TEXT_SIZE);
  }
  bool has_uniform = cusass_has_part(slot, CUSASS_PART_UREG);
  /* [R2.64] alone would read as an address that lacks its descriptor. */
  bool drops_urz =
      slot->style & CUSASS_STYLE_DROPS_URZ && !(lossless && has_base && has_text(operand));
  if (has_uniform && (operand->ureg != CUSASS_URZ || !drops_urz))
    out = put_register(cusass_put_if(out, out != start, '+'), view, CUSASS_PART_UREG, CUSASS_UR,
                       operand->ureg);

  uint64_t offset = (uint64_t)operand->value;
  if (out != start)
    return offset ? put_integer(cusass_put_if(out, true, '+'), view, offset, true) : out;
  if (!offset && (has_base || has_uniform) && !(slot->style & CUSASS_STYLE_ZERO_ALONE))
    return put_register(out, view, CUSASS_PART_REG, has_base ? CUSASS_R : CUSASS_UR, CUSASS_RZ);
  const cusass_field *field = &slot->parts[CUSASS_PART_VALUE];
  unsigned span = (unsigned)field->width + field->shift;
  if (slot->style & CUSASS_STYLE_UNSIGNED_ALONE && field->width && span < 64)
    return put_integer(out, view, offset & CUSASS_ONES(span), false);
  return put_integer(out, view, offset, true);
}

static char *put_address(char *out, const cusass_slot *slot, const cusass_operand *operand,
                         const cusass_view *view) {
  if (view->lossless || !(slot->style & CUSASS_STYLE_HIDES_DESCRIPTOR)) {
    out = put_spelling(cusass_put_if(out, slot->style & CUSASS_STYLE_HIDES_DESCRIPTOR, 'h'),
                       slot->kind);
    if (cusass_kind_has_part(slot->kind, CUSASS_PART_OUTER)) {
      *out++ = '[';
      out = slot->kind == CUSASS_CONSTANT
                ? cusass_put_hex(out, operand->outer, false)
                : put_register(out, view, CUSASS_PART_OUTER, CUSASS_UR, operand->outer);
      *out++ = ']';
      out = cusass_put_if(out, slot->style & CUSASS_STYLE_SPACED, ' ');
    }
  }
  *out++ = '[';
  return cusass_put_if(put_sum(out, slot, operand, view), true, ']');
}

static char *put_value(char *out, const cusass_slot *slot, const cusass_operand *operand,
                       cusass_view *view) {
  const cusass_field *field = &slot->parts[CUSASS_PART_VALUE];
  uint64_t value = (uint64_t)operand->value;
  if (slot->kind == CUSASS_INT)
    return put_integer(out, view, value, field->width < 64 || field->traits & CUSASS_FIELD_SIGNED);
  if (cusass_is_address(slot->kind))
    return put_address(out, slot, operand, view);
  if (slot->kind == CUSASS_FLOAT)
    return put_float(out, field, value, view->lossless);
  if (slot->kind == CUSASS_NAME)
    return out;
  char *end = cusass_put_target(out, view->address + CUSASS_WORD_BYTES + value, view->label);
  view->label = NULL; /* it stands for the first target only */
  return mark_number(view, CUSASS_PART_VALUE, true, out, end);
}

static char *put_suffixes(char *out, const cusass_slot *slot, const cusass_operand *operand,
                          bool reuse) {
  bool inside = slot->style & CUSASS_STYLE_SUFFIX_IN_BARS;
  const char *suffix = cusass_has_part(slot, CUSASS_PART_REG) && cusass_is_address(slot->kind)
                           ? NULL /* the base register has it */
                           : operand->text;
  out = cusass_put_string(out, inside ? suffix : NULL, CUSASS_ROW_TEXT_SIZE);
  out = cusass_put_if(out, operand->flags & CUSASS_ABS, '|');
  out = cusass_put_string(out, reuse ? ".reuse" : NULL, 6);
  return cusass_put_string(out, inside ? NULL : suffix, CUSASS_ROW_TEXT_SIZE);
}

static inline char *put_operand(char *out, const cusass_slot *slot, const cusass_operand *operand,
                                cusass_view *view, unsigned flags) {
  static const cusass_short_text signs[] = {
      {"", 0},  {"-", 1},  {"|", 1},  {"-|", 2},  {"!", 1},  {"!-", 2},  {"!|", 2},  {"!-|", 3},
      {"~", 1}, {"~-", 2}, {"~|", 2}, {"~-|", 3}, {"!~", 2}, {"!~-", 3}, {"!~|", 3}, {"!~-", 3}};
  out = cusass_put_short(out, &signs[flags % CUSASS_REUSE]);
  out = cusass_is_register(slot->kind)
            ? put_register(out, view, CUSASS_PART_REG, slot->kind, operand->reg)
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
  out = cusass_put_guard(out, guard->kind, guard->reg % 8U + (guard->flags & CUSASS_NOT ? 8U : 0U));
  memcpy(out, form->mnemonic, sizeof form->mnemonic);
  out += form->mnemonic_length;
  const cusass_alias *alias = cusass_find_alias(form, instruction->operands);
  /* An instruction that was not decoded may have the alias among its modifiers already. */
  if (alias && !cusass_starts_word(instruction->modifiers, alias->text))
    out = cusass_put_string(out, alias->text, sizeof alias->text);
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
    view->operand = i;
    out = cusass_put_if(out, later & !(slot->style & CUSASS_STYLE_NO_COMMA), ',');
    out = put_operand(cusass_put_if(out, true, ' '), slot, operand, view, flags);
    later = true;
  }
  return out;
}

size_t cusass_format(const cusass_set *set, const cusass_instruction *instruction, uint64_t address,
                     char *out) {
  *out = '\0';
  if (!instruction->form)
    return 0;
  cusass_view view = {.address = address};
  char *end = cusass_put_body(out, instruction, &view);
  const cusass_pattern unspaced = cusass_unspaced_words(set, instruction->form);
  end = cusass_put_end(end, &unspaced, cusass_controlled_origin(instruction));
  return (size_t)(end - out);
}

size_t cusass_format_operand(const cusass_instruction *instruction, unsigned index,
                             uint64_t address, char *out) {
  char *end = out;
  if (instruction->form && index < instruction->form->slot_count) {
    const cusass_slot *slot = instruction->form->slots[index];
    cusass_view view = {.address = address, .lossless = true};
    cusass_operand operand = spelled_out(slot, &instruction->operands[index]);
    end = put_operand(out, slot, &operand, &view, operand.flags);
  }
  *end = '\0';
  return (size_t)(end - out);
}
