/* The assembler's syntax, on sm90a. Each expected word is one for which nvdisasm prints that text.
 */
#include "cusass.h"
#include "tests/support/suite.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define BUSY "[B------:R-:W-:-:S01] "

static const cusass_set *set;

static bool find_loop(void *user, const char *name, size_t length, uint64_t *address) {
  (void)user;
  *address = 0x110;
  return length == 4 && memcmp(name, "loop", 4) == 0;
}

static const char *hex(cusass_word word) {
  static char text[33];
  snprintf(text, sizeof text, "%016" PRIx64 "%016" PRIx64, word.hi, word.lo);
  return text;
}

static cusass_status assemble(const char *text, const cusass_word *origin, cusass_word *word,
                              cusass_diagnostic *diagnostic) {
  cusass_context context = {.address = 0x40, .origin = origin, .find_label = find_loop};
  return cusass_assemble(set, text, strlen(text), &context, word, diagnostic);
}

static const struct {
  const char *text, *word;
} spellings[] = {
    {BUSY "@!P2 DSETP.GE.AND P1, PT, -R4, c[0x3][0x10], P5", "000fe20002f2610000c004000400a62a"},
    {"\t[b------:r-:w-:-:s1]@ !p2 dsetp.ge.and p1,pt,- r4,C[ 3 ] [ 16 ],p5;\r",
     "000fe20002f2610000c004000400a62a"},
    {"[B------:R-:W-:-:S05] @P0 BRA 0x110 ;", "000fea00038000000000000000300947"},
    {"[B------:R-:W-:-:S05] @P0 BRA loop", "000fea00038000000000000000300947"},
    {"[B------:R-:W-:-:S05] @P0 BRA PT, `(loop)", "000fea00038000000000000000300947"},
    {"[B------:R-:W3:-:S01] LDG.E.LTC128B.128.CONSTANT R12, desc[UR4][R2.64-64]",
     "000ee2000c1e9d20ffffc004020c7981"},
    {BUSY "FFMA R15, R0.reuse, R15, 3e9", "040fe2000000000f4f32d05e000f7423"},
    {BUSY "FFMA R15, R0.reuse, R15, 3000000000", "040fe2000000000f4f32d05e000f7423"},
    {"[B--2---:R-:W-:Y:S07] HFMA2.MMA R7, R0, -.1, 1.5, R7", "004fce0000000007ae663e0000077835"},
    {BUSY "FSEL R5, R0.reuse, 0F7fffffff, P0", "040fe200000000007fffffff00057808"},
    {BUSY "FFMA R23, R8, R12, R23 {100=1}", "000fe210000000170000000c08177223"},
    {".INST 0x000fe210000000170000000c08177223", "000fe210000000170000000c08177223"}};

START_TEST(spellings_give_nvdisasm_s_word) {
  cusass_word word;
  ck_assert_uint_eq(assemble(spellings[_i].text, NULL, &word, NULL), CUSASS_OK);
  ck_assert_str_eq(hex(word), spellings[_i].word);
}
END_TEST

static const struct {
  const char *text;
  cusass_error error;
  const char *at; /* the text from the fault on */
} faults[] = {{"FADD R0, R1, R2", CUSASS_NO_CONTROL, "FADD"},
              {BUSY "FADDD R0, R1, R2", CUSASS_UNKNOWN_MNEMONIC, "FADDD"},
              {BUSY "FADD.FAST R0, R1, R2", CUSASS_BAD_MODIFIER, ".FAST"},
              {BUSY "FADD R0, R1, P2", CUSASS_NO_FORM, "P2"},
              {BUSY "FADD R0, R1, R256", CUSASS_OUT_OF_RANGE, "R256"},
              {BUSY "FADD R0, R1, R65537", CUSASS_OUT_OF_RANGE, "R65537"},
              {BUSY "FADD R0, R1, UR64", CUSASS_OUT_OF_RANGE, "UR64"},
              {BUSY "FADD R0, R1, 1e39", CUSASS_OUT_OF_RANGE, "1e39"},
              {BUSY "FADD R0, R1, 1e-50", CUSASS_OUT_OF_RANGE, "1e-50"},
              {BUSY "FADD R0, R1, 0x3f800000", CUSASS_NO_FORM, "0x3f8"},
              {BUSY "FADD R0, R1, +QNAN ", CUSASS_NAN_PAYLOAD, "+QNAN"},
              {BUSY "FADD R0, R1, 0F1ffffffff", CUSASS_BAD_LITERAL, "0F1"},
              {BUSY "FADD R0, R1, c[0x0][0x2]", CUSASS_MISALIGNED, "c["},
              {BUSY "FADD R0, R1, c[0x10000][0x0]", CUSASS_OUT_OF_RANGE, "c["},
              {BUSY "FADD R0, |-R1|, R2", CUSASS_SYNTAX, "-R1|"},
              {BUSY "FADD R0, ~R1, R2", CUSASS_BAD_FLAG, "~R1"},
              {BUSY "FADD R0, R1, R2,", CUSASS_SYNTAX, ""},
              {BUSY "FADD R0, R1, R2 {16=1}", CUSASS_BAD_BITS, "{16"},
              {BUSY "FADD R0, R1, R2 {106=1}", CUSASS_BAD_BITS, "{106"},
              {BUSY "DADD R0, R2, 0.1", CUSASS_INEXACT, "0.1"},
              {BUSY "MOV R0, 0x100000000", CUSASS_OUT_OF_RANGE, "0x1"},
              {BUSY "MOV R0, 0xffffffffffffffff", CUSASS_OUT_OF_RANGE, "0xf"},
              {BUSY "MOV R0, 0x10000000000000001", CUSASS_OUT_OF_RANGE, "0x1"},
              {BUSY "BRA elsewhere", CUSASS_UNKNOWN_LABEL, "elsewhere"},
              {BUSY "IMAD.MOV R0, R1, R2, R3", CUSASS_BAD_MODIFIER, ".MOV"},
              {"[B1-----:R-:W-:-:S01] NOP", CUSASS_SYNTAX, "[B1"},
              {"[B------:R-:W-:-:S00] NOP", CUSASS_ILLEGAL, "[B"},
              {".inst 0x1234", CUSASS_SYNTAX, ""}};

