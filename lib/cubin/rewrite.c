/* Writing a cubin with replaced kernels: their sections, and the tables that all kernels share. */
#include "rewrite.h"

#include "attributes.h"
#include "jump_tables.h"
#include "lib/base/buffer.h"
#include "lib/base/span.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ADDED_SECTIONS_PER_KERNEL = 3 };

cusass_buffer *own_section_bytes(struct rewrite *rewrite, uint32_t section) {
  cusass_buffer *copy = &rewrite->copies[section];
  const struct cubin_section *now = &rewrite->image.sections[section];
  if (!copy->data)
    buffer_add(copy, now->data, now->data ? (size_t)now->size : 0);
  rewrite->failed |= copy->failed;
  return copy;
}

const struct cubin_kernel *remapped_kernel_of(const cusass_cubin *cubin, uint32_t symbol) {
  const struct cubin_kernel *kernel = kernel_in_section(cubin, symbol_at(cubin, symbol).section);
  return kernel && kernel->replacement && kernel->replacement->remaps ? kernel : NULL;
}

uint64_t read_leb128(cusass_span bytes, uint64_t *at, bool is_signed) {
  uint64_t number = 0;
  for (unsigned shift = 0;; shift += shift < 64 ? 7 : 0) {
    uint64_t byte = span_number(bytes, (*at)++, 1);
    number |= shift < 64 ? (byte & 0x7f) << shift : 0;
    if (byte < 0x80)
      return is_signed && byte & 0x40 && shift < 57 ? number | UINT64_MAX << (shift + 7) : number;
  }
}

/* ---- References to code --------------------------------------------------------------------- */

struct code_reference code_reference_at(const cusass_cubin *cubin, uint32_t table, uint32_t index) {
  const struct cubin_section *section = &cubin->sections[table];
  struct code_reference reference = {table, index, relocation_at(section, index), NULL, 0};
  reference.kernel = remapped_kernel_of(cubin, reference.relocation.symbol);
  reference.offset =
      symbol_at(cubin, reference.relocation.symbol).value +
      (section->type == SECTION_TYPE_RELA
           ? (uint64_t)reference.relocation.addend
           : span_number(section_bytes(cubin, section->info), reference.relocation.offset, 8));
  return reference;
}

/* With an addend in the table, ptxas still repeats it in the field. */
void move_code_reference(struct rewrite *rewrite, const struct code_reference *reference,
                         char *field) {
  bool has_addend = rewrite->cubin->sections[reference->table].type == SECTION_TYPE_RELA;
  uint64_t addend = moved_start(&reference->kernel->replacement->moves, reference->offset) -
                    rewrite->symbols.items[reference->relocation.symbol].value;
  if (!has_addend ||
      cusass_load_half((unsigned char *)field) == (uint64_t)reference->relocation.addend)
    store_number(field, addend, 8);
  cusass_buffer *table = has_addend ? own_section_bytes(rewrite, reference->table) : NULL;
  if (table && !table->failed)
    store_number(table->data + reference->index * relocation_size(true) + 16, addend, 8);
}

/* Outside debugging data and the kernel's own code, only a function's start can be named. */
static bool check_foreign_references(const struct rewrite *rewrite, uint32_t table) {
  const cusass_cubin *cubin = rewrite->cubin;
  const struct cubin_section *section = &cubin->sections[table];
  for (uint32_t i = 0; i < relocation_count(section); i++) {
    struct code_reference reference = code_reference_at(cubin, table, i);
    struct cubin_symbol symbol = symbol_at(cubin, reference.relocation.symbol);
    if (!reference.kernel || reference.kernel->text == section->info)
      continue;
    /* In code, the field is an instruction; in data, it may have 32 bits. */
    if (section->type == SECTION_TYPE_REL)
      reference.offset =
          kernel_in_section(cubin, section->info) ? symbol.value : (uint32_t)reference.offset;
    const struct moves *moves = &reference.kernel->replacement->moves;
    bool names_start = reference.offset == symbol.value &&
                       (!symbol.value || (symbol.info & SYMBOL_TYPE_MASK) == SYMBOL_FUNCTION);
    if (!names_start && reference.kernel->replacement->is_changed &&
        (moved_offset(moves, reference.offset) != reference.offset ||
         moved_offset(moves, reference.offset + CUSASS_WORD_BYTES) !=
             reference.offset + CUSASS_WORD_BYTES))
      return REPORT_ERROR(rewrite->report, cubin_location(cubin, reference.kernel),
                          "the code at 0x%" PRIx64 " cannot move, because a relocation outside "
                          "the kernel names that offset",
                          reference.offset);
  }
  return true;
}

