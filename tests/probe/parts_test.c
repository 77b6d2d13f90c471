/* The parts of the probe that need no nvdisasm. Truth tables are random and seeded. */
#include "gen/document/source.h"
#include "gen/load.h"
#include "tests/support/suite.h"
#include "tools/probe/factor/column.h"
#include "tools/probe/factor/cover.h"
#include "tools/probe/finish/finish.h"
#include "tools/probe/nvdisasm/reading.h"
#include "tools/probe/random.h"

#include <stdio.h>
#include <stdlib.h>

enum { BITS = 8, SIZE = 1 << BITS, SEEDS = 20 };

START_TEST(a_cover_excludes_all_it_must_and_nothing_kept) {
  uint64_t random = (uint64_t)_i;
  cusass_word bits = word_or(word_range(60, 6), word_range(90, 2));
  uint8_t verdicts[SIZE];
  for (size_t value = 0; value < SIZE; value++)
    verdicts[value] = (uint8_t)(random_below(&random, 4) ? EITHER : 1 + random_below(&random, 2));
  pattern_list patterns = {0};
  cover(bits, verdicts, &patterns);
  for (size_t value = 0; value < SIZE; value++) {
    bool matched = false;
    for (size_t i = 0; i < patterns.count; i++)
      matched |= cusass_matches(&patterns.items[i], word_deposit(value, bits));
    ck_assert(verdicts[value] == EITHER || matched == (verdicts[value] == EXCLUDE));
  }
  free(patterns.items);
}
END_TEST

/* Three modifiers of 3, 2 and 3 bits, printed out of bit order. */
static const char *modifiers_of(size_t value) {
  char text[32];
  int length = snprintf(text, sizeof text, ".OP%zu%s.T%zu", value >> 5,
                        (const char *[]){"", ".EF", ".EL", ".EL.X"}[value % 4], value / 4 % 8);
  return intern(text, (size_t)length);
}

START_TEST(split_columns_are_small_and_give_the_same_text) {
  uint64_t random = (uint64_t)_i;
  bool legal[SIZE];
  const char **texts = allocate(SIZE, sizeof *texts);
  for (size_t value = 0; value < SIZE; value++) {
    legal[value] = random_below(&random, 8) != 0;
    texts[value] = legal[value] ? modifiers_of(value) : NULL;
  }
  column_list columns = {0};
  column_split(column_make(texts, SIZE), &columns);
  for (size_t value = 0; value < SIZE; value++) {
    const char *rest = modifiers_of(value);
    for (size_t i = 0; legal[value] && i < columns.count; i++) {
      const char *piece = columns.items[i].texts[value & columns.items[i].support];
      ck_assert_int_eq(strncmp(rest, piece, strlen(piece)), 0);
      rest += strlen(piece);
    }
    ck_assert(!legal[value] || !*rest);
  }
  for (size_t i = 0; i < columns.count; i++) {
    ck_assert_int_le(__builtin_popcountll(columns.items[i].support), 3);
    free((void *)columns.items[i].texts);
  }
  free(columns.items);
}
END_TEST

/* On sm_100, bit 76 gives LDGSTS a descriptor, and no word hides one. */
START_TEST(a_form_without_a_tied_descriptor_does_not_hide_one) {
  cusass_buffer text = {0};
  struct document document;
  cusass_report notes = {0};
  ck_assert(read_file("spec/sm100/LDGSTS.txt", &text));
  ck_assert(document_parse("doc", text.data, text.size, 0, &document, &notes));
  reveal_descriptors(&document);
  for (size_t i = 0; i < document.forms.count; i++)
    ck_assert(!(document.forms.items[i].slots[1].style & CUSASS_STYLE_HIDES_DESCRIPTOR));
  document_free(&document);
  cusass_report_free(&notes);
  free(text.data);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_cover_excludes_all_it_must_and_nothing_kept, 0, SEEDS);
  tcase_add_loop_test(tests, split_columns_are_small_and_give_the_same_text, 0, SEEDS);
  tcase_add_test(tests, a_form_without_a_tied_descriptor_does_not_hide_one);
}
