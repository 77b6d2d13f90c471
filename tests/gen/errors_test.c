/* Each way in which a document can be damaged gets its file, line and cause. */
#include "tests/support/documents.h"
#include "tests/support/suite.h"

#include "gen/model/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEN(text) text text text text text text text text text text

static const struct damage {
  const char *mnemonic, *before, *after;
  unsigned line;
  const char *cause;
} damages[] = {
    /* The layout, in either kind of document. */
    {"I2I", "I2I.SAT", "i2i.SAT", 1, "mnemonic in capitals"},
    {"I2I", "I2I.SAT", TEN("ABC"), 1, "mnemonic is longer than the limit"},
    {"I2I", "R, INT_IMM", TEN("R, ") "R, R, R", 1, "limit of 12 operands"},
    {"I2I", "I2I.SAT.S32 R, c[", "I2F.SAT.S32 R, c[", 20, "a form of I2F in the document of I2I"},
    {"I2I", "distilled: @P0 I2I.U8.S32.SAT R0, 0x0;", "", 7, "expected a `distilled:` line"},
    {"I2I", "0x0;", TEN(TEN("xyz")), 5, "longer than the limit of 255 bytes"},
    {"I2I", "key: I2I_R_I", "", 9, "expected a `key:` line"},
    {"I2I", "key: I2I_R_I\n", "key: I2I_R_I\nwords", 8, "expected a ruler"},
    {"I2I", "0|1|2|3|4", "0 1 2 3 4", 9, "tabs became spaces"},
    {"I2I", "4|5|6|7|0|1|2", "4|6|7|0|1|2", 9, "broken ruler: expected 5, found `6`"},
    {"I2I", "|6|7\n", "\n", 9, "ends after 62 of 64 bits"},
    {"I2I", "|6|7\n", "|6|7|0\n", 9, "goes on past 64 bits"},
    {"I2I", "operand 1\n0|", "operand 1\n", 11, "columns differ"},
    {"I2I", "|0|0|operand 1\n", "\n", 10, "cut short at bit 30"},
    {"I2I", "|0|0|operand 1\n", "||0|operand 1\n", 10, "bit 30 has no label"},
    {"I2I", "reuse||||0|0", "reuse||||0|0|0", 12, "more cells than its ruler"},
    {"I2I", "predicate||||", "predicate|||0|", 10, "covers bits 12-14, not 12-15"},
    {"I2I", "01 S8.", "001 S8.", 16, "this value has 3 bits, but those above it have 2"},
    {"I2I", "00 U8.\n01 S8.\n10 U16.\n11 S16.", "0 U8.\n1 S8.", 14, "the grid gives it 2"},
    {"I2I", "01 S8.", "00 S8.", 16, "already has this value"},
    {"I2I", "00 U8.", TEN("00") " U8.", 15, "wider than the limit of 14 bits"},
    {"I2I", "Modifier Group 1\n", "\n", 15, "no table heading"},
    {"I2I", "Modifier Group 1\n", "Modifier Group 1\nModifier Group 1\n", 15, "already has this"},
    {"I2I", "01 S8.", "01 S8*/.", 16, "`S8*/.` is no modifier"},
    {"I2I", "01 S8.", "01 S8\");.", 16, "is no modifier"},
    {"I2I", "01 S8.", "01 " TEN("ABCDEF") ".", 16, "limit of 59 bytes"},
    {"I2I", "01 S8.", "01 S8\x1b.", 16, "not UTF-8 text"},
    {"I2I", "11 S16.\n", "11 S16.\nkey: X\n", 19, "expected a form's signature line"},

    {"I2I", "01 S8.", "<<<<<<< HEAD\n01 S8.\n=======\n01 S4.\n>>>>>>> new", 16, "conflict marker"},
    {"I2I", "01 S8.", "=======\n01 S8.", 16, "expected a row of a table"},

    /* Published pages. */
    {"BRA", "operand 1||||0", "operand 1|||0", 10, "a tab is missing after `operand 1`"},
    {"I2I", "operand 0|", "operand 0||", 10, "a tab is extra after `operand 0`"},
    {"I2I", "R, INT_IMM", "R, THING", 1, "unknown operand kind `THING`"},
    {"I2I", "operand 1\n", "operand 2\n", 10, "unknown operand 2: the signature has 2"},
    {"I2I", "operand 1\n", "operand x\n", 10, "expected a number"},
    {"I2I", "0|modi 1", "thing|modi 1", 12, "`thing` over bits 75-75 is an unknown label"},
    {"I2I", "||||||||0|0|0|0|0|0|0|0|operand 1\n", "\n", 10, "a register, not 48 bits wide"},
    {"I2I", "|operand 1|operand 2|operand 1||||0|0|0|0|0", "", 29, "runs to bit 63"},
    {"I2I", "|reuse||||0|0", "|0|0|0|0|0|0", 12, "needs stall, y, b-mask and reuse"},
    {"I2I", "||||y|r-bar|||w-bar|||b-mask||||||reuse||||0|0", "", 12, "the row is cut"},
    {"I2I", "modi 1||", "0|0|", 14, "no `modi` cell for this table"},
    {"I2I", "Modifier Group 1\n00 U8.\n01 S8.\n10 U16.\n11 S16.", "", 12, "has no table"},
    {"I2I", "Modifier Group 1", "Operand 5 operand modifiers", 14, "unknown operand 5"},
    {"I2I", "Modifier Group 1", "Operand 0 flags", 14, "no tables of flags"},
    {"I2I", "Modifier Group 1", "shows: w-bar\nModifier Group 1", 14, "has no such lines"},
    {"I2I", "@P0 I2I.U8", "@P0 F2F.U8", 5, "should show I2I"},
    {"I2I", "R0, 0x0;", "R0;", 5, "the signature's 2 operands"},
    {"I2I", "WRITE R", "WRITE Q", 3, "expected R, UR, P or UP"},
    {"I2I", "(1 slots)", "(1 slots) USE", 3, "expected READ, WRITE or READ_WRITE"},

    /* Measured documents. */
    {"LDS", "format 2", "format 3", 1, "in format 3, and this version reads formats 1 to 2"},
    {"LDS", "LDS R", "LDS Q", 3, "unknown operand kind `Q`"},
    {"LDS", "LDS R", "LDS.U R", 36, "no group gives the `.U` of its signature, on line 3"},
    {"LDS", "LDS R", "LDS NAME", 12, "is a name: label its bits `text 0`"},
    {"LDS", "[R+INT_IMM]", "[R+UR+INT_IMM]", 3, "operand 1.ureg has no bits"},
    {"LDS", "measured", "hand-kept", 1, "on `evidence:` lines"},
    {"LDS", "checksum: none", "", 36, "the document is cut short"},
    {"LDS", "Group 1 (size)\n", "Group 1 (size)\nModifier Group 2\n", 23, "it has no rows"},
    {"LDS", "LDS R", "LDS.U8.E R", 36, "the form is cut short here"},
    {"LDS", "11 X16.", "11 X16.\nModifier Group 2: E.", 3, "the groups without bits give LDS.E"},
    {"LDS", "operand 0|", "operand 0", 12, "a tab is missing after `operand 0`"},
    {"LDS", "operand 0||||||||operand 1.reg||||||||(0)||||||||operand 1.value",
     "operand 0|||||||operand 1.reg||||||||(0)||||||||operand 1.value|", 12,
     "a tab is missing after `operand 0`"},
    {"LDS", "|y|", "|y||", 14, "65 cells before `end`, not 64"},
    {"LDS", "|end", "", 12, "its last cell must be `end`"},
    {"LDS", "110 128.", "110 128.\n111 256.", 5, "words with `73-75=111` are legal"},
    {"LDS", "destination", "_reserved", 3, "a name is a letter"},
    {"LDS", "(size)", "(*/)", 23, "a name is a letter"},
    {"LDS", "LDS_R_mRI", "../LDS", 9, "must be a C identifier"},
    {"LDS", "|operand 0|", "|operand 2|", 12, "unknown operand 2"},
    {"LDS", "|operand 1.reg|", "|operand 1|", 12, "expected .outer, .reg"},
    {"LDS", "|operand 1.reg|", "|operand 1.ureg|", 12, "has no part `ureg`"},
    {"LDS", "|(0)|", "|thing|", 12, "unknown label `thing` at bit 32"},
    {"LDS", "|(0)|", "|cNEG 0|", 12, "must be one bit"},
    {"LDS", "|(0)|", "|modi 2|", 12, "`modi 2` has no table"},
    {"LDS", "|(0)|", "|operand 0|", 3, "a register or bank that does not exist"},
    {"LDS", "|text 1|", "|text 1 & (0)|", 3, "bit 78 is both an unprinted bit and part of a table"},
    {"LDS", "|text 1|", "|text 1 & operand 1.value|", 3, "both an operand and part of a table"},
    {"LDS", "|y|", "|1|", 3, "the grid has no `y`"},
    {"LDS", "|w-bar|||", "|0|0|0|", 3, "`w-bar` must be a field, or fixed at 1 1 1"},
    {"LDS", "(0)||||||||",
     "operand 1.value|0|operand 1.value|0|operand 1.value|0|operand 1.value|0|", 3, "in 4 pieces"},
    {"LDS", "value: signed", "value: scale 3", 17, "a power of two"},
    {"LDS", "value: signed", "value: scale 0x1000000000000", 3, "does not fit in 64 bits"},
    {"LDS", "value: signed", "value: bias 99999999999", 17, "out of range"},
    {"LDS", "value: signed", "value: order 40-62", 17, "must list the field's bits"},
    {"LDS", "value: signed", "value: constant 0", 17, "a constant can have no bits"},
    {"LDS", "value: signed", "value: exponent 8", 3, "is no float"},
    {"LDS", "value: signed", "value: shiny", 17, "expected an attribute"},
    {"LDS", "value: signed", "value: signed twice", 17, "unexpected `twice`"},
    {"LDS", "1.value: signed", "1: signed", 17, "need a part like .value"},
    {"LDS", "1.value: signed", "0: default 256", 3, "defaults to a register that does not exist"},
    {"LDS", "shows: w-bar", "shows: stall", 18, "expected w-bar or r-bar"},
    {"LDS", "reuse 6-7", "reuse 5-7", 20, "an earlier line has one of these"},
    {"LDS", "yield 1-15", "yield 1-16", 19, "16 is out of range"},
    {"LDS", "compiled", "hearsay", 21, "expected compiled, parent"},
    {"LDS", "evidence: compiled", "colour: blue", 21, "expected operand, shows"},
    {"LDS", "evidence: compiled", "illegal:", 21, "expected a pattern"},
    {"LDS", "evidence: compiled", "illegal: 73-74=1", 21, "expected 2 binary digits"},
    {"LDS", "evidence: compiled", "illegal: 73=1 73=0", 21, "names a bit twice"},
    {"LDS", "evidence: compiled", "exception: 73=1 flips 16", 21, "unprinted bits only"},
    {"LDS", "evidence: compiled", "alias: MOV", 21, "an alias is a modifier"},
    {"LDS", "evidence: compiled", "alias: MOV. if operand 1 is 0", 21, "registers and integers"},
    {"LDS", "(1 slots)", "(1 2 slots)", 5, "one count for each value"},
    {"LDS", "READ operand 1.reg", "READ operand 1.value", 5, "only R, UR, P and UP"},
    {"LDS", "000 U8.", "000 U8", 3, "needs its dot: `U8.`"},
    {"LDS", "11 X16.", "11 X16.\nModifier Group 3: A.", 37, "expected Modifier Group 2"},
    {"LDS", "11 X16.", "11 X16.\nOperand 2 flags: cNEG", 37, "unknown operand 2"},
    {"LDS", "11 X16.", "11 X16.\nOperand 0 flags: minus", 37, "expected cNEG, cABS"},
    {"LDS", "11 X16.", "11 X16.\nModifier Group 2: INVALID0.", 37, "no legal row"},
    {"LDS", "11 X16.", "11 X16.\nOperand 0 names as in X, Operand 0 names", 37,
     "no form `X` above"},
};

