/* Tells apart the forms of a mnemonic that share an opcode, by a hash of the bits that differ. */
#include "emit.h"
#include "gen/model/search.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_SELECTOR_BITS = 8, SPARE_HASH_BITS = 3, MULTIPLIERS_TRIED = 2000, MOST_TRIED = 4 };

struct rivals {
  const struct claimant *claimants;
  size_t count;
  unsigned opcode;
};

/* The key folds the word's halves together, so a bit rules out its twin in the other half. */
static cusass_word twins_of(cusass_word bits) {
  return (cusass_word){bits.hi, bits.lo};
}

/* The fixed bit that separates the most pairs which `chosen` does not, or WORD_BITS. */
static unsigned best_fixed_bit(const struct rivals *rivals, cusass_word chosen) {
  unsigned pairs[WORD_BITS + 1] = {0};
  for (size_t i = 0; i < rivals->count; i++) {
    for (size_t k = 0; k < i; k++) {
      const cusass_pattern *a = &rivals->claimants[i].form->fixed;
      const cusass_pattern *b = &rivals->claimants[k].form->fixed;
      cusass_word differing = word_and(word_xor(a->value, b->value), word_and(a->mask, b->mask));
      if (word_meets(differing, chosen))
        continue;
      FOR_EACH_BIT(bit, word_without(differing, twins_of(chosen)))
        pairs[bit]++;
    }
  }
  unsigned best = WORD_BITS;
  for (unsigned bit = WORD_BITS; bit--;)
    best = pairs[bit] > pairs[best] ? bit : best;
  return best;
}

/* The bits by which the form may refuse a word that its fixed bits allow. */
static cusass_word refusing_bits(const struct form *form) {
  cusass_word bits = {0, 0};
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    if (table->rows.count < (size_t)1 << word_count(table->bits))
      bits = word_or(bits, table->bits);
  }
  for (size_t i = 0; i < form->illegal.count; i++)
    bits = word_or(bits, form->illegal.items[i].mask);
  return bits;
}

static cusass_word choose_bits(const struct rivals *rivals) {
  cusass_word chosen = {0, 0};
  for (unsigned bit; word_count(chosen) < MOST_SELECTOR_BITS &&
                     (bit = best_fixed_bit(rivals, chosen)) < WORD_BITS;)
    chosen = word_or(chosen, word_bit(bit));
  for (size_t i = 0; i < rivals->count; i++) {
    for (size_t k = 0; k < i; k++) {
      const struct form *a = rivals->claimants[i].form;
      const struct form *b = rivals->claimants[k].form;
      if (!patterns_agree(&a->fixed, &b->fixed))
        continue;
      cusass_word deciding = word_and(word_or(refusing_bits(a), a->fixed.mask),
                                      word_or(refusing_bits(b), b->fixed.mask));
      cusass_word more =
          word_or(chosen, word_without(deciding, word_and(a->fixed.mask, b->fixed.mask)));
      if (word_count(more) <= MOST_SELECTOR_BITS && !word_meets(more, twins_of(more)))
        chosen = more;
    }
  }
  return chosen;
}

/* The only form for words with these bits, or NULL. */
static const struct form *sole_form(const struct rivals *rivals, cusass_word mask,
                                    cusass_word value) {
  const struct form cell = {.fixed = {word_or(mask, (cusass_word){OPCODES - 1, 0}),
                                      word_or(value, (cusass_word){rivals->opcode, 0})}};
  for (int look_at_tables = 0; look_at_tables < 2; look_at_tables++) {
    const struct form *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < rivals->count; i++) {
      const struct form *form = rivals->claimants[i].form;
      cusass_word example;
      if (patterns_agree(&form->fixed, &cell.fixed) &&
          (!look_at_tables || forms_overlap(form, &cell, &example))) {
        found = form;
        count++;
      }
    }
    if (count < 2)
      return found;
  }
  return NULL;
}

struct cell {
  cusass_word bits;
  const struct form *form;
};

enum { MOST_CHOICES = 1 << (MOST_SELECTOR_BITS + SPARE_HASH_BITS) };

/* Fills in `choices`. False if cells with different forms collide, which leaves that choice NULL.
 */
