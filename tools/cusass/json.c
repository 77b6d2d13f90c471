/* One object an instruction. The library's text is printable ASCII without `"` or `\`, so only the
 * names in `opening` need quoting. */
#include "print.h"

#include <math.h>

/* An access names up to 256 registers, each in 8 bytes at most, and may stand in both lists. */
enum {
  OBJECT_BYTES = (2 * CUSASS_MAX_OPERANDS + 4) * CUSASS_TEXT_SIZE + CUSASS_MAX_ACCESSES * 256 * 16
};

const char *kind_name(unsigned kind) {
  static const char *const names[] = {[CUSASS_NONE] = "none",
                                      [CUSASS_R] = "R",
                                      [CUSASS_UR] = "UR",
                                      [CUSASS_P] = "P",
                                      [CUSASS_UP] = "UP",
                                      [CUSASS_B] = "B",
                                      [CUSASS_INT] = "int",
                                      [CUSASS_FLOAT] = "float",
                                      [CUSASS_TARGET] = "target",
                                      [CUSASS_NAME] = "name",
                                      [CUSASS_MEMORY] = "memory",
                                      [CUSASS_ATTRIBUTE] = "attribute",
                                      [CUSASS_TMEM] = "tmem",
                                      [CUSASS_DESC] = "desc",
                                      [CUSASS_GDESC] = "gdesc",
                                      [CUSASS_IDESC] = "idesc",
                                      [CUSASS_CONSTANT] = "constant",
                                      [CUSASS_BINDLESS] = "bindless",
                                      [CUSASS_DESC_MEMORY] = "desc_memory"};
  return kind < LENGTH_OF(names) && names[kind] ? names[kind] : "other";
}

static char *put_string(char *at, const char *text) {
  while (*text)
    *at++ = *text++;
  return at;
}

static char *put_number(char *at, int64_t number) {
  uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
  if (number < 0)
    *at++ = '-';
  char *end = at + 1;
  for (uint64_t higher = rest / 10; higher; higher /= 10)
    end++;
  for (char *digit = end; digit > at; rest /= 10)
    *--digit = (char)('0' + rest % 10);
  return end;
}

/* Ends a list whose every item is followed by a comma. */
static char *close_list(char *at) {
  return PUT(at - (at[-1] == ','), "]");
}

static char *put_address(char *at, const cusass_operand *operand) {
  if (operand->kind == CUSASS_CONSTANT)
    at = put_number(PUT(at, ",\"bank\":"), operand->outer);
  else if (operand->kind == CUSASS_BINDLESS || operand->kind == CUSASS_DESC_MEMORY)
    at = put_number(PUT(at, ",\"descriptor\":"), operand->outer);
  at = put_number(PUT(at, ",\"reg\":"), operand->reg);
  at = put_number(PUT(at, ",\"ureg\":"), operand->ureg);
  return put_number(PUT(at, ",\"offset\":"), operand->value);
}

/* A finite float's text is a JSON number, with perhaps a space after it. */
static char *put_real(char *at, const cusass_instruction *instruction, unsigned index) {
  if (!isfinite(instruction->operands[index].real))
    return PUT(at, "null");
  char text[CUSASS_TEXT_SIZE];
  cusass_format_operand(instruction, index, 0, text);
  const char *number = text + strcspn(text, "0123456789");
  if (signbit(instruction->operands[index].real))
    *at++ = '-';
  return put_bytes(at, number, strspn(number, "0123456789.e+-"));
}

static char *put_flags(char *at, unsigned flags) {
  static const char *const members[] = {",\"neg\":true", ",\"abs\":true", ",\"not\":true",
                                        ",\"invert\":true", ",\"reuse\":true"};
  for (size_t i = 0; flags >> i && i < LENGTH_OF(members); i++)
    if (flags >> i & 1)
      at = put_string(at, members[i]);
  return at;
}

static char *put_kind(char *at, const cusass_operand *operand) {
  at = PUT(put_string(PUT(at, "{\"kind\":\""), kind_name(operand->kind)), "\"");
  if (operand->kind < CUSASS_INT)
    at = put_number(PUT(at, ",\"reg\":"), operand->reg);
  return put_flags(at, operand->flags);
}

static char *put_operand(char *at, const cusass_instruction *instruction, unsigned index,
                         uint64_t address) {
  const cusass_operand *operand = &instruction->operands[index];
  uint64_t target = 0;
  at = put_kind(at, operand);
  if (operand->kind == CUSASS_INT)
    at = put_number(PUT(at, ",\"value\":"), operand->value);
  else if (operand->kind == CUSASS_FLOAT)
    at = put_real(PUT(at, ",\"value\":"), instruction, index);
  else if (operand->kind == CUSASS_TARGET && cusass_branch_target(instruction, address, &target))
    at = put_number(PUT(at, ",\"value\":"), (int64_t)target);
  else if (operand->kind >= CUSASS_DESC && operand->kind <= CUSASS_IDESC)
    at = put_number(PUT(at, ",\"ureg\":"), operand->ureg);
  else if (operand->kind >= CUSASS_MEMORY)
    at = put_address(at, operand);
  if (operand->kind != CUSASS_NAME && operand->text && *operand->text)
    at = PUT(put_string(PUT(at, ",\"suffix\":\""), operand->text), "\"");
  at = PUT(at, ",\"text\":\"");
  at += cusass_format_operand(instruction, index, address, at);
  return PUT(at - (at[-1] == ' '), "\"},");
}

