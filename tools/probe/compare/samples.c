/* Words that put a form to the test. */
#include "tools/probe/interpret.h"
#include "tools/probe/study.h"

#include <stdlib.h>

enum { SMALL_FIELD_BITS = 4, MOST_SUFFIX_ROWS = 4, COMPILED_SAMPLES = 48, COMPILED_SLOTS = 1024 };

/* The bits that the text or legality is known to depend on. */
static cusass_word active_bits(const struct study *study) {
  return word_without(whole_clusters(study, word_or(body_bits, guard_bits)),
                      study->form.unprinted.mask);
}

void add_pair_samples(const struct study *study, word_list *out) {
  cusass_word active = active_bits(study);
  FOR_EACH_BIT(bit, active) {
    cusass_word others = word_without(active, whole_clusters(study, word_bit(bit)));
    for (unsigned other = word_next(others, bit); other < WORD_BITS;
         other = word_next(others, other + 1))
      PUSH(*out, word_xor(study->base, word_or(word_bit(bit), word_bit(other))));
  }
}

/* Every mix of special values in an operand's parts from `part` on. */
static void add_specials_from(const cusass_slot *slot, unsigned part, cusass_word word,
                              word_list *out) {
  if (part == CUSASS_PARTS) {
    PUSH(*out, word);
    unsigned negation = slot->flag_bits[__builtin_ctz(CUSASS_NOT)];
    if (negation)
      PUSH(*out, word_xor(word, word_bit(negation)));
    return;
  }
  const cusass_field *field = &slot->parts[part];
  bool is_value = part == CUSASS_PART_VALUE;
  if (!field->width || slot->kind >= CUSASS_MEMORY)
    add_specials_from(slot, part + 1, word, out);
  if (!field->width)
    return;
  bool inverted = field->traits & CUSASS_FIELD_INVERTED;
  add_specials_from(slot, part + 1, with_field(word, field, inverted ? 0 : UINT64_MAX), out);
  uint64_t count = !is_value ? 0 : field->width <= SMALL_FIELD_BITS ? (1U << field->width) - 1 : 2;
  for (uint64_t raw = 0; raw < count; raw++)
    add_specials_from(slot, part + 1, with_field(word, field, inverted ? ~raw : raw), out);
  /* A mask may go unprinted when it is full, and be narrower than its field. */
  for (unsigned ones = 2; slot->kind == CUSASS_INT && ones <= 16 && ones < field->width; ones++)
    PUSH(*out, with_field(word, field, (1U << ones) - 1));
}

void add_special_samples(const struct study *study, word_list *out) {
  const struct form *form = &study->form;
  PUSH(*out, study->base);
  for (unsigned i = 0; i < form->slot_count; i++)
    add_specials_from(&form->slots[i], 0, study->base, out);
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    const cusass_slot *slot = &form->slots[table->operand];
    if (table->role != CUSASS_TABLE_TEXT || slot->kind < CUSASS_MEMORY)
      continue;
    for (size_t row = 0; row < table->rows.count && row < MOST_SUFFIX_ROWS; row++) {
      cusass_word value = word_deposit(table->rows.items[row].value, table->bits);
      add_specials_from(slot, 0, word_merge(study->base, table->bits, value), out);
    }
  }
}

/* Special values are rare by chance, and they are where nvdisasm departs from its rules. */
static uint64_t random_raw(const cusass_field *field, uint64_t *random) {
  uint64_t raw = random_next(random);
  uint64_t one = (uint64_t)1 << random_below(random, field->width);
  switch (random_below(random, 16)) {
  case 0:
  case 1:
    return 0;
  case 2:
  case 3:
  case 4:
  case 5:
    return UINT64_MAX;
  case 6:
    return one;
  case 7:
    return raw & 1 ? 0 - one : raw & (one - 1);
  default:
    return raw;
  }
}

static cusass_word random_control(struct study *study) {
  for (int tries = 0; tries < 256; tries++) {
    cusass_word bits = word_without(control_bits, study->fixed_control);
    cusass_word word = word_merge(study->base, bits, random_word(&study->random));
    if ((schedule_is_legal(&study->form, word) || random_below(&study->random, 8) == 0) &&
        !is_barred(study, word))
      return word;
  }
  return study->base;
}

