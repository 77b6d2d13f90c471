/* The directives that give a kernel its parameters, resources and launch bounds. */
#include "reader.h"

enum { MAX_ATTRIBUTE_NAME = 63, MAX_PARAMETER_BYTES = 1 << 15 };

static bool expect_comma(struct reader *reader, const char *usage) {
  return take_comma(reader) || REFUSE_LINE(reader, reader->cursor.at, "expected `%s`", usage);
}

static void read_parameter(struct reader *reader) {
  cusass_kernel *kernel = reader->block.kernel;
  const char *at = reader->cursor.at;
  size_t count = kernel->parameters.count;
  const cusass_parameter *last = count ? &kernel->parameters.items[count - 1] : NULL;
  int64_t offset = last ? (int64_t)last->offset + last->size : 0;
  int64_t size = 0;
  if (!in_kernel(reader) || !take_name(reader, "the parameter's name") ||
      !expect_comma(reader, ".param NAME, BYTES") ||
      !take_number(reader, 0, MAX_PARAMETER_BYTES, &size) ||
      !take_placement(reader, natural_alignment((uint64_t)size), &offset) || !end_directive(reader))
    return;
  if (offset + size > MAX_PARAMETER_BYTES) {
    (void)COMPLAIN(reader, at, "the parameters take more than the limit of 32 KiB");
    return;
  }
  struct symbol symbol = {.value = {.number = cusass_parameter_base(reader->arch) + offset,
                                    .has_number = true,
                                    .is_pattern = true,
                                    .bank = 1}};
  if (define_symbol(reader, at, name_in(&reader->name), symbol, false) &&
      has_memory(reader, cusass_kernel_add_parameter(kernel, buffer_string(&reader->name),
                                                     (uint32_t)size, 1)))
    kernel->parameters.items[count].offset = (uint32_t)offset;
}

static bool take_resource(struct reader *reader, unsigned given, int64_t most, uint32_t *resource) {
  int64_t number = 0;
  if (!in_kernel(reader) || !take_number(reader, 0, most, &number))
    return false;
  *resource = (uint32_t)number;
  reader->block.kernel->given |= given;
  return true;
}

static void read_resource(struct reader *reader, unsigned given, int64_t most, uint32_t *resource) {
  if (take_resource(reader, given, most, resource))
    end_directive(reader);
}

static cusass_resources *resources_of(struct reader *reader) {
  return &reader->block.kernel->resources;
}

static void read_registers(struct reader *reader) {
  read_resource(reader, CUSASS_GIVEN_REGISTERS, UINT8_MAX, &resources_of(reader)->registers);
}

static void read_max_registers(struct reader *reader) {
  read_resource(reader, CUSASS_GIVEN_MAX_REGISTERS, UINT16_MAX,
                &resources_of(reader)->max_registers);
}

static void read_barriers(struct reader *reader) {
  read_resource(reader, CUSASS_GIVEN_BARRIERS, 16, &resources_of(reader)->barriers);
}

static void read_stack(struct reader *reader) {
  read_resource(reader, CUSASS_GIVEN_STACK, UINT32_MAX, &resources_of(reader)->stack);
}

/* A single 0 removes the bound. */
static void read_extent(struct reader *reader, unsigned given, uint32_t size[3]) {
  if (!take_resource(reader, given, UINT32_MAX, &size[0]))
    return;
  size[1] = size[2] = size[0] != 0;
  for (size_t i = 1; i < 3 && take_comma(reader); i++)
    if (!take_resource(reader, given, UINT32_MAX, &size[i]))
      return;
  end_directive(reader);
}

static void read_max_threads(struct reader *reader) {
  read_extent(reader, CUSASS_GIVEN_MAX_THREADS, resources_of(reader)->max_threads);
}

static void read_required_threads(struct reader *reader) {
  read_extent(reader, CUSASS_GIVEN_REQUIRED_THREADS, resources_of(reader)->required_threads);
}

static void read_cluster(struct reader *reader) {
  read_extent(reader, CUSASS_GIVEN_CLUSTER, resources_of(reader)->cluster);
}

static void read_device(struct reader *reader) {
  if (in_kernel(reader) && end_directive(reader))
    reader->block.kernel->is_entry = false;
}

/* ---- Shared memory -------------------------------------------------------------------------- */

bool knows_shared_size(const struct reader *reader) {
  return reader->block.kernel->given & CUSASS_GIVEN_SHARED ||
         !(reader->format == 1 || reader->has_sections || reader->is_cuobjdump);
}

