/* A new cubin, with the sections, symbols and attributes that ptxas gives such kernels. It has no
 * frames and no Mercury sections, like the hand-assembled cubins of NVIDIA's libraries. */
#include "attributes.h"
#include "complete.h"
#include "image.h"
#include "lib/base/buffer.h"
#include "lib/base/span.h"
#include "lib/kernel/kernel.h"

#include <stdlib.h>

enum {
  MOST_MODULE_KERNELS = 10000, /* so that section indices fit 16 bits */
  MOST_PARAMETER_BYTES = 32764,
  SECTIONS_PER_KERNEL = 5,
  COMMON_SECTIONS = 12
};

enum { MODULE_SECTION_NAMES = 1, MODULE_SYMBOL_NAMES, MODULE_SYMBOLS };

/* The sections of one kernel, and its symbols. A zero is none. */
struct module_kernel {
  uint32_t info, text, shared, parameters, constants;
  uint32_t symbol, parameter_symbol, first_function_symbol, function_count;
  struct code_needs needs;
};

struct module_writer {
  const cusass_module *module;
  const struct cubin_target *target;
  cusass_arch arch;
  cusass_report *report;
  struct cubin_image image;
  struct module_kernel *kernels;
  uint32_t tool_note, cuda_note, info, compat, call_graph, actions, constants, reserved;
  cusass_buffer section_names, symbol_names, symbols;
  cusass_buffer contents; /* of all other sections; their `offset` is in here at first */
};

/* ---- Kernels -------------------------------------------------------------------------------- */

static uint32_t module_constant_bytes(const cusass_module *module) {
  if (!module->constant_count)
    return 0;
  const cusass_constant *last = &module->constants[module->constant_count - 1];
  return last->offset + (uint32_t)last->bytes.size;
}

static bool check_module_constants(const cusass_module *module, cusass_report *report) {
  uint64_t end = 0;
  for (size_t i = 0; i < module->constant_count; i++) {
    const cusass_constant *constant = &module->constants[i];
    if (constant->offset < end)
      return REPORT_ERROR(report, whole_file(NULL), "constants overlap, or are out of order");
    end = constant->offset + (uint64_t)constant->bytes.size;
  }
  return end <= CUSASS_BANK_BYTES ||
         REPORT_ERROR(report, whole_file(NULL), "constant data is limited to 64 KiB");
}

static bool check_module_names(const cusass_module *module, cusass_report *report) {
  struct names names = {0};
  size_t count = module->kernel_count + module->constant_count;
  bool done = true;
  for (size_t i = 0; done && count > 1 && i < count; i++) {
    bool is_kernel = i < module->kernel_count;
    const char *name =
        is_kernel ? module->kernels[i]->name : module->constants[i - module->kernel_count].name;
    uint32_t *uses = name ? names_add_lasting(&names, name) : NULL;
    if (name && !uses)
      done = report_no_memory(report);
    else if (uses && (*uses)++)
      done = REPORT_ERROR(report,
                          is_kernel ? cusass_kernel_location(module->kernels[i], WHOLE_KERNEL)
                                    : whole_file(NULL),
                          "two kernels or constants are called %s", name);
  }
  names_free(&names);
  return done;
}

static bool states_attribute(const cusass_kernel *kernel, unsigned id) {
  for (size_t i = 0; i < kernel->attributes.count; i++)
    if (kernel->attributes.items[i].id == id)
      return true;
  return false;
}

