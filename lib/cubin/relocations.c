#include "relocations.h"

#include "lib/base/buffer.h"
#include "lib/kernel/calls.h"

#include <inttypes.h>
#include <stdlib.h>

/* R_CUDA_ABS32_32, _ABS32_LO_32 and _ABS32_HI_32, by cusass_address_part. */
static const uint16_t immediate_types[] = {0x37, 0x38, 0x39};

size_t relocation_size(bool has_addend) {
  return has_addend ? 24 : 16;
}

size_t relocation_count(const struct cubin_section *table) {
  return table->data ? (size_t)table->size / relocation_size(table->type == SECTION_TYPE_RELA) : 0;
}

struct relocation relocation_at(const struct cubin_section *table, size_t index) {
  bool has_addend = table->type == SECTION_TYPE_RELA;
  const unsigned char *at = table->data + index * relocation_size(has_addend);
  uint64_t info = cusass_load_half(at + 8);
  return (struct relocation){cusass_load_half(at), (uint32_t)info, (uint32_t)(info >> 32),
                             has_addend ? (int64_t)cusass_load_half(at + 16) : 0};
}

void store_relocation(void *at, struct relocation relocation, bool has_addend) {
  unsigned char *bytes = at;
  cusass_store_half(bytes, relocation.offset);
  cusass_store_half(bytes + 8, relocation.type | (uint64_t)relocation.symbol << 32);
  if (has_addend)
    cusass_store_half(bytes + 16, (uint64_t)relocation.addend);
}

/* The type that puts that part of an address into the operand, which must hold zero; or 0. */
static unsigned usual_type(const cusass_cubin *cubin, cusass_word word, unsigned operand,
                           unsigned part) {
  const cusass_form *form;
  const cusass_facts *facts = facts_of_word(cubin->set, word, &form);
  int64_t value = 0;
  if (!form || part >= COUNT_OF(immediate_types) ||
      !cusass_get_value(form, word, operand, &value) || value)
    return 0;
  if (facts->is_absolute && !facts->is_indirect && facts->target_operand == (int)operand)
    return part == CUSASS_ADDRESS_WHOLE ? cubin->target->family->call_relocation : 0;
  cusass_word bits = cusass_form_bits(form, CUSASS_AT_OPERAND + operand);
  return bits.lo == ~(uint64_t)UINT32_MAX && !bits.hi ? immediate_types[part] : 0;
}

/* ---- Reading -------------------------------------------------------------------------------- */

static void name_operand(const cusass_cubin *cubin, cusass_word word,
                         cusass_annotation *annotation) {
  const cusass_form *form = cusass_classify(cubin->set, word);
  unsigned part = annotation->type == immediate_types[CUSASS_ADDRESS_LOW]    ? CUSASS_ADDRESS_LOW
                  : annotation->type == immediate_types[CUSASS_ADDRESS_HIGH] ? CUSASS_ADDRESS_HIGH
                                                                             : CUSASS_ADDRESS_WHOLE;
  for (unsigned i = 0; form && annotation->symbol && i < cusass_form_operand_count(form); i++) {
    if (usual_type(cubin, word, i, part) == annotation->type) {
      annotation->type = 0;
      annotation->operand = (uint8_t)i;
      annotation->part = (uint8_t)part;
      return;
    }
  }
}

/* An addend to the kernel's own symbol is a place in it, usually a return address. */
static void name_own_place(struct reading *reading, struct relocation relocation,
                           cusass_annotation *annotation) {
  cusass_kernel *kernel = reading->kernel;
  uint64_t offset = (uint64_t)relocation.addend;
  size_t place = (size_t)(offset / CUSASS_WORD_BYTES);
  if (relocation.symbol != reading->source->symbol || offset % CUSASS_WORD_BYTES ||
      offset >= reading->source->summary.code.size) {
    pin_kernel(reading, "the relocation at 0x%" PRIx64 " names an offset that cannot be resolved",
               relocation.offset);
    return;
  }
  annotation->addend = 0;
  if (!follows_call(kernel, place)) {
    annotation->label = cusass_kernel_label_at(kernel, place);
  } else {
    /* Both halves of the address share a label. */
    for (size_t i = kernel->labels.count; i-- > 0 && i + 8 >= kernel->labels.count;)
      if (kernel->labels.items[i].index == place && kernel->labels.items[i].anchor)
        annotation->label = (cusass_label)i;
    if (!annotation->label)
      annotation->label = add_anchored_label(kernel, place, CUSASS_ANCHOR_PREVIOUS);
  }
  reading->failed |= !annotation->label;
}

