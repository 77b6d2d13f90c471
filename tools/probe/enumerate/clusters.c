/* Keeps a study's clusters, and the patterns that its form excludes. */
#include "enumerate.h"
#include "tools/probe/factor/factor.h"
#include "tools/probe/operands/operands.h"

#include <stdlib.h>

bool read_cell(const struct study *study, const struct reading *reading, struct cell *out) {
  const struct reading *base = &study->reading;
  *out = (struct cell){0};
  if (reading->mnemonic != base->mnemonic || reading->guard.kind != base->guard.kind)
    return false;
  unsigned used = 0;
  for (unsigned i = 0; i < base->count; i++) {
    const cusass_token *token = &reading->tokens[used];
    if (used < reading->count && same_numbers(&base->tokens[i], token)) {
      out->texts[i] = token->operand.text;
      out->flags[i] = token->operand.flags;
      used++;
    } else if (base->tokens[i].operand.kind == CUSASS_NAME) {
      out->texts[i] = intern("", 0);
    } else {
      return false;
    }
  }
  out->modifiers = used == reading->count ? reading->modifiers : NULL;
  return out->modifiers != NULL;
}

struct seed make_seed(cusass_word word, const struct reading *reading) {
  /* Prefer a seed with a stall. A form that takes only `Y:S00` must not be found in place of one
   * that takes any stall. */
  bool stalled = word_equal(word_and(word, control_bits), stalled_control);
  return (struct seed){word, reading->signature, base_score(reading) + (stalled ? 1000 : 0)};
}

void add_new_seed(struct study *study, cusass_word word, const struct reading *reading) {
  if (reading->mnemonic)
    PUSH(study->new_seeds, make_seed(word_merge(word, control_bits, study->base), reading));
}

void cluster_free(struct cluster *cluster) {
  free(cluster->cells);
  factors_free(cluster->factors);
}

cusass_word whole_clusters(const struct study *study, cusass_word bits) {
  cusass_word whole = {0, 0};
  for (size_t i = 0; i < study->clusters.count; i++) {
    if (word_meets(study->clusters.items[i].bits, bits))
      whole = word_or(whole, study->clusters.items[i].bits);
  }
  return whole;
}

bool join_clusters(struct study *study, cusass_word bits) {
  cusass_word whole = whole_clusters(study, bits);
  if (word_count(whole) > MOST_CLUSTER_BITS)
    return false;
  size_t kept = 0;
  for (size_t i = 0; i < study->clusters.count; i++) {
    struct cluster cluster = study->clusters.items[i];
    if (word_meets(cluster.bits, whole) && !word_equal(cluster.bits, whole)) {
      cluster_free(&cluster);
      if (!word_has(cluster.bits, word_next(whole, 0)))
        continue;
      cluster = (struct cluster){whole, NULL, NULL};
    }
    study->clusters.items[kept++] = cluster;
  }
  study->clusters.count = kept;
  return true;
}

void exclude(struct study *study, cusass_pattern pattern) {
  pattern.value = word_and(pattern.value, pattern.mask);
  if (cusass_matches(&pattern, study->base))
    return;
  for (size_t i = 0; i < study->excluded.count; i++) {
    const cusass_pattern *old = &study->excluded.items[i];
    if (!word_any(word_without(old->mask, pattern.mask)) && cusass_matches(old, pattern.value))
      return;
  }
  PUSH(study->excluded, pattern);
  for (size_t i = 0; i < study->clusters.count; i++) {
    struct cluster *cluster = &study->clusters.items[i];
    if (!word_any(word_without(pattern.mask, cluster->bits))) {
      factors_free(cluster->factors);
      cluster->factors = NULL;
    }
  }
}

void exclude_values(struct study *study, cusass_word bits, const uint8_t *verdicts) {
  pattern_list patterns = {0};
  cover(bits, verdicts, &patterns);
  for (size_t i = 0; i < patterns.count; i++)
    exclude(study, patterns.items[i]);
  free(patterns.items);
}

bool is_excluded(const struct study *study, cusass_word word) {
  for (size_t i = 0; i < study->excluded.count; i++) {
    if (cusass_matches(&study->excluded.items[i], word))
      return true;
  }
  return false;
}

void pin_bits(struct study *study, cusass_word bits) {
  FOR_EACH_BIT(bit, bits)
    exclude(study, (cusass_pattern){word_bit(bit), word_xor(study->base, word_bit(bit))});
}

void pin_smallest(struct study *study, cusass_word bits) {
  cusass_word smallest = {0, 0};
  for (size_t i = 0; i < study->clusters.count; i++) {
    cusass_word own = study->clusters.items[i].bits;
    if (word_meets(own, bits) && (!word_any(smallest) || word_count(own) < word_count(smallest)))
      smallest = own;
  }
  pin_bits(study, smallest);
}

void enumerate_clusters(struct study *study) {
  word_list words = {0};
  for (size_t i = 0; i < study->clusters.count; i++) {
    const struct cluster *cluster = &study->clusters.items[i];
    for (size_t value = 0; !cluster->cells && !(value >> word_count(cluster->bits)); value++)
      PUSH(words, word_merge(study->base, cluster->bits, word_deposit(value, cluster->bits)));
  }
  const struct answer *answers = ask(words.items, words.count);
  size_t next = 0;
  for (size_t i = 0; i < study->clusters.count && next < words.count; i++) {
    struct cluster *cluster = &study->clusters.items[i];
    if (cluster->cells)
      continue;
    size_t count = (size_t)1 << word_count(cluster->bits);
    cluster->cells = allocate(count, sizeof *cluster->cells);
    for (size_t value = 0; value < count; value++, next++) {
      struct reading reading;
      read_answer(&answers[next], study->relative, &reading);
      if (!read_cell(study, &reading, &cluster->cells[value]))
        add_new_seed(study, words.items[next], &reading);
    }
  }
  free(words.items);
}
