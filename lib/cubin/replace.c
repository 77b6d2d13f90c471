/* Replacing a kernel: the checks, and the new bytes of the sections that belong to it alone. */
#include "replace.h"

#include "attributes.h"
#include "jump_tables.h"
#include "lib/base/buffer.h"
#include "lib/base/span.h"
#include "lib/kernel/compare.h"

#include <inttypes.h>
#include <stdlib.h>

struct replacing {
  const cusass_cubin *cubin;
  const struct cubin_kernel *source;
  const struct reading *reading;
  const cusass_kernel *original;
  cusass_kernel *kernel;
  cusass_report *report;
  struct code_needs needs;
  struct replacement *result;
};

#define REFUSE_KERNEL(replacing, ...)                                                              \
  KERNEL_ERROR((replacing)->report, (replacing)->kernel, WHOLE_KERNEL, __VA_ARGS__)

void free_replacement(struct replacement *replacement) {
  if (!replacement)
    return;
  cusass_buffer *buffers[] = {
      &replacement->code, &replacement->info,  &replacement->constants,        &replacement->rel,
      &replacement->rela, &replacement->names, &replacement->tables_in_callers};
  for (size_t i = 0; i < COUNT_OF(buffers); i++)
    cusass_buffer_free(buffers[i]);
  free_moves(&replacement->moves);
  free(replacement->added_functions.items);
  free(replacement);
}

/* ---- Checks --------------------------------------------------------------------------------- */

static bool check_parameters(const struct replacing *replacing) {
  const cusass_kernel *kernel = replacing->kernel;
  const cusass_kernel *original = replacing->original;
  if (kernel->parameters.count != original->parameters.count)
    return REFUSE_KERNEL(replacing,
                         "the kernel has %zu parameters here and %zu in the cubin; the listing may "
                         "come from another build",
                         kernel->parameters.count, original->parameters.count);
  for (size_t i = 0; i < kernel->parameters.count; i++) {
    const cusass_parameter *now = &kernel->parameters.items[i];
    const cusass_parameter *old = &original->parameters.items[i];
    if (now->offset != old->offset || now->size != old->size)
      return REFUSE_KERNEL(replacing,
                           "parameter %zu has %" PRIu32 " bytes at offset %" PRIu32
                           " here, and %" PRIu32 " at %" PRIu32
                           " in the cubin; the listing may come from another build",
                           i, now->size, now->offset, old->size, old->offset);
  }
  return true;
}

/* A symbol cannot go, since much refers to it by its index. That of a deleted function moves to
 * the last instruction. */
static bool keep_function_labels(const struct replacing *replacing) {
  cusass_kernel *kernel = replacing->kernel;
  size_t length = length_without_padding(kernel);
  for (size_t i = 0; i < replacing->original->labels.count; i++) {
    const cusass_label_place *old = &replacing->original->labels.items[i];
    if (!old->is_function)
      continue;
    cusass_label label = cusass_kernel_find_label(kernel, old->name, strlen(old->name));
    label = label ? label : cusass_kernel_new_label(kernel, old->name, strlen(old->name));
    if (!label)
      return report_no_memory(replacing->report);
    kernel->labels.items[label].is_function = true;
    if (kernel->labels.items[label].index >= kernel->statements.count)
      cusass_kernel_place_label(kernel, label, length ? length - 1 : 0);
    if (!kernel->labels.items[label].index)
      return REFUSE_KERNEL(replacing, "the function %s cannot start where the kernel does",
                           old->name);
  }
  return true;
}

static bool check_moving(const struct replacing *replacing, unsigned options) {
  if (replacing->reading->pinned[0])
    return REFUSE_KERNEL(replacing, "this kernel's code cannot move, because %s",
                         replacing->reading->pinned);
  return !replacing->cubin->has_variable_locations || options & CUSASS_STALE_DEBUG_INFO ||
         REFUSE_KERNEL(replacing, "code has moved, but the cubin was built with -G, and the "
                                  "variables' locations and scopes are not rewritten; only "
                                  "debuggers read those, and --stale-debug-info allows it");
}

