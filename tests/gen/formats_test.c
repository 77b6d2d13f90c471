/* What the first and last lines of a measured document mean, and the reader of facts files. */
#include "tests/support/documents.h"
#include "tests/support/suite.h"

#include "gen/document/facts.h"
#include "gen/document/write.h"

#include <stdlib.h>

static struct document parse(cusass_buffer text) {
  struct document document;
  ck_assert(document_parse("doc", text.data, text.size, 0, &document, NULL));
  free(text.data);
  return document;
}

static const struct {
  const char *before, *after;
  bool untouched;
} edits[] = {{"measured", "measured", true},
             {"measured", "\xef\xbb\xbfmeasured", true},
             {"X4.\n", "X4. |\r\n\r\n", true},
             {"X4.", "X2.", false},
             {"key:", "# checked on a GPU\nkey:", false},
             {"checksum: ", "checksum: 0", false}};

START_TEST(the_checksum_tells_an_edit_from_a_way_of_saving) {
  struct document document = parse(sample_document("LDS"));
  ck_assert(!document.untouched);
  cusass_buffer text = {0};
  document_write(&document, &text);
  document_free(&document);
  replace_first(&text, edits[_i].before, edits[_i].after);
  document = parse(text);
  ck_assert(document.untouched == edits[_i].untouched);
  document_free(&document);
}
END_TEST

START_TEST(names_and_evidence_come_back) {
  cusass_buffer text = sample_document("LDS");
  replace_first(&text, "measured document, format 2",
                "Hand-kept document, format 2\nevidence: one\nevidence: two");
  replace_first(&text, "destination", "Loaded");
  replace_first(&text, "(size)", "(width)");
  replace_first(&text, "checksum: none", "");
  struct document document = parse(text);
  text = (cusass_buffer){0};
  document_write(&document, &text);
  document_free(&document);
  document = parse(text);
  ck_assert(document.hand_kept && !document.untouched);
  ck_assert_str_eq(document.evidence.data, "one\ntwo\n");
  ck_assert_str_eq(document.forms.items[0].operand_names[0], "loaded");
  ck_assert_str_eq(document.forms.items[0].tables.items[0].name, "width");
  document_free(&document);
}
END_TEST

START_TEST(a_new_row_in_format_1_makes_the_registers_unknown) {
  cusass_buffer text = {0};
  ck_assert(read_file("tests/gen/format1/LDS.txt", &text));
  replace_first(&text, "110 128.", "110 128.\n111 256.");
  struct document document = parse(text);
  ck_assert(!(document.forms.items[0].traits & CUSASS_FORM_USES_KNOWN));
  ck_assert(document.forms.items[1].traits & CUSASS_FORM_USES_KNOWN);
  document_free(&document);
}
END_TEST

START_TEST(an_end_cell_vouches_for_an_unusual_row_in_format_1) {
  cusass_buffer text = {0};
  ck_assert(read_file("tests/gen/format1/I2I.txt", &text));
  replace_first(&text, "(0)||||||||operand 1\n",
                "(0)|||||||||operand 1|||||||||||||||||||||||||||||||end\n");
  struct document document = parse(text);
  ck_assert_uint_eq(document.forms.items[0].slots[1].parts[CUSASS_PART_VALUE].width, 31);
  document_free(&document);
}
END_TEST

START_TEST(a_fact_has_its_parts) {
  static const char *const kinds[] = {"note", "field", NULL};
  static const char text[] = "# first\r\n\r\nFIELD R 16-23 for LD*\tST on sm_75-sm_86 sm120-: "
                             "for X# on: it # why\r\nnote";
  struct facts facts;
  ck_assert(facts_parse("facts", text, sizeof text - 1, kinds, &facts));
  ck_assert_uint_eq(facts.list.count, 2);
  const struct fact *fact = facts.list.items;
  ck_assert(fact->kind == 1 && fact->where.line == 3 && span_is(fact->head, "R 16-23"));
  ck_assert(span_is(fact->body, "for X# on: it"));
  ck_assert(list_matches(fact->scope, (struct span){"ST", 2, {0}}));
  ck_assert(!list_matches(fact->scope, (struct span){"STS", 3, {0}}));
  for (unsigned sm = 70; sm < 130; sm++)
    ck_assert(list_has_architecture(fact->architectures, sm) ==
              ((sm >= 75 && sm <= 86) || sm >= 120));
  ck_assert(!fact[1].kind && !fact[1].head.length && !fact[1].scope.length && !fact[1].body.length);
  facts_free(&facts);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, the_checksum_tells_an_edit_from_a_way_of_saving, 0, COUNT_OF(edits));
  tcase_add_test(tests, names_and_evidence_come_back);
  tcase_add_test(tests, a_new_row_in_format_1_makes_the_registers_unknown);
  tcase_add_test(tests, an_end_cell_vouches_for_an_unusual_row_in_format_1);
  tcase_add_test(tests, a_fact_has_its_parts);
}
