/* One table for each place of a published form's modifiers, in print order. */
#include "places.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool add_row(struct inference *inference, struct table *table, cusass_word word,
                    struct span text) {
  cusass_row row = {.value = (uint16_t)word_extract(word, table->bits)};
  if (names_illegal_value(text))
    return true;
  if (text.length + 1 >= sizeof row.text || !is_row_text(text))
    return FAIL(inference->head.where, "`%.*s` is no modifier", QUOTED(text));
  if (text.length)
    row.length = (uint8_t)snprintf(row.text, sizeof row.text, ".%.*s", QUOTED(text));
  PUSH(table->rows, row);
  return true;
}

/* Where several cells bear on one place, the page shows each only with the others at 0. */
static bool make_table(struct inference *inference, const struct places *places, unsigned place,
                       struct table *table) {
  struct span base = places->list[place].base;
  unsigned editors = 0;
  for (size_t i = 0; i < places->editors.count; i++) {
    if (places->editors.items[i].places >> place & 1) {
      table->bits = word_or(table->bits, places->editors.items[i].bits);
      editors++;
    }
  }
  if (word_count(table->bits) > CUSASS_TABLE_BITS)
    return LEAVE_OUT(inference, base.where, "a modifier depends on over %d bits",
                     CUSASS_TABLE_BITS);
  bool made = add_row(inference, table, (cusass_word){0, 0}, base);
  for (size_t i = 0; i < places->editors.count; i++) {
    const struct editor *editor = &places->editors.items[i];
    for (size_t k = 1; made && editor->places >> place & 1 && k < editor->edits.count; k++) {
      const struct edit *edit = &editor->edits.items[k];
      made = add_row(inference, table, word_deposit(edit->value, editor->bits),
                     edit->changed >> place & 1 ? edit->texts[place] : base);
    }
  }
  if (editors > 1)
    REPAIR(inference, inference->head.where,
           "%u groups depend on each other, so only one may be nonzero", editors);
  return made && (table->rows.count ||
                  LEAVE_OUT(inference, base.where,
                            "no row gives a legal modifier in place of `%.*s`", QUOTED(base)));
}

static bool table_has(const struct table *table, struct span patterns) {
  for (size_t i = 0; i < table->rows.count; i++) {
    if (has_modifier(span_of_row(&table->rows.items[i]), patterns))
      return true;
  }
  return false;
}

/* earlier[p] gathers the places that are printed before p. */
static void order_by_facts(const struct inference *inference, const struct table *tables,
                           unsigned count, place_set *earlier) {
  const struct published_fact *fact = NULL;
  FOR_EACH_FACT(fact, inference, FACT_ORDER) {
    place_set passed = 0;
    for (struct span list = fact->body; !at_end(&list);) {
      struct span pattern = take_item(&list);
      place_set here = 0;
      for (unsigned i = 0; i < count; i++) {
        if (!(passed >> i & 1) && table_has(&tables[i], pattern)) {
          earlier[i] |= passed;
          here |= 1U << i;
        }
      }
      passed |= here;
    }
  }
  for (unsigned via = 0; via < count; via++) {
    for (unsigned i = 0; i < count; i++)
      earlier[i] |= earlier[i] >> via & 1 ? earlier[via] : 0;
  }
}

static const char *example_text(const struct table *table) {
  size_t row = 0;
  while (row + 1 < table->rows.count && !table->rows.items[row].length)
    row++;
  return table->rows.items[row].text;
}

static bool put_in_order(struct inference *inference, const struct places *places) {
  struct table *tables = inference->form->tables.items;
  place_set earlier[MAX_PLACES] = {0};
  for (unsigned i = 0; i < places->distilled_count; i++)
    earlier[i] = (1U << i) - 1;
  order_by_facts(inference, tables, places->count, earlier);
  struct table ordered[MAX_PLACES];
  for (unsigned i = 0; i < places->count; i++) {
    for (unsigned k = 0; k < i; k++) {
      if ((earlier[i] >> k & 1) == (earlier[k] >> i & 1))
        return LEAVE_OUT(inference, inference->head.where,
                         "the print order of %s and %s is unknown", example_text(&tables[k]),
                         example_text(&tables[i]));
    }
  }
  for (unsigned i = 0; i < places->count; i++)
    ordered[__builtin_popcount(earlier[i])] = tables[i];
  for (unsigned i = 0; i < places->count; i++)
    tables[i] = ordered[i];
  return true;
}

typedef ARRAY(cusass_pattern) pattern_list;

static pattern_list words_with(const struct form *form, struct span modifiers) {
  pattern_list found = {0};
  for (size_t i = 0; modifiers.length && i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    for (size_t k = 0; k < table->rows.count; k++) {
      const cusass_row *row = &table->rows.items[k];
      if (has_modifier(span_of_row(row), modifiers))
        PUSH(found, (cusass_pattern){table->bits, word_deposit(row->value, table->bits)});
    }
  }
  return found;
}

/* `never: A B, C D` forbids each of A and B together with each of C and D. */
static void forbid_pairs(struct form *form, struct span body) {
  pattern_list firsts = words_with(form, take_until(&body, ','));
  pattern_list seconds = words_with(form, body);
  for (size_t i = 0; i < firsts.count && form->illegal.count <= MAX_ILLEGAL_PATTERNS; i++) {
    for (size_t k = 0; k < seconds.count; k++) {
      const cusass_pattern *a = &firsts.items[i];
      const cusass_pattern *b = &seconds.items[k];
      if (patterns_agree(a, b))
        PUSH(form->illegal,
             (cusass_pattern){word_or(a->mask, b->mask), word_or(a->value, b->value)});
    }
  }
  free(firsts.items);
  free(seconds.items);
}

bool infer_modifiers(struct inference *inference) {
  struct places places;
  bool made = find_places(inference, &places);
  for (unsigned place = 0; made && place < places.count; place++) {
    PUSH(inference->form->tables, (struct table){.role = CUSASS_TABLE_MODIFIER});
    made = make_table(inference, &places, place, &inference->form->tables.items[place]);
  }
  made = made && put_in_order(inference, &places);
  const struct published_fact *fact = NULL;
  FOR_EACH_FACT(fact, inference, FACT_NEVER) {
    forbid_pairs(inference->form, fact->body);
  }
  places_free(&places);
  return made;
}
