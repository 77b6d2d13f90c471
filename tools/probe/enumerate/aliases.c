#include "aliases.h"

#include "enumerate.h"
#include "gen/document/facts.h"
#include "gen/emit/interpret.h"

#include <stdlib.h>

enum { MOST_CONDITIONS = COUNT_OF(((cusass_alias *)NULL)->conditions) };

struct declared {
  const char *mnemonic;
  cusass_alias alias; /* a condition's value 0 stands for any kind of zero */
};

typedef ARRAY(struct declared) declared_list;

static bool read_condition(struct span *text, cusass_condition *out) {
  unsigned operand = 0;
  if (!expect_number(text, CUSASS_MAX_OPERANDS - 1, &operand) || !expect(text, "="))
    return false;
  out->operand = (uint8_t)operand;
  out->one_bit = take(text, "bit");
  return out->one_bit || take(text, "zero") || expect_integer(text, 1, INT64_MAX, &out->value);
}

static bool read_declaration(struct fact fact, declared_list *list) {
  struct span mnemonic = take_word(&fact.head);
  struct declared declared = {.mnemonic = intern(mnemonic.text, mnemonic.length)};
  cusass_alias *alias = &declared.alias;
  struct span text = span_trimmed(fact.head);
  if (!text.length || *text.text != '.' || !span_copy(text, alias->text, sizeof alias->text))
    return expected(&text, "a modifier, such as .MOV");
  do {
    if (!read_condition(&fact.body, &alias->conditions[alias->condition_count++]))
      return false;
  } while (alias->condition_count < MOST_CONDITIONS && !at_end(&fact.body));
  PUSH(*list, declared);
  return expect_end(&fact.body);
}

static const unsigned char aliases_facts_text[] = {
#include "aliases.facts.inc"
};

static const declared_list *declarations(void) {
  static const char *const kinds[] = {"alias", NULL};
  static declared_list list;
  static bool read;
  if (read)
    return &list;
  struct facts facts;
  read = facts_parse("spec/aliases.facts", aliases_facts_text, sizeof aliases_facts_text, kinds,
                     &facts);
  for (size_t i = 0; read && i < facts.list.count; i++)
    read = read_declaration(facts.list.items[i], &list);
  facts_free(&facts);
  if (!read)
    exit(1);
  return &list;
}

static bool starts_with(const char *modifiers, const char *alias) {
  return strncmp(modifiers, alias, strlen(alias)) == 0 && !cusass_is_word(modifiers[strlen(alias)]);
}

const char *skip_alias(const char *mnemonic, const char *modifiers) {
  const declared_list *list = declarations();
  for (size_t i = 0; i < list->count; i++) {
    if (list->items[i].mnemonic == mnemonic && starts_with(modifiers, list->items[i].alias.text))
      return modifiers + strlen(list->items[i].alias.text);
  }
  return modifiers;
}

/* Changes `word` to meet the alias's conditions, with 1 << `power` where one asks for a single
 * bit. It also turns a register's condition `zero` into RZ. Returns false if the form's operands
 * cannot meet them. */
static bool meet(const struct form *form, cusass_alias *alias, unsigned power, cusass_word *word) {
  for (unsigned i = 0; i < alias->condition_count; i++) {
    cusass_condition *condition = &alias->conditions[i];
    if (condition->operand >= form->slot_count)
      return false;
    const cusass_slot *slot = &form->slots[condition->operand];
    bool is_register = slot->kind == CUSASS_R || slot->kind == CUSASS_UR;
    if (is_register ? condition->value || condition->one_bit : slot->kind != CUSASS_INT)
      return false;
    uint64_t raw = condition->one_bit ? (uint64_t)1 << power : (uint64_t)condition->value;
    *word = with_field(*word, &slot->parts[is_register ? CUSASS_PART_REG : CUSASS_PART_VALUE],
                       is_register ? UINT64_MAX : raw);
    condition->value = is_register ? CUSASS_RZ : condition->value;
  }
  return true;
}

struct trial {
  struct study *study;
  cusass_alias alias;
  bool holds;
};

static bool shows_alias(const struct trial *trial, const struct answer *answer) {
  const char *mnemonic = trial->study->form.mnemonic;
  const char *text = answer->text ? strstr(answer->text, mnemonic) : NULL;
  return text && starts_with(text + strlen(mnemonic), trial->alias.text);
}

/* nvdisasm leaves out an alias under some settings of the reuse bits. A document cannot say so,
 * and therefore the form excludes those words. */
static void exclude_unaliased(const struct trial *trial, cusass_word example) {
  enum { SETTINGS = 32 };
  struct study *study = trial->study;
  cusass_word bits = word_or(word_bit(CUSASS_YIELD_BIT), word_range(CUSASS_REUSE_BIT, 4));
  cusass_word words[SETTINGS];
  for (size_t i = 0; i < SETTINGS; i++)
    words[i] = word_merge(example, bits, word_deposit(i, bits));
  const struct answer *answers = ask(words, SETTINGS);
  uint8_t verdicts[SETTINGS];
  for (size_t i = 0; i < SETTINGS; i++)
    verdicts[i] = !answers[i].text ? EITHER : shows_alias(trial, &answers[i]) ? KEEP : EXCLUDE;
  cusass_word held = {0, 0};
  for (unsigned i = 0; i < trial->alias.condition_count; i++) {
    const cusass_slot *slot = &study->form.slots[trial->alias.conditions[i].operand];
    if (!trial->alias.conditions[i].one_bit)
      held = word_or(held, field_bits(&slot->parts[scalar_part(slot->kind)]));
  }
  pattern_list unaliased = {0};
  cover(bits, verdicts, &unaliased);
  for (size_t i = 0; i < unaliased.count; i++)
    exclude(study, (cusass_pattern){word_or(unaliased.items[i].mask, held),
                                    word_merge(unaliased.items[i].value, held, example)});
  free(unaliased.items);
}

static void try_alias(void *item) {
  enum { POWERS = 32 };
  struct trial *trial = item;
  cusass_word words[POWERS];
  cusass_alias declared = trial->alias;
  for (unsigned power = 0; power < POWERS; power++) {
    words[power] = trial->study->base;
    trial->alias = declared;
    if (!meet(&trial->study->form, &trial->alias, power, &words[power]))
      return;
  }
  const struct answer *answers = ask(words, POWERS);
  cusass_word example = {0, 0};
  for (unsigned power = 0; power < POWERS; power++) {
    if (!shows_alias(trial, &answers[power]))
      continue;
    trial->holds = true;
    example = words[power];
    for (unsigned i = 0; i < declared.condition_count; i++)
      trial->alias.conditions[i].value |= (int64_t)declared.conditions[i].one_bit << power;
  }
  if (trial->holds)
    exclude_unaliased(trial, example);
}

void measure_aliases(struct study *study) {
  const declared_list *list = declarations();
  ARRAY(struct trial) trials = {0};
  for (size_t i = 0; i < list->count; i++) {
    if (strcmp(list->items[i].mnemonic, study->form.mnemonic) == 0)
      PUSH(trials, (struct trial){study, list->items[i].alias, false});
  }
  tasks_each(try_alias, trials.items, trials.count, sizeof *trials.items);
  for (size_t i = 0; i < trials.count; i++) {
    if (trials.items[i].holds)
      PUSH(study->form.aliases, trials.items[i].alias);
  }
  free(trials.items);
}
