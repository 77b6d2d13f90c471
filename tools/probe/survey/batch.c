#include "batch.h"

#include "gen/model/search.h"
#include "tools/probe/enumerate/enumerate.h"
#include "tools/probe/operands/operands.h"

#include <stdlib.h>

enum { MOST_BATCHES = 16, MOST_FORMS = 160, MOST_SIMILAR_WORDS = 48, MOST_FAILURES = 2 };

struct attempt {
  struct study study;
  struct batch *batch;
  bool redundant; /* another study of this batch has the same operands */
};

struct batch {
  struct opcode_forms *found;
  ARRAY(struct attempt) attempts;
};

/* Returns the index of the form that takes the word, or the count of forms. */
static size_t find_form(const struct opcode_forms *found, cusass_word word) {
  size_t i = 0;
  while (i < found->forms.count && !form_accepts(&found->forms.items[i], word))
    i++;
  return i;
}

bool has_form(const struct opcode_forms *found, cusass_word word) {
  return find_form(found, word) < found->forms.count;
}

/* Whether a known form refuses the word only because a following register runs past the last
 * one. */
static bool overflows(const struct opcode_forms *found, cusass_word word) {
  for (size_t i = 0; i < found->forms.count; i++) {
    const struct form *form = &found->forms.items[i];
    for (unsigned k = 0; k < form->slot_count * CUSASS_PARTS; k++) {
      const cusass_field *field = &form->slots[k / CUSASS_PARTS].parts[k % CUSASS_PARTS];
      if (k % CUSASS_PARTS != CUSASS_PART_VALUE && is_following_register(field) &&
          form_accepts(form, word_without(word, field_bits(field))))
        return true;
    }
  }
  return false;
}

static bool is_abandoned(const struct opcode_forms *found, const char *signature) {
  size_t failures = 0;
  for (size_t i = 0; i < found->abandoned.count; i++)
    failures += found->abandoned.items[i] == signature;
  return failures >= MOST_FAILURES;
}

/* Groups seeds by signature, with the longest signatures and the best seeds first. */
static int compare_seeds(const void *left, const void *right) {
  const struct seed *a = left;
  const struct seed *b = right;
  int longer = (int)strlen(b->signature) - (int)strlen(a->signature);
  int order = longer ? longer : strcmp(a->signature, b->signature);
  order = order ? order : b->score - a->score;
  return order ? order
               : (word_hash(a->word) > word_hash(b->word)) -
                     (word_hash(a->word) < word_hash(b->word));
}

/* Drops the seeds that need no study or have had their chance, and sorts the rest. */
static void prune_seeds(struct opcode_forms *found) {
  seed_list *seeds = &found->seeds;
  bool exhausted = ++found->batches > MOST_BATCHES || found->forms.count > MOST_FORMS;
  size_t kept = 0;
  for (size_t i = 0; i < seeds->count; i++) {
    struct seed seed = seeds->items[i];
    if (is_abandoned(found, seed.signature) || overflows(found, seed.word) ||
        has_form(found, seed.word))
      continue;
    if (exhausted)
      PUSH(found->abandoned, seed.signature);
    else
      seeds->items[kept++] = seed;
  }
  seeds->count = kept;
  if (kept)
    qsort(seeds->items, kept, sizeof *seeds->items, compare_seeds);
}

static bool is_subsequence(const char *part, const char *whole) {
  for (; *whole && *part; whole++)
    part += *part == *whole;
  return !*part;
}

/* A rare signature that only lacks some operands of a common one is usually the same form, with
 * those operands at their defaults. Studying the common one first saves the work. */
static bool can_wait(const struct batch *batch, const char *signature, size_t count) {
  for (size_t i = 0; i < batch->attempts.count; i++) {
    const struct study *study = &batch->attempts.items[i].study;
    if (batch->found->batches == 1 && study->similar_words.count > 2 * count &&
        is_subsequence(signature, study->seed.signature))
      return true;
  }
  return false;
}

static void plan_attempts(struct batch *batch) {
  struct opcode_forms *found = batch->found;
  const seed_list *seeds = &found->seeds;
  for (size_t first = 0, end = 0; first < seeds->count; first = end) {
    struct seed seed = seeds->items[first];
    while (end < seeds->count && seeds->items[end].signature == seed.signature)
      end++;
    if (can_wait(batch, seed.signature, end - first))
      continue;
    struct attempt attempt = {{.seed = seed,
                               .compiled = found->compiled->items,
                               .compiled_count = found->compiled->count,
                               .random = word_hash(seed.word)},
                              batch,
                              false};
    size_t similar_words = end - first < MOST_SIMILAR_WORDS ? end - first : MOST_SIMILAR_WORDS;
    for (size_t i = 0; i < similar_words; i++)
      PUSH(attempt.study.similar_words,
           seeds->items[first + i * (end - first) / similar_words].word);
    PUSH(batch->attempts, attempt);
  }
}

/* Returns the bits of the form's illegal patterns that the word matches. */
static cusass_word refused_bits(const struct form *form, cusass_word word) {
  cusass_word refused = {0, 0};
  for (size_t i = 0; i < form->illegal.count; i++) {
    if (cusass_matches(&form->illegal.items[i], word))
      refused = word_or(refused, form->illegal.items[i].mask);
  }
  return refused;
}

