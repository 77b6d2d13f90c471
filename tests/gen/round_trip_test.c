/* Writing a random model as a measured document and reading it back gives the same model. */
#include "tests/support/random_model.h"
#include "tests/support/suite.h"

#include "gen/document/write.h"
#include "gen/load.h"

#include <stdlib.h>
#include <string.h>

static bool same_bytes(const void *a, const void *b, size_t size) {
  return !size || !memcmp(a, b, size);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of members */
#define SAME(member) same_bytes(&a->member, &b->member, sizeof a->member)
#define SAME_LIST(list)                                                                            \
  (SAME(list.count) &&                                                                             \
   same_bytes(a->list.items, b->list.items, a->list.count * sizeof *a->list.items))

/* NOLINTEND(bugprone-macro-parentheses) */

static bool same_slot(const cusass_slot *a, const cusass_slot *b) {
  return SAME(kind) && SAME(default_flags) && SAME(style) && SAME(default_value) &&
         SAME(flag_bits) && SAME(parts);
}

static bool same_table(const struct table *a, const struct table *b) {
  return SAME(role) && SAME(operand) && SAME(bits) && SAME_LIST(rows);
}

static bool same_use(const struct use *a, const struct use *b) {
  return SAME(operand) && SAME(part) && SAME(mode) && SAME(bits) && SAME_LIST(counts);
}

static bool same_alias(const cusass_alias *a, const cusass_alias *b) {
  bool same = SAME(text) && SAME(condition_count);
  for (unsigned i = 0; same && i < a->condition_count; i++)
    same = SAME(conditions[i].operand) && SAME(conditions[i].one_bit) && SAME(conditions[i].value);
  return same;
}

static bool same_form(const struct form *a, const struct form *b) {
  bool same = SAME(name) && SAME(mnemonic) && SAME(distilled) && SAME(guard) && SAME(traits) &&
              SAME(fixed) && SAME(unprinted) && SAME(evidence) && SAME(slot_count) &&
              SAME(schedules) && SAME_LIST(illegal) && SAME_LIST(exceptions) &&
              SAME(tables.count) && SAME(aliases.count) && SAME(uses.count);
  for (unsigned i = 0; same && i < a->slot_count; i++)
    same = same_slot(&a->slots[i], &b->slots[i]);
  for (size_t i = 0; same && i < a->tables.count; i++)
    same = same_table(&a->tables.items[i], &b->tables.items[i]);
  for (size_t i = 0; same && i < a->aliases.count; i++)
    same = same_alias(&a->aliases.items[i], &b->aliases.items[i]);
  for (size_t i = 0; same && i < a->uses.count; i++)
    same = same_use(&a->uses.items[i], &b->uses.items[i]);
  return same;
}

START_TEST(every_member_comes_back) {
  struct document written = random_document((uint64_t)_i, 200);
  cusass_buffer text = {0};
  document_write(&written, &text);
  ck_assert_ptr_nonnull(strstr(text.data, " as in OP_2_"));

  struct document read;
  cusass_report notes = {0};
  ck_assert(document_parse("random", text.data, text.size, 0, &read, &notes));
  ck_assert(read.measured);
  ck_assert_str_eq(read.mnemonic, written.mnemonic);
  ck_assert_uint_eq(read.forms.count, written.forms.count);
  for (size_t i = 0; i < read.forms.count; i++)
    ck_assert_msg(same_form(&written.forms.items[i], &read.forms.items[i]), "form %zu differs", i);
  document_free(&read);
  document_free(&written);
  free(text.data);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, every_member_comes_back, 1, 6);
}
