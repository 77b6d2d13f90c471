#include "mutants.h"

#include "gen/model/memory.h"
#include "tools/probe/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const mutant_names[MUTANT_KINDS] = {
    "stall 3 before arithmetic", "stall 4 before an access", "short stall before a guard",
    "stall 5 after a uniform",   "no wait for a result",     "no write barrier",
    "no wait for a source",      "wait right after its set", "another write barrier",
    "no wait after a branch",    "three stalls of 1",        "any wait dropped",
    "any stall lowered by one"};

struct site_finder {
  cusass_kernel *kernel;
  struct decoded *decoded;
  struct mutant_tally *tally;
  unsigned rarity;
  size_t end; /* of the block */
};

void decode_statement(const cusass_kernel *kernel, size_t index, struct decoded *out) {
  cusass_word word = kernel->statements.items[index].word;
  bool decodes = cusass_decode(kernel->set, word, &out->instruction) == CUSASS_OK;
  const cusass_operand *guard = &out->instruction.guard;
  out->mnemonic = decodes ? cusass_form_mnemonic(out->instruction.form) : "";
  out->access_count =
      decodes ? cusass_word_accesses(out->instruction.form, word, out->accesses) : 0;
  out->is_guarded = decodes && guard->kind && (guard->reg != CUSASS_PT || guard->flags);
  out->instruction.control = cusass_get_control(word);
}

bool share_register(const struct decoded *first, unsigned first_mode, const struct decoded *second,
                    unsigned second_mode, unsigned kind) {
  for (const cusass_access *a = first->accesses; a < first->accesses + first->access_count; a++)
    for (const cusass_access *b = second->accesses; b < second->accesses + second->access_count;
         b++)
      if (a->mode & first_mode && b->mode & second_mode && a->kind == b->kind &&
          (!kind || a->kind == kind) && a->first < b->first + b->count &&
          b->first < a->first + a->count)
        return true;
  return false;
}

bool is_one_of(const struct decoded *decoded, const char *list) {
  size_t length = strlen(decoded->mnemonic);
  for (const char *at = list; length && (at = strstr(at, decoded->mnemonic)); at++)
    if (at[-1] == ' ' && at[length] == ' ')
      return true;
  return false;
}

static bool is_narrow(const struct decoded *decoded) {
  return !cusass_has_modifier(&decoded->instruction, ".WIDE") &&
         !cusass_has_modifier(&decoded->instruction, ".HI") &&
         !cusass_has_modifier(&decoded->instruction, ".64");
}

static bool is_simple(const struct decoded *decoded) {
  return is_one_of(decoded, " IADD3 LOP3 SHF LEA SEL MOV PRMT FADD FMUL FFMA IMAD ") &&
         is_narrow(decoded) && !decoded->is_guarded;
}

static cusass_control control_at(const struct site_finder *finder, size_t index) {
  return finder->decoded[index].instruction.control;
}

static void set_control(cusass_kernel *kernel, size_t index, cusass_control control) {
  if (!kernel)
    abort();
  cusass_word *word = &kernel->statements.items[index].word;
  control.no_yield &= control.stall < 12;
  if (!control.no_yield)
    cusass_set_reuse(word, 0);
  need_memory(cusass_set_control(word, control) == CUSASS_OK);
}

static bool is_drawn(struct site_finder *finder, enum mutant_kind kind) {
  /* These two have a site at nearly every instruction. */
  unsigned rarity =
      finder->rarity * (kind == MUTANT_ANY_STALL || kind == MUTANT_SPREAD_STALL ? 4 : 1);
  return random_next(&finder->tally->seed) % rarity == 0;
}

static void judge_mutant(struct site_finder *finder, const cusass_kernel *mutant,
                         enum mutant_kind kind, size_t victim) {
  cusass_report report = {0};
  bool found = false;
  cusass_check(mutant, &report);
  for (size_t i = 0; i < report.messages.count; i++) {
    const cusass_message *message = &report.messages.items[i];
    found |= kind >= CERTAIN_MUTANTS || (message->severity == CUSASS_SEVERITY_ERROR &&
                                         message->where.address == victim * CUSASS_WORD_BYTES);
  }
  if (!found && kind < CERTAIN_MUTANTS)
    printf("missed: %s, at 0x%zx in %s\n", mutant_names[kind], victim * CUSASS_WORD_BYTES,
           mutant->name);
  finder->tally->planted[kind]++;
  finder->tally->found[kind] += found;
  cusass_report_free(&report);
}

