/* Numbers, words and structs that are easily taken for what they are not. */
#include "cusass.h"
#include "tests/support/suite.h"

#include <stdio.h>
#include <string.h>

static const cusass_control busy = {.stall = 1, .no_yield = true};

/* NULL, with a note, if the set is not in this build. */
static const cusass_set *built_set(const char *name) {
  const cusass_set *set = cusass_find_set(name);
  if (!set)
    printf("skipped a case: %s is not in this build\n", name);
  return set;
}

/* nvdisasm's text for the word that a line gives, or the cause of its refusal with any range. */
static const char *outcome(const cusass_set *set, const char *text, bool is_format_1) {
  static char out[CUSASS_TEXT_SIZE];
  const cusass_context context = {.address = 0x40, .control = &busy, .is_format_1 = is_format_1};
  cusass_instruction instruction;
  cusass_diagnostic fault;
  cusass_status status = cusass_parse(set, text, strlen(text), &context, &instruction, &fault);
  if (status == CUSASS_OK)
    cusass_format(set, &instruction, context.address, out);
  else if (fault.range.unit)
    snprintf(out, sizeof out, "%d: %lld to %lld by %lld", fault.operand,
             (long long)fault.range.least, (long long)fault.range.most,
             (long long)fault.range.unit);
  else
    snprintf(out, sizeof out, "%d: %.8s", fault.operand, cusass_status_cause(status));
  return out;
}

#define SIGNED_32 ": -2147483648 to 2147483647 by 1"

static const struct {
  const char *set, *text, *outcome;
} numbers[] = {
    {"sm120", "IADD.64 R0, R2, 0x80000000", "2" SIGNED_32},
    {"sm120", "IADD.64 R0, R2, 0x100000000", "2" SIGNED_32},
    {"sm120", "IADD.64 R0, R2, 0xffffffff80000000", "IADD.64 R0, R2, -0x80000000 ;"},
    {"sm120", "IADD R0, R2, 0x80000000", "IADD R0, R2, -0x80000000 ;"},
    {"sm120", "IADD R0, R2, 0xffffffff80000000", "2: -2147483648 to 4294967295 by 1"},
    {"sm120", "ISETP.LT.S64.AND P0, PT, R0, 0xffffffff, PT", "3" SIGNED_32},
    {"sm120", "ISETP.LT.U64.AND P0, PT, R0, 0xffffffff, PT", "3" SIGNED_32},
    {"sm120", "ISETP.LT.U64.AND P0, PT, R0, -1, PT", "ISETP.LT.U64.AND P0, PT, R0, -0x1, PT ;"},
    {"sm120", "ISETP.LT.U32.AND P0, PT, R0, 0xffffffff, PT",
     "ISETP.LT.U32.AND P0, PT, R0, -0x1, PT ;"},
    {"sm120", "IMNMX.U64 PT, PT, R0, R2, 0x80000000, PT, !PT", "4" SIGNED_32},
    {"sm120", "SEL.64 R0, R2, 0x80000001, P0", "SEL.64 R0, R2, 0x80000001, P0 ;"},
    {"sm90a", "I2F.S64 R0, 3000000000", "1" SIGNED_32},
    {"sm90a", "I2F.U64 R0, -1", "1: 0 to 4294967295 by 1"},
    {"sm90a", "UIADD3.64 UR4, UR6, 0x80000000, URZ", "2" SIGNED_32},
    {"sm90a", "IMAD.WIDE R0, R2, 0x80000000, R4", "2" SIGNED_32},
    {"sm90a", "IMAD.WIDE.U32 R0, R2, 0xcccccccd, R4", "IMAD.WIDE.U32 R0, R2, -0x33333333, R4 ;"},
    {"sm90a", "MOV R0, 0x100000000", "1: -2147483648 to 4294967295 by 1"},

    {"sm90a", "DADD R0, R2, 0F3f800000", "DADD R0, R2, 1 ;"},
    {"sm90a", "DADD R0, R2, 0d4000000000000000", "DADD R0, R2, 2 ;"},
    {"sm90a", "DADD R0, R2, 0D4000000000000001", "2: value do"},
    {"sm90a", "DADD R0, R2, 0D40000000", "2: 0F takes"},
    {"sm90a", "FADD R0, R1, 0D3ff8000000000000", "FADD R0, R1, 1.5 ;"},
    {"sm90a", "FADD R0, R1, 0F3f80", "2: 0F takes"},
    {"sm90a", "HADD2 R0, R1, 0F3f800000, 0F4000", "HADD2 R0, R1, 1, 2 ;"},
    {"sm90a", "MOV R0, 010", "MOV R0, 0x8 ;"},
    {"sm90a", "MOV R0, 08", "1: 0F takes"},
    {"sm90a", "LDS R0, [R2+020]", "LDS R0, [R2+0x10] ;"},
    {"sm90a", "FADD R0, R1, 010.5", "FADD R0, R1, 10.5 ;"},
    {"sm90a", "FADD R0, R1, -0", "FADD R0, R1, -0.0  ;"},

    {"sm90a", "ULDC UR4, c[0x3][0xfa00]", "ULDC UR4, c[0x3][-0x600] ;"},
    {"sm90a", "FADD R0, R1, c[0x3][0xfa00]", "FADD R0, R1, c[0x3][-0x600] ;"},
    {"sm90a", "FADD R0, R1, c[0x3][0x10000]", "2: -32768 to 65532 by 4"},
    {"sm90a", "FADD R0, R1, c[0x3][0x2]", "2: -32768 to 65532 by 4"},
    {"sm90a", "FADD R0, R1, c[0x20][0x0]", "2: 0 to 31 by 1"},
    {"sm90a", "LDC R0, c[0x3][R2+0xfa00]", "1: -32768 to 32767 by 1"},
    {"sm90a", "LDG.E R300, desc[UR4][R2.64]", "0: 0 to 255 by 1"},
    {"sm90a", "UMOV UR4, UR63", "1: 0 to 62 by 1"}};

