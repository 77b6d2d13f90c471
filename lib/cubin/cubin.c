/* Opening a cubin. This reads its tables and no instruction, so it takes time only in their size.
 * It does without libelf, whose handles cannot be shared by threads, and whose structs the writer
 * could not use. */
#include "cubin.h"

#include "attributes.h"
#include "lib/base/buffer.h"
#include "lib/base/span.h"
#include "replace.h"

#include <stdlib.h>

enum {
  MOST_CUBIN_BYTES = 512 << 20,
  MOST_NAME_BYTES = 64 << 10,
  FIRST_WIDE_SM = 70 /* earlier instructions have 64 bits */
};

static const char out_of_memory[] = "out of memory";
static const char damaged_table[] = "the ELF section table is damaged";

bool cusass_is_cubin(cusass_span bytes) {
  return bytes.size >= 4 && !memcmp(bytes.data, "\177ELF", 4) &&
         span_number(bytes, HEADER_MACHINE, 2) == CUBIN_MACHINE;
}

cusass_span section_bytes(const cusass_cubin *cubin, size_t index) {
  const struct cubin_section *section = &cubin->sections[index < cubin->section_count ? index : 0];
  return (cusass_span){section->data, section->data ? (size_t)section->size : 0};
}

/* The table without any last bytes that no NUL ends, so that each offset in it starts a string. */
static cusass_span string_table(const cusass_cubin *cubin, size_t index) {
  cusass_span strings = section_bytes(cubin, index);
  while (strings.size && strings.data[strings.size - 1])
    strings.size--;
  return strings;
}

size_t symbol_count(const cusass_cubin *cubin) {
  return cubin->symbols.size / CUBIN_SYMBOL_BYTES;
}

struct cubin_symbol symbol_at(const cusass_cubin *cubin, uint64_t index) {
  if (index >= symbol_count(cubin))
    return (struct cubin_symbol){0};
  const unsigned char *at = cubin->symbols.data + index * CUBIN_SYMBOL_BYTES;
  uint64_t head = cusass_load_half(at);
  uint32_t section = (uint32_t)(head >> 48);
  if (section == CUBIN_EXTENDED_INDEX)
    section = (uint32_t)span_number(section_bytes(cubin, cubin->symbol_sections), index * 4, 4);
  else if (section >= CUBIN_FIRST_RESERVED_INDEX)
    section |= RESERVED_SECTIONS;
  return (struct cubin_symbol){(uint32_t)head, (uint8_t)(head >> 32),    (uint8_t)(head >> 40),
                               section,        cusass_load_half(at + 8), cusass_load_half(at + 16)};
}

const char *symbol_name(const cusass_cubin *cubin, uint64_t index) {
  uint32_t offset = symbol_at(cubin, index).name_offset;
  const char *name =
      offset < cubin->symbol_names.size ? (const char *)cubin->symbol_names.data + offset : "";
  return strnlen(name, MOST_NAME_BYTES + 1) <= MOST_NAME_BYTES ? name : "";
}

struct cubin_kernel *kernel_in_section(const cusass_cubin *cubin, uint64_t section) {
  uint32_t number = section < cubin->section_count ? cubin->kernel_of_section[section] : 0;
  return number ? &cubin->kernels.items[number - 1] : NULL;
}

bool is_common_info(const cusass_cubin *cubin, size_t index) {
  const struct cubin_section *section = &cubin->sections[index];
  return section->type == SECTION_TYPE_INFO && !(section->flags & SECTION_MERCURY) &&
         (section->info >= cubin->section_count || !cubin->kernel_of_section[section->info]);
}

cusass_location cubin_location(const cusass_cubin *cubin, const struct cubin_kernel *kernel) {
  return (cusass_location){.file = cubin->file, .kernel = kernel ? kernel->summary.name : NULL};
}

/* ---- The header and the sections ------------------------------------------------------------ */

