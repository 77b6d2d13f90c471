/* Typed calls as a program writes them, and the buffer that they fill. Each text is what nvdisasm
 * 13.2 prints for the word beside it. */
#include "tests/support/suite.h"

#ifdef HAVE_SM90A
#include "cusass_sm90a_typed.h"

#include <math.h> /* whose NAN must not spoil cusass_MOD(NAN) */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define S1 cusass_STALL(1), cusass_NO_YIELD

static cusass_word words[64];
static cusass_code code;

static void begin(void) {
  code = cusass_code_begin(&cusass_sm90a, words, sizeof words / sizeof *words);
}

static void expect_word(uint64_t hi, uint64_t lo, const char *text) {
  ck_assert_msg(!code.status && code.next[-1].hi == hi && code.next[-1].lo == lo, "%s", text);
}

static void expect_fault(cusass_error error, unsigned place) {
  ck_assert_uint_eq(cusass_code_end(&code), CUSASS_STATUS(error, place));
  ck_assert_uint_eq(cusass_code_count(&code), 0);
  begin();
}

static uint64_t target_of(size_t index) {
  uint64_t target = 0;
  const cusass_word word = code.words[index];
  ck_assert(cusass_get_target(cusass_classify(&cusass_sm90a, word), word, index * CUSASS_WORD_BYTES,
                              &target));
  return target / CUSASS_WORD_BYTES;
}

START_TEST(calls_give_nvidias_words) {
  const cusass_reg r0 = cusass_R(0), r2 = cusass_R(2), r4 = cusass_R(4);
  const cusass_pred p0 = cusass_P(0), p1 = cusass_P(1);
  const cusass_ureg ur4 = cusass_UR(4);
  begin();
  cusass_sm90a_DSETP(&code, cusass_IF(cusass_NOT(cusass_P(2))), cusass_MOD(AND), p1, cusass_PT,
                     cusass_NEG(r4), cusass_CONST(3, 0x10), cusass_P(5), cusass_MOD(GE), S1);
  expect_word(0x000fe20002f26100, 0x00c004000400a62a,
              "@!P2 DSETP.GE.AND P1, PT, -R4, c[0x3][0x10], P5");
  cusass_sm90a_IADD3(&code, r0, cusass_NEG(r2), cusass_I(16), cusass_RZ, S1);
  expect_word(0x000fe20007ffe1ff, 0x0000001002007810, "IADD3 R0, -R2, 0x10, RZ");
  cusass_sm90a_IADD3(&code, r0, p1, r2, cusass_I(0xffffffff), cusass_RZ, S1);
  expect_word(0x000fe20007f3e0ff, 0xffffffff02007810, "IADD3 R0, P1, R2, -0x1, RZ");
  cusass_sm90a_IMAD_WIDE(&code, r2, cusass_REUSE(r0), cusass_I(4), r2, cusass_MOD(U32), S1);
  expect_word(0x040fe200078e0002, 0x0000000400027825, "IMAD.WIDE.U32 R2, R0.reuse, 0x4, R2");
  cusass_sm90a_LDG_E(&code, r4, cusass_GLOBAL(ur4, r2, -16), cusass_MOD(128),
                     cusass_MOD(STRONG_GPU), cusass_STALL(2), cusass_WRITE_BARRIER(3),
                     cusass_READ_BARRIER(1), cusass_WAIT(0), cusass_WAIT(2));
  expect_word(0x0052c4000c1efd00, 0xfffff00402047981,
              "LDG.E.128.STRONG.GPU R4, desc[UR4][R2.64+-0x10]");
  cusass_sm90a_LDS(&code, r0, cusass_MEM(cusass_SUFFIX(r2, X4), 8), S1);
  expect_word(0x000fe20000004800, 0x0000080002007984, "LDS R0, [R2.X4+0x8]");
  cusass_sm90a_LDS(&code, r0, cusass_MEM_AT(0x10), S1);
  expect_word(0x000fe20000000800, 0x00001000ff007984, "LDS R0, [0x10]");
  cusass_sm90a_LDS(&code, r0, cusass_MEM_UR(ur4, 0x10), S1);
  expect_word(0x000fe20008000800, 0x00001004ff007984, "LDS R0, [UR4+0x10]");
  cusass_sm90a_LDC(&code, r2, cusass_CONST(0, 0x210), cusass_MOD(64), S1);
  expect_word(0x000fe20000000a00, 0x00008400ff027b82, "LDC.64 R2, c[0x0][0x210]");
  cusass_sm90a_MOV(&code, r0, cusass_CONST(3, 0xfa00), S1);
  expect_word(0x000fe20000000f00, 0x00fe800000007a02, "MOV R0, c[0x3][-0x600]");
  cusass_sm90a_S2R(&code, r0, cusass_NAME(SR_TID_X), S1);
  expect_word(0x000fe20000002100, 0x0000000000007919, "S2R R0, SR_TID.X");
  cusass_sm90a_FFMA(&code, r0, r2, cusass_F(-INFINITY), r4, cusass_MOD(RZ), cusass_MOD(FTZ), S1);
  expect_word(0x000fe2000001c004, 0xff80000002007823, "FFMA.FTZ.RZ R0, R2, -INF , R4");
  cusass_sm90a_FMNMX(&code, r0, cusass_NEG(cusass_ABS(cusass_NEG(r2))), cusass_NEG(cusass_NEG(r4)),
                     cusass_NOT(cusass_NOT(p0)), cusass_MOD(NAN), S1);
  expect_word(0x000fe20000020300, 0x0000000402007209, "FMNMX.NAN R0, -|R2|, R4, P0");
  cusass_sm90a_HFMA2(&code, r0, cusass_SUFFIX(r2, H0_H0), cusass_F(1.5), cusass_F(0x1p-24), r4, S1);
  expect_word(0x000fe20000000804, 0x3e00000102007831,
              "HFMA2 R0, R2.H0_H0, 1.5, 5.9604644775390625e-08, R4");
  cusass_sm90a_F2F(&code, r0, r2, cusass_MOD(F16_F32), S1);
  expect_word(0x000fe20000200800, 0x0000000200007304, "F2F.F16.F32 R0, R2");
  cusass_sm90a_F2F(&code, r4, r2, cusass_MOD(F64_F32), S1);
  expect_word(0x000fe20000201800, 0x0000000200047310, "F2F.F64.F32 R4, R2");
  cusass_sm90a_IMMA(&code, r4, r0, r2, r4, cusass_MOD(b_type_S8), cusass_MOD(a_type_U8),
                    cusass_MOD(16816), S1);
  expect_word(0x000fe20000404404, 0x0000000200047237, "IMMA.16816.U8.S8 R4, R0.ROW, R2.COL, R4");
  cusass_sm90a_UIADD3(&code, ur4, ur4, cusass_I(1), cusass_URZ, cusass_IF(cusass_UP(1)), S1);
  expect_word(0x000fe2000fffe03f, 0x0000000104041890, "@UP1 UIADD3 UR4, UR4, 0x1, URZ");
  cusass_sm90a_BAR_SYNC(
      &code, cusass_I(0), cusass_MOD(DEFER_BLOCKING),
      cusass_CONTROL((cusass_control){.stall = 6, .no_yield = true, .wait_mask = CUSASS_WAIT(1)}));
  expect_word(0x002fec0000010000, 0x0000000000007b1d, "BAR.SYNC.DEFER_BLOCKING 0x0");
}

