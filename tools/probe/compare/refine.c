/* Shrinks each counterexample to the parts that matter, then joins those clusters or excludes
 * those values. */
#include "compare.h"
#include "gen/emit/interpret.h"
#include "tools/probe/enumerate/enumerate.h"

#include <stdlib.h>

enum { MOST_CASES = 4, SHRINK_PASSES = 5, MOST_VARIED_BITS = 11, SMALL_FIELD_BITS = 8 };

struct counterexample {
  struct study *study;
  struct observation *source;
  cusass_word word;
  enum outcome outcome;
  bool legal;
  pattern_list exclusions;
};

/* A unit is a cluster, a field, the guard or the control fields. Returns the units in which
 * `word` differs from the base. */
static word_list differing_units(const struct study *study, cusass_word word) {
  word_list all = {0};
  PUSH(all, control_bits);
  PUSH(all, word_and(guard_bits, study->field_bits));
  for (unsigned i = 0; i < study->form.slot_count * CUSASS_PARTS; i++)
    PUSH(all, field_bits(&study->form.slots[i / CUSASS_PARTS].parts[i % CUSASS_PARTS]));
  for (size_t i = 0; i < study->clusters.count; i++)
    PUSH(all, study->clusters.items[i].bits);
  size_t kept = 0;
  for (size_t i = 0; i < all.count; i++) {
    if (word_meets(all.items[i], word_xor(word, study->base)))
      all.items[kept++] = all.items[i];
  }
  all.count = kept;
  return all;
}

/* Takes the first of `words` that is still a counterexample. Returns its index, or their count. */
static size_t take_first(struct counterexample *example, const word_list *words) {
  const struct answer *answers = ask(words->items, words->count);
  for (size_t i = 0; i < words->count; i++) {
    enum outcome outcome = outcome_of(example->study, words->items[i], &answers[i]);
    if (is_counterexample(outcome)) {
      example->word = words->items[i];
      example->outcome = outcome;
      example->legal = answers[i].text != NULL;
      return i;
    }
  }
  return words->count;
}

/* Keeps the units without which the word is no counterexample, then adds others back until it is
 * one again. Returns whether the word is now minimal, as it is if none had to be added. */
static bool shrink_once(struct counterexample *example) {
  const struct study *study = example->study;
  cusass_word word = example->word;
  word_list units = differing_units(study, word);
  word_list words = {0};
  for (size_t i = 0; units.count > 1 && i < units.count; i++)
    PUSH(words, word_merge(word, units.items[i], study->base));
  const struct answer *answers = ask(words.items, words.count);
  cusass_word least = study->base;
  for (size_t i = 0; i < words.count; i++) {
    if (!is_counterexample(outcome_of(study, words.items[i], &answers[i])))
      least = word_merge(least, units.items[i], word);
  }
  bool done = units.count < 2 || word_equal(least, word);
  words.count = 0;
  PUSH(words, least);
  for (size_t i = 0; i < units.count; i++) {
    if (word_meets(word_xor(least, word), units.items[i]))
      PUSH(words, least = word_merge(least, units.items[i], word));
  }
  done = done || take_first(example, &words) == 0;
  free(units.items);
  free(words.items);
  return done;
}

/* Returns each of `bits` whose flip alone makes the form agree with nvdisasm. */
static cusass_word correcting_bits(const struct study *study, cusass_word word, cusass_word bits) {
  cusass_word words[WORD_BITS] = {{0, 0}};
  size_t count = 0;
  FOR_EACH_BIT(bit, bits)
    words[count++] = word_xor(word, word_bit(bit));
  const struct answer *answers = ask(words, count);
  cusass_word correcting = {0, 0};
  for (size_t i = 0; i < count; i++) {
    if (outcome_of(study, words[i], &answers[i]) == AGREES &&
        schedule_is_legal(&study->form, words[i]) == schedule_is_legal(&study->form, word))
      correcting = word_or(correcting, word_xor(word, words[i]));
  }
  return correcting;
}

/* Tries every value of `bits` in `word`, and returns a verdict on each, as cover() takes them. */
static uint8_t *vary(const struct study *study, cusass_word word, cusass_word bits) {
  size_t count = (size_t)1 << word_count(bits);
  cusass_word *words = allocate(count, sizeof *words);
  uint8_t *verdicts = allocate(count, 1);
  size_t asked = 0;
  for (size_t value = 0; value < count; value++) {
    words[asked] = word_merge(word, bits, word_deposit(value, bits));
    asked += form_accepts(&study->form, words[asked]);
  }
  const struct answer *answers = ask(words, asked);
  for (size_t i = 0; i < asked; i++) {
    enum outcome outcome = outcome_of(study, words[i], &answers[i]);
    verdicts[word_extract(words[i], bits)] = outcome == AGREES  ? KEEP
                                             : outcome == WRONG ? EXCLUDE
                                                                : EITHER;
  }
  free(words);
  return verdicts;
}

/* If operands or control fields behave differently under some modifiers than under the base's,
 * those modifiers belong to another form. This excludes them. */
