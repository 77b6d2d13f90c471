/* The comments that make a mnemonic's header its reference. */
#include "gen/emit/emit.h"
#include "gen/model/layout.h"
#include "typed.h"

#include <stdlib.h>
#include <string.h>

enum { COMMENT_WIDTH = 100 };

void say_call_name(cusass_buffer *out, const char *set, const struct typed_plan *plan) {
  say(out, "cusass_%s_%s%s", set, plan->is_shadowed ? "emit_" : "",
      plan->is_shadowed ? plan->form->name : plan->call);
}

void say_typed_call(cusass_buffer *out, const char *set, const struct typed_plan *plan) {
  const struct form *form = plan->form;
  if (plan->obstacle) {
    say(out, "%s has no typed encoder: %s.", form->name, plan->obstacle);
    return;
  }
  say_call_name(out, set, plan);
  say(out, "(code");
  for (unsigned i = 0; i < form->slot_count; i++) {
    bool optional = form->slots[i].style & CUSASS_STYLE_OPTIONAL;
    say(out, ", %s%s %s%s", optional ? "[" : "", constructor_name(plan->tags[i]),
        form->operand_names[i], optional ? "]" : "");
  }
  say(out, ")");
}

/* Appends a word to the comment's line that begins at `*line`, or to a new one. */
static void say_wrapped(cusass_buffer *out, size_t *line, const char *word) {
  if (out->size - *line + strlen(word) >= COMMENT_WIDTH) {
    *line = out->size + 1;
    say(out, "\n *        ");
  }
  say(out, " %s", word);
}

static void say_choices(cusass_buffer *out, const struct typed_plan *plan, size_t index) {
  const struct table *table = &plan->form->tables.items[index];
  const struct planned_table *planned = &plan->tables[index];
  size_t line = out->size;
  if (planned->is_group)
    say(out, " *     MOD %s", table->name);
  else
    say(out, " *     %s of %s",
        plan->form->slots[table->operand].kind == CUSASS_NAME ? "NAME" : "SUFFIX",
        plan->form->operand_names[table->operand]);
  say(out, "%s:", planned->usual < 0 ? " (required)" : "");
  for (size_t i = 0; i < planned->choices.count; i++) {
    if (planned->choices.items[i].id)
      say_wrapped(out, &line, planned->choices.items[i].name);
  }
  say(out, "\n");
}

/* The flags that an operand takes follow its name: `a NEG ABS REUSE`. */
static void say_operand_flags(cusass_buffer *out, const struct form *form) {
  size_t start = out->size;
  for (unsigned i = 0; i < form->slot_count; i++) {
    const struct table *table = operand_table(form, CUSASS_TABLE_FLAGS, i);
    unsigned flags = 0;
    for (size_t k = 0; table && k < table->rows.count; k++)
      flags |= table->rows.items[k].flags;
    for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++)
      flags |= (unsigned)(form->slots[i].flag_bits[flag] != 0) << flag;
    if (flags)
      say(out, "%s%s:", out->size == start ? "; " : ", ", form->operand_names[i]);
    for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++)
      say(out, "%s%s", flags >> flag & 1 ? " " : "", flags >> flag & 1 ? c_flag_names[flag] : "");
  }
}

static cusass_buffer list_modifiers(const struct typed_plan *plan) {
  cusass_buffer text = {0};
  say_bytes(&text, "", 0);
  for (size_t i = 0; i < plan->form->tables.count; i++) {
    if (plan->tables[i].is_group)
      say_choices(&text, plan, i);
  }
  return text;
}

void emit_reference(cusass_buffer *code, const char *set, const struct typed_plan *plans,
                    size_t count) {
  size_t start = code->size;
  for (size_t i = 0; i < count; i++) {
    const struct typed_plan *plan = &plans[i];
    const struct form *form = plan->form;
    say(code, "%s", code->size == start ? "/* " : " * ");
    say_typed_call(code, set, plan);
    say(code, "\n *     %s", form->guard == CUSASS_UP ? "@UP " : "");
    say_signature(code, form);
    say_operand_flags(code, form);
    say(code, "\n");
    for (size_t k = modifier_table_count(form); k < form->tables.count; k++) {
      if (form->tables.items[k].role == CUSASS_TABLE_TEXT)
        say_choices(code, plan, k);
    }
    if (i + 1 < count && same_modifiers(plan, plan + 1))
      continue;
    cusass_buffer modifiers = list_modifiers(plan);
    if (modifiers.size)
      say(code, " *   %s:\n%s", i && same_modifiers(plan, plan - 1) ? "These take" : "This takes",
          modifiers.data);
    say(code, "%s", i + 1 < count ? " *\n" : " */\n");
    free(modifiers.data);
  }
}
