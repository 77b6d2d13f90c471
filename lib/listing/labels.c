/* The names that a listing defines: labels, and symbols for registers, numbers and addresses. */
#include "reader.h"

#include <stdlib.h>

enum { DYNAMIC_SHARED_ALIGNMENT = 16 };

/* ---- Labels --------------------------------------------------------------------------------- */

uint32_t use_label(struct reader *reader, struct name name) {
  struct block *block = &reader->block;
  uint32_t *label = RESERVE(block->labels, block->labels.count + 1)
                        ? names_add(&block->label_names, reader->scope, name)
                        : NULL;
  if (!has_memory(reader, label))
    return 0;
  if (!*label) {
    block->labels.items[block->labels.count++] = (struct label){.index = NOWHERE};
    block->open_labels++;
    *label = (uint32_t)block->labels.count;
  }
  return *label;
}

uint32_t define_label(struct reader *reader, const char *at, struct name name) {
  if (name.length && is_digit(*name.text))
    (void)COMPLAIN(reader, at, "a label cannot start with a digit");
  else if (find_symbol(reader, name) || name_is(name, START_LABEL))
    (void)COMPLAIN(reader, at, "'%.*s' has a meaning already", SHOWN(name));
  uint32_t number = use_label(reader, name);
  if (!number)
    return 0;
  struct label *label = label_at(reader, number);
  if (label->index != NOWHERE) {
    (void)COMPLAIN(reader, at, "label '%.*s' is already on line %u", SHOWN(name), label->line);
    return 0;
  }
  label->index = statement_count(reader);
  if (reader->strays.count)
    has_memory(reader, APPEND(reader->stray_labels,
                              (struct stray_label){number, reader->strays.count / 2}));
  label->line = (uint32_t)reader->cursor.line;
  reader->block.open_labels--;
  return number;
}

void close_scope(struct reader *reader, size_t first_label, uint32_t outer_scope) {
  struct block *block = &reader->block;
  uint32_t scope = reader->scope;
  reader->scope = outer_scope;
  for (size_t i = first_label, count = block->labels.count; i < count && !reader->stopped; i++) {
    if (block->label_names.entries.items[i].scope != scope ||
        block->labels.items[i].index != NOWHERE)
      continue;
    struct name name = names_at(&block->label_names, i);
    buffer_resize(&reader->name, 0);
    buffer_add(&reader->name, name.text, name.length);
    uint32_t outer = use_label(reader, name_in(&reader->name));
    block->labels.items[i].outer = outer;
    block->open_labels--;
  }
}

/* ---- Symbols -------------------------------------------------------------------------------- */

static struct symbol *find_in(const struct symbols *symbols, struct name name) {
  uint32_t place = names_find(&symbols->names, 0, name);
  return place ? &symbols->list.items[place - 1] : NULL;
}

const struct symbol *find_symbol(const struct reader *reader, struct name name) {
  const struct symbol *own = find_in(&reader->block.symbols, name);
  const struct symbol *symbol = own ? own : find_in(&reader->symbols, name);
  if (!symbol && reader->part && !names_add(&reader->part->sought, 0, name))
    reader->part->affects_later = true;
  return symbol;
}

static bool find_dynamic_shared(struct reader *reader, struct value *value) {
  cusass_kernel *kernel = reader->block.kernel;
  uint32_t end = cusass_shared_base(reader->arch) + kernel->resources.shared;
  uint32_t padding = (0 - end) % DYNAMIC_SHARED_ALIGNMENT;
  /* The driver puts the dynamic part directly after the static one. */
  kernel->resources.shared += padding;
  kernel->resources.dynamic_shared = !kernel->resources.shared;
  kernel->given |= CUSASS_GIVEN_SHARED;
  reader->block.uses_dynamic_shared = true;
  *value = (struct value){.number = end + padding, .has_number = true, .is_pattern = true};
  return true;
}

static bool find_value(void *user, struct name name, struct value *value) {
  struct reader *reader = user;
  const struct symbol *symbol = find_symbol(reader, name);
  if (symbol) {
    *value = symbol->value;
    return true;
  }
  const cusass_fixed_constant *fixed = cusass_fixed_constants(reader->arch);
  for (; fixed && fixed->name; fixed++) {
    if (name_is(name, fixed->name)) {
      *value = (struct value){
          .number = fixed->offset, .has_number = true, .is_pattern = true, .bank = 1};
      return true;
    }
  }
  return name_is(name, "dynamic_shared") && reader->block.listed.has_name &&
         knows_shared_size(reader) && find_dynamic_shared(reader, value);
}

struct expression expression_at(struct reader *reader, const char *at, const char *end) {
  return (struct expression){.at = at, .end = end, .find = find_value, .user = reader};
}

bool is_reserved_name(struct name name) {
  return (name.length && is_digit(*name.text)) || register_named(name).kind ||
         name_means(name, "inf") || name_means(name, "qnan") || name_means(name, "snan");
}

static bool can_define(struct reader *reader, const char *at, struct name name) {
  if (is_reserved_name(name))
    return COMPLAIN(reader, at, "'%.*s' would be read as a register or a number", SHOWN(name));
  uint32_t label = names_find(&reader->block.label_names, reader->scope, name);
  if (label)
    return COMPLAIN(reader, at,
                    label_at(reader, label)->index == NOWHERE
                        ? "'%.*s' is used above; define a name before its first use"
                        : "'%.*s' is a label already",
                    SHOWN(name));
  return true;
}

/* The value's text lies in a file that may be closed before the symbol's last use. */
static bool keep_text(struct symbol *symbol) {
  struct name *text = symbol->value.real.length ? &symbol->value.real : &symbol->value.suffix;
  if (!text->length)
    return true;
  symbol->text = malloc(text->length);
  if (symbol->text)
    text->text = memcpy(symbol->text, text->text, text->length);
  return symbol->text;
}

struct symbol *define_symbol(struct reader *reader, const char *at, struct name name,
                             struct symbol symbol, bool outlasts) {
  struct symbols *symbols =
      outlasts || !reader->block.listed.has_name ? &reader->symbols : &reader->block.symbols;
  struct symbol *old = find_in(symbols, name);
  struct symbol *outer = old || !symbol.is_variable ? NULL : find_in(&reader->symbols, name);
  /* A .set between two kernels may well be meant for the second. */
  old = outer && outer->is_variable && !outer->value.bank ? outer : old;
  if (old && !(old->is_variable && symbol.is_variable)) {
    (void)COMPLAIN(reader, at, "'%.*s' is defined already", SHOWN(name));
    return NULL;
  }
  if (!old && !can_define(reader, at, name))
    return NULL;
  if (!keep_text(&symbol)) {
    has_memory(reader, false);
    return NULL;
  }
  if (old) {
    free(old->text);
    *old = symbol;
    return old;
  }
  uint32_t *place = names_add(&symbols->names, 0, name);
  if (!place || !APPEND(symbols->list, symbol)) {
    free(symbol.text);
    has_memory(reader, false);
    return NULL;
  }
  *place = (uint32_t)symbols->list.count;
  return &symbols->list.items[*place - 1];
}

void clear_symbols(struct symbols *symbols) {
  while (symbols->list.count)
    free(symbols->list.items[--symbols->list.count].text);
  names_clear(&symbols->names);
}

void free_symbols(struct symbols *symbols) {
  clear_symbols(symbols);
  free(symbols->list.items);
  names_free(&symbols->names);
}

void declare_symbol(struct reader *reader, struct name name) {
  uint32_t *declared = names_add(&reader->declared, 0, name);
  if (has_memory(reader, declared))
    *declared = 1;
}
