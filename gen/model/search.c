/* The search decides one bit at a time, and keeps for each table the rows that are still possible.
 * It therefore looks at a row once per bit of its table, not once per step. */
#include "search.h"

#include "bits.h"

#include <stdlib.h>

enum { MOST_STEPS = 1 << 18, MOST_TABLES = 2 * MAX_TABLES };

struct possible_rows {
  cusass_word bits;
  uint16_t *values;
  size_t count;
};

struct search {
  const struct form *forms[2]; /* the second may be NULL */
  struct possible_rows tables[MOST_TABLES];
  unsigned table_count;
  unsigned long steps;
  cusass_word example;
  cusass_word asked; /* the bits whose every value is to be tried */
  bool *answers;
};

/* Returns false if no word under `known` is accepted. Otherwise it names, in `open`, a bit that
 * still decides the matter, if there is one. */
static bool may_accept(const struct search *search, const cusass_pattern *known, unsigned *open) {
  for (unsigned i = 0; i < search->table_count; i++) {
    const struct possible_rows *rows = &search->tables[i];
    cusass_word unknown = word_without(rows->bits, known->mask);
    if (!rows->count)
      return false;
    if (rows->count < (size_t)1 << word_count(unknown) && *open == WORD_BITS)
      *open = word_next(unknown, 0);
  }
  for (unsigned side = 0; side < 2 && search->forms[side]; side++) {
    for (size_t i = 0; i < search->forms[side]->illegal.count; i++) {
      const cusass_pattern *illegal = &search->forms[side]->illegal.items[i];
      if (!patterns_agree(known, illegal))
        continue;
      cusass_word unknown = word_without(illegal->mask, known->mask);
      if (!word_any(unknown))
        return false;
      if (*open == WORD_BITS)
        *open = word_next(unknown, 0);
    }
  }
  return true;
}

/* Moves the rows that agree with `known` on the bits of `mask` to the front, and keeps those. */
static void keep_rows(struct search *search, cusass_word mask, const cusass_pattern *known) {
  for (struct possible_rows *rows = search->tables; rows < search->tables + search->table_count;
       rows++) {
    if (!word_meets(rows->bits, mask))
      continue;
    uint64_t decided = word_extract(mask, rows->bits);
    uint64_t wanted = word_extract(known->value, rows->bits);
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
      uint16_t value = rows->values[i];
      if (!((value ^ wanted) & decided)) {
        rows->values[i] = rows->values[kept];
        rows->values[kept++] = value;
      }
    }
    rows->count = kept;
  }
}

static bool find_word(struct search *search, cusass_pattern known) {
  unsigned asked = word_next(word_without(search->asked, known.mask), 0);
  unsigned bit = asked;
  if (!may_accept(search, &known, &bit))
    return false;
  if (asked == WORD_BITS && (bit == WORD_BITS || ++search->steps > MOST_STEPS)) {
    search->example = known.value;
    if (search->answers)
      search->answers[word_extract(known.value, search->asked)] = true;
    return true;
  }
  size_t counts[MOST_TABLES];
  unsigned table_count = search->table_count;
  for (unsigned i = 0; i < table_count; i++)
    counts[i] = search->tables[i].count;
  known.mask = word_or(known.mask, word_bit(bit));
  bool found = false;
  for (unsigned set = 0; set < 2 && (!found || asked < WORD_BITS); set++) {
    known.value = set ? word_or(known.value, word_bit(bit)) : known.value;
    keep_rows(search, word_bit(bit), &known);
    found |= find_word(search, known);
    for (unsigned i = 0; i < table_count; i++)
      search->tables[i].count = counts[i];
  }
  return found;
}

static bool run_search(struct search *search, cusass_pattern known) {
  for (unsigned side = 0; side < 2 && search->forms[side]; side++) {
    for (size_t i = 0; i < search->forms[side]->tables.count && i < MAX_TABLES; i++) {
      const struct table *table = &search->forms[side]->tables.items[i];
      uint16_t *values = allocate(table->rows.count, sizeof *values);
      for (size_t k = 0; k < table->rows.count; k++)
        values[k] = table->rows.items[k].value;
      search->tables[search->table_count++] =
          (struct possible_rows){table->bits, values, table->rows.count};
    }
  }
  keep_rows(search, known.mask, &known);
  bool found = find_word(search, known);
  for (unsigned i = 0; i < search->table_count; i++)
    free(search->tables[i].values);
  return found;
}

bool forms_overlap(const struct form *a, const struct form *b, cusass_word *example) {
  if (!patterns_agree(&a->fixed, &b->fixed))
    return false;
  struct search search = {.forms = {a, a == b ? NULL : b}};
  bool found = run_search(&search, (cusass_pattern){word_or(a->fixed.mask, b->fixed.mask),
                                                    word_or(a->fixed.value, b->fixed.value)});
  *example = search.example;
  return found;
}

bool *legal_values(const struct form *form, cusass_word bits) {
  struct search search = {.forms = {form}, .asked = bits};
  search.answers = allocate((size_t)1 << word_count(bits), sizeof *search.answers);
  run_search(&search, form->fixed);
  return search.answers;
}
