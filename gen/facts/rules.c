#include "rules.h"

#include <stdlib.h>
#include <string.h>

const char *const target_kind_names[CUSASS_TARGET_KINDS] = {"none", "jump", "base", "join",
                                                            "address"};
const char *const instruction_role_names[CUSASS_ROLES] = {
    "none",           "padding",      "plain-branch",  "load-number",   "add-number",
    "load-pc",        "read-special", "block-barrier", "set-registers", "memory-barrier",
    "diverge",        "break",        "converge",      "warp-sync",     "begin-collective",
    "end-collective", "wait-count",   "commit-copies", "group-mma",     "group-arrive",
    "group-wait"};

const struct mnemonic_facts *find_mnemonic_facts(const struct rules *rules, const char *name) {
  for (size_t i = 0; i < rules->mnemonics.count; i++) {
    if (!strcmp(rules->mnemonics.items[i].name, name))
      return &rules->mnemonics.items[i];
  }
  return NULL;
}

static bool read_description(struct fact fact, cusass_category category, struct rules *rules) {
  struct mnemonic_facts mnemonic = {.category = category};
  if (!span_copy(take_word(&fact.head), mnemonic.name, sizeof mnemonic.name) || !*mnemonic.name ||
      !at_end(&fact.head) || fact.scope.length)
    return FAIL(fact.where, "expected one mnemonic before the colon");
  if (!fact.body.length || !span_copy(fact.body, mnemonic.description, DESCRIPTION_SIZE))
    return FAIL(fact.where, "expected a description of 1 to %d bytes", DESCRIPTION_SIZE - 1);
  if (find_mnemonic_facts(rules, mnemonic.name))
    return FAIL(fact.where, "%s is already described", mnemonic.name);
  PUSH(rules->mnemonics, mnemonic);
  return true;
}

static bool expect_name(struct span *text, const char *const *names, unsigned count,
                        const char *what, unsigned *out) {
  *out = take_one_of(text, names, count);
  return *out < count || expected(text, what);
}

static bool expect_operand(struct span *text, int *out) {
  unsigned index = 0;
  if (take(text, "last"))
    *out = OPERAND_LAST;
  else if (expect_number(text, CUSASS_MAX_OPERANDS - 1, &index))
    *out = (int)index;
  else
    return false;
  return true;
}

static bool read_flow(struct span *body, struct rule *rule) {
  const char *names[CUSASS_FLOWS];
  for (unsigned i = 0; i < CUSASS_FLOWS; i++)
    names[i] = cusass_flow_name((cusass_flow_kind)i);
  if (!expect_name(body, names, CUSASS_FLOWS, "a flow, such as branch", &rule->value))
    return false;
  rule->is_indirect = take(body, "indirect");
  rule->is_absolute = take(body, "absolute");
  return expect_end(body);
}

static bool read_access(struct span *body, struct rule *rule) {
  const char *spaces[CUSASS_SPACES];
  const char *kinds[CUSASS_MEMORY_KINDS];
  for (unsigned i = 0; i < CUSASS_SPACES; i++)
    spaces[i] = cusass_space_name((cusass_space)i);
  for (unsigned i = 0; i < CUSASS_MEMORY_KINDS; i++)
    kinds[i] = cusass_memory_kind_name((cusass_memory_kind)i);
  rule->copy_space = CUSASS_SPACE_NONE;
  return expect_name(body, spaces, CUSASS_SPACES, "a space, such as global", &rule->value) &&
         expect_name(body, kinds, CUSASS_MEMORY_KINDS, "an access, such as load", &rule->memory) &&
         (at_end(body) || expect_name(body, spaces, CUSASS_SPACES, "a space", &rule->copy_space)) &&
         expect_end(body);
}