START_TEST(a_modifier_can_be_chosen_at_run_time) {
  static const uint32_t types[] = {CUSASS_ID_F16_F32, CUSASS_ID_F64_F32};
  begin();
  for (size_t i = 0; i < 2; i++)
    cusass_sm90a_F2F(&code, cusass_R(4), cusass_R(2), cusass_MOD_BY_ID(types[i]),
                     cusass_MOD_BY_ID(0));
  cusass_sm90a_F2F(&code, cusass_R(4), cusass_R(2), cusass_MOD(F16_F32));
  cusass_sm90a_F2F(&code, cusass_R(4), cusass_R(2), cusass_MOD(F64_F32));
  ck_assert_uint_eq(cusass_code_end(&code), CUSASS_OK);
  ck_assert_mem_eq(words, words + 2, 2 * sizeof *words);

  begin();
  cusass_sm90a_LDS(&code, cusass_R(0), cusass_MEM_AT(0), cusass_MOD_BY_ID(CUSASS_ID_GE));
  expect_fault(CUSASS_BAD_MODIFIER, CUSASS_AT_MODIFIERS);
  cusass_sm90a_LDS(&code, cusass_R(0), cusass_MEM_AT(0), cusass_MOD(64),
                   cusass_MOD_BY_ID(CUSASS_ID_128));
  expect_fault(CUSASS_BAD_MODIFIER, CUSASS_AT_MODIFIERS);
  cusass_sm90a_F2F(&code, cusass_R(4), cusass_R(2), cusass_MOD_BY_ID(0));
  expect_fault(CUSASS_BAD_MODIFIER, CUSASS_AT_MODIFIERS);
}