START_TEST(a_number_means_what_it_says_or_is_refused) {
  const cusass_set *set = built_set(numbers[_i].set);
  if (set)
    ck_assert_str_eq(outcome(set, numbers[_i].text, false), numbers[_i].outcome);
}

START_TEST(format_1_keeps_its_numbers) {
  const cusass_set *set = built_set("sm90a");
  if (!set)
    return;
  ck_assert_str_eq(outcome(set, "MOV R0, 010", true), "MOV R0, 0xa ;");
  ck_assert_str_eq(outcome(set, "DADD R0, R2, 0F3f800000", true), "DADD R0, R2, 0.0078125 ;");
  /* Its listings gave a double's NaN by the high half, which needs no flag. */
  const char *text = "[B------:R-:W-:-:S01] DADD R0, R2, 0F7ff80001";
  cusass_instruction add;
  char out[CUSASS_TEXT_SIZE];
  ck_assert_uint_eq(cusass_parse(set, text, strlen(text), NULL, &add, NULL), CUSASS_OK);
  cusass_format_operand(&add, 2, 0, out);
  ck_assert_str_eq(out, "0D7ff8000100000000");
}

static cusass_instruction parsed(const cusass_set *set, const char *text) {
  const cusass_context context = {.control = &busy};
  cusass_instruction out;
  ck_assert_uint_eq(cusass_parse(set, text, strlen(text), &context, &out, NULL), CUSASS_OK);
  return out;
}

START_TEST(a_widened_integer_is_refused_from_c) {
  const cusass_set *set = built_set("sm90a");
  if (!set)
    return;
  cusass_instruction convert = parsed(set, "I2F.S64 R0, 0x1");
  cusass_word word = convert.origin;
  const cusass_status refusal = CUSASS_STATUS(CUSASS_OUT_OF_RANGE, CUSASS_AT_OPERAND + 1);
  convert.operands[1] = cusass_int(3000000000);
  ck_assert_uint_eq(cusass_encode(&convert, &word), refusal);
  ck_assert_int_eq(cusass_find_range(convert.form, &convert, refusal).most, INT32_MAX);
  ck_assert_uint_eq(cusass_set_value(convert.form, &word, 1, 3000000000), refusal);
}

START_TEST(negations_compose) {
  const cusass_operand r = cusass_r(1);
  ck_assert_uint_eq(cusass_not(cusass_not(cusass_p(0))).flags, 0);
  ck_assert_uint_eq(cusass_neg(cusass_neg(r)).flags, 0);
  ck_assert_uint_eq(cusass_invert(cusass_invert(r)).flags, 0);
  ck_assert_uint_eq(cusass_abs(cusass_neg(r)).flags, CUSASS_ABS);
  ck_assert_uint_eq(cusass_neg(cusass_abs(r)).flags, CUSASS_NEG | CUSASS_ABS);
  ck_assert_uint_eq(cusass_neg(cusass_reuse(cusass_neg(r))).flags, CUSASS_REUSE);
  ck_assert_uint_eq(cusass_neg(cusass_invert(cusass_neg(r))).flags, CUSASS_NEG | CUSASS_INVERT);
  ck_assert_uint_eq(cusass_r(INT64_C(1) << 32).reg, UINT16_MAX);
}