static void find_attempt_fields(void *item) {
  struct attempt *attempt = item;
  struct study *study = &attempt->study;
  const struct opcode_forms *found = attempt->batch->found;
  if (!find_fields(study, true) || !has_form(found, study->base))
    return;
  const struct form *known = &found->forms.items[find_form(found, study->base)];
  /* Changing the seed's operand values led to a known form, so the seed is a special case that
   * this form refuses. Start again, keeping the values that make it one. */
  struct study fresh = {
      .seed = study->seed, .held = refused_bits(known, study->seed.word), .random = study->random};
  study_free(study);
  *study = fresh;
  find_fields(study, word_any(study->held));
}

static bool same_operands(const struct study *a, const struct study *b) {
  bool same = !a->failure && !b->failure && a->reading.signature == b->reading.signature &&
              a->form.slot_count == b->form.slot_count && word_equal(a->field_bits, b->field_bits);
  for (unsigned i = 0; same && i < a->form.slot_count; i++) {
    const cusass_slot *one = &a->form.slots[i];
    const cusass_slot *other = &b->form.slots[i];
    same = one->kind == other->kind && one->style == other->style &&
           memcmp(one->parts, other->parts, sizeof one->parts) == 0;
  }
  return same;
}

static void complete_attempt(void *item) {
  struct attempt *attempt = item;
  if (!attempt->redundant && !attempt->study.failure)
    complete_study(&attempt->study);
}

/* Excludes the words of `other` from the study's form, by one of the reasons for which `other`
 * refuses the base. */
static void exclude_form(struct study *study, const struct form *other) {
  if (!cusass_matches(&other->fixed, study->base)) {
    exclude(study, (cusass_pattern){word_without(other->fixed.mask, study->form.fixed.mask),
                                    other->fixed.value});
    return;
  }
  for (size_t i = 0; i < other->tables.count; i++) {
    const struct table *table = &other->tables.items[i];
    if (table_row(table, study->base))
      continue;
    uint8_t *verdicts = allocate((size_t)1 << word_count(table->bits), 1);
    memset(verdicts, KEEP, (size_t)1 << word_count(table->bits));
    for (size_t k = 0; k < table->rows.count; k++)
      verdicts[table->rows.items[k].value] = EXCLUDE;
    exclude_values(study, table->bits, verdicts);
    free(verdicts);
    return;
  }
  for (size_t i = 0; i < other->illegal.count; i++) {
    if (cusass_matches(&other->illegal.items[i], study->base)) {
      pin_bits(study, other->illegal.items[i].mask);
      return;
    }
  }
}

/* Whether the study's form makes an older one needless. That happens when the older one lacks an
 * optional operand. */
static bool replaces(const struct study *study, const struct form *other, cusass_word base) {
  return study->form.slot_count > other->slot_count && form_accepts(&study->form, base) &&
         memcmp(study->form.schedules, other->schedules, sizeof other->schedules) == 0;
}

/* Resolves each overlap between the study's form and the known ones, or fails the study. */
static void resolve_overlaps(struct opcode_forms *found, struct study *study) {
  for (size_t i = found->forms.count; i-- && !study->failure;) {
    struct form *other = &found->forms.items[i];
    cusass_word example;
    if (!forms_overlap(&study->form, other, &example))
      continue;
    if (replaces(study, other, found->bases.items[i])) {
      form_free(other);
      *other = found->forms.items[--found->forms.count];
      found->bases.items[i] = found->bases.items[--found->bases.count];
      continue;
    }
    exclude_form(study, other);
    if (compose_form(study) && forms_overlap(&study->form, other, &example))
      study->failure = "it overlaps another";
  }
}

static void keep_result(struct opcode_forms *found, struct study *study) {
  for (size_t i = 0; i < study->new_seeds.count; i++)
    PUSH(found->seeds, study->new_seeds.items[i]);
  if (!study->failure && has_form(found, study->base))
    study->failure = has_form(found, study->seed.word) ? NULL : "its base is another form's";
  else if (!study->failure)
    resolve_overlaps(found, study);
  if (study->failure) {
    PUSH(found->abandoned, study->seed.signature);
    if (found->verbose)
      report_failure(study);
  } else if (!has_form(found, study->base)) {
    PUSH(found->forms, study->form);
    PUSH(found->bases, study->base);
    study->form = (struct form){0};
  }
}

bool study_batch(struct opcode_forms *found) {
  struct batch batch = {found, {0}};
  prune_seeds(found);
  plan_attempts(&batch);
  struct attempt *attempts = batch.attempts.items;
  size_t count = batch.attempts.count;
  tasks_each(find_attempt_fields, attempts, count, sizeof *attempts);
  for (size_t i = 0; i < count; i++) {
    for (size_t k = 0; k < i; k++)
      attempts[i].redundant |= same_operands(&attempts[i].study, &attempts[k].study);
  }
  tasks_each(complete_attempt, attempts, count, sizeof *attempts);
  for (size_t i = 0; i < count; i++) {
    if (!attempts[i].redundant)
      keep_result(found, &attempts[i].study);
    study_free(&attempts[i].study);
  }
  free(attempts);
  return count != 0;
}

void opcode_forms_free(struct opcode_forms *found) {
  free(found->forms.items);
  free(found->bases.items);
  free(found->seeds.items);
  free(found->abandoned.items);
}
