/* Learns from one line where the numbers of its shape go. */
#include "shape.h"

/* One line that was assembled afresh, on its way into the cache. */
typedef struct shape_lesson {
  const char *text;
  const cusass_binding *binding;
  shape_entry *entry;
  cusass_word entangled;
  unsigned varying_operands;
} shape_lesson;

/* The form's operand whose text holds the offset. */
static unsigned operand_at(const cusass_binding *binding, size_t offset) {
  unsigned found = CUSASS_MAX_OPERANDS;
  for (unsigned i = 0; i < binding->form->slot_count; i++)
    found = binding->tokens[i] && binding->tokens[i]->offset <= offset ? i : found;
  return found;
}

/* The part of an operand that the number at `at` gives, or CUSASS_PARTS. */
static unsigned part_at(const shape_lesson *lesson, unsigned operand, const char *at,
                        unsigned kind) {
  const cusass_token *token = lesson->binding->tokens[operand];
  const cusass_slot *slot = lesson->binding->form->slots[operand];
  unsigned part = kind != NUMBER_REGISTER ? CUSASS_PART_VALUE : CUSASS_PART_REG;
  if (cusass_is_address(slot->kind)) {
    const char *first = lesson->text + token->offset;
    if (token->parts & 1U << CUSASS_PART_OUTER && !memchr(first, ']', (size_t)(at - first)))
      part = CUSASS_PART_OUTER;
    else if (kind == NUMBER_REGISTER && cusass_upper(at[-2]) == 'U')
      part = CUSASS_PART_UREG;
  }
  cusass_kind holds = cusass_part_kind(slot->kind, part);
  bool suits = kind == NUMBER_REGISTER ? cusass_is_register(holds)
                                       : holds == CUSASS_INT || holds == CUSASS_TARGET;
  return suits && slot->parts[part].width ? part : CUSASS_PARTS;
}

static bool has_minus_sign(const char *digits) {
  const char *before = digits - sizeof "0x";
  while (cusass_class_of(*before) == ' ')
    before--;
  return *before == '-';
}

/* The greatest number, without its sign, that simply goes into the field. RZ and its like are left
 * out, since their numbers change which form takes a line. */
static uint32_t greatest_number(const shape_lesson *lesson, const cusass_slot *slot, unsigned part,
                                bool is_negative) {
  const cusass_binding *binding = lesson->binding;
  bool is_strict = slot->kind != CUSASS_INT || cusass_case_of(binding->form, binding->word)->widens;
  cusass_range range = cusass_part_range(slot, part, is_strict);
  uint64_t most = is_negative ? 0 - (uint64_t)range.least : (uint64_t)range.most;
  uint64_t limit = cusass_is_register(range.kind) ? CUSASS_RZ - 1 : UINT32_MAX;
  return (uint32_t)(most < limit ? most : limit);
}

static bool learn_number(shape_lesson *lesson, const char *at, size_t place, unsigned kind) {
  shape_entry *entry = lesson->entry;
  unsigned operand = operand_at(lesson->binding, (size_t)(at - lesson->text));
  unsigned part = operand < CUSASS_MAX_OPERANDS ? part_at(lesson, operand, at, kind) : CUSASS_PARTS;
  if (part == CUSASS_PARTS || entry->number_count == MOST_NUMBERS ||
      cusass_field_meets(&entry->form->slots[operand]->parts[part], lesson->entangled))
    return false;
  const cusass_slot *slot = entry->form->slots[operand];
  const cusass_field *field = &slot->parts[part];
  shape_number number = {.place = (uint8_t)place,
                         .kind = (uint8_t)kind,
                         .is_negative = kind == NUMBER_HEX && has_minus_sign(at),
                         .operand = (uint8_t)operand,
                         .start = field->pieces[0].start,
                         .width = field->width,
                         .shift = field->shift};
  bool is_plain = field->pieces[0].width == field->width && !field->bias;
  if (kind == NUMBER_HEX && (slot->kind == CUSASS_TARGET || !is_plain))
    number.kind = NUMBER_SPLIT;
  if (kind == NUMBER_REGISTER ? !is_plain || field->shift : !is_plain && part != CUSASS_PART_VALUE)
    return false;
  number.most = greatest_number(lesson, slot, part, number.is_negative);
  entry->numbers[entry->number_count++] = number;
  cusass_word bits = cusass_scatter(field->pieces, CUSASS_FIELD_PIECES, UINT64_MAX);
  bool is_inverted = field->traits & CUSASS_FIELD_INVERTED;
  entry->word.lo = (entry->word.lo & ~bits.lo) | (is_inverted ? bits.lo : 0);
  entry->word.hi = (entry->word.hi & ~bits.hi) | (is_inverted ? bits.hi : 0);
  lesson->varying_operands |= 1U << operand;
  return true;
}

