#include "attributes.h"

#include "lib/base/buffer.h"
#include "lib/base/span.h"
#include "lib/kernel/kernel.h"

static const struct attribute_kind attribute_kinds[ATTRIBUTE_IDS] = {
    [0x04] = {"ctaidz_used", SOURCE_WRITER, INFO_FLAG, 0, false},
    [0x05] = {"max_threads", SOURCE_WRITER, INFO_CELLS, 0, false},
    [0x0a] = {"param_cbank", SOURCE_WRITER, INFO_CELLS, 0, false},
    [0x0f] = {"externs", SOURCE_WRITER, INFO_CELLS, 0, false},
    [0x10] = {"reqntid", SOURCE_WRITER, INFO_CELLS, 0, false},
    [0x11] = {"frame_size", SOURCE_WRITER, INFO_CELLS, 0, false},
    [0x12] = {"min_stack_size", SOURCE_WRITER, INFO_CELLS, 0, false},
    [0x15] = {"bindless_texture_bank", SOURCE_ATTRIBUTES, INFO_BYTE, 0, false},
    [0x16] = {"bindless_surface_bank", SOURCE_ATTRIBUTES, INFO_BYTE, 0, false},
    [0x17] = {"kparam_info", SOURCE_WRITER, INFO_CELLS, 0, false},
    [0x19] = {"cbank_param_size", SOURCE_WRITER, INFO_HALF, 0, false},
    [0x1b] = {"maxreg_count", SOURCE_WRITER, INFO_HALF, 0, false},
    [0x1c] = {"exit", SOURCE_CODE, INFO_CELLS, 0, false},
    [0x1d] = {"s2rctaid", SOURCE_ANNOTATIONS, INFO_CELLS, 0, false},
    [0x1e] = {"crs_stack_size", SOURCE_ATTRIBUTES, INFO_CELLS, 0, false},
    [0x1f] = {"need_cnp_wrapper", SOURCE_ATTRIBUTES, INFO_FLAG, 0, false},
    [0x20] = {"need_cnp_patch", SOURCE_ATTRIBUTES, INFO_FLAG, 0, false},
    [0x21] = {"explicit_caching", SOURCE_ATTRIBUTES, INFO_FLAG, 0, false},
    [0x22] = {"istypep_used", SOURCE_ATTRIBUTES, INFO_FLAG, 0, false},
    [0x23] = {"max_stack_size", SOURCE_WRITER, INFO_CELLS, 0, false},
    [0x24] = {"suq_used", SOURCE_ATTRIBUTES, INFO_FLAG, 0, false},
    [0x25] = {"ld_cachemod", SOURCE_ANNOTATIONS, INFO_CELLS, 0, false},
    [0x27] = {"atom_sys", SOURCE_ANNOTATIONS, INFO_CELLS, 0, false},
    [0x28] = {"coop_group", SOURCE_ANNOTATIONS, INFO_CELLS, 0, false},
    [0x29] = {"coop_group_mask_regids", SOURCE_CODE, INFO_CELLS, 0, false},
    [0x2a] = {"sw1850030_war", SOURCE_ATTRIBUTES, INFO_FLAG, 0, false},
    [0x2b] = {"wmma_used", SOURCE_ATTRIBUTES, INFO_FLAG, 0, false},
    [0x2c] = {"has_pre_v10_object", SOURCE_ATTRIBUTES, INFO_FLAG, 0, false},
    [0x2d] = {"atomf16_emul", SOURCE_ANNOTATIONS, INFO_CELLS, 0, false},
    [0x2e] = {"atom16_emul", SOURCE_ANNOTATIONS, INFO_CELLS, 1, true},
    [0x2f] = {"regcount", SOURCE_WRITER, INFO_CELLS, 0, false},
    [0x30] = {"sw2393858_war", SOURCE_ATTRIBUTES, INFO_FLAG, 0, false},
    [0x31] = {"int_warp_wide", SOURCE_ANNOTATIONS, INFO_CELLS, 0, false},
    [0x34] = {"indirect_branch_targets", SOURCE_CODE, INFO_CELLS, 0, false},
    [0x35] = {"sw2861232_war", SOURCE_WRITER, INFO_FLAG, 0, false},
    [0x36] = {"sw_war", SOURCE_ATTRIBUTES, INFO_CELLS, 0, false},
    [0x37] = {"cuda_api_version", SOURCE_WRITER, INFO_CELLS, 0, false},
    [0x38] = {"num_mbarriers", SOURCE_ATTRIBUTES, INFO_HALF, 0, false},
    [0x39] = {"mbarrier", SOURCE_ANNOTATIONS, INFO_CELLS, 3, true},
    [0x3d] = {"cta_per_cluster", SOURCE_WRITER, INFO_CELLS, 0, false},
    [0x3e] = {"explicit_cluster", SOURCE_ATTRIBUTES, INFO_FLAG, 0, false},
    [0x3f] = {"max_cluster_rank", SOURCE_ATTRIBUTES, INFO_CELLS, 0, false},
    [0x40] = {"reg_map", SOURCE_ANNOTATIONS, INFO_CELLS, 2, true},
    [0x41] = {"reserved_smem_used", SOURCE_ATTRIBUTES, INFO_FLAG, 0, false},
    [0x42] = {"reserved_smem_0_size", SOURCE_ATTRIBUTES, INFO_CELLS, 0, false},
    [0x44] = {"unused_load_byte", SOURCE_ANNOTATIONS, INFO_CELLS, 1, false},
    [0x45] = {"kparam_info_v2", SOURCE_WRITER, INFO_CELLS, 0, false},
    [0x46] = {"syscall", SOURCE_ANNOTATIONS, INFO_CELLS, 0, false},
    [0x47] = {"sw_war_membar_sys", SOURCE_ANNOTATIONS, INFO_CELLS, 0, false},
    [0x4a] = {"vrc_cta_init_count", SOURCE_ATTRIBUTES, INFO_BYTE, 0, false},
    [0x4c] = {"num_barriers", SOURCE_WRITER, INFO_BYTE, 0, false},
    [0x4d] = {"texmode_independent", SOURCE_ATTRIBUTES, INFO_FLAG, 0, false},
    [0x4f] = {"at_entry_fragments", SOURCE_ATTRIBUTES, INFO_CELLS, 0, false},
    [0x50] = {"sparse_mma_mask", SOURCE_ATTRIBUTES, INFO_HALF, 0, false},
    [0x51] = {"tcgen05_1cta_used", SOURCE_ATTRIBUTES, INFO_FLAG, 0, false},
    [0x52] = {"tcgen05_2cta_used", SOURCE_ATTRIBUTES, INFO_FLAG, 0, false},
    [0x53] = {"gen_errbar_at_exit", SOURCE_ATTRIBUTES, INFO_FLAG, 0, false},
    [0x54] = {"reg_reconfig", SOURCE_WRITER, INFO_FLAG, 0, false},
    [0x55] = {"spill", SOURCE_ANNOTATIONS, INFO_CELLS, 0, false},
    [0x57] = {"stack_canary_trap", SOURCE_ANNOTATIONS, INFO_CELLS, 0, false},
    [0x59] = {"local_cta_async_store", SOURCE_ANNOTATIONS, INFO_CELLS, 0, false},
    [0x5b] = {"blocks_are_clusters", SOURCE_ATTRIBUTES, INFO_FLAG, 0, false},
    [0x5f] = {"mercury_isa_version", SOURCE_WRITER, INFO_HALF, 0, false},
    [0x62] = {"cluster_launch_control_used", SOURCE_ATTRIBUTES, INFO_FLAG, 0, false},
    [0x65] = {"ignoreoob_cp_async_bulk", SOURCE_ANNOTATIONS, INFO_CELLS, 0, false},
    [0x66] = {"language", SOURCE_ATTRIBUTES, INFO_CELLS, 0, false}};