static void exclude_modifiers(struct counterexample *example, cusass_word bits) {
  const struct study *study = example->study;
  uint8_t *verdicts = vary(study, example->word, bits);
  if (verdicts[word_extract(study->base, bits)] == EXCLUDE) {
    for (size_t value = 0; !(value >> word_count(bits)); value++)
      verdicts[value] = verdicts[value] == EITHER ? EITHER
                        : verdicts[value] == KEEP ? EXCLUDE
                                                  : KEEP;
  }
  cover(bits, verdicts, &example->exclusions);
  free(verdicts);
}

/* Excludes the fields' wrong values, but only under the modifiers for which they are wrong. */
static void exclude_field_values(struct counterexample *example, cusass_word correcting,
                                 cusass_word varied) {
  const struct study *study = example->study;
  word_list units = differing_units(study, example->word);
  cusass_word held = word_and(correcting, study->field_bits);
  for (size_t i = 0; i < units.count; i++) {
    cusass_word unit = units.items[i];
    bool one_value = !word_any(word_without(unit, correcting));
    if (word_meets(unit, study->field_bits) && !one_value && word_count(unit) <= SMALL_FIELD_BITS &&
        word_count(word_or(varied, unit)) <= MOST_VARIED_BITS)
      varied = word_or(varied, unit);
    else if (word_meets(unit, study->field_bits) && !word_meets(unit, correcting))
      held = word_or(held, unit);
  }
  free(units.items);
  if (word_count(varied) > MOST_VARIED_BITS)
    held = word_or(held, varied), varied = (cusass_word){0, 0};
  held = word_without(held, varied);
  uint8_t *verdicts = vary(study, example->word, varied);
  cover(varied, verdicts, &example->exclusions);
  for (size_t i = 0; i < example->exclusions.count; i++) {
    cusass_pattern *pattern = &example->exclusions.items[i];
    *pattern = (cusass_pattern){word_or(pattern->mask, held),
                                word_merge(pattern->value, held, example->word)};
  }
  free(verdicts);
}

static void investigate(void *item) {
  struct counterexample *example = item;
  const struct study *study = example->study;
  for (int pass = 0; pass < SHRINK_PASSES && !shrink_once(example);)
    pass++;
  cusass_word difference = word_xor(example->word, study->base);
  if (!word_meets(difference, study->field_bits))
    return;
  cusass_word idle =
      word_or(study->form.fixed.mask, word_without(study->form.unprinted.mask, control_bits));
  cusass_word all = {UINT64_MAX, UINT64_MAX};
  cusass_word correcting = correcting_bits(study, example->word, word_without(all, idle));
  cusass_word involved =
      word_without(whole_clusters(study, word_or(correcting, difference)), study->form.fixed.mask);
  if (word_any(involved) && word_count(involved) <= MOST_CLUSTER_BITS &&
      (example->legal || word_meets(difference, control_bits)))
    exclude_modifiers(example, involved);
  if (!example->exclusions.count)
    exclude_field_values(example, correcting, involved);
}

static void apply(struct study *study, const struct counterexample *example) {
  cusass_word difference = word_xor(example->word, study->base);
  for (size_t i = 0; i < example->exclusions.count; i++)
    exclude(study, example->exclusions.items[i]);
  if (word_meets(difference, study->field_bits) || !word_any(difference))
    return;
  cusass_word whole = whole_clusters(study, difference);
  if (join_clusters(study, whole))
    return;
  if (example->outcome == WRONG)
    pin_smallest(study, whole);
  else
    example->source->given_up = true;
}

/* Joins the two clusters of each counterexample that involves only two. These need no shrinking,
 * and one of them often explains many others. */
static bool join_pairs(struct study *study, const struct counterexample *examples, size_t count) {
  word_list pairs = {0};
  for (size_t i = 0; i < count; i++) {
    cusass_word difference = word_xor(examples[i].word, study->base);
    word_list units = differing_units(study, examples[i].word);
    if (units.count == 2 && !word_meets(difference, study->field_bits))
      PUSH(pairs, difference);
    free(units.items);
  }
  bool joined = false;
  for (size_t i = 0; i < pairs.count; i++)
    joined |= join_clusters(study, pairs.items[i]);
  free(pairs.items);
  return joined;
}

bool refine(struct study *study) {
  ARRAY(struct counterexample) examples = {0};
  size_t given_up = 0;
  for (size_t i = 0; i < study->observations.count; i++)
    given_up += study->observations.items[i].given_up;
  for (size_t i = 0; i < study->observations.count; i++) {
    struct observation *seen = &study->observations.items[i];
    enum outcome outcome = outcome_of(study, seen->word, &seen->answer);
    if (outcome == WRONG || (outcome == MISSED && !seen->given_up && given_up < MOST_CASES))
      PUSH(examples, (struct counterexample){
                         study, seen, seen->word, outcome, seen->answer.text != NULL, {0}});
  }
  if (examples.count && !join_pairs(study, examples.items, examples.count)) {
    size_t count = examples.count < MOST_CASES ? examples.count : MOST_CASES;
    for (size_t i = 0; i < count; i++)
      examples.items[i] = examples.items[i * examples.count / count];
    tasks_each(investigate, examples.items, count, sizeof *examples.items);
    for (size_t i = 0; i < count; i++) {
      apply(study, &examples.items[i]);
      free(examples.items[i].exclusions.items);
    }
  }
  free(examples.items);
  return examples.count != 0;
}
