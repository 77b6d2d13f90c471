/* Reading and writing whole cubins, and the variants of their format. */
#include "lib/base/buffer.h"
#include "lib/base/span.h"
#include "lib/cubin/complete.h"
#include "lib/cubin/cubin.h"
#include "lib/kernel/compare.h"
#include "tests/support/cubin_edits.h"
#include "tests/support/suite.h"

#include <stdlib.h>

#define TWINS "tests/cubin/twins/"

static const char *const samples[] = {"tests/cubins/sm_75_relocatable.cubin",
                                      "tests/cubins/sm_86.cubin",
                                      "tests/cubins/sm_90.cubin",
                                      "tests/cubins/sm_90a_relocatable.cubin",
                                      "tests/cubins/sm_120.cubin",
                                      TWINS "sm_75-rdc/long.cubin",
                                      TWINS "sm_86-plain/long.cubin",
                                      TWINS "sm_90a-lineinfo/long.cubin",
                                      TWINS "sm_90a-linked/long.cubin",
                                      TWINS "sm_120-plain/long.cubin"};

static cusass_buffer load(const char *path) {
  cusass_buffer bytes = {0};
  ck_assert_msg(load_file(path, &bytes), "%s", path);
  return bytes;
}

static cusass_cubin *open_bytes(const cusass_buffer *bytes) {
  cusass_report report = {0};
  cusass_cubin *cubin = cusass_cubin_open(buffer_span(bytes), NULL, cusass_find_set, &report);
  ck_assert_msg(cubin, "%s", cusass_report_error(&report));
  return cubin;
}

static void require_round_trips(const cusass_buffer *in, uint64_t seeds) {
  struct edit_tally tally = {0};
  cusass_buffer edited = {0};
  cusass_buffer out = {0};
  ck_assert(rewrite_unchanged(buffer_span(in), &out, &tally));
  ck_assert(out.size == in->size && !memcmp(out.data, in->data, in->size));
  for (uint64_t seed = 0; seed < seeds; seed++) {
    edited.size = out.size = 0;
    ck_assert(strew_nops(buffer_span(in), seed, &edited, &tally));
    ck_assert(remove_strewn_nops(buffer_span(&edited), &out, &tally));
    ck_assert_ptr_nonnull(find_cubin_difference(buffer_span(in), buffer_span(&edited)));
    ck_assert_pstr_eq(find_cubin_difference(buffer_span(in), buffer_span(&out)), NULL);
  }
  ck_assert_pstr_eq(cusass_report_error(&tally.report), NULL);
  ck_assert_uint_gt(tally.kernels, 0);
  cusass_report_free(&tally.report);
  cusass_buffer_free(&edited);
  cusass_buffer_free(&out);
}

START_TEST(nops_come_and_go) {
  cusass_buffer in = load(samples[_i]);
  cusass_cubin *cubin = open_bytes(&in);
  ck_assert_uint_ge(cusass_cubin_kernel_count(cubin), 3);
  if (cusass_cubin_set(cubin))
    require_round_trips(&in, 50);
  cusass_cubin_close(cubin);
  cusass_buffer_free(&in);
}

static void require_arch(const cusass_buffer *bytes, const char *name) {
  cusass_cubin *cubin = open_bytes(bytes);
  ck_assert_str_eq(cusass_arch_name(cusass_cubin_arch(cubin)).text, name);
  cusass_cubin_close(cubin);
}

START_TEST(variants_are_read) {
  cusass_buffer bytes = load(TWINS "sm_90a-linked/short.cubin");
  require_arch(&bytes, "sm_90a");
  cusass_buffer_free(&bytes);
  bytes = load("tests/cubins/sm_120.cubin");
  require_arch(&bytes, "sm_120");
  bytes.data[HEADER_FLAGS] |= 8; /* as ptxas 12.9 marks it */
  require_arch(&bytes, "sm_120a");
  bytes.data[HEADER_FLAGS] &= ~8;
  for (size_t i = 0; i + 13 < bytes.size; i++)
    if (!memcmp(bytes.data + i, "-arch sm_120 ", 13))
      bytes.data[i + 12] = 'f';
  require_arch(&bytes, "sm_120f");
  cusass_buffer_free(&bytes);
}

