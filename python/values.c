/* C values and reports as Python's objects, exceptions and warnings. */
#include "objects.h"

#include <string.h>

static PyObject *text_of(const char *text, size_t length) {
  return PyUnicode_DecodeUTF8(text, (Py_ssize_t)length, "surrogateescape");
}

PyObject *text_or_none(const char *text) {
  return text ? text_of(text, strlen(text)) : Py_NewRef(Py_None);
}

PyObject *number_or_none(bool known, long long number) {
  return known ? PyLong_FromLongLong(number) : Py_NewRef(Py_None);
}

PyObject *record_new(PyTypeObject *type, PyObject *const *members, size_t count) {
  PyObject *record = PyType_GenericAlloc(type, (Py_ssize_t)count);
  for (size_t i = 0; i < count; i++) {
    if (!members[i])
      Py_CLEAR(record);
    if (record)
      PyTuple_SetItem(record, (Py_ssize_t)i, members[i]);
    else
      Py_XDECREF(members[i]);
  }
  return record;
}

void list_append(PyObject **list, PyObject *item) {
  if (*list && (!item || PyList_Append(*list, item)))
    Py_CLEAR(*list);
  Py_XDECREF(item);
}

PyObject *tuple_of(PyObject *list) {
  PyObject *tuple = list ? PyList_AsTuple(list) : NULL;
  Py_XDECREF(list);
  return tuple;
}

void object_free(void *object) {
  PyTypeObject *type = Py_TYPE((PyObject *)object);
  PyObject_Free(object);
  Py_DECREF((PyObject *)type);
}

cusass_span bytes_span(PyObject *bytes) {
  return (cusass_span){(const unsigned char *)PyBytes_AsString(bytes), (size_t)PyBytes_Size(bytes)};
}

static PyObject *finding_of(const cusass_message *message) {
  static const char *const severities[] = {"note", "warning", "error"};
  const cusass_location *where = &message->where;
  return RECORD(types.finding, text_or_none(severities[message->severity]),
                text_or_none(message->text), text_or_none(where->kernel),
                number_or_none(where->has_address, (long long)where->address),
                number_or_none(where->line, (long long)where->line),
                number_or_none(where->column, (long long)where->column));
}

PyObject *findings_of(const cusass_report *report) {
  PyObject *findings = PyList_New(0);
  for (size_t i = 0; findings && i < report->messages.count; i++)
    list_append(&findings, finding_of(&report->messages.items[i]));
  return tuple_of(findings);
}

/* The messages as the command line prints them. */
static PyObject *report_text(const cusass_report *report) {
  cusass_buffer text = {0};
  cusass_report_print(report, &text);
  PyObject *result =
      text.failed || !text.size ? PyErr_NoMemory() : text_of(text.data, text.size - 1);
  cusass_buffer_free(&text);
  return result;
}

static void raise_error(const cusass_report *report) {
  size_t first = 0;
  while (first < report->messages.count &&
         report->messages.items[first].severity != CUSASS_SEVERITY_ERROR)
    first++;
  if (first == report->messages.count) {
    PyErr_NoMemory();
    return;
  }
  const cusass_message *message = &report->messages.items[first];
  PyObject *members =
      Py_BuildValue("{sNsNsNsN}", "cause", text_or_none(message->text), "line",
                    number_or_none(message->where.line, (long long)message->where.line), "column",
                    number_or_none(message->where.column, (long long)message->where.column),
                    "findings", findings_of(report));
  PyObject *error = members ? PyObject_CallFunction(types.error, "N", report_text(report)) : NULL;
  if (error && !PyObject_SetAttrString(error, "__dict__", members))
    PyErr_SetObject(types.error, error);
  Py_XDECREF(error);
  Py_XDECREF(members);
}

bool raise_cause(const char *format, ...) {
  va_list values;
  va_start(values, format);
  PyObject *cause = PyUnicode_FromFormatV(format, values);
  va_end(values);
  cusass_message message = {CUSASS_SEVERITY_ERROR,
                            .text = cause ? PyUnicode_AsUTF8AndSize(cause, NULL) : NULL};
  if (message.text)
    raise_error(&(cusass_report){{&message, 1, 1}, 1});
  Py_XDECREF(cause);
  return false;
}

bool settle(bool succeeded, cusass_report *report) {
  if (!succeeded) {
    raise_error(report);
  } else if (report->messages.count) {
    PyObject *text = report_text(report);
    succeeded = text && !PyErr_WarnFormat(PyExc_UserWarning, 1, "%U", text);
    Py_XDECREF(text);
  }
  cusass_report_free(report);
  return succeeded;
}

PyObject *settle_text(bool succeeded, cusass_report *report, cusass_buffer *text) {
  PyObject *result = NULL;
  if (settle(succeeded && !text->failed, report))
    result = text_of(text->data ? text->data : "", text->size);
  cusass_buffer_free(text);
  return result;
}

PyObject *settle_bytes(bool succeeded, cusass_report *report, cusass_buffer *bytes) {
  PyObject *result = NULL;
  if (settle(succeeded && !bytes->failed, report))
    result = PyBytes_FromStringAndSize(bytes->data, (Py_ssize_t)bytes->size);
  cusass_buffer_free(bytes);
  return result;
}

int convert_arch(PyObject *name, void *arch) {
  const char *text = NULL;
  if (!PyArg_Parse(name, "z;arch is a name such as 'sm_90'", &text))
    return 0;
  *(cusass_arch *)arch = cusass_parse_arch(text ? text : "");
  if (text && !((cusass_arch *)arch)->sm) {
    PyErr_Format(PyExc_ValueError, "%R is no architecture; write one as 'sm_90'", name);
    return 0;
  }
  return 1;
}
