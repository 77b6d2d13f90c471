/* Gives the operands of a statement to the slots of one form. */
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
  if (kind < CUSASS_INT && !token->style)
    return kind == slot->kind;
  if (token->style & ~slot->style & (CUSASS_STYLE_NO_COMMA | CUSASS_STYLE_HIDES_DESCRIPTOR))
    return false;
  if (slot->kind < CUSASS_INT || kind < CUSASS_INT)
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

static cusass_error bind_integer(const cusass_token *token, const cusass_slot *slot,
                                 const cusass_context *context, cusass_operand *operand) {
  uint64_t value = (uint64_t)operand->value;
  if (operand->kind == CUSASS_NAME) {
    if (!context->find_label ||
        !context->find_label(context->user, operand->text, strlen(operand->text), &value))
      return CUSASS_UNKNOWN_LABEL;
    operand->text = NULL;
  }
  if (slot->kind == CUSASS_TARGET)
    value -= context->address + CUSASS_WORD_BYTES;
  else if (token->notation == CUSASS_WRITTEN_HUGE && slot->parts[CUSASS_PART_VALUE].width < 64)
    return CUSASS_OUT_OF_RANGE;
  memcpy(&operand->value, &value, sizeof value);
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

static cusass_error bind_float(const cusass_token *token, const cusass_field *field,
                               const cusass_word *origin, cusass_operand *operand) {
  if (token->notation == CUSASS_WRITTEN_INTEGER)
    operand->real = (double)token->operand.value;
  uint64_t bits = (uint64_t)operand->value;
  cusass_error error = CUSASS_OK;
  if (token->notation == CUSASS_WRITTEN_BITS) {
    if (bits >> 1 >> (field->width - 1))
      return CUSASS_OUT_OF_RANGE;
    bits = cusass_widen_float(bits, field->width, field->exponent_bits);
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

/* The suffix of an RZ that was written without one: none if that is legal, or else the first. */
static const char *dropped_suffix(const cusass_form *form, unsigned place) {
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

static cusass_error bind_address(const cusass_binding *binding, const cusass_instruction *original,
                                 unsigned index, cusass_operand *operand) {
  const cusass_form *form = binding->form;
  const cusass_slot *slot = form->slots[index];
  if (operand->kind != slot->kind) {
    operand->outer = hidden_descriptor(binding, original, index);
    if (!original)
      return CUSASS_NO_DESCRIPTOR;
  }
  if (slot->style & CUSASS_STYLE_DROPS_RZ_SUFFIX && operand->reg == CUSASS_RZ && !operand->text)
    operand->text = dropped_suffix(form, CUSASS_AT_OPERAND + index);
  const cusass_field *field = &slot->parts[CUSASS_PART_VALUE];
  unsigned width = (unsigned)field->width + field->shift;
  if (slot->style & CUSASS_STYLE_UNSIGNED_ALONE && operand->reg == CUSASS_RZ && width &&
      width < 63 && (uint64_t)operand->value >> (width - 1) == 1)
    operand->value -= (int64_t)1 << width;
  return CUSASS_OK;
}

/* Adjusts a copy of the token's operand, which is no register, to its slot. */
static inline cusass_error bind_token(const cusass_binding *binding, const cusass_token *token,
                                      unsigned index, cusass_operand *operand) {
  const cusass_slot *slot = binding->form->slots[index];
  if (slot->kind == CUSASS_NAME)
    return CUSASS_OK;
  const cusass_instruction *original = binding->original;
  original = original && original->form == binding->form ? original : NULL;
  cusass_error error;
  if (token->overflowed)
    error = CUSASS_OUT_OF_RANGE;
  else if (slot->kind >= CUSASS_MEMORY)
    error = bind_address(binding, original, index, operand);
  else if (slot->kind == CUSASS_FLOAT)
    error = bind_float(token, &slot->parts[CUSASS_PART_VALUE], original ? &original->origin : NULL,
                       operand);
  else
    error = bind_integer(token, slot, binding->context, operand);
  operand->kind = slot->kind;
  return error;
}

static bool contradicts(const cusass_pattern *a, const cusass_pattern *b) {
  return ((a->value.lo ^ b->value.lo) & a->mask.lo & b->mask.lo) |
         ((a->value.hi ^ b->value.hi) & a->mask.hi & b->mask.hi);
}

static cusass_status encode_bound(cusass_binding *binding) {
  cusass_instruction *instruction = &binding->statement->instruction;
  unsigned count = binding->form->slot_count;
  cusass_status open = CUSASS_OK;
  for (unsigned i = 0; i < count; i++) {
    static const cusass_token left_out;
    const cusass_token *token = binding->tokens[i] ? binding->tokens[i] : &left_out;
    instruction->operands[i] = token->operand;
    if (token->operand.kind < CUSASS_INT)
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
  binding->refused = status == CUSASS_OK && open != CUSASS_OK &&
                     !contradicts(&binding->statement->bits, &binding->form->fixed);
  return status == CUSASS_OK ? open : status;
}

static size_t fault_offset(const cusass_binding *binding, cusass_status status) {
  const cusass_statement *statement = binding->statement;
  unsigned place = CUSASS_PLACE(status);
  unsigned index = place - CUSASS_AT_OPERAND;
  if (index < binding->form->slot_count && binding->tokens[index])
    return binding->tokens[index]->offset;
  if (place == CUSASS_AT_GUARD)
    return statement->guard_offset;
  if (place == CUSASS_AT_MODIFIERS)
    return statement->modifiers_offset;
  return place >= CUSASS_AT_STALL && place <= CUSASS_AT_WAIT_MASK ? 0 : statement->mnemonic_offset;
}

static inline void note_miss(cusass_binding *binding, unsigned rank, cusass_status status,
                             size_t offset) {
  if (rank > binding->rank) {
    binding->rank = rank;
    binding->status = status;
    binding->diagnostic = (cusass_diagnostic){offset, binding->form};
  }
}

/* A form whose operands line up is nearer than any other, and more so if its modifiers fit too. */
static bool try_encoding(cusass_binding *binding) {
  cusass_status status = encode_bound(binding);
  if (status != CUSASS_OK) {
    bool other_form =
        CUSASS_PLACE(status) == CUSASS_AT_MODIFIERS || CUSASS_ERROR(status) == CUSASS_UNKNOWN_LABEL;
    note_miss(binding, CUSASS_MAX_OPERANDS + 3U - other_form + binding->refused, status,
              fault_offset(binding, status));
  }
  return status == CUSASS_OK;
}

/* Earlier optional slots are filled first: `IADD3 R0, P1, ...` is (P1, PT). */
static bool line_up(cusass_binding *binding, unsigned index, const cusass_token *token) {
  const cusass_statement *statement = binding->statement;
  const cusass_slot *const *slots = binding->form->slots;
  const unsigned count = binding->form->slot_count;
  const cusass_token *end = statement->tokens + statement->token_count;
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
  unsigned used = (unsigned)(token - statement->tokens);
  if (used < statement->token_count)
    note_miss(binding, used + 1, CUSASS_STATUS(CUSASS_NO_FORM, CUSASS_AT_OPERAND + used),
              statement->tokens[used].offset);
  else
    note_miss(binding, used + 1, CUSASS_NO_FORM, statement->mnemonic_offset);
  return false;
}

bool cusass_bind(cusass_binding *binding, const cusass_form *form) {
  binding->form = form;
  return line_up(binding, 0, binding->statement->tokens);
}
