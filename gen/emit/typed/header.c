/* A mnemonic's header: the calls and their reference first, and then what they are made of. */
#include "gen/emit/emit.h"
#include "typed.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The end of the forms that share the call of plans[first]. */
static size_t end_of_call(const struct typed_plans *plans, size_t first) {
  size_t end = first;
  while (end < plans->count && !strcmp(plans->items[end].call, plans->items[first].call))
    end++;
  return end;
}

/* Defines a call's macro in `calls`, and in `lists` the forms that it chooses from. */
static void emit_call(struct typed_emission *emission, cusass_buffer *calls, cusass_buffer *lists,
                      const char *prefix, const char *name, const struct typed_plan *plans,
                      size_t count) {
  const char *set = emission->set;
  say(calls, "#define cusass_%s_%s%s(...) CUSASS_CALL(cusass_%s_list_%s%s, \"%s\", __VA_ARGS__)\n",
      set, prefix, name, set, prefix, name, name);
  say(lists, "#define cusass_%s_list_%s%s(MODIFIERS, FORM, n)", set, prefix, name);
  struct symbol choices;
  for (const struct typed_plan *plan = plans; plan < plans + count; plan++) {
    if (plan == plans || !same_modifiers(plan - 1, plan)) {
      choices = define_modifiers(emission, plan);
      say(lists, " \\\n  MODIFIERS(n, %s, %#" PRIx64 ")", choices.text, plan->required);
    }
    for (size_t i = 0; i < plan->overloads.count; i++)
      say(lists, " \\\n  FORM(%s, cusass_%s_typed_%s, CUSASS_%s, %#" PRIx64 ", %#x)", choices.text,
          set, plan->form->name, c_kind_names[plan->form->guard], plan->overloads.items[i].shape,
          plan->overloads.items[i].present);
  }
  say(lists, "\n");
}

static int compare_texts(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static int compare_form_names(const void *a, const void *b) {
  return strcmp(((const struct typed_plan *)a)->form->name,
                ((const struct typed_plan *)b)->form->name);
}

/* Sorting puts the ids before the lists that use them. */
static void write_definitions(cusass_buffer *code, char **definitions, size_t count) {
  if (count)
    qsort((void *)definitions, count, sizeof *definitions, compare_texts);
  for (size_t i = 0; i < count; i++) {
    if (i + 1 == count || strcmp(definitions[i], definitions[i + 1]) != 0)
      say(code, "%s", definitions[i]);
    free(definitions[i]);
  }
  free((void *)definitions);
}

void emit_typed_header(cusass_buffer *code, const char *set, const struct document *document) {
  struct typed_plans plans = plan_document(document);
  cusass_buffer lists = {0};
  cusass_buffer encoders = {0};
  struct typed_emission emission = {set, document->mnemonic, {0}, &encoders, {0}};
  say(code, "#ifndef CUSASS_TYPED_%s_%s_H\n#define CUSASS_TYPED_%s_%s_H\n\n", set,
      document->mnemonic, set, document->mnemonic);
  say(code, "#include \"cusass_call.h\"\n\n"
            "/* A word in capitals, such as R or MOD, is a macro of cusass_typed.h: cusass_R or "
            "cusass_MOD. */\n");
  for (size_t first = 0, end; first < plans.count; first = end) {
    const struct typed_plan *call = &plans.items[first];
    end = end_of_call(&plans, first);
    say(code, "\n");
    emit_reference(code, set, call, end - first);
    emit_call(&emission, code, &lists, "", call->call, call, end - first);
    for (const struct typed_plan *plan = call; plan < plans.items + end; plan++) {
      if (plan->is_shadowed)
        emit_call(&emission, code, &lists, "emit_", plan->form->name, plan, 1);
    }
  }
  qsort(plans.items, plans.count, sizeof *plans.items, compare_form_names);
  for (size_t i = 0; i < plans.count; i++) {
    if (!plans.items[i].obstacle) {
      say(&encoders, "\n");
      say_signature_comment(&encoders, plans.items[i].form);
      emit_typed_encoder(&emission, &plans.items[i]);
    }
  }
  say(code, "\n/* ---- The rest is not for programs to use, but for the ids ---- */\n\n");
  write_definitions(code, emission.definitions.items, emission.definitions.count);
  say(code, "%s\n%s\n#endif\n", encoders.size ? encoders.data : "", lists.data);
  claims_free(&emission.claims);
  free(encoders.data);
  free(lists.data);
  plans_free(&plans);
}

void emit_typed_synonyms(cusass_buffer *code, const char *set, const char *owner,
                         const struct document *document) {
  struct typed_plans plans = plan_document(document);
  for (size_t i = 0; i < plans.count; i++) {
    const struct typed_plan *plan = &plans.items[i];
    if (i && !plan->is_shadowed && !strcmp(plan[-1].call, plan->call))
      continue;
    say(code, "#define ");
    say_call_name(code, set, plan);
    say(code, " ");
    say_call_name(code, owner, plan);
    say(code, "\n");
  }
  plans_free(&plans);
}