static const char *find_declaration_fault(const struct module_writer *writer,
                                          const cusass_kernel *kernel) {
  uint64_t end = 0;
  for (size_t i = 0; i < kernel->parameters.count; i++) {
    const cusass_parameter *parameter = &kernel->parameters.items[i];
    if (parameter->offset < end || !parameter->size)
      return "parameters overlap, or one is empty";
    end = (uint64_t)parameter->offset + parameter->size;
  }
  if (end > MOST_PARAMETER_BYTES)
    return "parameters are limited to 32764 bytes";
  if (kernel->arch.sm != writer->arch.sm || kernel->arch.variant != writer->arch.variant)
    return "a cubin holds kernels for one architecture only";
  if (!kernel->is_entry)
    return "a new cubin cannot hold a device function of its own; put it into the kernel that "
           "calls it";
  if (!kernel->name[0])
    return "a kernel needs a name";
  if (kernel->constants.size > CUSASS_BANK_BYTES)
    return "constant data is limited to 64 KiB";
  return kernel->statements.count ? NULL : "the kernel has no instructions";
}

static bool refuse_relocations(const cusass_kernel *kernel, cusass_report *report) {
  for (size_t i = 0; kernel->annotations.count > 1 && i < kernel->statements.count; i++) {
    const cusass_annotation *relocation = find_annotation(kernel, i, CUSASS_ANNOTATION_RELOCATION);
    if (relocation)
      return KERNEL_ERROR(report, kernel, i,
                          "a new cubin has no relocations, so nothing can fill in %s; pass an "
                          "address as a parameter, or use --into",
                          relocation->symbol ? relocation->symbol : "this instruction");
  }
  return true;
}

static bool complete_module_kernel(struct module_writer *writer, size_t index) {
  cusass_kernel *kernel = writer->module->kernels[index];
  cusass_report *report = writer->report;
  struct code_needs *needs = &writer->kernels[index].needs;
  const char *fault = find_declaration_fault(writer, kernel);
  if (fault)
    return KERNEL_ERROR(report, kernel, WHOLE_KERNEL, "%s", fault);
  if (writer->module->unchecked)
    return pad_kernel(kernel, writer->target, NULL) || report_no_memory(report);
  uint32_t base = parameter_base_of(writer->target, kernel);
  struct code_limits limits = {.bank_sizes = {base + parameter_bytes_of(kernel), UNKNOWN_SIZE,
                                              (uint32_t)kernel->constants.size,
                                              module_constant_bytes(writer->module), 0},
                               .parameter_base = base};
  if (!(refuse_relocations(kernel, report) && cusass_kernel_resolve(kernel, report) &&
        cusass_kernel_lay_out(kernel, report) &&
        (find_control_statements(kernel, &needs->sites) || report_no_memory(report)) &&
        check_control_flow(kernel, &needs->sites, NULL, report) &&
        settle_resources(kernel, NULL, &limits, needs, report)))
    return false;
  if (!kernel->arch.variant &&
      (needs->uses_group_mma || needs->sets_registers || needs->uses_tensor_memory))
    return KERNEL_ERROR(report, kernel, WHOLE_KERNEL,
                        "warpgroup products, tensor memory and changes of the register count exist "
                        "only in an architecture's variant; make the cubin for sm_%ua",
                        kernel->arch.sm);
  if (needs->uses_tensor_memory && !states_attribute(kernel, ATTRIBUTE_TCGEN05_1CTA_USED) &&
      !states_attribute(kernel, ATTRIBUTE_TCGEN05_2CTA_USED))
    return KERNEL_ERROR(report, kernel, WHOLE_KERNEL,
                        "tensor memory needs attributes that cannot be derived, such as "
                        "tcgen05_1cta_used; copy them from the listing of a compiled kernel");
  return pad_kernel(kernel, writer->target, NULL) || report_no_memory(report);
}

/* ---- The table of sections ------------------------------------------------------------------ */

static uint32_t add_module_name(cusass_buffer *names, const char *prefix, const char *name) {
  size_t offset = names->size;
  size_t prefix_length = strlen(prefix);
  size_t length = strlen(name);
  char *at = buffer_room(names, prefix_length + length + 1);
  if (at)
    buffer_keep(names, put_bytes(put_bytes(at, prefix, prefix_length), name, length + 1));
  return (uint32_t)offset;
}

