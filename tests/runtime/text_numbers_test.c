/* Floats in text, against the C library and the processor's own conversions. */
#include "tests/support/suite.h"
#include "text/text.h"
#include "tools/probe/random.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { TRIALS = 40000 };

static uint64_t bits_of(double real) {
  uint64_t bits;
  memcpy(&bits, &real, sizeof bits);
  return bits;
}

static double real_of(uint64_t bits) {
  double real;
  memcpy(&real, &bits, sizeof real);
  return real;
}

/* Finite; often short, or near 1, as immediates are. */
static uint64_t random_double(uint64_t *random) {
  uint64_t bits = random_next(random) & UINT64_MAX << random_below(random, 53);
  uint64_t exponent =
      random_below(random, 2) ? random_below(random, 2047) : 990 + random_below(random, 70);
  return (bits & ~CUSASS_INFINITY_BITS) | exponent << 52;
}

static void check_decimal(double real) {
  char ours[128];
  char expected[128];
  *cusass_put_decimal(ours, bits_of(real)) = '\0';
  snprintf(expected, sizeof expected, fabs(real) < 1e9 ? "%.20g" : "%.20e", real);
  if (strcmp(ours, expected) != 0)
    ck_abort_msg("%s should be %s", ours, expected);
  cusass_token token = {0};
  const char *at = ours;
  bool read = cusass_scan_number(&at, false, &token) && !*at && !token.error;
  double back = token.operand.kind == CUSASS_INT ? (double)token.operand.value : token.operand.real;
  if (!read || bits_of(back) != bits_of(real))
    ck_abort_msg("%s does not read back", ours);
}

START_TEST(decimals_are_printf_s_and_read_back) {
  const double edges[] = {0,   1,    0.0001, 0.00001,  999999999.5,
                          1e9, 1e22, 1e23,   4.9e-324, 1.7976931348623157e308};
  for (size_t i = 0; i < sizeof edges / sizeof *edges; i++)
    check_decimal(edges[i]), check_decimal(-edges[i]);
  uint64_t random = 1;
  for (int i = 0; i < TRIALS; i++)
    check_decimal(real_of(random_double(&random)));
}
END_TEST

START_TEST(characters_are_classed_as_ctype_does) {
  for (int c = 0; c < 256; c++) {
    const char text[] = {(char)c, 0};
    ck_assert(cusass_is_word(*text) == (isalnum(c) || c == '_'));
    ck_assert((cusass_skip_blanks(text) != text) == (isspace(c) != 0));
    ck_assert(isxdigit(c) ? cusass_hex_value(*text) == strtoul(text, NULL, 16)
                          : cusass_hex_value(*text) > 15);
  }
}
END_TEST

START_TEST(narrowing_rounds_as_a_cast_does) {
  uint64_t random = 2;
  for (int i = 0; i < TRIALS; i++) {
    double real = ldexp(real_of(random_double(&random)), i % 3 ? 0 : -135);
    if (fabs(real) > 3.4e38)
      continue;
    float cast = (float)real;
    uint32_t expected;
    memcpy(&expected, &cast, sizeof expected);
    uint64_t raw = 0;
    bool exact = cusass_narrow_float(bits_of(real), 32, 8, &raw);
    if (raw != expected || exact != ((double)cast == real) ||
        cusass_widen_float(raw, 32, 8) != bits_of((double)cast))
      ck_abort_msg("%a", real);
  }
}
END_TEST

START_TEST(every_half_and_bfloat_comes_back) {
  for (uint64_t raw = 0; raw < 0x10000; raw++) {
    for (unsigned exponent_bits = 5; exponent_bits <= 8; exponent_bits += 3) {
      uint64_t back = 0;
      if (!cusass_narrow_float(cusass_widen_float(raw, 16, exponent_bits), 16, exponent_bits,
                               &back) ||
          back != raw)
        ck_abort_msg("%#x", (unsigned)raw);
    }
  }
  ck_assert_uint_eq(cusass_widen_float(0x7bff, 16, 5), bits_of(65504));
  ck_assert_uint_eq(cusass_widen_float(0x0001, 16, 5), bits_of(0x1p-24));
}
END_TEST

START_TEST(what_is_too_large_is_never_exact) {
  uint64_t raw = 0;
  ck_assert(!cusass_narrow_float(bits_of(65536), 16, 5, &raw));
  ck_assert(!cusass_narrow_float(bits_of(1e300), 32, 8, &raw));
  ck_assert(!cusass_narrow_float(CUSASS_INFINITY_BITS | 1, 32, 8, &raw));
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, decimals_are_printf_s_and_read_back);
  tcase_add_test(tests, characters_are_classed_as_ctype_does);
  tcase_add_test(tests, narrowing_rounds_as_a_cast_does);
  tcase_add_test(tests, every_half_and_bfloat_comes_back);
  tcase_add_test(tests, what_is_too_large_is_never_exact);
}