START_TEST(faults_name_their_cause_and_place) {
  cusass_word word = {1, 2};
  cusass_diagnostic diagnostic;
  const char *text = faults[_i].text;
  cusass_status status = assemble(text, NULL, &word, &diagnostic);
  ck_assert_msg(CUSASS_ERROR(status) == faults[_i].error, "%s: %s", text,
                cusass_status_cause(status));
  ck_assert_msg(*faults[_i].at ? strstr(text, faults[_i].at) == text + diagnostic.offset
                               : diagnostic.offset == strlen(text),
                "%s: at %zu", text, diagnostic.offset);
  ck_assert(word.lo == 1 && word.hi == 2);
}
END_TEST

START_TEST(the_text_decides_and_the_origin_fills_in) {
  const cusass_word nan = {0x7fffffff00057808, 0x040fe20000000000};
  const cusass_word hidden_reuse = {0x0000000c08177223, 0x044fc20000000017};
  cusass_word word;
  ck_assert_uint_eq(assemble("FSEL R6, R0.reuse, +QNAN , P0 ;", &nan, &word, NULL), CUSASS_OK);
  ck_assert_str_eq(hex(word), "040fe200000000007fffffff00067808");
  ck_assert_uint_eq(assemble("FSEL R5, R0.reuse, 0F7fc00000, P0", &nan, &word, NULL), CUSASS_OK);
  ck_assert_str_eq(hex(word), "040fe200000000007fc0000000057808");
  ck_assert_uint_eq(CUSASS_ERROR(assemble("FSEL R5, R0, -QNAN , P0", &nan, &word, NULL)),
                    CUSASS_NAN_PAYLOAD);
  ck_assert_uint_eq(assemble("FFMA R23, R8, R12, R23 ;", &hidden_reuse, &word, NULL), CUSASS_OK);
  ck_assert_str_eq(hex(word), "044fc200000000170000000c08177223");
}
END_TEST

START_TEST(a_default_that_holds_a_place_is_printed) {
  const char *text = BUSY "IADD3 R0, PT, P1, R2, R3, R4 ;";
  cusass_instruction instruction;
  char out[CUSASS_TEXT_SIZE];
  ck_assert_uint_eq(cusass_parse(set, text, strlen(text), NULL, &instruction, NULL), CUSASS_OK);
  cusass_format(set, &instruction, 0, out);
  ck_assert_str_eq(out, "IADD3 R0, P1, R2, R3, R4 ;");
  cusass_format_lossless(set, &instruction, 0, NULL, out);
  ck_assert_str_eq(out, text);
}
END_TEST

/* nvdisasm prints both as `LDGSTS.E.LTC128B.64 [R192+UR6], [R206.64]`; -plr has only one read UR7.
 */
START_TEST(a_hidden_descriptor_is_never_guessed) {
  const cusass_set *sm80 = cusass_find_set("sm80");
  const char *const lines[] = {
      "[B------:R1:W-:-:S01] @P0 LDGSTS.E.LTC128B.64 [R192+UR6], hdesc[UR7][R206.64] ;",
      "[B------:R1:W-:-:S01] @P0 LDGSTS.E.LTC128B.64 [R192+UR6], [R206.64] {76=0} ;",
      "[B------:R1:W-:-:S01] @P0 LDGSTS.E.LTC128B.64 [R192+UR6], [R206.64] ;"};
  const char *const words[] = {"0003e2000b921b4600000000cec00dae",
                               "0003e2000b920b4600000000cec00dae"};
  cusass_instruction instruction;
  char out[CUSASS_TEXT_SIZE];
  for (size_t i = 0; i < 2; i++) {
    ck_assert_uint_eq(cusass_parse(sm80, lines[i], strlen(lines[i]), NULL, &instruction, NULL),
                      CUSASS_OK);
    ck_assert_str_eq(hex(instruction.origin), words[i]);
    cusass_format_lossless(sm80, &instruction, 0, NULL, out);
    ck_assert_str_eq(out, lines[i]);
  }
  cusass_status status = cusass_parse(sm80, lines[2], strlen(lines[2]), NULL, &instruction, NULL);
  ck_assert_uint_eq(CUSASS_ERROR(status), CUSASS_NO_DESCRIPTOR);
}
END_TEST

void add_tests(TCase *tests) {
  if (cusass_find_set("sm80"))
    tcase_add_test(tests, a_hidden_descriptor_is_never_guessed);
  set = cusass_find_set("sm90a");
  if (!set) {
    puts("skipped: sm90a is not built in");
    return;
  }
  tcase_add_loop_test(tests, spellings_give_nvdisasm_s_word, 0,
                      sizeof spellings / sizeof *spellings);
  tcase_add_loop_test(tests, faults_name_their_cause_and_place, 0, sizeof faults / sizeof *faults);
  tcase_add_test(tests, the_text_decides_and_the_origin_fills_in);
  tcase_add_test(tests, a_default_that_holds_a_place_is_printed);
}