static uint32_t add_module_section(struct module_writer *writer, const char *prefix,
                                   const char *name, uint32_t type, uint64_t flags,
                                   uint64_t alignment) {
  struct cubin_image *image = &writer->image;
  struct cubin_section *section = &image->sections[image->section_count];
  *section =
      (struct cubin_section){.name_offset = add_module_name(&writer->section_names, prefix, name),
                             .type = type,
                             .flags = flags,
                             .alignment = alignment};
  /* Each run of loaded sections of one kind is a segment. Older cubins keep constants with code. */
  uint32_t kind = flags & SECTION_WRITE ? SEGMENT_READ | SEGMENT_WRITE
                  : flags & SECTION_CODE || !writer->target->family->has_compat
                      ? SEGMENT_READ | SEGMENT_EXECUTE
                      : SEGMENT_READ;
  if (flags & SECTION_ALLOC) {
    const struct cubin_segment *last = &image->segments[image->segment_count - 1];
    if (last->holds_headers || last->flags != kind)
      image->segments[image->segment_count++] = (struct cubin_segment){SEGMENT_LOAD, kind, false};
    section->segment = (uint32_t)image->segment_count;
  }
  return (uint32_t)image->section_count++;
}

static void declare_parameter_sections(struct module_writer *writer) {
  for (size_t i = 0; i < writer->module->kernel_count; i++)
    writer->kernels[i].parameters =
        add_module_section(writer, ".nv.constant0.", writer->module->kernels[i]->name,
                           SECTION_TYPE_DATA, SECTION_ALLOC | SECTION_INFO_LINK, 4);
}

static void declare_loaded_sections(struct module_writer *writer) {
  const cusass_module *module = writer->module;
  const uint64_t owned = SECTION_ALLOC | SECTION_INFO_LINK;
  bool has_compat = writer->target->family->has_compat;
  if (module->constant_count)
    writer->constants =
        add_module_section(writer, ".nv.constant3", "", SECTION_TYPE_DATA, SECTION_ALLOC, 16);
  for (size_t i = 0; i < module->kernel_count; i++)
    if (module->kernels[i]->constants.size)
      writer->kernels[i].constants = add_module_section(
          writer, ".nv.constant2.", module->kernels[i]->name, SECTION_TYPE_DATA, owned, 16);
  if (!has_compat)
    declare_parameter_sections(writer);
  for (size_t i = 0; i < module->kernel_count; i++)
    writer->kernels[i].text =
        add_module_section(writer, ".text.", module->kernels[i]->name, SECTION_TYPE_DATA,
                           SECTION_ALLOC | SECTION_CODE, 128);
  for (size_t i = 0; i < module->kernel_count; i++)
    if (module->kernels[i]->resources.shared || module->kernels[i]->resources.dynamic_shared)
      writer->kernels[i].shared =
          add_module_section(writer, ".nv.shared.", module->kernels[i]->name, SECTION_TYPE_NOBITS,
                             owned | SECTION_WRITE, 16);
  if (has_compat) {
    writer->reserved = add_module_section(writer, ".nv.shared.reserved.0", "", SECTION_TYPE_NOBITS,
                                          SECTION_ALLOC | SECTION_WRITE,
                                          writer->target->reserved_shared_own ? 16 : 1);
    declare_parameter_sections(writer);
  }
}

