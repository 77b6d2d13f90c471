/* An instruction's control fields, as properties that can be set. */
#include "objects.h"

static PyObject *barrier_or_none(uint8_t barrier) {
  return number_or_none(barrier, CUSASS_BARRIER_NUMBER(barrier));
}

PyObject *instruction_get_control(struct instruction *instruction, void *field) {
  const cusass_statement *statement = instruction_find(instruction);
  if (statement && statement->flags & CUSASS_STATEMENT_AUTOMATIC)
    Py_RETURN_NONE;
  cusass_control control = cusass_get_control(instruction->word);
  switch (*(enum control_field *)field) {
  case STALL:
    return PyLong_FromLong(control.stall);
  case YIELDS:
    return PyBool_FromLong(!control.no_yield);
  case WRITE_BARRIER:
    return barrier_or_none(control.write_barrier);
  case READ_BARRIER:
    return barrier_or_none(control.read_barrier);
  case WAIT_MASK:
    return PyLong_FromLong(control.wait_mask);
  default:
    return PyLong_FromLong(cusass_get_reuse(instruction->word));
  }
}

/* A negative number stands for no barrier. */
static cusass_status set_field(cusass_word *word, enum control_field field, int number) {
  cusass_control control = cusass_get_control(*word);
  uint8_t barrier = number < 0 ? 0 : CUSASS_BARRIER(number);
  switch (field) {
  case STALL:
    control.stall = (uint8_t)number;
    break;
  case YIELDS:
    control.no_yield = !number;
    break;
  case WRITE_BARRIER:
    control.write_barrier = barrier;
    break;
  case READ_BARRIER:
    control.read_barrier = barrier;
    break;
  case WAIT_MASK:
    control.wait_mask = (uint8_t)number;
    break;
  default:
    return cusass_set_reuse(word, (unsigned)number);
  }
  return cusass_set_control(word, control);
}

static bool set_control(struct instruction *instruction, PyObject *value,
                        enum control_field field) {
  enum { LARGEST_FIELD = 63 };
  bool no_barrier = value == Py_None && (field == WRITE_BARRIER || field == READ_BARRIER);
  int number = -1;
  if (!no_barrier && !PyArg_Parse(value, "i", &number))
    return false;
  if (!no_barrier && (number < 0 || number > LARGEST_FIELD))
    return raise_cause("%d does not fit a control field", number);
  cusass_statement *statement = instruction_require(instruction);
  if (!statement)
    return false;
  if (statement->flags & CUSASS_STATEMENT_AUTOMATIC)
    return raise_cause("saving chooses this instruction's control fields; insert it with a prefix");
  cusass_word word = statement->word;
  cusass_instruction decoded;
  cusass_status status = set_field(&word, field, number);
  if (!status && instruction_decode(instruction, &decoded) &&
      cusass_decode(instruction->kernel->model->set, word, &decoded))
    return raise_cause("%s cannot have these control fields", cusass_form_mnemonic(decoded.form));
  if (status)
    return raise_cause("%s: %s", cusass_status_field(status), cusass_status_cause(status));
  statement->word = word;
  instruction->kernel->edited = true;
  return true;
}

int instruction_set_control(struct instruction *instruction, PyObject *value, void *field) {
  if (!value)
    PyErr_SetString(PyExc_TypeError, "a control field cannot be deleted");
  return value && set_control(instruction, value, *(enum control_field *)field) ? 0 : -1;
}
