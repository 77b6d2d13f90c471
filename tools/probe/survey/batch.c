#include "batch.h"

#include <stdlib.h>

enum { MOST_WAVES = 16, MOST_FORMS = 160, MOST_HINTS = 48, MOST_FAILURES = 2 };

struct attempt {
  struct study study;
  struct wave *wave;
  bool redundant; /* another study of this wave has the same operands */
};

struct wave {
  struct findings *findings;
  ARRAY(struct attempt) attempts;
};

const struct form *form_of(const struct findings *findings, cusass_word word) {
  for (size_t i = 0; i < findings->forms.count; i++) {
    if (form_accepts(&findings->forms.items[i], word))
      return &findings->forms.items[i];
  }
  return NULL;
}

/* Whether a form of its kind refuses the seed because a register runs past the last. */
static bool overflows(const struct findings *findings, cusass_word word) {
  for (size_t i = 0; i < findings->forms.count; i++) {
    const struct form *form = &findings->forms.items[i];
    for (unsigned k = 0; k < form->slot_count * CUSASS_PARTS; k++) {
      const cusass_field *field = &form->slots[k / CUSASS_PARTS].parts[k % CUSASS_PARTS];
      if (k % CUSASS_PARTS != CUSASS_PART_VALUE && is_following_register(field) &&
          form_accepts(form, word_without(word, field_bits(field))))
        return true;
    }
  }
  return false;
}

static bool is_abandoned(const struct findings *findings, const char *signature) {
  size_t failures = 0;
  for (size_t i = 0; i < findings->abandoned.count; i++)
    failures += findings->abandoned.items[i] == signature;
  return failures >= MOST_FAILURES;
}

/* Seeds of a kind together, the longest kinds and the best seeds first. */
static int by_promise(const void *left, const void *right) {
  const struct seed *a = left;
  const struct seed *b = right;
  int longer = (int)strlen(b->signature) - (int)strlen(a->signature);
  int order = longer ? longer : strcmp(a->signature, b->signature);
  order = order ? order : b->merit - a->merit;
  return order ? order
               : (word_hash(a->word) > word_hash(b->word)) -
                     (word_hash(a->word) < word_hash(b->word));
}

static void weed_seeds(struct findings *findings) {
  seed_list *seeds = &findings->seeds;
  bool exhausted = ++findings->waves > MOST_WAVES || findings->forms.count > MOST_FORMS;
  size_t kept = 0;
  for (size_t i = 0; i < seeds->count; i++) {
    struct seed seed = seeds->items[i];
    if (is_abandoned(findings, seed.signature) || overflows(findings, seed.word) ||
        form_of(findings, seed.word))
      continue;
    if (exhausted)
      PUSH(findings->abandoned, seed.signature);
    else
      seeds->items[kept++] = seed;
  }
  seeds->count = kept;
  if (kept)
    qsort(seeds->items, kept, sizeof *seeds->items, by_promise);
}

static bool is_subsequence(const char *part, const char *whole) {
  for (; *whole && *part; whole++)
    part += *part == *whole;
  return !*part;
}

/* A rare kind that lacks only operands of a common one is mostly that one, at its defaults. */
static bool can_wait(const struct wave *wave, const char *signature, size_t count) {
  for (size_t i = 0; i < wave->attempts.count; i++) {
    const struct study *study = &wave->attempts.items[i].study;
    if (wave->findings->waves == 1 && study->hints.count > 2 * count &&
        is_subsequence(signature, study->seed.signature))
      return true;
  }
  return false;
}

static void plan_attempts(struct wave *wave) {
  struct findings *findings = wave->findings;
  const seed_list *seeds = &findings->seeds;
  for (size_t first = 0, end = 0; first < seeds->count; first = end) {
    struct seed seed = seeds->items[first];
    while (end < seeds->count && seeds->items[end].signature == seed.signature)
      end++;
    if (can_wait(wave, seed.signature, end - first))
      continue;
    struct attempt attempt = {{.seed = seed,
                               .compiled = findings->compiled->items,
                               .compiled_count = findings->compiled->count,
                               .random = word_hash(seed.word)},
                              wave,
                              false};
    size_t hints = end - first < MOST_HINTS ? end - first : MOST_HINTS;
    for (size_t i = 0; i < hints; i++)
      PUSH(attempt.study.hints, seeds->items[first + i * (end - first) / hints].word);
    PUSH(wave->attempts, attempt);
  }
}

/* The bits for whose values the form refuses the word. */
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
  const struct form *known =
      find_fields(study, true) ? form_of(attempt->wave->findings, study->base) : NULL;
  if (!known)
    return;
  /* Other operand values led to a known form, so the seed is an exception to that one. */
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

/* Bars the words of `other` by one of the things in which the base differs from them. */
static void give_way(struct study *study, const struct form *other) {
  if (!cusass_matches(&other->fixed, study->base)) {
    bar(study, (cusass_pattern){word_without(other->fixed.mask, study->form.fixed.mask),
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
    bar_all(study, table->bits, verdicts);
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

/* Whether the study's form makes an older one needless, as it does one that lacks an optional name.
 */
static bool replaces(const struct study *study, const struct form *other, cusass_word base) {
  return study->form.slot_count > other->slot_count && form_accepts(&study->form, base) &&
         memcmp(study->form.schedules, other->schedules, sizeof other->schedules) == 0;
}

static void make_room(struct findings *findings, struct study *study) {
  for (size_t i = findings->forms.count; findings->forms.items && i-- && !study->failure;) {
    struct form *other = &findings->forms.items[i];
    cusass_word example;
    if (!forms_overlap(&study->form, other, &example))
      continue;
    if (replaces(study, other, findings->bases.items[i])) {
      form_free(other);
      *other = findings->forms.items[--findings->forms.count];
      findings->bases.items[i] = findings->bases.items[--findings->bases.count];
      continue;
    }
    give_way(study, other);
    if (compose_form(study) && forms_overlap(&study->form, other, &example))
      study->failure = "it overlaps another";
  }
}

static void harvest(struct findings *findings, struct study *study) {
  for (size_t i = 0; i < study->strays.count; i++)
    PUSH(findings->seeds, study->strays.items[i]);
  if (!study->failure && form_of(findings, study->base))
    study->failure = form_of(findings, study->seed.word) ? NULL : "its base is another form's";
  else if (!study->failure)
    make_room(findings, study);
  if (study->failure) {
    PUSH(findings->abandoned, study->seed.signature);
    if (findings->verbose)
      report_failure(study);
  } else if (!form_of(findings, study->base)) {
    PUSH(findings->forms, study->form);
    PUSH(findings->bases, study->base);
    study->form = (struct form){0};
  }
}

bool study_wave(struct findings *findings) {
  struct wave wave = {findings, {0}};
  weed_seeds(findings);
  plan_attempts(&wave);
  struct attempt *attempts = wave.attempts.items;
  size_t count = wave.attempts.count;
  tasks_each(find_attempt_fields, attempts, count, sizeof *attempts);
  for (size_t i = 0; i < count; i++) {
    for (size_t k = 0; k < i; k++)
      attempts[i].redundant |= same_operands(&attempts[i].study, &attempts[k].study);
  }
  tasks_each(complete_attempt, attempts, count, sizeof *attempts);
  for (size_t i = 0; i < count; i++) {
    if (!attempts[i].redundant)
      harvest(findings, &attempts[i].study);
    study_free(&attempts[i].study);
  }
  free(attempts);
  return count != 0;
}

void findings_free(struct findings *findings) {
  free(findings->forms.items);
  free(findings->bases.items);
  free(findings->seeds.items);
  free(findings->abandoned.items);
}
