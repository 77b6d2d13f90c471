/* Gives a form's typed encoder and its struct encoder the same random arguments, most of them with
 * one thing changed, and requires the same word or the same refusal.
 *
 *     compare SPEC_DIR [--random] */
#include "calls.h"
#include "gen/emit/typed/plan.h"
#include "gen/load.h"
#include "gen/model/layout.h"
#include "tests/support/random_forms.h"
#include "tools/probe/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS_A_FORM = 25, CHANGES_A_WORD = 24, TRIES = 20000, MOST_REPORTS = 20 };

static const struct choice foreign_choice = {.name = "FOREIGN", .id = CUSASS_FIRST_ID};

static uint64_t state = 1;
/* A random document has forms that no typed call can spell, some that allow no word, and groups
 * whose texts make the struct encoder's search run past a wrong modifier. */
static bool is_random;
static struct { unsigned long forms, words, refusals, by_siblings, split, failures; } totals;

struct trial {
  const struct typed_plan *plan;
  const cusass_form *form;
  struct arguments arguments;
  const struct choice *choices[MAX_TABLES]; /* NULL where the caller names none */
};

static unsigned below(size_t limit) {
  return (unsigned)random_below(&state, limit);
}

/* ---- Arguments ------------------------------------------------------------------------------ */

static const char *text_of(const struct table *table, const struct choice *choice) {
  if (choice == &foreign_choice)
    return ".FOREIGN";
  return table_row(table, word_deposit(choice->value, table->bits))->text;
}

/* Spells the choices for both encoders. The struct encoder needs implied texts too. */
static void spell_choices(struct trial *trial) {
  const struct form *form = trial->plan->form;
  struct arguments *a = &trial->arguments;
  size_t length = 0;
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    const struct planned_table *planned = &trial->plan->tables[i];
    const struct choice *choice = trial->choices[i];
    uint32_t id = choice ? choice->id : 0;
    if (!choice && planned->choices.count == 1 && planned->usual >= 0)
      choice = &planned->choices.items[0];
    const char *text = choice ? text_of(table, choice) : "";
    if (table->role == CUSASS_TABLE_MODIFIER) {
      a->modifier_ids[i] = id;
      length += (size_t)snprintf(a->instruction.modifiers + length, CUSASS_MODIFIERS_SIZE - length,
                                 "%s", text);
    } else if (table->role == CUSASS_TABLE_TEXT) {
      a->operand_ids[table->operand] = id;
      a->instruction.operands[table->operand].text = text;
    }
  }
}

/* Takes the arguments from a word, or returns false if it is illegal. */
static bool take_word(struct trial *trial, cusass_word word) {
  const struct form *form = trial->plan->form;
  trial->arguments = (struct arguments){0};
  if (trial->form->decode(word, &trial->arguments.instruction))
    return false;
  trial->arguments.instruction.origin = (cusass_word){0, 0};
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    const struct planned_table *planned = &trial->plan->tables[i];
    uint16_t value = planned->choice_values[table_row(table, word) - table->rows.items];
    for (trial->choices[i] = planned->choices.items; trial->choices[i]->value != value;)
      trial->choices[i]++;
  }
  return true;
}

/* `fixed` gives the modifiers, or is NULL for random ones. */
static bool take_random_word(struct trial *trial, const cusass_word *fixed) {
  const struct form *form = trial->plan->form;
  for (unsigned tried = 0; tried < TRIES; tried++) {
    cusass_word word = random_filling(trial->form, &state);
    for (size_t i = form->tables.count; i--;) {
      const struct table *table = &form->tables.items[i];
      cusass_word row =
          word_deposit(table->rows.items[below(table->rows.count)].value, table->bits);
      word = word_merge(word, table->bits,
                        fixed && table->role == CUSASS_TABLE_MODIFIER ? *fixed : row);
    }
    if (take_word(trial, word))
      return true;
  }
  return false;
}