static bool read_bytes(struct span *body, struct rule *rule) {
  struct span item = take_item(body);
  if (item.length && *item.text == '.') {
    rule->is_factor = memchr(item.text, '*', item.length) != NULL;
    rule->modifier = take_until(&item, rule->is_factor ? '*' : '=');
  }
  return expect_number(&item, UINT8_MAX, &rule->value) && expect_end(&item);
}

static bool read_use(struct span *body, struct rule *rule) {
  static const char *const modes[] = {"nothing", "read", "write", "both"};
  struct span item = take_until(body, ',');
  if (!expect_name(&item, modes, COUNT_OF(modes), "read, write or both", &rule->value))
    return false;
  rule->operand = OPERAND_ALL;
  if (!take(&item, "all") && !expect_operand(&item, &rule->operand))
    return false;
  rule->is_pair = take(&item, "pair");
  return expect_end(&item);
}

/* Reads the whole body or, where that is a list, its next item. */
static bool read_body(struct span *body, struct rule *rule) {
  switch (rule->kind) {
  case RULE_FLOW:
    return read_flow(body, rule);
  case RULE_TARGET:
    return expect_name(body, target_kind_names, CUSASS_TARGET_KINDS, "jump, base, join or address",
                       &rule->value) &&
           expect_end(body);
  case RULE_ACCESS:
    return read_access(body, rule);
  case RULE_BYTES:
    return read_bytes(body, rule);
  case RULE_ROLE:
    return expect_name(body, instruction_role_names, CUSASS_ROLES, "a role", &rule->value) &&
           expect_end(body);
  case RULE_USES:
    return read_use(body, rule);
  case RULE_WIDENS:
    rule->value = !take(body, "no");
    return expect_end(body);
  default:
    return expect_end(body);
  }
}

static struct span take_before(struct span *text, const char *stops) {
  size_t length = 0;
  while (length < text->length && !strchr(stops, text->text[length]))
    length++;
  return take_bytes(text, length);
}

static bool read_rules(struct fact fact, struct rules *rules) {
  struct rule common = {.kind = (enum rule_kind)fact.kind, .operand = OPERAND_NONE};
  bool has_operand = common.kind == RULE_TARGET || (common.kind == RULE_ROLE && fact.head.length);
  if ((has_operand && !expect_operand(&fact.head, &common.operand)) || !expect_end(&fact.head))
    return false;
  if (!fact.scope.length)
    return FAIL(fact.where, "expected `for` and the instructions that this holds for");
  do {
    struct rule rule = common;
    if (!read_body(&fact.body, &rule))
      return false;
    for (struct span scope = fact.scope; !at_end(&scope);) {
      rule.operands = take_item(&scope);
      rule.mnemonic = take_before(&rule.operands, ".(");
      rule.modifiers = take_before(&rule.operands, "(");
      PUSH(rules->list, rule);
    }
  } while (!at_end(&fact.body));
  return true;
}

bool rules_parse(const char *path, const void *bytes, size_t length, struct rules *out) {
  const char *kinds[RULE_KINDS + CUSASS_CATEGORIES + 1] = {
      "flow", "conditional", "target", "access", "bytes", "role", "uses", "widens"};
  for (unsigned i = 0; i < CUSASS_CATEGORIES; i++)
    kinds[RULE_KINDS + i] = cusass_category_name((cusass_category)i);
  *out = (struct rules){0};
  bool read = facts_parse(path, bytes, length, kinds, &out->file);
  for (size_t i = 0; read && i < out->file.list.count; i++) {
    struct fact fact = out->file.list.items[i];
    if (fact.architectures.length)
      return FAIL(fact.where, "these facts hold on every architecture; leave out `on`");
    read = fact.kind < RULE_KINDS
               ? read_rules(fact, out)
               : read_description(fact, (cusass_category)(fact.kind - RULE_KINDS), out);
  }
  return read;
}

void rules_free(struct rules *rules) {
  facts_free(&rules->file);
  free(rules->mnemonics.items);
  free(rules->list.items);
}
