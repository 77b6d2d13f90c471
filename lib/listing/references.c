/* At a kernel's end, decides what each name in an operand, an annotation or data stands for. */
#include "reader.h"

/* ---- Labels --------------------------------------------------------------------------------- */

uint32_t final_label(const struct reader *reader, uint32_t label) {
  while (label_at(reader, label)->outer)
    label = label_at(reader, label)->outer;
  return label;
}

static bool is_kernel_name(const struct reader *reader, struct name name) {
  const char *end = name.text + name.length;
  const char *after = looking_at(name.text, end, ".text.") ? name.text + strlen(".text.") : NULL;
  return reader->block.listed.has_name &&
         (name_is(name, reader->block.kernel->name) ||
          (after && name_is(name_between(after, end), reader->block.kernel->name)));
}

bool is_start_label(const struct reader *reader, uint32_t label) {
  if (!label)
    return false;
  size_t index = label_at(reader, label)->index;
  struct name name = label_name(reader, label);
  return (index == NOWHERE || !index) &&
         (name_is(name, START_LABEL) || is_kernel_name(reader, name));
}

cusass_label kernel_label(struct reader *reader, uint32_t number) {
  struct block *block = &reader->block;
  number = final_label(reader, number);
  struct label *label = label_at(reader, number);
  if ((label->index == NOWHERE || !label->index) && is_start_label(reader, number))
    return block->earlier ? 0 : CUSASS_START;
  /* One at the very start of a piece may have been made for the piece before. */
  if (label->index == NOWHERE || label->index < block->earlier + (block->earlier > 0))
    return 0;
  if (label->made)
    return label->made;
  struct name name = label_name(reader, number);
  bool is_named = label->is_function || (name.length && *name.text != '.' &&
                                         !block->label_names.entries.items[number - 1].scope);
  label->made = cusass_kernel_new_label(block->kernel, is_named ? name.text : NULL, name.length);
  size_t index = label->index - block->earlier;
  size_t count = block->kernel->statements.count;
  if (has_memory(reader, cusass_kernel_place_label(block->kernel, label->made,
                                                   index < count ? index : count)))
    block->kernel->labels.items[label->made].is_function = label->is_function;
  return label->made;
}

static size_t order_of(const struct reader *reader, const struct reference *reference) {
  return reader->block.earlier + (reference->kind == REFERENCE_POINTER ? 0 : reference->index + 1);
}

#define COMPLAIN_OF_REFERENCE(reader, reference, ...)                                              \
  (complain_at(reader, order_of(reader, reference), (reference)->where, __VA_ARGS__), false)

static bool find_label(struct reader *reader, const struct reference *reference, uint32_t name,
                       cusass_label *label) {
  *label = kernel_label(reader, name);
  if (!*label && reader->is_lenient)
    *label = CUSASS_START;
  return *label ||
         COMPLAIN_OF_REFERENCE(reader, reference, "unknown %s '%.*s'",
                               reference->kind == REFERENCE_OPERAND ? "name or label" : "label",
                               SHOWN(label_name(reader, name)));
}

/* ---- Symbols -------------------------------------------------------------------------------- */

#define UNDECLARED "'%.*s' is no label; if the linker fills it in, declare it with .extern"

/* Without a cubin to ask, only the listing can tell a symbol from a misspelt name. */
static void want_symbol(struct reader *reader, const struct reference *reference,
                        struct name name) {
  if (reader->is_lenient || names_find(&reader->declared, 0, name))
    return;
  if (!reader->has_sections) {
    /* An excerpt of nvdisasm's listing declares nothing. */
    if (!reference->has_hex || reader->block.listed.has_name)
      (void)COMPLAIN_OF_REFERENCE(reader, reference, UNDECLARED, SHOWN(name));
    return;
  }
  struct wanted_symbol wanted = {reader->wanted_names.size, name.length, reference->where,
                                 reference->has_hex};
  buffer_add(&reader->wanted_names, name.text, name.length);
  has_memory(reader, !reader->wanted_names.failed && APPEND(reader->wanted, wanted));
}

void check_wanted_symbols(struct reader *reader) {
  for (size_t i = 0; i < reader->wanted.count; i++) {
    const struct wanted_symbol *wanted = &reader->wanted.items[i];
    struct name name = {buffer_string(&reader->wanted_names) + wanted->start, wanted->length};
    /* `nvdisasm -c` leaves out the sections that declare variables. */
    if (!names_find(&reader->declared, 0, name) && (reader->has_data_sections || !wanted->has_hex))
      complain_at(reader, i, wanted->where, UNDECLARED, SHOWN(name));
  }
}

/* The relocation that the statement's operand had in the original, by its address comment. */
static const cusass_annotation *old_relocation(const cusass_statement *statement, unsigned operand,
                                               const cusass_kernel *original) {
  if (!original || !statement->origin || statement->origin > original->statements.count)
    return NULL;
  CUSASS_EACH_ANNOTATION(each, original, &original->statements.items[statement->origin - 1]) {
    if (each->kind == CUSASS_ANNOTATION_RELOCATION && (each->type || each->operand == operand))
      return each;
  }
  return NULL;
}

/* NVIDIA's listings add __N to a name that the cubin repeats. */
static bool names_symbol(struct name name, const char *symbol) {
  const char *end = name.text + name.length;
  const char *rest =
      symbol && looking_at(name.text, end, symbol) ? name.text + strlen(symbol) : NULL;
  return rest == end ||
         (rest && looking_at(rest, end, "__") && is_integer(name_between(rest + 2, end)));
}