static void expect_error(cusass_buffer text, unsigned line, const char *cause) {
  struct document document;
  cusass_report notes = {0};
  cusass_buffer errors = {0};
  ck_assert_msg(!parse_capturing(text, &document, &notes, &errors), "no error: %s", cause);
  ck_assert_uint_eq(document.forms.count, 0);
  char place[20];
  size_t length = (size_t)snprintf(place, sizeof place, "doc:%u:", line);
  ck_assert_msg(!strncmp(errors.data, place, line ? length : 4) &&
                    strstr(errors.data, ": error: ") && strstr(errors.data, cause) &&
                    strchr(errors.data, '\n') == errors.data + errors.size - 1,
                "wanted %s %s, got %s", place, cause, errors.data);
  cusass_report_free(&notes);
  free(errors.data);
  free(text.data);
}

START_TEST(damage_is_named) {
  const struct damage *damage = &damages[_i];
  cusass_buffer text = sample_document(damage->mnemonic);
  replace_first(&text, damage->before, damage->after);
  expect_error(text, damage->line, damage->cause);
}
END_TEST

START_TEST(a_file_cut_inside_its_first_form_is_refused) {
  cusass_buffer whole = sample_document("I2I");
  size_t end = (size_t)(strstr(whole.data, "00 U8.") - whole.data) - strlen("Modifier Group 1\n");
  for (size_t length = 0; length < end; length += 3) {
    cusass_buffer cut = {0};
    say_bytes(&cut, whole.data, length);
    expect_error(cut, 0, "");
  }
  free(whole.data);
}
END_TEST

