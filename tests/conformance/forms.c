/* Random words of each form: the check of every form, and the committed vectors. */
#include "commands.h"
#include "gen/emit/interpret.h"
#include "oracle.h"
#include "tally.h"
#include "tests/support/random_forms.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The random words are seeded by the form alone, so that a change to one form leaves the others'
 * vectors as they are. */
static void add_members(const cusass_set *set, const cusass_form *form, size_t count,
                        word_list *words) {
  uint64_t random = cusass_form_id(form);
  for (size_t i = 0; i < count; i++) {
    cusass_word word;
    if (!random_member(set, form, &random, &word))
      errx(1, "%s: found no word that decodes as %s", cusass_set_name(set), cusass_form_name(form));
    PUSH(*words, word);
  }
}

struct comparison {
  const cusass_set *complete;
  struct tally tally, completed;
};

static void compare(struct trial *trial, void *user) {
  struct comparison *comparison = user;
  tally_trial(&comparison->tally, trial, CHECK_ALONE);
  if (comparison->complete && run_check(CHECK_DECODE, trial) == PASSED) {
    struct trial other = *trial;
    other.set = comparison->complete;
    tally_trial(&comparison->completed, &other, CHECK_ALONE);
  }
}

bool judge_forms(const cusass_set *set, size_t count, const cusass_set *complete) {
  word_list words = {0};
  size_t forms = 0;
  for (const cusass_form *form = NULL; (form = cusass_next_form(set, form)); forms++) {
    add_members(set, form, count, &words);
    /* Also try words with only the fixed bits given. A partial set has no other check that its
     * forms take every word that nvdisasm does. */
    uint64_t random = ~(uint64_t)cusass_form_id(form);
    for (size_t i = 0; complete && i < count; i++)
      PUSH(words, random_filling(form, &random));
  }
  struct comparison comparison = {.complete = complete};
  consult(set, words.items, words.count, compare, &comparison);
  free(words.items);
  print_figure(set, "forms", "count", forms);
  print_tally(set, "forms", &comparison.tally);
  if (complete)
    print_tally(set, "completed", &comparison.completed);
  return is_exact(&comparison.tally) && is_exact(&comparison.completed);
}

static void print_vector(struct trial *trial, void *tally) {
  tally_trial(tally, trial, CHECK_ALONE);
  if (!trial->text)
    return;
  /* Only a branch's text depends on its address. The others get 0, so that the file changes
   * little when a form is added. */
  bool relative =
      run_check(CHECK_DECODE, trial) != PASSED || cusass_form_has_target(trial->instruction.form);
  printf("0x%" PRIx64 "\t%s\t%s\n", relative ? trial->address : 0,
         word_text(trial->word).text + strlen("0x"), trial->text);
}

bool print_vectors(const cusass_set *set, size_t count, const cusass_set *parent) {
  word_list words = {0};
  for (const cusass_form *form = NULL; (form = cusass_next_form(set, form));) {
    if (!parent || cusass_find_form(parent, cusass_form_name(form)) != form)
      add_members(set, form, count, &words);
  }
  struct tally tally = {0};
  consult(set, words.items, words.count, print_vector, &tally);
  free(words.items);
  return is_exact(&tally);
}
