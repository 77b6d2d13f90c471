/* cusass.Kernel: its resources, instructions, blocks, listing and findings. */
#include "objects.h"

#include <string.h>
#include <structmember.h>

PyObject *kernel_new(struct source *source, size_t image, size_t index,
                     const cusass_kernel_summary *summary) {
  struct kernel *kernel = (struct kernel *)PyType_GenericAlloc(types.kernel, 0);
  if (!kernel)
    return NULL;
  kernel->source = (struct source *)Py_NewRef(&source->base);
  kernel->image = image;
  kernel->index = index;
  kernel->summary = *summary;
  kernel->summary.code.data = NULL;
  kernel->summary.name = strdup(summary->name);
  if (kernel->summary.name)
    return &kernel->base;
  Py_DECREF(&kernel->base);
  return PyErr_NoMemory();
}

static void kernel_free(struct kernel *kernel) {
  cusass_kernel_free(kernel->model);
  free((void *)kernel->summary.name);
  PyMem_Free(kernel->shifts);
  Py_DECREF(&kernel->source->base);
  object_free(kernel);
}

cusass_kernel *kernel_read(const struct kernel *kernel, cusass_report *report) {
  const cusass_cubin *cubin = source_acquire(kernel->source, kernel->image, report);
  cusass_kernel *model = cubin ? cusass_cubin_read(cubin, kernel->index, report) : NULL;
  source_release(kernel->source);
  return model;
}

cusass_kernel *kernel_model(struct kernel *kernel) {
  if (kernel->model)
    return kernel->model;
  cusass_report report = {0};
  cusass_kernel *model = NULL;
  WITHOUT_GIL(model = kernel_read(kernel, &report));
  if (kernel->model) /* Another thread was quicker. */
    cusass_kernel_free(model);
  else
    kernel->model = model;
  return settle(kernel->model, &report) ? kernel->model : NULL;
}

static cusass_kernel *copy_model(struct kernel *kernel) {
  if (!kernel_model(kernel))
    return NULL;
  cusass_kernel *copy = cusass_kernel_copy(kernel->model);
  if (!copy)
    PyErr_NoMemory();
  return copy;
}

static const cusass_image *image_of(const struct kernel *kernel) {
  return &kernel->source->input->images.items[kernel->image];
}

static PyObject *kernel_repr(struct kernel *kernel) {
  return PyUnicode_FromFormat("<cusass.Kernel %s, %s, %zu instructions>", kernel->summary.name,
                              cusass_arch_name(image_of(kernel)->arch).text,
                              kernel->model ? kernel->model->statements.count
                                            : kernel->summary.code.size / CUSASS_WORD_BYTES);
}

GETTER(kernel, name) {
  return text_or_none(kernel->summary.name);
}

GETTER(kernel, demangled) {
  cusass_buffer name = {0};
  if (!cusass_demangle(kernel->summary.name, &name))
    return text_or_none(kernel->summary.name);
  return settle_text(true, &(cusass_report){0}, &name);
}

GETTER(kernel, arch) {
  return text_or_none(cusass_arch_name(image_of(kernel)->arch).text);
}

GETTER(kernel, cubin) {
  return text_or_none(image_of(kernel)->name);
}

GETTER(kernel, parameters) {
  const cusass_kernel *model = kernel_model(kernel);
  PyObject *list = model ? PyList_New(0) : NULL;
  for (size_t i = 0; list && i < model->parameters.count; i++) {
    const cusass_parameter *parameter = &model->parameters.items[i];
    unsigned offset = cusass_parameter_base(model->arch) + parameter->offset;
    list_append(&list, RECORD(types.parameter, PyLong_FromUnsignedLong(offset),
                              PyLong_FromUnsignedLong(parameter->size)));
  }
  return tuple_of(list);
}

GETTER(kernel, instructions) {
  return kernel_model(kernel) ? instructions_new(kernel, 0, kernel->model->statements.count) : NULL;
}

static PyObject *block_of(struct kernel *kernel, const cusass_graph *graph, size_t index) {
  const cusass_block *block = &graph->blocks.items[index];
  PyObject *successors = PyList_New(0);
  for (uint32_t i = 0; successors && i < block->edge_count; i++) {
    const cusass_edge *edge = &graph->edges.items[block->first_edge + i];
    if (edge->kind == CUSASS_EDGE_NEXT || edge->kind == CUSASS_EDGE_BRANCH)
      list_append(&successors, PyLong_FromUnsignedLong(edge->to));
  }
  return RECORD(types.block, instructions_new(kernel, block->first, block->count),
                tuple_of(successors), number_or_none(block->loop != CUSASS_NO_BLOCK, block->loop),
                PyLong_FromUnsignedLong(block->loop_depth), PyBool_FromLong(block->is_reachable));
}

