/* cusass.Binary: finding a file's kernels, and saving the edited ones into it. */
#include "objects.h"

#include <structmember.h>

struct binary {
  PyObject base;
  struct source *source;
  PyObject *kernels; /* a tuple, in the order of the images */
};

static void add_kernels(PyObject **kernels, struct source *source, size_t image) {
  cusass_report report = {0};
  cusass_cubin *cubin = NULL;
  WITHOUT_GIL(cubin = source_acquire(source, image, &report));
  for (size_t i = 0; cubin && *kernels && i < cusass_cubin_kernel_count(cubin); i++)
    list_append(kernels, kernel_new(source, image, i, cusass_cubin_summary(cubin, i)));
  source_release(source);
  if (!*kernels)
    cusass_report_free(&report);
  else if (!settle(cubin, &report))
    Py_CLEAR(*kernels);
}

static PyObject *find_kernels(struct source *source, cusass_arch wanted) {
  PyObject *kernels = PyList_New(0);
  bool found = false;
  for (size_t i = 0; kernels && i < source->input->images.count; i++) {
    const cusass_image *image = &source->input->images.items[i];
    if (image->kind == CUSASS_IMAGE_CUBIN && cusass_arch_selects(wanted, image->arch)) {
      found = true;
      add_kernels(&kernels, source, i);
    }
  }
  if (kernels && !found) {
    Py_CLEAR(kernels);
    raise_cause("%s holds no cubin%s%s", source->input->name, wanted.sm ? " for " : "",
                wanted.sm ? cusass_arch_name(wanted).text : "");
  }
  return tuple_of(kernels);
}

PyObject *binary_open(PyObject *module, PyObject *arguments, PyObject *keywords) {
  (void)module;
  PyObject *file = NULL;
  cusass_arch arch = {0};
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O|O&:open",
                                   (char *[]){"path_or_bytes", "arch", NULL}, &file, convert_arch,
                                   &arch))
    return NULL;
  struct binary *binary = (struct binary *)PyType_GenericAlloc(types.binary, 0);
  if (binary && (binary->source = source_open(file)) &&
      (binary->kernels = find_kernels(binary->source, arch)))
    return &binary->base;
  Py_XDECREF((PyObject *)binary);
  return NULL;
}

static void binary_free(struct binary *binary) {
  Py_XDECREF(binary->kernels);
  Py_XDECREF((PyObject *)binary->source);
  object_free(binary);
}

static PyObject *binary_repr(struct binary *binary) {
  return PyUnicode_FromFormat("<cusass.Binary %s, %zd kernels>", binary->source->input->name,
                              PyTuple_Size(binary->kernels));
}

static PyObject *binary_kernel(struct binary *binary, PyObject *arguments) {
  const char *pattern = NULL;
  if (!PyArg_ParseTuple(arguments, "s:kernel", &pattern))
    return NULL;
  PyObject *found = NULL;
  size_t count = 0;
  for (Py_ssize_t i = 0; i < PyTuple_Size(binary->kernels); i++) {
    struct kernel *kernel = (struct kernel *)PyTuple_GetItem(binary->kernels, i);
    if (cusass_name_matches(pattern, kernel->summary.name)) {
      found = &kernel->base;
      count++;
    }
  }
  if (count == 1)
    return Py_NewRef(found);
  return PyErr_Format(PyExc_LookupError, "%zu kernels match '%s'%s", count, pattern,
                      count ? "; give more of the name, or open one arch" : "");
}

/* ---- Saving --------------------------------------------------------------------------------- */

/* A copy of an edited kernel, so that saving needs no GIL. */
struct change {
  size_t image, index;
  cusass_kernel *kernel;
};

/* Applies the changes, which are all for one image, to a cubin of their own: the shared one must
 * stay as it was read. */
static bool change_image(struct source *source, const struct change *changes, size_t count,
                         unsigned flags, cusass_report *report) {
  size_t image = changes->image;
  const cusass_cubin *original = source_acquire(source, image, report);
  cusass_cubin *cubin =
      original ? cusass_cubin_open(cusass_cubin_bytes(original),
                                   source->input->images.items[image].name, cusass_find_set, report)
               : NULL;
  bool done = cubin;
  for (size_t i = 0; cubin && i < count; i++)
    done &= cusass_assemble_kernel_into(cubin, changes[i].index, changes[i].kernel, flags, report);
  cusass_buffer bytes = {0};
  done = done && cusass_cubin_write(cubin, &bytes, report) &&
         cusass_binary_replace(source->output, image,
                               (cusass_span){(unsigned char *)bytes.data, bytes.size}, report);
  cusass_buffer_free(&bytes);
  cusass_cubin_close(cubin);
  source_release(source);
  return done;
}

