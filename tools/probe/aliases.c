#include "aliases.h"

#include "interpret.h"
#include "reading.h"
#include "tasks.h"

#include <stdlib.h>

enum { MOST_CONDITIONS = COUNT_OF(((cusass_alias *)NULL)->conditions) };

struct declared {
  const char *mnemonic;
  cusass_alias alias; /* a condition's value 0 stands for any kind of zero */
};

typedef LIST(struct declared) declared_list;

static bool read_condition(char *text, cusass_condition *out) {
  out->operand = (uint8_t)strtoul(text, &text, 10);
  out->one_bit = strcmp(text, "=bit") == 0;
  if (out->one_bit || strcmp(text, "=zero") == 0)
    return true;
  if (*text == '=')
    out->value = strtoll(text + 1, &text, 0);
  return out->value && !*text;
}

static bool read_declaration(char *line, declared_list *list) {
  char *rest = NULL;
  const char *mnemonic = strtok_r(line, " \t\r", &rest);
  if (!mnemonic || *mnemonic == '#')
    return true;
  struct declared declared = {.mnemonic = intern(mnemonic, strlen(mnemonic))};
  cusass_alias *alias = &declared.alias;
  const char *text = strtok_r(NULL, " \t\r", &rest);
  if (!text || *text != '.' || strlen(text) >= sizeof alias->text)
    return false;
  memcpy(alias->text, text, strlen(text));
  for (char *condition; (condition = strtok_r(NULL, " \t\r", &rest));) {
    if (alias->condition_count == MOST_CONDITIONS ||
        !read_condition(condition, &alias->conditions[alias->condition_count++]))
      return false;
  }
  LIST_PUSH(*list, declared);
  return alias->condition_count != 0;
}

static const declared_list *declarations(void) {
  static unsigned char facts[] = {
#include "aliases.facts.inc"
      0};
  static char *unread = (char *)facts;
  static declared_list list;
  for (unsigned line = 1; unread; line++) {
    if (!read_declaration(strsep(&unread, "\n"), &list)) {
      fprintf(stderr, "spec/aliases.facts:%u:1: error: expected MNEMONIC .ALIAS OPERAND=VALUE...\n",
              line);
      exit(1);
    }
  }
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

/* Makes `word` meet the conditions, with `power` for a `bit`, and gives them their true values. */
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
  const struct form *form;
  cusass_word base;
  cusass_alias alias;
  bool holds;
};

static void try_alias(void *item) {
  enum { POWERS = 32 };
  struct trial *trial = item;
  cusass_word words[POWERS];
  cusass_alias declared = trial->alias;
  for (unsigned power = 0; power < POWERS; power++) {
    words[power] = trial->base;
    trial->alias = declared;
    if (!meet(trial->form, &trial->alias, power, &words[power]))
      return;
  }
  const struct answer *answers = ask(words, POWERS);
  for (unsigned power = 0; power < POWERS; power++) {
    const char *text =
        answers[power].text ? strstr(answers[power].text, trial->form->mnemonic) : NULL;
    if (!text || !starts_with(text + strlen(trial->form->mnemonic), declared.text))
      continue;
    trial->holds = true;
    for (unsigned i = 0; i < declared.condition_count; i++)
      trial->alias.conditions[i].value |= (int64_t)declared.conditions[i].one_bit << power;
  }
}

void measure_aliases(struct form *form, cusass_word base) {
  const declared_list *list = declarations();
  LIST(struct trial) trials = {0};
  for (size_t i = 0; i < list->count; i++) {
    if (strcmp(list->items[i].mnemonic, form->mnemonic) == 0)
      LIST_PUSH(trials, (struct trial){form, base, list->items[i].alias, false});
  }
  tasks_each(try_alias, trials.items, trials.count, sizeof *trials.items);
  for (size_t i = 0; i < trials.count; i++) {
    if (trials.items[i].holds)
      LIST_PUSH(form->aliases, trials.items[i].alias);
  }
  free(trials.items);
}
