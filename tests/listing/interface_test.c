/* What the C interface of listings offers beyond the command line. */
#include "cusass_assemble.h"
#include "lib/base/buffer.h"
#include "tests/support/suite.h"

#ifdef HAVE_SM90A

#define PREFIX "[B------:R-:W-:-:S05] "

static cusass_listing listing_of(const char *text) {
  return (cusass_listing){.text = {(const unsigned char *)text, strlen(text)},
                          .set = cusass_find_set("sm90a")};
}

static bool keep_kernel(void *user, cusass_kernel *kernel, const cusass_listed *listed,
                        cusass_report *report) {
  (void)listed, (void)report;
  cusass_kernel_free(*(cusass_kernel **)user);
  *(cusass_kernel **)user = kernel;
  return true;
}

static cusass_kernel *read_kernel(cusass_listing listing) {
  cusass_kernel *kernel = NULL;
  cusass_report report = {0};
  ck_assert_msg(cusass_read_listing(&listing, keep_kernel, &kernel, &report), "%s",
                cusass_report_error(&report));
  return kernel;
}

static const char ODD_NAMES[] = "\n.kernel \"a\\u001b b\"\n"
                                ".param count, 4 // c[0x0][0x210]\n"
                                ".param pair, 8, at 0x4 // c[0x0][0x214]\n"
                                ".extern \"x\\u003b\\u0029\"\n"
                                ".extern again\n"
                                "again:\n"
                                "/*0000*/ " PREFIX "MOV R0, `(\"x\\u003b\\u0029\" - 0x8) ;\n"
                                "/*0010*/ " PREFIX "MOV R1, `(again@symbol) ;\n"
                                "/*0020*/ " PREFIX "CALL.REL.NOINC `(\"f\\u0020g\") ;\n"
                                "/*0030*/ " PREFIX "@P0 BRA `(again) ;\n"
                                ".function \"f\\u0020g\"\n"
                                "/*0040*/ " PREFIX "BRA `(.L1) (*\"RELOCATION 68, x\"*) ;\n"
                                ".L1:\n";

START_TEST(any_cut_into_ranges_prints_the_listing_again) {
  cusass_kernel *kernel = read_kernel(listing_of(ODD_NAMES));
  cusass_printer *printer = cusass_printer_of_kernel(kernel, NULL);
  for (size_t cut = 0; cut <= kernel->statements.count; cut++) {
    cusass_buffer text = {0};
    cusass_print_range(printer, 0, cut, &text);
    cusass_print_range(printer, cut, SIZE_MAX, &text);
    ck_assert_str_eq(text.data, ODD_NAMES);
    cusass_buffer_free(&text);
  }
  cusass_printer_free(printer);
  cusass_kernel_free(kernel);
}
END_TEST

static void hostile_comment(void *user, size_t index, cusass_buffer *out) {
  (void)user, (void)index;
  buffer_print(out, "a\033[2J\rNOP\nEXIT \xc2\x9b");
}

START_TEST(comments_stay_comments) {
  cusass_kernel *kernel = read_kernel(listing_of(PREFIX "NOP"));
  cusass_buffer text = {0};
  cusass_print_kernel(kernel, &(cusass_print_options){.comment_above = hostile_comment}, &text);
  ck_assert_str_eq(text.data,
                   "// a\\u001b[2J\\u000dNOP\n// EXIT \\u009b\n/*0000*/ " PREFIX "NOP ;\n");
  cusass_buffer_free(&text);
  cusass_kernel_free(kernel);
}
END_TEST

START_TEST(a_snippet_is_left_open) {
  cusass_listing listing = listing_of("NOP; BRA 0x0");
  listing.is_snippet = true;
  cusass_kernel *kernel = read_kernel(listing);
  ck_assert(kernel->statements.items[0].flags & CUSASS_STATEMENT_AUTOMATIC);
  ck_assert_uint_eq(kernel->statements.items[1].target, 0);
  cusass_kernel_free(kernel);
}
END_TEST

START_TEST(a_pasted_line_is_read) {
  static const char line[] = "  /*0040*/  @P0 BRA 0x110 ;  /* 0x0000000000300947 */";
  cusass_word word;
  uint64_t address = 0;
  ck_assert(cusass_read_instruction(cusass_find_set("sm90a"), line, strlen(line),
                                    (cusass_control){.stall = 5, .no_yield = true}, &word, &address,
                                    NULL));
  ck_assert_uint_eq(address, 0x40);
  ck_assert_uint_eq(word.lo, 0x0000000000300947);
  ck_assert_uint_eq(word.hi, 0x000fea0003800000);
}
END_TEST

/* Long code without a name is handed over in pieces, and branches cross their ends. */
START_TEST(pieces_give_the_same_words_as_one_kernel) {
  enum { LINES = 140000, STEP = 1000 };
  cusass_buffer texts[2] = {{0}, {0}};
  cusass_buffer words[2] = {{0}, {0}};
  buffer_print(&texts[1], ".kernel k\n");
  for (unsigned i = 0; i < LINES; i += STEP) {
    buffer_print(&texts[0],
                 ".L%u:\n" PREFIX "BRA `(.L%u);\n" PREFIX "BRA `(.Lend%u);\n" PREFIX
                 "BRA 0x10;\n" PREFIX "MOV R0, `(.L%u);\n",
                 i, i / STEP / 2 * STEP, i, i % 7 ? i : 0);
    for (unsigned k = 4; k < STEP; k++)
      buffer_print(&texts[0], k == STEP / 2 ? ".Lend%u: " PREFIX "NOP;\n" : PREFIX "NOP;\n", i);
  }
  buffer_add(&texts[1], texts[0].data, texts[0].size);
  for (size_t i = 0; i < 2; i++) {
    cusass_listing listing = listing_of(texts[i].data);
    ck_assert(cusass_assemble_words(&listing, 0, cusass_write_to_buffer, &words[i], NULL));
    ck_assert_uint_eq(words[i].size, (size_t)LINES * CUSASS_WORD_BYTES);
  }
  ck_assert(!memcmp(words[0].data, words[1].data, words[0].size));
  cusass_listing listing = listing_of(texts[0].data);
  listing.in_pieces = true;
  cusass_kernel *last = read_kernel(listing);
  ck_assert_uint_lt(last->statements.count, LINES / 2);
  cusass_kernel_free(last);
  for (size_t i = 0; i < 2; i++) {
    cusass_buffer_free(&texts[i]);
    cusass_buffer_free(&words[i]);
  }
}
END_TEST

#endif

void add_tests(TCase *tests) {
  (void)tests;
#ifdef HAVE_SM90A
  tcase_add_test(tests, any_cut_into_ranges_prints_the_listing_again);
  tcase_add_test(tests, comments_stay_comments);
  tcase_add_test(tests, a_snippet_is_left_open);
  tcase_add_test(tests, a_pasted_line_is_read);
  tcase_add_test(tests, pieces_give_the_same_words_as_one_kernel);
#endif
}