START_TEST(no_value_is_cut) {
  const cusass_reg r0 = cusass_R(0);
  const unsigned operand = CUSASS_AT_OPERAND;
  begin();
  cusass_sm90a_MOV(&code, cusass_R(INT64_C(1) << 32), r0);
  expect_fault(CUSASS_OUT_OF_RANGE, operand);
  cusass_sm90a_MOV(&code, r0, cusass_R(-1));
  expect_fault(CUSASS_OUT_OF_RANGE, operand + 1);
  cusass_sm90a_MOV(&code, r0, cusass_CONST(INT64_C(1) << 32, 0));
  expect_fault(CUSASS_OUT_OF_RANGE, operand + 1);
  cusass_sm90a_MOV(&code, r0, cusass_CONST(0, 2));
  expect_fault(CUSASS_MISALIGNED, operand + 1);
  cusass_sm90a_FADD(&code, r0, r0, cusass_F(0.1));
  expect_fault(CUSASS_INEXACT, operand + 2);
  cusass_sm90a_I2F(&code, r0, cusass_I(3000000000), cusass_MOD(S64));
  expect_fault(CUSASS_OUT_OF_RANGE, operand + 1);
  cusass_sm90a_LDC(&code, r0, cusass_CONST_R(0, cusass_NEG(r0), 0));
  expect_fault(CUSASS_OUT_OF_RANGE, operand + 1);
  cusass_sm90a_MOV(&code, r0, cusass_ABS(r0));
  expect_fault(CUSASS_BAD_FLAG, operand + 1);
  cusass_sm90a_S2R(&code, r0, cusass_NAME_BY_ID(CUSASS_ID_SR_TID_X + (1U << 27)));
  expect_fault(CUSASS_BAD_MODIFIER, operand + 1);
  cusass_sm90a_NOP(&code, cusass_STALL(256 + 1));
  expect_fault(CUSASS_OUT_OF_RANGE, CUSASS_AT_STALL);
  cusass_sm90a_NOP(&code, cusass_STALL(12), cusass_NO_YIELD);
  expect_fault(CUSASS_ILLEGAL, CUSASS_AT_STALL);
  cusass_sm90a_NOP(&code, S1, cusass_WAIT(32));
  expect_fault(CUSASS_OUT_OF_RANGE, CUSASS_AT_WAIT_MASK);
  cusass_sm90a_S2R(&code, r0, cusass_NAME(SR_TID_X), S1, cusass_WRITE_BARRIER(CUSASS_BARRIER(1)));
  expect_fault(CUSASS_OUT_OF_RANGE, CUSASS_AT_WRITE_BARRIER);
}

START_TEST(arguments_are_evaluated_once_in_order) {
  unsigned next = 0;
  cusass_code *buffers[] = {&code, NULL};
  cusass_code **buffer = buffers;
  begin();
  cusass_sm90a_FFMA(*buffer++, cusass_R(next++), cusass_NEG(cusass_R(next++)),
                    cusass_IF(cusass_P(next++)), cusass_R(next++), cusass_R(next++));
  cusass_sm90a_FFMA(&code, cusass_IF(cusass_P(2)), cusass_R(0), cusass_NEG(cusass_R(1)),
                    cusass_R(3), cusass_R(4));
  ck_assert(next == 5 && buffer == buffers + 1 && cusass_code_count(&code) == 2);
  ck_assert_mem_eq(words, words + 1, sizeof *words);
}

START_TEST(the_first_fault_sticks_and_names_its_call) {
  char expected[200];
  begin();
  cusass_sm90a_NOP(&code);
  snprintf(expected, sizeof expected, "IMAD_WIDE at %s:%d", __FILE__, __LINE__ + 1);
  cusass_sm90a_IMAD_WIDE(&code, cusass_R(256), cusass_RZ, cusass_RZ, cusass_RZ);
  cusass_sm90a_NOP(&code, cusass_STALL(16));
  cusass_sm90a_NOP(&code);
  ck_assert_uint_eq(cusass_code_end(&code), CUSASS_STATUS(CUSASS_OUT_OF_RANGE, CUSASS_AT_OPERAND));
  ck_assert_uint_eq(code.fault_index, 1);
  ck_assert_str_eq(code.fault_call, expected);
}