static bool fits_model(const struct reading *reading, struct relocation relocation) {
  return !(relocation.offset % CUSASS_WORD_BYTES) &&
         relocation.offset < reading->source->summary.code.size && relocation.type &&
         relocation.type <= UINT16_MAX;
}

static void read_relocation(struct reading *reading, struct relocation relocation,
                            bool has_addend) {
  const cusass_cubin *cubin = reading->cubin;
  if (!fits_model(reading, relocation)) {
    pin_kernel(reading, "the relocation at 0x%" PRIx64 " fills in no instruction",
               relocation.offset);
    return;
  }
  size_t index = (size_t)(relocation.offset / CUSASS_WORD_BYTES);
  const char *name = symbol_name(cubin, relocation.symbol);
  cusass_annotation annotation = {.kind = CUSASS_ANNOTATION_RELOCATION,
                                  .type = (uint16_t)relocation.type,
                                  .symbol = *name ? name : NULL,
                                  .addend = relocation.addend};
  name_operand(cubin, reading->kernel->statements.items[index].word, &annotation);
  if (relocation.symbol && symbol_at(cubin, relocation.symbol).section == reading->source->text) {
    if (relocation.addend)
      name_own_place(reading, relocation, &annotation);
    else if (!has_addend && annotation.type)
      pin_kernel(reading, "the word at 0x%" PRIx64 " may hold an offset for its relocation",
                 relocation.offset);
  }
  reading->failed |= !cusass_kernel_annotate(reading->kernel, index, annotation);
}

void read_relocations(struct reading *reading) {
  for (unsigned has_addend = 0; has_addend < 2; has_addend++) {
    const struct cubin_section *table =
        &reading->cubin->sections[has_addend ? reading->source->rela : reading->source->rel];
    for (size_t i = 0; i < relocation_count(table) && can_read_on(reading); i++)
      read_relocation(reading, relocation_at(table, i), has_addend);
  }
}

/* ---- Writing -------------------------------------------------------------------------------- */

/* The original's relocations keep their places in their tables, and new ones follow them. */
struct table_entry {
  struct relocation relocation;
  bool has_addend, is_kept;
  uint32_t next; /* 1 + the index of the next at the same instruction of the original, or 0 */
};

struct relocation_writer {
  const struct reading *original;
  const cusass_kernel *kernel;
  cusass_report *report;
  ARRAY(struct table_entry) entries;
  size_t old_count;
  uint32_t *first;      /* by index in the original, like `next` */
  struct names symbols; /* those that a new relocation may name; built when first needed */
};

static bool collect_old_entries(struct relocation_writer *writer) {
  const struct reading *original = writer->original;
  writer->first = calloc(original->kernel->statements.count + 1, sizeof *writer->first);
  if (!writer->first)
    return false;
  for (unsigned has_addend = 0; has_addend < 2; has_addend++) {
    const struct cubin_section *table =
        &original->cubin->sections[has_addend ? original->source->rela : original->source->rel];
    for (size_t i = 0; i < relocation_count(table); i++) {
      struct table_entry entry = {relocation_at(table, i), has_addend, false, 0};
      entry.is_kept = !fits_model(original, entry.relocation);
      if (!APPEND(writer->entries, entry))
        return false;
    }
  }
  writer->old_count = writer->entries.count;
  for (size_t i = writer->old_count; i-- > 0;) {
    struct table_entry *entry = &writer->entries.items[i];
    if (entry->is_kept)
      continue;
    uint32_t *first = &writer->first[entry->relocation.offset / CUSASS_WORD_BYTES];
    entry->next = *first;
    *first = (uint32_t)i + 1;
  }
  return true;
}

static bool allow_symbol(struct relocation_writer *writer, uint32_t symbol) {
  uint32_t *value =
      names_add_lasting(&writer->symbols, symbol_name(writer->original->cubin, symbol));
  if (value)
    *value = symbol;
  return value != NULL;
}

/* Any data may be named. A function must be one that the kernel named before, because the call
 * graph and the callers' resources rest on that. Of namesakes, the one in use wins. */
static bool collect_symbols(struct relocation_writer *writer) {
  const cusass_cubin *cubin = writer->original->cubin;
  bool done = true;
  for (uint32_t i = 1; done && i < symbol_count(cubin); i++)
    if ((symbol_at(cubin, i).info & SYMBOL_TYPE_MASK) != SYMBOL_FUNCTION)
      done = allow_symbol(writer, i);
  for (size_t i = 0; done && i < writer->old_count; i++)
    done = allow_symbol(writer, writer->entries.items[i].relocation.symbol);
  return done && allow_symbol(writer, writer->original->source->symbol);
}