static const char *read_header(cusass_cubin *cubin) {
  enum { CLASS = 4, CLASS_64 = 2, OLD_SPECIFIC = 0x800, INTERIM_SPECIFIC = 8 };
  cusass_span bytes = cubin->bytes;
  if (!cusass_is_cubin(bytes))
    return "not a cubin";
  if (bytes.size > MOST_CUBIN_BYTES)
    return "the cubin is larger than the limit of 512 MiB";
  if (bytes.size < CUBIN_HEADER_BYTES)
    return "the cubin is cut short";
  if (bytes.data[CLASS] != CLASS_64)
    return "the cubin is not of 64 bits";
  cubin->abi = bytes.data[HEADER_ABI];
  if (cubin->abi != 7 && cubin->abi != 8)
    return "the cubin's ELF ABI version is neither 7 nor 8";
  /* CUDA 12.8 and 12.9 mark an `a` variant in the flags of ABI 8; later ones do in .nv.compat. */
  unsigned flags = (unsigned)span_number(bytes, HEADER_FLAGS, 4);
  cubin->arch.sm = (cubin->abi == 7 ? flags : flags >> 8) & 0xff;
  cubin->arch.variant = flags & (cubin->abi == 7 ? OLD_SPECIFIC : INTERIM_SPECIFIC) ? 'a' : 0;
  cubin->target = nearest_cubin_target(cubin->arch.sm);
  cubin->is_relocatable = span_number(bytes, HEADER_TYPE, 2) == CUBIN_RELOCATABLE;
  return NULL;
}

static struct cubin_section load_section(cusass_span bytes, uint64_t at) {
  uint64_t halves[CUBIN_SECTION_BYTES / 8];
  for (size_t i = 0; i < COUNT_OF(halves); i++)
    halves[i] = cusass_load_half(bytes.data + at + 8 * i);
  struct cubin_section section = {.name_offset = (uint32_t)halves[0],
                                  .type = (uint32_t)(halves[0] >> 32),
                                  .flags = halves[1],
                                  .address = halves[2],
                                  .offset = halves[3],
                                  .size = halves[4],
                                  .link = (uint32_t)halves[5],
                                  .info = (uint32_t)(halves[5] >> 32),
                                  .alignment = halves[6],
                                  .entry_size = halves[7]};
  if (section_takes_room(&section) && span_holds(bytes, section.offset, section.size))
    section.data = bytes.data + section.offset;
  return section;
}

static const char *read_section_table(cusass_cubin *cubin) {
  cusass_span bytes = cubin->bytes;
  uint64_t table = span_number(bytes, HEADER_SECTIONS, 8);
  uint64_t count = span_number(bytes, HEADER_SECTION_COUNT, 2);
  uint32_t names = (uint32_t)span_number(bytes, HEADER_NAMES, 2);
  if (!table || !span_holds(bytes, table, CUBIN_SECTION_BYTES))
    return "the cubin is cut short";
  struct cubin_section first = load_section(bytes, table);
  count = count ? count : first.size;
  if (count < 2 || count > (bytes.size - table) / CUBIN_SECTION_BYTES)
    return "the cubin is cut short";
  cubin->sections = malloc((size_t)count * sizeof *cubin->sections);
  cubin->kernel_of_section = calloc((size_t)count, sizeof *cubin->kernel_of_section);
  if (!cubin->sections || !cubin->kernel_of_section)
    return out_of_memory;
  cubin->section_count = (size_t)count;
  cubin->sections[0] = (struct cubin_section){.name = ""};
  for (size_t i = 1; i < count; i++)
    cubin->sections[i] = load_section(bytes, table + i * CUBIN_SECTION_BYTES);
  cubin->section_names = names == CUBIN_EXTENDED_INDEX ? first.link : names;
  cusass_span strings = string_table(cubin, cubin->section_names);
  for (size_t i = 1; i < count; i++) {
    if (!strings.data || cubin->sections[i].name_offset >= strings.size)
      return damaged_table;
    cubin->sections[i].name = (const char *)strings.data + cubin->sections[i].name_offset;
  }
  return NULL;
}

static bool starts_with(const char *text, const char *prefix) {
  return !strncmp(text, prefix, strlen(prefix));
}

