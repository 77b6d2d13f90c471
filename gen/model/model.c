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
  free(document->evidence.data);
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
    for (unsigned part = 0; cusass_is_address(slot->kind) && part < CUSASS_PARTS; part++)
      append(name, slot->parts[part].traits & CUSASS_FIELD_PRESENT ? parts[part] : "");
  }
}