static void declare_module_sections(struct module_writer *writer) {
  enum { TOOL_NOTE_FLAG = 0x2000000, CUDA_NOTE_FLAG = 0x1000000 };
  struct cubin_image *image = &writer->image;
  bool has_compat = writer->target->family->has_compat;
  uint32_t header_flags = has_compat ? SEGMENT_READ : SEGMENT_READ | SEGMENT_EXECUTE;
  struct cubin_segment loaded_headers = {SEGMENT_LOAD, header_flags, true};
  image->segments[image->segment_count++] =
      (struct cubin_segment){SEGMENT_HEADERS, header_flags, true};
  if (has_compat)
    image->segments[image->segment_count++] = loaded_headers;
  add_module_section(writer, "", "", 0, 0, 0);
  image->section_names = add_module_section(writer, ".shstrtab", "", SECTION_TYPE_STRINGS, 0, 1);
  add_module_section(writer, ".strtab", "", SECTION_TYPE_STRINGS, 0, 1);
  add_module_section(writer, ".symtab", "", SECTION_TYPE_SYMBOLS, 0, 8);
  if (writer->target->abi > 7) {
    writer->tool_note =
        add_module_section(writer, ".note.nv.tkinfo", "", SECTION_TYPE_NOTE, TOOL_NOTE_FLAG, 4);
    writer->cuda_note =
        add_module_section(writer, ".note.nv.cuinfo", "", SECTION_TYPE_NOTE,
                           CUDA_NOTE_FLAG | (has_compat ? SECTION_INFO_LINK : 0), 4);
  }
  writer->info = add_module_section(writer, ".nv.info", "", SECTION_TYPE_INFO, 0, 4);
  if (has_compat)
    writer->compat = add_module_section(writer, ".nv.compat", "", SECTION_TYPE_COMPAT, 0, 4);
  for (size_t i = 0; i < writer->module->kernel_count; i++)
    writer->kernels[i].info =
        add_module_section(writer, ".nv.info.", writer->module->kernels[i]->name, SECTION_TYPE_INFO,
                           SECTION_INFO_LINK, 4);
  writer->call_graph =
      add_module_section(writer, ".nv.callgraph", "", SECTION_TYPE_CALL_GRAPH, 0, 4);
  if (!has_compat)
    writer->actions = add_module_section(writer, ".nv.rel.action", "", SECTION_TYPE_ACTIONS, 0, 8);
  declare_loaded_sections(writer);
  if (!has_compat)
    image->segments[image->segment_count++] = loaded_headers;
}

/* ---- Symbols -------------------------------------------------------------------------------- */

static uint32_t module_symbol_count(const struct module_writer *writer) {
  return (uint32_t)(writer->symbols.size / CUBIN_SYMBOL_BYTES);
}

static uint32_t add_module_symbol(struct module_writer *writer, const char *name,
                                  struct cubin_symbol symbol) {
  uint32_t index = module_symbol_count(writer);
  char *at = buffer_room(&writer->symbols, CUBIN_SYMBOL_BYTES);
  symbol.name_offset = add_module_name(&writer->symbol_names, "", name);
  if (at) {
    store_symbol(at, &symbol);
    buffer_keep(&writer->symbols, at + CUBIN_SYMBOL_BYTES);
  }
  return index;
}

static uint32_t add_section_symbol(struct module_writer *writer, uint32_t section) {
  if (!section)
    return 0;
  return add_module_symbol(writer,
                           writer->section_names.data + writer->image.sections[section].name_offset,
                           (struct cubin_symbol){.info = SYMBOL_SECTION, .section = section});
}

static void add_reserve_symbols(struct module_writer *writer) {
  enum { RESERVED_SHARED = 0xa0 };
  const uint8_t object = SYMBOL_WEAK | SYMBOL_OBJECT;
  uint32_t start = writer->target->family->reserved_shared_start;
  uint32_t own = writer->target->reserved_shared_own;
  add_module_symbol(writer, ".nv.reservedSmem.offset0",
                    (struct cubin_symbol){0, object, 0, 0, start, 4});
  add_module_symbol(
      writer, "__nv_reservedSMEM_offset_0_alias",
      (struct cubin_symbol){0, SYMBOL_WEAK, RESERVED_SHARED, writer->reserved, start, 0});
  if (own) {
    add_section_symbol(writer, writer->reserved);
    add_module_symbol(writer, "__nv_reservedSMEM_gb10b_war_var",
                      (struct cubin_symbol){0, object, 0, writer->reserved, start, own});
  }
  if (start)
    add_module_symbol(
        writer, ".nv.reservedSmem.cap",
        (struct cubin_symbol){0, object, 0, 0, writer->target->family->shared_reserve, 4});
}

