/* Kernels from typed encoders. */
#include "cusass_lib.h"
#include "lib/base/buffer.h"
#include "tests/support/suite.h"

#ifdef HAVE_SM90A
#include "saxpy.h"

static cusass_kernel *read_kernel(cusass_span bytes, const char *name) {
  cusass_cubin *cubin = cusass_cubin_open(bytes, NULL, cusass_find_set, NULL);
  ck_assert_ptr_nonnull(cubin);
  cusass_kernel *kernel = cusass_cubin_read(cubin, cusass_cubin_find(cubin, name), NULL);
  ck_assert_ptr_nonnull(kernel);
  cusass_cubin_close(cubin);
  return kernel;
}

static void assert_error(cusass_builder *builder, const char *cause) {
  cusass_buffer cubin = {0};
  cusass_report report = {0};
  ck_assert(!cusass_builder_finish(builder, &cubin, &report));
  ck_assert_uint_eq(cubin.size, 0);
  ck_assert_msg(strstr(cusass_report_error(&report), cause), "%s", cusass_report_error(&report));
  cusass_report_free(&report);
}

START_TEST(saxpy_is_that_of_ptxas_but_for_the_control_fields) {
  cusass_buffer cubin = {0};
  ck_assert(build_saxpy(&cubin, NULL));
  cusass_binary *compiled = cusass_binary_open("tests/cubins/sm_90.cubin", NULL);
  ck_assert_ptr_nonnull(compiled);
  cusass_kernel *ours = read_kernel(buffer_span(&cubin), "saxpy");
  cusass_kernel *theirs = read_kernel(compiled->bytes, "saxpy");
  ck_assert(cusass_check(ours, NULL));
  ck_assert_uint_eq(ours->resources.registers, theirs->resources.registers);
  ck_assert_uint_eq(ours->parameters.count, theirs->parameters.count);
  for (size_t i = 0; i < ours->parameters.count; i++)
    ck_assert_uint_eq(ours->parameters.items[i].offset, theirs->parameters.items[i].offset);
  ck_assert_uint_eq(ours->statements.count, theirs->statements.count);
  for (size_t i = 0; i < ours->statements.count; i++) {
    cusass_word word = ours->statements.items[i].word;
    cusass_word wanted = theirs->statements.items[i].word;
    ck_assert(!cusass_set_control(&word, cusass_get_control(wanted)));
    ck_assert_uint_eq(word.lo, wanted.lo);
    ck_assert_uint_eq(word.hi, wanted.hi);
  }
  cusass_kernel_free(ours);
  cusass_kernel_free(theirs);
  cusass_binary_free(compiled);
  cusass_buffer_free(&cubin);
}
END_TEST

START_TEST(labels_calls_and_shared_memory_survive_growth) {
  enum { FILLER = 1000 };
  cusass_builder builder;
  cusass_builder_begin(&builder, &cusass_sm90a, "calls");
  cusass_code *code = &builder.code;
  cusass_code_label routine = {0};
  cusass_code_label back = {0};
  ck_assert_uint_eq(cusass_builder_shared(&builder, 4), 0x400);
  ck_assert_uint_eq(cusass_builder_shared(&builder, 32), 0x410);
  cusass_sm90a_MOV(code, cusass_R(4), cusass_I(0));
  cusass_builder_load_label(&builder, &back);
  cusass_sm90a_CALL_REL(code, cusass_TO(&routine), cusass_MOD(NOINC));
  cusass_code_place(code, &back);
  for (int i = 0; i < FILLER; i++)
    cusass_sm90a_NOP(code);
  cusass_sm90a_EXIT(code);
  cusass_code_place(code, &routine);
  cusass_sm90a_MOV(code, cusass_R(5), cusass_RZ);
  cusass_sm90a_RET_REL(code, cusass_R(4), cusass_TARGET(-16 * (FILLER + 5)), cusass_MOD(NODEC));
  cusass_buffer cubin = {0};
  cusass_buffer text = {0};
  cusass_report report = {0};
  bool built = cusass_builder_finish(&builder, &cubin, &report);
  ck_assert_msg(built, "%s", cusass_report_error(&report));
  cusass_kernel *kernel = read_kernel(buffer_span(&cubin), "calls");
  cusass_print_kernel(kernel, &(cusass_print_options){.style = CUSASS_STYLE_PLAIN}, &text);
  ck_assert_ptr_nonnull(strstr(text.data, "/*0000*/ MOV R4, 0x20 ;"));
  ck_assert_ptr_nonnull(strstr(text.data, "/*0010*/ CALL.REL.NOINC 0x3eb0 ;"));
  ck_assert_ptr_nonnull(strstr(text.data, "/*3ec0*/ RET.REL.NODEC R4 0x0 ;"));
  ck_assert_uint_eq(kernel->resources.shared, 48);
  cusass_kernel_free(kernel);
  cusass_report_free(&report);
  cusass_buffer_free(&cubin);
  cusass_buffer_free(&text);
}
END_TEST

START_TEST(the_first_error_sticks_and_names_its_call) {
  cusass_builder builder;
  cusass_builder_begin(&builder, &cusass_sm90a, "k");
  cusass_sm90a_MOV(&builder.code, cusass_R(300), cusass_RZ);
  cusass_builder_constant(&builder, "no_such_constant");
  cusass_sm90a_EXIT(&builder.code);
  assert_error(&builder, "MOV at tests/builder/builder_test.c:");
  assert_error(&builder, "has ended");

  cusass_builder_begin(&builder, &cusass_sm90a, "k");
  cusass_builder_constant(&builder, "no_such_constant");
  cusass_sm90a_MOV(&builder.code, cusass_R(300), cusass_RZ);
  assert_error(&builder, "no constant of that name");
}
END_TEST

START_TEST(a_kernel_that_would_go_wrong_is_refused) {
  cusass_builder builder;
  cusass_code_label nowhere = {0};
  cusass_builder_begin(&builder, &cusass_sm90a, "k");
  cusass_sm90a_BRA(&builder.code, cusass_TO(&nowhere));
  assert_error(&builder, "label");

  cusass_builder_begin(&builder, &cusass_sm90a, "k");
  cusass_sm90a_MOV(&builder.code, cusass_R(2), cusass_RZ, cusass_STALL(1), cusass_NO_YIELD);
  cusass_sm90a_MOV(&builder.code, cusass_R(3), cusass_R(2), cusass_STALL(5));
  cusass_sm90a_EXIT(&builder.code);
  assert_error(&builder, "R2");

  cusass_builder_begin(&builder, &cusass_sm90a, "k");
  cusass_sm90a_MOV(&builder.code, cusass_R(2), cusass_RZ);
  assert_error(&builder, "end");

  cusass_builder_begin(&builder, &cusass_sm90a, "k");
  cusass_sm90a_LDC(&builder.code, cusass_R(2),
                   cusass_CONST(0, cusass_builder_parameter(&builder, 4) + 4));
  cusass_sm90a_EXIT(&builder.code);
  assert_error(&builder, "parameter");
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, saxpy_is_that_of_ptxas_but_for_the_control_fields);
  tcase_add_test(tests, labels_calls_and_shared_memory_survive_growth);
  tcase_add_test(tests, the_first_error_sticks_and_names_its_call);
  tcase_add_test(tests, a_kernel_that_would_go_wrong_is_refused);
}
#else
void add_tests(TCase *tests) {
  (void)tests;
}
#endif