static bool is_line_table(const struct cubin_section *section) {
  return !strcmp(section->name, ".debug_line") || !strcmp(section->name, ".nv_debug_line_sass");
}

static bool rewrite_references(struct rewrite *rewrite) {
  const cusass_cubin *cubin = rewrite->cubin;
  bool done = true;
  unsigned line_tables = 0;
  for (uint32_t i = 1; done && i < cubin->section_count; i++) {
    const struct cubin_section *section = &cubin->sections[i];
    bool is_table = section->type == SECTION_TYPE_REL || section->type == SECTION_TYPE_RELA;
    if (section->flags & SECTION_MERCURY)
      continue;
    if (is_line_table(section))
      done = ++line_tables <= 2 ? rewrite_line_tables(rewrite, i)
                                : REPORT_ERROR(rewrite->report, cubin_location(cubin, NULL),
                                               "the cubin has too many sections of line tables");
    if (!is_table || section->info >= cubin->section_count)
      continue;
    const char *filled = cubin->sections[section->info].name;
    if (!strcmp(filled, ".debug_frame"))
      done = rewrite_frames(rewrite, i);
    else if (strncmp(filled, ".debug_", strlen(".debug_")) != 0 &&
             strncmp(filled, ".nv_debug_", strlen(".nv_debug_")) != 0)
      done = check_foreign_references(rewrite, i);
  }
  return done;
}

/* ---- Symbols and resources ------------------------------------------------------------------ */

static bool move_symbols(struct rewrite *rewrite) {
  const cusass_cubin *cubin = rewrite->cubin;

  for (uint32_t i = 0; i < symbol_count(cubin); i++) {
    struct cubin_symbol symbol = symbol_at(cubin, i);
    const struct cubin_kernel *kernel = remapped_kernel_of(cubin, i);
    if (kernel) {
      const struct moves *moves = &kernel->replacement->moves;
      uint64_t start = moved_start(moves, symbol.value);
      symbol.size =
          symbol.size ? moved_end(moves, symbol.value, symbol.value + symbol.size) - start : 0;
      symbol.value = start;
    }
    if (!APPEND(rewrite->symbols, symbol))
      return false;
  }
  return true;
}

/* It is local, and follows the global ones, as some do in ptxas's own tables. */
static void add_symbol(struct rewrite *rewrite, const char *prefix, const char *name,
                       struct cubin_symbol symbol) {
  struct cubin_section *table = &rewrite->image.sections[rewrite->cubin->symbol_table];
  if (!rewrite->cubin->symbol_names.size)
    return;
  cusass_buffer *names = own_section_bytes(rewrite, table->link);
  symbol.name_offset = (uint32_t)names->size;
  buffer_print(names, "%s%s%c", prefix, name, '\0');
  rewrite->failed |= !APPEND(rewrite->symbols, symbol);
  table->info = (uint32_t)rewrite->symbols.count;
}

static void rewrite_common_info(struct rewrite *rewrite, uint32_t section) {
  const cusass_cubin *cubin = rewrite->cubin;
  cusass_span whole = section_bytes(cubin, section);
  cusass_span rest = whole;
  cusass_buffer *copy = own_section_bytes(rewrite, section);
  for (struct info_entry entry; !copy->failed && next_info_entry(&rest, &entry);) {
    uint32_t symbol = info_cell(entry.value, 0);
    int64_t value = info_cell(entry.value, 1);
    const struct cubin_kernel *kernel = kernel_in_section(cubin, symbol_at(cubin, symbol).section);
    if (entry.value.size != 2 * INFO_CELL_BYTES || !kernel || kernel->symbol != symbol ||
        !kernel->replacement)
      continue;
    const cusass_resources *now = &kernel->replacement->resources;
    if (entry.id == ATTRIBUTE_REGCOUNT)
      value = now->registers;
    else if ((entry.id == ATTRIBUTE_FRAME_SIZE || entry.id == ATTRIBUTE_MIN_STACK_SIZE) &&
             value != UNKNOWN_SIZE)
      value += (int64_t)now->stack - kernel->summary.resources.stack;
    store_number(copy->data + (entry.value.data - whole.data) + INFO_CELL_BYTES,
                 value > 0 ? (uint64_t)value : 0, INFO_CELL_BYTES);
  }
}