static bool add_function_symbols(struct module_writer *writer, size_t index) {
  const cusass_kernel *kernel = writer->module->kernels[index];
  struct module_kernel *parts = &writer->kernels[index];
  struct function_extents functions = {0};
  if (!find_function_extents(kernel, &functions))
    return false;
  parts->first_function_symbol = module_symbol_count(writer);
  parts->function_count = (uint32_t)functions.count;
  for (size_t i = 0; i < functions.count; i++) {
    const struct function_extent *function = &functions.items[i];
    add_module_symbol(writer, function->name,
                      (struct cubin_symbol){0, SYMBOL_FUNCTION, 0, parts->text,
                                            offset_of_index(function->start),
                                            offset_of_index(function->end - function->start)});
  }
  free(functions.items);
  return true;
}

static bool add_module_symbols(struct module_writer *writer) {
  const cusass_module *module = writer->module;
  add_module_symbol(writer, "", (struct cubin_symbol){0});
  add_section_symbol(writer, writer->tool_note);
  add_section_symbol(writer, writer->cuda_note);
  for (size_t i = 0; i < module->kernel_count; i++) {
    struct module_kernel *parts = &writer->kernels[i];
    add_section_symbol(writer, parts->text);
    add_section_symbol(writer, parts->shared);
    add_section_symbol(writer, parts->constants);
    parts->parameter_symbol = add_section_symbol(writer, parts->parameters);
    if (!add_function_symbols(writer, i))
      return false;
  }
  if (writer->reserved)
    add_reserve_symbols(writer);
  add_section_symbol(writer, writer->constants);
  for (size_t i = 0; i < module->constant_count; i++) {
    const cusass_constant *constant = &module->constants[i];
    if (constant->name)
      add_module_symbol(writer, constant->name,
                        (struct cubin_symbol){0, SYMBOL_OBJECT, 0, writer->constants,
                                              constant->offset, constant->bytes.size});
  }
  add_section_symbol(writer, writer->call_graph);
  add_section_symbol(writer, writer->actions);
  writer->image.sections[MODULE_SYMBOLS].info = module_symbol_count(writer);
  for (size_t i = 0; i < module->kernel_count; i++)
    writer->kernels[i].symbol = add_module_symbol(
        writer, module->kernels[i]->name,
        (struct cubin_symbol){0, SYMBOL_GLOBAL | SYMBOL_FUNCTION, SYMBOL_IS_ENTRY,
                              writer->kernels[i].text, 0,
                              offset_of_index(module->kernels[i]->statements.count)});
  return true;
}

/* ---- Contents ------------------------------------------------------------------------------- */

/* Gives a section what was appended to the contents since `*start`, and moves `*start` past it. */
static struct cubin_section *fill_section(struct module_writer *writer, uint32_t index,
                                          size_t *start, uint32_t link, uint32_t info) {
  struct cubin_section *section = &writer->image.sections[index];
  section->offset = *start;
  section->size = writer->contents.size - *start;
  section->link = link;
  section->info = info;
  *start = writer->contents.size;
  return section;
}

static void put_module_cells(cusass_buffer *out, const uint32_t *cells, size_t count) {
  for (size_t i = 0; i < count; i++)
    buffer_add_number(out, cells[i], INFO_CELL_BYTES);
}

static void put_note_header(cusass_buffer *out, uint32_t type, size_t size) {
  static const char owner[] = "NVIDIA Corp";
  put_module_cells(out, (uint32_t[]){sizeof owner, (uint32_t)size, type}, 3);
  buffer_add(out, owner, sizeof owner);
}

