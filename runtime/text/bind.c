/* Gives the operands of a line to the slots of one form. */
#include "text.h"

static inline bool address_fits(const cusass_token *token, const cusass_slot *slot) {
  bool wrote_uniform = token->parts >> CUSASS_PART_UREG & 1;
  bool has_uniform = cusass_has_part(slot, CUSASS_PART_UREG);
  if (wrote_uniform != has_uniform && !(has_uniform && slot->style & CUSASS_STYLE_DROPS_URZ))
    return false;
  return token->operand.reg == CUSASS_RZ || cusass_has_part(slot, CUSASS_PART_REG);
}

static inline bool token_fits(const cusass_token *token, const cusass_slot *slot) {
  unsigned kind = token->operand.kind;
  if (cusass_is_register(kind) && !token->style)
    return kind == slot->kind;
  if (token->style & ~slot->style & (CUSASS_STYLE_NO_COMMA | CUSASS_STYLE_HIDES_DESCRIPTOR))
    return false;
  if (cusass_is_register(slot->kind) || cusass_is_register(kind))
    return kind == slot->kind;
  switch (slot->kind) {
  case CUSASS_INT:
  case CUSASS_TARGET:
    return kind == CUSASS_INT || kind == CUSASS_NAME;
  case CUSASS_FLOAT:
    return kind == CUSASS_FLOAT ||
           (kind == CUSASS_INT && token->notation == CUSASS_WRITTEN_INTEGER);
  case CUSASS_NAME:
    return kind == CUSASS_NAME && token->notation != CUSASS_WRITTEN_LABEL;
  default:
    if (slot->style & ~token->style & CUSASS_STYLE_HIDES_DESCRIPTOR)
      return kind == CUSASS_MEMORY && address_fits(token, slot);
    return kind == slot->kind && address_fits(token, slot);
  }
}

static cusass_error bind_integer(cusass_binding *binding, unsigned index, cusass_operand *operand) {
  const cusass_context *context = binding->context;
  uint64_t value = (uint64_t)operand->value;
  if (operand->kind == CUSASS_NAME) {
    if (!context->find_label ||
        !context->find_label(context->user, operand->text, strlen(operand->text), &value))
      return CUSASS_UNKNOWN_LABEL;
    operand->text = NULL;
    binding->label_operand = (int)index;
  }
  if (binding->form->slots[index]->kind == CUSASS_TARGET)
    value -= context->address + CUSASS_WORD_BYTES;
  memcpy(&operand->value, &value, sizeof value);
  return CUSASS_OK;
}

/* 0xffffffffffffffff is -1 only to an instruction that works on 64 bits. */
static cusass_status check_huge_integers(const cusass_binding *binding) {
  const cusass_form *form = binding->form;
  for (unsigned i = 0; i < form->slot_count; i++) {
    const cusass_slot *slot = form->slots[i];
    if (binding->tokens[i] && binding->tokens[i]->notation == CUSASS_WRITTEN_HUGE &&
        slot->kind == CUSASS_INT && slot->parts[CUSASS_PART_VALUE].width < 64 &&
        !(form->sheet && cusass_case_of(form, binding->word)->widens))
      return CUSASS_STATUS(CUSASS_OUT_OF_RANGE, CUSASS_AT_OPERAND + i);
  }
  return CUSASS_OK;
}

/* A decimal means the nearest value of the field's format, as a literal does in C. The high half of
 * a double is no format of its own, so there the encoder refuses what does not fit. */
static cusass_error round_decimal(const cusass_field *field, uint64_t *bits) {
  uint64_t raw = 0;
  if (field->exponent_bits == 11 ||
      cusass_narrow_float(*bits, field->width, field->exponent_bits, &raw))
    return CUSASS_OK;
  *bits = cusass_widen_float(raw, field->width, field->exponent_bits);
  uint64_t magnitude = *bits & ~CUSASS_SIGN_BIT;
  return magnitude == 0 || magnitude == CUSASS_INFINITY_BITS ? CUSASS_OUT_OF_RANGE : CUSASS_OK;
}