/* `unclaimed` keeps sections that share their bytes or names from making a small file vast. */
static const char *add_kernel(cusass_cubin *cubin, uint32_t index, size_t *unclaimed) {
  const struct cubin_section *section = &cubin->sections[index];
  const char *name = section->name + (starts_with(section->name, ".text.") ? strlen(".text.") : 0);
  size_t name_size = strnlen(name, MOST_NAME_BYTES + 1);
  if (name_size > MOST_NAME_BYTES)
    return "a kernel's name is longer than the limit of 64 KiB";
  if (!section->data)
    return "a section of code lies outside the cubin";
  if (section->size % CUSASS_WORD_BYTES && cubin->arch.sm >= FIRST_WIDE_SM)
    return "a section of code is no multiple of 16 bytes";
  if (section->size + name_size > *unclaimed)
    return "sections of code overlap";
  *unclaimed -= (size_t)section->size + name_size;
  struct cubin_kernel kernel = {.summary = {.name = name, .code = section_bytes(cubin, index)},
                                .symbol = section->info & ((1U << SECTION_REGISTERS_SHIFT) - 1),
                                .text = index};
  kernel.summary.resources.registers = section->info >> SECTION_REGISTERS_SHIFT;
  if (cubin->abi == 7)
    kernel.summary.resources.barriers =
        section->flags >> SECTION_BARRIERS_SHIFT & SECTION_BARRIERS_MASK;
  cubin->kernel_of_section[index] = (uint32_t)cubin->kernels.count + 1;
  return APPEND(cubin->kernels, kernel) ? NULL : out_of_memory;
}

/* Only the compiler's options tell a family's cubin from a plain one. */
static bool names_family(const cusass_cubin *cubin, cusass_span note) {
  enum { FIRST_NOTE_BYTES = 512 };
  cusass_arch_text family = cusass_arch_name((cusass_arch){cubin->arch.sm, 'f'});
  size_t length = strlen(family.text);
  for (size_t at = 0; at < FIRST_NOTE_BYTES && at + length <= note.size; at++)
    if (note.data[at] == 's' && !memcmp(note.data + at, family.text, length))
      return true;
  return false;
}

static void read_common_section(cusass_cubin *cubin, uint32_t index) {
  enum { COMPAT_SPECIFIC = 9 };
  const struct cubin_section *section = &cubin->sections[index];
  cusass_span bytes = section_bytes(cubin, index);
  if (section->type == SECTION_TYPE_SYMBOLS) {
    cubin->symbol_table = index;
  } else if (section->type == SECTION_TYPE_SYMBOL_SECTIONS) {
    cubin->symbol_sections = index;
  } else if (section->type == SECTION_TYPE_CALL_GRAPH) {
    cubin->call_graph = index;
  } else if (section->type == SECTION_TYPE_COMPAT) {
    for (struct info_entry entry; next_info_entry(&bytes, &entry);)
      if (entry.id == COMPAT_SPECIFIC && span_number(entry.value, 0, 1))
        cubin->arch.variant = 'a';
  } else if (section->type == SECTION_TYPE_NOTE) {
    if (!cubin->arch.variant && cubin->target->family->reserved_shared_start &&
        names_family(cubin, bytes))
      cubin->arch.variant = 'f';
  } else if (!strcmp(section->name, ".nv.constant3") || !strcmp(section->name, ".nv.constant4")) {
    cubin->bank_sizes[section->name[strlen(".nv.constant")] - '3'] = (uint32_t)bytes.size;
  } else if (!strcmp(section->name, ".debug_info") || !strcmp(section->name, ".debug_loc") ||
             !strcmp(section->name, ".nv_debug_info_reg_sass")) {
    cubin->has_variable_locations |= bytes.size != 0;
  }
}

