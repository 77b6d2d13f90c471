/* An instruction's modifiers, operands and registers. */
#include "objects.h"

#include <string.h>

GETTER(instruction, modifiers) {
  cusass_instruction decoded;
  const char *rest = instruction_decode(instruction, &decoded) ? decoded.modifiers : "";
  PyObject *list = PyList_New(0);
  while (list && *rest) {
    rest += *rest == '.';
    size_t length = strcspn(rest, ".");
    list_append(&list, PyUnicode_FromStringAndSize(rest, (Py_ssize_t)length));
    rest += length;
  }
  return tuple_of(list);
}

enum { HAS_REG = 1, HAS_UREG = 2, HAS_OUTER = 4, HAS_VALUE = 8 };

/* The members of a cusass_operand that each kind fills. */
static unsigned members_of(unsigned kind) {
  switch (kind) {
  case CUSASS_INT:
  case CUSASS_FLOAT:
  case CUSASS_TARGET:
    return HAS_VALUE;
  case CUSASS_NAME:
    return 0;
  case CUSASS_DESC:
  case CUSASS_GDESC:
  case CUSASS_IDESC:
    return HAS_UREG;
  case CUSASS_MEMORY:
  case CUSASS_ATTRIBUTE:
  case CUSASS_TMEM:
    return HAS_REG | HAS_UREG | HAS_VALUE;
  case CUSASS_CONSTANT:
  case CUSASS_BINDLESS:
  case CUSASS_DESC_MEMORY:
    return HAS_OUTER | HAS_REG | HAS_UREG | HAS_VALUE;
  default:
    return HAS_REG;
  }
}

static PyObject *operand_of(const cusass_operand *operand, const char *text, size_t address) {
  unsigned members = members_of(operand->kind);
  int64_t base = operand->kind == CUSASS_TARGET ? (int64_t)address + CUSASS_WORD_BYTES : 0;
  PyObject *value = operand->kind == CUSASS_FLOAT
                        ? PyFloat_FromDouble(operand->real)
                        : number_or_none(members & HAS_VALUE, base + operand->value);
  bool has_outer = members & HAS_OUTER;
  bool has_bank = operand->kind == CUSASS_CONSTANT;
#define FLAG(flag) PyBool_FromLong(operand->flags &(flag))
  return RECORD(
      types.operand, text_or_none(cusass_kind_name(operand->kind)), text_or_none(text),
      number_or_none(members & HAS_REG, operand->reg),
      number_or_none(members & HAS_UREG, operand->ureg), number_or_none(has_bank, operand->outer),
      number_or_none(has_outer && !has_bank, operand->outer), value,
      text_or_none(operand->kind != CUSASS_NAME && operand->text ? operand->text : ""),
      FLAG(CUSASS_NEG), FLAG(CUSASS_ABS), FLAG(CUSASS_NOT | CUSASS_INVERT), FLAG(CUSASS_REUSE));
}

GETTER(instruction, operands) {
  cusass_instruction decoded;
  unsigned count =
      instruction_decode(instruction, &decoded) ? cusass_form_operand_count(decoded.form) : 0;
  PyObject *list = PyList_New(0);
  for (unsigned i = 0; list && i < count; i++) {
    char text[CUSASS_TEXT_SIZE];
    size_t length = cusass_format_operand(&decoded, i, address_of(instruction), text);
    if (length && text[length - 1] == ' ')
      text[length - 1] = '\0';
    list_append(&list, operand_of(&decoded.operands[i], text, address_of(instruction)));
  }
  return tuple_of(list);
}

GETTER(instruction, guard) {
  cusass_instruction decoded;
  char text[CUSASS_TEXT_SIZE] = "";
  if (instruction_decode(instruction, &decoded))
    cusass_format(instruction->kernel->model->set, &decoded, 0, text);
  if (*text != '@')
    Py_RETURN_NONE;
  text[strcspn(text, " ")] = '\0';
  return operand_of(&decoded.guard, text + 1, 0);
}

/* A borrowed reference. Each name is made only once. */
static PyObject *register_name(unsigned kind, unsigned number) {
  static PyObject *names[CUSASS_B + 1][2 * CUSASS_RZ];
  PyObject **name = &names[kind][number];
  if (!*name)
    *name = PyUnicode_FromFormat("%s%u", cusass_kind_name(kind), number);
  return *name;
}

static PyObject *registers_of(struct instruction *instruction, unsigned mode) {
  cusass_instruction decoded;
  cusass_access accesses[CUSASS_MAX_ACCESSES];
  int count = instruction_decode(instruction, &decoded) ? cusass_accesses(&decoded, accesses) : -1;
  if (count < 0)
    Py_RETURN_NONE;
  PyObject *list = PyList_New(0);
  for (const cusass_access *run = accesses; run < accesses + count; run++) {
    for (unsigned i = 0; list && run->mode & mode && i < run->count; i++) {
      PyObject *name = register_name(run->kind, run->first + i);
      if (!name || !PySequence_Contains(list, name))
        list_append(&list, Py_XNewRef(name));
    }
  }
  return tuple_of(list);
}

GETTER(instruction, reads) {
  return registers_of(instruction, CUSASS_READ);
}

GETTER(instruction, writes) {
  return registers_of(instruction, CUSASS_WRITE);
}
