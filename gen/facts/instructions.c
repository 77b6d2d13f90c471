/* Applies the rules to a form. Some depend on modifiers, so they are applied to each setting of the
 * tables that hold those modifiers, and the bits that make no difference are then dropped. */
#include "instructions.h"

#include "cusass_codec.h"
#include "gen/model/layout.h"
#include "rules.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DECIDING_BITS = 16, ILLEGAL_CHOICE = UINT8_MAX };

typedef ARRAY(const struct rule *) rule_list;

/* What the rules say of the words with certain modifiers. */
struct outcome {
  cusass_fact_case varying;
  /* These must be the same in all words of the form. */
  struct {
    bool is_indirect, is_absolute;
    uint8_t target, role;
    int8_t target_operand, role_operand;
  } fixed;
};

static const unsigned char built_in_text[] = {
#include "instructions.facts.inc"
};

static const struct rules *built_in_rules(void) {
  static struct rules rules;
  if (!rules.list.count &&
      !rules_parse("spec/instructions.facts", built_in_text, sizeof built_in_text, &rules))
    exit(EXIT_FAILURE);
  return &rules;
}

uint32_t mnemonic_constant(const char *mnemonic) {
  return cusass_hash_name(mnemonic) & INT32_MAX;
}

static struct span span_of(const char *text) {
  return (struct span){.text = text, .length = strlen(text)};
}

static rule_list rules_for(const struct form *form) {
  const struct rules *rules = built_in_rules();
  cusass_buffer operands = {0};
  say(&operands, "(");
  for (unsigned i = 0; i < form->slot_count; i++)
    say(&operands, "%s%s", i ? "," : "", c_kind_names[form->slots[i].kind]);
  say(&operands, ")");
  rule_list list = {0};
  for (const struct rule *rule = rules->list.items; rule < rules->list.items + rules->list.count;
       rule++) {
    if (list_matches(rule->mnemonic, span_of(form->mnemonic)) &&
        (!rule->operands.length || list_matches(rule->operands, span_of(operands.data))))
      PUSH(list, rule);
  }
  cusass_buffer_free(&operands);
  return list;
}

/* Whether `wanted`, such as ".S.G", is a run of whole modifiers in the text. */
static bool has_modifiers(const char *text, struct span wanted) {
  for (; wanted.length && (text = strchr(text, '.')); text++) {
    if (!strncmp(text, wanted.text, wanted.length) &&
        (!text[wanted.length] || text[wanted.length] == '.'))
      return true;
  }
  return !wanted.length;
}

static bool table_has_any(const struct table *table, struct span modifiers) {
  while (modifiers.length) {
    const char *next = memchr(modifiers.text + 1, '.', modifiers.length - 1);
    struct span one =
        take_bytes(&modifiers, next ? (size_t)(next - modifiers.text) : modifiers.length);
    for (size_t i = 0; i < table->rows.count; i++) {
      if (has_modifiers(table->rows.items[i].text, one))
        return true;
    }
  }
  return false;
}

/* A mask of the modifier tables that some rule asks about. */
static uint32_t deciding_tables(const struct form *form, rule_list rules) {
  uint32_t tables = 0;
  for (size_t i = 0; i < modifier_table_count(form); i++) {
    for (size_t k = 0; k < rules.count && !(tables >> i & 1); k++) {
      if (table_has_any(&form->tables.items[i], rules.items[k]->modifiers) ||
          table_has_any(&form->tables.items[i], rules.items[k]->modifier))
        tables |= (uint32_t)1 << i;
    }
  }
  return tables;
}

/* False if one of the tables has no row for the word. */
static bool spell_modifiers(const struct form *form, uint32_t tables, cusass_word word,
                            cusass_buffer *text) {
  unsay(text, 0);
  for (size_t i = 0; i < form->tables.count; i++) {
    if (!(tables >> i & 1))
      continue;
    const cusass_row *row = table_row(&form->tables.items[i], word);
    if (!row)
      return false;
    say_bytes(text, row->text, row->length);
  }
  return true;
}