/* Gives the operand the bank that the original has for the symbol. */
static bool take_old_bank(cusass_statement *statement, unsigned operand, struct name name,
                          const cusass_kernel *original) {
  const cusass_annotation *old = old_relocation(statement, operand, original);
  cusass_instruction before;
  cusass_instruction after;
  if (!old || !names_symbol(name, old->symbol) ||
      cusass_decode(original->set, original->statements.items[statement->origin - 1].word,
                    &before) ||
      cusass_decode(original->set, statement->word, &after))
    return false;
  after.operands[operand].outer = before.operands[operand].outer;
  return !cusass_encode(&after, &statement->word);
}

static bool fill_relocated(struct reader *reader, const struct reference *reference,
                           const cusass_annotation *relocation, const cusass_kernel *original) {
  cusass_kernel *kernel = reader->block.kernel;
  cusass_statement *statement = &kernel->statements.items[reference->index];
  struct name name = label_name(reader, reference->name);
  int64_t value = 0;
  if (reference->lacks_bank && !reader->is_lenient &&
      !take_old_bank(statement, reference->operand, name, original))
    return COMPLAIN_OF_REFERENCE(reader, reference,
                                 "nothing tells this constant's bank; write c[BANK][`(name)]");
  if (!original) {
    size_t errors = reader->errors;
    want_symbol(reader, reference, name);
    /* Some cubins keep the addend in the word. Any other value is not this relocation's. */
    uint64_t offset = relocation->label ? kernel->labels.items[relocation->label].index : 0;
    value = reference->has_hex ? reference->hex_value : 0;
    if (errors == reader->errors && value && !reader->is_lenient &&
        (uint32_t)value != (uint32_t)((uint64_t)reference->addend + offset * CUSASS_WORD_BYTES))
      return COMPLAIN_OF_REFERENCE(reader, reference,
                                   "'%.*s' is no label, and the hex comments hold a number here, "
                                   "not a relocation",
                                   SHOWN(name));
  }
  return !cusass_set_value(cusass_classify(kernel->set, statement->word), &statement->word,
                           reference->operand, value) ||
         COMPLAIN_OF_REFERENCE(reader, reference, "this operand cannot be relocated");
}

static bool make_relocation(struct reader *reader, const struct reference *reference,
                            const cusass_kernel *original, cusass_annotation *relocation) {
  struct name name = label_name(reader, reference->name);
  const cusass_annotation *old = old_relocation(
      &reader->block.kernel->statements.items[reference->index], reference->operand, original);
  buffer_resize(&reader->label, 0);
  buffer_add(&reader->label, name.text, name.length);
  *relocation =
      (cusass_annotation){.kind = CUSASS_ANNOTATION_RELOCATION,
                          .operand = reference->operand,
                          .type = reference->type,
                          .part = reference->part,
                          .symbol = reader->has_sections && old && names_symbol(name, old->symbol)
                                        ? old->symbol
                                        : buffer_string(&reader->label),
                          .addend = reference->addend};
  return (!reference->label ||
          find_label(reader, reference, reference->label, &relocation->label)) &&
         (reference->type || fill_relocated(reader, reference, relocation, original));
}

/* ---- All references ------------------------------------------------------------------------- */

static bool means_symbol(const struct reader *reader, const struct reference *reference) {
  if (reference->is_symbol || reference->is_label)
    return reference->is_symbol;
  uint32_t number = final_label(reader, reference->name);
  const struct label *label = label_at(reader, number);
  struct name name = label_name(reader, number);
  if (name_is(name, START_LABEL) || looking_at(name.text, name.text + name.length, ".L"))
    return false;
  bool is_function = label->is_function || is_start_label(reader, number);
  if (!is_function)
    return label->index == NOWHERE;
  /* A function's name is its offset only where a hand-written listing loads it as a number. */
  const cusass_kernel *kernel = reader->block.kernel;
  const cusass_facts *facts = cusass_form_facts(
      cusass_classify(kernel->set, kernel->statements.items[reference->index].word));
  return reader->has_sections ||
         (facts->is_absolute && facts->target_operand == (int)reference->operand);
}

static bool make_annotation(struct reader *reader, const struct reference *reference, uint64_t base,
                            const cusass_kernel *original, cusass_annotation *annotation) {
  if (means_symbol(reader, reference))
    return make_relocation(reader, reference, original, annotation);
  if (reference->lacks_bank)
    return COMPLAIN_OF_REFERENCE(reader, reference, "expected c[BANK][OFFSET], or c[NAME]");
  *annotation = (cusass_annotation){.kind = CUSASS_ANNOTATION_JUMP};
  if (reference->kind == REFERENCE_OPERAND)
    *annotation = (cusass_annotation){.kind = CUSASS_ANNOTATION_OFFSET,
                                      .operand = reference->operand,
                                      .addend = (int64_t)((uint64_t)reference->addend + base)};
  size_t index = label_at(reader, final_label(reader, reference->name))->index;
  if (!reader->block.earlier || index > reader->block.earlier)
    return find_label(reader, reference, reference->name, &annotation->label);
  /* It lies in an earlier piece. */
  annotation->label = CUSASS_START;
  annotation->addend -= (int64_t)((reader->block.earlier - index) * CUSASS_WORD_BYTES);
  return true;
}

void resolve_references(struct reader *reader, uint64_t base, const cusass_kernel *original) {
  cusass_kernel *kernel = reader->block.kernel;
  for (size_t i = 0; i < reader->block.references.count && !reader->stopped; i++) {
    const struct reference *reference = &reader->block.references.items[i];
    cusass_annotation annotation;
    if (reference->kind == REFERENCE_POINTER)
      find_label(reader, reference, reference->name,
                 &kernel->pointers.items[reference->index].label);
    else if (make_annotation(reader, reference, base, original, &annotation))
      has_memory(reader, cusass_kernel_annotate(kernel, reference->index, annotation));
  }
}
