/* Words that put a form to the test. */
#include "compare.h"
#include "gen/emit/interpret.h"
#include "tools/probe/enumerate/enumerate.h"
#include "tools/probe/factor/factor.h"

#include <stdlib.h>

enum { COMPILED_SAMPLES = 48, COMPILED_SLOTS = 1024 };

/* Returns the clusters' bits that the text or the word's legality is known to depend on. */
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

static cusass_word random_control(struct study *study) {
  for (int tries = 0; tries < 256; tries++) {
    cusass_word bits = word_without(control_bits, study->fixed_control);
    cusass_word word = word_merge(study->base, bits, random_word(&study->random));
    if ((schedule_is_legal(&study->form, word) || random_below(&study->random, 8) == 0) &&
        !is_excluded(study, word))
      return word;
  }
  return study->base;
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
    word = word_merge(word, open, random_bytes(&study->random));
    word = word_merge(word, control_bits, random_control(study));
    PUSH(*out, with_random_fields(form, word, &study->random));
  }
}

void add_refused_samples(struct study *study, size_t count, word_list *out) {
  cusass_word active = active_bits(study);
  cusass_word loose = word_without(word_or(body_bits, guard_bits), study->field_bits);
  for (size_t tries = 0, made = 0; word_any(active) && tries < 8 * count && made < count; tries++) {
    cusass_word word =
        word_merge(study->base, word_without(loose, active), random_bytes(&study->random));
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
