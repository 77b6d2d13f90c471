#include "read.h"

#include "attributes.h"
#include "jump_tables.h"
#include "lib/base/buffer.h"
#include "lib/base/span.h"
#include "lib/kernel/calls.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void pin_kernel(struct reading *reading, const char *format, ...) {
  va_list values;
  va_start(values, format);
  if (!reading->pinned[0])
    vsnprintf(reading->pinned, sizeof reading->pinned, format, values);
  va_end(values);
}

bool can_read_on(const struct reading *reading) {
  return !reading->failed &&
         reading->kernel->storage->string_bytes / 4 <= reading->cubin->bytes.size;
}

static bool starts_instruction(const struct reading *reading, uint64_t offset) {
  return !(offset % CUSASS_WORD_BYTES) && offset < reading->source->summary.code.size;
}

static cusass_label label_at_offset(struct reading *reading, uint64_t offset) {
  cusass_label label = cusass_kernel_label_at(reading->kernel, (size_t)offset / CUSASS_WORD_BYTES);
  reading->failed |= !label;
  return label;
}

static void annotate_at_offset(struct reading *reading, uint64_t offset,
                               cusass_annotation annotation) {
  reading->failed |=
      !cusass_kernel_annotate(reading->kernel, (size_t)offset / CUSASS_WORD_BYTES, annotation);
}

static void read_functions(struct reading *reading) {
  const cusass_cubin *cubin = reading->cubin;
  cusass_kernel *kernel = reading->kernel;
  for (uint32_t i = 0; i < reading->source->function_count && can_read_on(reading); i++) {
    uint32_t symbol = cubin->functions[reading->source->first_function + i];
    const char *name = symbol_name(cubin, symbol);
    size_t length = strlen(name);
    if (cusass_kernel_find_label(kernel, name, length)) {
      pin_kernel(reading, "two of its functions have one name");
      continue;
    }
    cusass_label label = cusass_kernel_new_label(kernel, name, length);
    kernel->labels.items[label].is_function = label != 0;
    reading->failed |= !cusass_kernel_place_label(
        kernel, label, (size_t)symbol_at(cubin, symbol).value / CUSASS_WORD_BYTES);
  }
}

/* ---- Attributes ----------------------------------------------------------------------------- */

