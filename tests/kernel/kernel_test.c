/* Building, editing and laying out kernels. */
#include "cusass_kernel.h"
#include "tests/support/suite.h"

#include <stdio.h>
#include <string.h>

static cusass_kernel *numbered_kernel(size_t count) {
  cusass_kernel *kernel = cusass_kernel_new("k", (cusass_arch){90, 0}, cusass_find_set("sm90a"));
  for (size_t i = 0; i < count; i++)
    ck_assert(cusass_kernel_append(kernel, (cusass_statement){.word = {i, 0}}));
  return kernel;
}

static uint32_t place_of(const cusass_kernel *kernel, cusass_label label) {
  return kernel->labels.items[label].index;
}

static cusass_label anchored_label(cusass_kernel *kernel, size_t index, cusass_anchor anchor) {
  cusass_label label = cusass_kernel_new_label(kernel, NULL, 0);
  kernel->labels.items[label].anchor = (uint8_t)anchor;
  ck_assert(cusass_kernel_place_label(kernel, label, index));
  return label;
}

START_TEST(labels_follow_an_edit) {
  const cusass_statement added[] = {{.word = {100, 0}}, {.word = {101, 0}}};
  cusass_kernel *kernel = numbered_kernel(6);
  cusass_label entered = cusass_kernel_label_at(kernel, 1);
  cusass_label own = anchored_label(kernel, 1, CUSASS_ANCHOR_NEXT);
  cusass_label loop = cusass_kernel_label_at(kernel, 2);
  cusass_label after_call = anchored_label(kernel, 2, CUSASS_ANCHOR_PREVIOUS);
  cusass_label removed = cusass_kernel_label_at(kernel, 4);
  cusass_label end = cusass_kernel_label_at(kernel, 6);
  cusass_edit edits[] = {{0, 0, added, 1, true},
                         {1, 0, added, 2, false},
                         {2, 0, added, 1, true},
                         {3, 2, added + 1, 1, false}};
  ck_assert(cusass_kernel_edit(kernel, edits, 4));
  const uint64_t words[] = {100, 0, 100, 101, 1, 100, 2, 101, 5};
  ck_assert_uint_eq(kernel->statements.count, 9);
  for (size_t i = 0; i < 9; i++)
    ck_assert_uint_eq(kernel->statements.items[i].word.lo, words[i]);
  ck_assert_uint_eq(place_of(kernel, CUSASS_START), 0);
  ck_assert_uint_eq(place_of(kernel, entered), 2);
  ck_assert_uint_eq(place_of(kernel, own), 4);
  ck_assert_uint_eq(place_of(kernel, after_call), 5);
  ck_assert_uint_eq(place_of(kernel, loop), 6);
  ck_assert_uint_eq(place_of(kernel, removed), 8);
  ck_assert_uint_eq(place_of(kernel, end), 9);
  ck_assert_uint_eq(cusass_kernel_label_at(kernel, 6), loop);
  cusass_kernel_free(kernel);
}

START_TEST(bad_edits_change_nothing) {
  cusass_kernel *kernel = numbered_kernel(4);
  ck_assert(!cusass_kernel_delete(kernel, 3, 2));
  ck_assert(!cusass_kernel_insert(kernel, 5, kernel->statements.items, 1));
  ck_assert(!cusass_kernel_edit(
      kernel, (cusass_edit[]){{.index = 0, .removed = 2}, {.index = 1, .removed = 1}}, 2));
  ck_assert(!cusass_kernel_place_label(kernel, CUSASS_START, 1));
  ck_assert(!cusass_kernel_annotate(kernel, 4, (cusass_annotation){0}));
  ck_assert_uint_eq(kernel->statements.count, 4);
  cusass_kernel_free(kernel);
}

START_TEST(copies_share_nothing) {
  cusass_kernel *kernel = numbered_kernel(2);
  char name[32];
  for (int i = 0; i < 1000; i++)
    ck_assert(cusass_kernel_new_label(kernel, name, (size_t)sprintf(name, "label%d", i)));
  cusass_annotation relocation = {.kind = CUSASS_ANNOTATION_RELOCATION, .symbol = name};
  ck_assert(cusass_kernel_annotate(kernel, 0, relocation));
  ck_assert(cusass_kernel_insert(kernel, 2, kernel->statements.items, 1));
  ck_assert(cusass_kernel_annotate(kernel, 2, relocation));
  cusass_kernel *copy = cusass_kernel_copy(kernel);
  ck_assert(cusass_kernel_same_code(kernel, copy));
  cusass_kernel_free(kernel);
  const cusass_annotation *first =
      cusass_annotation_at(copy, copy->statements.items[0].annotations);
  ck_assert_str_eq(first->symbol, "label999");
  ck_assert_uint_eq(first->next, 0);
  ck_assert_str_eq(copy->labels.items[cusass_kernel_find_label(copy, "label77:", 7)].name,
                   "label77");
  ck_assert_uint_eq(cusass_kernel_find_label(copy, "label", 5), 0);
  cusass_kernel_free(copy);
}

START_TEST(parameters_are_aligned_as_in_c) {
  const uint32_t sizes[] = {1, 4, 12, 8, 2, 16};
  const uint32_t offsets[] = {0, 4, 8, 24, 32, 48};
  cusass_kernel *kernel = numbered_kernel(0);
  for (size_t i = 0; i < 6; i++) {
    ck_assert(cusass_kernel_add_parameter(kernel, "p", sizes[i], i == 5 ? 16 : 0));
    ck_assert_uint_eq(kernel->parameters.items[i].offset, offsets[i]);
  }
  cusass_kernel_free(kernel);
}