static bool hash_cells(const cusass_selector *selector, const struct cell *cells, size_t count,
                       const struct form **choices) {
  bool taken[MOST_CHOICES] = {false};
  bool perfect = true;
  for (size_t i = 0; i < (size_t)1 << (64 - selector->shift); i++)
    choices[i] = NULL;
  for (size_t i = 0; i < count; i++) {
    size_t hash = cusass_selector_hash(selector, cells[i].bits);
    bool collides = taken[hash] && choices[hash] != cells[i].form;
    choices[hash] = collides ? NULL : cells[i].form;
    taken[hash] = true;
    perfect &= !collides;
  }
  return perfect;
}

static uint64_t next_random(uint64_t *state) {
  *state ^= *state << 13;
  *state ^= *state >> 7;
  return *state ^= *state << 17;
}

/* First tries the multiplier that lines the bits up at the top of the product. */
static void find_multiplier(cusass_selector *selector, const struct cell *cells, size_t count,
                            const struct form **choices) {
  cusass_word key = {selector->mask.lo | selector->mask.hi, 0};
  unsigned bits = word_count(key);
  unsigned place = selector->shift = 64 - (bits ? bits : 1);
  FOR_EACH_BIT(bit, key)
    selector->multiplier |= (uint64_t)1 << (place++ - bit);
  uint64_t state = 0x9e3779b97f4a7c15U;
  for (unsigned tried = 1; !hash_cells(selector, cells, count, choices) &&
                           tried < (SPARE_HASH_BITS + 1) * MULTIPLIERS_TRIED;
       tried++) {
    selector->shift -= tried % MULTIPLIERS_TRIED == 0;
    selector->multiplier = next_random(&state);
    selector->multiplier &= next_random(&state);
  }
}

static bool stands_apart(const struct rivals *rivals, const struct form *form) {
  for (size_t i = 0; i < rivals->count; i++) {
    const struct form *other = rivals->claimants[i].form;
    if (other != form && patterns_agree(&other->fixed, &form->fixed))
      return false;
  }
  return true;
}

/* Tries a few forms that compilers use before it asks the selector. */
static void emit_picker(cusass_buffer *code, const char *set, const struct rivals *rivals) {
  const char *mnemonic = rivals->claimants[0].form->mnemonic;
  say(code, "PICKER(%s, %s, 0x%03x) {\n", set, mnemonic, rivals->opcode);
  for (size_t i = 0, tried = 0; i < rivals->count && tried < MOST_TRIED; i++) {
    const struct form *form = rivals->claimants[i].form;
    if (form->evidence == EVIDENCE_COMPILED && stands_apart(rivals, form)) {
      say(code, "  TRY(%s, %s);\n", set, form->name);
      tried++;
    }
  }
  say(code, "  return SELECTED(%s, %s, 0x%03x);\n}\n", set, mnemonic, rivals->opcode);
}

void emit_selector(cusass_buffer *code, const char *set, unsigned opcode,
                   const struct claimant *claimants, size_t count) {
  struct rivals rivals = {claimants, count, opcode};
  cusass_selector selector = {.mask = choose_bits(&rivals)};
  struct cell cells[1 << MOST_SELECTOR_BITS];
  size_t cell_count = (size_t)1 << word_count(selector.mask);
  for (size_t i = 0; i < cell_count; i++) {
    cells[i].bits = word_deposit(i, selector.mask);
    cells[i].form = sole_form(&rivals, selector.mask, cells[i].bits);
  }
  const struct form *choices[MOST_CHOICES] = {NULL};
  find_multiplier(&selector, cells, cell_count, choices);

  say(code, "SELECTOR(%s, %s, 0x%03x, .mask = ", set, claimants[0].form->mnemonic, opcode);
  say_c_word(code, selector.mask);
  say(code, ", .multiplier = %#" PRIx64 ", .shift = %u, .choices = FORMS{", selector.multiplier,
      selector.shift);
  size_t size = cell_count == 1 ? 1 : (size_t)1 << (64 - selector.shift);
  for (size_t i = 0; i < size; i++) {
    if (choices[i])
      say(code, "\n  [%zu] = &%s_%s,", i, set, choices[i]->name);
    else if (i + 1 == size)
      say(code, "\n  [%zu] = NULL,", i);
  }
  say(code, "\n});\n");
  if (count > 1)
    emit_picker(code, set, &rivals);
}