static void change_operand(struct trial *trial, unsigned index) {
  static const int64_t edges[] = {-1,
                                  0x7fff,
                                  0x8000,
                                  0xfa00,
                                  0x10000,
                                  INT32_MAX,
                                  INT32_MIN,
                                  0x80000000,
                                  UINT32_MAX,
                                  INT64_MIN,
                                  0x3810000000000000,
                                  0x36a0000000000000,
                                  0x3e70000000000000,
                                  0x47f0000000000000};
  const cusass_slot *slot = &trial->plan->form->slots[index];
  cusass_operand *operand = &trial->arguments.instruction.operands[index];
  uint16_t *numbers[] = {&operand->outer, &operand->reg, &operand->ureg};
  unsigned part = below(CUSASS_PARTS + 2);
  bool is_descriptor =
      slot->kind == CUSASS_DESC || slot->kind == CUSASS_GDESC || slot->kind == CUSASS_IDESC;
  if (part < CUSASS_PART_VALUE && slot_has(slot, part)) {
    *numbers[part] = below(3)   ? *numbers[part] ^ (uint16_t)(1U << below(10))
                     : below(2) ? 63
                                : CUSASS_RZ;
  } else if (part == CUSASS_PARTS) {
    operand->flags ^= (uint8_t)(1U << below(CUSASS_FLAGS));
  } else if (part > CUSASS_PARTS && !below(4)) {
    operand->text = ".FOREIGN";
    trial->arguments.operand_ids[index] = foreign_choice.id;
  } else if (!cusass_is_register(slot->kind) && slot->kind != CUSASS_NAME && !is_descriptor) {
    operand->value = below(3) ? operand->value ^ (int64_t)((uint64_t)1 << below(below(2) ? 64 : 26))
                              : edges[below(COUNT_OF(edges))];
  }
}

static void change_choice(struct trial *trial, size_t index) {
  const struct planned_table *planned = &trial->plan->tables[index];
  unsigned way = below(8);
  if (planned->is_group || trial->plan->form->tables.items[index].role == CUSASS_TABLE_TEXT)
    trial->choices[index] = way == 0   ? &foreign_choice
                            : way == 1 ? NULL
                                       : &planned->choices.items[below(planned->choices.count)];
}

static void change_something(struct trial *trial) {
  const struct form *form = trial->plan->form;
  cusass_instruction *in = &trial->arguments.instruction;
  uint8_t *controls[] = {&in->control.stall, &in->control.write_barrier, &in->control.read_barrier,
                         &in->control.wait_mask};
  unsigned way = below(8);
  if (way < 4 && form->slot_count) {
    change_operand(trial, below(form->slot_count));
  } else if (way < 6 && form->tables.count) {
    change_choice(trial, below(form->tables.count));
  } else if (way == 6 && form->guard && below(2)) {
    unsigned bit = 1U << below(10);
    in->guard.reg ^= (uint16_t)(bit & 31);
    in->guard.flags ^= (uint8_t)(bit >> 5);
  } else if (below(4)) {
    *controls[below(COUNT_OF(controls))] ^= (uint8_t)(1U << below(8));
  } else {
    in->control.no_yield = !in->control.no_yield;
  }
}

/* ---- Comparing ------------------------------------------------------------------------------ */

static bool has_clusters(const struct typed_plan *plan) {
  for (size_t i = 0; i < plan->form->tables.count; i++) {
    if (plan->tables[i].cluster)
      return true;
  }
  return false;
}

/* A typed call names no form, so it may reach another that takes the same arguments. */
static bool is_sibling_word(const struct trial *trial, cusass_word word) {
  cusass_instruction in = trial->arguments.instruction;
  cusass_word again;
  in.form = cusass_classify(tested_set, word);
  return in.form && in.form != trial->form && !strcmp(in.form->mnemonic, trial->form->mnemonic) &&
         !cusass_encode(&in, &again) && word_equal(again, word);
}

/* Leaving out optional operands may reach another form, whose word must have the same text. */
static bool is_sibling_text(const struct trial *trial, cusass_word word, cusass_word expected) {
  char texts[2][CUSASS_TEXT_SIZE];
  cusass_instruction in;
  if (cusass_decode(tested_set, word, &in) || in.form == trial->form)
    return false;
  cusass_format(tested_set, &in, 0, texts[0]);
  return !trial->form->decode(expected, &in) && cusass_format(tested_set, &in, 0, texts[1]) &&
         !strcmp(texts[0], texts[1]);
}

/* Where groups have texts in common, the struct encoder may deal the same modifiers out otherwise.
 * A typed call says which group each is for. */
static bool is_split_otherwise(const struct trial *trial, cusass_word expected) {
  struct trial found = *trial;
  bool differs = false;
  if (!take_word(&found, expected))
    return false;
  for (size_t i = 0; i < modifier_table_count(trial->plan->form); i++)
    differs |=
        trial->plan->tables[i].is_group && found.choices[i]->id != trial->arguments.modifier_ids[i];
  return differs;
}

/* The struct encoder's search names the table at which it got furthest, and it calls a number where
 * the address has none an operand of the wrong kind. */
static bool same_refusal(const struct trial *trial, cusass_status typed, cusass_status expected,
                         bool has_rivals) {
  cusass_error error = CUSASS_ERROR(expected);
  bool is_searched =
      error == CUSASS_BAD_MODIFIER || error == CUSASS_ILLEGAL || error == CUSASS_BAD_FLAG;
  return typed == expected || (is_random && CUSASS_PLACE(typed) == CUSASS_AT_MODIFIERS) ||
         has_rivals || (is_searched && has_clusters(trial->plan)) ||
         (error == CUSASS_WRONG_KIND &&
          typed == CUSASS_STATUS(CUSASS_OUT_OF_RANGE, CUSASS_PLACE(expected)));
}