START_TEST(barriers_numbers_and_masks_do_not_mix) {
  const cusass_set *set = built_set("sm90a");
  if (!set)
    return;
  cusass_instruction load = parsed(set, "[B--2---:R0:W2:-:S01] LDS R0, [R2]");
  ck_assert_uint_eq(load.control.write_barrier, CUSASS_BARRIER(2));
  ck_assert_uint_eq(CUSASS_BARRIER_NUMBER(load.control.read_barrier), 0);
  ck_assert_uint_eq(load.control.wait_mask, CUSASS_WAIT(2));
  const cusass_control wrong[] = {{.write_barrier = 2},
                                  {.read_barrier = CUSASS_WAIT(1)},
                                  {.wait_mask = CUSASS_BARRIER(2)},
                                  {.write_barrier = CUSASS_BARRIER(7)}};
  for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
    cusass_word word = load.origin;
    load.control = wrong[i];
    ck_assert_uint_eq(CUSASS_ERROR(cusass_encode(&load, &word)), CUSASS_OUT_OF_RANGE);
    ck_assert_uint_eq(CUSASS_ERROR(cusass_set_control(&word, wrong[i])), CUSASS_OUT_OF_RANGE);
  }
}

START_TEST(an_instruction_without_a_form_has_no_text) {
  const cusass_instruction bare = {.operands = {cusass_r(0), cusass_r(1)}};
  char text[CUSASS_TEXT_SIZE] = "?";
  ck_assert(!cusass_format(cusass_sets[0], &bare, 0, text) && !*text);
  ck_assert(!cusass_format_lossless(cusass_sets[0], &bare, 0, NULL, text));
  ck_assert(!cusass_format_operand(&bare, 0, 0, text));
}

static cusass_status assemble_over(const cusass_set *set, const char *text, cusass_word origin,
                                   cusass_word *word) {
  const cusass_context context = {.origin = &origin};
  return cusass_assemble(set, text, strlen(text), &context, word, NULL);
}

START_TEST(an_origin_serves_only_its_own_instruction) {
  const cusass_set *set = built_set("sm90a");
  if (!set)
    return;
  cusass_word origin = parsed(set, "FFMA R0, R1, R2, R3").origin;
  cusass_word word;
  ck_assert_uint_eq(assemble_over(set, "MUFU.RCP R0, R1", origin, &word), CUSASS_NO_CONTROL);
  ck_assert_uint_eq(assemble_over(set, "FFMA R0, R1, R2, R3", (cusass_word){0, 0}, &word),
                    CUSASS_NO_CONTROL);
  ck_assert_uint_eq(assemble_over(set, "FFMA.RZ R0, R1, R2, R4", origin, &word), CUSASS_OK);
  ck_assert(cusass_get_control(word).no_yield);
  origin.hi |= (uint64_t)1 << (100 - 64); /* an unprinted bit */
  ck_assert_uint_eq(assemble_over(set, "FFMA R0, R1, R2, R4", origin, &word), CUSASS_NO_CONTROL);
  ck_assert_uint_eq(assemble_over(set, "FFMA R0, R1, R2, R3", origin, &word), CUSASS_OK);
  ck_assert_uint_eq(word.hi, origin.hi);
}

/* Compilers wrote these words. The address has an RZ whose suffix nvdisasm leaves out with it. */
static const struct {
  const char *set, *text;
  cusass_word word;
} uniform_addresses[] = {
    {"sm75", "ATOMG.MAX.STRONG.GPU PT, R9, [UR12], R3", {0x00000003ff0979a8, 0x000e6400091f400c}},
    {"sm75", "ST.SYS [UR6], R5", {0x00000005ff007985, 0x000fe4000810e806}},
    {"sm75", "QSPC.L P2, RZ, [UR10]", {0x0000000affff79aa, 0x000ea40008040200}},
    {"sm86", "LD.64 R6, [UR12]", {0x0000000cff067980, 0x000e640008100a00}}};

START_TEST(a_uniform_address_needs_no_suffix) {
  const cusass_set *set = built_set(uniform_addresses[_i].set);
  const char *text = uniform_addresses[_i].text;
  const cusass_control control = cusass_get_control(uniform_addresses[_i].word);
  const cusass_context context = {.control = &control};
  cusass_word word;
  if (!set)
    return;
  ck_assert_uint_eq(cusass_assemble(set, text, strlen(text), &context, &word, NULL), CUSASS_OK);
  ck_assert_mem_eq(&word, &uniform_addresses[_i].word, sizeof word);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_number_means_what_it_says_or_is_refused, 0,
                      sizeof numbers / sizeof *numbers);
  tcase_add_test(tests, format_1_keeps_its_numbers);
  tcase_add_test(tests, a_widened_integer_is_refused_from_c);
  tcase_add_test(tests, negations_compose);
  tcase_add_test(tests, barriers_numbers_and_masks_do_not_mix);
  tcase_add_test(tests, an_instruction_without_a_form_has_no_text);
  tcase_add_test(tests, an_origin_serves_only_its_own_instruction);
  tcase_add_loop_test(tests, a_uniform_address_needs_no_suffix, 0,
                      sizeof uniform_addresses / sizeof *uniform_addresses);
}