const struct attribute_kind *kind_of_attribute(unsigned id) {
  return &attribute_kinds[id < ATTRIBUTE_IDS ? id : 0];
}

const char *cusass_attribute_name(unsigned id) {
  return kind_of_attribute(id)->name;
}

unsigned cusass_find_attribute(const char *name, size_t length) {
  for (unsigned id = 0; id < ATTRIBUTE_IDS; id++) {
    const char *known = attribute_kinds[id].name;
    if (known && length && *known == *name && strlen(known) == length &&
        !memcmp(known, name, length))
      return id;
  }
  return 0;
}

bool next_info_entry(cusass_span *rest, struct info_entry *entry) {
  unsigned format = (unsigned)span_number(*rest, 0, 1);
  size_t size = 4 + (format == INFO_CELLS ? (size_t)span_number(*rest, 2, 2) : 0);
  if (rest->size < size)
    return false;
  size_t start = format == INFO_CELLS ? 4 : 2;
  *entry = (struct info_entry){
      format, rest->data[1], {rest->data, size}, {rest->data + start, size - start}};
  *rest = (cusass_span){rest->data + size, rest->size - size};
  return true;
}

void put_info_entry(cusass_buffer *out, unsigned format, unsigned id, const uint32_t *cells,
                    size_t count) {
  size_t stored = format == INFO_CELLS ? count : 0;
  char *at = buffer_room(out, (1 + stored) * INFO_CELL_BYTES);
  if (!at)
    return;
  uint64_t value = format == INFO_CELLS ? count * INFO_CELL_BYTES : count ? cells[0] : 0;
  store_number(at, format | id << 8 | value << 16, INFO_CELL_BYTES);
  for (size_t i = 0; i < stored; i++)
    store_number(at + (1 + i) * INFO_CELL_BYTES, cells[i], INFO_CELL_BYTES);
  buffer_keep(out, at + (1 + stored) * INFO_CELL_BYTES);
}