static void compare(const struct trial *trial, typed_call *call, bool has_rivals, bool is_brief) {
  cusass_word expected = {0, 0};
  cusass_word word = {0, 0};
  cusass_status status = trial->form->encode(&trial->arguments.instruction, &expected);
  cusass_code code = cusass_code_begin(NULL, &word, 1);
  call(&code, &trial->arguments);
  cusass_status typed = cusass_code_end(&code);
  if (cusass_code_count(&code) == !typed && !status && !typed && word_equal(word, expected))
    totals.words++;
  else if (!cusass_code_count(&code) && status && typed &&
           same_refusal(trial, typed, status, has_rivals))
    totals.refusals++;
  else if (!typed && has_rivals &&
           (status ? is_sibling_word(trial, word)
                   : is_brief && is_sibling_text(trial, word, expected)))
    totals.by_siblings++;
  else if (!status && is_split_otherwise(trial, expected))
    totals.split++;
  else if (totals.failures++ < MOST_REPORTS)
    fprintf(stderr,
            "%s %s: the struct encoder gives %#x and %016" PRIx64 "%016" PRIx64
            ", the typed one %#x and %016" PRIx64 "%016" PRIx64 "\n",
            trial->form->name, trial->arguments.instruction.modifiers, status, expected.hi,
            expected.lo, typed, word.hi, word.lo);
}

static void compare_brief_call(struct trial trial, const struct form_calls *calls) {
  const struct form *form = trial.plan->form;
  if (!take_random_word(&trial, &calls->word))
    return;
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    if (table->role == CUSASS_TABLE_TEXT &&
        form->slots[table->operand].style & CUSASS_STYLE_OPTIONAL)
      trial.choices[i] = NULL;
  }
  trial.arguments.instruction.guard = cusass_default();
  for (unsigned i = 0; i < form->slot_count; i++) {
    if (form->slots[i].style & CUSASS_STYLE_OPTIONAL)
      trial.arguments.instruction.operands[i] = cusass_default();
  }
  spell_choices(&trial);
  compare(&trial, calls->brief, true, true);
}

static bool has_rivals(const struct typed_plans *plans, const struct typed_plan *plan) {
  for (const struct typed_plan *other = plans->items; other < plans->items + plans->count;
       other++) {
    for (size_t i = 0; other != plan && i < other->overloads.count; i++) {
      if (other->overloads.items[i].shape == plan->overloads.items[0].shape &&
          !strcmp(other->call, plan->call))
        return !plan->is_shadowed;
    }
  }
  return false;
}

static void compare_form(const struct typed_plans *plans, const struct typed_plan *plan,
                         const struct form_calls *calls) {
  struct trial trial = {.plan = plan, .form = cusass_find_form(tested_set, calls->form)};
  bool rivalled = has_rivals(plans, plan);
  unsigned long before = totals.words;
  for (unsigned i = 0; i < WORDS_A_FORM && take_random_word(&trial, NULL); i++) {
    spell_choices(&trial);
    compare(&trial, calls->full, rivalled, false);
    for (unsigned k = 0; k < CHANGES_A_WORD; k++) {
      struct trial changed = trial;
      change_something(&changed);
      if (memcmp((const void *)changed.choices, (const void *)trial.choices,
                 sizeof trial.choices) != 0)
        spell_choices(&changed);
      compare(&changed, calls->full, rivalled, false);
    }
    if (calls->brief)
      compare_brief_call(trial, calls);
  }
  totals.forms += totals.words > before;
}

int main(int argc, char **argv) {
  struct set set;
  if (argc < 2 || !set_load(argv[1], &set))
    return 1;
  is_random = argc > 2;
  const struct form_calls *calls = form_calls;
  for (size_t i = 0; i < set.documents.count; i++) {
    struct typed_plans plans = plan_document(&set.documents.items[i].document);
    for (size_t k = 0;
         k < plans.count && calls->form && !strcmp(calls->form, plans.items[k].form->name);
         k++, calls++) {
      if (calls->full)
        compare_form(&plans, &plans.items[k], calls);
    }
    plans_free(&plans);
  }
  set_free(&set);
  unsigned long count = (unsigned long)(calls - form_calls);
  bool is_whole = !calls->form && totals.forms >= (is_random ? count / 4 + 1 : count);
  printf("%s: %lu of %lu forms, %lu words, %lu refusals, %lu taken by a sibling, %lu split "
         "otherwise, %lu failures\n",
         cusass_set_name(tested_set), totals.forms, count, totals.words, totals.refusals,
         totals.by_siblings, totals.split, totals.failures);
  return !is_whole || totals.failures;
}
