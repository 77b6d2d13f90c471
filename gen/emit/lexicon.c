/* The hash table that lets an encoder find a form's modifiers without searching. */
#include "emit.h"
#include "layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A large table's longest rows are left to the search. */
enum { MOST_ENTRIES_A_TABLE = 48 };

typedef LIST(cusass_entry) entry_list;

static const cusass_row *unprinted_row(const struct table *table) {
  for (size_t i = 0; i < table->rows.count; i++) {
    if (!table->rows.items[i].length)
      return &table->rows.items[i];
  }
  return NULL;
}

static bool repeats_earlier_row(const struct table *table, const cusass_row *row) {
  for (const cusass_row *earlier = table->rows.items; earlier < row; earlier++) {
    if (earlier->length == row->length && !strcasecmp(earlier->text, row->text))
      return true;
  }
  return false;
}

static void add_entries(entry_list *entries, const struct table *table, size_t index,
                        cusass_word plain) {
  size_t end = entries->count + MOST_ENTRIES_A_TABLE;
  for (unsigned length = 1; length < CUSASS_ENTRY_SIZE; length++) {
    for (size_t i = 0; i < table->rows.count && entries->count < end; i++) {
      const cusass_row *row = &table->rows.items[i];
      if (row->length != length || repeats_earlier_row(table, row))
        continue;
      cusass_entry entry = {.length = row->length,
                            .table_bit = 1U << index,
                            .flip = word_xor(word_deposit(row->value, table->bits), plain)};
      memcpy(entry.text, row->text, length);
      LIST_PUSH(*entries, entry);
    }
  }
}

/* An encoder takes the first entry of a chain that fits. */
static int compare_entries(const void *a, const void *b) {
  const cusass_entry *left = a;
  const cusass_entry *right = b;
  if (left->table_bit != right->table_bit)
    return left->table_bit < right->table_bit ? -1 : 1;
  return left->length != right->length ? right->length - left->length
                                       : memcmp(left->text, right->text, sizeof left->text);
}

/* The first of each chain stands at its hash, and the others after the last hash. */
static struct symbol add_hash_table(struct constants *constants, const entry_list *entries,
                                    unsigned hash_bits) {
  size_t size = (size_t)1 << hash_bits;
  cusass_entry *cells = allocate(size + entries->count, sizeof *cells);
  size_t end = size;
  for (size_t i = 0; i < entries->count; i++) {
    uint64_t text = cusass_load_half((const unsigned char *)entries->items[i].text);
    cusass_entry *cell = &cells[cusass_first_modifier_hash(text, hash_bits)];
    while (cell->next)
      cell = &cells[cell->next];
    if (cell->length) {
      cell->next = (uint16_t)end;
      cell = &cells[end++];
    }
    *cell = entries->items[i];
  }
  struct phrase body = {0};
  for (size_t i = 0; i < end; i++) {
    const cusass_entry *cell = &cells[i];
    if (cell->length) {
      say(&body, "\n  [%zu] = ENTRY(", i);
      say_string(&body, cell->text);
      say(&body, ", %d, %u, %#" PRIx64 ", %#" PRIx64 "),", __builtin_ctz(cell->table_bit),
          cell->next, cell->flip.lo, cell->flip.hi);
    } else if (i + 1 == end) {
      say(&body, "\n  [%zu] = {.length = 0},", i);
    }
  }
  free(cells);
  return constant_add(constants, CONSTANT_ENTRIES, &body);
}

static bool modifiers_share_bits(const struct form *form) {
  cusass_word seen = {0, 0};
  for (size_t i = 0; i < modifier_table_count(form); i++) {
    if (word_meets(seen, form->tables.items[i].bits))
      return true;
    seen = word_or(seen, form->tables.items[i].bits);
  }
  return false;
}

bool emit_lexicon(const struct emission *emission, struct symbol *name) {
  const struct form *form = emission->form;
  if (modifiers_share_bits(form))
    return false;
  cusass_lexicon lexicon = {.hash_bits = 1, .modifier_tables = (uint8_t)modifier_table_count(form)};
  entry_list entries = {0};
  for (size_t i = 0; i < lexicon.modifier_tables; i++) {
    const struct table *table = &form->tables.items[i];
    const cusass_row *unprinted = unprinted_row(table);
    cusass_word plain = word_deposit(unprinted ? unprinted->value : 0, table->bits);
    lexicon.plain = word_or(lexicon.plain, plain);
    lexicon.required |= unprinted ? 0 : 1U << i;
    add_entries(&entries, table, i, plain);
  }
  if (entries.count)
    qsort(entries.items, entries.count, sizeof *entries.items, compare_entries);
  while ((size_t)1 << lexicon.hash_bits < 2 * entries.count)
    lexicon.hash_bits++;
  struct phrase body = {0};
  say_c_word(&body, lexicon.plain);
  say(&body, ", %s, %#x, %u, %u",
      add_hash_table(emission->constants, &entries, lexicon.hash_bits).text, lexicon.required,
      lexicon.hash_bits, lexicon.modifier_tables);
  free(entries.items);
  *name = constant_add(emission->constants, CONSTANT_LEXICON, &body);
  return true;
}
