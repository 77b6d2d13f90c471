/* Turning a buffer of typed encoders' words into a kernel and a cubin. */
#include "cusass_analysis.h"
#include "cusass_builder.h"
#include "cusass_cubin.h"
#include "lib/base/array.h"
#include "lib/base/report.h"
#include "lib/kernel/kernel.h"

#include <stdlib.h>
#include <string.h>

struct cusass_label_load {
  size_t index;
  const cusass_code_label *label;
};

/* Records an error of the builder's own in the code buffer, so that only the first of all counts.
 */
static uint32_t refuse_call(cusass_builder *builder, const char *call, const char *cause) {
  if (!builder->code.status)
    builder->internal.error = cause;
  cusass_code_refuse(&builder->code, CUSASS_ILLEGAL, call);
  return 0;
}

static bool grow_words(cusass_code *code) {
  enum { FIRST_CAPACITY = 64 };
  size_t count = cusass_code_count(code);
  size_t capacity = count;
  cusass_word *words = code->words;
  if (count >= CUSASS_MAX_STATEMENTS ||
      !array_grow(&words, &capacity, count + FIRST_CAPACITY, sizeof *words))
    return false;
  cusass_code_move(code, words, count, capacity);
  return true;
}

void cusass_builder_begin(cusass_builder *builder, const cusass_set *set, const char *name) {
  *builder = (cusass_builder){.code = cusass_code_begin(set, NULL, 0),
                              .arch = {.sm = cusass_parse_arch(cusass_set_name(set)).sm}};
  builder->code.grow = grow_words;
  builder->internal.kernel = cusass_kernel_new(name, builder->arch, set);
  if (!builder->internal.kernel)
    refuse_call(builder, __func__, "out of memory");
  else if (!*name)
    refuse_call(builder, __func__, "a kernel needs a name");
  else if (!cusass_fixed_constants(builder->arch))
    refuse_call(builder, __func__, "the layout of this architecture's cubins is not known");
}

uint32_t cusass_builder_parameter(cusass_builder *builder, uint32_t size) {
  cusass_kernel *kernel = builder->internal.kernel;
  if (!kernel || !size || !cusass_kernel_add_parameter(kernel, NULL, size, 0))
    return refuse_call(builder, __func__, "the size is 0 or too large");
  return cusass_parameter_base(builder->arch) +
         kernel->parameters.items[kernel->parameters.count - 1].offset;
}

uint32_t cusass_builder_constant(cusass_builder *builder, const char *name) {
  const cusass_fixed_constant *constant = cusass_fixed_constants(builder->arch);
  for (; constant && constant->name; constant++)
    if (!strcmp(constant->name, name))
      return constant->offset;
  return refuse_call(builder, __func__, "the architecture has no constant of that name");
}

uint32_t cusass_builder_shared(cusass_builder *builder, uint32_t size) {
  enum { ALIGNMENT = 16 };
  uint64_t offset = round_up_to(builder->resources.shared, ALIGNMENT);
  if (offset + size > INT32_MAX)
    return refuse_call(builder, __func__, "the size is too large");
  builder->resources.shared = (uint32_t)offset + size;
  return cusass_shared_base(builder->arch) + (uint32_t)offset;
}

void cusass_builder_load_label(cusass_builder *builder, const cusass_code_label *label) {
  size_t count = cusass_code_count(&builder->code);
  const cusass_form *form =
      count ? cusass_classify(builder->code.set, builder->code.next[-1]) : NULL;
  if (!form || cusass_form_facts(form)->role != CUSASS_ROLE_LOAD_NUMBER)
    refuse_call(builder, __func__, "the last instruction does not load a number");
  else if (!APPEND(builder->internal.loads, (struct cusass_label_load){count - 1, label}))
    refuse_call(builder, __func__, "out of memory");
}

static bool report_first_fault(cusass_builder *builder, cusass_report *report) {
  const cusass_code *code = &builder->code;
  cusass_status status = cusass_code_end(&builder->code);
  if (!status)
    return true;
  cusass_location where = {.kernel =
                               builder->internal.kernel ? builder->internal.kernel->name : NULL,
                           .has_address = true,
                           .address = offset_of_index(code->fault_index)};
  if (builder->internal.error)
    return REPORT_ERROR(report, where, "%s: %s", code->fault_call, builder->internal.error);
  return REPORT_ERROR(report, where, "%s: %s: %s", code->fault_call, cusass_status_field(status),
                      cusass_status_cause(status));
}

static bool add_words(const cusass_code *code, cusass_kernel *kernel, cusass_report *report) {
  if (!RESERVE(kernel->statements, cusass_code_count(code)))
    return report_no_memory(report);
  for (size_t i = 0; i < cusass_code_count(code); i++) {
    cusass_statement statement = {.word = code->words[i]};
    if (cusass_lacks_control(statement.word)) {
      statement.flags = CUSASS_STATEMENT_AUTOMATIC;
      cusass_set_control(&statement.word, (cusass_control){.stall = 1, .no_yield = true});
    }
    kernel->statements.items[kernel->statements.count++] = statement;
  }
  return cusass_kernel_resolve(kernel, report);
}

static bool add_label_load(const struct cusass_label_load *load, cusass_kernel *kernel,
                           cusass_report *report) {
  if (!load->label->place)
    return KERNEL_ERROR(report, kernel, load->index, "the label that this loads is never placed");
  const cusass_form *form =
      cusass_classify(kernel->set, kernel->statements.items[load->index].word);
  cusass_annotation offset = {.kind = CUSASS_ANNOTATION_OFFSET,
                              .operand = (uint8_t)cusass_form_facts(form)->role_operand,
                              .label = cusass_kernel_label_at(kernel, load->label->place - 1)};
  return (offset.label && cusass_kernel_annotate(kernel, load->index, offset)) ||
         report_no_memory(report);
}

cusass_kernel *cusass_builder_end(cusass_builder *builder, cusass_report *report) {
  cusass_kernel *kernel = builder->internal.kernel;
  bool done = report_first_fault(builder, report);
  if (done) {
    kernel->arch = builder->arch;
    kernel->resources = builder->resources;
    done = add_words(&builder->code, kernel, report);
  }
  for (size_t i = 0; done && i < builder->internal.loads.count; i++)
    done = add_label_load(&builder->internal.loads.items[i], kernel, report);
  done = done && cusass_assign_control(kernel, report) && cusass_kernel_lay_out(kernel, report) &&
         cusass_check(kernel, report);
  free(builder->code.words);
  free(builder->internal.loads.items);
  *builder = (cusass_builder){.code = cusass_code_begin(builder->code.set, NULL, 0)};
  refuse_call(builder, __func__, "the builder has ended");
  if (done)
    return kernel;
  cusass_kernel_free(kernel);
  return NULL;
}

bool cusass_builder_finish(cusass_builder *builder, cusass_buffer *cubin, cusass_report *report) {
  cusass_kernel *kernel = cusass_builder_end(builder, report);
  bool done = kernel && cusass_write_module(&(cusass_module){.kernels = &kernel, .kernel_count = 1},
                                            cubin, report);
  cusass_kernel_free(kernel);
  return done;
}
