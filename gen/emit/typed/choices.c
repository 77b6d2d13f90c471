/* A form's tables as the choices of a typed call. The struct encoders search the tables when they
 * run; here that search is done beforehand, for the few tables that need one. */
#include "cusass_arguments.h"
#include "gen/emit/emit.h"
#include "gen/model/layout.h"
#include "plan.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SEARCH_STEPS = 1 << 22, MOST_COMBINATIONS = 1 << 14 };

/* Should two names of one list ever share an id, the compiler refuses its switch. */
static uint32_t id_of(const char *name) {
  uint64_t hash = hash_text(name, 0) >> 32;
  return CUSASS_FIRST_ID + (uint32_t)(hash % ((1U << CUSASS_ID_BITS) - CUSASS_FIRST_ID));
}

/* `prefix` is "" or the name of the table. */
static struct choice choice_of(const struct table *table, const cusass_row *row,
                               const char *prefix) {
  struct choice choice = {.id = row->flags, .value = row->value};
  if (table->role != CUSASS_TABLE_FLAGS && row->length) {
    snprintf(choice.name, sizeof choice.name, "%s", prefix);
    append_choice_name(choice.name, sizeof choice.name, row->text);
    choice.id = id_of(choice.name);
  }
  return choice;
}

/* Sorting these brings equal keys together, and keeps their order. */
struct numbered {
  uint64_t key, index;
};

static int compare_numbered(const void *a, const void *b) {
  const struct numbered *left = a;
  const struct numbered *right = b;
  if (left->key != right->key)
    return left->key < right->key ? -1 : 1;
  return (left->index > right->index) - (left->index < right->index);
}

static void list_choices(struct planned_table *planned, const struct table *table,
                         const char *prefix) {
  size_t count = table->rows.count;
  struct numbered *rows = allocate(count, sizeof *rows);
  for (size_t i = 0; i < count; i++) {
    struct choice choice = choice_of(table, &table->rows.items[i], prefix);
    rows[i] = (struct numbered){*choice.name ? hash_text(choice.name, 0) : choice.id, i};
  }
  qsort(rows, count, sizeof *rows, compare_numbered);
  free(planned->choice_values);
  planned->choice_values = allocate(count, sizeof *planned->choice_values);
  for (size_t i = 0, first = 0; i < count; i++) {
    first = rows[i].key == rows[first].key ? first : i;
    planned->choice_values[rows[i].index] = table->rows.items[rows[first].index].value;
  }
  free(rows);
  planned->choices.count = 0;
  for (size_t i = 0; i < count; i++) {
    if (planned->choice_values[i] == table->rows.items[i].value)
      PUSH(planned->choices, choice_of(table, &table->rows.items[i], prefix));
  }
}

/* Where two groups have a text in common, all their choices carry the group's name. */
static void qualify_groups(struct typed_plan *plan) {
  ARRAY(struct numbered) ids = {0};
  for (size_t i = 0; i < MAX_TABLES; i++) {
    for (size_t k = 0; plan->tables[i].is_group && k < plan->tables[i].choices.count; k++)
      PUSH(ids, (struct numbered){plan->tables[i].choices.items[k].id, i});
  }
  if (ids.count)
    qsort(ids.items, ids.count, sizeof *ids.items, compare_numbered);
  uint32_t alike = 0;
  for (size_t i = 1; i < ids.count; i++) {
    if (ids.items[i].key && ids.items[i].key == ids.items[i - 1].key)
      alike |= 1U << ids.items[i].index | 1U << ids.items[i - 1].index;
  }
  free(ids.items);
  for (size_t i = 0; i < MAX_TABLES; i++) {
    if (!(alike >> i & 1))
      continue;
    const struct table *table = &plan->form->tables.items[i];
    char unnamed[FIELD_NAME_SIZE];
    snprintf(unnamed, sizeof unnamed, "group%zu", i + 1);
    list_choices(&plan->tables[i], table, *table->name ? table->name : unnamed);
  }
}

/* A text that cannot be otherwise need not be written. The suffix in a plain address must be, since
 * forms differ by it alone. */
static int usual_value(const struct form *form, const struct table *table,
                       const struct planned_table *planned) {
  for (size_t i = 0; i < planned->choices.count; i++) {
    if (!planned->choices.items[i].id)
      return planned->choices.items[i].value;
  }
  bool is_implied =
      table->role == CUSASS_TABLE_MODIFIER ||
      (table->role == CUSASS_TABLE_TEXT && form->slots[table->operand].kind != CUSASS_MEMORY);
  return is_implied && planned->choices.count == 1 ? planned->choices.items[0].value : -1;
}

/* ---- Clusters ------------------------------------------------------------------------------- */

cusass_word cluster_bits(const struct form *form, uint32_t cluster) {
  cusass_word bits = {0, 0};
  for (size_t i = 0; i < form->tables.count; i++)
    bits = cluster >> i & 1 ? word_or(bits, form->tables.items[i].bits) : bits;
  return bits;
}

static uint32_t tables_at(const struct form *form, cusass_word bits) {
  uint32_t tables = 0;
  for (size_t i = 0; i < form->tables.count; i++)
    tables |= (uint32_t)word_meets(form->tables.items[i].bits, bits) << i;
  return tables;
}

/* The tables that decide, with this one, which rows a call gets. */
static uint32_t find_cluster(const struct typed_plan *plan, size_t table) {
  const struct form *form = plan->form;
  uint32_t repeating = 0;
  for (size_t i = 0; i < form->tables.count; i++)
    repeating |= (uint32_t)(plan->tables[i].choices.count < form->tables.items[i].rows.count) << i;
  uint32_t cluster = 1U << table;
  bool meets_illegal = false;
  for (uint32_t before = 0; cluster != before;) {
    before = cluster;
    cluster |= tables_at(form, cluster_bits(form, cluster));
    for (size_t i = 0; i < form->illegal.count; i++) {
      uint32_t tables = tables_at(form, form->illegal.items[i].mask);
      if (tables & repeating && tables & cluster) {
        cluster |= tables;
        meets_illegal = true;
      }
    }
  }
  return cluster != 1U << table || meets_illegal ? cluster : 0;
}

