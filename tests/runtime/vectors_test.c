/* Every form against nvdisasm's recorded text, and against itself on random words. Needs no CUDA.
 */
#include "gen/model/bits.h"
#include "tests/support/checks.h"
#include "tests/support/random_forms.h"
#include "tests/support/suite.h"
#include "tools/probe/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_SIZE = 512, NAME_SIZE = 64, MOST_FORMS = 8192, RANDOM_WORDS = 12 };

static void expect(enum check check, struct trial *trial) {
  if (run_check(check, trial) == FAILED)
    ck_abort_msg("%s: %s of %016llx%016llx\nnvdisasm: %s\ncusass:   %.600s",
                 cusass_set_name(trial->set), check_name(check), (unsigned long long)trial->word.hi,
                 (unsigned long long)trial->word.lo, trial->text, trial->ours);
}

static void expect_up_to(enum check last, struct trial *trial) {
  for (enum check check = 0; check <= last; check++)
    expect(check, trial);
}

/* Reads the columns address, word and text, and returns the next one or NULL. */
static char *read_vector(char *columns, struct trial *trial) {
  trial->address = strtoull(strsep(&columns, "\t"), NULL, 16);
  char *word = strsep(&columns, "\t");
  if (!word || strlen(word) != 32 || !columns)
    ck_abort_msg("a vector is damaged");
  trial->word.lo = strtoull(word + 16, NULL, 16);
  word[16] = '\0';
  trial->word.hi = strtoull(word, NULL, 16);
  trial->text = strsep(&columns, "\t\r\n");
  return columns;
}

static bool find_parent(char name[NAME_SIZE]) {
  char line[LINE_SIZE];
  const char *spec = getenv("SPEC");
  snprintf(line, sizeof line, "%s/%s/set.facts", spec ? spec : "spec", name);
  FILE *file = fopen(line, "r");
  bool found = false;
  while (file && !found && fgets(line, sizeof line, file))
    found = sscanf(line, "parent %63s", name) == 1;
  if (file)
    fclose(file);
  return found;
}

struct coverage {
  const cusass_form *forms[MOST_FORMS];
  unsigned depths[MOST_FORMS]; /* 1 where the set's own vectors showed the form, 2 its parent's */
};

static unsigned *depth_of(struct coverage *coverage, const cusass_form *form) {
  size_t place = cusass_form_id(form) % MOST_FORMS;
  while (coverage->forms[place] && coverage->forms[place] != form)
    place = (place + 1) % MOST_FORMS;
  coverage->forms[place] = form;
  return &coverage->depths[place];
}

/* An ancestor's vectors count only for the forms that the set inherits. */
static void check_vectors(const cusass_set *set, FILE *file, unsigned depth,
                          struct coverage *coverage) {
  struct trial trial = {.set = set};
  for (char line[LINE_SIZE]; fgets(line, sizeof line, file);) {
    read_vector(line, &trial);
    if (depth > 1 && run_check(CHECK_DECODE, &trial) == FAILED)
      continue;
    expect(CHECK_DECODE, &trial);
    unsigned *shown = depth_of(coverage, trial.instruction.form);
    *shown = *shown ? *shown : depth;
    if (*shown == depth)
      expect_up_to(CHECK_ALONE, &trial);
  }
}

START_TEST(every_form_gives_the_recorded_text) {
  const cusass_set *set = cusass_sets[_i];
  static struct coverage coverage;
  memset(&coverage, 0, sizeof coverage);
  char name[NAME_SIZE];
  snprintf(name, sizeof name, "%s", cusass_set_name(set));
  unsigned depth = 1;
  do {
    char path[LINE_SIZE];
    snprintf(path, sizeof path, "tests/conformance/vectors/%s.tsv", name);
    FILE *file = fopen(path, "r");
    ck_assert_msg(file, "%s is missing: run `make vectors`", path);
    check_vectors(set, file, depth, &coverage);
    fclose(file);
    /* Only sets with hand-kept forms have this file. Without it, those forms lack a vector. */
    snprintf(path, sizeof path, "tests/conformance/vectors/hand-kept/%s.tsv", name);
    if ((file = fopen(path, "r"))) {
      check_vectors(set, file, depth, &coverage);
      fclose(file);
    }
    depth++;
  } while (find_parent(name));
  for (const cusass_form *form = NULL; (form = cusass_next_form(set, form));) {
    if (!*depth_of(&coverage, form))
      ck_abort_msg("%s: %s has no vector: run `make vectors`", cusass_set_name(set),
                   cusass_form_name(form));
  }
}