int usual_attribute_value(const struct cubin_target *target, unsigned id) {
  switch (id) {
  case ATTRIBUTE_SW_WAR:
    return target->workarounds;
  case ATTRIBUTE_VRC_CTA_INIT_COUNT:
    return target->family->barrier_init_count;
  case ATTRIBUTE_SPARSE_MMA_MASK:
    return target->family->has_compat ? 0 : NO_SUCH_ATTRIBUTE;
  case ATTRIBUTE_RESERVED_SMEM_USED:
    return target->reserved_shared_own ? 0 : NO_SUCH_ATTRIBUTE;
  default:
    return NO_SUCH_ATTRIBUTE;
  }
}

uint32_t parameter_bytes_of(const cusass_kernel *kernel) {
  if (!kernel->parameters.count)
    return 0;
  const cusass_parameter *last = &kernel->parameters.items[kernel->parameters.count - 1];
  return last->offset + last->size;
}

uint32_t parameter_base_of(const struct cubin_target *target, const cusass_kernel *kernel) {
  return parameter_bytes_of(kernel) > MOST_SMALL_PARAMETER_BYTES
             ? target->family->large_parameter_base
             : target->family->parameter_base;
}

/* ---- Checking ------------------------------------------------------------------------------- */

static bool check_listed_instruction(struct attribute_input *input, size_t index,
                                     const cusass_annotation *annotation, cusass_report *report) {
  const struct attribute_kind *kind = kind_of_attribute(annotation->type);
  bool has_mask = annotation->type == ATTRIBUTE_COOP_GROUP && annotation->cell_count == 1;
  if (kind->source != SOURCE_ANNOTATIONS)
    return KERNEL_ERROR(report, input->kernel, index,
                        "attribute 0x%02x (%s) is not one that an instruction can have",
                        annotation->type, kind->name ? kind->name : "unknown");
  if (annotation->cell_count != kind->cells && !has_mask)
    return KERNEL_ERROR(report, input->kernel, index, "%s takes %u numbers, not %u", kind->name,
                        kind->cells, annotation->cell_count);
  input->is_listed[annotation->type] = true;
  input->is_listed[ATTRIBUTE_COOP_GROUP_MASKS] |= has_mask;
  return true;
}

