/* The C interface without text, on the published set. Words are as nvdisasm reads them. */
#include "tests/support/suite.h"

#include "cusass.h"

#include <string.h>

#ifdef HAVE_SM90A_PUBLISHED
#include "cusass_sm90a_published.h"

#define SET (&cusass_sm90a_published)
#define AT_OPERAND(i) (CUSASS_AT_OPERAND + (i))

/* [B------:R-:W-:-:S01] @!P2 DSETP.GE.AND P1, PT, -R4, c[0x3][0x10], P5 */
static const cusass_word dsetp_word = {0x00c004000400a62a, 0x000fe20002f26100};

static cusass_instruction dsetp(void) {
  return (cusass_instruction){.form = cusass_find_form(SET, "DSETP_P_P_R_cI_P"),
                              .guard = cusass_not(cusass_p(2)),
                              .control = {.stall = 1, .no_yield = true},
                              .modifiers = ".GE.AND",
                              .operands = {cusass_p(1), cusass_p(CUSASS_PT),
                                           cusass_neg(cusass_r(4)), cusass_c(3, 0x10),
                                           cusass_p(5)}};
}

static void assert_word(cusass_word word, cusass_word expected) {
  ck_assert_uint_eq(word.lo, expected.lo);
  ck_assert_uint_eq(word.hi, expected.hi);
}

static void assert_refused(const cusass_instruction *in, cusass_error error, unsigned place) {
  cusass_word word = {1, 2};
  ck_assert_uint_eq(cusass_encode(in, &word), CUSASS_STATUS(error, place));
  assert_word(word, (cusass_word){1, 2});
}

#define ASSERT_REFUSED(change, error, place)                                                       \
  do {                                                                                             \
    cusass_instruction in = dsetp();                                                               \
    change;                                                                                        \
    assert_refused(&in, error, place);                                                             \
  } while (0)

START_TEST(encodes_and_decodes) {
  cusass_instruction in = dsetp();
  cusass_word word;
  memcpy(in.modifiers, _i ? ".ge.And" : ".GE.AND", sizeof ".GE.AND");
  ck_assert_uint_eq(cusass_encode(&in, &word), CUSASS_OK);
  assert_word(word, dsetp_word);

  cusass_instruction out;
  ck_assert_uint_eq(cusass_decode(SET, word, &out), CUSASS_OK);
  ck_assert_ptr_eq(out.form, in.form);
  ck_assert_ptr_eq(cusass_classify(SET, word), in.form);
  ck_assert_str_eq(out.modifiers, ".GE.AND");
  ck_assert(out.guard.reg == 2 && out.guard.flags == CUSASS_NOT);
  ck_assert(out.operands[3].outer == 3 && out.operands[3].value == 0x10);
  ck_assert_uint_eq(out.operands[5].kind, CUSASS_NONE);
  ck_assert(cusass_has_modifier(&out, ".AND") && cusass_has_modifier(&out, "ge"));
  ck_assert(!cusass_has_modifier(&out, ".G") && !cusass_has_modifier(&out, "ND"));
}
END_TEST

START_TEST(a_zeroed_struct_is_unguarded_and_has_no_barriers) {
  cusass_instruction in = {.operands = {cusass_target(0x20, 0x10)}};
  cusass_word word;
  ck_assert_uint_eq(cusass_sm90a_published_encode_BRA_I(&in, &word), CUSASS_OK);
  assert_word(word, (cusass_word){0xfffffffc00f87947, 0x000fc0000383ffff});
  uint64_t target = 0;
  ck_assert_uint_eq(cusass_decode(SET, word, &in), CUSASS_OK);
  ck_assert_str_eq(cusass_form_name(in.form), "BRA_I"); /* not the more general BRA_P_I */
  ck_assert(cusass_form_has_target(in.form) && cusass_branch_target(&in, 0x20, &target));
  ck_assert_uint_eq(target, 0x10);
  in.control.write_barrier = CUSASS_BARRIER(0);
  assert_refused(&in, CUSASS_ILLEGAL, CUSASS_AT_WRITE_BARRIER);
}
END_TEST

