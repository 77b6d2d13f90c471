/* The module: its functions on text and bytes, and its types. */
#include "objects.h"

struct types types;

/* Reads what assemble and assemble_cubin share. `control` holds the default prefix. */
static bool read_arguments(PyObject *arguments, PyObject *keywords, const char *format,
                           cusass_listing *listing, cusass_control *control, unsigned *flags) {
  const char *prefix = NULL;
  Py_ssize_t length = 0;
  Py_ssize_t prefix_length = 0;
  int allow_hazards = 0;
  *listing = (cusass_listing){.file = "<text>", .include = cusass_include_from_disk};
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, format,
                                   (char *[]){"text", "arch", "control", "allow_hazards", NULL},
                                   &listing->text.data, &length, convert_arch, &listing->arch,
                                   &prefix, &prefix_length, &allow_hazards))
    return false;
  listing->text.size = (size_t)length;
  listing->control = prefix ? control : NULL;
  *flags = allow_hazards ? CUSASS_ASSEMBLE_ALLOW_HAZARDS : 0;
  if (prefix && cusass_parse_control(prefix, (size_t)prefix_length, control))
    return raise_cause("control is a prefix such as [B------:R-:W-:-:S01]");
  cusass_report report = {0};
  return !listing->arch.sm ||
         settle((listing->set = cusass_arch_set(listing->arch, NULL, &report)), &report);
}

static PyObject *assemble_to(bool cubin, PyObject *arguments, PyObject *keywords) {
  cusass_listing listing;
  cusass_control control;
  unsigned flags = 0;
  if (!read_arguments(arguments, keywords,
                      cubin ? "s#|O&$z#p:assemble_cubin" : "s#|O&$z#p:assemble", &listing, &control,
                      &flags))
    return NULL;
  cusass_buffer out = {0};
  cusass_report report = {0};
  bool done = false;
  WITHOUT_GIL(
      done = cubin ? cusass_assemble_cubin(&listing, flags, &out, &report)
                   : cusass_assemble_words(&listing, flags, cusass_write_to_buffer, &out, &report));
  return settle_bytes(done, &report, &out);
}

static PyObject *assemble(PyObject *module, PyObject *arguments, PyObject *keywords) {
  (void)module;
  return assemble_to(false, arguments, keywords);
}

static PyObject *assemble_cubin(PyObject *module, PyObject *arguments, PyObject *keywords) {
  (void)module;
  return assemble_to(true, arguments, keywords);
}

static PyObject *print_code(cusass_span code, cusass_arch arch, bool plain) {
  if (!arch.sm)
    return PyErr_Format(PyExc_TypeError, "disassemble() needs an arch, such as 'sm_90'");
  if (code.size % CUSASS_WORD_BYTES) {
    raise_cause("%zu bytes are no whole number of 16-byte words", code.size);
    return NULL;
  }
  cusass_report report = {0};
  cusass_buffer text = {0};
  cusass_print_options options = {.style = plain ? CUSASS_STYLE_PLAIN : CUSASS_STYLE_LOSSLESS};
  const cusass_set *set = cusass_arch_set(arch, NULL, &report);
  cusass_printer *printer = NULL;
  if (set)
    WITHOUT_GIL(printer = cusass_printer_of_code(set, code, NULL, arch, &options));
  bool done = printer;
  if (done)
    WITHOUT_GIL(cusass_print_range(printer, 0, code.size / CUSASS_WORD_BYTES, &text),
                cusass_printer_free(printer));
  return settle_text(done, &report, &text);
}

static PyObject *disassemble(PyObject *module, PyObject *arguments, PyObject *keywords) {
  (void)module;
  PyObject *code = NULL;
  cusass_arch arch = {0};
  int plain = 0;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "OO&|$p:disassemble",
                                   (char *[]){"code", "arch", "plain", NULL}, &code, convert_arch,
                                   &arch, &plain) ||
      !(code = PyBytes_FromObject(code)))
    return NULL;
  PyObject *text = print_code(bytes_span(code), arch, plain);
  Py_DECREF(code);
  return text;
}

static PyMethodDef functions[] = {
    {"open", WITH_KEYWORDS(binary_open),
     "open(path_or_bytes, arch=None)\n--\n\n"
     "Read a cubin, fatbin, object, archive, program or library, and return a Binary.\n\n"
     "`arch`, such as 'sm_90', keeps only that architecture's kernels."},
    {"assemble", WITH_KEYWORDS(assemble),
     "assemble(text, arch=None, *, control=None, allow_hazards=False)\n--\n\n"
     "The machine code of a listing, 16 bytes per instruction.\n\n"
     "Lines without a control prefix get `control`, or else a prefix that is safe."},
    {"assemble_cubin", WITH_KEYWORDS(assemble_cubin),
     "assemble_cubin(text, arch=None, *, control=None, allow_hazards=False)\n--\n\n"
     "A loadable cubin that holds the kernels of a listing, each checked for hazards."},
    {"disassemble", WITH_KEYWORDS(disassemble),
     "disassemble(code, arch, *, plain=False)\n--\n\n"
     "The text that assemble() turns into `code`; with `plain`, nvdisasm's text."},
    {0}};

struct field {
  const char *name, *doc;
};