static bool check_kernel_attribute(const cusass_kernel *kernel, const cusass_attribute *attribute,
                                   cusass_report *report) {
  const struct attribute_kind *kind = kind_of_attribute(attribute->id);
  if (kind->source != SOURCE_ATTRIBUTES)
    return KERNEL_ERROR(report, kernel, WHOLE_KERNEL,
                        "attribute 0x%02x (%s) is not one that a kernel can state", attribute->id,
                        kind->name ? kind->name : "unknown");
  uint32_t most = kind->format == INFO_BYTE ? UINT8_MAX : UINT16_MAX;
  if (kind->format == INFO_FLAG && attribute->count)
    return KERNEL_ERROR(report, kernel, WHOLE_KERNEL, "%s takes no number", kind->name);
  if (kind->format == INFO_CELLS &&
      (!attribute->count || attribute->count > COUNT_OF(attribute->values)))
    return KERNEL_ERROR(report, kernel, WHOLE_KERNEL, "%s takes 1 to 4 numbers", kind->name);
  if ((kind->format == INFO_BYTE || kind->format == INFO_HALF) &&
      (attribute->count != 1 || attribute->values[0] > most))
    return KERNEL_ERROR(report, kernel, WHOLE_KERNEL, "%s takes one number up to %u", kind->name,
                        (unsigned)most);
  return true;
}

bool check_attributes(struct attribute_input *input, cusass_report *report) {
  const cusass_kernel *kernel = input->kernel;
  bool done = true;
  for (size_t i = 0; i < kernel->statements.count; i++) {
    CUSASS_EACH_ANNOTATION(annotation, kernel, &kernel->statements.items[i]) {
      input->is_listed[ATTRIBUTE_BRANCH_TARGETS] |= annotation->kind == CUSASS_ANNOTATION_JUMP;
      if (annotation->kind == CUSASS_ANNOTATION_ATTRIBUTE)
        done &= check_listed_instruction(input, i, annotation, report);
    }
  }
  for (size_t i = 0; i < kernel->attributes.count; i++)
    done &= check_kernel_attribute(kernel, &kernel->attributes.items[i], report);
  return done;
}

bool check_lists_fit(const struct attribute_input *input, cusass_report *report) {
  return !input->too_long ||
         KERNEL_ERROR(report, input->kernel, WHOLE_KERNEL,
                      "the kernel has more exits, branch targets or annotated instructions than "
                      "the 64 KiB of an attribute can list");
}

/* ---- Lists of instructions ------------------------------------------------------------------ */

static void put_cell(cusass_buffer *out, uint64_t value) {
  buffer_add_number(out, value, INFO_CELL_BYTES);
}

void put_branch_targets(const cusass_kernel *kernel, size_t index, cusass_buffer *out) {
  size_t count = 0;
  CUSASS_EACH_ANNOTATION(annotation, kernel, &kernel->statements.items[index]) {
    count += annotation->kind == CUSASS_ANNOTATION_JUMP;
  }
  if (!count)
    return;
  put_cell(out, offset_of_index(index));
  put_cell(out, 0);
  put_cell(out, count);
  CUSASS_EACH_ANNOTATION(annotation, kernel, &kernel->statements.items[index]) {
    if (annotation->kind == CUSASS_ANNOTATION_JUMP)
      put_cell(out, offset_of_label(kernel, annotation->label));
  }
}

static void put_listed_items(const cusass_kernel *kernel, size_t index, unsigned id,
                             cusass_buffer *out) {
  unsigned type = id == ATTRIBUTE_COOP_GROUP_MASKS ? ATTRIBUTE_COOP_GROUP : id;
  CUSASS_EACH_ANNOTATION(annotation, kernel, &kernel->statements.items[index]) {
    if (annotation->kind != CUSASS_ANNOTATION_ATTRIBUTE || annotation->type != type)
      continue;
    if (id == ATTRIBUTE_COOP_GROUP_MASKS) {
      put_cell(out, annotation->cell_count ? annotation->cells[0] : UINT32_MAX);
      continue;
    }
    if (id == ATTRIBUTE_ANNOTATIONS)
      put_cell(out, INFO_SPILL);
    put_cell(out, offset_of_index(index));
    for (unsigned i = 0; i < attribute_kinds[id].cells; i++)
      put_cell(out, annotation->cells[i]);
  }
}