static bool uses_same_registers(const cusass_set *set, cusass_word a, cusass_word b) {
  cusass_access runs[2][CUSASS_MAX_ACCESSES];
  int kept[2] = {0, 0};
  for (unsigned side = 0; side < 2; side++) {
    const cusass_form *form = cusass_classify(set, side ? b : a);
    int count = form ? cusass_word_accesses(form, side ? b : a, runs[side]) : 0;
    for (int i = 0; i < count; i++)
      if (runs[side][i].kind == CUSASS_R || runs[side][i].kind == CUSASS_UR)
        runs[side][kept[side]++] = runs[side][i];
  }
  for (int i = 0; i < kept[0] && i < kept[1]; i++)
    if (runs[0][i].kind != runs[1][i].kind || runs[0][i].first != runs[1][i].first)
      return false;
  return kept[0] == kept[1];
}

static bool had_annotation(const cusass_kernel *original, const cusass_statement *old,
                           const cusass_annotation *annotation) {
  CUSASS_EACH_ANNOTATION(each, original, old) {
    if (each->kind == annotation->kind && each->type == annotation->type &&
        !memcmp(each->cells, annotation->cells, sizeof each->cells))
      return true;
  }
  return false;
}

/* Some attributes repeat an instruction's registers and offsets, in encodings of their own. */
static bool check_described_operands(const struct replacing *replacing) {
  const cusass_kernel *kernel = replacing->kernel;
  bool done = true;
  for (size_t i = 0; i < kernel->statements.count; i++) {
    const cusass_statement *statement = &kernel->statements.items[i];
    if (!statement->annotations || !statement->origin ||
        unchanged_statement(statement, replacing->original))
      continue;
    const cusass_statement *old = &replacing->original->statements.items[statement->origin - 1];
    CUSASS_EACH_ANNOTATION(annotation, kernel, statement) {
      if (annotation->kind != CUSASS_ANNOTATION_ATTRIBUTE ||
          !kind_of_attribute(annotation->type)->names_registers ||
          !had_annotation(replacing->original, old, annotation) ||
          (uses_same_registers(kernel->set, statement->word, old->word) &&
           have_same_numbers(kernel->set, statement->word, old->word)))
        continue;
      done = KERNEL_ERROR(replacing->report, kernel, i,
                          "the attribute %s still describes the old operands of this %s; change or "
                          "remove it too, in a listing from `cusass dis`",
                          cusass_attribute_name(annotation->type), mnemonic_at(kernel, i));
    }
  }
  return done;
}

static bool check_needs(struct replacing *replacing) {
  const cusass_cubin *cubin = replacing->cubin;
  const struct cubin_kernel *source = replacing->source;
  bool is_final = !cubin->is_relocatable;
  struct code_limits limits = {
      .bank_sizes = {source->parameters ? (uint32_t)cubin->sections[source->parameters].size
                                        : UNKNOWN_SIZE,
                     UNKNOWN_SIZE,
                     is_final && source->summary.is_entry
                         ? (uint32_t)replacing->kernel->constants.size
                         : UNKNOWN_SIZE,
                     is_final ? cubin->bank_sizes[0] : UNKNOWN_SIZE,
                     is_final ? cubin->bank_sizes[1] : UNKNOWN_SIZE},
      .stack_is_unknown = source->summary.total_stack == UNKNOWN_SIZE && source->function_count};
  return settle_resources(replacing->kernel, replacing->original, &limits, &replacing->needs,
                          replacing->report);
}

static bool has_attribute_entry(const cusass_cubin *cubin, const struct cubin_kernel *kernel,
                                unsigned id) {
  cusass_span rest = section_bytes(cubin, kernel->info);
  for (struct info_entry entry; next_info_entry(&rest, &entry);)
    if (entry.id == id)
      return true;
  return false;
}

static bool check_caller(const struct replacing *replacing, const struct cubin_kernel *caller) {
  const cusass_resources *now = &replacing->kernel->resources;
  const cusass_resources *old = &replacing->original->resources;
  const cusass_resources *allowed = &caller->summary.resources;
  if ((now->registers > old->registers && now->registers > allowed->registers) ||
      (now->barriers > old->barriers && now->barriers > allowed->barriers))
    return REFUSE_KERNEL(replacing,
                         "this function needs %" PRIu32 " registers and %" PRIu32
                         " barriers, but the kernel %s, which may call it, has %" PRIu32
                         " and %" PRIu32 "; raise those first, in a run of its own",
                         now->registers, now->barriers, caller->summary.name, allowed->registers,
                         allowed->barriers);
  return !replacing->needs.reads_block_z ||
         has_attribute_entry(replacing->cubin, caller, ATTRIBUTE_CTAIDZ_USED) ||
         REFUSE_KERNEL(replacing,
                       "this function reads the block's z index, which the kernel %s, which may "
                       "call it, does not declare",
                       caller->summary.name);
}