static struct table_entry *find_old_entry(const struct relocation_writer *writer, uint32_t origin,
                                          unsigned type, const char *name) {
  for (uint32_t at = origin && writer->entries.items ? writer->first[origin - 1] : 0; at;) {
    struct table_entry *entry = &writer->entries.items[at - 1];
    if (!entry->is_kept && entry->relocation.type == type &&
        !strcmp(symbol_name(writer->original->cubin, entry->relocation.symbol), name))
      return entry;
    at = entry->next;
  }
  return NULL;
}

static struct table_entry *add_entry(struct relocation_writer *writer, size_t index, unsigned type,
                                     const char *name) {
  const struct reading *original = writer->original;
  struct table_entry entry = {.relocation = {.type = type},
                              .has_addend = original->source->rela || !original->source->rel};
  if (*name && !writer->symbols.entries.count && !collect_symbols(writer)) {
    report_no_memory(writer->report);
    return NULL;
  }
  if (*name && !(entry.relocation.symbol = names_find(&writer->symbols, 0, name_of_string(name)))) {
    (void)KERNEL_ERROR(
        writer->report, writer->kernel, index,
        "%s is neither data of the cubin nor a function that this kernel used before", name);
    return NULL;
  }
  if (APPEND(writer->entries, entry))
    return &writer->entries.items[writer->entries.count - 1];
  report_no_memory(writer->report);
  return NULL;
}

static bool write_relocation(struct relocation_writer *writer, size_t index,
                             const cusass_annotation *annotation) {
  const struct reading *original = writer->original;
  const cusass_kernel *kernel = writer->kernel;
  const cusass_statement *statement = &kernel->statements.items[index];
  const char *own_name = symbol_name(original->cubin, original->source->symbol);
  const char *name = annotation->symbol ? annotation->symbol : annotation->label ? own_name : "";
  unsigned type = annotation->type ? annotation->type
                                   : usual_type(original->cubin, statement->word,
                                                annotation->operand, annotation->part);
  if (!type)
    return KERNEL_ERROR(writer->report, kernel, index,
                        "no known relocation can put %s into this operand of %s", name,
                        mnemonic_at(kernel, index));
  if (annotation->label && strcmp(name, own_name) != 0)
    return KERNEL_ERROR(writer->report, kernel, index,
                        "a label's offset can be added only to the kernel's own symbol, not to %s",
                        name);
  struct table_entry *entry = find_old_entry(writer, statement->origin, type, name);
  if (entry && annotation->type &&
      !have_same_numbers(kernel->set, statement->word,
                         original->kernel->statements.items[statement->origin - 1].word))
    return KERNEL_ERROR(writer->report, kernel, index,
                        "a relocation fills in a number of this %s, so its form and numbers cannot "
                        "change",
                        mnemonic_at(kernel, index));
  if (!entry && !(entry = add_entry(writer, index, type, name)))
    return false;
  entry->relocation.offset = offset_of_index(index);
  entry->relocation.addend =
      (int64_t)((uint64_t)annotation->addend + offset_of_label(kernel, annotation->label));
  entry->has_addend |= entry->relocation.addend != 0;
  entry->is_kept = true;
  return true;
}

bool write_relocations(const struct reading *original, const cusass_kernel *kernel,
                       cusass_buffer *rel, cusass_buffer *rela, cusass_report *report) {
  struct relocation_writer writer = {.original = original, .kernel = kernel, .report = report};
  bool done = collect_old_entries(&writer) || report_no_memory(report);
  for (size_t i = 0; done && i < kernel->statements.count; i++) {
    CUSASS_EACH_ANNOTATION(annotation, kernel, &kernel->statements.items[i]) {
      if (annotation->kind == CUSASS_ANNOTATION_RELOCATION)
        done = done && write_relocation(&writer, i, annotation);
    }
  }
  for (size_t i = 0; done && i < writer.entries.count; i++) {
    const struct table_entry *entry = &writer.entries.items[i];
    unsigned char bytes[24];
    store_relocation(bytes, entry->relocation, entry->has_addend);
    if (entry->is_kept)
      buffer_add(entry->has_addend ? rela : rel, bytes, relocation_size(entry->has_addend));
  }
  free(writer.entries.items);
  free(writer.first);
  names_free(&writer.symbols);
  return done;
}