static void put_list(struct attribute_input *input, unsigned id, cusass_buffer *out) {
  const cusass_kernel *kernel = input->kernel;
  size_t start = out->size;
  if (!input->is_listed[id] && id != ATTRIBUTE_EXITS)
    return;
  put_info_entry(out, INFO_CELLS, id, NULL, 0);
  const struct index_list *sites = &input->needs->sites;
  for (size_t i = 0; id == ATTRIBUTE_EXITS && i < sites->count; i++)
    if (facts_at(kernel, sites->items[i])->flow == CUSASS_FLOW_EXIT)
      put_cell(out, offset_of_index(sites->items[i]));
  for (size_t i = 0; id != ATTRIBUTE_EXITS && i < kernel->statements.count; i++) {
    if (!kernel->statements.items[i].annotations)
      continue;
    if (id == ATTRIBUTE_BRANCH_TARGETS)
      put_branch_targets(kernel, i, out);
    else
      put_listed_items(kernel, i, id, out);
  }
  if (out->failed)
    return;
  size_t size = out->size - start - INFO_CELL_BYTES;
  input->too_long |= size > UINT16_MAX;
  store_number(out->data + start + 2, size, 2);
  if (!size)
    buffer_resize(out, start);
}

/* ---- The others ----------------------------------------------------------------------------- */

static void put_parameters(const cusass_kernel *kernel, unsigned id, cusass_buffer *out) {
  enum { IN_CONSTANT_BANK = 0x1f000 };
  bool is_large = parameter_bytes_of(kernel) > MOST_SMALL_PARAMETER_BYTES;
  if (is_large != (id == ATTRIBUTE_KPARAM_INFO_V2))
    return;
  for (size_t i = kernel->parameters.count; i-- > 0;) {
    const cusass_parameter *parameter = &kernel->parameters.items[i];
    uint32_t cells[] = {0, parameter->offset << 16 | (uint32_t)i,
                        is_large ? parameter->size
                                 : parameter->size << PARAMETER_SIZE_SHIFT | IN_CONSTANT_BANK};
    put_info_entry(out, INFO_CELLS, id, cells, COUNT_OF(cells));
  }
}

/* Fills in the cells of an attribute that the writer derives, and gives their count; or gives
 * NO_SUCH_ATTRIBUTE. */
static int derive_attribute(const struct attribute_input *input, unsigned id, uint32_t cells[3]) {
  const cusass_resources *resources = &input->kernel->resources;
  const uint32_t *sizes = id == ATTRIBUTE_MAX_THREADS ? resources->max_threads
                          : id == ATTRIBUTE_REQNTID   ? resources->required_threads
                                                      : resources->cluster;
  uint32_t parameter_bytes = parameter_bytes_of(input->kernel);
  switch (id) {
  case ATTRIBUTE_MAX_THREADS:
  case ATTRIBUTE_REQNTID:
  case ATTRIBUTE_CTA_PER_CLUSTER:
    for (unsigned i = 0; i < 3; i++)
      cells[i] = sizes[i] ? sizes[i] : 1;
    return sizes[0] ? 3 : NO_SUCH_ATTRIBUTE;
  case ATTRIBUTE_PARAM_CBANK:
    cells[0] = input->parameter_symbol;
    cells[1] = parameter_bytes << 16 | parameter_base_of(input->target, input->kernel);
    return parameter_bytes ? 2 : NO_SUCH_ATTRIBUTE;
  case ATTRIBUTE_CBANK_PARAM_SIZE:
    cells[0] = parameter_bytes;
    return parameter_bytes ? 1 : NO_SUCH_ATTRIBUTE;
  case ATTRIBUTE_MAXREG_COUNT:
    cells[0] = resources->max_registers ? resources->max_registers : MOST_REGISTERS;
    return 1;
  case ATTRIBUTE_NUM_BARRIERS:
    cells[0] = resources->barriers;
    return resources->barriers && input->abi > 7 ? 1 : NO_SUCH_ATTRIBUTE;
  case ATTRIBUTE_CUDA_API_VERSION:
    cells[0] = input->target->toolkit;
    return 1;
  case ATTRIBUTE_MERCURY_ISA_VERSION:
    cells[0] = (uint32_t)input->target->family->isa_version;
    return input->abi > 7 ? 1 : NO_SUCH_ATTRIBUTE;
  case ATTRIBUTE_SW2861232_WAR:
    return input->target->has_sm80_workaround ? 0 : NO_SUCH_ATTRIBUTE;
  case ATTRIBUTE_CTAIDZ_USED:
    return input->needs->reads_block_z ? 0 : NO_SUCH_ATTRIBUTE;
  case ATTRIBUTE_REG_RECONFIG:
    return input->needs->sets_registers ? 0 : NO_SUCH_ATTRIBUTE;
  default:
    return NO_SUCH_ATTRIBUTE;
  }
}