/* A linked function runs with what its callers declare. Any kernel that makes calls may be one. */
static bool check_callers(const struct replacing *replacing) {
  const cusass_cubin *cubin = replacing->cubin;
  const cusass_resources *now = &replacing->kernel->resources;
  const cusass_resources *old = &replacing->original->resources;
  cusass_span graph = section_bytes(cubin, cubin->call_graph);
  bool grows = now->registers > old->registers || now->barriers > old->barriers ||
               replacing->needs.reads_block_z;
  if (replacing->source->summary.is_entry || cubin->is_relocatable)
    return true;
  if (now->stack > old->stack || (grows && !graph.size))
    return REFUSE_KERNEL(replacing, "this function is linked, so it cannot take more stack, "
                                    "registers or barriers than its callers allow for");
  for (size_t at = 0; grows && at < graph.size / INFO_CELL_BYTES; at += 2) {
    const struct cubin_kernel *caller =
        kernel_in_section(cubin, symbol_at(cubin, info_cell(graph, at)).section);
    if (caller && caller->summary.is_entry && !check_caller(replacing, caller))
      return false;
  }
  return true;
}

static bool check_sizes(const struct replacing *replacing) {
  const cusass_kernel *kernel = replacing->kernel;
  const cusass_resources *old = &replacing->original->resources;
  bool is_final = !replacing->cubin->is_relocatable && replacing->source->summary.is_entry;
  if (!is_final && kernel->resources.shared != old->shared)
    return REFUSE_KERNEL(replacing, "the linker lays out this code's shared memory, so its size "
                                    "cannot change");
  if (kernel->constants.size > CUSASS_BANK_BYTES)
    return REFUSE_KERNEL(replacing, "constant data is limited to 64 KiB");
  if (!is_final && kernel->constants.size != replacing->original->constants.size)
    return REFUSE_KERNEL(replacing, "the linker lays out this code's constants, so their size "
                                    "cannot change");
  return kernel->resources.stack == old->stack || replacing->source->has_frame_size ||
         REFUSE_KERNEL(replacing,
                       "the cubin records no stack for this kernel, so it cannot change");
}

/* ---- Attributes ----------------------------------------------------------------------------- */

/* Moves the offsets of records with texts. Those of deleted instructions go to the next one. */
static void put_moved_annotations(const struct moves *moves, const struct info_entry *entry,
                                  cusass_buffer *out) {
  size_t start = out->size + entry->whole.size - entry->value.size;
  bool has_offset = false;
  buffer_add(out, entry->whole.data, entry->whole.size);
  for (size_t at = 0, size = 1; size && at < entry->value.size && !out->failed; at += size) {
    size = annotation_record_size(entry->value, at, &has_offset);
    uint64_t offset = span_number(entry->value, at + INFO_CELL_BYTES, INFO_CELL_BYTES);
    uint64_t after = moved_offset(moves, offset + CUSASS_WORD_BYTES);
    if (size && has_offset)
      store_number(out->data + start + at + INFO_CELL_BYTES,
                   after > moved_offset(moves, offset) ? after - CUSASS_WORD_BYTES : after,
                   INFO_CELL_BYTES);
  }
}

/* Appends the attribute if the kernel gives it otherwise than the original, and tells whether. */
static bool put_if_different(struct attribute_input *now, struct attribute_input *old, unsigned id,
                             cusass_buffer *out) {
  size_t start = out->size;
  put_attribute(now, id, out);
  size_t middle = out->size;
  put_attribute(old, id, out);
  bool differs = !same_span(span_part(buffer_span(out), start, middle - start),
                            span_part(buffer_span(out), middle, out->size - middle));
  buffer_resize(out, differs ? middle : start);
  return differs;
}

