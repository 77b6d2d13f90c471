#include "plan.h"

#include "cusass_arguments.h"
#include "gen/emit/emit.h"
#include "gen/model/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONAL_OPERANDS = 6, TAG_BITS = 5 };

/* The operand types of cusass_typed.h, by tag. An address is told by the registers that it has. */
#define TYPE(tag, kind, has_reg, has_ureg)                                                         \
  [CUSASS_TAG_##tag] = {#tag, CUSASS_##kind, has_reg, has_ureg}
static const struct {
  const char *constructor;
  cusass_kind kind;
  bool has_reg, has_ureg;
} operand_types[] = {TYPE(R, R, 1, 0),
                     TYPE(UR, UR, 1, 0),
                     TYPE(P, P, 1, 0),
                     TYPE(UP, UP, 1, 0),
                     TYPE(B, B, 1, 0),
                     TYPE(NAME, NAME, 0, 0),
                     TYPE(I, INT, 0, 0),
                     TYPE(F, FLOAT, 0, 0),
                     TYPE(TARGET, TARGET, 0, 0),
                     TYPE(MEM, MEMORY, 1, 0),
                     TYPE(MEM_UR, MEMORY, 0, 1),
                     TYPE(MEM_R_UR, MEMORY, 1, 1),
                     TYPE(MEM_AT, MEMORY, 0, 0),
                     TYPE(GLOBAL, DESC_MEMORY, 1, 0),
                     TYPE(CONST, CONSTANT, 0, 0),
                     TYPE(CONST_R, CONSTANT, 1, 0),
                     TYPE(CONST_UR, CONSTANT, 0, 1),
                     TYPE(CX, BINDLESS, 0, 0),
                     TYPE(CX_R, BINDLESS, 1, 0),
                     TYPE(CX_UR, BINDLESS, 0, 1),
                     TYPE(ATTR, ATTRIBUTE, 0, 0),
                     TYPE(ATTR_R, ATTRIBUTE, 1, 0),
                     TYPE(ATTR_UR, ATTRIBUTE, 0, 1),
                     TYPE(TMEM, TMEM, 0, 1),
                     TYPE(DESC, DESC, 0, 1),
                     TYPE(GDESC, GDESC, 0, 1),
                     TYPE(IDESC, IDESC, 0, 1)};

const char *constructor_name(unsigned tag) {
  return operand_types[tag].constructor;
}

static int compare_numbers(const void *a, const void *b) {
  uint64_t left = *(const uint64_t *)a;
  uint64_t right = *(const uint64_t *)b;
  return (left > right) - (left < right);
}

static unsigned find_tag(cusass_kind kind, bool has_reg, bool has_ureg) {
  for (unsigned tag = 1; tag < COUNT_OF(operand_types); tag++) {
    if (operand_types[tag].kind == kind && operand_types[tag].has_reg == has_reg &&
        operand_types[tag].has_ureg == has_ureg)
      return tag;
  }
  return CUSASS_TAG_NONE;
}

static unsigned tag_of(const cusass_slot *slot) {
  bool is_descriptor =
      slot->kind == CUSASS_DESC || slot->kind == CUSASS_GDESC || slot->kind == CUSASS_IDESC;
  if (is_descriptor && slot_has(slot, CUSASS_PART_VALUE))
    return CUSASS_TAG_NONE;
  return find_tag(slot->kind, slot_has(slot, CUSASS_PART_REG), slot_has(slot, CUSASS_PART_UREG));
}

/* Where the assembly leaves RZ out of an address, a call may too. This gives the type for that. */
static unsigned tag_without_rz(const struct typed_plan *plan, unsigned operand) {
  const cusass_slot *slot = &plan->form->slots[operand];
  const struct table *suffixes = operand_table(plan->form, CUSASS_TABLE_TEXT, operand);
  if (!cusass_is_address(slot->kind) || !slot_has(slot, CUSASS_PART_REG) ||
      slot->style & CUSASS_STYLE_KEEPS_RZ || (suffixes && !unprinted_row(suffixes)))
    return CUSASS_TAG_NONE;
  return find_tag(slot->kind, false, slot_has(slot, CUSASS_PART_UREG));
}

static bool has_shape(const struct typed_plan *plan, uint64_t shape) {
  for (size_t i = 0; i < plan->overloads.count; i++) {
    if (plan->overloads.items[i].shape == shape)
      return true;
  }
  return false;
}

/* Where leaving out one optional operand looks like leaving out another, the later one goes, as in
 * the assembler. */
static void add_overloads(struct typed_plan *plan, unsigned operand, struct overload so_far) {
  if (operand == plan->form->slot_count) {
    if (!has_shape(plan, so_far.shape))
      PUSH(plan->overloads, so_far);
    return;
  }
  struct overload written = {so_far.shape << TAG_BITS, so_far.present | 1U << operand,
                             so_far.omits_rz};
  unsigned shorter = tag_without_rz(plan, operand);
  add_overloads(
      plan, operand + 1,
      (struct overload){written.shape | plan->tags[operand], written.present, written.omits_rz});
  if (shorter)
    add_overloads(plan, operand + 1,
                  (struct overload){written.shape | shorter, written.present, true});
  if (plan->form->slots[operand].style & CUSASS_STYLE_OPTIONAL)
    add_overloads(plan, operand + 1, so_far);
}

static void plan_form(struct typed_plan *plan, const struct form *form) {
  plan->form = form;
  plan_tables(plan);
  snprintf(plan->call, sizeof plan->call, "%s", form->mnemonic);
  for (size_t i = 0; i < modifier_table_count(form); i++) {
    if (!plan->tables[i].is_group)
      append_choice_name(plan->call, sizeof plan->call, form->tables.items[i].rows.items[0].text);
    for (size_t k = 0; plan->tables[i].is_group && k < plan->tables[i].choices.count; k++)
      PUSH(plan->modifier_ids, plan->tables[i].choices.items[k].id);
  }
  if (plan->modifier_ids.count)
    qsort(plan->modifier_ids.items, plan->modifier_ids.count, sizeof(uint64_t), compare_numbers);
  unsigned optional = 0;
  for (unsigned i = 0; i < form->slot_count; i++) {
    optional += form->slots[i].style & CUSASS_STYLE_OPTIONAL;
    optional += tag_without_rz(plan, i) != 0;
    if (!(plan->tags[i] = tag_of(&form->slots[i])))
      plan->obstacle = "cusass_typed.h has no such address";
  }
  if (optional > MOST_OPTIONAL_OPERANDS)
    plan->obstacle = "it has too many parts that may be left out";
  if (!plan->obstacle)
    add_overloads(plan, 0, (struct overload){0});
}

static size_t next_group(const struct typed_plan *plan, size_t from) {
  while (from < MAX_TABLES && !plan->tables[from].is_group)
    from++;
  return from;
}

/* The value for no choice is left aside, since each encoder has its own. */
static bool same_choices(const struct planned_table *a, const struct planned_table *b) {
  const struct choice *left = a->choices.items;
  const struct choice *right = b->choices.items;
  if (a->start != b->start || a->choices.count != b->choices.count ||
      (a->usual < 0) != (b->usual < 0))
    return false;
  for (size_t named = a->choices.count - (a->usual >= 0); named; named--, left++, right++) {
    left += !left->id;
    right += !right->id;
    if (left->id != right->id || left->value != right->value)
      return false;
  }
  return true;
}

bool same_modifiers(const struct typed_plan *a, const struct typed_plan *b) {
  size_t i = next_group(a, 0);
  size_t k = next_group(b, 0);
  for (; i < MAX_TABLES && k < MAX_TABLES; i = next_group(a, i + 1), k = next_group(b, k + 1)) {
    if (!same_choices(&a->tables[i], &b->tables[k]) ||
        strcmp(a->form->tables.items[i].name, b->form->tables.items[k].name) != 0)
      return false;
  }
  return i == k;
}

static bool offers_any(const struct typed_plan *plan, const struct planned_table *wanted) {
  for (size_t i = 0; plan->modifier_ids.count && i < wanted->choices.count; i++) {
    uint64_t id = wanted->choices.items[i].id;
    if (bsearch(&id, plan->modifier_ids.items, plan->modifier_ids.count, sizeof id,
                compare_numbers))
      return true;
  }
  return false;
}

/* Whether every call of `plan` has a modifier that `other` lacks. */
static bool needs_other_modifiers(const struct typed_plan *plan, const struct typed_plan *other) {
  for (size_t i = next_group(plan, 0); i < MAX_TABLES; i = next_group(plan, i + 1)) {
    if (plan->tables[i].usual < 0 && !offers_any(other, &plan->tables[i]))
      return true;
  }
  return false;
}

static bool shadows(const struct typed_plan *earlier, const struct typed_plan *plan) {
  return !plan->obstacle && has_shape(earlier, plan->overloads.items[0].shape) &&
         !needs_other_modifiers(plan, earlier) && !needs_other_modifiers(earlier, plan);
}

static int compare_plans(const void *a, const void *b) {
  const struct typed_plan *left = a;
  const struct typed_plan *right = b;
  int order = strcmp(left->call, right->call);
  return order ? order : compare_for_assembler(&left->form, &right->form);
}

/* A call looks its modifiers up once for each run of forms that offer the same. */
static void gather_runs(struct typed_plan *plans, size_t count) {
  for (size_t end = 1; end < count; end++) {
    size_t next = end;
    while (next < count && !same_modifiers(&plans[end - 1], &plans[next]))
      next++;
    if (next < count && next > end) {
      struct typed_plan moved = plans[next];
      memmove(&plans[end + 1], &plans[end], (next - end) * sizeof *plans);
      plans[end] = moved;
    }
  }
}

/* An address without RZ belongs to a form that has no register there, if the call has one. */
static void prefer_exact_addresses(struct typed_plan *plans, size_t count) {
  ARRAY(uint64_t) exact = {0};
  for (const struct typed_plan *plan = plans; plan < plans + count; plan++) {
    for (size_t i = 0; i < plan->overloads.count; i++) {
      if (!plan->overloads.items[i].omits_rz)
        PUSH(exact, plan->overloads.items[i].shape);
    }
  }
  if (!exact.count)
    return;
  qsort(exact.items, exact.count, sizeof *exact.items, compare_numbers);
  for (struct typed_plan *plan = plans; plan < plans + count; plan++) {
    size_t kept = 0;
    for (size_t i = 0; i < plan->overloads.count; i++) {
      struct overload overload = plan->overloads.items[i];
      if (!overload.omits_rz ||
          !bsearch(&overload.shape, exact.items, exact.count, sizeof *exact.items, compare_numbers))
        plan->overloads.items[kept++] = overload;
    }
    plan->overloads.count = kept;
  }
  free(exact.items);
}

struct typed_plans plan_document(const struct document *document) {
  struct typed_plans plans = {allocate(document->forms.count, sizeof *plans.items),
                              document->forms.count};
  for (size_t i = 0; i < plans.count; i++)
    plan_form(&plans.items[i], &document->forms.items[i]);
  qsort(plans.items, plans.count, sizeof *plans.items, compare_plans);
  for (size_t first = 0, end = 0; first < plans.count; first = end) {
    while (end < plans.count && !strcmp(plans.items[first].call, plans.items[end].call))
      end++;
    gather_runs(plans.items + first, end - first);
    prefer_exact_addresses(plans.items + first, end - first);
    for (size_t i = first; i < end; i++) {
      for (size_t k = first; k < i && !plans.items[i].is_shadowed; k++)
        plans.items[i].is_shadowed = shadows(&plans.items[k], &plans.items[i]);
    }
  }
  return plans;
}

void plans_free(struct typed_plans *plans) {
  for (struct typed_plan *plan = plans->items; plan < plans->items + plans->count; plan++) {
    for (size_t i = 0; i < MAX_TABLES; i++) {
      free(plan->tables[i].choices.items);
      free(plan->tables[i].choice_values);
      free(plan->combinations[i].items);
    }
    free(plan->overloads.items);
    free(plan->modifier_ids.items);
  }
  free(plans->items);
}