/* The member of a kernel that holds a section of this kind, or NULL. */
static uint32_t *member_for_section(struct cubin_kernel *kernel,
                                    const struct cubin_section *section) {
  if (section->type == SECTION_TYPE_INFO)
    return &kernel->info;
  if (section->type == SECTION_TYPE_REL || section->type == SECTION_TYPE_RELA)
    return section->type == SECTION_TYPE_REL ? &kernel->rel : &kernel->rela;
  if (starts_with(section->name, ".nv.constant0."))
    return &kernel->parameters;
  if (starts_with(section->name, ".nv.constant2."))
    return &kernel->constants;
  return starts_with(section->name, ".nv.shared.") ? &kernel->shared : NULL;
}

static const char *sort_sections(cusass_cubin *cubin) {
  size_t unclaimed = cubin->bytes.size;
  const char *fault = NULL;
  for (uint32_t i = 1; !fault && i < cubin->section_count; i++)
    if (cubin->sections[i].type == SECTION_TYPE_DATA && cubin->sections[i].flags & SECTION_CODE)
      fault = add_kernel(cubin, i, &unclaimed);
  unclaimed = cubin->bytes.size;
  for (uint32_t i = 1; !fault && i < cubin->section_count; i++) {
    const struct cubin_section *section = &cubin->sections[i];
    cubin->has_mercury |= (section->flags & SECTION_MERCURY) != 0;
    if (section->flags & SECTION_MERCURY || cubin->kernel_of_section[i])
      continue;
    if (section_bytes(cubin, i).size > unclaimed)
      return "sections overlap";
    unclaimed -= section_bytes(cubin, i).size;
    struct cubin_kernel *owner = kernel_in_section(cubin, section->info);
    uint32_t *member = owner ? member_for_section(owner, section) : NULL;
    if (member && *member)
      owner->has_extra_sections = true;
    else if (member)
      *member = i;
    else
      read_common_section(cubin, i);
  }
  return fault;
}

/* ---- Symbols -------------------------------------------------------------------------------- */

/* The kernel in which the symbol names an embedded function, or NULL. */
static struct cubin_kernel *owner_of_function(const cusass_cubin *cubin, uint32_t index) {
  struct cubin_symbol symbol = symbol_at(cubin, index);
  struct cubin_kernel *kernel = kernel_in_section(cubin, symbol.section);
  return kernel && (symbol.info & SYMBOL_TYPE_MASK) == SYMBOL_FUNCTION && symbol.value &&
                 symbol.value < kernel->summary.code.size && !(symbol.value % CUSASS_WORD_BYTES) &&
                 *symbol_name(cubin, index)
             ? kernel
             : NULL;
}

static int compare_constants(const void *left, const void *right) {
  const cusass_constant *a = left;
  const cusass_constant *b = right;
  return a->offset != b->offset ? (a->offset < b->offset ? -1 : 1) : strcmp(a->name, b->name);
}

static bool add_constant(cusass_cubin *cubin, uint32_t index) {
  struct cubin_symbol symbol = symbol_at(cubin, index);
  cusass_span bytes = span_part(section_bytes(cubin, symbol.section), symbol.value, symbol.size);
  return !bytes.size || strcmp(cubin->sections[symbol.section].name, ".nv.constant3") != 0 ||
         !*symbol_name(cubin, index) || (symbol.info & SYMBOL_TYPE_MASK) == SYMBOL_SECTION ||
         APPEND(cubin->constants,
                (cusass_constant){symbol_name(cubin, index), (uint32_t)symbol.value, bytes});
}

static const char *read_symbols(cusass_cubin *cubin) {
  cubin->symbols = section_bytes(cubin, cubin->symbol_table);
  cubin->symbol_names = string_table(cubin, cubin->sections[cubin->symbol_table].link);
  uint32_t total = 0;
  for (uint32_t i = 1; i < symbol_count(cubin); i++) {
    struct cubin_kernel *owner = owner_of_function(cubin, i);
    if (owner)
      owner->function_count++;
    else if (cubin->bank_sizes[0] && !add_constant(cubin, i))
      return out_of_memory;
  }
  for (size_t i = 0; i < cubin->kernels.count; i++) {
    struct cubin_kernel *kernel = &cubin->kernels.items[i];
    struct cubin_symbol own = symbol_at(cubin, kernel->symbol);
    kernel->symbol = own.section == kernel->text ? kernel->symbol : 0;
    kernel->summary.is_entry = kernel->symbol && own.other & SYMBOL_IS_ENTRY;
    kernel->first_function = total;
    total += kernel->function_count;
    kernel->function_count = 0;
  }
  if (!(cubin->functions = malloc((total + 1) * sizeof *cubin->functions)))
    return out_of_memory;
  for (uint32_t i = 1; total && i < symbol_count(cubin); i++) {
    struct cubin_kernel *owner = owner_of_function(cubin, i);
    if (owner)
      cubin->functions[owner->first_function + owner->function_count++] = i;
  }
  if (cubin->constants.count)
    qsort(cubin->constants.items, cubin->constants.count, sizeof(cusass_constant),
          compare_constants);
  return NULL;
}