#ifdef HAVE_SM90A

static cusass_word word_at(uint64_t address, const char *text) {
  cusass_context context = {.address = address, .control = &(cusass_control){.stall = 5}};
  cusass_word word;
  ck_assert(!cusass_assemble(cusass_find_set("sm90a"), text, strlen(text), &context, &word, NULL));
  return word;
}

static cusass_kernel *kernel_of(const char *const *lines) {
  cusass_kernel *kernel = numbered_kernel(0);
  for (size_t i = 0; lines[i]; i++)
    ck_assert(cusass_kernel_append(kernel, (cusass_statement){.word = word_at(16 * i, lines[i])}));
  return kernel;
}

static void require_lines(const cusass_kernel *kernel, const char *const *lines) {
  for (size_t i = 0; lines[i]; i++) {
    cusass_word wanted = word_at(16 * i, lines[i]);
    ck_assert_msg(!memcmp(&kernel->statements.items[i].word, &wanted, sizeof wanted), "%s",
                  lines[i]);
  }
}

#define LINES(...) ((const char *const[]){__VA_ARGS__, NULL})

static void prepend_nop(cusass_kernel *kernel) {
  ck_assert(cusass_kernel_resolve(kernel, NULL));
  ck_assert(cusass_kernel_insert(kernel, 0, &(cusass_statement){.word = word_at(0, "NOP")}, 1));
  ck_assert(cusass_kernel_lay_out(kernel, NULL));
}

START_TEST(the_callee_tells_a_return_address_from_its_like) {
  cusass_kernel *kernel = kernel_of(LINES("MOV R6, 0x30", "MOV R7, 0x30", "CALL.REL.NOINC 0x40",
                                          "EXIT", "MOV R2, R6", "RET.REL.NODEC R2 0x0"));
  prepend_nop(kernel);
  require_lines(kernel, LINES("NOP", "MOV R6, 0x40", "MOV R7, 0x30", "CALL.REL.NOINC 0x50", "EXIT",
                              "MOV R2, R6", "RET.REL.NODEC R2 0x0"));
  cusass_kernel_free(kernel);
}

START_TEST(the_callee_may_load_the_return_address) {
  cusass_kernel *kernel = kernel_of(
      LINES("CALL.REL.NOINC 0x20", "EXIT", "MOV R2, 0x10", "MOV R4, 0x10", "RET.REL.NODEC R2 0x0"));
  prepend_nop(kernel);
  require_lines(kernel, LINES("NOP", "CALL.REL.NOINC 0x30", "EXIT", "MOV R2, 0x20", "MOV R4, 0x10",
                              "RET.REL.NODEC R2 0x0"));
  cusass_kernel_free(kernel);
}

START_TEST(lost_targets_are_named) {
  cusass_kernel *kernel = kernel_of(LINES("BRA 0x4000", "BRA 0x18", "BRA 0x0"));
  cusass_report report = {0};
  ck_assert(!cusass_kernel_resolve(kernel, &report));
  kernel->statements.items[2].target = cusass_kernel_new_label(kernel, "nowhere", 7);
  ck_assert(!cusass_kernel_lay_out(kernel, &report));
  const char *const causes[] = {"0x4000 lies outside", "0x18 lies inside an instruction",
                                "nowhere has no place"};
  ck_assert_uint_eq(report.errors, 3);
  for (size_t i = 0; i < 3; i++) {
    ck_assert_ptr_nonnull(strstr(report.messages.items[i].text, causes[i]));
    ck_assert_uint_eq(report.messages.items[i].where.address, 16 * i);
  }
  cusass_report_free(&report);
  cusass_kernel_free(kernel);
}

START_TEST(origins_are_found_without_hints) {
  cusass_kernel *original = kernel_of(LINES("MOV R1, R2", "NOP", "FADD R0, R1, R2", "NOP",
                                            "MOV R3, R4", "FMUL R0, R0, R0", "EXIT"));
  cusass_kernel *edited = kernel_of(LINES("MOV R3, R4", "MOV R1, R2", "NOP", "FADD R5, R1, R2",
                                          "NOP", "S2R R9, SR_TID.X", "FMUL R0, R0, R0", "EXIT"));
  const uint32_t origins[] = {5, 1, 2, 3, 4, 0, 6, 7};
  ck_assert(cusass_kernel_tie(edited, original, NULL));
  for (size_t i = 0; i < 8; i++)
    ck_assert_msg(edited->statements.items[i].origin == origins[i], "statement %zu has %u", i,
                  edited->statements.items[i].origin);
  cusass_kernel_free(original);
  cusass_kernel_free(edited);
}

#endif

void add_tests(TCase *tests) {
  tcase_add_test(tests, labels_follow_an_edit);
  tcase_add_test(tests, bad_edits_change_nothing);
  tcase_add_test(tests, copies_share_nothing);
  tcase_add_test(tests, parameters_are_aligned_as_in_c);
#ifdef HAVE_SM90A
  tcase_add_test(tests, the_callee_tells_a_return_address_from_its_like);
  tcase_add_test(tests, the_callee_may_load_the_return_address);
  tcase_add_test(tests, lost_targets_are_named);
  tcase_add_test(tests, origins_are_found_without_hints);
#endif
}