static bool has_exits(const cusass_kernel *kernel) {
  for (size_t i = 0; i < kernel->statements.count; i++)
    if (facts_at(kernel, i)->flow == CUSASS_FLOW_EXIT)
      return true;
  return false;
}

/* Lists of offsets are made anew. Other attributes keep their bytes unless the kernel changes them,
 * since they may come from another release of ptxas. */
static bool write_info(const struct replacing *replacing) {
  const cusass_cubin *cubin = replacing->cubin;
  cusass_buffer *out = &replacing->result->info;
  const struct code_needs no_needs = {0};
  struct attribute_input now = {
      replacing->kernel, cubin->target, &replacing->needs, cubin->abi, 0, {0}, false};
  struct attribute_input old = {
      replacing->original, cubin->target, &no_needs, cubin->abi, 0, {0}, false};
  if (!check_attributes(&now, replacing->report))
    return false;
  enum { ABSENT, KEPT, WRITTEN };
  uint8_t states[UINT8_MAX + 1] = {ABSENT};
  cusass_span rest = section_bytes(cubin, replacing->source->info);
  for (struct info_entry entry; next_info_entry(&rest, &entry);) {
    unsigned source = kind_of_attribute(entry.id)->source;
    bool is_opaque = replacing->reading->is_opaque[entry.id];
    if (states[entry.id] == ABSENT && !is_opaque) {
      bool is_list = source == SOURCE_CODE || source == SOURCE_ANNOTATIONS;
      if (is_list)
        put_attribute(&now, entry.id, out);
      states[entry.id] = is_list || put_if_different(&now, &old, entry.id, out) ? WRITTEN : KEPT;
    }
    if (is_opaque && entry.id == ATTRIBUTE_ANNOTATIONS && replacing->result->remaps)
      put_moved_annotations(&replacing->result->moves, &entry, out);
    else if (states[entry.id] != WRITTEN)
      buffer_add(out, entry.whole.data, entry.whole.size);
  }
  /* NVIDIA's hand-assembled kernels list no exits, but a kernel that had none may gain some. */
  if (states[ATTRIBUTE_EXITS] == ABSENT && has_exits(replacing->original))
    states[ATTRIBUTE_EXITS] = KEPT;
  for (unsigned id = 0; id < ATTRIBUTE_IDS; id++)
    if (states[id] == ABSENT && !replacing->reading->is_opaque[id])
      put_if_different(&now, &old, id, out);
  if (out->size && !replacing->source->info &&
      !same_resources(&replacing->kernel->resources, &replacing->original->resources))
    return REFUSE_KERNEL(
        replacing, "the cubin has no attributes for this kernel, so its resources cannot change");
  buffer_add(out, rest.data, rest.size);
  return check_lists_fit(&now, replacing->report);
}

/* ---- Replacing ------------------------------------------------------------------------------ */

static bool note_added_functions(const struct replacing *replacing) {
  struct replacement *result = replacing->result;
  struct function_extents functions = {0};
  bool done = find_function_extents(replacing->kernel, &functions);
  for (size_t i = 0; done && i < functions.count; i++) {
    const struct function_extent *function = &functions.items[i];
    size_t length = strlen(function->name);
    if (!function->start || cusass_kernel_find_label(replacing->original, function->name, length))
      continue;
    done = APPEND(result->added_functions,
                  (struct added_function){result->names.size, function->start, function->end});
    buffer_add(&result->names, function->name, length + 1);
  }
  free(functions.items);
  return done && !result->names.failed;
}

static bool write_own_sections(const struct replacing *replacing) {
  const cusass_cubin *cubin = replacing->cubin;
  const struct cubin_kernel *source = replacing->source;
  const cusass_kernel *kernel = replacing->kernel;
  struct replacement *result = replacing->result;
  if (!note_added_functions(replacing) ||
      ((result->remaps |= result->added_functions.count != 0) &&
       !find_moves(&result->moves, kernel, replacing->original)))
    return report_no_memory(replacing->report);
  if (!write_info(replacing) ||
      !note_tables_in_callers(replacing->reading, kernel, &result->tables_in_callers,
                              replacing->report) ||
      !write_relocations(replacing->reading, kernel, &result->rel, &result->rela,
                         replacing->report))
    return false;
  put_code(kernel, &result->code);
  buffer_add(&result->constants, kernel->constants.data, kernel->constants.size);
  result->resources = kernel->resources;
  const struct {
    const cusass_buffer *bytes;
    uint32_t section;
  } parts[] = {{&result->code, source->text},
               {&result->info, source->info},
               {&result->constants, source->constants},
               {&result->rel, source->rel},
               {&result->rela, source->rela}};
  result->is_changed = !same_resources(&kernel->resources, &replacing->original->resources) ||
                       !has_functions_of(kernel, replacing->original) ||
                       result->added_functions.count;
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    if (parts[i].bytes->failed)
      return report_no_memory(replacing->report);
    result->is_changed |=
        !same_span(buffer_span(parts[i].bytes), section_bytes(cubin, parts[i].section));
  }
  return true;
}

