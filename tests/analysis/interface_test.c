/* Loops, live registers across calls, and the questions about single instructions. */
#include "cusass_analysis.h"
#include "cusass_listing.h"
#include "tests/support/suite.h"

#include <stdlib.h>
#include <string.h>

static bool keep_kernel(void *user, cusass_kernel *kernel, const cusass_listed *listed,
                        cusass_report *report) {
  (void)listed;
  (void)report;
  *(cusass_kernel **)user = kernel;
  return true;
}

static cusass_kernel *read_kernel(const char *text) {
  cusass_listing listing = {.text = {(const unsigned char *)text, strlen(text)},
                            .set = cusass_find_set("sm90a")};
  cusass_kernel *kernel = NULL;
  cusass_report report = {0};
  ck_assert_msg(cusass_read_listing(&listing, keep_kernel, &kernel, &report), "%s",
                cusass_report_error(&report));
  cusass_report_free(&report);
  return kernel;
}

static cusass_word word_of(const char *text) {
  static const cusass_control control = {.stall = 1};
  cusass_context context = {.control = &control};
  cusass_word word;
  ck_assert_int_eq(
      cusass_assemble(cusass_find_set("sm90a"), text, strlen(text), &context, &word, NULL),
      CUSASS_OK);
  return word;
}

START_TEST(loops_nest) {
  cusass_kernel *kernel = read_kernel(".kernel k\n"
                                      "NOP\n"
                                      "outer: NOP\n"
                                      "inner: @P0 BRA inner\n"
                                      "@P1 BRA outer\n"
                                      "EXIT\n"
                                      "dead: BRA dead\n");
  static const struct {
    uint32_t loop, depth, edges, back_edges;
  } wanted[] = {{CUSASS_NO_BLOCK, 0, 1, 0}, {1, 1, 1, 0}, {2, 2, 2, 1}, {1, 1, 2, 1},
                {CUSASS_NO_BLOCK, 0, 0, 0}, {5, 1, 1, 1}};
  cusass_graph graph = {0};
  ck_assert(cusass_find_graph(kernel, &graph, NULL));
  ck_assert_uint_eq(graph.blocks.count, sizeof wanted / sizeof *wanted);
  for (size_t i = 0; i < graph.blocks.count; i++) {
    const cusass_block *block = &graph.blocks.items[i];
    uint32_t back_edges = 0;
    for (uint32_t k = 0; k < block->edge_count; k++)
      back_edges += graph.edges.items[block->first_edge + k].is_back;
    ck_assert_uint_eq(block->loop, wanted[i].loop);
    ck_assert_uint_eq(block->loop_depth, wanted[i].depth);
    ck_assert_uint_eq(block->edge_count, wanted[i].edges);
    ck_assert_uint_eq(back_edges, wanted[i].back_edges);
    ck_assert(block->is_reachable == (i != 5));
  }
  cusass_graph_free(&graph);
  cusass_kernel_free(kernel);
}

START_TEST(what_is_live_at_one_call_stays_there) {
  cusass_kernel *kernel = read_kernel(".kernel k\n"
                                      "MOV R20, `(first)\n"
                                      "CALL.REL.NOINC f\n"
                                      "first: MOV R8, R5\n"
                                      "MOV R20, `(second)\n"
                                      "CALL.REL.NOINC f\n"
                                      "second: STS [R8], R5\n"
                                      "EXIT\n"
                                      ".function f\n"
                                      "MOV R5, R4\n"
                                      "RET.REL.NODEC R20 0x0\n");
  cusass_liveness live = {0};
  ck_assert(cusass_find_liveness(kernel, &live, NULL));
  ck_assert(cusass_registers_have(&live.items[0].before, CUSASS_R, 4));
  ck_assert(!cusass_registers_have(&live.items[0].before, CUSASS_R, 5));
  ck_assert(!cusass_registers_have(&live.items[0].before, CUSASS_R, 8));
  ck_assert(cusass_registers_have(&live.items[4].before, CUSASS_R, 8));
  ck_assert(cusass_registers_have(&live.items[7].before, CUSASS_R, 8));
  ck_assert(cusass_registers_have(&live.items[8].before, CUSASS_R, 5));
  free(live.items);
  cusass_kernel_free(kernel);
}