START_TEST(refusals_name_the_operand) {
  ASSERT_REFUSED(in.operands[0] = cusass_r(1), CUSASS_WRONG_KIND, AT_OPERAND(0));
  ASSERT_REFUSED(in.operands[1] = cusass_default(), CUSASS_WRONG_KIND, AT_OPERAND(1));
  ASSERT_REFUSED(in.operands[1] = cusass_p(8), CUSASS_OUT_OF_RANGE, AT_OPERAND(1));
  ASSERT_REFUSED(in.operands[1].flags = CUSASS_NOT, CUSASS_BAD_FLAG, AT_OPERAND(1));
  ASSERT_REFUSED(in.operands[2] = cusass_r(65536 + 4), CUSASS_OUT_OF_RANGE, AT_OPERAND(2));
  ASSERT_REFUSED(in.operands[2].text = ".H1", CUSASS_BAD_MODIFIER, AT_OPERAND(2));
  ASSERT_REFUSED(in.operands[3].value = 0x12, CUSASS_MISALIGNED, AT_OPERAND(3));
  ASSERT_REFUSED(in.operands[3].value = 0x10000, CUSASS_OUT_OF_RANGE, AT_OPERAND(3));
  ASSERT_REFUSED(in.operands[3].outer = 32, CUSASS_OUT_OF_RANGE, AT_OPERAND(3));
  ASSERT_REFUSED(in.operands[3].reg = 0, CUSASS_WRONG_KIND, AT_OPERAND(3));
  ASSERT_REFUSED(in.operands[5] = cusass_p(0), CUSASS_WRONG_KIND, AT_OPERAND(5));
}
END_TEST

START_TEST(refusals_name_the_other_fields) {
  ASSERT_REFUSED(in.form = NULL, CUSASS_NO_FORM, CUSASS_AT_INSTRUCTION);
  ASSERT_REFUSED(in.guard = cusass_up(0), CUSASS_WRONG_KIND, CUSASS_AT_GUARD);
  ASSERT_REFUSED(in.guard = cusass_p(8), CUSASS_OUT_OF_RANGE, CUSASS_AT_GUARD);
  ASSERT_REFUSED(in.guard = cusass_not(cusass_default()), CUSASS_BAD_FLAG, CUSASS_AT_GUARD);
  ASSERT_REFUSED(in.control.stall = 16, CUSASS_OUT_OF_RANGE, CUSASS_AT_STALL);
  ASSERT_REFUSED(in.control.stall = 12, CUSASS_ILLEGAL, CUSASS_AT_STALL);
  ASSERT_REFUSED(in.control.read_barrier = 8, CUSASS_OUT_OF_RANGE, CUSASS_AT_READ_BARRIER);
  ASSERT_REFUSED(in.control.wait_mask = 64, CUSASS_OUT_OF_RANGE, CUSASS_AT_WAIT_MASK);
  static const char *const wrong[] = {"", ".GE", ".AND.GE", ".GE.AND.AND", ".GE.ANDX", "GE.AND"};
  for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
    ASSERT_REFUSED(memcpy(in.modifiers, wrong[i], strlen(wrong[i]) + 1), CUSASS_BAD_MODIFIER,
                   CUSASS_AT_MODIFIERS);
  ASSERT_REFUSED(memset(in.modifiers, '.', sizeof in.modifiers), CUSASS_BAD_MODIFIER,
                 CUSASS_AT_MODIFIERS);
}
END_TEST

START_TEST(floats_and_uniform_registers) {
  cusass_instruction in = dsetp();
  cusass_word word;
  in.form = cusass_find_form(SET, "DSETP_P_P_R_FI_P");
  in.operands[3] = cusass_float(0.1);
  assert_refused(&in, CUSASS_INEXACT, AT_OPERAND(3));
  in.form = cusass_find_form(SET, "DSETP_P_P_R_UR_P");
  in.operands[3] = cusass_ur(63);
  assert_refused(&in, CUSASS_OUT_OF_RANGE, AT_OPERAND(3));
  in.operands[3] = cusass_ur(CUSASS_URZ);
  ck_assert_uint_eq(cusass_encode(&in, &word), CUSASS_OK);
  ck_assert_uint_eq(word.lo >> 32, 63);
  ck_assert_uint_eq(cusass_decode(SET, word, &in), CUSASS_OK);
  ck_assert_uint_eq(in.operands[3].reg, CUSASS_URZ);
}
END_TEST

START_TEST(decoders_say_why_not) {
  cusass_instruction out;
  cusass_word word = dsetp_word;
  ck_assert_uint_eq(cusass_sm90a_published_decode_BRA_I(word, &out), CUSASS_NO_FORM);
  ck_assert_uint_eq(cusass_decode(SET, (cusass_word){0, 0}, &out), CUSASS_NO_FORM);
  word.hi |= 3 << (74 - 64); /* INVALID3 */
  cusass_status status = cusass_decode(SET, word, &out);
  ck_assert_uint_eq(status, CUSASS_STATUS(CUSASS_ILLEGAL, CUSASS_AT_MODIFIERS));
  ck_assert_str_eq(cusass_status_field(status), "modifiers");
  ck_assert_str_eq(cusass_status_cause(status), "illegal setting or combination");
  ck_assert_str_eq(cusass_status_field(CUSASS_STATUS(1, AT_OPERAND(11))), "operand 11");
  ck_assert_str_eq(cusass_status_field(~0U), "instruction");
}
END_TEST