START_TEST(a_word_without_control_fields_is_unfinished) {
  cusass_instruction instruction;
  begin();
  cusass_sm90a_IADD3(&code, cusass_R(0), cusass_NEG(cusass_R(2)), cusass_I(16), cusass_RZ);
  ck_assert(cusass_lacks_control(words[0]));
  ck_assert_uint_ne(cusass_decode(&cusass_sm90a, words[0], &instruction), CUSASS_OK);
  ck_assert(!cusass_set_control(&words[0], (cusass_control){.stall = 1, .no_yield = true}));
  ck_assert(!cusass_lacks_control(words[0]));
  expect_word(0x000fe20007ffe1ff, 0x0000001002007810, "IADD3 R0, -R2, 0x10, RZ");
}

static bool grow(cusass_code *full) {
  size_t count = cusass_code_count(full);
  cusass_word *larger =
      count < *(size_t *)full->user ? realloc(full->words, (count + 1) * sizeof *larger) : NULL;
  if (larger)
    cusass_code_move(full, larger, count, count + 1);
  return larger;
}

START_TEST(labels_work_both_ways_while_the_buffer_grows) {
  size_t limit = 7;
  cusass_code_label top = {0}, middle = {0}, end = {0};
  code = cusass_code_begin(&cusass_sm90a, NULL, 0);
  code.grow = grow;
  code.user = &limit;
  cusass_code_place(&code, &top);
  cusass_sm90a_BSSY(&code, cusass_B(0), cusass_TO(&end));
  cusass_sm90a_BRA(&code, cusass_TO(&end));
  cusass_sm90a_BRA(&code, cusass_TO(&middle));
  cusass_code_place(&code, &middle);
  cusass_sm90a_BRA(&code, cusass_TO(&middle));
  cusass_sm90a_LEPC(&code, cusass_R(20), cusass_TO(&end));
  cusass_sm90a_BRA(&code, cusass_TO(&top));
  cusass_code_append(&code, code.words[5]);
  cusass_code_place(&code, &end);
  ck_assert_uint_eq(cusass_code_end(&code), CUSASS_OK);
  const size_t targets[] = {7, 7, 3, 3, 7, 0, 1};
  for (size_t i = 0; i < limit; i++)
    ck_assert_uint_eq(target_of(i), targets[i]);

  cusass_sm90a_NOP(&code);
  ck_assert_uint_eq(cusass_code_end(&code), CUSASS_FULL);
  ck_assert(code.fault_index == limit && cusass_code_count(&code) == limit);
  free(code.words);
}

START_TEST(a_label_is_placed_once) {
  cusass_code_label missing = {0}, placed = {0}, twice = {0}, without_set = {0}, beyond = {0};
  begin();
  cusass_sm90a_NOP(&code);
  cusass_sm90a_BRA(&code, cusass_TO(&placed));
  cusass_sm90a_BRA(&code, cusass_TO(&missing));
  cusass_sm90a_BRA(&code, cusass_TO(&placed));
  cusass_sm90a_BRA(&code, cusass_TO(&missing));
  cusass_code_place(&code, &placed);
  ck_assert_uint_eq(cusass_code_end(&code), CUSASS_UNKNOWN_LABEL);
  ck_assert_uint_eq(code.fault_index, 2);

  begin();
  cusass_code_place(&code, &twice);
  cusass_code_place(&code, &twice);
  expect_fault(CUSASS_ILLEGAL, CUSASS_AT_INSTRUCTION);

  code.set = NULL;
  cusass_sm90a_BRA(&code, cusass_TO(&without_set));
  cusass_code_place(&code, &without_set);
  ck_assert_uint_eq(cusass_code_end(&code), CUSASS_NO_FORM);

  code = cusass_code_begin(&cusass_sm90a, words, 0);
  cusass_sm90a_BRA(&code, cusass_TO(&beyond));
  cusass_code_place(&code, &beyond);
  expect_fault(CUSASS_FULL, CUSASS_AT_INSTRUCTION);

  cusass_sm90a_BRA(&code, cusass_TO(NULL));
  expect_fault(CUSASS_UNKNOWN_LABEL, CUSASS_AT_OPERAND + 1);
}
#endif

void add_tests(TCase *tests) {
  (void)tests;
#ifdef HAVE_SM90A
  tcase_add_test(tests, calls_give_nvidias_words);
  tcase_add_test(tests, a_modifier_can_be_chosen_at_run_time);
  tcase_add_test(tests, no_value_is_cut);
  tcase_add_test(tests, arguments_are_evaluated_once_in_order);
  tcase_add_test(tests, the_first_fault_sticks_and_names_its_call);
  tcase_add_test(tests, a_word_without_control_fields_is_unfinished);
  tcase_add_test(tests, labels_work_both_ways_while_the_buffer_grows);
  tcase_add_test(tests, a_label_is_placed_once);
#endif
}