static int8_t operand_index(const struct form *form, int operand) {
  if (operand == OPERAND_LAST)
    return (int8_t)((int)form->slot_count - 1);
  return (int8_t)(operand < (int)form->slot_count ? operand : OPERAND_NONE);
}

static void apply_rule(const struct form *form, const struct rule *rule, struct outcome *out) {
  cusass_memory_access *memory = &out->varying.memory;
  int8_t operand = operand_index(form, rule->operand);
  switch (rule->kind) {
  case RULE_FLOW:
    out->varying.flow = (uint8_t)rule->value;
    out->fixed.is_indirect = rule->is_indirect;
    out->fixed.is_absolute = rule->is_absolute;
    break;
  case RULE_CONDITIONAL:
    out->varying.is_conditional = true;
    break;
  case RULE_WIDENS:
    out->varying.widens = rule->value;
    break;
  case RULE_TARGET:
    if (operand >= 0 &&
        (form->slots[operand].kind == CUSASS_INT || form->slots[operand].kind == CUSASS_TARGET)) {
      out->fixed.target = (uint8_t)rule->value;
      out->fixed.target_operand = operand;
    }
    break;
  case RULE_ACCESS:
    *memory = (cusass_memory_access){(uint8_t)rule->value, (uint8_t)rule->memory,
                                     (uint8_t)rule->copy_space, memory->bytes};
    break;
  case RULE_BYTES:
    memory->bytes = (uint16_t)(rule->value * (rule->is_factor ? memory->bytes : 1U));
    break;
  case RULE_ROLE:
    out->fixed.role = (uint8_t)rule->value;
    out->fixed.role_operand = operand;
    break;
  default:
    break;
  }
}

static struct outcome apply_rules(const struct form *form, rule_list rules, const char *modifiers) {
  struct outcome out = {
      .varying = {.flow = CUSASS_FLOW_NEXT,
                  .memory = {.space = CUSASS_SPACE_NONE, .copy_space = CUSASS_SPACE_NONE}},
      .fixed = {.target_operand = OPERAND_NONE, .role_operand = OPERAND_NONE}};
  for (size_t i = 0; i < rules.count; i++) {
    const struct rule *rule = rules.items[i];
    if (has_modifiers(modifiers, rule->modifiers) && has_modifiers(modifiers, rule->modifier))
      apply_rule(form, rule, &out);
  }
  return out;
}

static bool same_case(const cusass_fact_case *a, const cusass_fact_case *b) {
  return a->flow == b->flow && a->is_conditional == b->is_conditional && a->widens == b->widens &&
         a->memory.space == b->memory.space && a->memory.kind == b->memory.kind &&
         a->memory.copy_space == b->memory.copy_space && a->memory.bytes == b->memory.bytes;
}

/* Gives the index of the case, or MAX_FACT_CASES if there are too many. */
static unsigned add_case(struct form_facts *out, const cusass_fact_case *found) {
  unsigned index = 0;
  while (index < out->case_count && !same_case(&out->cases[index], found))
    index++;
  if (index < out->case_count || index == MAX_FACT_CASES)
    return index;
  out->cases[out->case_count++] = *found;
  if (out->facts.flow <= CUSASS_FLOW_NEXT)
    out->facts.flow = found->flow;
  if (out->facts.space <= CUSASS_SPACE_NONE)
    out->facts.space = found->memory.space;
  else if (found->memory.space != out->facts.space && found->memory.space != CUSASS_SPACE_NONE)
    out->facts.space = CUSASS_SPACE_GENERIC;
  return index;
}