START_TEST(control_fields_of_a_bare_word) {
  cusass_word word = dsetp_word;
  cusass_control control = {13, false, CUSASS_BARRIER(0), CUSASS_BARRIER(5), 0x21};
  ck_assert_uint_eq(cusass_set_control(&word, control), CUSASS_OK);
  ck_assert_uint_eq(cusass_set_reuse(&word, 5), CUSASS_OK);
  uint64_t bits = 13 | 0 << 4 | 0 << 5 | 5 << 8 | 0x21 << 11 | 5 << 17;
  const cusass_word expected = {dsetp_word.lo, 0x02f26100 | bits << (105 - 64)};
  assert_word(word, expected);
  cusass_control read = cusass_get_control(word);
  ck_assert_mem_eq(&read, &control, sizeof read);
  ck_assert_uint_eq(cusass_get_reuse(word), 5);
  control.no_yield = true;
  ck_assert_uint_eq(cusass_set_control(&word, control),
                    CUSASS_STATUS(CUSASS_ILLEGAL, CUSASS_AT_STALL));
  ck_assert_uint_ne(cusass_set_reuse(&word, 16), CUSASS_OK);
  assert_word(word, expected);
}
END_TEST

START_TEST(questions_about_a_form) {
  const cusass_form *form = dsetp().form;
  ck_assert_str_eq(cusass_form_mnemonic(form), "DSETP");
  ck_assert_uint_eq(cusass_form_operand_count(form), 5);
  ck_assert_str_eq(cusass_form_choice(form, CUSASS_AT_MODIFIERS, 1, 2), ".XOR");
  ck_assert_ptr_null(cusass_form_choice(form, CUSASS_AT_MODIFIERS, 1, 3));
  ck_assert_ptr_null(cusass_form_choice(form, CUSASS_AT_MODIFIERS, 2, 0));
  assert_word(cusass_form_bits(form, AT_OPERAND(4)), (cusass_word){0, 0xf << (87 - 64)});
  assert_word(cusass_form_bits(form, CUSASS_AT_MODIFIERS), (cusass_word){0, 0x3f << (74 - 64)});
  ck_assert_ptr_null(cusass_find_form(SET, "DSETP"));
  unsigned count = 0;
  for (form = NULL; (form = cusass_next_form(SET, form));)
    count++;
  ck_assert_uint_eq(count, 16);
}
END_TEST
#endif

START_TEST(every_set_is_found_by_name) {
  for (const cusass_set *const *set = cusass_sets; *set; set++)
    ck_assert_ptr_eq(cusass_find_set(cusass_set_name(*set)), *set);
  static const char *const unknown[] = {"", "s", "sm", "sm_", "sm9", "sm900", "sm90aa", "sm90a_"};
  for (size_t i = 0; i < sizeof unknown / sizeof *unknown; i++)
    ck_assert_ptr_null(cusass_find_set(unknown[i]));
  static const char *const alike[] = {"SM90a", "sm_90a", "sm90", "SM_90"};
  for (size_t i = 0; i < sizeof alike / sizeof *alike; i++)
    ck_assert_ptr_eq(cusass_find_set(alike[i]), cusass_find_set("sm90a"));
  ck_assert_ptr_eq(cusass_find_set("SM_90_Published"), cusass_find_set("sm90a_published"));
  ck_assert_ptr_eq(cusass_find_set("sm_100f"), cusass_find_set("sm100"));
}
END_TEST

START_TEST(form_ids_are_distinct) {
  enum { MOST_FORMS = 32768 };
  static uint32_t ids[MOST_FORMS];
  for (const cusass_set *const *set = cusass_sets; *set; set++) {
    size_t count = 0;
    size_t repeats = 0;
    for (const cusass_form *form = NULL; (form = cusass_next_form(*set, form)); count++) {
      ids[count] = cusass_form_id(form);
      for (size_t i = 0; i < count; i++)
        repeats += ids[i] == ids[count];
    }
    ck_assert(count > 0 && repeats == 0);
  }
}
END_TEST

void add_tests(TCase *tests) {
#ifdef HAVE_SM90A_PUBLISHED
  tcase_add_loop_test(tests, encodes_and_decodes, 0, 2);
  tcase_add_test(tests, a_zeroed_struct_is_unguarded_and_has_no_barriers);
  tcase_add_test(tests, refusals_name_the_operand);
  tcase_add_test(tests, refusals_name_the_other_fields);
  tcase_add_test(tests, floats_and_uniform_registers);
  tcase_add_test(tests, decoders_say_why_not);
  tcase_add_test(tests, control_fields_of_a_bare_word);
  tcase_add_test(tests, questions_about_a_form);
#endif
  tcase_add_test(tests, every_set_is_found_by_name);
  tcase_add_test(tests, form_ids_are_distinct);
}