/* Writes to `path`, or else to `out`. */
static bool write_changes(struct source *source, const struct change *changes, size_t count,
                          unsigned flags, const char *path, cusass_buffer *out,
                          cusass_report *report) {
  bool done = true;
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && changes[end].image == changes[first].image)
      end++;
    done &= change_image(source, changes + first, end - first, flags, report);
  }
  PyThread_acquire_lock(source->lock, WAIT_LOCK);
  done = done && (path ? cusass_binary_save(source->output, path, report)
                       : cusass_binary_write(source->output, out, report));
  source_release(source);
  return done;
}

static PyObject *write_binary(struct binary *binary, const char *path, int allow_hazards,
                              int stale_debug_info) {
  unsigned flags = (allow_hazards ? CUSASS_ASSEMBLE_ALLOW_HAZARDS : 0U) |
                   (stale_debug_info ? CUSASS_ASSEMBLE_STALE_DEBUG_INFO : 0U);
  Py_ssize_t total = PyTuple_Size(binary->kernels);
  struct change *changes = PyMem_Calloc((size_t)total, sizeof *changes);
  size_t count = 0;
  bool done = changes;
  for (Py_ssize_t i = 0; done && i < total; i++) {
    struct kernel *kernel = (struct kernel *)PyTuple_GetItem(binary->kernels, i);
    if (kernel->edited) {
      changes[count] =
          (struct change){kernel->image, kernel->index, cusass_kernel_copy(kernel->model)};
      done = changes[count++].kernel;
    }
  }
  cusass_report report = {0};
  cusass_buffer out = {0};
  if (done)
    WITHOUT_GIL(done = write_changes(binary->source, changes, count, flags, path, &out, &report));
  while (count)
    cusass_kernel_free(changes[--count].kernel);
  PyMem_Free(changes);
  if (!path)
    return settle_bytes(done, &report, &out);
  return settle(done, &report) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *binary_save(struct binary *binary, PyObject *arguments, PyObject *keywords) {
  PyObject *path = NULL;
  int allow_hazards = 0;
  int stale_debug_info = 0;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&|$pp:save",
                                   (char *[]){"path", "allow_hazards", "stale_debug_info", NULL},
                                   PyUnicode_FSConverter, &path, &allow_hazards, &stale_debug_info))
    return NULL;
  PyObject *result = write_binary(binary, PyBytes_AsString(path), allow_hazards, stale_debug_info);
  Py_DECREF(path);
  return result;
}

static PyObject *binary_to_bytes(struct binary *binary, PyObject *arguments, PyObject *keywords) {
  int allow_hazards = 0;
  int stale_debug_info = 0;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|$pp:to_bytes",
                                   (char *[]){"allow_hazards", "stale_debug_info", NULL},
                                   &allow_hazards, &stale_debug_info))
    return NULL;
  return write_binary(binary, NULL, allow_hazards, stale_debug_info);
}

static PyMethodDef methods[] = {
    {"kernel", (PyCFunction)binary_kernel, METH_VARARGS,
     "kernel($self, pattern, /)\n--\n\n"
     "The one kernel whose name, mangled or not, matches a shell pattern; else LookupError."},
    {"save", WITH_KEYWORDS(binary_save),
     "save($self, path, *, allow_hazards=False, stale_debug_info=False)\n--\n\n"
     "Write the file with its edited kernels, whole or not at all.\n\n"
     "An edit that adds a hazard, or that cannot be made right, raises Error."},
    {"to_bytes", WITH_KEYWORDS(binary_to_bytes),
     "to_bytes($self, *, allow_hazards=False, stale_debug_info=False)\n--\n\n"
     "The bytes that save() would write."},
    {0}};

static PyMemberDef members[] = {{"kernels", T_OBJECT, offsetof(struct binary, kernels), READONLY,
                                 "The kernels and device functions, in the file's order."},
                                {0}};

PyType_Spec binary_spec = {
    "cusass.Binary", sizeof(struct binary), 0, TYPE_FLAGS,
    (PyType_Slot[]){{Py_tp_doc, "A file that holds GPU code. cusass.open() makes one."},
                    SLOT(Py_tp_dealloc, binary_free),
                    SLOT(Py_tp_repr, binary_repr),
                    {Py_tp_methods, methods},
                    {Py_tp_members, members},
                    {0}}};