/* Takes the bit at `position` among the deciding ones out of the choices, if none depends on it. */
static bool drop_bit(struct form_facts *out, unsigned position) {
  uint8_t *choices = out->choices.items;
  size_t step = (size_t)1 << position;
  for (size_t i = 0; i < out->choices.count; i++) {
    if (choices[i] != choices[i ^ step] && choices[i] != ILLEGAL_CHOICE &&
        choices[i ^ step] != ILLEGAL_CHOICE)
      return false;
  }
  size_t kept = 0;
  for (size_t i = 0; i < out->choices.count; i++) {
    if (!(i & step))
      choices[kept++] = choices[i] == ILLEGAL_CHOICE ? choices[i | step] : choices[i];
  }
  out->choices.count = kept;
  return true;
}

static void drop_idle_bits(struct form_facts *out) {
  for (unsigned position = word_count(out->bits); position--;) {
    if (drop_bit(out, position))
      out->bits = word_without(out->bits, word_deposit((uint64_t)1 << position, out->bits));
  }
  for (size_t i = 0; i < out->choices.count; i++) {
    if (out->choices.items[i] == ILLEGAL_CHOICE)
      out->choices.items[i] = 0;
  }
  if (out->case_count == 1)
    out->choices.count = 0;
}

/* False if the form's words differ in what must hold for a whole form, or in too many ways. */
static bool find_cases(const struct form *form, rule_list rules, struct form_facts *out) {
  uint32_t tables = deciding_tables(form, rules);
  for (size_t i = 0; i < form->tables.count; i++)
    out->bits = tables >> i & 1 ? word_or(out->bits, form->tables.items[i].bits) : out->bits;
  bool agree = word_count(out->bits) <= MAX_DECIDING_BITS;
  struct outcome first = {0};
  cusass_buffer modifiers = {0};
  say(&modifiers, "%s", "");
  for (uint64_t value = 0; agree && !(value >> word_count(out->bits)); value++) {
    unsigned choice = ILLEGAL_CHOICE;
    if (spell_modifiers(form, tables, word_deposit(value, out->bits), &modifiers)) {
      struct outcome outcome = apply_rules(form, rules, modifiers.data);
      first = out->case_count ? first : outcome;
      choice = add_case(out, &outcome.varying);
      agree = choice < MAX_FACT_CASES && !memcmp(&first.fixed, &outcome.fixed, sizeof first.fixed);
    }
    PUSH(out->choices, (uint8_t)choice);
  }
  cusass_buffer_free(&modifiers);
  if (!agree || !out->case_count)
    return false;
  out->facts.is_indirect = first.fixed.is_indirect;
  out->facts.is_absolute = first.fixed.is_absolute;
  out->facts.target = first.fixed.target;
  out->facts.target_operand = first.fixed.target_operand;
  out->facts.role = first.fixed.role;
  out->facts.role_operand = first.fixed.role_operand;
  drop_idle_bits(out);
  cusass_piece pieces[CUSASS_TABLE_PIECES] = {{0, 0}};
  return word_pieces(out->bits, pieces, CUSASS_TABLE_PIECES);
}

/* A rule about registers holds if any word of the form has its modifiers. */
static bool may_have_modifiers(const struct form *form, struct span modifiers) {
  bool found = !modifiers.length;
  for (size_t i = 0; i < modifier_table_count(form); i++)
    found |= table_has_any(&form->tables.items[i], modifiers);
  return found;
}

static void add_uses(const struct form *form, unsigned operand, const struct rule *rule,
                     struct form_facts *out) {
  const cusass_slot *slot = &form->slots[operand];
  out->replaced |= 1U << operand;
  for (unsigned part = 0; part < CUSASS_PART_VALUE && out->use_count < MAX_USES; part++) {
    bool is_register = slot_has(slot, part) && cusass_part_kind(slot->kind, part) != CUSASS_INT;
    if (!is_register && (slot->kind != CUSASS_NAME || part != CUSASS_PART_REG))
      continue;
    /* An outer register holds a 64-bit descriptor. */
    out->uses[out->use_count++] =
        (cusass_use){.operand = (uint8_t)operand,
                     .part = (uint8_t)part,
                     .mode = (uint8_t)rule->value,
                     .count = rule->is_pair || part == CUSASS_PART_OUTER ? 2 : 1};
  }
}

