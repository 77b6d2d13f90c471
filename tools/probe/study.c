#include "study.h"

#include "gen/emit/describe.h"
#include "gen/emit/interpret.h"
#include "tools/probe/compare/compare.h"
#include "tools/probe/enumerate/aliases.h"
#include "tools/probe/enumerate/enumerate.h"
#include "tools/probe/operands/operands.h"

#include <stdlib.h>

enum {
  MOST_REFINEMENTS = 24,
  LEAST_SAMPLES = 96,
  SAMPLES_PER_ROW = 3,
  MOST_SAMPLES = 1500,
  CLEAN_BATCHES = 2 /* the test ends when this many in a row show no counterexample */
};

/* Asks nvdisasm about the words, keeps the answers, and empties the list. */
static void observe(struct study *study, word_list *words) {
  const struct answer *answers = ask(words->items, words->count);
  for (size_t i = 0; i < words->count; i++) {
    struct observation seen = {words->items[i], answers[i], false};
    if (seen.answer.text) {
      size_t size = strlen(seen.answer.text) + 1;
      seen.answer.text = memcpy(allocate(size, 1), seen.answer.text, size);
    }
    PUSH(study->observations, seen);
  }
  words->count = 0;
}

static size_t batch_size(const struct study *study) {
  size_t count = LEAST_SAMPLES;
  for (size_t i = 0; i < study->form.tables.count; i++)
    count += SAMPLES_PER_ROW * study->form.tables.items[i].rows.count;
  return count < MOST_SAMPLES ? count : MOST_SAMPLES;
}

/* Refines the form until it agrees with every observation so far. Returns whether it had to
 * change. */
static bool refine_until_right(struct study *study, unsigned *refinements) {
  unsigned before = *refinements;
  while (compose_form(study)) {
    fit_styles(study);
    if (!refine(study))
      break;
    if (++*refinements > MOST_REFINEMENTS) {
      study->failure = "counterexamples keep coming";
      break;
    }
  }
  return *refinements != before;
}

static void add_first_samples(struct study *study, word_list *words) {
  add_special_words(&study->form, study->base, words);
  add_pair_samples(study, words);
  for (size_t i = 0; i < study->similar_words.count; i++) {
    cusass_word word = word_merge(study->similar_words.items[i], study->field_bits, study->base);
    if (!form_accepts(&study->form, word))
      PUSH(*words, word);
  }
}

static void seed_refused_words(struct study *study) {
  for (size_t i = 0; i < study->observations.count; i++) {
    const struct observation *seen = &study->observations.items[i];
    struct reading reading;
    if (!form_accepts(&study->form, seen->word) && read_answer(&seen->answer, 0, &reading))
      add_new_seed(study, seen->word, &reading);
  }
}

bool complete_study(struct study *study) {
  measure_control(study);
  measure_aliases(study);
  if (!compose_form(study))
    return false;
  word_list words = {0};
  unsigned refinements = 0;
  add_first_samples(study, &words);
  observe(study, &words);
  refine_until_right(study, &refinements);
  for (int clean = 0; !study->failure && clean < CLEAN_BATCHES;) {
    add_random_samples(study, batch_size(study), &words);
    add_refused_samples(study, batch_size(study) / 4, &words);
    if (clean == CLEAN_BATCHES - 1)
      add_compiled_samples(study, &words);
    observe(study, &words);
    clean = refine_until_right(study, &refinements) ? 0 : clean + 1;
  }
  free(words.items);
  if (!study->failure)
    seed_refused_words(study);
  return !study->failure;
}

void report_failure(const struct study *study) {
  const char *signature = study->seed.signature;
  fprintf(stderr, "no form for %.*s %s: %s\n", (int)strcspn(signature, " "), signature,
          word_text(study->seed.word).text, study->failure);
  for (size_t i = 0; i < study->observations.count; i++) {
    const struct observation *seen = &study->observations.items[i];
    char text[CUSASS_TEXT_SIZE];
    if (outcome_of(study, seen->word, &seen->answer) == WRONG &&
        format_word(&study->form, study->description, seen->word, seen->answer.address, text)) {
      fprintf(stderr, "  %s\n  nvdisasm: %s\n  the form: %s\n", word_text(seen->word).text,
              seen->answer.text ? seen->answer.text : "illegal", text);
      break;
    }
  }
}

void study_free(struct study *study) {
  for (size_t i = 0; i < study->clusters.count; i++)
    cluster_free(&study->clusters.items[i]);
  for (size_t i = 0; i < study->observations.count; i++)
    free((char *)study->observations.items[i].answer.text);
  free(study->clusters.items);
  free(study->observations.items);
  free(study->excluded.items);
  free(study->similar_words.items);
  free(study->new_seeds.items);
  description_free(study->description);
  form_free(&study->form);
}