/* ---- A kernel's own sections ---------------------------------------------------------------- */

static uint32_t add_section(struct rewrite *rewrite, const struct cubin_kernel *kernel,
                            const char *prefix, struct cubin_section section) {
  cusass_buffer *names = own_section_bytes(rewrite, rewrite->cubin->section_names);
  uint32_t index = (uint32_t)rewrite->image.section_count++;
  section.name_offset = (uint32_t)names->size;
  section.name = prefix;
  section.flags |= SECTION_INFO_LINK;
  section.info = kernel->text;
  buffer_print(names, "%s%s%c", prefix, kernel->summary.name, '\0');
  rewrite->image.sections[index] = section;
  if (section.flags & SECTION_ALLOC)
    add_symbol(rewrite, prefix, kernel->summary.name,
               (struct cubin_symbol){.info = SYMBOL_SECTION, .section = index});
  return index;
}

static void set_section_bytes(struct rewrite *rewrite, uint32_t index, const cusass_buffer *bytes) {
  if (index) {
    rewrite->image.sections[index].data = (const unsigned char *)bytes->data;
    rewrite->image.sections[index].size = bytes->size;
  }
}

static void apply_replacement(struct rewrite *rewrite, const struct cubin_kernel *kernel) {
  const cusass_cubin *cubin = rewrite->cubin;
  const struct replacement *replacement = kernel->replacement;
  const cusass_resources *now = &replacement->resources;
  const cusass_resources *old = &kernel->summary.resources;
  uint32_t rela = kernel->rela;
  uint32_t constants = kernel->constants;
  uint32_t shared = kernel->shared;
  if (!rela && replacement->rela.size)
    rela = add_section(rewrite, kernel, ".rela.text.",
                       (struct cubin_section){.type = SECTION_TYPE_RELA,
                                              .link = cubin->symbol_table,
                                              .alignment = 8,
                                              .entry_size = relocation_size(true)});
  if (!constants && replacement->constants.size)
    constants = add_section(
        rewrite, kernel, ".nv.constant2.",
        (struct cubin_section){.type = SECTION_TYPE_DATA, .flags = SECTION_ALLOC, .alignment = 16});
  bool resizes_shared =
      now->shared != old->shared ||
      (!shared && now->dynamic_shared && kernel->summary.is_entry && !cubin->is_relocatable);
  if (!shared && resizes_shared)
    shared = add_section(rewrite, kernel, ".nv.shared.",
                         (struct cubin_section){.type = SECTION_TYPE_NOBITS,
                                                .flags = SECTION_ALLOC | SECTION_WRITE,
                                                .alignment = 16});
  if (resizes_shared) {
    rewrite->image.sections[shared].size =
        (uint64_t)cubin->target->family->shared_reserve + now->shared;
    rewrite->image.sections[shared].data = NULL;
  }
  set_section_bytes(rewrite, kernel->text, &replacement->code);
  set_section_bytes(rewrite, kernel->info, &replacement->info);
  set_section_bytes(rewrite, kernel->rel, &replacement->rel);
  set_section_bytes(rewrite, rela, &replacement->rela);
  set_section_bytes(rewrite, constants, &replacement->constants);

  struct cubin_section *text = &rewrite->image.sections[kernel->text];
  if (text->info >> SECTION_REGISTERS_SHIFT && now->registers != old->registers)
    text->info = (text->info & ((1U << SECTION_REGISTERS_SHIFT) - 1)) |
                 now->registers << SECTION_REGISTERS_SHIFT;
  if (cubin->abi == 7 && now->barriers != old->barriers)
    text->flags = (text->flags & ~((uint64_t)SECTION_BARRIERS_MASK << SECTION_BARRIERS_SHIFT)) |
                  (uint64_t)now->barriers << SECTION_BARRIERS_SHIFT;
  for (size_t i = 0; i < replacement->added_functions.count; i++) {
    const struct added_function *function = &replacement->added_functions.items[i];
    add_symbol(rewrite, "", replacement->names.data + function->name,
               (struct cubin_symbol){0, SYMBOL_FUNCTION, 0, kernel->text,
                                     offset_of_index(function->start),
                                     offset_of_index(function->end - function->start)});
  }
}