static bool make_replacement(struct replacing *replacing, unsigned options) {
  cusass_kernel *kernel = replacing->kernel;
  const cusass_kernel *original = replacing->original;
  if (!length_without_padding(kernel) && length_without_padding(original))
    return REFUSE_KERNEL(replacing, "the kernel has no instructions");
  if (!(replacing->result = calloc(1, sizeof *replacing->result)) ||
      !pad_kernel(kernel, replacing->cubin->target, original) ||
      !find_control_statements(kernel, &replacing->needs.sites))
    return report_no_memory(replacing->report);
  if (!keep_function_labels(replacing))
    return false;
  bool moved = has_moved(kernel, original);
  replacing->result->remaps = moved || options & CUSASS_ALWAYS_REWRITE;
  replacing->result->allows_stale_debug_info = options & CUSASS_STALE_DEBUG_INFO;
  if (!((!moved || check_moving(replacing, options)) &&
        check_control_flow(kernel, &replacing->needs.sites, original, replacing->report) &&
        check_described_operands(replacing) && check_needs(replacing) && check_sizes(replacing) &&
        check_callers(replacing) && write_own_sections(replacing)))
    return false;
  if (kernel->resources.registers > original->resources.registers)
    REPORT_NOTE(replacing->report, cusass_kernel_location(kernel, WHOLE_KERNEL),
                "the kernel now has %" PRIu32 " registers, not %" PRIu32
                ", so fewer threads may fit at once",
                kernel->resources.registers, original->resources.registers);
  return true;
}

bool replace_read_kernel(cusass_cubin *cubin, const struct reading *reading, cusass_kernel *kernel,
                         unsigned options, cusass_report *report) {
  struct replacing replacing = {.cubin = cubin,
                                .source = reading->source,
                                .reading = reading,
                                .original = reading->kernel,
                                .kernel = kernel,
                                .report = report};
  bool done = check_parameters(&replacing) &&
              ((!(options & CUSASS_ALWAYS_REWRITE) && is_same_kernel(kernel, reading->kernel)) ||
               make_replacement(&replacing, options));
  struct replacement **slot =
      &cubin->kernels.items[reading->source - cubin->kernels.items].replacement;
  free_replacement(done ? *slot : replacing.result);
  if (done && replacing.result && !replacing.result->is_changed &&
      !(options & CUSASS_ALWAYS_REWRITE)) {
    free_replacement(replacing.result);
    replacing.result = NULL;
  }
  if (done)
    *slot = replacing.result;
  free(replacing.needs.sites.items);
  return done;
}

bool cusass_cubin_replace(cusass_cubin *cubin, size_t index, cusass_kernel *kernel,
                          unsigned options, cusass_report *report) {
  struct reading reading;
  bool done = read_kernel(&reading, cubin, index, report) &&
              cusass_kernel_tie(kernel, reading.kernel, report) &&
              replace_read_kernel(cubin, &reading, kernel, options, report);
  cusass_kernel_free(reading.kernel);
  return done;
}

bool cusass_cubin_kernel_changed(const cusass_cubin *cubin, size_t index) {
  const struct replacement *replacement =
      index < cubin->kernels.count ? cubin->kernels.items[index].replacement : NULL;
  return replacement && replacement->is_changed;
}

bool cusass_cubin_changed(const cusass_cubin *cubin) {
  for (size_t i = 0; i < cubin->kernels.count; i++)
    if (cusass_cubin_kernel_changed(cubin, i))
      return true;
  return false;
}
