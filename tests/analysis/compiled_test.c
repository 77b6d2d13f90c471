/* The checker and the assigner on the kernels that ptxas compiled for the GPU test. */
#include "cusass_container.h"
#include "cusass_cubin.h"
#include "reassign.h"
#include "tests/support/suite.h"

#include <stdio.h>
#include <stdlib.h>

enum { MUTANT_RARITY = 2 };

/* Returns how many kernels are for a set of this build. `test` may be NULL. */
static size_t each_kernel(void (*test)(cusass_kernel *kernel, void *user), void *user) {
  cusass_binary *binary = cusass_binary_open("tests/gpu/kernels.fatbin", NULL);
  cusass_buffer memory = {0};
  size_t count = 0;
  if (!binary)
    abort();
  for (size_t i = 0; i < binary->images.count; i++) {
    cusass_span bytes;
    if (!cusass_binary_unpack(binary, i, &memory, &bytes, NULL))
      abort();
    cusass_cubin *cubin = cusass_cubin_open(bytes, NULL, cusass_find_set, NULL);
    for (size_t k = 0; cubin && cusass_cubin_set(cubin) && k < cusass_cubin_kernel_count(cubin);
         k++, count++) {
      cusass_kernel *kernel = cusass_cubin_read(cubin, k, NULL);
      if (test)
        test(kernel, user);
      cusass_kernel_free(kernel);
    }
    cusass_cubin_close(cubin);
  }
  cusass_buffer_free(&memory);
  cusass_binary_free(binary);
  return count;
}

static void expect_clean(cusass_kernel *kernel, void *user) {
  cusass_report report = {0};
  (void)user;
  cusass_check(kernel, &report);
  ck_assert_msg(!report.messages.count, "sm_%u %s: %s", kernel->arch.sm, kernel->name,
                report.messages.count ? report.messages.items[0].text : "");
}

static void mutate(cusass_kernel *kernel, void *tally) {
  try_mutants(kernel, MUTANT_RARITY, tally);
}

static void reassign(cusass_kernel *kernel, void *tally) {
  reassign_kernel(kernel, tally);
}

START_TEST(compiled_code_is_clean) {
  ck_assert_uint_ge(each_kernel(expect_clean, NULL), 20);
}

START_TEST(every_certain_hazard_is_found) {
  struct mutant_tally tally = {0};
  each_kernel(mutate, &tally);
  for (int kind = 0; kind < CERTAIN_MUTANTS; kind++) {
    ck_assert_msg(tally.planted[kind] || kind == MUTANT_UNIFORM_STALL || kind == MUTANT_SOURCE_WAIT,
                  "no site for: %s", mutant_names[kind]);
    ck_assert_uint_eq(tally.found[kind], tally.planted[kind]);
  }
}

START_TEST(stripped_kernels_get_fields_like_those_of_ptxas) {
  static struct reassign_tally tally;
  each_kernel(reassign, &tally);
  ck_assert_uint_eq(tally.failures, 0);
  ck_assert_uint_le(tally.our_stalls * 100, tally.their_stalls * 105);
  ck_assert_uint_eq(tally.other_commits, 0);
}

void add_tests(TCase *tests) {
  if (!each_kernel(NULL, NULL)) {
    puts("compiled: skipped, since this build has none of its sets");
    return;
  }
  tcase_add_test(tests, compiled_code_is_clean);
  tcase_add_test(tests, every_certain_hazard_is_found);
  tcase_add_test(tests, stripped_kernels_get_fields_like_those_of_ptxas);
}