/* The first note holds offsets of strings: a file, the tool, its version, its build and options. */
static void fill_notes(struct module_writer *writer, size_t *start) {
  enum { TOOL_NOTE = 2000, CUDA_NOTE = 1000, NOTE_VERSION = 2 };
  static const char strings[] = "\0cusass\0" CUSASS_VERSION "\0-arch ";
  cusass_buffer *out = &writer->contents;
  cusass_arch_text arch = cusass_arch_name(writer->arch);
  uint32_t version = 1 + sizeof "cusass";
  uint32_t cells[] = {NOTE_VERSION, 0, 1, version, 0, version + sizeof CUSASS_VERSION};
  size_t length = sizeof cells + sizeof strings - 1 + strlen(arch.text);
  size_t size = (size_t)round_up_to(length + sizeof " ", INFO_CELL_BYTES);
  put_note_header(out, TOOL_NOTE, size);
  put_module_cells(out, cells, COUNT_OF(cells));
  buffer_add(out, strings, sizeof strings - 1);
  buffer_add(out, arch.text, strlen(arch.text));
  buffer_add(out, " \0\0\0\0", size - length);
  fill_section(writer, writer->tool_note, start, 0, 0);
  put_note_header(out, CUDA_NOTE, 2 * INFO_CELL_BYTES);
  put_module_cells(out, (uint32_t[]){NOTE_VERSION | writer->arch.sm << 16, writer->target->toolkit},
                   2);
  fill_section(writer, writer->cuda_note, start, writer->tool_note, writer->compat);
}

/* Whether the code is for this architecture alone, then what ptxas writes for a plain kernel. */
static void fill_compat(struct module_writer *writer, size_t *start) {
  const uint32_t entries[][3] = {{INFO_BYTE, 0x09, writer->arch.variant == 'a'},
                                 {INFO_BYTE, 0x02, 1},
                                 {INFO_BYTE, 0x05, 5},
                                 {INFO_HALF, 0x07, (uint32_t)writer->target->family->isa_version},
                                 {INFO_BYTE, 0x03, 0},
                                 {INFO_BYTE, 0x06, 1}};
  for (size_t i = 0; i < COUNT_OF(entries); i++)
    put_info_entry(&writer->contents, entries[i][0], entries[i][1], &entries[i][2], 1);
  put_info_entry(&writer->contents, INFO_CELLS, 0x0b,
                 (uint32_t[]){writer->target->fast_finalize, 0}, 2);
  fill_section(writer, writer->compat, start, 0, 0);
}

static void fill_common_info(struct module_writer *writer, size_t *start) {
  cusass_buffer *out = &writer->contents;
  for (size_t i = writer->module->kernel_count; i-- > 0;) {
    const cusass_resources *resources = &writer->module->kernels[i]->resources;
    const struct module_kernel *parts = &writer->kernels[i];
    put_info_entry(out, INFO_CELLS, ATTRIBUTE_REGCOUNT,
                   (uint32_t[]){parts->symbol, resources->registers}, 2);
    for (uint32_t k = parts->function_count; k-- > 0;)
      put_info_entry(out, INFO_CELLS, ATTRIBUTE_FRAME_SIZE,
                     (uint32_t[]){parts->first_function_symbol + k, 0}, 2);
    put_info_entry(out, INFO_CELLS, ATTRIBUTE_FRAME_SIZE,
                   (uint32_t[]){parts->symbol, resources->stack}, 2);
  }
  for (size_t i = 0; i < writer->module->kernel_count; i++)
    put_info_entry(
        out, INFO_CELLS, ATTRIBUTE_MIN_STACK_SIZE,
        (uint32_t[]){writer->kernels[i].symbol, writer->module->kernels[i]->resources.stack}, 2);
  fill_section(writer, writer->info, start, MODULE_SYMBOLS, 0);
}