/* As in PTX, 0F with eight digits is a 32-bit float and 0D with sixteen a double. 0F may also give
 * a field of another width its own bits. No rule says how a NaN's payload widens, so digits that
 * are a NaN in both readings are the field's bits too. */
static cusass_error read_float_bits(const cusass_token *token, const cusass_field *field,
                                    bool is_format_1, uint64_t *bits) {
  if (token->notation == CUSASS_WRITTEN_DOUBLE)
    return token->digits == 16 ? CUSASS_OK : CUSASS_BAD_LITERAL;
  bool fits = !(*bits >> 1 >> (field->width - 1));
  uint64_t own = fits ? cusass_widen_float(*bits, field->width, field->exponent_bits) : 0;
  if (!is_format_1 && token->digits == 8) {
    uint64_t single = cusass_widen_float(*bits, 32, 8);
    *bits = cusass_is_nan(single) && cusass_is_nan(own) ? own : single;
    return CUSASS_OK;
  }
  *bits = own;
  if (!is_format_1 && token->digits != (field->width + 3) / 4)
    return CUSASS_BAD_LITERAL;
  return fits ? CUSASS_OK : CUSASS_OUT_OF_RANGE;
}

static cusass_error bind_float(const cusass_token *token, const cusass_field *field,
                               const cusass_context *context, const cusass_word *origin,
                               cusass_operand *operand) {
  if (token->notation == CUSASS_WRITTEN_INTEGER)
    operand->real = (double)token->operand.value;
  uint64_t bits = (uint64_t)operand->value;
  cusass_error error = CUSASS_OK;
  if (token->notation == CUSASS_WRITTEN_SINGLE || token->notation == CUSASS_WRITTEN_DOUBLE) {
    error = read_float_bits(token, field, context->is_format_1, &bits);
  } else if (token->notation == CUSASS_WRITTEN_NAN) {
    uint64_t raw = origin ? cusass_gather(field->pieces, CUSASS_FIELD_PIECES, *origin) : 0;
    uint64_t known = cusass_widen_float(raw, field->width, field->exponent_bits);
    /* nvdisasm 12 prints QNAN for signalling NaNs of 16 and 32 bits too. */
    uint64_t shown = field->exponent_bits == 11 ? CUSASS_QUIET_BIT : ~bits & CUSASS_QUIET_BIT;
    if (!cusass_is_nan(known) || (known ^ bits) & (CUSASS_SIGN_BIT | shown))
      return CUSASS_NAN_PAYLOAD;
    bits = known;
  } else {
    error = round_decimal(field, &bits);
  }
  memcpy(&operand->value, &bits, sizeof bits);
  return error;
}

/* The suffix of an RZ that was written without one. The likeliest is none if the form has that
 * choice, and else the first. */
static const char *dropped_suffix(cusass_binding *binding, unsigned place) {
  const cusass_form *form = binding->form;
  binding->has_next_suffix = cusass_form_choice(form, place, 0, binding->suffix_turn) != NULL;
  if (binding->suffix_turn)
    return cusass_form_choice(form, place, 0, binding->suffix_turn - 1);
  const char *choice;
  for (unsigned i = 0; (choice = cusass_form_choice(form, place, 0, i)); i++) {
    if (!*choice)
      return NULL;
  }
  return cusass_form_choice(form, place, 0, 0);
}

/* A descriptor that nvdisasm hides: the one that follows from another operand's register in the
 * same bits, or else the original's. */
static uint16_t hidden_descriptor(const cusass_binding *binding, const cusass_instruction *original,
                                  unsigned index) {
  const cusass_form *form = binding->form;
  const cusass_field *field = &form->slots[index]->parts[CUSASS_PART_OUTER];
  for (unsigned i = 0; i < form->slot_count; i++) {
    const cusass_field *other = &form->slots[i]->parts[CUSASS_PART_UREG];
    if (binding->tokens[i] && other->width && other->pieces[0].start == field->pieces[0].start)
      return cusass_number(binding->tokens[i]->operand.ureg + (unsigned)field->bias);
  }
  return original ? original->operands[index].outer : 0;
}