static bool learn_numbers(shape_lesson *lesson, const char *at) {
  uint64_t state = IN_WORD;
  for (size_t place = 0; state != AT_END; at++) {
    uint64_t before = state;
    state = next_shape_state(state, *at) & 63;
    place += state & 1;
    unsigned kind = state == IN_DIGITS ? NUMBER_REGISTER
                    : state == IN_HEX  ? NUMBER_HEX
                                       : NUMBER_LABEL;
    if (before & 1 && !(state & 1) && state != AT_END && !learn_number(lesson, at, place, kind))
      return false;
  }
  return true;
}

/* The alias in the text, if other numbers could make it fail or an earlier one hold. */
static const cusass_alias *fragile_alias(const shape_lesson *lesson) {
  const cusass_form *form = lesson->entry->form;
  const cusass_instruction *instruction = &lesson->binding->line->instruction;
  const cusass_alias *alias = cusass_find_alias(form, instruction->operands);
  if (!alias || !cusass_has_modifier(instruction, alias->text))
    return NULL;
  for (const cusass_alias *other = form->aliases; other <= alias; other++) {
    for (unsigned i = 0; i < other->condition_count; i++) {
      const cusass_condition *condition = &other->conditions[i];
      bool wants_rz = cusass_asks_for_rz(condition, form->slots[condition->operand]);
      if (lesson->varying_operands >> condition->operand & 1 && (!wants_rz || other == alias))
        return alias;
    }
  }
  return NULL;
}

/* A target or a label that stayed in the shape, such as a bare name, would keep its first value. */
static bool places_vary(const shape_lesson *lesson) {
  const cusass_binding *binding = lesson->binding;
  for (unsigned i = 0; i < binding->form->slot_count; i++) {
    const cusass_token *token = binding->tokens[i];
    unsigned kind = binding->form->slots[i]->kind;
    bool is_label = token && token->operand.kind == CUSASS_NAME && kind != CUSASS_NAME;
    if ((is_label || (token && kind == CUSASS_TARGET)) && !(lesson->varying_operands >> i & 1))
      return false;
  }
  return true;
}

bool cusass_learn_shape(const char *text, const char *mnemonic, const cusass_binding *binding,
                        shape_entry *entry) {
  const cusass_form *form = binding->form;
  const cusass_pattern *braces = &binding->line->bits;
  /* An ambiguous word may not be the first that its text would get. */
  if (!form || binding->depends_on_numbers || braces->mask.lo | braces->mask.hi ||
      cusass_is_ambiguous(form, binding->word))
    return false;
  shape_lesson lesson = {
      .text = text, .binding = binding, .entry = entry, .entangled = cusass_entangled_bits(form)};
  uint64_t guard = form->guard ? 15U << CUSASS_GUARD_BIT : 0;
  *entry =
      (shape_entry){.word = {binding->word.lo & ~guard, binding->word.hi & ~CUSASS_CONTROL_MASK},
                    .form = form,
                    .label_operand = (int8_t)binding->label_operand};
  if (!learn_numbers(&lesson, mnemonic) || !places_vary(&lesson))
    return false;
  entry->alias = fragile_alias(&lesson);
  return true;
}