/* `.shared NAME, BYTES` adds an array after the others. */
static void read_shared_array(struct reader *reader) {
  const char *at = reader->cursor.at;
  uint32_t base = cusass_shared_base(reader->arch);
  int64_t address = (int64_t)base + resources_of(reader)->shared;
  int64_t size = 0;
  if (!knows_shared_size(reader)) {
    (void)REFUSE_LINE(reader, at,
                      "put `.shared BYTES` above this, with the size that the kernel has so far");
    return;
  }
  if (!take_name(reader, "the array's name") || !take_comma(reader) ||
      !take_number(reader, 0, INT32_MAX, &size) ||
      !take_placement(reader, size % 16 ? natural_alignment((uint64_t)size) : 16, &address) ||
      !end_directive(reader))
    return;
  struct symbol symbol = {.value = {.number = address, .has_number = true, .is_pattern = true}};
  if (address + size > INT32_MAX)
    (void)COMPLAIN(reader, at, "this is more shared memory than any GPU has");
  else if (define_symbol(reader, at, name_in(&reader->name), symbol, false))
    resources_of(reader)->shared = (uint32_t)(address + size - base);
  reader->block.shared_arrays = resources_of(reader)->shared;
  reader->block.kernel->given |= CUSASS_GIVEN_SHARED;
}

static void read_shared(struct reader *reader) {
  const char *at = reader->cursor.at;
  const char *end = reader->cursor.line_end;
  const char *after_name = past_comments(name_end(at, end), end);
  int64_t size = 0;
  if (!in_kernel(reader))
    return;
  if (reader->block.uses_dynamic_shared) {
    (void)REFUSE_LINE(reader, at, "dynamic_shared is used above, so its address cannot move now");
  } else if (looking_at(after_name, end, ",")) {
    read_shared_array(reader);
  } else if (take_number(reader, reader->block.shared_arrays, INT32_MAX, &size) &&
             end_directive(reader)) {
    resources_of(reader)->shared = (uint32_t)size;
    reader->block.kernel->given |= CUSASS_GIVEN_SHARED;
  }
}

static void read_dynamic_shared(struct reader *reader) {
  if (in_kernel(reader) && end_directive(reader)) {
    resources_of(reader)->dynamic_shared = true;
    reader->block.kernel->given |= CUSASS_GIVEN_SHARED;
  }
}

/* ---- Other attributes ----------------------------------------------------------------------- */

unsigned attribute_named(struct name name) {
  char lower[MAX_ATTRIBUTE_NAME];
  const char *end = name.text + name.length;
  const char *digits = match_words(name.text, end, "attribute_");
  unsigned id = 0;
  for (; digits && digits < end && is_digit(*digits) && id <= UINT8_MAX; digits++)
    id = 10 * id + (unsigned)(*digits - '0');
  if (digits == end)
    return id <= UINT8_MAX ? id : 0;
  for (size_t i = 0; i < name.length && i < sizeof lower; i++)
    lower[i] = lower_case(name.text[i]);
  return name.length <= sizeof lower ? cusass_find_attribute(lower, name.length) : 0;
}

static void read_attribute(struct reader *reader) {
  const char *at = reader->cursor.at;
  if (!in_kernel(reader) || !take_name(reader, "the attribute's name"))
    return;
  cusass_attribute attribute = {.id = (uint8_t)attribute_named(name_in(&reader->name))};
  if (!attribute.id) {
    (void)REFUSE_LINE(reader, at, "unknown attribute '%.*s'", SHOWN(name_in(&reader->name)));
    return;
  }
  while (attribute.count < COUNT_OF(attribute.values) && take_comma(reader))
    if (!take_resource(reader, 0, UINT32_MAX, &attribute.values[attribute.count++]))
      return;
  reader->block.kernel->given |= CUSASS_GIVEN_ATTRIBUTES;
  if (end_directive(reader))
    has_memory(reader, APPEND(reader->block.kernel->attributes, attribute));
}

const struct directive RESOURCE_DIRECTIVES[] = {{".param", read_parameter, false},
                                                {".registers", read_registers, false},
                                                {".max_registers", read_max_registers, false},
                                                {".barriers", read_barriers, false},
                                                {".shared", read_shared, false},
                                                {".dynamic_shared", read_dynamic_shared, false},
                                                {".stack", read_stack, false},
                                                {".max_threads", read_max_threads, false},
                                                {".required_threads", read_required_threads, false},
                                                {".cluster", read_cluster, false},
                                                {".attribute", read_attribute, false},
                                                {".device", read_device, false},
                                                {NULL, NULL, false}};