static cusass_error bind_address(cusass_binding *binding, const cusass_instruction *original,
                                 unsigned index, cusass_operand *operand) {
  const cusass_slot *slot = binding->form->slots[index];
  if (operand->kind != slot->kind) {
    operand->outer = hidden_descriptor(binding, original, index);
    if (!original)
      return CUSASS_NO_DESCRIPTOR;
  }
  if (slot->style & CUSASS_STYLE_DROPS_RZ_SUFFIX && operand->reg == CUSASS_RZ && !operand->text)
    operand->text = dropped_suffix(binding, CUSASS_AT_OPERAND + index);
  const cusass_field *field = &slot->parts[CUSASS_PART_VALUE];
  unsigned width = (unsigned)field->width + field->shift;
  if (slot->style & CUSASS_STYLE_UNSIGNED_ALONE && operand->reg == CUSASS_RZ && width &&
      width < 63 && (uint64_t)operand->value >> (width - 1) == 1)
    operand->value -= (int64_t)1 << width;
  return CUSASS_OK;
}

/* Adjusts a copy of the token's operand, which is no register, to its slot. */
static inline cusass_error bind_token(cusass_binding *binding, const cusass_token *token,
                                      unsigned index, cusass_operand *operand) {
  const cusass_slot *slot = binding->form->slots[index];
  if (slot->kind == CUSASS_NAME)
    return CUSASS_OK;
  const cusass_instruction *original = binding->original;
  original = original && original->form == binding->form ? original : NULL;
  cusass_error error;
  if (token->error)
    error = (cusass_error)token->error;
  else if (cusass_is_address(slot->kind))
    error = bind_address(binding, original, index, operand);
  else if (slot->kind == CUSASS_FLOAT)
    error = bind_float(token, &slot->parts[CUSASS_PART_VALUE], binding->context,
                       original ? &original->origin : NULL, operand);
  else
    error = bind_integer(binding, index, operand);
  operand->kind = slot->kind;
  return error;
}

static bool contradicts(const cusass_pattern *a, const cusass_pattern *b) {
  return ((a->value.lo ^ b->value.lo) & a->mask.lo & b->mask.lo) |
         ((a->value.hi ^ b->value.hi) & a->mask.hi & b->mask.hi);
}

static cusass_status encode_bound(cusass_binding *binding) {
  cusass_instruction *instruction = &binding->line->instruction;
  unsigned count = binding->form->slot_count;
  cusass_status open = CUSASS_OK;
  binding->label_operand = -1;
  binding->has_next_suffix = false;
  instruction->form = NULL;
  for (unsigned i = 0; i < count; i++) {
    static const cusass_token left_out;
    const cusass_token *token = binding->tokens[i] ? binding->tokens[i] : &left_out;
    instruction->operands[i] = token->operand;
    if (token == &left_out || cusass_is_register(token->operand.kind))
      continue;
    cusass_error error = bind_token(binding, token, i, &instruction->operands[i]);
    if (error == CUSASS_NO_DESCRIPTOR)
      open = CUSASS_STATUS(error, CUSASS_AT_OPERAND + i);
    else if (error)
      return CUSASS_STATUS(error, CUSASS_AT_OPERAND + i);
  }
  if (count < CUSASS_MAX_OPERANDS)
    memset(&instruction->operands[count], 0, sizeof *instruction->operands);
  instruction->form = binding->form;
  cusass_status status = binding->form->encode(instruction, &binding->word);
  status = status ? status : check_huge_integers(binding);
  binding->refused = status == CUSASS_OK && open != CUSASS_OK &&
                     !contradicts(&binding->line->bits, &binding->form->fixed);
  return status == CUSASS_OK ? open : status;
}

static size_t fault_offset(const cusass_line *line, cusass_status status) {
  unsigned place = CUSASS_PLACE(status);
  if (place == CUSASS_AT_GUARD)
    return line->guard_offset;
  if (place == CUSASS_AT_MODIFIERS)
    return line->modifiers_offset;
  return place >= CUSASS_AT_STALL && place <= CUSASS_AT_WAIT_MASK ? 0 : line->mnemonic_offset;
}

