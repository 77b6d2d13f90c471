#include "model.h"

#include "bits.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void table_free(struct table *table) {
  free(table->rows.items);
}

void form_free(struct form *form) {
  for (size_t i = 0; i < form->tables.count; i++)
    table_free(&form->tables.items[i]);
  for (size_t i = 0; i < form->uses.count; i++)
    free(form->uses.items[i].counts.items);
  free(form->tables.items);
  free(form->illegal.items);
  free(form->exceptions.items);
  free(form->aliases.items);
  free(form->uses.items);
}

void document_free(struct document *document) {
  for (size_t i = 0; i < document->forms.count; i++)
    form_free(&document->forms.items[i]);
  free(document->forms.items);
}

unsigned longest_row(const struct table *table) {
  unsigned longest = 0;
  for (size_t i = 0; i < table->rows.count; i++)
    longest = table->rows.items[i].length > longest ? table->rows.items[i].length : longest;
  return longest;
}

const cusass_row *table_row(const struct table *table, cusass_word word) {
  uint64_t value = word_extract(word, table->bits);
  for (size_t i = 0; i < table->rows.count; i++) {
    if (table->rows.items[i].value == value)
      return &table->rows.items[i];
  }
  return NULL;
}

bool form_accepts(const struct form *form, cusass_word word) {
  if (!cusass_matches(&form->fixed, word))
    return false;
  for (size_t i = 0; i < form->illegal.count; i++) {
    if (cusass_matches(&form->illegal.items[i], word))
      return false;
  }
  for (size_t i = 0; i < form->tables.count; i++) {
    if (!table_row(&form->tables.items[i], word))
      return false;
  }
  return true;
}

static bool agrees(const cusass_pattern *known, cusass_word mask, cusass_word value) {
  return !word_meets(word_xor(known->value, value), word_and(known->mask, mask));
}

/* Returns false if no word under `known` can be the form's. Otherwise it names, in `open`, a bit
 * that still decides the matter, if there is one. */
static bool may_accept(const struct form *form, const cusass_pattern *known, unsigned *open) {
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    uint64_t mask = word_extract(known->mask, table->bits);
    uint64_t value = word_extract(known->value, table->bits);
    size_t rows = 0;
    for (size_t k = 0; k < table->rows.count; k++)
      rows += (table->rows.items[k].value & mask) == value;
    cusass_word unknown = word_without(table->bits, known->mask);
    if (!rows)
      return false;
    if (rows < (size_t)1 << word_count(unknown) && *open == WORD_BITS)
      *open = word_next(unknown, 0);
  }
  for (size_t i = 0; i < form->illegal.count; i++) {
    const cusass_pattern *illegal = &form->illegal.items[i];
    if (!agrees(known, illegal->mask, illegal->value))
      continue;
    cusass_word unknown = word_without(illegal->mask, known->mask);
    if (!word_any(unknown))
      return false;
    if (*open == WORD_BITS)
      *open = word_next(unknown, 0);
  }
  return true;
}

/* `steps` bounds the search: when they run out, the forms count as overlapping. */
static bool find_common(const struct form *a, const struct form *b, cusass_pattern known,
                        unsigned long *steps, cusass_word *example) {
  unsigned open = WORD_BITS;
  if (!may_accept(a, &known, &open) || !may_accept(b, &known, &open))
    return false;
  *example = known.value;
  if (open == WORD_BITS || *steps == 0)
    return true;
  --*steps;
  known.mask = word_or(known.mask, word_bit(open));
  if (find_common(a, b, known, steps, example))
    return true;
  known.value = word_or(known.value, word_bit(open));
  return find_common(a, b, known, steps, example);
}

bool forms_overlap(const struct form *a, const struct form *b, cusass_word *example) {
  if (!agrees(&a->fixed, b->fixed.mask, b->fixed.value))
    return false;
  cusass_pattern known = {word_or(a->fixed.mask, b->fixed.mask),
                          word_or(a->fixed.value, b->fixed.value)};
  unsigned long steps = 1UL << 18;
  return find_common(a, b, known, &steps, example);
}

cusass_word field_bits(const cusass_field *field) {
  return cusass_scatter(field->pieces, CUSASS_FIELD_PIECES, UINT64_MAX);
}

cusass_word slot_bits(const cusass_slot *slot) {
  cusass_word bits = {0, 0};
  for (unsigned part = 0; part < CUSASS_PARTS; part++)
    bits = word_or(bits, field_bits(&slot->parts[part]));
  for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++) {
    if (slot->flag_bits[flag])
      bits = word_or(bits, word_bit(slot->flag_bits[flag]));
  }
  return bits;
}

static void append(char name[NAME_SIZE], const char *text) {
  size_t length = strlen(name);
  for (; *text && length + 1 < NAME_SIZE; text++)
    name[length++] = isalnum((unsigned char)*text) ? *text : '_';
  name[length] = '\0';
}

void form_default_name(const struct form *form, char name[NAME_SIZE]) {
  static const char *const kinds[] = {"",      "R",     "UR", "P",  "UP",  "B",    "I",
                                      "FI",    "I",     "N",  "m",  "a",   "tmem", "desc",
                                      "gdesc", "idesc", "c",  "cx", "desc"};
  static const char *const parts[CUSASS_PARTS] = {"", "R", "UR", "I"};
  name[0] = '\0';
  append(name, form->mnemonic);
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    if (table->role == CUSASS_TABLE_MODIFIER && !word_any(table->bits) && table->rows.count)
      append(name, table->rows.items[0].text);
  }
  for (unsigned i = 0; i < form->slot_count; i++) {
    const cusass_slot *slot = &form->slots[i];
    append(name, "_");
    append(name, kinds[slot->kind]);
    for (unsigned part = 0; slot->kind >= CUSASS_MEMORY && part < CUSASS_PARTS; part++)
      append(name, slot->parts[part].traits & CUSASS_FIELD_PRESENT ? parts[part] : "");
  }
}