static void fill_common_sections(struct module_writer *writer, size_t *start) {
  static const uint32_t no_calls[] = {0, ~0U, 0, ~1U, 0, ~2U, 0, ~3U};
  static const uint32_t usual_actions[] = {0x73, 0, 0x11000000, 0x36050025};
  const cusass_module *module = writer->module;
  if (writer->tool_note)
    fill_notes(writer, start);
  if (writer->compat)
    fill_compat(writer, start);
  fill_common_info(writer, start);
  put_module_cells(&writer->contents, no_calls, COUNT_OF(no_calls));
  fill_section(writer, writer->call_graph, start, MODULE_SYMBOLS, 0)->entry_size = 8;
  if (writer->actions) {
    put_module_cells(&writer->contents, usual_actions, COUNT_OF(usual_actions));
    fill_section(writer, writer->actions, start, 0, 0)->entry_size = 8;
  }
  for (size_t i = 0; i < module->constant_count; i++) {
    const cusass_constant *constant = &module->constants[i];
    buffer_resize(&writer->contents, *start + constant->offset);
    if (constant->bytes.data)
      buffer_add(&writer->contents, constant->bytes.data, constant->bytes.size);
    buffer_resize(&writer->contents, *start + constant->offset + constant->bytes.size);
  }
  if (writer->constants)
    fill_section(writer, writer->constants, start, 0, 0);
  if (writer->reserved)
    fill_section(writer, writer->reserved, start, 0, 0)->size =
        writer->target->family->reserved_shared_start + writer->target->reserved_shared_own;
}

static bool fill_kernel_sections(struct module_writer *writer, size_t index, size_t *start) {
  const cusass_kernel *kernel = writer->module->kernels[index];
  const struct module_kernel *parts = &writer->kernels[index];
  const struct cubin_target *target = writer->target;
  struct attribute_input input = {.kernel = kernel,
                                  .target = target,
                                  .needs = &parts->needs,
                                  .abi = target->abi,
                                  .parameter_symbol = parts->parameter_symbol};
  if (!check_attributes(&input, writer->report))
    return false;
  put_all_attributes(&input, &writer->contents);
  fill_section(writer, parts->info, start, MODULE_SYMBOLS, parts->text);
  put_code(kernel, &writer->contents);
  struct cubin_section *text =
      fill_section(writer, parts->text, start, MODULE_SYMBOLS, parts->symbol);
  if (!target->family->has_compat)
    text->info |= kernel->resources.registers << SECTION_REGISTERS_SHIFT;
  if (target->abi == 7)
    text->flags |= kernel->resources.barriers << SECTION_BARRIERS_SHIFT;
  buffer_resize(&writer->contents,
                *start + parameter_base_of(target, kernel) + parameter_bytes_of(kernel));
  fill_section(writer, parts->parameters, start, 0, parts->text);
  if (parts->constants) {
    buffer_add(&writer->contents, kernel->constants.data, kernel->constants.size);
    fill_section(writer, parts->constants, start, 0, parts->text);
  }
  if (parts->shared)
    fill_section(writer, parts->shared, start, 0, parts->text)->size =
        target->family->shared_reserve + kernel->resources.shared;
  return check_lists_fit(&input, writer->report);
}

static void fill_module_header(struct module_writer *writer) {
  enum { OLD_OS_ABI = 0x33, OS_ABI = 0x41, OLD_FLAGS = 0x500, WITHOUT_MERCURY = 4 };
  unsigned char *header = writer->image.header;
  unsigned sm = writer->arch.sm;
  bool is_old = writer->target->abi == 7;
  /* 64 bits, little-endian, version 1. */
  const unsigned char identity[] = {
      0x7f, 'E', 'L', 'F', 2, 1, 1, is_old ? OLD_OS_ABI : OS_ABI, writer->target->abi};
  memcpy(header, identity, sizeof identity);
  store_number(header + HEADER_TYPE, CUBIN_EXECUTABLE, 2);
  store_number(header + HEADER_MACHINE, CUBIN_MACHINE, 2);
  store_number(header + HEADER_VERSION, is_old ? writer->target->toolkit : 1, 4);
  store_number(
      header + HEADER_FLAGS,
      is_old ? sm << 16 | OLD_FLAGS | sm : writer->cuda_note << 24 | sm << 8 | WITHOUT_MERCURY, 4);
  store_number(header + HEADER_SIZES, CUBIN_HEADER_BYTES | CUBIN_SEGMENT_BYTES << 16, 4);
  store_number(header + HEADER_SEGMENT_COUNT + 2, CUBIN_SECTION_BYTES, 2);
}