/* Keeps the miss if it is the nearest so far. `token` is the one at fault, or NULL. */
static bool note_miss(cusass_binding *binding, unsigned rank, cusass_status status,
                      const cusass_token *token) {
  if (rank <= binding->rank)
    return false;
  binding->rank = rank;
  binding->status = status;
  binding->diagnostic =
      (cusass_diagnostic){.offset = token ? token->offset : fault_offset(binding->line, status),
                          .form = binding->form,
                          .operand = token ? (int)(token - binding->line->tokens) : -1};
  return true;
}

/* The text names a target by its address, and not by its distance. */
static cusass_range written_range(const cusass_binding *binding, cusass_status status) {
  const cusass_instruction *instruction = &binding->line->instruction;
  cusass_range range = cusass_find_range(instruction->form, instruction, status);
  if (range.kind == CUSASS_TARGET && range.least != INT64_MIN) {
    uint64_t next = binding->context->address + CUSASS_WORD_BYTES;
    range.least = (int64_t)((uint64_t)range.least + next);
    range.most = (int64_t)((uint64_t)range.most + next);
  }
  return range;
}

/* Whether the form would refuse the line just the same if its numbers were others. */
static bool fails_for_any_numbers(const cusass_binding *binding, cusass_status status) {
  const cusass_form *form = binding->form;
  for (unsigned i = 0; i < form->alias_count; i++) {
    if (cusass_has_modifier(&binding->line->instruction, form->aliases[i].text))
      return false;
  }
  return CUSASS_ERROR(status) == CUSASS_BAD_MODIFIER || CUSASS_ERROR(status) == CUSASS_BAD_FLAG;
}

/* A form whose operands line up is nearer than any other, and more so if its modifiers fit too.
 * Nearest is one that lacks only what nvdisasm hides. */
static bool try_encoding(cusass_binding *binding) {
  binding->suffix_turn = 0;
  do {
    cusass_status status = encode_bound(binding);
    if (status == CUSASS_OK)
      return true;
    binding->depends_on_numbers |= !fails_for_any_numbers(binding, status);
    bool other_form =
        CUSASS_PLACE(status) == CUSASS_AT_MODIFIERS || CUSASS_ERROR(status) == CUSASS_UNKNOWN_LABEL;
    bool is_hidden = binding->refused || CUSASS_ERROR(status) == CUSASS_NAN_PAYLOAD;
    unsigned index = CUSASS_PLACE(status) - CUSASS_AT_OPERAND;
    if (note_miss(binding, CUSASS_MAX_OPERANDS + 3U - other_form + is_hidden, status,
                  index < binding->form->slot_count ? binding->tokens[index] : NULL))
      binding->diagnostic.range = written_range(binding, status);
    binding->suffix_turn++;
  } while (binding->has_next_suffix && !binding->refused);
  return false;
}

/* Earlier optional slots are filled first: `IADD3 R0, P1, ...` is (P1, PT). */
static bool line_up(cusass_binding *binding, unsigned index, const cusass_token *token) {
  const cusass_line *line = binding->line;
  const cusass_slot *const *slots = binding->form->slots;
  const unsigned count = binding->form->slot_count;
  const cusass_token *end = line->tokens + line->token_count;
  for (; index < count; index++) {
    const cusass_slot *slot = slots[index];
    bool fits = token < end && token_fits(token, slot);
    binding->tokens[index] = token;
    if (slot->style & CUSASS_STYLE_OPTIONAL) {
      if (fits && line_up(binding, index + 1, token + 1))
        return true;
      binding->tokens[index] = NULL;
    } else if (fits) {
      token++;
    } else {
      break;
    }
  }
  if (index == count && token == end)
    return try_encoding(binding);
  unsigned used = (unsigned)(token - line->tokens);
  bool has_more = token < end;
  (void)note_miss(binding, used + 1,
                  CUSASS_STATUS(CUSASS_NO_FORM, has_more ? CUSASS_AT_OPERAND + used : 0),
                  has_more ? token : NULL);
  return false;
}

bool cusass_bind(cusass_binding *binding, const cusass_form *form) {
  binding->form = form;
  return line_up(binding, 0, binding->line->tokens);
}