START_TEST(barriers_of_one_instruction) {
  const cusass_set *set = cusass_find_set("sm90a");
  ck_assert_int_eq(cusass_needs_barrier(set, word_of("FADD R0, R1, R2")), 0);
  ck_assert_int_eq(cusass_needs_barrier(set, word_of("S2R R0, SR_TID.X")),
                   CUSASS_NEEDS_WRITE_BARRIER);
  ck_assert_int_eq(cusass_needs_barrier(set, word_of("STS [R0], R1")), CUSASS_NEEDS_READ_BARRIER);
  ck_assert_int_eq(cusass_needs_barrier(set, word_of("LDS R0, [R1]")),
                   CUSASS_NEEDS_WRITE_BARRIER | CUSASS_NEEDS_READ_BARRIER);
  ck_assert_int_eq(cusass_needs_barrier(set, (cusass_word){0, 0}), -1);
}

/* The figures are those of NAK's tables. */
START_TEST(latency_of_a_pair) {
  static const struct {
    const char *first, *second;
    unsigned cycles;
    bool waits;
  } pairs[] = {{"FADD R0, R1, R2", "FMUL R3, R0, R0", 4, false},
               {"FADD R0, R1, R2", "SEL R3, R0, R0, P0", 5, false},
               {"FADD R0, R1, R2", "FADD R3, R1, R2", 0, false},
               {"ISETP.LT.AND P0, PT, R0, R1, PT", "@P0 EXIT", 13, false},
               {"IMAD.WIDE R2, R0, R1, R2", "LOP3.LUT R4, R2, R0, RZ, 0xc0, !PT", 3, false},
               {"UIADD3 UR4, UR4, 0x1, URZ", "LDS R0, [UR4]", 9, false},
               {"HMMA.16816.F32 R4, R8, R12, R4", "FADD R0, R5, R0", 24, false},
               {"@P0 FADD R0, R1, R2", "@!P0 FADD R3, R0, R0", 0, false},
               {"LDS R0, [R1]", "FADD R3, R0, R0", 2, true},
               {"STS [R1], R0", "MOV R0, RZ", 2, true}};
  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
    cusass_latency latency;
    ck_assert(cusass_pair_latency(cusass_find_set("sm90a"), word_of(pairs[i].first),
                                  word_of(pairs[i].second), &latency));
    ck_assert_msg(latency.needed == pairs[i].cycles && latency.enough == pairs[i].cycles &&
                      latency.waits == pairs[i].waits,
                  "%s, then %s: %u to %u", pairs[i].first, pairs[i].second, latency.needed,
                  latency.enough);
  }
}

/* No compiler that we have writes a ULEPC, so nothing is known of it. */
START_TEST(a_pair_never_seen_gets_the_worst_case) {
  cusass_latency latency;
  ck_assert(cusass_pair_latency(cusass_find_set("sm90a"), word_of("ULEPC UR4"),
                                word_of("UMOV UR6, UR4"), &latency));
  ck_assert_uint_eq(latency.needed, 1);
  ck_assert_uint_ge(latency.enough, 13);
}

START_TEST(an_edit_answers_only_for_its_own_hazards) {
  cusass_kernel *original = read_kernel(".kernel k\n"
                                        "[B------:R-:W-:-:S02] FADD R0, R1, R2\n"
                                        "[B------:R-:W-:-:S04] FADD R3, R0, R0\n"
                                        "[B------:R-:W-:-:S05] EXIT\n");
  cusass_kernel *edited = cusass_kernel_copy(original);
  cusass_statement copies[2] = {original->statements.items[0], original->statements.items[1]};
  cusass_report report = {0};
  ck_assert(!cusass_check(original, NULL));
  ck_assert(cusass_kernel_insert(edited, 0, &copies[1], 1));
  ck_assert(cusass_check_edit(edited, original, NULL));
  ck_assert(cusass_kernel_insert(edited, 3, copies, 2));
  ck_assert(!cusass_check_edit(edited, original, &report));
  ck_assert_uint_eq(report.errors, 1);
  cusass_report_free(&report);
  cusass_kernel_free(edited);
  cusass_kernel_free(original);
}

void add_tests(TCase *tests) {
  if (!cusass_find_set("sm90a"))
    return;
  tcase_add_test(tests, loops_nest);
  tcase_add_test(tests, what_is_live_at_one_call_stays_there);
  tcase_add_test(tests, barriers_of_one_instruction);
  tcase_add_test(tests, latency_of_a_pair);
  tcase_add_test(tests, a_pair_never_seen_gets_the_worst_case);
  tcase_add_test(tests, an_edit_answers_only_for_its_own_hazards);
}