/* The sizes and flags are those of ptxas's cubins for a kernel with these declarations. */
START_TEST(new_cubins_follow_their_architecture) {
  static const struct {
    cusass_arch arch;
    uint32_t flags, constant_bytes, shared, code_bytes;
  } rows[] = {{{70, 0}, 0x460546, 0x168, 0x80, 0x80},    {{75, 0}, 0x4b04, 0x168, 0x80, 0x80},
              {{86, 0}, 0x5604, 0x168, 0x80, 0x100},     {{90, 'a'}, 0x5a04, 0x218, 0x480, 0x100},
              {{100, 'f'}, 0x6404, 0x388, 0x480, 0x100}, {{120, 0}, 0x7804, 0x388, 0x480, 0x100}};
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    cusass_kernel *kernel = cusass_kernel_new("k", rows[i].arch, NULL);
    kernel->resources = (cusass_resources){
        .registers = 10, .barriers = 2, .shared = 0x80, .stack = 16, .max_threads = {64, 2, 1}};
    ck_assert(cusass_kernel_add_parameter(kernel, NULL, 8, 0));
    ck_assert(
        cusass_kernel_append(kernel, (cusass_statement){.word = {0x794d, 0x000fea0003800000}}));
    cusass_buffer bytes = {0};
    ck_assert(cusass_write_module(
        &(cusass_module){.kernels = &kernel, .kernel_count = 1, .unchecked = true}, &bytes, NULL));
    require_arch(&bytes, cusass_arch_name(rows[i].arch).text);
    cusass_cubin *cubin = open_bytes(&bytes);
    const cusass_kernel_summary *summary =
        cusass_cubin_summary(cubin, cusass_cubin_find(cubin, "k"));
    ck_assert_uint_eq(span_number(buffer_span(&bytes), HEADER_FLAGS, 3), rows[i].flags);
    ck_assert_uint_eq(cubin->sections[cubin->kernels.items[0].parameters].size,
                      rows[i].constant_bytes);
    ck_assert_uint_eq(summary->total_shared, rows[i].shared);
    ck_assert_uint_eq(summary->code.size, rows[i].code_bytes);
    ck_assert(summary->is_entry && same_resources(&summary->resources, &kernel->resources));
    cusass_cubin_close(cubin);
    cusass_buffer_free(&bytes);
    cusass_kernel_free(kernel);
  }
}

#ifdef HAVE_SM90A

/* A cubin taken apart, so that a test can give it what only larger or rarer ones have. */
struct parts {
  cusass_buffer in;
  cusass_cubin *cubin;
  struct cubin_image image;
};

static struct parts take_apart(size_t more_sections) {
  struct parts parts = {.in = load("tests/cubins/sm_90a_relocatable.cubin")};
  parts.cubin = open_bytes(&parts.in);
  parts.image.section_count = parts.cubin->section_count + more_sections;
  parts.image.sections = calloc(parts.image.section_count, sizeof *parts.image.sections);
  ck_assert_ptr_nonnull(parts.image.sections);
  parts.image.section_names = parts.cubin->section_names;
  memcpy(parts.image.header, parts.in.data, CUBIN_HEADER_BYTES);
  memcpy(parts.image.sections, parts.cubin->sections,
         parts.cubin->section_count * sizeof *parts.image.sections);
  return parts;
}

static cusass_buffer put_together(struct parts *parts) {
  cusass_buffer out = {0};
  ck_assert(write_image(&parts->image, &out, NULL));
  free(parts->image.sections);
  cusass_cubin_close(parts->cubin);
  cusass_buffer_free(&parts->in);
  return out;
}

START_TEST(symbols_may_have_extended_section_indices) {
  struct parts parts = take_apart(CUBIN_FIRST_RESERVED_INDEX);
  cusass_buffer symbols = {0};
  cusass_buffer indices = {0};
  buffer_add(&symbols, parts.cubin->symbols.data, parts.cubin->symbols.size);
  for (size_t i = 0; i < symbol_count(parts.cubin); i++) {
    uint32_t section = symbol_at(parts.cubin, i).section;
    buffer_add_number(&indices, section, 4);
    if (section)
      store_number(symbols.data + i * CUBIN_SYMBOL_BYTES + 6, CUBIN_EXTENDED_INDEX, 2);
  }
  parts.image.sections[parts.cubin->symbol_table].data = buffer_span(&symbols).data;
  parts.image.sections[parts.image.section_count - 1] =
      (struct cubin_section){.type = SECTION_TYPE_SYMBOL_SECTIONS,
                             .link = parts.cubin->symbol_table,
                             .data = buffer_span(&indices).data,
                             .size = indices.size};
  cusass_buffer bytes = put_together(&parts);
  cusass_cubin *cubin = open_bytes(&bytes);
  const cusass_kernel_summary *saxpy =
      cusass_cubin_summary(cubin, cusass_cubin_find(cubin, "saxpy"));
  ck_assert(saxpy->is_entry && saxpy->resources.registers);
  require_round_trips(&bytes, 1);
  cusass_cubin_close(cubin);
  cusass_buffer_free(&bytes);
  cusass_buffer_free(&symbols);
  cusass_buffer_free(&indices);
}