static const struct excess {
  const char *repeated; /* with %u for a counter */
  unsigned count;
  const char *cause;
} excesses[] = {{"\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n", MAX_FILE_BYTES / 16, "limit of 16 MiB"},
                {"x", MAX_LINE_BYTES + 1, "limit of 64 KiB"},
                {"illegal: 73-75=111\n", MAX_ILLEGAL_PATTERNS + 1, "4096 illegal patterns"},
                {"shows: w-bar\n", MAX_FORM_REMARKS, "limit of 8192 plain lines"},
                {"Operand %u flags: cNEG\n", MAX_TABLES, "limit of 32 tables"}};

START_TEST(limits_are_enforced) {
  cusass_buffer text = sample_document("LDS");
  const char *repeated = excesses[_i].repeated;
  const char *counter = strstr(repeated, "%u");
  for (unsigned i = 0; i < excesses[_i].count; i++) {
    if (counter)
      say(&text, "%.*s%u%s", (int)(counter - repeated), repeated, i, counter + 2);
    else
      say_bytes(&text, repeated, strlen(repeated));
  }
  expect_error(text, 0, excesses[_i].cause);
}
END_TEST

START_TEST(too_many_forms_are_refused) {
  cusass_buffer form = sample_document("LDS");
  cusass_buffer text = sample_document("LDS");
  for (unsigned i = 0; i < MAX_DOCUMENT_FORMS; i++)
    say(&text, "%s", strchr(form.data, '\n'));
  expect_error(text, 0, "limit of 2048 forms");
  free(form.data);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, damage_is_named, 0, COUNT_OF(damages));
  tcase_add_test(tests, a_file_cut_inside_its_first_form_is_refused);
  tcase_add_loop_test(tests, limits_are_enforced, 0, COUNT_OF(excesses));
  tcase_add_test(tests, too_many_forms_are_refused);
}
