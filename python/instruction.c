/* cusass.Instruction: a place in a kernel that follows edits, and the facts about its word. */
#include "objects.h"

PyObject *instructions_new(struct kernel *kernel, size_t first, size_t count) {
  PyObject *tuple = PyTuple_New((Py_ssize_t)count);
  for (size_t i = 0; tuple && i < count; i++) {
    struct instruction *instruction = PyObject_New(struct instruction, types.instruction);
    if (!instruction) {
      Py_CLEAR(tuple);
      break;
    }
    instruction->kernel = (struct kernel *)Py_NewRef(&kernel->base);
    instruction->index = first + i;
    instruction->shifts_seen = kernel->shift_count;
    instruction->removed = false;
    /* Allocating may run a finalizer, and that may have edited the kernel. */
    if (first + i < kernel->model->statements.count)
      instruction->word = kernel->model->statements.items[first + i].word;
    else
      instruction->removed = true;
    PyTuple_SetItem(tuple, (Py_ssize_t)i, &instruction->base);
  }
  return tuple;
}

static void instruction_free(struct instruction *instruction) {
  Py_DECREF(&instruction->kernel->base);
  object_free(instruction);
}

cusass_statement *instruction_find(struct instruction *instruction) {
  const struct kernel *kernel = instruction->kernel;
  while (!instruction->removed && instruction->shifts_seen < kernel->shift_count) {
    const struct shift *shift = &kernel->shifts[instruction->shifts_seen++];
    if (instruction->index >= shift->index + shift->removed)
      instruction->index += shift->added - shift->removed;
    else
      instruction->removed = instruction->index >= shift->index;
  }
  if (instruction->removed)
    return NULL;
  cusass_statement *statement = &kernel->model->statements.items[instruction->index];
  instruction->word = statement->word;
  return statement;
}

cusass_statement *instruction_require(struct instruction *instruction) {
  cusass_statement *statement = instruction_find(instruction);
  if (!statement)
    PyErr_SetString(PyExc_ValueError, "the instruction has been removed from its kernel");
  return statement;
}

bool instruction_decode(struct instruction *instruction, cusass_instruction *out) {
  instruction_find(instruction);
  return !cusass_decode(instruction->kernel->model->set, instruction->word, out);
}

static const cusass_form *form_of(struct instruction *instruction) {
  cusass_instruction decoded;
  return instruction_decode(instruction, &decoded) ? decoded.form : NULL;
}

GETTER(instruction, kernel) {
  return Py_NewRef(&instruction->kernel->base);
}

GETTER(instruction, index) {
  return instruction_require(instruction) ? PyLong_FromSize_t(instruction->index) : NULL;
}

GETTER(instruction, address) {
  return instruction_require(instruction) ? PyLong_FromSize_t(address_of(instruction)) : NULL;
}

GETTER(instruction, word) {
  char bytes[CUSASS_WORD_BYTES];
  instruction_find(instruction);
  cusass_store(bytes, instruction->word);
  return PyBytes_FromStringAndSize(bytes, sizeof bytes);
}

GETTER(instruction, text) {
  cusass_instruction decoded;
  char text[CUSASS_TEXT_SIZE];
  if (instruction_decode(instruction, &decoded))
    cusass_format(instruction->kernel->model->set, &decoded, address_of(instruction), text);
  else
    snprintf(text, sizeof text, ".inst 0x%016llx%016llx", (unsigned long long)instruction->word.hi,
             (unsigned long long)instruction->word.lo);
  return text_or_none(text);
}

GETTER(instruction, mnemonic) {
  const cusass_form *form = form_of(instruction);
  return text_or_none(form ? cusass_form_mnemonic(form) : NULL);
}

GETTER(instruction, form) {
  const cusass_form *form = form_of(instruction);
  return text_or_none(form ? cusass_form_name(form) : NULL);
}

GETTER(instruction, category) {
  const cusass_form *form = form_of(instruction);
  return text_or_none(
      cusass_category_name(form ? cusass_form_facts(form)->category : CUSASS_CATEGORY_UNKNOWN));
}

GETTER(instruction, flow) {
  const cusass_form *form = form_of(instruction);
  return text_or_none(
      cusass_flow_name(form ? cusass_get_flow(form, instruction->word).kind : CUSASS_FLOW_UNKNOWN));
}

GETTER(instruction, memory) {
  const cusass_form *form = form_of(instruction);
  cusass_memory_access access = {0};
  if (form)
    access = cusass_get_memory(form, instruction->word);
  if (access.kind == CUSASS_MEMORY_NONE)
    Py_RETURN_NONE;
  return RECORD(types.memory, text_or_none(cusass_space_name(access.space)),
                text_or_none(cusass_memory_kind_name(access.kind)),
                number_or_none(access.bytes, access.bytes));
}