struct search {
  const struct typed_plan *plan;
  uint32_t cluster;
  cusass_word bits;
  unsigned long steps;
  ARRAY(struct combination) found;
};

/* Whether the cluster's bits alone make the word illegal. */
static bool is_illegal(struct search *search, cusass_word word) {
  const struct form *form = search->plan->form;
  cusass_word known = word_or(search->bits, word_or(form->fixed.mask, form->unprinted.mask));
  word = word_or(word, word_or(form->fixed.value, form->unprinted.value));
  search->steps += form->illegal.count;
  for (size_t i = 0; i < form->illegal.count; i++) {
    const cusass_pattern *illegal = &form->illegal.items[i];
    if (!word_any(word_without(illegal->mask, known)) && cusass_matches(illegal, word))
      return true;
  }
  return false;
}

/* Tries rows in the order of cusass_search_tables. */
static void search_rows(struct search *search, size_t index, cusass_pattern so_far, uint64_t key) {
  const struct form *form = search->plan->form;
  while (index < form->tables.count && !(search->cluster >> index & 1))
    index++;
  if (index == form->tables.count) {
    if (!is_illegal(search, so_far.value))
      PUSH(search->found, (struct combination){key, word_extract(so_far.value, search->bits)});
    return;
  }
  const struct table *table = &form->tables.items[index];
  const struct planned_table *planned = &search->plan->tables[index];
  uint64_t shared = word_extract(so_far.mask, table->bits);
  uint64_t wanted = word_extract(so_far.value, table->bits);
  for (size_t i = 0; i < table->rows.count && ++search->steps < MOST_SEARCH_STEPS &&
                     search->found.count <= MOST_COMBINATIONS;
       i++) {
    uint16_t value = table->rows.items[i].value;
    if ((value & shared) == wanted)
      search_rows(search, index + 1,
                  (cusass_pattern){word_or(so_far.mask, table->bits),
                                   word_or(so_far.value, word_deposit(value, table->bits))},
                  key | (uint64_t)planned->choice_values[i] << planned->key_start);
  }
}

/* Whether an operand can rule out the first of several rows with one text, but not the others. */
static bool rows_depend_on_operands(const struct search *search) {
  const struct form *form = search->plan->form;
  cusass_word known = word_or(search->bits, word_or(form->fixed.mask, form->unprinted.mask));
  cusass_word open = {0, 0};
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    uint64_t differing = 0;
    for (size_t k = 0; search->cluster >> i & 1 && k < table->rows.count; k++)
      differing |= table->rows.items[k].value ^ search->plan->tables[i].choice_values[k];
    open = word_or(open, word_deposit(differing, table->bits));
  }
  for (size_t i = 0; i < form->illegal.count; i++) {
    cusass_word mask = form->illegal.items[i].mask;
    if (word_meets(mask, open) && word_any(word_without(mask, known)))
      return true;
  }
  return false;
}

/* Keeps the first combination that the search finds for each key. */
static void combine(struct typed_plan *plan, size_t first) {
  uint32_t cluster = plan->tables[first].cluster;
  struct search search = {plan, cluster, cluster_bits(plan->form, cluster), 0, {0}};
  search_rows(&search, first, (cusass_pattern){{0, 0}, {0, 0}}, 0);
  if (search.steps >= MOST_SEARCH_STEPS || search.found.count > MOST_COMBINATIONS)
    plan->obstacle = "its tables combine in too many ways";
  if (rows_depend_on_operands(&search))
    plan->obstacle = "its operands decide between rows that have the same text";
  struct numbered *keys = allocate(search.found.count + 1, sizeof *keys);
  for (size_t i = 0; i < search.found.count; i++)
    keys[i] = (struct numbered){search.found.items[i].key, i};
  qsort(keys, search.found.count, sizeof *keys, compare_numbered);
  for (size_t i = 0; i < search.found.count; i++) {
    if (!i || keys[i].key != keys[i - 1].key)
      PUSH(plan->combinations[first], search.found.items[keys[i].index]);
  }
  free(keys);
  free(search.found.items);
}

void plan_tables(struct typed_plan *plan) {
  const struct form *form = plan->form;
  unsigned start = 0;
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    struct planned_table *planned = &plan->tables[i];
    list_choices(planned, table, "");
    planned->is_group = table->role == CUSASS_TABLE_MODIFIER && planned->choices.count > 1;
    planned->usual = usual_value(form, table, planned);
    planned->start = start;
    start += planned->is_group ? word_count(table->bits) : 0;
    plan->required |= (uint64_t)(planned->is_group && planned->usual < 0) << planned->start % 64;
  }
  qualify_groups(plan);
  unsigned key_start = 0;
  for (size_t i = 0; i < form->tables.count; i++) {
    plan->tables[i].cluster = find_cluster(plan, i);
    plan->tables[i].key_start = key_start;
    key_start += plan->tables[i].cluster ? word_count(form->tables.items[i].bits) : 0;
  }
  if (start > 64 || key_start > 63)
    plan->obstacle = "its tables have too many bits";
  for (size_t i = 0; !plan->obstacle && i < form->tables.count; i++) {
    if (plan->tables[i].cluster && (size_t)__builtin_ctz(plan->tables[i].cluster) == i)
      combine(plan, i);
  }
}
