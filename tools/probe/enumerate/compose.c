/* Puts the clusters' tables together as one form. */
#include "enumerate.h"
#include "gen/emit/describe.h"
#include "tools/probe/factor/factor.h"

#include <stdlib.h>

struct entry {
  const struct placed_table *placed;
  const struct cluster *cluster;
};

typedef ARRAY(struct entry) entry_list;

static bool tables_collide(const struct placed_table *a, const struct placed_table *b) {
  if (a->table.role != b->table.role)
    return false;
  if (a->table.role != CUSASS_TABLE_MODIFIER)
    return a->table.operand == b->table.operand;
  return a->start < b->end && b->start < a->end;
}

static bool clusters_collide(const struct factors *a, const struct factors *b) {
  for (size_t i = 0; i < a->tables.count; i++) {
    for (size_t k = 0; k < b->tables.count; k++) {
      if (tables_collide(&a->tables.items[i], &b->tables.items[k]))
        return true;
    }
  }
  for (unsigned operand = 0; operand < CUSASS_MAX_OPERANDS; operand++) {
    if (a->varying_flags[operand] & b->varying_flags[operand])
      return true;
  }
  return false;
}

/* Joins clusters that print in the same place, or pins one where they are too large to join.
 * Returns whether it changed any. */
static bool resolve_collisions(struct study *study) {
  word_list pairs = {0};
  for (size_t i = 0; i < study->clusters.count; i++) {
    struct cluster *cluster = &study->clusters.items[i];
    if (!cluster->factors)
      cluster->factors = factor_cluster(study, cluster);
    for (size_t k = 0; k < i; k++) {
      if (clusters_collide(cluster->factors, study->clusters.items[k].factors))
        PUSH(pairs, word_or(cluster->bits, study->clusters.items[k].bits));
    }
  }
  bool joined = false;
  for (size_t i = 0; i < pairs.count; i++)
    joined |= join_clusters(study, pairs.items[i]);
  if (pairs.count && !joined)
    pin_smallest(study, pairs.items[0]);
  free(pairs.items);
  return pairs.count != 0;
}

/* Returns where a row's text stands as whole modifiers in an instruction's text, or NULL. */
static const char *find_modifiers(const char *text, const cusass_row *row) {
  for (const char *at = text; row && row->length && (at = strstr(at, row->text)); at++) {
    if (!cusass_is_word(at[row->length]))
      return at;
  }
  return NULL;
}

/* Whether table `a` prints before table `b`. The base decides that, unless it prints nothing for
 * either; then an observed word that prints both does. */
static bool prints_before(const struct study *study, struct entry a, struct entry b) {
  if (a.placed->start != b.placed->start || a.placed->end != b.placed->end)
    return a.placed->start + a.placed->end < b.placed->start + b.placed->end;
  if (a.cluster == b.cluster)
    return a.placed < b.placed;
  for (size_t i = 0; i < study->observations.count; i++) {
    const struct observation *seen = &study->observations.items[i];
    if (!seen->answer.text)
      continue;
    const char *first = find_modifiers(seen->answer.text, table_row(&a.placed->table, seen->word));
    const char *second = find_modifiers(seen->answer.text, table_row(&b.placed->table, seen->word));
    if (first && second && first != second)
      return first < second;
  }
  return false;
}

/* Sorts the tables into print order. That order is only partly known, so qsort would not do. */
static void order_modifiers(const struct study *study, entry_list *entries) {
  for (size_t done = 0; done < entries->count; done++) {
    size_t first = done;
    for (size_t moves = 0, i = done; i < entries->count && moves < entries->count; i++) {
      if (i != first && prints_before(study, entries->items[i], entries->items[first]))
        first = i, i = done - 1, moves++;
    }
    struct entry entry = entries->items[first];
    memmove(&entries->items[done + 1], &entries->items[done], (first - done) * sizeof entry);
    entries->items[done] = entry;
  }
}

static void add_table(struct form *form, const struct table *table, unsigned more_flags) {
  struct table copy = {.role = table->role, .operand = table->operand, .bits = table->bits};
  for (size_t i = 0; i < table->rows.count; i++) {
    cusass_row row = table->rows.items[i];
    row.flags |= (uint8_t)more_flags;
    PUSH(copy.rows, row);
  }
  PUSH(form->tables, copy);
}

/* Adds a table without bits, for text or flags that every word of the form has. */
static void add_constant(struct study *study, cusass_role role, unsigned operand, const char *text,
                         size_t length, unsigned flags) {
  cusass_row row = {.length = (uint8_t)length};
  struct table table = {.role = role, .operand = operand, .rows = {&row, 1, 1}};
  if (length >= sizeof row.text) {
    study->failure = "a modifier is too long";
  } else if (length || flags) {
    memcpy(row.text, text, length);
    add_table(&study->form, &table, flags);
  }
}