static const struct field finding_fields[] = {{"severity", "'error', 'warning' or 'note'."},
                                              {"message", "The cause, and the fix."},
                                              {"kernel", "The kernel's name, or None."},
                                              {"address", "Of the instruction, or None."},
                                              {"line", "In the text, from 1; or None."},
                                              {"column", "In the line, from 1; or None."},
                                              {0}};
static const struct field memory_fields[] = {
    {"space", "'global', 'shared', 'local', 'constant', 'generic' and so on."},
    {"access", "'load', 'store', 'atomic' or 'cache'."},
    {"bytes", "Per thread; None where a register or a descriptor decides."},
    {0}};
static const struct field operand_fields[] = {
    {"kind", "As in `cusass dis --json`: 'R', 'UR', 'P', 'int', 'memory', 'constant' and so on."},
    {"text", "As a listing spells it."},
    {"reg", "The register's number, also inside an address. RZ is 255, and PT is 7."},
    {"ureg", "The uniform register of an address or a descriptor. URZ is 255."},
    {"bank", "Of a constant."},
    {"descriptor", "The uniform register in front of desc[..][..] or cx[..][..]."},
    {"value", "A number, the offset of an address, or the address of a target."},
    {"suffix", "Such as '.64', or ''."},
    {"negated", "-R1"},
    {"absolute", "|R1|"},
    {"inverted", "!P1 or ~R1"},
    {"reuse", "R1.reuse"},
    {0}};
static const struct field block_fields[] = {
    {"instructions", "A tuple."},
    {"successors", "The blocks that may follow, as indices into Kernel.blocks."},
    {"loop", "The index of the head of the innermost loop that holds it, or None."},
    {"loop_depth", "How many loops hold it."},
    {"is_reachable", "False for padding and dead code."},
    {0}};
static const struct field parameter_fields[] = {
    {"offset", "The parameter is c[0x0][offset]."}, {"size", "In bytes."}, {0}};

static bool add_type(PyObject *module, PyTypeObject **type, PyType_Spec *spec) {
  *type = (PyTypeObject *)PyType_FromSpec(spec);
  return *type && !PyModule_AddType(module, *type);
}

static bool set_doc(PyObject *object, const char *doc) {
  PyObject *text = object ? PyUnicode_FromString(doc) : NULL;
  bool done = text && !PyObject_SetAttrString(object, "__doc__", text);
  Py_XDECREF(text);
  return done;
}

/* Makes a collections.namedtuple. */
static bool add_record(PyObject *module, PyTypeObject **type, const char *name, const char *doc,
                       const struct field *fields) {
  PyObject *names = PyList_New(0);
  for (const struct field *field = fields; names && field->name; field++)
    list_append(&names, PyUnicode_FromString(field->name));
  PyObject *collections = names ? PyImport_ImportModule("collections") : NULL;
  PyObject *record =
      collections ? PyObject_CallMethod(collections, "namedtuple", "sO", name, names) : NULL;
  PyObject *home = record ? PyModule_GetNameObject(module) : NULL;
  bool done = home && !PyObject_SetAttrString(record, "__module__", home) && set_doc(record, doc);
  for (const struct field *field = fields; done && field->name; field++) {
    PyObject *property = PyObject_GetAttrString(record, field->name);
    done = set_doc(property, field->doc);
    Py_XDECREF(property);
  }
  Py_XDECREF(home);
  Py_XDECREF(collections);
  Py_XDECREF(names);
  *type = (PyTypeObject *)record;
  return done && !PyModule_AddType(module, *type);
}

static bool add_error(PyObject *module) {
  PyObject *defaults =
      Py_BuildValue("{sssOsOs()}", "cause", "", "line", Py_None, "column", Py_None, "findings");
  if (defaults)
    types.error = PyErr_NewExceptionWithDoc(
        "cusass.Error",
        "Input that cusass refuses.\n\n`cause`, `line` and `column` describe the first error, and "
        "`findings` has all of them.",
        PyExc_ValueError, defaults);
  Py_XDECREF(defaults);
  return defaults && !PyModule_AddObjectRef(module, "Error", types.error);
}

PyMODINIT_FUNC PyInit_cusass(void) {
  static PyModuleDef definition = {
      PyModuleDef_HEAD_INIT, .m_name = "cusass", .m_size = -1, .m_methods = functions,
      .m_doc = "Read, edit, check and write SASS, the machine code of NVIDIA's GPUs."};
  PyObject *module = PyModule_Create(&definition);
  if (module && add_error(module) && (types.source = (void *)PyType_FromSpec(&source_spec)) &&
      add_type(module, &types.binary, &binary_spec) &&
      add_type(module, &types.kernel, &kernel_spec) &&
      add_type(module, &types.instruction, &instruction_spec) &&
      add_record(module, &types.finding, "Finding", "An error or a warning.", finding_fields) &&
      add_record(module, &types.memory, "Memory", "An access to memory.", memory_fields) &&
      add_record(module, &types.operand, "Operand",
                 "One operand. A member that its kind lacks is None.", operand_fields) &&
      add_record(module, &types.block, "Block", "A basic block.", block_fields) &&
      add_record(module, &types.parameter, "Parameter", "A kernel's parameter.",
                 parameter_fields) &&
      !PyModule_AddStringConstant(module, "__version__", CUSASS_VERSION))
    return module;
  Py_XDECREF(module);
  return NULL;
}
