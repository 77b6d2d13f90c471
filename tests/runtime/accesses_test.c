/* Registers read and written. The expected ones are those that `nvdisasm -plr` marks. */
#include "gen/load.h"
#include "tests/support/suite.h"
#include "tools/probe/nvdisasm/nvdisasm.h"
#include "tools/probe/registers/life_ranges.h"
#include "tools/probe/registers/uses.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *set, *text, *accesses;
} examples[] = {
    {"sm90a", "NOP", ""},
    {"sm90a", "@!P2 DSETP.GE.AND P1, PT, -R4, c[0x3][0x10], P5", "vP2 ^P1 vR4-5 vP5"},
    {"sm90a", "LDG.E R4, desc[UR4][R2.64]", "^R4 vUR4-5 vR2-3"},
    {"sm90a", "LDG.E.128 R4, desc[UR4][R2.64]", "^R4-7 vUR4-5 vR2-3"},
    {"sm90a", "STG.E.64 desc[UR4][R8.64], R10", "vUR4-5 vR8-9 vR10-11"},
    {"sm90a", "IMAD.WIDE R2, R11, 0x10, R4", "^R2-3 vR11 vR4-5"},
    {"sm90a", "IADD3 R0, P1, RZ, R5, RZ", "^R0 ^P1 vR5"},
    {"sm90a", "HMMA.16816.F32 R4, R68, R72, R8", "^R4-7 vR68-71 vR72-73 vR8-11"},
    {"sm90a", "HGMMA.64x64x16.F16 R24, gdesc[UR4], R24", "^R24-39 vUR4-7 vR24-39"},
    {"sm90a", "HGMMA.64x64x16.F32 R56, gdesc[UR4], RZ, !UPT", "^R56-87 vUR4-7"},
    {"sm90a", "UTMALDG.4D [UR8], [UR6], desc[UR4]", "vUR8-13 vUR6-7 vUR4-5"},
    {"sm90a", "@UP1 UMOV UR4, URZ", "vUP1 ^UR4"},
    {"sm90a", "CALL.REL.NOINC 0x400", ""},
    /* -plr leaves out the next ones, or has them wrong. They follow from the PTX that gives them.
     */
    {"sm90a", "@P1 CALL.REL.NOINC P2, R6 0x0", "vP1 vP2 vR6-7"},
    {"sm90a", "CALL.ABS.NOINC UR4", "vUR4-5"},
    {"sm90a", "R2P PR, R2, 0x1e", "^P1-4 vR2"},
    {"sm90a", "R2P PR, R2", "^P0-6 vR2"},
    {"sm90a", "R2P PR, R2, R3", "xP0-6 vR2 vR3"},
    {"sm90a", "P2R R0, PR, R4, 0x59", "^R0 vP0 vP3-4 vP6 vR4"},
    {"sm90a", "P2R R0, PR, RZ, cx[UR4][0x10]", "^R0 vP0-6 vUR4-5"},
    {"sm90a", "UP2UR UR4, UPR, URZ, 0x2", "^UR4 vUP1"},
    {"sm90a", "UR2UP UPR, UR5, 0x3", "^UP0-1 vUR5"},
    {"sm90a", "BSSY B2, 0x100", "^B2"},
    {"sm90a", "BSYNC B7", "vB7"},
    {"sm90a", "BREAK P0, B1", "vP0 xB1"},
    {"sm90a", "BMOV.32 B6, R3", "^B6 vR3"},
    {"sm90a", "BMOV.32.CLEAR R3, B6", "^R3 xB6"},
    {"sm90a", "LDGSTS.E [R1], desc[UR4][R2.64], P3", "vR1 vUR4-5 vR2-3 vP3"},
    {"sm90a", "LDG.E R4, desc[UR4][R2.64], P3", "^R4 vUR4-5 vR2-3 vP3"},
    {"sm80", "STG.E desc[UR6][R2.64], R0", "vUR6-7 vR2-3 vR0"},
    {"sm86", "IMMA.16832.S8.S8.SAT R4, R4.ROW, R8.COL, R12", "^R4-7 vR4-7 vR8-9 vR12-15"},
    {"sm100", "LDTM.x4 R108, tmem[UR9]", "^R108-111 vUR9"}};