static entry_list collect(const struct study *study, cusass_role role, unsigned operand) {
  entry_list entries = {0};
  for (size_t i = 0; i < study->clusters.count; i++) {
    const struct cluster *cluster = &study->clusters.items[i];
    for (size_t k = 0; k < cluster->factors->tables.count; k++) {
      const struct placed_table *placed = &cluster->factors->tables.items[k];
      if (placed->table.role == role && placed->table.operand == operand)
        PUSH(entries, (struct entry){placed, cluster});
    }
  }
  return entries;
}

static void add_modifiers(struct study *study) {
  const char *text = study->reading.modifiers;
  entry_list entries = collect(study, CUSASS_TABLE_MODIFIER, 0);
  order_modifiers(study, &entries);
  size_t done = 0;
  for (size_t i = 0; i < entries.count; i++) {
    const struct placed_table *placed = entries.items[i].placed;
    if (placed->start > done)
      add_constant(study, CUSASS_TABLE_MODIFIER, 0, text + done, placed->start - done, 0);
    add_table(&study->form, &placed->table, 0);
    done = placed->end > done ? placed->end : done;
  }
  add_constant(study, CUSASS_TABLE_MODIFIER, 0, text + done, strlen(text) - done, 0);
  free(entries.items);
}

static void add_operand_table(struct study *study, cusass_role role, unsigned index,
                              const char *text, unsigned flags) {
  entry_list entries = collect(study, role, index);
  cusass_slot *slot = &study->form.slots[index];
  const struct table *table = entries.count ? &entries.items[0].placed->table : NULL;
  if (table)
    add_table(&study->form, table, flags);
  else
    add_constant(study, role, index, text, strlen(text), flags);
  if (slot->kind == CUSASS_NAME && role == CUSASS_TABLE_TEXT) {
    slot->style &= (uint16_t)~CUSASS_STYLE_OPTIONAL;
    for (size_t i = 0; table && i < table->rows.count; i++)
      slot->style |= table->rows.items[i].length ? 0 : CUSASS_STYLE_OPTIONAL;
  }
  free(entries.items);
}

static void add_operand(struct study *study, unsigned index) {
  cusass_slot *slot = &study->form.slots[index];
  const cusass_operand *base = &study->reading.tokens[index].operand;
  unsigned constant_flags = base->flags;
  memset(slot->flag_bits, 0, sizeof slot->flag_bits);
  slot->flag_bits[CUSASS_FLAGS - 1] = study->reuse_bits[index];
  for (size_t i = 0; i < study->clusters.count; i++) {
    const struct factors *factors = study->clusters.items[i].factors;
    constant_flags &= ~(unsigned)factors->varying_flags[index];
    for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++) {
      if (factors->flag_bits[index][flag])
        slot->flag_bits[flag] = factors->flag_bits[index][flag];
    }
  }
  add_operand_table(study, CUSASS_TABLE_TEXT, index, base->text, 0);
  add_operand_table(study, CUSASS_TABLE_FLAGS, index, "", constant_flags);
}

static void add_patterns(struct study *study) {
  struct form *form = &study->form;
  form->fixed.mask = word_or(opcode_bits, study->fixed_control);
  form->unprinted.mask = study->unprinted_control;
  form->illegal.count = 0;
  for (size_t i = 0; i < study->clusters.count; i++) {
    const struct factors *factors = study->clusters.items[i].factors;
    form->fixed.mask = word_or(form->fixed.mask, factors->fixed);
    form->unprinted.mask = word_or(form->unprinted.mask, factors->unprinted);
    for (size_t k = 0; k < factors->illegal.count; k++)
      PUSH(form->illegal, factors->illegal.items[k]);
    if (factors->too_large)
      study->failure = "a table is too large";
  }
  form->fixed.value = word_and(study->base, form->fixed.mask);
  for (size_t i = 0; i < study->excluded.count; i++) {
    cusass_pattern excluded = study->excluded.items[i];
    cusass_word first = whole_clusters(study, word_bit(word_next(excluded.mask, 0)));
    bool in_one_cluster = !word_any(word_without(excluded.mask, first));
    if (!in_one_cluster && !word_meets(word_xor(excluded.value, study->base),
                                       word_and(excluded.mask, form->fixed.mask)))
      PUSH(form->illegal, excluded);
  }
}

bool compose_form(struct study *study) {
  size_t tries = 0;
  do
    enumerate_clusters(study);
  while (resolve_collisions(study) && ++tries < WORD_BITS);
  struct form *form = &study->form;
  if (tries == WORD_BITS) {
    study->failure = "its modifiers cannot be told apart";
    return false;
  }
  while (form->tables.count)
    table_free(&form->tables.items[--form->tables.count]);
  add_modifiers(study);
  for (unsigned i = 0; i < form->slot_count; i++)
    add_operand(study, i);
  add_patterns(study);
  if (form->tables.count > MAX_TABLES)
    study->failure = "it has too many tables";
  description_free(study->description);
  study->description = describe_form(form);
  return !study->failure;
}