static void try_control(struct site_finder *finder, enum mutant_kind kind, size_t index,
                        cusass_control control, size_t victim) {
  cusass_word *word = &finder->kernel->statements.items[index].word;
  cusass_word original = *word;
  if (!is_drawn(finder, kind))
    return;
  set_control(finder->kernel, index, control);
  judge_mutant(finder, finder->kernel, kind, victim);
  *word = original;
}

static void try_stall(struct site_finder *finder, enum mutant_kind kind, size_t index,
                      unsigned stall) {
  cusass_control control = control_at(finder, index);
  control.stall = (uint8_t)stall;
  control.no_yield |= kind == MUTANT_EARLY_WAIT;
  try_control(finder, kind, index, control, index + 1);
}

static void try_neighbours(struct site_finder *finder, size_t index) {
  const struct decoded *first = &finder->decoded[index];
  const struct decoded *second = first + 1;
  const cusass_operand *guard = &second->instruction.guard;
  if (index + 1 == finder->end || control_at(finder, index + 1).wait_mask)
    return;
  if (is_simple(first) && share_register(first, CUSASS_WRITE, second, CUSASS_READ, CUSASS_R)) {
    if (is_simple(second))
      try_stall(finder, MUTANT_SIMPLE_STALL, index, 3);
    if (is_one_of(second, " LDG LDS LDL STG STS STL ") && !second->is_guarded)
      try_stall(finder, MUTANT_ADDRESS_STALL, index, 4);
  }
  /* Up to sm_75, a guard takes 12 cycles and not 13. */
  if (is_one_of(first, " ISETP FSETP ") && guard->kind == CUSASS_P && guard->reg != CUSASS_PT &&
      first->instruction.operands[0].reg == guard->reg)
    try_stall(finder, MUTANT_GUARD_STALL, index, finder->kernel->arch.sm <= 75 ? 11 : 12);
  if (is_one_of(first, " UIADD3 ULOP3 USHF ULEA UIMAD ") && is_simple(second) &&
      share_register(first, CUSASS_WRITE, second, CUSASS_READ, CUSASS_UR))
    try_stall(finder, MUTANT_UNIFORM_STALL, index, 5);
}

static void try_spread_stalls(struct site_finder *finder, size_t index) {
  const struct decoded *first = &finder->decoded[index];
  size_t second = index + 1;
  while (
      second < finder->end && second <= index + 3 && !control_at(finder, second).wait_mask &&
      !share_register(first, CUSASS_WRITE, &finder->decoded[second], CUSASS_READ | CUSASS_WRITE, 0))
    second++;
  if (second == index + 1 || second == finder->end || second > index + 3 || !is_simple(first) ||
      !is_simple(&finder->decoded[second]) || control_at(finder, second).wait_mask ||
      !share_register(first, CUSASS_WRITE, &finder->decoded[second], CUSASS_READ, CUSASS_R) ||
      !is_drawn(finder, MUTANT_SPREAD_STALL))
    return;
  cusass_kernel *mutant = cusass_kernel_copy(finder->kernel);
  need_memory(mutant);
  for (size_t i = index; i < second; i++) {
    cusass_control control = control_at(finder, i);
    control.stall = 1;
    control.no_yield = true;
    set_control(mutant, i, control);
  }
  judge_mutant(finder, mutant, MUTANT_SPREAD_STALL, second);
  cusass_kernel_free(mutant);
}

static void try_branch_between(struct site_finder *finder, size_t victim, cusass_control control) {
  static const char text[] = "[B------:R-:W-:-:S05] BRA 0x10";
  if (!is_drawn(finder, MUTANT_WAIT_AFTER_BRANCH))
    return;
  cusass_kernel *mutant = cusass_kernel_copy(finder->kernel);
  cusass_statement branch = {0};
  if (!mutant || cusass_assemble(mutant->set, text, strlen(text), NULL, &branch.word, NULL))
    abort();
  set_control(mutant, victim, control);
  need_memory(cusass_kernel_insert(mutant, victim, &branch, 1));
  mutant->statements.items[victim].target = cusass_kernel_label_at(mutant, victim + 1);
  judge_mutant(finder, mutant, MUTANT_WAIT_AFTER_BRANCH, victim + 1);
  cusass_kernel_free(mutant);
}