START_TEST(random_words_of_every_form_come_back) {
  char text[CUSASS_TEXT_SIZE] = "";
  struct trial trial = {.set = cusass_sets[_i], .text = text};
  uint64_t random = 1;
  for (const cusass_form *form = NULL; (form = cusass_next_form(trial.set, form));) {
    for (unsigned i = 0; i < RANDOM_WORDS; i++) {
      if (!random_member(trial.set, form, &random, &trial.word))
        ck_abort_msg("no word decodes as %s", cusass_form_name(form));
      trial.address = random_below(&random, 1 << 20) * CUSASS_WORD_BYTES;
      expect(CHECK_DECODE, &trial);
      /* Our own text stands in for nvdisasm's, with which the vectors compare it. */
      cusass_format(trial.set, &trial.instruction, trial.address, text);
      expect_up_to(CHECK_ALONE, &trial);
    }
  }
}

/* Rows that were made by changing bits are no compiler's words, so their text need not give them.
 */
START_TEST(hard_cases_pass) {
  FILE *file = fopen("tests/conformance/hard-cases.tsv", "r");
  char line[LINE_SIZE];
  ck_assert(file && fgets(line, sizeof line, file));
  size_t rows = 0;
  size_t skipped = 0;
  for (; fgets(line, sizeof line, file); rows++) {
    char *columns = line;
    struct trial trial = {.set = cusass_find_set(strsep(&columns, "\t"))};
    const char *kind = read_vector(columns, &trial);
    skipped += !trial.set;
    if (trial.set)
      expect_up_to(strncmp(kind, "edited:", 7) == 0 ? CHECK_ALONE : CHECK_ASSEMBLE, &trial);
  }
  fclose(file);
  ck_assert_uint_eq(rows, 106);
  if (skipped)
    printf("skipped %zu hard cases: their sets are not in this build\n", skipped);
}

/* Compilers write both words. The first reads UR7 as its descriptor, and the second has none. */
START_TEST(a_text_that_may_hide_a_tied_descriptor_is_refused) {
  const cusass_word words[] = {{0x00000000cec00dae, 0x0003e2000b921b46},
                               {0x00000000cec00dae, 0x0003e2000b920b46}};
  struct trial trial = {.set = cusass_find_set("sm80"),
                        .text = "@P0 LDGSTS.E.LTC128B.64 [R192+UR6], [R206.64] ;"};
  if (!trial.set)
    puts("skipped the tied descriptor: sm80 is not in this build");
  for (size_t i = 0; trial.set && i < 2; i++) {
    trial.word = words[i];
    expect_up_to(CHECK_AFRESH, &trial);
    ck_assert_int_eq(run_check(CHECK_ASSEMBLE, &trial), UNDETERMINED);
  }
}

/* nvdisasm prints .SHL with reuse bit 122, but not with 123 as well. The documents leave that word
 * out, so that it cannot get the wrong text. */
START_TEST(no_alias_is_printed_where_nvdisasm_drops_it) {
  struct trial trial = {.set = cusass_find_set("sm90a"),
                        .word = {0x0000001000007824, 0x044fca00078e00ff},
                        .text = "IMAD.SHL.U32 R0, R0, 0x10, RZ ;"};
  if (!trial.set) {
    puts("skipped the dropped alias: sm90a is not in this build");
    return;
  }
  expect_up_to(CHECK_ALONE, &trial);
  trial.word = word_or(trial.word, word_bit(123));
  ck_assert_uint_eq(cusass_decode(trial.set, trial.word, &trial.instruction),
                    CUSASS_STATUS(CUSASS_ILLEGAL, CUSASS_AT_REUSE));
}

void add_tests(TCase *tests) {
  int sets = 0;
  while (cusass_sets[sets])
    sets++;
  tcase_add_loop_test(tests, every_form_gives_the_recorded_text, 0, sets);
  tcase_add_loop_test(tests, random_words_of_every_form_come_back, 0, sets);
  tcase_add_test(tests, no_alias_is_printed_where_nvdisasm_drops_it);
  tcase_add_test(tests, hard_cases_pass);
  tcase_add_test(tests, a_text_that_may_hide_a_tied_descriptor_is_refused);
}