static void find_uses(const struct form *form, rule_list rules, struct form_facts *out) {
  for (unsigned operand = 0; operand < form->slot_count; operand++) {
    const struct rule *last = NULL;
    for (size_t i = 0; i < rules.count; i++) {
      const struct rule *rule = rules.items[i];
      if (rule->kind != RULE_USES || !may_have_modifiers(form, rule->modifiers))
        continue;
      out->uses_known |= rule->operand == OPERAND_ALL;
      if (rule->operand == OPERAND_ALL || operand_index(form, rule->operand) == (int)operand)
        last = rule;
    }
    if (last)
      add_uses(form, operand, last, out);
  }
  /* The guard makes one run, and a mask of predicates up to four. */
  out->uses_known &= 1 + form->uses.count + (size_t)4 * out->use_count < CUSASS_MAX_ACCESSES;
}

/* What the form's own operands tell, whatever the instruction does. */
static struct form_facts unknown_facts(const struct form *form) {
  struct form_facts out = {.facts = {.mnemonic = mnemonic_constant(form->mnemonic),
                                     .target_operand = OPERAND_NONE,
                                     .role_operand = OPERAND_NONE,
                                     .address_operand = OPERAND_NONE,
                                     .constant_operand = OPERAND_NONE,
                                     .description = ""},
                           .uses_known = form->traits & CUSASS_FORM_USES_KNOWN};
  for (unsigned i = form->slot_count; i--;) {
    unsigned kind = form->slots[i].kind;
    if (kind == CUSASS_CONSTANT)
      out.facts.constant_operand = (int8_t)i;
    else if (kind == CUSASS_MEMORY || kind == CUSASS_DESC_MEMORY || kind == CUSASS_ATTRIBUTE ||
             kind == CUSASS_TMEM)
      out.facts.address_operand = (int8_t)i;
  }
  return out;
}

/* A relative operand must move with its instruction, even where no fact says what it is for. */
static void note_relative_operand(const struct form *form, cusass_facts *facts) {
  for (unsigned i = 0; i < form->slot_count && !facts->target; i++) {
    if (form->slots[i].kind == CUSASS_TARGET) {
      facts->target = CUSASS_TARGET_ADDRESS;
      facts->target_operand = (int8_t)i;
    }
  }
}

struct form_facts form_facts(const struct form *form) {
  struct form_facts out = unknown_facts(form);
  const struct mnemonic_facts *mnemonic = find_mnemonic_facts(built_in_rules(), form->mnemonic);
  rule_list rules = rules_for(form);
  if (mnemonic && find_cases(form, rules, &out)) {
    out.facts.category = (uint8_t)mnemonic->category;
    out.facts.description = mnemonic->description;
    find_uses(form, rules, &out);
  } else {
    form_facts_free(&out);
    out = unknown_facts(form);
    out.case_count = 1;
  }
  note_relative_operand(form, &out.facts);
  free((void *)rules.items);
  return out;
}

void form_facts_free(struct form_facts *facts) {
  free(facts->choices.items);
}

struct widening form_widening(const struct form *form) {
  struct widening out = {0};
  while (out.operand < form->slot_count &&
         !cusass_is_int32(&form->slots[out.operand], CUSASS_PART_VALUE))
    out.operand++;
  if (out.operand == form->slot_count)
    return out;
  cusass_range range = cusass_part_range(&form->slots[out.operand], CUSASS_PART_VALUE, true);
  out.least = range.least;
  out.most = range.most;
  struct form_facts facts = form_facts(form);
  for (uint64_t value = 0; !(value >> word_count(facts.bits)); value++) {
    if (facts.cases[facts.choices.count ? facts.choices.items[value] : 0].widens)
      PUSH(out.words, (cusass_pattern){facts.bits, word_deposit(value, facts.bits)});
  }
  form_facts_free(&facts);
  return out;
}