/* ---- Resources ------------------------------------------------------------------------------ */

/* Its entries are a symbol and a number. */
static void read_common_info(cusass_cubin *cubin, cusass_span rest) {
  for (struct info_entry entry; next_info_entry(&rest, &entry);) {
    unsigned source = kind_of_attribute(entry.id)->source;
    if (source != SOURCE_WRITER && source != SOURCE_ATTRIBUTES && entry.format == INFO_CELLS)
      cubin->unknown_attribute = 0x100 + entry.id;
    uint32_t symbol = info_cell(entry.value, 0);
    uint32_t value = info_cell(entry.value, 1);
    struct cubin_kernel *kernel = kernel_in_section(cubin, symbol_at(cubin, symbol).section);
    if (!kernel || kernel->symbol != symbol)
      continue;
    if (entry.id == ATTRIBUTE_REGCOUNT) {
      kernel->summary.resources.registers = value;
    } else if (entry.id == ATTRIBUTE_MIN_STACK_SIZE) {
      kernel->summary.total_stack = value;
    } else if (entry.id == ATTRIBUTE_FRAME_SIZE) {
      kernel->summary.resources.stack = value;
      kernel->has_frame_size = true;
    }
  }
}

static void read_own_resources(const cusass_cubin *cubin, struct cubin_kernel *kernel) {
  cusass_kernel_summary *summary = &kernel->summary;
  cusass_resources *resources = &summary->resources;
  cusass_span rest = section_bytes(cubin, kernel->info);
  for (struct info_entry entry; next_info_entry(&rest, &entry);) {
    uint32_t half = (uint32_t)span_number(entry.value, 0, entry.format == INFO_BYTE ? 1 : 2);
    uint32_t *sizes = entry.id == ATTRIBUTE_MAX_THREADS       ? resources->max_threads
                      : entry.id == ATTRIBUTE_REQNTID         ? resources->required_threads
                      : entry.id == ATTRIBUTE_CTA_PER_CLUSTER ? resources->cluster
                                                              : NULL;
    for (unsigned i = 0; sizes && i < 3; i++)
      sizes[i] = info_cell(entry.value, i);
    if (entry.id == ATTRIBUTE_KPARAM_INFO || entry.id == ATTRIBUTE_KPARAM_INFO_V2)
      summary->parameter_count++;
    else if (entry.id == ATTRIBUTE_CBANK_PARAM_SIZE)
      summary->parameter_bytes = half;
    else if (entry.id == ATTRIBUTE_NUM_BARRIERS)
      resources->barriers = half;
    else if (entry.id == ATTRIBUTE_MAXREG_COUNT)
      resources->max_registers = half == MOST_REGISTERS ? 0 : half;
  }
  if (summary->total_stack && summary->total_stack != UNKNOWN_SIZE)
    resources->stack = summary->total_stack;
  summary->total_shared = (uint32_t)cubin->sections[kernel->shared].size;
  /* Until it is linked, a kernel's shared memory does not include the reserve. */
  uint32_t reserve = cubin->is_relocatable ? 0 : cubin->target->family->shared_reserve;
  resources->shared = summary->total_shared - (summary->total_shared >= reserve ? reserve : 0);
  resources->dynamic_shared =
      kernel->shared && !resources->shared && summary->total_shared >= reserve;
}

