/* An opened file, which lives as long as its binary or any of its kernels. */
#include "objects.h"

#include <unistd.h>

static void source_free(struct source *source) {
  cusass_cubin_close(source->cubin);
  cusass_buffer_free(&source->unpacked);
  cusass_binary_free(source->input);
  cusass_binary_free(source->output);
  if (source->lock)
    PyThread_free_lock(source->lock);
  Py_XDECREF(source->bytes);
  object_free(source);
}

static bool read_bytes(struct source *source, PyObject *bytes) {
  source->bytes = PyBytes_FromObject(bytes);
  if (!source->bytes)
    return false;
  cusass_span span = bytes_span(source->bytes);
  cusass_report report = {0};
  WITHOUT_GIL(source->output = cusass_binary_read(span, "bytes", &report));
  return settle(source->output, &report);
}

static bool read_path(struct source *source, PyObject *path) {
  PyObject *encoded = NULL;
  if (!PyUnicode_FSConverter(path, &encoded))
    return false;
  const char *name = PyBytes_AsString(encoded);
  bool readable = !access(name, R_OK);
  cusass_report report = {0};
  if (readable)
    WITHOUT_GIL(source->output = cusass_binary_open(name, &report));
  else
    PyErr_SetFromErrnoWithFilenameObject(PyExc_OSError, path);
  Py_DECREF(encoded);
  return readable && settle(source->output, &report);
}

struct source *source_open(PyObject *path_or_bytes) {
  struct source *source = (struct source *)PyType_GenericAlloc(types.source, 0);
  if (!source)
    return NULL;
  bool is_path =
      PyUnicode_Check(path_or_bytes) || PyObject_HasAttrString(path_or_bytes, "__fspath__");
  if ((is_path ? read_path : read_bytes)(source, path_or_bytes)) {
    source->input = cusass_binary_read(source->output->bytes, source->output->name, NULL);
    source->lock = PyThread_allocate_lock();
    if (source->input && source->lock)
      return source;
    PyErr_NoMemory();
  }
  Py_DECREF(&source->base);
  return NULL;
}

cusass_cubin *source_acquire(struct source *source, size_t image, cusass_report *report) {
  PyThread_acquire_lock(source->lock, WAIT_LOCK);
  if (source->cubin && source->image == image)
    return source->cubin;
  cusass_cubin_close(source->cubin);
  source->cubin = NULL;
  source->image = image;
  cusass_span bytes;
  if (cusass_binary_unpack(source->input, image, &source->unpacked, &bytes, report))
    source->cubin =
        cusass_cubin_open(bytes, source->input->images.items[image].name, cusass_find_set, report);
  return source->cubin;
}

void source_release(struct source *source) {
  PyThread_release_lock(source->lock);
}

PyType_Spec source_spec = {"cusass._Source", sizeof(struct source), 0, TYPE_FLAGS,
                           (PyType_Slot[]){SLOT(Py_tp_dealloc, source_free), {0}}};