static bool write_module_image(struct module_writer *writer, cusass_buffer *out) {
  struct cubin_section *sections = writer->image.sections;
  const cusass_buffer *tables[] = {NULL, &writer->section_names, &writer->symbol_names,
                                   &writer->symbols};
  size_t start = 0;
  declare_module_sections(writer);
  if (writer->section_names.failed || !add_module_symbols(writer))
    return report_no_memory(writer->report);
  fill_common_sections(writer, &start);
  for (size_t i = 0; i < writer->module->kernel_count; i++)
    if (!fill_kernel_sections(writer, i, &start))
      return false;
  if (writer->contents.failed || writer->symbol_names.failed || writer->symbols.failed)
    return report_no_memory(writer->report);
  for (size_t i = 1; i < writer->image.section_count; i++) {
    bool is_table = i < COUNT_OF(tables);
    sections[i].data =
        (const unsigned char *)(is_table ? tables[i]->data
                                         : writer->contents.data + sections[i].offset);
    sections[i].size = is_table ? tables[i]->size : sections[i].size;
  }
  sections[MODULE_SYMBOLS].link = MODULE_SYMBOL_NAMES;
  sections[MODULE_SYMBOLS].entry_size = CUBIN_SYMBOL_BYTES;
  fill_module_header(writer);
  return write_image(&writer->image, out, writer->report);
}

bool cusass_write_module(const cusass_module *module, cusass_buffer *out, cusass_report *report) {
  size_t count = module->kernel_count;
  if (!count || count > MOST_MODULE_KERNELS)
    return REPORT_ERROR(report, whole_file(NULL), "a new cubin holds from 1 to 10000 kernels");
  struct module_writer writer = {
      .module = module, .arch = module->kernels[0]->arch, .report = report};
  writer.target = (module->unchecked ? nearest_cubin_target : find_cubin_target)(writer.arch.sm);
  if (!writer.target)
    return KERNEL_ERROR(report, module->kernels[0], WHOLE_KERNEL,
                        "the layout of cubins for %s is not known",
                        cusass_arch_name(writer.arch).text);
  if (writer.arch.variant && !writer.target->family->has_compat)
    return KERNEL_ERROR(report, module->kernels[0], WHOLE_KERNEL, "there is no %s",
                        cusass_arch_name(writer.arch).text);
  writer.kernels = calloc(count, sizeof *writer.kernels);
  writer.image.sections =
      malloc((COMMON_SECTIONS + count * SECTIONS_PER_KERNEL) * sizeof *writer.image.sections);
  /* One allocation of each is enough for a small kernel. */
  bool done = (writer.kernels && writer.image.sections && buffer_room(&writer.contents, 4096) &&
               buffer_room(&writer.section_names, 512) && buffer_room(&writer.symbol_names, 512) &&
               buffer_room(&writer.symbols, 512)) ||
              report_no_memory(report);
  if (done && (done = check_module_constants(module, report) && check_module_names(module, report)))
    for (size_t i = 0; i < count; i++)
      done &= complete_module_kernel(&writer, i);
  done = done && write_module_image(&writer, out);
  for (size_t i = 0; writer.kernels && i < count; i++)
    free(writer.kernels[i].needs.sites.items);
  free(writer.kernels);
  free(writer.image.sections);
  cusass_buffer_free(&writer.section_names);
  cusass_buffer_free(&writer.symbol_names);
  cusass_buffer_free(&writer.symbols);
  cusass_buffer_free(&writer.contents);
  return done;
}