static const char *read_kernels(cusass_cubin *cubin) {
  for (size_t i = 1; i < cubin->section_count; i++)
    if (is_common_info(cubin, i))
      read_common_info(cubin, section_bytes(cubin, i));
  for (size_t i = cubin->kernels.count; i-- > 0;) {
    struct cubin_kernel *kernel = &cubin->kernels.items[i];
    uint32_t *first = names_add_lasting(&cubin->kernels_by_name, kernel->summary.name);
    if (!first)
      return out_of_memory;
    kernel->namesake = *first;
    *first = (uint32_t)i + 1;
    read_own_resources(cubin, kernel);
  }
  return NULL;
}

/* ---- The interface -------------------------------------------------------------------------- */

cusass_cubin *cusass_cubin_open(cusass_span bytes, const char *file,
                                const cusass_set *(*find_set)(const char *name),
                                cusass_report *report) {
  static const char *(*const steps[])(cusass_cubin *) = {read_header, read_section_table,
                                                         sort_sections, read_symbols, read_kernels};
  cusass_cubin *cubin = calloc(1, sizeof *cubin);
  const char *fault = !cubin || (file && !(cubin->file = strdup(file))) ? out_of_memory : NULL;
  if (cubin)
    cubin->bytes = bytes;
  for (size_t i = 0; !fault && i < COUNT_OF(steps); i++)
    fault = steps[i](cubin);
  if (fault) {
    (void)REPORT_ERROR(report, whole_file(file), "%s", fault);
    cusass_cubin_close(cubin);
    return NULL;
  }
  if (find_set && cubin->arch.sm >= FIRST_WIDE_SM)
    cubin->set = find_set(cusass_arch_name((cusass_arch){cubin->arch.sm, 0}).text);
  return cubin;
}

void cusass_cubin_close(cusass_cubin *cubin) {
  if (!cubin)
    return;
  for (size_t i = 0; i < cubin->kernels.count; i++)
    free_replacement(cubin->kernels.items[i].replacement);
  free(cubin->file);
  free(cubin->sections);
  free(cubin->kernel_of_section);
  free(cubin->kernels.items);
  names_free(&cubin->kernels_by_name);
  free(cubin->functions);
  free(cubin->constants.items);
  free(cubin);
}

cusass_arch cusass_cubin_arch(const cusass_cubin *cubin) {
  return cubin->arch;
}

const cusass_set *cusass_cubin_set(const cusass_cubin *cubin) {
  return cubin->set;
}

cusass_span cusass_cubin_bytes(const cusass_cubin *cubin) {
  return cubin->bytes;
}

size_t cusass_cubin_kernel_count(const cusass_cubin *cubin) {
  return cubin->kernels.count;
}

const cusass_kernel_summary *cusass_cubin_summary(const cusass_cubin *cubin, size_t index) {
  return index < cubin->kernels.count ? &cubin->kernels.items[index].summary : NULL;
}

size_t cusass_cubin_section(const cusass_cubin *cubin, size_t index) {
  return index < cubin->kernels.count ? cubin->kernels.items[index].text : 0;
}

const char *cusass_cubin_function(const cusass_cubin *cubin, size_t index, size_t nth) {
  if (index >= cubin->kernels.count || nth >= cubin->kernels.items[index].function_count)
    return NULL;
  return symbol_name(cubin, cubin->functions[cubin->kernels.items[index].first_function + nth]);
}

const cusass_constant *cusass_cubin_constants(const cusass_cubin *cubin, size_t *count) {
  *count = cubin->constants.count;
  return cubin->constants.items;
}

size_t cusass_cubin_find(const cusass_cubin *cubin, const char *name) {
  return (size_t)names_find(&cubin->kernels_by_name, 0, name_of_string(name)) - 1;
}

size_t cusass_cubin_namesake(const cusass_cubin *cubin, size_t index) {
  return index < cubin->kernels.count ? (size_t)cubin->kernels.items[index].namesake - 1
                                      : CUSASS_NOT_FOUND;
}
