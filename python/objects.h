/* The objects of the `cusass` module, and what its files share. */
#ifndef PYTHON_OBJECTS_H
#define PYTHON_OBJECTS_H

#define Py_LIMITED_API 0x030A0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "cusass_lib.h"

/* Python's tables keep functions as `void *` and as PyCFunction. */
#define SLOT(id, function)                                                                         \
  { id, __extension__(void *)(function) }
#define WITH_KEYWORDS(function)                                                                    \
  (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS
#define TYPE_FLAGS                                                                                 \
  (Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE)

/* The function behind a read-only property, and its entry in the type's table. */
#define GETTER(type, name)                                                                         \
  PyObject *type##_##name(struct type *(type), __attribute__((unused)) void *closure)
#define PROPERTY(type, name, doc)                                                                  \
  { #name, (getter)type##_##name, NULL, doc, NULL }

/* Runs statements that touch no Python object, while other threads go on. */
#define WITHOUT_GIL(...)                                                                           \
  do {                                                                                             \
    PyThreadState *thread_state = PyEval_SaveThread();                                             \
    __VA_ARGS__;                                                                                   \
    PyEval_RestoreThread(thread_state);                                                            \
  } while (0)

/* References point only upwards (instruction, kernel, source), so objects outlive their parents
 * and there are no cycles to collect. */

/* ---- source.c: an opened file, which a binary and its kernels share ------------------------- */

struct source {
  PyObject base;
  PyObject *bytes;         /* unless it came from a path */
  cusass_binary *output;   /* owns the file, and receives the edits on saving */
  cusass_binary *input;    /* the same bytes, never changed */
  PyThread_type_lock lock; /* for `output` and all below */
  /* Only the cubin that was used last stays unpacked. */
  size_t image;
  cusass_cubin *cubin;
  cusass_buffer unpacked;
};

struct source *source_open(PyObject *path_or_bytes);
/* Takes the lock, and gives the image's cubin or NULL. Call it without the GIL. */
cusass_cubin *source_acquire(struct source *source, size_t image, cusass_report *report);
void source_release(struct source *source);

/* ---- kernel.c and edit.c -------------------------------------------------------------------- */

/* An edit replaced `removed` instructions at `index` by `added` others. */
struct shift {
  size_t index, removed, added;
};

struct kernel {
  PyObject base;
  struct source *source;
  size_t image, index;
  cusass_kernel_summary summary; /* with its own copy of the name, and without the code */
  cusass_kernel *model;          /* read when first needed, and always laid out */
  bool edited;
  /* Every edit so far. An instruction finds its place by replaying those after its making. */
  struct shift *shifts;
  size_t shift_count;
};

PyObject *kernel_new(struct source *source, size_t image, size_t index,
                     const cusass_kernel_summary *summary);
/* A new model of the kernel as the file has it. Call it without the GIL. */
cusass_kernel *kernel_read(const struct kernel *kernel, cusass_report *report);
/* It raises and gives NULL on failure. Without the GIL, use only a copy. */
cusass_kernel *kernel_model(struct kernel *kernel);

PyObject *kernel_insert(struct kernel *kernel, PyObject *arguments, PyObject *keywords);
PyObject *kernel_replace(struct kernel *kernel, PyObject *arguments);
PyObject *kernel_delete(struct kernel *kernel, PyObject *place);
int kernel_set_listing(struct kernel *kernel, PyObject *text, void *unused);

/* ---- instruction.c, operands.c and control.c ------------------------------------------------- */

struct instruction {
  PyObject base;
  struct kernel *kernel;
  bool removed;
  size_t index;
  size_t shifts_seen; /* of the kernel's */
  cusass_word word;   /* as it was last seen in the kernel */
};

/* A tuple of the instructions from `first` on. */
PyObject *instructions_new(struct kernel *kernel, size_t first, size_t count);
/* Brings `index` and `word` up to date. Gives NULL if the instruction was removed. */
cusass_statement *instruction_find(struct instruction *instruction);
/* The same, but a removed instruction raises. */
cusass_statement *instruction_require(struct instruction *instruction);
/* False for a word that no form matches. */
bool instruction_decode(struct instruction *instruction, cusass_instruction *out);

static inline size_t address_of(const struct instruction *instruction) {
  return instruction->index * CUSASS_WORD_BYTES;
}

GETTER(instruction, modifiers);
GETTER(instruction, guard);
GETTER(instruction, operands);
GETTER(instruction, reads);
GETTER(instruction, writes);

enum control_field { STALL, YIELDS, WRITE_BARRIER, READ_BARRIER, WAIT_MASK, REUSE };

/* `field` points to a control_field. */
PyObject *instruction_get_control(struct instruction *instruction, void *field);
int instruction_set_control(struct instruction *instruction, PyObject *value, void *field);

/* ---- values.c: C values as Python's --------------------------------------------------------- */

/* Bytes that are no UTF-8 stay as they are, as in file names. NULL gives None. */
PyObject *text_or_none(const char *text);
PyObject *number_or_none(bool known, long long number);
/* A named tuple. It takes the members' references, and gives NULL if any is NULL. */
PyObject *record_new(PyTypeObject *type, PyObject *const *members, size_t count);
#define RECORD(type, ...)                                                                          \
  record_new(type, (PyObject *[]){__VA_ARGS__},                                                    \
             sizeof((PyObject *[]){__VA_ARGS__}) / sizeof(PyObject *))
/* Takes the item's reference. After any failure, `*list` is released and NULL. */
void list_append(PyObject **list, PyObject *item);
/* Takes the list's reference; NULL passes through. */
PyObject *tuple_of(PyObject *list);
void object_free(void *object);

cusass_span bytes_span(PyObject *bytes);

/* Raises cusass.Error, and returns false. The format is PyUnicode_FromFormat's. */
bool raise_cause(const char *format, ...);
PyObject *findings_of(const cusass_report *report);
/* Frees the report. A failure raises cusass.Error; otherwise each message becomes a warning, which
 * the program may have made an exception too. Returns false if something was raised. */
bool settle(bool succeeded, cusass_report *report);
/* Settles, then frees the buffer and gives its contents. */
PyObject *settle_text(bool succeeded, cusass_report *report, cusass_buffer *text);
PyObject *settle_bytes(bool succeeded, cusass_report *report, cusass_buffer *bytes);
/* A converter for "O&": None or a name, to a cusass_arch. */
int convert_arch(PyObject *name, void *arch);

/* ---- binary.c and module.c ------------------------------------------------------------------ */

PyObject *binary_open(PyObject *module, PyObject *arguments, PyObject *keywords);

extern PyType_Spec source_spec, binary_spec, kernel_spec, instruction_spec;

extern struct types {
  PyTypeObject *source, *binary, *kernel, *instruction;
  PyTypeObject *finding, *memory, *operand, *block, *parameter;
  PyObject *error;
} types;

#endif
