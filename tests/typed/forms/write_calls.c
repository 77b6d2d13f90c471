/* Writes a C file that calls the typed encoder of each form of a set, by the name that its header
 * gives.
 *
 *     write_calls SPEC_DIR SET [OTHER_SET]...
 *
 * Documents that the set inherits from one of the others are left to that set's file. */
#include "gen/emit/emit.h"
#include "gen/emit/typed/typed.h"
#include "gen/load.h"
#include "gen/model/layout.h"
#include "gen/model/search.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void say_operands(cusass_buffer *out, const struct typed_plan *plan, unsigned present) {
  for (unsigned i = 0; i < plan->form->slot_count; i++) {
    if (present >> i & 1)
      say(out, ", argument_%s(a, %u)", constructor_name(plan->tags[i]), i);
  }
  say(out, ", cusass_CONTROL(a->instruction.control));\n}\n");
}

static void say_start(cusass_buffer *out, const char *kind, const char *set,
                      const struct typed_plan *plan) {
  say(out, "static void %s_%s(cusass_code *code, const struct arguments *a) {\n  ", kind,
      plan->form->name);
  say_call_name(out, set, plan);
  say(out, "(code");
}

static void say_full(cusass_buffer *out, const char *set, const struct typed_plan *plan) {
  say_start(out, "full", set, plan);
  if (plan->form->guard)
    say(out, ", guard_%s(a)", c_kind_names[plan->form->guard]);
  for (size_t i = plan->form->tables.count; i--;) {
    if (plan->tables[i].is_group)
      say(out, ", cusass_MOD_BY_ID(a->modifier_ids[%zu])", i);
  }
  say_operands(out, plan, UINT32_MAX);
}

/* The modifiers stand in reverse, since their order must not matter. */
static void say_brief(cusass_buffer *out, const char *set, const struct typed_plan *plan,
                      cusass_word word) {
  say_start(out, "brief", set, plan);
  for (size_t i = plan->form->tables.count; i--;) {
    const struct table *table = &plan->form->tables.items[i];
    const struct planned_table *planned = &plan->tables[i];
    uint16_t value = planned->choice_values[table_row(table, word) - table->rows.items];
    for (size_t k = 0; planned->is_group && k < planned->choices.count; k++) {
      if (planned->choices.items[k].value == value && planned->choices.items[k].id)
        say(out, ", cusass_MOD(%s)", planned->choices.items[k].name);
    }
  }
  say_operands(out, plan, plan->overloads.items[plan->overloads.count - 1].present);
}

/* A call's forms differ little in how they take constants, so a few brief calls do. */
static bool deserves_brief_call(const struct typed_plans *plans, size_t index) {
  const struct typed_plan *plan = &plans->items[index];
  return !index || strcmp(plan[-1].call, plan->call) != 0 || !same_modifiers(plan - 1, plan) ||
         plan[-1].overloads.count != plan->overloads.count;
}

static void say_document(cusass_buffer *out, cusass_buffer *list, const char *set,
                         const struct document *document, bool only_names) {
  struct typed_plans plans = plan_document(document);
  for (size_t i = 0; i < plans.count; i++) {
    const struct typed_plan *plan = &plans.items[i];
    const char *name = plan->form->name;
    if (only_names) {
      say(out, "#ifndef ");
      say_call_name(out, set, plan);
      say(out, "\n#error %s is not inherited\n#endif\n", name);
      continue;
    }
    cusass_word word = {0, 0};
    if (plan->obstacle || !forms_overlap(plan->form, plan->form, &word)) {
      say(list, "  {\"%s\", NULL, NULL, {0, 0}},\n", name);
      continue;
    }
    bool has_brief = deserves_brief_call(&plans, i);
    say_full(out, set, plan);
    if (has_brief)
      say_brief(out, set, plan, word);
    say(list, "  {\"%s\", full_%s, %s%s, ", name, name, has_brief ? "brief_" : "NULL",
        has_brief ? name : "");
    say_c_word(list, word);
    say(list, "},\n");
  }
  plans_free(&plans);
}

int main(int argc, char **argv) {
  struct set set;
  if (argc < 3 || !set_load(argv[1], &set))
    return 1;
  const char *name = argv[2];
  cusass_buffer out = {0};
  cusass_buffer list = {0};
  say(&out, "#include \"cusass_%s_typed.h\"\n#include \"tests/typed/forms/calls.h\"\n\n", name);
  say(&list, "const struct form_calls form_calls[] = {\n");
  for (size_t i = 0; i < set.documents.count; i++) {
    const struct set_document *entry = &set.documents.items[i];
    bool is_elsewhere = false;
    for (int k = 3; entry->owner && k < argc; k++)
      is_elsewhere |= !strcmp(argv[k], set.ancestors.items[entry->owner - 1].text);
    say_document(&out, &list, name, &entry->document, is_elsewhere);
  }
  printf("%s\n%s  {NULL, NULL, NULL, {0, 0}}};\nconst cusass_set *const tested_set = &cusass_%s;\n",
         out.data, list.data, name);
  free(out.data);
  free(list.data);
  set_free(&set);
  return fflush(stdout) != 0;
}