static void put_stated_attribute(const struct attribute_input *input, unsigned id,
                                 cusass_buffer *out) {
  const cusass_kernel *kernel = input->kernel;
  for (size_t i = kernel->attributes.count; i-- > 0;) {
    const cusass_attribute *attribute = &kernel->attributes.items[i];
    if (attribute->id == id) {
      put_info_entry(out, attribute_kinds[id].format, id, attribute->values, attribute->count);
      return;
    }
  }
  int usual = usual_attribute_value(input->target, id);
  if (usual != NO_SUCH_ATTRIBUTE)
    put_info_entry(out, attribute_kinds[id].format, id, &(uint32_t){(uint32_t)usual}, 1);
}

void put_attribute(struct attribute_input *input, unsigned id, cusass_buffer *out) {
  const struct attribute_kind *kind = kind_of_attribute(id);
  if (kind->source == SOURCE_CODE || kind->source == SOURCE_ANNOTATIONS) {
    put_list(input, id, out);
  } else if (kind->source == SOURCE_ATTRIBUTES) {
    put_stated_attribute(input, id, out);
  } else if (id == ATTRIBUTE_KPARAM_INFO || id == ATTRIBUTE_KPARAM_INFO_V2) {
    put_parameters(input->kernel, id, out);
  } else if (kind->source == SOURCE_WRITER) {
    uint32_t cells[3];
    int count = derive_attribute(input, id, cells);
    if (count != NO_SUCH_ATTRIBUTE)
      put_info_entry(out, kind->format, id, cells, (size_t)count);
  }
}

void put_all_attributes(struct attribute_input *input, cusass_buffer *out) {
  /* A zero stands for all the ids that the row does not name. */
  static const uint8_t orders[][28] = {
      {0x36, 0x37, 0x35, 0x0a, 0x19, 0x17, 0x45, 0x3f, 0x3e, 0x3d, 0x41, 0x50, 0x1b, 0x4c,
       0x5f, 0x54, 0x31, 0x29, 0x28, 0x4a, 0x00, 0x38, 0x1c, 0x04, 0x34, 0x05, 0x10, 0x1e},
      {0x37, 0x17, 0x45, 0x3f, 0x3e, 0x3d, 0x41, 0x50, 0x1b, 0x4c, 0x35, 0x5f, 0x54, 0x31,
       0x29, 0x28, 0x4a, 0x00, 0x38, 0x1c, 0x04, 0x34, 0x05, 0x10, 0x1e, 0x19, 0x0a, 0x36}};
  const uint8_t *order = orders[input->target->family->has_compat];
  bool is_wanted[ATTRIBUTE_IDS];
  memcpy(is_wanted, input->is_listed, sizeof is_wanted);
  for (size_t i = 0; i < input->kernel->attributes.count; i++)
    is_wanted[input->kernel->attributes.items[i].id] = true;
  for (size_t i = 0; i < sizeof *orders; i++)
    is_wanted[order[i]] = false;
  for (size_t i = 0; i < sizeof *orders; i++) {
    put_attribute(input, order[i], out);
    for (unsigned id = 1; !order[i] && id < ATTRIBUTE_IDS; id++)
      if (is_wanted[id])
        put_attribute(input, id, out);
  }
}