static char *put_modifiers(char *at, const char *modifiers) {
  at = PUT(at, ",\"modifiers\":[");
  while (*modifiers) {
    *at++ = '"';
    for (modifiers += *modifiers == '.'; *modifiers && *modifiers != '.';)
      *at++ = *modifiers++;
    at = PUT(at, "\",");
  }
  return close_list(at);
}

static char *put_barrier(char *at, unsigned barrier) {
  return barrier ? put_number(at, barrier - CUSASS_BARRIER(0)) : PUT(at, "null");
}

static char *put_control(char *at, cusass_word word, cusass_control control) {
  at = put_number(PUT(at, ",\"control\":{\"stall\":"), control.stall);
  at = control.no_yield ? PUT(at, ",\"yield\":false") : PUT(at, ",\"yield\":true");
  at = put_barrier(PUT(at, ",\"write_barrier\":"), control.write_barrier);
  at = put_barrier(PUT(at, ",\"read_barrier\":"), control.read_barrier);
  at = put_number(PUT(at, ",\"wait_mask\":"), control.wait_mask);
  return PUT(put_number(PUT(at, ",\"reuse\":"), cusass_get_reuse(word)), "}");
}

static bool listed_earlier(const cusass_access *accesses, int index, unsigned mode, unsigned reg) {
  for (const cusass_access *earlier = accesses; earlier < accesses + index; earlier++)
    if (earlier->mode & mode && earlier->kind == accesses[index].kind &&
        reg - earlier->first < earlier->count)
      return true;
  return false;
}

static char *put_accesses(char *at, const cusass_access *accesses, int count, unsigned mode) {
  if (count < 0)
    return PUT(at, "null");
  *at++ = '[';
  for (int i = 0; i < count; i++) {
    unsigned end = accesses[i].mode & mode ? (unsigned)accesses[i].first + accesses[i].count : 0;
    for (unsigned reg = accesses[i].first; reg < end; reg++)
      if (!listed_earlier(accesses, i, mode, reg))
        at = PUT(put_number(put_string(PUT(at, "\""), kind_name(accesses[i].kind)), reg), "\",");
  }
  return close_list(at);
}

static char *put_instruction(char *at, const cusass_instruction *instruction, uint64_t address) {
  const cusass_form *form = instruction->form;
  const cusass_operand *guard = &instruction->guard;
  at += cusass_format(instruction, address, at);
  at = put_string(PUT(at, "\",\"form\":\""), cusass_form_name(form));
  at = put_string(PUT(at, "\",\"mnemonic\":\""), cusass_form_mnemonic(form));
  at = PUT(put_modifiers(PUT(at, "\""), instruction->modifiers), ",\"guard\":");
  if (guard->kind == CUSASS_NONE || (guard->reg == CUSASS_PT && !guard->flags))
    at = PUT(at, "null");
  else
    at = PUT(put_kind(at, guard), "}");
  at = PUT(at, ",\"operands\":[");
  for (unsigned i = 0, count = cusass_form_operand_count(form); i < count; i++)
    at = put_operand(at, instruction, i, address);
  at = put_control(close_list(at), instruction->origin, instruction->control);
  cusass_access accesses[CUSASS_MAX_ACCESSES];
  int count = cusass_accesses(instruction, accesses);
  at = put_accesses(PUT(at, ",\"reads\":"), accesses, count, CUSASS_READ);
  return put_accesses(PUT(at, ",\"writes\":"), accesses, count, CUSASS_WRITE);
}

void print_json(const struct excerpt *excerpt, const struct buffer *opening, struct buffer *text) {
  for (size_t i = excerpt->first; i < excerpt->end; i++) {
    uint64_t address = i * CUSASS_WORD_BYTES;
    cusass_word word = kernel_word(excerpt->kernel, i);
    cusass_instruction instruction;
    char *at = buffer_room(text, opening->size + OBJECT_BYTES);
    at = put_bytes(at, opening->data, opening->size);
    at = put_number(PUT(at, "\"address\":"), (int64_t)address);
    at = PUT(put_word(PUT(at, ",\"word\":\""), word), "\",\"text\":\"");
    if (cusass_decode(excerpt->set, word, &instruction))
      at = PUT(put_word(PUT(at, ".inst "), word), "\",\"form\":null");
    else
      at = put_instruction(at, &instruction, address);
    buffer_keep(text, PUT(at, "}\n"));
  }
}