static int compare_parameters(const void *left, const void *right) {
  const cusass_parameter *a = left;
  const cusass_parameter *b = right;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

static void read_parameter(struct reading *reading, const struct info_entry *entry) {
  uint32_t size = info_cell(entry->value, 2);
  cusass_parameter parameter = {NULL, info_cell(entry->value, 1) >> 16,
                                entry->id == ATTRIBUTE_KPARAM_INFO ? size >> PARAMETER_SIZE_SHIFT
                                                                   : size & UINT16_MAX};
  reading->failed |= !APPEND(reading->kernel->parameters, parameter);
}

/* The value that every kernel of the architecture has is left out. */
static void read_stated_attribute(struct reading *reading, const struct info_entry *entry) {
  cusass_attribute attribute = {.id = (uint8_t)entry->id};
  size_t count = entry->format == INFO_CELLS ? entry->value.size / INFO_CELL_BYTES
                                             : entry->format != INFO_FLAG;
  if (entry->format != kind_of_attribute(entry->id)->format || count > COUNT_OF(attribute.values) ||
      (entry->format == INFO_CELLS && !count)) {
    reading->is_opaque[entry->id] = true;
    return;
  }
  for (attribute.count = 0; attribute.count < count; attribute.count++)
    attribute.values[attribute.count] =
        entry->format == INFO_CELLS
            ? info_cell(entry->value, attribute.count)
            : (uint32_t)span_number(entry->value, 0, entry->format == INFO_BYTE ? 1 : 2);
  int usual = usual_attribute_value(reading->cubin->target, entry->id);
  if (usual == NO_SUCH_ATTRIBUTE || count > 1 || attribute.values[0] != (uint32_t)usual)
    reading->failed |= !APPEND(reading->kernel->attributes, attribute);
}

size_t annotation_record_size(cusass_span value, size_t at, bool *has_offset) {
  enum { TEXT_AT_OFFSET = 2, TEXT = 3 };
  uint64_t kind = span_number(value, at, INFO_CELL_BYTES);
  uint64_t size = kind == TEXT_AT_OFFSET ? 3 * INFO_CELL_BYTES : 2 * INFO_CELL_BYTES;
  *has_offset = kind != TEXT;
  if (kind != INFO_SPILL)
    size += round_up_to(span_number(value, at + size - INFO_CELL_BYTES, INFO_CELL_BYTES),
                        INFO_CELL_BYTES);
  return kind >= INFO_SPILL && kind <= TEXT && span_holds(value, at, size) ? (size_t)size : 0;
}

/* The model holds marks of spills. Where ptxas was asked for texts too, the list stays outside it,
 * and its offsets follow the origins. */
static bool read_spills(struct reading *reading, cusass_span value) {
  bool has_offset = false;
  for (size_t at = 0, size = 0; at < value.size; at += size) {
    size = annotation_record_size(value, at, &has_offset);
    if (!size || (has_offset && span_number(value, at + 4, 4) % CUSASS_WORD_BYTES))
      return false;
    reading->is_opaque[ATTRIBUTE_ANNOTATIONS] |=
        span_number(value, at, 4) != INFO_SPILL ||
        !starts_instruction(reading, span_number(value, at + 4, 4));
  }
  for (size_t at = 0; !reading->is_opaque[ATTRIBUTE_ANNOTATIONS] && at < value.size; at += 8)
    annotate_at_offset(
        reading, span_number(value, at + 4, 4),
        (cusass_annotation){.kind = CUSASS_ANNOTATION_ATTRIBUTE, .type = ATTRIBUTE_ANNOTATIONS});
  return true;
}

/* Cooperative instructions have their masks in a list of their own. */
static bool read_instruction_list(struct reading *reading, const struct info_entry *entry,
                                  cusass_span masks) {
  size_t stride = 1 + (size_t)kind_of_attribute(entry->id)->cells;
  size_t count = entry->value.size / INFO_CELL_BYTES / stride;
  bool has_masks = entry->id == ATTRIBUTE_COOP_GROUP && masks.size;
  if (count * stride * INFO_CELL_BYTES != entry->value.size ||
      (has_masks && masks.size != entry->value.size))
    return false;
  for (size_t i = 0; i < count; i++)
    if (!starts_instruction(reading, info_cell(entry->value, i * stride)))
      return false;
  for (size_t i = 0; i < count; i++) {
    cusass_annotation annotation = {.kind = CUSASS_ANNOTATION_ATTRIBUTE,
                                    .type = (uint16_t)entry->id,
                                    .cell_count = (uint8_t)(stride - 1 + has_masks)};
    for (size_t k = 0; k < annotation.cell_count; k++)
      annotation.cells[k] =
          has_masks ? info_cell(masks, i) : info_cell(entry->value, i * stride + 1 + k);
    annotate_at_offset(reading, info_cell(entry->value, i * stride), annotation);
  }
  return true;
}

/* ---- Jump tables and function pointers ------------------------------------------------------ */

/* Whether the offsets that the branch's register holds count from the kernel's start. */
static bool branches_from_start(const struct reading *reading, uint64_t offset) {
  const cusass_kernel *kernel = reading->kernel;
  size_t index = (size_t)offset / CUSASS_WORD_BYTES;
  return starts_instruction(reading, offset) &&
         kernel->statements.items[index].target == CUSASS_START &&
         facts_at(kernel, index)->flow == CUSASS_FLOW_BRANCH &&
         !find_annotation(kernel, index, CUSASS_ANNOTATION_JUMP);
}

/* Nothing marks a jump table, so it is found by its content. `cells` gets its targets' labels. */
static void find_jump_table(struct reading *reading, struct branch_targets item,
                            cusass_label *cells) {
  cusass_span constants = buffer_span(&reading->kernel->constants);
  cusass_span targets = item.targets;
  size_t found = 0;
  for (size_t at = 0; at + targets.size <= constants.size; at += INFO_CELL_BYTES) {
    if (constants.data[at] != targets.data[0] ||
        memcmp(constants.data + at, targets.data, targets.size) != 0)
      continue;
    found++;
    for (size_t i = 0; i < targets.size / INFO_CELL_BYTES; i++)
      cells[at / INFO_CELL_BYTES + i] = label_at_offset(reading, info_cell(targets, i));
    at += targets.size - INFO_CELL_BYTES;
  }
  if (found ? found > 1 && targets.size == INFO_CELL_BYTES
            : !is_table_in_callers(reading->cubin, reading->source, item))
    pin_kernel(reading, "the jump table of the branch at 0x%" PRIx32 " cannot be found",
               item.branch);
}

static bool read_branch_targets(struct reading *reading, cusass_span rest, cusass_label *cells) {
  for (struct branch_targets item; next_branch_targets(&rest, &item);) {
    size_t count = item.targets.size / INFO_CELL_BYTES;
    if (!branches_from_start(reading, item.branch))
      return false;
    for (size_t i = 0; i < count; i++)
      if (!starts_instruction(reading, info_cell(item.targets, i)))
        return false;
    for (size_t i = 0; i < count; i++)
      annotate_at_offset(
          reading, item.branch,
          (cusass_annotation){.kind = CUSASS_ANNOTATION_JUMP,
                              .label = label_at_offset(reading, info_cell(item.targets, i))});
    find_jump_table(reading, item, cells);
  }
  return !rest.size;
}

/* For each statement, the function that starts there, or 0. */
static cusass_label *find_function_starts(const cusass_kernel *kernel) {
  cusass_label *starts = calloc(kernel->statements.count + 1, sizeof *starts);
  for (cusass_label label = 0; starts && label < kernel->labels.count; label++)
    if (kernel->labels.items[label].is_function)
      starts[kernel->labels.items[label].index] = label;
  return starts;
}

/* A function that is neither called nor pointed to must be reached in some way that we miss. Of
 * two pointers to one function, one must be a number that merely looks like it. */
static void check_function_pointers(struct reading *reading, cusass_label *starts) {
  const cusass_kernel *kernel = reading->kernel;
  for (size_t i = 0; i < kernel->pointers.count; i++) {
    uint32_t index = kernel->labels.items[kernel->pointers.items[i].label].index;
    if (kernel->pointers.items[i].size == 8 && !starts[index])
      pin_kernel(reading, "two constants look like the pointer to its function at 0x%" PRIx64,
                 offset_of_index(index));
    starts[index] = 0;
  }
  for (size_t i = 0; i < kernel->statements.count; i++)
    if (kernel->statements.items[i].target)
      starts[kernel->labels.items[kernel->statements.items[i].target].index] = 0;
  for (size_t i = 0; i < kernel->statements.count; i++)
    if (starts[i])
      pin_kernel(reading, "the pointer to its function at 0x%" PRIx64 " cannot be found",
                 offset_of_index(i));
}

/* In a whole program, an indirect call goes through a table of 64-bit offsets of functions. */
static void read_pointers(struct reading *reading, const cusass_label *cells,
                          bool calls_indirectly) {
  cusass_kernel *kernel = reading->kernel;
  cusass_span constants = buffer_span(&kernel->constants);
  cusass_label *starts = calls_indirectly ? find_function_starts(kernel) : NULL;
  reading->failed |= calls_indirectly && !starts;
  for (uint32_t at = 0; at + INFO_CELL_BYTES <= constants.size; at += INFO_CELL_BYTES) {
    cusass_pointer pointer = {at, INFO_CELL_BYTES, cells[at / INFO_CELL_BYTES]};
    uint64_t offset = starts && !(at % 8) ? span_number(constants, at, 8) : 0;
    if (!pointer.label && offset && starts_instruction(reading, offset))
      pointer = (cusass_pointer){at, 8, starts[offset / CUSASS_WORD_BYTES]};
    reading->failed |= pointer.label && !APPEND(kernel->pointers, pointer);
  }
  if (starts && !reading->failed)
    check_function_pointers(reading, starts);
  free(starts);
}

static void read_info_entry(struct reading *reading, const struct info_entry *entry,
                            cusass_span masks, cusass_label *cells) {
  const struct attribute_kind *kind = kind_of_attribute(entry->id);
  bool understood = kind->source != SOURCE_UNKNOWN;
  if (entry->id == ATTRIBUTE_KPARAM_INFO || entry->id == ATTRIBUTE_KPARAM_INFO_V2)
    read_parameter(reading, entry);
  else if (kind->source == SOURCE_ATTRIBUTES)
    read_stated_attribute(reading, entry);
  else if (entry->id == ATTRIBUTE_BRANCH_TARGETS)
    understood = read_branch_targets(reading, entry->value, cells);
  else if (entry->id == ATTRIBUTE_ANNOTATIONS)
    understood = read_spills(reading, entry->value);
  else if (kind->source == SOURCE_ANNOTATIONS)
    understood = read_instruction_list(reading, entry, masks);
  if (understood)
    return;
  reading->is_opaque[entry->id] = true;
  reading->is_opaque[ATTRIBUTE_COOP_GROUP_MASKS] |= entry->id == ATTRIBUTE_COOP_GROUP;
  pin_kernel(reading,
             kind->name ? "its attribute 0x%02x lists offsets in a form that is not known"
                        : "it has the unknown attribute 0x%02x, which may hold offsets",
             entry->id);
}

static void read_info(struct reading *reading, bool calls_indirectly) {
  cusass_kernel *kernel = reading->kernel;
  cusass_span info = section_bytes(reading->cubin, reading->source->info);
  cusass_label *cells = calloc(kernel->constants.size / INFO_CELL_BYTES + 1, sizeof *cells);
  reading->failed |= !cells;
  cusass_span masks = {0};
  struct info_entry entry;
  for (cusass_span rest = info; next_info_entry(&rest, &entry);)
    masks = entry.id == ATTRIBUTE_COOP_GROUP_MASKS ? entry.value : masks;
  while (!reading->failed && next_info_entry(&info, &entry))
    read_info_entry(reading, &entry, masks, cells);
  if (info.size)
    pin_kernel(reading, "its attributes are cut short");
  if (!reading->failed)
    read_pointers(reading, cells, calls_indirectly);
  free(cells);
  if (kernel->parameters.count)
    qsort(kernel->parameters.items, kernel->parameters.count, sizeof(cusass_parameter),
          compare_parameters);
}

/* ---- Code ----------------------------------------------------------------------------------- */

struct flow_census {
  struct index_list calls_and_returns;
  bool calls_indirectly, has_unusual_addresses;
};

static struct flow_census read_targets(struct reading *reading) {
  cusass_kernel *kernel = reading->kernel;
  struct flow_census census = {0};
  for (size_t i = 0; i < kernel->statements.count; i++) {
    const cusass_form *form;
    const cusass_facts *facts = facts_of_word(kernel->set, kernel->statements.items[i].word, &form);
    if (facts->flow == CUSASS_FLOW_NEXT && !facts->target && facts->role != CUSASS_ROLE_LOAD_PC)
      continue;
    bool is_call = facts->flow == CUSASS_FLOW_CALL;
    if (is_call || facts->flow == CUSASS_FLOW_RETURN)
      reading->failed |= !APPEND(census.calls_and_returns, (uint32_t)i);
    census.calls_indirectly |= is_call && facts->is_indirect && !facts->is_absolute;
    census.has_unusual_addresses |= facts->role == CUSASS_ROLE_LOAD_PC ||
                                    (facts->flow == CUSASS_FLOW_BRANCH && facts->is_indirect);
    if (!form)
      pin_kernel(reading, "the word at 0x%" PRIx64 " does not decode, and may hold an offset",
                 offset_of_index(i));
    else if (has_relative_operand(facts) &&
             !find_annotation(kernel, i, CUSASS_ANNOTATION_RELOCATION) &&
             !resolve_target(kernel, i, form))
      pin_kernel(reading, "the target of the %s at 0x%" PRIx64 " is no instruction of the kernel",
                 mnemonic_at(kernel, i), offset_of_index(i));
  }
  return census;
}

/* Code may reckon other addresses from these in any way. */
static void check_unusual_addresses(struct reading *reading) {
  const cusass_kernel *kernel = reading->kernel;
  for (size_t i = 0; i < kernel->statements.count; i++) {
    const cusass_facts *facts = facts_at(kernel, i);
    if (facts->flow == CUSASS_FLOW_BRANCH && facts->is_indirect &&
        !find_annotation(kernel, i, CUSASS_ANNOTATION_JUMP))
      pin_kernel(reading, "the targets of the %s at 0x%" PRIx64 " are not known",
                 mnemonic_at(kernel, i), offset_of_index(i));
    else if (facts->role == CUSASS_ROLE_LOAD_PC && !facts->target && !serves_call(kernel, i))
      pin_kernel(reading, "the %s at 0x%" PRIx64 " loads an address whose use is not known",
                 mnemonic_at(kernel, i), offset_of_index(i));
  }
}

static void read_code(struct reading *reading) {
  cusass_kernel *kernel = reading->kernel;
  cusass_span code = reading->source->summary.code;
  cusass_span constants = section_bytes(reading->cubin, reading->source->constants);
  size_t count = code.size / CUSASS_WORD_BYTES;
  if (constants.size)
    buffer_add(&kernel->constants, constants.data, constants.size);
  if (kernel->constants.failed || !RESERVE(kernel->statements, count + 1)) {
    reading->failed = true;
    return;
  }
  for (size_t i = 0; i < count; i++)
    kernel->statements.items[i] = (cusass_statement){
        .word = cusass_load(code.data + i * CUSASS_WORD_BYTES), .origin = (uint32_t)i + 1};
  kernel->statements.count = count;
  read_functions(reading);
  if (!reading->failed)
    read_relocations(reading);
  struct flow_census census = read_targets(reading);
  reading->failed |= census.calls_and_returns.count &&
                     !resolve_return_addresses(kernel, &census.calls_and_returns);
  free(census.calls_and_returns.items);
  read_info(reading, census.calls_indirectly);
  if (census.has_unusual_addresses)
    check_unusual_addresses(reading);
}

bool read_kernel(struct reading *reading, const cusass_cubin *cubin, size_t index,
                 cusass_report *report) {
  *reading = (struct reading){.cubin = cubin};
  if (index >= cubin->kernels.count)
    return REPORT_ERROR(report, cubin_location(cubin, NULL), "there is no kernel %zu", index);
  const struct cubin_kernel *source = reading->source = &cubin->kernels.items[index];
  if (!cubin->set)
    return REPORT_ERROR(report, cubin_location(cubin, NULL), "%s is not built in",
                        cusass_arch_name(cubin->arch).text);
  if (source->summary.code.size / CUSASS_WORD_BYTES > CUSASS_MAX_STATEMENTS ||
      section_bytes(cubin, source->constants).size > CUSASS_BANK_BYTES)
    return REPORT_ERROR(report, cubin_location(cubin, source),
                        "a kernel is limited to 256 MiB of code and 64 KiB of constants");
  cusass_kernel *kernel = cusass_kernel_new(source->summary.name, cubin->arch, cubin->set);
  if (!kernel)
    return report_no_memory(report);
  reading->kernel = kernel;
  kernel->is_entry = source->summary.is_entry;
  kernel->resources = source->summary.resources;
  read_code(reading);
  bool is_whole = can_read_on(reading);
  kernel->given = CUSASS_GIVEN_ALL;
  if (cubin->unknown_attribute)
    pin_kernel(reading, "the cubin has the unknown attribute 0x%02x, which may hold offsets",
               cubin->unknown_attribute & 0xff);
  if (source->has_extra_sections)
    pin_kernel(reading, "it has two sections of attributes or relocations of one kind");
  if (cubin->file) {
    const char *file = cusass_kernel_keep(kernel, cubin->file, strlen(cubin->file));
    reading->failed |= !file || !APPEND(kernel->files, file);
  }
  if (is_whole && !reading->failed)
    return true;
  cusass_kernel_free(kernel);
  reading->kernel = NULL;
  return reading->failed
             ? report_no_memory(report)
             : REPORT_ERROR(report, cubin_location(cubin, source), "the names of symbols overlap");
}

cusass_kernel *cusass_cubin_read(const cusass_cubin *cubin, size_t index, cusass_report *report) {
  struct reading reading;
  return read_kernel(&reading, cubin, index, report) ? reading.kernel : NULL;
}