GETTER(kernel, blocks) {
  cusass_graph graph = {0};
  cusass_report report = {0};
  bool found =
      kernel_model(kernel) && settle(cusass_find_graph(kernel->model, &graph, &report), &report);
  PyObject *blocks = found ? PyList_New(0) : NULL;
  for (size_t i = 0; blocks && i < graph.blocks.count; i++)
    list_append(&blocks, block_of(kernel, &graph, i));
  cusass_graph_free(&graph);
  return tuple_of(blocks);
}

GETTER(kernel, listing) {
  cusass_kernel *copy = copy_model(kernel);
  if (!copy)
    return NULL;
  cusass_buffer text = {0};
  cusass_print_file_heading(NULL, &text);
  cusass_print_cubin_heading(NULL, NULL, cusass_arch_name(copy->arch).text, &text);
  WITHOUT_GIL(cusass_print_kernel(copy, NULL, &text), cusass_kernel_free(copy));
  return settle_text(true, &(cusass_report){0}, &text);
}

static PyObject *kernel_check(struct kernel *kernel, PyObject *unused) {
  (void)unused;
  cusass_kernel *copy = copy_model(kernel);
  if (!copy)
    return NULL;
  cusass_report report = {0};
  bool assigned = false;
  WITHOUT_GIL({
    assigned = cusass_assign_control(copy, &report);
    if (assigned)
      cusass_check(copy, &report);
    cusass_kernel_free(copy);
  });
  if (!assigned) {
    settle(false, &report);
    return NULL;
  }
  PyObject *findings = findings_of(&report);
  cusass_report_free(&report);
  return findings;
}

static PyMethodDef methods[] = {
    {"insert", WITH_KEYWORDS(kernel_insert),
     "insert($self, before, text, *, once=False)\n--\n\n"
     "Put lines of assembly before an instruction or an index, and return the new instructions.\n\n"
     "Branches to that place run them too, unless `once` is true. Lines without a control\n"
     "prefix get one on saving. The text may have labels of its own, and a number as a target\n"
     "is an address from before the edit."},
    {"replace", (PyCFunction)kernel_replace, METH_VARARGS,
     "replace($self, instruction, text, /)\n--\n\n"
     "Put lines of assembly in an instruction's place, and return the new instructions."},
    {"delete", (PyCFunction)kernel_delete, METH_O,
     "delete($self, instruction, /)\n--\n\nRemove an instruction. Branches to it reach the next."},
    {"check", (PyCFunction)kernel_check, METH_NOARGS,
     "check($self)\n--\n\nThe kernel's hazards, and what could not be checked, as Findings."},
    {0}};

#define RESOURCE(name, member, doc)                                                                \
  { name, T_UINT, offsetof(struct kernel, summary.member), READONLY, doc }

static PyMemberDef members[] = {
    RESOURCE("registers", resources.registers, "Registers per thread, as the file declares them."),
    RESOURCE("barriers", resources.barriers, "Named barriers, as the file declares them."),
    RESOURCE("shared", total_shared, "Bytes of static shared memory, as cuobjdump counts them."),
    RESOURCE("stack", resources.stack, "Bytes of stack per thread."),
    {"is_entry", T_BOOL, offsetof(struct kernel, summary.is_entry), READONLY,
     "False for a device function, which cannot be launched."},
    {0}};

static PyGetSetDef properties[] = {
    PROPERTY(kernel, name, "The symbol's name."),
    PROPERTY(kernel, demangled, "The name as C++ spells it."),
    PROPERTY(kernel, arch, "The architecture, such as 'sm_90a'."),
    PROPERTY(kernel, cubin, "The name of the cubin that holds it."),
    PROPERTY(kernel, parameters, "Each parameter's place in constant bank 0."),
    PROPERTY(kernel, instructions, "A new tuple of the instructions, the padding included."),
    PROPERTY(kernel, blocks, "A new tuple of the basic blocks, in the order of the code."),
    {"listing", (getter)kernel_listing, (setter)kernel_set_listing,
     "The text that `cusass dis` prints. Assign to it to replace all of the kernel.", NULL},
    {0}};

PyType_Spec kernel_spec = {
    "cusass.Kernel", sizeof(struct kernel), 0, TYPE_FLAGS,
    (PyType_Slot[]){{Py_tp_doc, "A kernel or device function. Binary.save() writes its edits."},
                    SLOT(Py_tp_dealloc, kernel_free),
                    SLOT(Py_tp_repr, kernel_repr),
                    {Py_tp_methods, methods},
                    {Py_tp_members, members},
                    {Py_tp_getset, properties},
                    {0}}};
