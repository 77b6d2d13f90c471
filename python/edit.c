/* Changing a kernel. An edit that fails leaves it as it was. */
#include "objects.h"

/* ---- Lines of assembly ---------------------------------------------------------------------- */

static bool take_only_kernel(void *user, cusass_kernel *kernel, const cusass_listed *listed,
                             cusass_report *report) {
  (void)listed;
  (void)report;
  cusass_kernel **kernels = user;
  cusass_kernel_free(kernels[1]);
  kernels[kernels[0] != NULL] = kernel;
  return true;
}

static cusass_kernel *read_text(const cusass_kernel *model, const char *text, Py_ssize_t length,
                                bool is_snippet) {
  cusass_listing listing = {.text = {(const unsigned char *)text, (size_t)length},
                            .file = "<text>",
                            .set = model->set,
                            .arch = model->arch,
                            .is_snippet = is_snippet,
                            .include = cusass_include_from_disk};
  cusass_kernel *kernels[2] = {NULL, NULL};
  cusass_report report = {0};
  bool done = false;
  WITHOUT_GIL(done = cusass_read_listing(&listing, take_only_kernel, kernels, &report));
  if (!settle(done, &report) || (!kernels[0] && !raise_cause("the text holds no instruction")) ||
      (kernels[1] && !raise_cause("the text holds more than one kernel"))) {
    cusass_kernel_free(kernels[0]);
    kernels[0] = NULL;
  }
  cusass_kernel_free(kernels[1]);
  return kernels[0];
}

/* ---- Edits ---------------------------------------------------------------------------------- */

/* Settles an edit that was made on `edited`, which becomes the kernel's model or is freed. */
static bool commit(struct kernel *kernel, cusass_kernel *edited, struct shift shift, bool done,
                   cusass_report *report) {
  struct shift *shifts =
      done ? PyMem_Realloc(kernel->shifts, (kernel->shift_count + 1) * sizeof *shifts) : NULL;
  cusass_kernel_free(shifts ? kernel->model : edited);
  if (shifts) {
    shifts[kernel->shift_count++] = shift;
    kernel->shifts = shifts;
    kernel->model = edited;
    kernel->edited = true;
  }
  return settle(shifts, report);
}

/* The index of an Instruction, or an index as a list takes it. `removed` statements must follow. */
static bool find_index(struct kernel *kernel, PyObject *place, size_t removed, size_t *out) {
  if (Py_TYPE(place) == types.instruction) {
    struct instruction *instruction = (struct instruction *)place;
    if (instruction->kernel != kernel) {
      PyErr_SetString(PyExc_ValueError, "the instruction belongs to another kernel");
      return false;
    }
    bool found = instruction_require(instruction);
    *out = instruction->index;
    return found;
  }
  Py_ssize_t index = PyNumber_AsSsize_t(place, PyExc_IndexError);
  size_t count = kernel->model->statements.count;
  *out = (size_t)index + (index < 0 ? count : 0);
  if (!PyErr_Occurred() && (*out > count || removed > count - *out))
    PyErr_Format(PyExc_IndexError, "the kernel has %zu instructions", count);
  return !PyErr_Occurred();
}

/* Makes the edit, with the lines of `text` unless that is NULL, and gives the new instructions. */
static PyObject *edit_at(struct kernel *kernel, PyObject *place, cusass_edit edit, const char *text,
                         Py_ssize_t length) {
  cusass_kernel *piece = NULL;
  PyObject *added = NULL;
  if (kernel_model(kernel) && (!text || (piece = read_text(kernel->model, text, length, true))) &&
      find_index(kernel, place, edit.removed, &edit.index)) {
    struct shift shift = {edit.index, edit.removed, piece ? piece->statements.count : 0};
    cusass_report report = {0};
    cusass_kernel *edited = cusass_kernel_copy(kernel->model);
    bool done = edited && (piece ? cusass_kernel_splice(edited, edit, piece, &report)
                                 : cusass_kernel_edit(edited, &edit, 1) &&
                                       cusass_kernel_lay_out(edited, &report));
    if (commit(kernel, edited, shift, done, &report))
      added = instructions_new(kernel, shift.index, shift.added);
  }
  cusass_kernel_free(piece);
  return added;
}

PyObject *kernel_insert(struct kernel *kernel, PyObject *arguments, PyObject *keywords) {
  PyObject *place = NULL;
  const char *text = NULL;
  Py_ssize_t length = 0;
  int once = 0;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "Os#|$p:insert",
                                   (char *[]){"before", "text", "once", NULL}, &place, &text,
                                   &length, &once))
    return NULL;
  return edit_at(kernel, place, (cusass_edit){.before_labels = once}, text, length);
}

PyObject *kernel_replace(struct kernel *kernel, PyObject *arguments) {
  PyObject *place = NULL;
  const char *text = NULL;
  Py_ssize_t length = 0;
  if (!PyArg_ParseTuple(arguments, "Os#:replace", &place, &text, &length))
    return NULL;
  return edit_at(kernel, place, (cusass_edit){.removed = 1}, text, length);
}

PyObject *kernel_delete(struct kernel *kernel, PyObject *place) {
  PyObject *none_added = edit_at(kernel, place, (cusass_edit){.removed = 1}, NULL, 0);
  Py_XDECREF(none_added);
  return none_added ? Py_NewRef(Py_None) : NULL;
}

/* A listing may leave out references, which later edits need. Tying takes them from the file. */
static bool tie_to_file(const struct kernel *kernel, cusass_kernel *edited, cusass_report *report) {
  cusass_kernel *original = kernel_read(kernel, report);
  bool done = original && cusass_kernel_tie(edited, original, report);
  cusass_kernel_free(original);
  return done;
}

int kernel_set_listing(struct kernel *kernel, PyObject *value, void *unused) {
  (void)unused;
  const char *text = NULL;
  Py_ssize_t length = 0;
  cusass_kernel *edited = NULL;
  if (!PyArg_Parse(value ? value : Py_None, "s#;a listing is text", &text, &length) ||
      !kernel_model(kernel) || !(edited = read_text(kernel->model, text, length, false)))
    return -1;
  cusass_report report = {0};
  bool done = false;
  WITHOUT_GIL(done = tie_to_file(kernel, edited, &report));
  struct shift all = {0, kernel->model->statements.count, edited->statements.count};
  return commit(kernel, edited, all, done, &report) ? 0 : -1;
}
