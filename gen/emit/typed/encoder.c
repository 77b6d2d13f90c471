/* A form's typed encoder: one line an operand and a group, in the words of cusass_steps.h. */
#include "cusass_codec.h"
#include "gen/emit/describe.h"
#include "gen/emit/emit.h"
#include "gen/emit/field.h"
#include "gen/facts/instructions.h"
#include "gen/model/layout.h"
#include "typed.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const struct step_spelling typed_steps = {" && ", "CUSASS_"};

static struct symbol name_for(struct typed_emission *emission, const char *kind,
                              const char *purpose, cusass_buffer *body) {
  struct symbol name;
  say_bytes(body, "", 0);
  snprintf(name.text, sizeof name.text, "cusass_%s_%s_%s_%.*s", emission->set, kind,
           emission->mnemonic, NAME_SIZE, purpose);
  return claim_name(&emission->claims, name.text, body->data);
}

/* Takes over `body`, the list's lines. */
static struct symbol define_list(struct typed_emission *emission, const char *kind,
                                 const char *purpose, cusass_buffer *body) {
  struct symbol name = name_for(emission, kind, purpose, body);
  cusass_buffer text = {0};
  say(&text, "#define %s(X, id)%s\nCUSASS_FINDER(%s)\n", name.text, body->data, name.text);
  PUSH(emission->definitions, text.data);
  free(body->data);
  return name;
}

static void say_id(struct typed_emission *emission, cusass_buffer *body,
                   const struct choice *choice) {
  if (!*choice->name) {
    say(body, " \\\n  X(id, %" PRIu32 ", ", choice->id);
    return;
  }
  say(body, " \\\n  X(id, CUSASS_ID_%s, ", choice->name);
  cusass_buffer text = {0};
  say(&text, "#define CUSASS_ID_%s %#" PRIx32 "\n", choice->name, choice->id);
  PUSH(emission->definitions, text.data);
}

struct symbol define_modifiers(struct typed_emission *emission, const struct typed_plan *plan) {
  cusass_buffer body = {0};
  for (size_t i = 0; i < plan->form->tables.count; i++) {
    const struct planned_table *group = &plan->tables[i];
    if (!group->is_group)
      continue;
    say(&body, " \\\n  /* %s%s */", plan->form->tables.items[i].name,
        group->usual < 0 ? ", required" : "");
    for (size_t k = 0; k < group->choices.count; k++) {
      if (!group->choices.items[k].id)
        continue;
      say_id(emission, &body, &group->choices.items[k]);
      say(&body, "CUSASS_CHOICE(%u, %u))", group->start, group->choices.items[k].value);
    }
  }
  return body.size ? define_list(emission, "modifiers", modifiers_purpose(plan->form).text, &body)
                   : (struct symbol){"cusass_no_modifiers"};
}

static struct symbol define_operand_choices(struct typed_emission *emission,
                                            const struct typed_plan *plan, size_t index) {
  const struct planned_table *table = &plan->tables[index];
  cusass_buffer body = {0};
  if (table->choices.count == 1 && table->choices.items[0].id && table->usual >= 0)
    say(&body, " \\\n  X(id, 0, %d)", table->usual);
  for (size_t k = 0; k < table->choices.count; k++) {
    say_id(emission, &body, &table->choices.items[k]);
    say(&body, "%u)", table->choices.items[k].value);
  }
  return define_list(emission, "choices",
                     table_purpose(plan->form, &plan->form->tables.items[index]).text, &body);
}

static struct symbol define_schedules(struct typed_emission *emission, const struct form *form) {
  cusass_buffer body = {0};
  say_schedules(&body, form->schedules);
  struct symbol name = name_for(emission, "schedules", hash_letters(body.data, 0).text, &body);
  cusass_buffer text = {0};
  say(&text, "static const uint32_t %s[] = {%s\n};\n", name.text, body.data);
  PUSH(emission->definitions, text.data);
  free(body.data);
  return name;
}

/* Follows the step that loads the value of a table's choice. */
static void say_placing(cusass_buffer *code, const struct typed_plan *plan, size_t table) {
  if (plan->tables[table].cluster)
    say(code, " && CUSASS_TO_KEY(%u)", plan->tables[table].key_start);
  else
    say_move_steps(code, &typed_steps, plan->form->tables.items[table].bits);
}

static void say_operand(struct typed_emission *emission, const struct typed_plan *plan,
                        unsigned index) {
  const struct form *form = plan->form;
  const cusass_slot *slot = &form->slots[index];
  cusass_buffer *code = emission->code;
  say(code, " &&\n    /* %s */ ", form->operand_names[index]);
  if (slot->style & CUSASS_STYLE_OPTIONAL) {
    cusass_operand usual = cusass_default_operand(slot);
    say(code, "CUSASS_OPTIONAL(%u, %u, %u, %u, %#" PRIx64 ")", index, usual.reg, usual.ureg,
        usual.flags, (uint64_t)usual.value);
  } else {
    say(code, "CUSASS_OPERAND(%u)", index);
  }
  if (slot->kind == CUSASS_TARGET)
    say(code, " && CUSASS_TARGET_OR_LABEL");
  if (cusass_is_bank_offset(slot))
    say(code, " && CUSASS_BANK_OFFSET");
  say_operand_steps(code, &typed_steps, slot);
  for (size_t i = modifier_table_count(form); i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    if (table->operand != index)
      continue;
    say(code, " && CUSASS_FROM_%s(%s)", table->role == CUSASS_TABLE_TEXT ? "TEXT" : "FLAGS",
        define_operand_choices(emission, plan, i).text);
    say_placing(code, plan, i);
  }
}

