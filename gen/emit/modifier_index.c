/* The hash table that lets an encoder find a form's modifiers without searching. */
#include "emit.h"
#include "gen/model/layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A large table's longest rows are left to the search. */
enum { MOST_ENTRIES_A_TABLE = 48 };

typedef ARRAY(cusass_entry) entry_list;

const cusass_row *unprinted_row(const struct table *table) {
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
      PUSH(*entries, entry);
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

static size_t hash_entry(const cusass_modifier_index *lookup, const cusass_entry *entry) {
  return cusass_first_modifier_hash(lookup, cusass_load_half((const unsigned char *)entry->text));
}

/* A collision costs an encoder a mispredicted branch, so this takes the multiplier with fewest. */
static void choose_hash(cusass_modifier_index *lookup, const entry_list *entries) {
  enum { MULTIPLIERS_TRIED = 200 };
  cusass_modifier_index trial = {.shift = 63, .multiplier = 1};
  while ((size_t)1 << (64 - trial.shift) < 2 * entries->count)
    trial.shift--;
  unsigned *last_used = allocate((size_t)1 << (64 - trial.shift), sizeof *last_used);
  size_t fewest = SIZE_MAX;
  for (unsigned turn = 1; fewest && turn <= MULTIPLIERS_TRIED; turn++) {
    size_t collisions = 0;
    trial.multiplier *= 0x9e3779b97f4a7c15U;
    for (size_t i = 0; i < entries->count; i++) {
      unsigned *cell = &last_used[hash_entry(&trial, &entries->items[i])];
      collisions += *cell == turn;
      *cell = turn;
    }
    lookup->multiplier = collisions < fewest ? trial.multiplier : lookup->multiplier;
    fewest = collisions < fewest ? collisions : fewest;
  }
  lookup->shift = trial.shift;
  free(last_used);
}

/* The first of each chain stands at its hash, and the others after the last hash. A new row may
 * move them all, so they share one line. */
static struct symbol add_hash_table(const struct emission *emission, const entry_list *entries,
                                    const cusass_modifier_index *lookup) {
  size_t size = (size_t)1 << (64 - lookup->shift);
  cusass_entry *cells = allocate(size + entries->count, sizeof *cells);
  size_t end = size;
  for (size_t i = 0; i < entries->count; i++) {
    cusass_entry *cell = &cells[hash_entry(lookup, &entries->items[i])];
    while (cell->next)
      cell = &cells[cell->next];
    if (cell->length) {
      cell->next = (uint16_t)end;
      cell = &cells[end++];
    }
    *cell = entries->items[i];
  }
  cusass_buffer body = {0};
  for (size_t i = 0; i < end; i++) {
    const cusass_entry *cell = &cells[i];
    if (cell->length) {
      say(&body, "[%zu] = ENTRY(", i);
      say_string(&body, cell->text);
      say(&body, ", %d, %u, %#" PRIx64 ", %#" PRIx64 "), ", __builtin_ctz(cell->table_bit),
          cell->next, cell->flip.lo, cell->flip.hi);
    } else if (i + 1 == end) {
      say(&body, "[%zu] = {.length = 0}", i);
    }
  }
  free(cells);
  return constant_add_for(emission->constants, CONSTANT_ENTRIES,
                          modifiers_purpose(emission->form).text, &body);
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

/* Whether an encoder can load a whole entry after an alias and any of the form's modifiers. */
static bool leaves_room(const struct form *form) {
  size_t length = sizeof form->aliases.items->text + CUSASS_ENTRY_SIZE;
  for (size_t i = 0; i < modifier_table_count(form); i++)
    length += longest_row(&form->tables.items[i]);
  return length <= CUSASS_MODIFIERS_SIZE;
}

struct symbol emit_modifier_index(const struct emission *emission, bool splits) {
  const struct form *form = emission->form;
  bool usable = !splits && !modifiers_share_bits(form) && leaves_room(form);
  cusass_modifier_index lookup = {.required = usable ? 0 : UINT32_MAX};
  entry_list entries = {0};
  for (size_t i = 0; usable && i < modifier_table_count(form); i++) {
    const struct table *table = &form->tables.items[i];
    const cusass_row *unprinted = unprinted_row(table);
    cusass_word plain = word_deposit(unprinted ? unprinted->value : 0, table->bits);
    lookup.plain = word_or(lookup.plain, plain);
    lookup.required |= unprinted ? 0 : 1U << i;
    add_entries(&entries, table, i, plain);
  }
  if (entries.count)
    qsort(entries.items, entries.count, sizeof *entries.items, compare_entries);
  choose_hash(&lookup, &entries);
  cusass_buffer body = {0};
  say(&body, ".plain = ");
  say_c_word(&body, lookup.plain);
  say(&body,
      ", .entries = %s, .multiplier = %#" PRIx64
      ", .shift = %u, .required = %#x, .open_tables = %zu",
      add_hash_table(emission, &entries, &lookup).text, lookup.multiplier, lookup.shift,
      lookup.required, count_open_tables(form));
  free(entries.items);
  return constant_add_for(emission->constants, CONSTANT_MODIFIER_INDEX,
                          modifiers_purpose(form).text, &body);
}
