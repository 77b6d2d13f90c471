/* The names of forms, operands and modifier groups. */
#include "gen/load.h"
#include "gen/model/layout.h"
#include "gen/model/phrase.h"
#include "gen/names/names.h"
#include "tests/support/suite.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

/* The probe marks Volta's second spelling of .reuse by its bit. */
static bool is_named_so(const struct form *form, const char *name) {
  const char *rest = form->name + strlen(name);
  return !strncmp(form->name, name, strlen(name)) &&
         (!*rest || !strcmp(rest, "_reuse123") || !strcmp(rest, "_reuse124"));
}

/* name_form sees one form alone, so a key that it gives cannot change with a sibling. */
START_TEST(no_committed_form_needs_its_siblings_for_a_name) {
  glob_t sets;
  size_t count = 0;
  ck_assert_int_eq(glob("spec/sm*/", 0, NULL, &sets), 0);
  for (size_t i = 0; i < sets.gl_pathc; i++) {
    struct set set;
    ck_assert(set_load(sets.gl_pathv[i], &set));
    for (size_t k = 0; k < set.documents.count; k++) {
      const struct document *document = &set.documents.items[k].document;
      for (size_t n = 0; document->measured && n < document->forms.count; n++, count++) {
        struct form form = document->forms.items[n];
        name_form(&form);
        if (!is_named_so(&document->forms.items[n], form.name))
          ck_abort_msg("%s%s: spec/names.facts gives %s", sets.gl_pathv[i],
                       document->forms.items[n].name, form.name);
      }
    }
    set_free(&set);
  }
  globfree(&sets);
  ck_assert_uint_gt(count, 10000);
}

static const char *const expected_names[][2] = {
    {"IADD3_X_R_P_P_R_I_R_P_P", "destination carry_out carry_out2 a b c carry_in carry_in2;"},
    {"LDG_E_P_R_descRI_P",
     "predicate destination address condition; eviction prefetch size ordering"},
    {"FFMA_R_R_FI_R", "destination a b c; denormals rounding saturation"},
    {"ISETP_P_P_R_R_P", "destination destination2 a b combined; compare type combine"},
    {"HADD2_R_R_FI_FI", "destination a b_high b_low; denormals saturation"},
    {"LEA_R_P_R_R_I", "destination carry_out a b shift; hi_sx32"},
    {"BRXU_P_UR_I", "condition base offset; depth divergence"},
    {"F2F_R_R_64", "destination source; denormals types rounding"}};

/* Forgetting the document's names stands for reading one of format 1. */
START_TEST(the_rules_name_operands_and_groups) {
  struct set set;
  size_t count = 0;
  ck_assert(set_load("spec/sm90a", &set));
  const struct form **forms = set_forms_by_name(&set, &count);
  size_t found = 0;
  for (size_t i = 0; i < count * COUNT_OF(expected_names); i++) {
    struct form form = *forms[i % count];
    if (strcmp(form.name, expected_names[i / count][0]) != 0)
      continue;
    memset(form.operand_names, 0, sizeof form.operand_names);
    for (size_t k = 0; k < form.tables.count; k++)
      form.tables.items[k].name[0] = '\0';
    name_fields(&form);
    cusass_buffer names = {0};
    for (unsigned k = 0; k < form.slot_count; k++)
      say(&names, "%s%s", form.operand_names[k], k + 1 < form.slot_count ? " " : ";");
    for (size_t k = 0; k < form.tables.count; k++)
      say(&names, "%s%s", *form.tables.items[k].name ? " " : "", form.tables.items[k].name);
    ck_assert_str_eq(names.data, expected_names[i / count][1]);
    free(names.data);
    found++;
  }
  ck_assert_uint_eq(found, COUNT_OF(expected_names));
  free((void *)forms);
  set_free(&set);
}

START_TEST(a_documents_own_names_come_first) {
  struct form form = {.mnemonic = "NEW", .slot_count = 3, .operand_names = {"", "c", ""}};
  for (unsigned i = 0; i < form.slot_count; i++)
    form.slots[i].kind = CUSASS_INT;
  name_fields(&form);
  ck_assert_str_eq(form.operand_names[0], "a");
  ck_assert_str_eq(form.operand_names[1], "c");
  ck_assert_str_eq(form.operand_names[2], "c2");
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, no_committed_form_needs_its_siblings_for_a_name);
  tcase_add_test(tests, the_rules_name_operands_and_groups);
  tcase_add_test(tests, a_documents_own_names_come_first);
}