static void say_groups(cusass_buffer *code, const struct typed_plan *plan) {
  say(code, " &&\n    CUSASS_MODIFIERS");
  for (size_t i = 0; i < modifier_table_count(plan->form); i++) {
    const struct table *table = &plan->form->tables.items[i];
    const struct planned_table *planned = &plan->tables[i];
    if (!word_any(table->bits))
      continue;
    say(code, " &&\n    /* %s */ ", table->name);
    if (planned->is_group)
      say(code, "CUSASS_FROM_GROUP(%u, %u, %d)", planned->start, word_count(table->bits),
          planned->usual);
    else
      say(code, "CUSASS_FROM_CONSTANT(%d)", planned->usual);
    say_placing(code, plan, i);
  }
}

static void say_cluster(struct typed_emission *emission, const struct typed_plan *plan,
                        size_t first) {
  uint32_t cluster = plan->tables[first].cluster;
  uint64_t mask = 0;
  for (size_t i = first; i < plan->form->tables.count; i++) {
    uint64_t ones = ((uint64_t)1 << word_count(plan->form->tables.items[i].bits)) - 1;
    mask |= cluster >> i & 1 ? ones << plan->tables[i].key_start : 0;
  }
  cusass_buffer body = {0};
  for (size_t i = 0; i < plan->combinations[first].count; i++) {
    const struct combination *combination = &plan->combinations[first].items[i];
    say(&body, "%sX(id, %#" PRIx64 ", %#" PRIx64 ")", i % 4 ? " " : " \\\n  ", combination->key,
        combination->bits);
  }
  say(emission->code, " &&\n    CUSASS_FROM_KEY(%s, %#" PRIx64 ")",
      define_list(emission, "combinations",
                  table_purpose(plan->form, &plan->form->tables.items[first]).text, &body)
          .text,
      mask);
  say_move_steps(emission->code, &typed_steps, cluster_bits(plan->form, cluster));
}

static void say_when(cusass_buffer *code, cusass_word mask, cusass_word value) {
  say(code, "CUSASS_WHEN(%#" PRIx64 ", %#" PRIx64 ", %#" PRIx64 ", %#" PRIx64 ")", mask.lo, mask.hi,
      value.lo, value.hi);
}

static void say_place(cusass_buffer *code, unsigned place) {
  static const char *const places[CUSASS_AT_OPERAND] = {
      "INSTRUCTION",   "GUARD",        "MODIFIERS", "STALL",
      "WRITE_BARRIER", "READ_BARRIER", "WAIT_MASK", "REUSE"};
  if (place < CUSASS_AT_OPERAND)
    say(code, ", CUSASS_AT_%s)", places[place]);
  else
    say(code, ", CUSASS_AT_OPERAND + %u)", place - CUSASS_AT_OPERAND);
}

/* The steps that look at the whole word. */
static void say_word_steps(cusass_buffer *code, const struct form *form) {
  for (size_t i = 0; i < form->exceptions.count; i++) {
    const cusass_exception *exception = &form->exceptions.items[i];
    say(code, " &&\n    CUSASS_FLIP(");
    say_when(code, word_without(exception->when.mask, form->unprinted.mask), exception->when.value);
    say(code, ", %#" PRIx64 ", %#" PRIx64 ")", exception->flip.lo, exception->flip.hi);
  }
  cusass_form *description = describe_form(form);
  for (size_t i = 0; i < form->illegal.count; i++) {
    const cusass_pattern *illegal = &form->illegal.items[i];
    say(code, " &&\n    CUSASS_REFUSE(");
    say_when(code, illegal->mask, illegal->value);
    say_place(code, cusass_place_of(description, illegal->mask));
  }
  description_free(description);
}

void emit_typed_encoder(struct typed_emission *emission, const struct typed_plan *plan) {
  const struct form *form = plan->form;
  cusass_buffer *code = emission->code;
  cusass_word blank = word_or(form->fixed.value, form->unprinted.value);
  say(code, "CUSASS_TYPED(cusass_%s_typed_%s) {\n", emission->set, form->name);
  say(code, "  CUSASS_DRAFT(%#" PRIx64 ", %#" PRIx64 ");\n  return CUSASS_%sGUARD", blank.lo,
      blank.hi, form->guard ? "" : "NO_");
  struct widening widening = form_widening(form);
  for (unsigned i = 0; i < form->slot_count; i++) {
    say_operand(emission, plan, i);
    if (widening.words.count && i == widening.operand)
      say(code, " && CUSASS_MAY_WIDEN(%s)", widening.least ? "INT32_MIN" : "0");
  }
  say_groups(code, plan);
  for (size_t i = 0; i < form->tables.count; i++) {
    if (plan->tables[i].cluster && (size_t)__builtin_ctz(plan->tables[i].cluster) == i)
      say_cluster(emission, plan, i);
  }
  say(code, " &&\n    CUSASS_CONTROL_FIELDS");
  say_word_steps(code, form);
  for (size_t i = 0; i < widening.words.count; i++) {
    say(code, " &&\n    CUSASS_WIDENS(");
    say_when(code, widening.words.items[i].mask, widening.words.items[i].value);
    say(code, ", %u)", widening.operand);
  }
  free(widening.words.items);
  say(code, " &&\n    CUSASS_FINISH(%s);\n}\n", define_schedules(emission, form).text);
}