/* ptxas -annotate mixes texts, with and without an offset, with the marks of spills. */
START_TEST(annotation_records_vary_in_length) {
  uint32_t records[] = {0x285504, 3, 5, 0x10, 0, 2, 0x20, 4, 0x30, 1, 0x40};
  struct parts parts = take_apart(0);
  size_t index = cusass_cubin_find(parts.cubin, "saxpy");
  uint32_t section = parts.cubin->kernels.items[index].info;
  cusass_buffer info = {0};
  for (size_t i = 0; i < COUNT_OF(records); i++)
    buffer_add_number(&info, records[i], 4);
  buffer_add(&info, parts.cubin->sections[section].data,
             (size_t)parts.cubin->sections[section].size);
  parts.image.sections[section].data = buffer_span(&info).data;
  parts.image.sections[section].size = info.size;
  cusass_buffer bytes = put_together(&parts);
  cusass_cubin *cubin = open_bytes(&bytes);
  cusass_kernel *kernel = cusass_cubin_read(cubin, index, NULL);
  cusass_buffer out = {0};
  ck_assert(cusass_kernel_insert(kernel, 0, &(cusass_statement){.word = padding_word()}, 1));
  ck_assert(cusass_cubin_replace(cubin, index, kernel, 0, NULL) &&
            cusass_cubin_write(cubin, &out, NULL));
  cusass_cubin *written = open_bytes(&out);
  records[6] = 0x30;
  records[10] = 0x50;
  for (size_t i = 0; i < COUNT_OF(records); i++)
    ck_assert_uint_eq(span_number(section_bytes(written, section), 4 * i, 4), records[i]);
  cusass_cubin_close(written);
  cusass_cubin_close(cubin);
  cusass_kernel_free(kernel);
  cusass_buffer_free(&out);
  cusass_buffer_free(&bytes);
  cusass_buffer_free(&info);
}

/* ptxas's saxpy and outer use no globals, so a new cubin of them must have its very attributes. */
START_TEST(a_new_cubin_equals_the_compiled_one) {
  cusass_buffer in = load("tests/cubins/sm_90.cubin");
  cusass_cubin *cubin = open_bytes(&in);
  cusass_kernel *kernels[] = {cusass_cubin_read(cubin, 1, NULL), cusass_cubin_read(cubin, 2, NULL),
                              cusass_cubin_read(cubin, 0, NULL)};
  for (size_t i = 0; i < 2; i++) {
    kernels[i]->resources.registers = 0;
    kernels[i]->statements.count = length_without_padding(kernels[i]) - 1;
  }
  cusass_buffer out = {0};
  cusass_report report = {0};
  ck_assert(!cusass_write_module(&(cusass_module){.kernels = kernels + 2, .kernel_count = 1}, &out,
                                 &report));
  ck_assert_str_eq(cusass_report_error(&report),
                   "this reads c[0x4][0x0], but that bank holds 0x0 bytes");
  ck_assert(
      cusass_write_module(&(cusass_module){.kernels = kernels, .kernel_count = 2}, &out, NULL));
  cusass_cubin *written = open_bytes(&out);
  for (size_t i = 0; i < 2; i++) {
    const struct cubin_kernel *old = &cubin->kernels.items[i + 1];
    const struct cubin_kernel *now = &written->kernels.items[i];
    cusass_span wanted = section_bytes(cubin, old->info);
    cusass_span got = section_bytes(written, now->info);
    size_t symbol_at_end = 16; /* the parameters' section has another symbol */
    ck_assert(same_span(old->summary.code, now->summary.code));
    ck_assert_uint_eq(now->summary.resources.registers, old->summary.resources.registers);
    ck_assert_uint_eq(got.size, wanted.size);
    ck_assert_mem_eq(got.data, wanted.data, got.size - symbol_at_end);
    ck_assert_mem_eq(got.data + got.size - 12, wanted.data + got.size - 12, 12);
  }
  for (size_t i = 0; i < 3; i++)
    cusass_kernel_free(kernels[i]);
  cusass_report_free(&report);
  cusass_cubin_close(written);
  cusass_cubin_close(cubin);
  cusass_buffer_free(&out);
  cusass_buffer_free(&in);
}

#endif

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, nops_come_and_go, 0, COUNT_OF(samples));
  tcase_add_test(tests, variants_are_read);
  tcase_add_test(tests, new_cubins_follow_their_architecture);
#ifdef HAVE_SM90A
  tcase_add_test(tests, symbols_may_have_extended_section_indices);
  tcase_add_test(tests, annotation_records_vary_in_length);
  tcase_add_test(tests, a_new_cubin_equals_the_compiled_one);
#endif
}