static bool rewrite_contents(struct rewrite *rewrite) {
  const cusass_cubin *cubin = rewrite->cubin;
  if (!move_symbols(rewrite))
    return report_no_memory(rewrite->report);
  for (size_t i = 0; i < cubin->kernels.count; i++)
    if (cubin->kernels.items[i].replacement)
      apply_replacement(rewrite, &cubin->kernels.items[i]);
  for (uint32_t i = 1; i < cubin->section_count; i++)
    if (is_common_info(cubin, i))
      rewrite_common_info(rewrite, i);
  return rewrite_tables_in_callers(rewrite) && rewrite_references(rewrite);
}

/* ---- Writing -------------------------------------------------------------------------------- */

/* What could be passed over in reading must be sound if the file is to be laid out anew. */
static bool check_sections_are_whole(const cusass_cubin *cubin, cusass_report *report) {
  for (size_t i = 1; i < cubin->section_count; i++) {
    const struct cubin_section *section = &cubin->sections[i];
    if (section_takes_room(section) && !section->data)
      return REPORT_ERROR(report, cubin_location(cubin, NULL), "section %zu lies outside the cubin",
                          i);
  }
  bool is_sound =
      cubin->sections[cubin->section_names].type == SECTION_TYPE_STRINGS &&
      cubin->symbol_names.size &&
      cubin->sections[cubin->sections[cubin->symbol_table].link].type == SECTION_TYPE_STRINGS;
  return is_sound || REPORT_ERROR(report, cubin_location(cubin, NULL),
                                  "the cubin's tables of names are damaged");
}

bool cusass_cubin_write(const cusass_cubin *cubin, cusass_buffer *out, cusass_report *report) {
  size_t replaced = 0;
  for (size_t i = 0; i < cubin->kernels.count; i++)
    replaced += cubin->kernels.items[i].replacement != NULL;
  if (!replaced) {
    buffer_add(out, cubin->bytes.data, cubin->bytes.size);
    return !out->failed || report_no_memory(report);
  }
  if (!check_sections_are_whole(cubin, report))
    return false;
  size_t room = cubin->section_count + replaced * ADDED_SECTIONS_PER_KERNEL;
  bool removes_mercury = cubin->has_mercury && cusass_cubin_changed(cubin);
  struct rewrite rewrite = {
      .cubin = cubin, .report = report, .copies = calloc(room, sizeof(cusass_buffer))};
  rewrite.image.sections = malloc(room * sizeof *cubin->sections);
  bool done = (rewrite.copies && rewrite.image.sections) || report_no_memory(report);
  if (done) {
    memcpy(rewrite.image.header, cubin->bytes.data, CUBIN_HEADER_BYTES);
    memcpy(rewrite.image.sections, cubin->sections, cubin->section_count * sizeof *cubin->sections);
    rewrite.image.section_count = cubin->section_count;
    done = rewrite_contents(&rewrite) && arrange_sections(&rewrite, removes_mercury) &&
           write_image(&rewrite.image, out, report);
  }
  if (done && removes_mercury)
    REPORT_NOTE(report, cubin_location(cubin, NULL),
                "the cubin has lost its Mercury sections, from which linkers would rebuild the old "
                "code; it now runs on %s only",
                cusass_arch_name((cusass_arch){cubin->arch.sm, 0}).text);
  for (size_t i = 0; rewrite.copies && i < room; i++)
    cusass_buffer_free(&rewrite.copies[i]);
  free(rewrite.copies);
  free(rewrite.image.sections);
  free(rewrite.symbols.items);
  return done;
}