GETTER(instruction, target) {
  const cusass_statement *statement = instruction_require(instruction);
  if (!statement)
    return NULL;
  const cusass_kernel *model = instruction->kernel->model;
  bool named = statement->target && statement->target != CUSASS_START;
  size_t index = named ? model->labels.items[statement->target].index : SIZE_MAX;
  if (index >= model->statements.count)
    Py_RETURN_NONE;
  PyObject *tuple = instructions_new(instruction->kernel, index, 1);
  PyObject *target = tuple ? Py_NewRef(PyTuple_GetItem(tuple, 0)) : NULL;
  Py_XDECREF(tuple);
  return target;
}

static PyObject *instruction_repr(struct instruction *instruction) {
  PyObject *text = instruction_text(instruction, NULL);
  char place[32] = "removed";
  if (!instruction->removed)
    snprintf(place, sizeof place, "0x%04zx", address_of(instruction));
  PyObject *repr = text ? PyUnicode_FromFormat("<cusass.Instruction %s: %U>", place, text) : NULL;
  Py_XDECREF(text);
  return repr;
}

/* Each look at a kernel makes new objects, so equal ones are those for the same instruction. */
static PyObject *instruction_compare(PyObject *left, PyObject *right, int operation) {
  if ((operation != Py_EQ && operation != Py_NE) || Py_TYPE(right) != types.instruction)
    Py_RETURN_NOTIMPLEMENTED;
  struct instruction *a = (struct instruction *)left;
  struct instruction *b = (struct instruction *)right;
  bool same = a == b || (a->kernel == b->kernel && instruction_find(a) &&
                         instruction_find(a) == instruction_find(b));
  return PyBool_FromLong(same == (operation == Py_EQ));
}

#define CONTROL(name, field, doc)                                                                  \
  {                                                                                                \
    name, (getter)instruction_get_control, (setter)instruction_set_control, doc,                   \
        &(enum control_field) {                                                                    \
      field                                                                                        \
    }                                                                                              \
  }

static PyGetSetDef properties[] = {
    PROPERTY(instruction, kernel, "The Kernel that it belongs to."),
    PROPERTY(instruction, index, "Its present place in Kernel.instructions."),
    PROPERTY(instruction, address, "Its present offset from the kernel's start, in bytes."),
    PROPERTY(instruction, word, "Its 16 bytes."),
    PROPERTY(instruction, text, "nvdisasm's text."),
    PROPERTY(instruction, mnemonic, "Such as 'LDG'; None for a word that does not decode."),
    PROPERTY(instruction, form, "The name of its encoding, as `cusass forms` lists it."),
    PROPERTY(instruction, modifiers, "Such as ('E', '128')."),
    PROPERTY(instruction, guard, "The predicate after the @ as an Operand, or None."),
    PROPERTY(instruction, operands, "All Operands, also those that the text leaves out."),
    PROPERTY(instruction, reads, "The registers that it reads, as ('R4', 'P0'); None if unknown."),
    PROPERTY(instruction, writes, "The registers that it writes; None if unknown."),
    PROPERTY(instruction, category, "Such as 'float', 'memory' or 'tensor'."),
    PROPERTY(instruction, flow, "'next', 'branch', 'call', 'return', 'exit', 'trap' or 'unknown'."),
    PROPERTY(instruction, target, "The Instruction that its relative operand names, or None."),
    PROPERTY(instruction, memory, "Its access to Memory, or None."),
    CONTROL("stall", STALL, "Cycles until the next instruction; None until saving chooses."),
    CONTROL("yields", YIELDS, "Whether the prefix has a Y. Stalls of 0 and 12-15 need it."),
    CONTROL("write_barrier", WRITE_BARRIER, "The barrier that guards its results, or None."),
    CONTROL("read_barrier", READ_BARRIER, "The barrier that guards its sources, or None."),
    CONTROL("wait_mask", WAIT_MASK, "Bit n waits for barrier n."),
    CONTROL("reuse", REUSE, "Bit 0 keeps source A in the reuse cache, bit 1 B, and bit 2 C."),
    {0}};

PyType_Spec instruction_spec = {
    "cusass.Instruction", sizeof(struct instruction), 0, TYPE_FLAGS,
    (PyType_Slot[]){{Py_tp_doc, "One instruction of a Kernel. It keeps its identity across edits."},
                    SLOT(Py_tp_dealloc, instruction_free),
                    SLOT(Py_tp_repr, instruction_repr),
                    SLOT(Py_tp_richcompare, instruction_compare),
                    {Py_tp_getset, properties},
                    {0}}};