static const char *spell(const cusass_instruction *instruction) {
  static const char *const files[] = {"", "R", "UR", "P", "UP", "B"};
  static char text[CUSASS_TEXT_SIZE];
  cusass_access runs[CUSASS_MAX_ACCESSES];
  int count = cusass_accesses(instruction, runs);
  char *end = text;
  for (int i = 0; i < count; i++) {
    end += snprintf(end, 16, " %c%s%u", " v^x"[runs[i].mode], files[runs[i].kind], runs[i].first);
    if (runs[i].count > 1)
      end += snprintf(end, 16, "-%d", runs[i].first + runs[i].count - 1);
  }
  return count < 0 ? "unknown" : count ? text + 1 : "";
}

static bool parse(const char *name, const char *text, cusass_instruction *out) {
  const cusass_set *set = cusass_find_set(name);
  const cusass_control control = {.stall = 1};
  const cusass_context context = {.control = &control};
  if (set)
    ck_assert_uint_eq(cusass_parse(set, text, strlen(text), &context, out, NULL), CUSASS_OK);
  else
    printf("skipped %s: %s is not in this build\n", text, name);
  return set != NULL;
}

START_TEST(runs_are_those_of_nvdisasm) {
  cusass_instruction instruction;
  if (parse(examples[_i].set, examples[_i].text, &instruction))
    ck_assert_str_eq(spell(&instruction), examples[_i].accesses);
}

START_TEST(widths_follow_edited_modifiers) {
  cusass_instruction instruction;
  if (!parse("sm90a", "LDG.E R4, desc[UR4][R2.64]", &instruction))
    return;
  snprintf(instruction.modifiers, sizeof instruction.modifiers, ".E.64");
  ck_assert_str_eq(spell(&instruction), "^R4-5 vUR4-5 vR2-3");
  snprintf(instruction.modifiers, sizeof instruction.modifiers, ".E.65");
  ck_assert_str_eq(spell(&instruction), "unknown");
}

START_TEST(a_listing_gives_its_marks) {
  static const char *const lines[] = {
      "                                 // |    GPR    | PRED   |   UGPR    |",
      "                                 // |  # 012345 |  # 01  | # 012345  |",
      "/*0070*/ @P1 LDG.E.64 R2, [R2] ; // |  5 ::x^ : |  1  v  | 2     v:  |"};
  struct range_columns columns = {0};
  struct marks marks;
  for (size_t i = 0; i < COUNT_OF(lines); i++)
    ck_assert(read_range_line(&columns, lines[i], &marks) == (i == 2));
  struct marks expected = {0};
  mark_run(&expected, (cusass_access){CUSASS_R, CUSASS_WRITE, 2, 2, 0});
  mark_run(&expected, (cusass_access){CUSASS_R, CUSASS_READ, 2, 1, 0});
  mark_run(&expected, (cusass_access){CUSASS_P, CUSASS_READ, 1, 1, 0});
  mark_run(&expected, (cusass_access){CUSASS_UR, CUSASS_READ, 4, 1, 0});
  ck_assert_mem_eq(&marks, &expected, sizeof marks);
}

START_TEST(the_probe_measures_a_pair_of_registers) {
  char version[32];
  if (!tool_version("nvdisasm", version)) {
    puts("skipped measuring reads and writes: there is no nvdisasm");
    return;
  }
  struct set set = {0};
  ck_assert(set_load("spec/sm90a_published", &set));
  size_t count = 0;
  const struct form **forms = set_forms_by_name(&set, &count);
  size_t index = 0;
  while (strcmp(forms[index]->name, "DSETP_P_P_R_R_P") != 0)
    ck_assert_uint_lt(++index, count);
  struct form *form = (struct form *)forms[index];
  ck_assert(measure_uses(90, &form, 1) && form->traits & CUSASS_FORM_USES_KNOWN);
  ck_assert_uint_eq(form->uses.count, 5);
  for (unsigned i = 0; i < 5; i++) {
    const struct use *use = &form->uses.items[i];
    ck_assert(use->operand == i && use->counts.count == 1);
    ck_assert_uint_eq(use->mode, i < 2 ? CUSASS_WRITE : CUSASS_READ);
    ck_assert_uint_eq(use->counts.items[0], i == 2 || i == 3 ? 2 : 1);
  }
  free((void *)forms);
  set_free(&set);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, runs_are_those_of_nvdisasm, 0, COUNT_OF(examples));
  tcase_add_test(tests, widths_follow_edited_modifiers);
  tcase_add_test(tests, a_listing_gives_its_marks);
  tcase_add_test(tests, the_probe_measures_a_pair_of_registers);
}
