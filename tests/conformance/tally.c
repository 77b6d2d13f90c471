#include "tally.h"

#include "gen/emit/interpret.h"
#include "hand_kept.h"
#include "twins.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXAMPLES = 2, EXAMPLE_SIZE = 640, TITLE_SIZE = 200 };

struct failure {
  char title[TITLE_SIZE];
  size_t count;
  char examples[EXAMPLES][EXAMPLE_SIZE];
};

static ARRAY(struct failure) failures;

static struct failure *find_failure(const char *title) {
  for (size_t i = 0; i < failures.count; i++) {
    if (strcmp(failures.items[i].title, title) == 0)
      return &failures.items[i];
  }
  size_t index = failures.count;
  PUSH(failures, (struct failure){0});
  snprintf(failures.items[index].title, TITLE_SIZE, "%s", title);
  return &failures.items[index];
}

void note_failure(const char *fault, const struct trial *trial) {
  const cusass_form *form = cusass_classify(trial->set, trial->word);
  const char *text = trial->text ? trial->text : "(illegal)";
  const char *name = form ? cusass_form_name(form) : text;
  if (name[0] == '@')
    name += strcspn(name, " ") + 1;
  char title[TITLE_SIZE];
  snprintf(title, sizeof title, "%s: %.*s%s", fault, (int)strcspn(name, " .;"), name,
           form ? "" : " (no form)");
  struct failure *failure = find_failure(title);
  /* The first example stays, and the other is replaced now and then, so that the two differ. */
  size_t seen = failure->count++;
  if ((seen & (seen - 1)) == 0)
    snprintf(failure->examples[seen > 0], EXAMPLE_SIZE,
             "  %s at 0x%" PRIx64 "\n    nvdisasm: %.200s\n    cusass:   %.300s\n",
             word_text(trial->word).text, trial->address, text, trial->ours);
}

static int commonest_first(const void *left, const void *right) {
  const struct failure *a = left;
  const struct failure *b = right;
  return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                              : strcmp(a->title, b->title);
}

void print_failures(void) {
  if (failures.count)
    qsort(failures.items, failures.count, sizeof *failures.items, commonest_first);
  for (size_t i = 0; i < failures.count; i++) {
    const struct failure *failure = &failures.items[i];
    fprintf(stderr, "%zu x %s\n%s%s", failure->count, failure->title, failure->examples[0],
            failure->examples[1]);
  }
}

static bool needs_compiled_word(enum check check) {
  return check == CHECK_AFRESH || check == CHECK_ASSEMBLE;
}

/* nvdisasm has no text to compare with, so the document's own text takes its place. The word must
 * still come back from its instruction and from both kinds of text. */
static void tally_unnamed(struct tally *tally, const struct trial *trial, enum check last) {
  char text[CUSASS_TEXT_SIZE];
  cusass_format(trial->set, &trial->instruction, trial->address, text);
  struct trial named = *trial;
  named.text = text;
  struct tally own = {.corpus = tally->corpus};
  tally_trial(&own, &named, last);
  tally->unnamed++;
  tally->unnamed_wrong += own.wrong;
}

void tally_trial(struct tally *tally, struct trial *trial, enum check last) {
  enum outcome decoded = run_check(CHECK_DECODE, trial);
  if (!trial->text && decoded == PASSED && is_unnamed(trial->set, trial->instruction.form)) {
    tally_unnamed(tally, trial, last);
    return;
  }
  if (!trial->text) {
    tally->illegal++;
    if (decoded == PASSED) {
      tally->accepted++;
      cusass_format(trial->set, &trial->instruction, trial->address, trial->ours);
      note_failure("illegal word decoded", trial);
    }
    return;
  }
  tally->legal++;
  tally->outcomes[CHECK_DECODE][decoded]++;
  if (decoded == FAILED) {
    note_failure(check_name(CHECK_DECODE), trial);
    return;
  }
  bool wrong = false;
  for (enum check check = CHECK_DECODE + 1; check <= last; check++) {
    enum outcome outcome = run_check(check, trial);
    if (outcome == FAILED && needs_compiled_word(check) &&
        is_compilers_twin(tally->corpus, trial)) {
      outcome = UNDETERMINED;
      if (check == CHECK_AFRESH)
        note_failure("compilers write both words (no fault)", trial);
    }
    tally->outcomes[check][outcome]++;
    if (outcome == FAILED && !wrong)
      note_failure(check_name(check), trial);
    wrong |= outcome == FAILED;
  }
  tally->wrong += wrong;
}

bool has_no_wrong_word(const struct tally *tally) {
  return !tally->wrong && !tally->accepted && !tally->unnamed_wrong;
}

bool is_exact(const struct tally *tally) {
  return has_no_wrong_word(tally) && !tally->outcomes[CHECK_DECODE][FAILED];
}

void print_figure(const cusass_set *set, const char *group, const char *name, size_t value) {
  printf("%s\t%s.%s\t%zu\n", cusass_set_name(set), group, name, value);
}

void print_tally(const cusass_set *set, const char *group, const struct tally *tally) {
  print_figure(set, group, "legal", tally->legal);
  print_figure(set, group, "illegal", tally->illegal);
  for (enum check check = 0; check < CHECKS; check++)
    print_figure(set, group, check_name(check), tally->outcomes[check][PASSED]);
  print_figure(set, group, "undetermined", tally->outcomes[CHECK_ASSEMBLE][UNDETERMINED]);
  print_figure(set, group, "twins", tally->outcomes[CHECK_AFRESH][UNDETERMINED]);
  print_figure(set, group, "wrong", tally->wrong);
  print_figure(set, group, "unnamed", tally->unnamed);
  print_figure(set, group, "accepted", tally->accepted);
}