/* Unprinted bits may be a register that matters only when it is RZ, or only when it is not. */
static cusass_word random_filling(uint64_t *random) {
  cusass_word filling = random_word(random);
  cusass_word whole =
      word_and(random_word(random), (cusass_word){0x0101010101010101, 0x0101010101010101});
  whole = (cusass_word){whole.lo * 0xff, whole.hi * 0xff};
  switch (random_below(random, 4)) {
  case 0:
    return word_or(filling, whole);
  case 1:
    return whole;
  default:
    return filling;
  }
}

static cusass_word random_clusters(struct study *study, cusass_word word, size_t one_in) {
  for (size_t i = 0; i < study->clusters.count; i++) {
    const struct cluster *cluster = &study->clusters.items[i];
    const struct factors *factors = cluster->factors;
    if (!word_equal(factors->unprinted, cluster->bits) && random_below(&study->random, one_in) == 0)
      word = word_merge(word, cluster->bits,
                        factors->legal.items[random_below(&study->random, factors->legal.count)]);
  }
  return word;
}

void add_random_samples(struct study *study, size_t count, word_list *out) {
  const struct form *form = &study->form;
  cusass_word open = word_or(form->unprinted.mask, word_and(guard_bits, study->field_bits));
  for (size_t i = 0; i < count; i++) {
    cusass_word word = random_clusters(study, study->base, 1);
    word = word_merge(word, open, random_filling(&study->random));
    word = word_merge(word, control_bits, random_control(study));
    for (unsigned index = 0; index < form->slot_count * CUSASS_PARTS; index++) {
      const cusass_field *field = &form->slots[index / CUSASS_PARTS].parts[index % CUSASS_PARTS];
      if (field->width)
        word = with_field(word, field, random_raw(field, &study->random));
    }
    PUSH(*out, word);
  }
}

/* Words that the form refuses, in case it should not. */
void add_wild_samples(struct study *study, size_t count, word_list *out) {
  cusass_word active = active_bits(study);
  cusass_word loose = word_without(word_or(body_bits, guard_bits), study->field_bits);
  for (size_t tries = 0, made = 0; word_any(active) && tries < 8 * count && made < count; tries++) {
    cusass_word word =
        word_merge(study->base, word_without(loose, active), random_filling(&study->random));
    word = random_clusters(study, word, 1 + tries % 2);
    for (size_t spots = 1 + random_below(&study->random, 3); spots; spots--) {
      size_t pick = random_below(&study->random, word_count(active));
      unsigned bit = word_next(word_deposit((uint64_t)1 << pick % 64, active), 0);
      cusass_word near = word_and(word_range(bit - 2, 5), loose);
      word = word_merge(word, near, random_word(&study->random));
    }
    if (!form_accepts(&study->form, word))
      PUSH(*out, word), made++;
  }
}

/* A spread of the compilers' words: those that differ in modifiers or in which fields are special.
 */
void add_compiled_samples(const struct study *study, word_list *out) {
  const struct form *form = &study->form;
  cusass_word *kinds = allocate(COMPILED_SLOTS, sizeof *kinds);
  for (size_t i = 0; i < study->compiled_count; i++) {
    cusass_word word = study->compiled[i];
    if (!cusass_matches(&form->fixed, word))
      continue;
    uint64_t hash = word_hash(word_without(word, study->field_bits));
    for (unsigned index = 0; index < form->slot_count; index++) {
      const cusass_slot *slot = &form->slots[index];
      const cusass_field *field =
          &slot->parts[slot->kind == CUSASS_INT ? CUSASS_PART_VALUE : CUSASS_PART_REG];
      uint64_t raw = cusass_gather(field->pieces, CUSASS_FIELD_PIECES, word);
      hash = hash * 31 + (field->width && raw + 1 == (uint64_t)1 << field->width % 64);
    }
    cusass_word *kind = &kinds[hash % COMPILED_SLOTS];
    if (!word_any(*kind))
      *kind = word;
  }
  for (size_t i = 0, taken = 0; i < COMPILED_SLOTS && taken < COMPILED_SAMPLES; i++) {
    if (word_any(kinds[i]) && form_accepts(form, kinds[i]))
      PUSH(*out, kinds[i]), taken++;
  }
  free(kinds);
}
