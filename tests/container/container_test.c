/* What the command line cannot reach. tests/cusass/repack_test.sh has the rest. */
#include "cusass_container.h"
#include "lib/base/buffer.h"
#include "tests/support/suite.h"

#include <stdlib.h>

static cusass_binary *open_binary(const char *path) {
  cusass_binary *binary = cusass_binary_open(path, NULL);
  ck_assert_ptr_nonnull(binary);
  return binary;
}

static void assert_image(const cusass_binary *binary, size_t index, cusass_span expected) {
  cusass_buffer memory = {0};
  cusass_span bytes;
  ck_assert(cusass_binary_unpack(binary, index, &memory, &bytes, NULL));
  ck_assert_uint_eq(bytes.size, expected.size);
  ck_assert_mem_eq(bytes.data, expected.data, expected.size);
  cusass_buffer_free(&memory);
}

START_TEST(a_replacement_is_written_and_can_be_undone) {
  cusass_binary *fatbin = open_binary("tests/cubins/zstd.fatbin");
  cusass_binary *other = open_binary("tests/views/sm_90.cubin");
  cusass_binary *original = open_binary("tests/cubins/sm_90.cubin");
  cusass_buffer out = {0};
  ck_assert(cusass_binary_replace(fatbin, 1, other->bytes, NULL));
  assert_image(fatbin, 1, other->bytes);
  ck_assert(cusass_binary_write(fatbin, &out, NULL));
  cusass_binary *again = cusass_binary_read(buffer_span(&out), NULL, NULL);
  ck_assert_ptr_nonnull(again);
  assert_image(again, 1, other->bytes);
  cusass_binary_free(again);

  out.size = 0;
  ck_assert(cusass_binary_replace(fatbin, 1, original->bytes, NULL));
  ck_assert(cusass_binary_write(fatbin, &out, NULL));
  ck_assert_uint_eq(out.size, fatbin->bytes.size);
  ck_assert_mem_eq(out.data, fatbin->bytes.data, out.size);
  cusass_buffer_free(&out);
  cusass_binary_free(fatbin);
  cusass_binary_free(other);
  cusass_binary_free(original);
}
END_TEST

START_TEST(an_unsuitable_replacement_is_refused) {
  cusass_binary *fatbin = open_binary("tests/cubins/zstd.fatbin");
  cusass_binary *specific = open_binary("tests/cubins/sm_90a_relocatable.cubin");
  cusass_report report = {0};
  ck_assert(!cusass_binary_replace(fatbin, 1, specific->bytes, &report));
  ck_assert_str_eq(cusass_report_error(&report),
                   "zstd.2.sm_90.cubin cannot take this cubin: it is for sm_90a");
  ck_assert(!cusass_binary_replace(fatbin, 0, specific->bytes, NULL));
  ck_assert(!cusass_binary_replace(fatbin, 1, fatbin->bytes, NULL));
  ck_assert(!cusass_binary_replace(fatbin, 2, specific->bytes, NULL));
  cusass_report_free(&report);
  cusass_binary_free(fatbin);
  cusass_binary_free(specific);
}
END_TEST

START_TEST(long_names_are_demangled_but_not_explosive_ones) {
  cusass_buffer name = {0};
  cusass_buffer text = {0};
  buffer_print(&name, "_Z1f");
  for (int i = 0; i < 500; i++)
    buffer_print(&name, "5Shape");
  ck_assert(cusass_demangle(name.data, &text));
  ck_assert_uint_eq(text.size, strlen("f()") + 500 * strlen("Shape, ") - strlen(", "));

  /* Each parameter is a template of the one before it, twice. */
  name.size = text.size = 0;
  buffer_print(&name, "_Z1f1AIiiE");
  for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
    buffer_print(&name, "S_IS%c_S%c_E", *digit, *digit);
  ck_assert(!cusass_demangle(name.data, &text));
  ck_assert_uint_eq(text.size, 0);
  ck_assert(cusass_name_matches("f", name.data));
  cusass_buffer_free(&name);
  cusass_buffer_free(&text);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, a_replacement_is_written_and_can_be_undone);
  tcase_add_test(tests, an_unsuitable_replacement_is_refused);
  tcase_add_test(tests, long_names_are_demangled_but_not_explosive_ones);
}