/* The first instruction that must wait for the one at `index`, if it is simple and waits on
 * `barrier` alone, and nothing between the two waits or synchronises; or else 0. */
static size_t find_waiter(const struct site_finder *finder, size_t index, uint8_t barrier,
                          bool is_result, bool *is_set_again) {
  const struct decoded *first = &finder->decoded[index];
  for (size_t i = index + 1; barrier && i < finder->end; i++) {
    const struct decoded *second = &finder->decoded[i];
    cusass_control control = control_at(finder, i);
    if (is_result ? share_register(first, CUSASS_WRITE, second, CUSASS_READ, CUSASS_R)
                  : share_register(first, CUSASS_READ, second, CUSASS_WRITE, CUSASS_R))
      return is_simple(second) && control.wait_mask == 1U << CUSASS_BARRIER_NUMBER(barrier) ? i : 0;
    if (control.wait_mask || share_register(first, CUSASS_WRITE, second, CUSASS_WRITE, 0) ||
        is_one_of(second, " BAR MEMBAR ERRBAR BSYNC WARPSYNC DEPBAR "))
      break;
    *is_set_again |= control.write_barrier == barrier || control.read_barrier == barrier;
  }
  return 0;
}

static void try_barriers(struct site_finder *finder, size_t index) {
  const struct decoded *first = &finder->decoded[index];
  cusass_control setter = control_at(finder, index);
  bool is_load = is_one_of(first, " LDG LDS LDL LD LDC S2R MUFU ");
  bool is_set_again = false;
  if (!is_load && !is_one_of(first, " STG STS STL ST "))
    return;
  uint8_t barrier = is_load ? setter.write_barrier : setter.read_barrier;
  size_t victim = find_waiter(finder, index, barrier, is_load, &is_set_again);
  if (!victim)
    return;
  cusass_control waiter = control_at(finder, victim);
  waiter.wait_mask = 0;
  try_control(finder, is_load ? MUTANT_RESULT_WAIT : MUTANT_SOURCE_WAIT, victim, waiter, victim);
  try_branch_between(finder, victim, waiter);
  if (is_load && victim == index + 1)
    try_stall(finder, MUTANT_EARLY_WAIT, index, 1);
  if (is_load && !is_set_again) {
    setter.write_barrier = 0;
    try_control(finder, MUTANT_WRITE_BARRIER, index, setter, victim);
    setter.write_barrier = CUSASS_BARRIER((CUSASS_BARRIER_NUMBER(barrier) + 1) % 6);
    try_control(finder, MUTANT_OTHER_BARRIER, index, setter, victim);
  }
}

static void try_any_change(struct site_finder *finder, size_t index) {
  cusass_control control = control_at(finder, index);
  for (unsigned bit = 1; bit <= control.wait_mask; bit <<= 1) {
    cusass_control changed = control;
    changed.wait_mask &= (uint8_t)~bit;
    if (control.wait_mask & bit)
      try_control(finder, MUTANT_ANY_WAIT, index, changed, index);
  }
  if (control.stall > 1)
    try_stall(finder, MUTANT_ANY_STALL, index, control.stall - 1U);
}

void try_mutants(cusass_kernel *kernel, unsigned rarity, struct mutant_tally *tally) {
  struct site_finder finder = {kernel, allocate(kernel->statements.count, sizeof *finder.decoded),
                               tally, rarity, 0};
  cusass_graph graph = {0};
  need_memory(cusass_find_graph(kernel, &graph, NULL));
  for (size_t i = 0; i < kernel->statements.count; i++)
    decode_statement(kernel, i, &finder.decoded[i]);
  for (size_t b = 0; b < graph.blocks.count; b++) {
    const cusass_block *block = &graph.blocks.items[b];
    finder.end = block->first + block->count;
    for (size_t i = block->first; block->is_reachable && i < finder.end; i++) {
      try_any_change(&finder, i);
      if (finder.decoded[i].is_guarded)
        continue;
      try_neighbours(&finder, i);
      try_spread_stalls(&finder, i);
      try_barriers(&finder, i);
    }
  }
  cusass_graph_free(&graph);
  free(finder.decoded);
}
