/* Which registers hold values that may still be read.
 *
 * A function may be called from many places. So that what is live at one does not leak into the
 * others, a call uses two summaries of its callee, which are solved for first. */
#include "flow.h"

#include "lib/base/report.h"

#include <stdlib.h>
#include <string.h>

enum live_pass {
  LIVE_USED,   /* nothing is live at a return: gives what a function may read */
  LIVE_PASSED, /* all is live there: gives what it may leave unwritten, or read */
  LIVE_FINAL,  /* what is live after any of its calls */
  LIVE_PASSES
};

struct live_solver {
  struct flow flow;
  /* For each block, what is live at its start in each pass. */
  struct register_set *starts[LIVE_PASSES];
  struct register_set *returns; /* for each function's first block, in the final pass */
  bool has_stack_pointer;
};

enum { STACK_POINTER = 1, PROLOGUE_STEPS = 4 };

/* Compiled code reserves R1 to its end. A kernel shows that by loading it from a constant first. */
static bool has_stack_pointer(const struct flow *flow) {
  for (size_t i = 0; i < flow->steps.list.count && i < PROLOGUE_STEPS; i++) {
    const struct step *step = &flow->steps.list.items[i];
    EACH_RUN(run, &flow->steps, step)
      if (run->is_write && run->first == STACK_POINTER && run->count == 1 &&
          cusass_form_facts(step->form)->constant_operand >= 0)
        return true;
  }
  return !flow->kernel->is_entry;
}

static bool register_set_join(struct register_set *set, const struct register_set *other) {
  uint64_t gained = 0;
  for (size_t i = 0; i < REGISTER_WORDS; i++) {
    gained |= other->words[i] & ~set->words[i];
    set->words[i] |= other->words[i];
  }
  return gained;
}

/* A guarded write may leave the old value in place. */
static void step_backward(const struct steps *steps, const struct step *step,
                          struct register_set *live) {
  for (const struct register_run *run = steps->runs.items + step->first_run + step->run_count;
       run-- > steps->runs.items + step->first_run;) {
    if (!run->is_write)
      register_set_add(live, run->first, run->count);
    else if (step->guard == NO_GUARD)
      register_set_remove(live, run->first, run->count);
  }
}

static struct register_set live_at_end(const struct live_solver *solver, enum live_pass pass,
                                       uint32_t index) {
  const struct flow *flow = &solver->flow;
  const cusass_block *block = &flow->graph.blocks.items[index];
  const struct step *last = last_step(flow, block);
  uint32_t callee = flow->links[index].callee;
  struct register_set live = {{0}};
  EACH_EDGE(edge, flow, block)
    if (edge->kind != CUSASS_EDGE_CALL)
      register_set_join(&live, &solver->starts[pass][edge->to]);
  if (callee != CUSASS_NO_BLOCK) {
    for (size_t i = 0; i < REGISTER_WORDS && !last->falls_through; i++)
      live.words[i] &= solver->starts[LIVE_PASSED][callee].words[i];
    register_set_join(&live, &solver->starts[LIVE_USED][callee]);
  }
  if (solver->has_stack_pointer && block->is_reachable)
    register_set_add(&live, STACK_POINTER, 1);
  if (last->flow == CUSASS_FLOW_RETURN && pass == LIVE_PASSED)
    memset(&live, UINT8_MAX, sizeof live);
  else if (last->flow == CUSASS_FLOW_RETURN && pass == LIVE_FINAL && flow->has_calls)
    register_set_join(&live, &solver->returns[block->function]);
  return live;
}

/* Passes what is live after a call on to the callee's returns. */
static void inform_callee(struct live_solver *solver, uint32_t call) {
  struct flow *flow = &solver->flow;
  const cusass_block *blocks = flow->graph.blocks.items;
  uint32_t callee = flow->links[call].callee;
  if (callee == CUSASS_NO_BLOCK || call + 1 == flow->graph.blocks.count ||
      !register_set_join(&solver->returns[callee], &solver->starts[LIVE_FINAL][call + 1]))
    return;
  for (uint32_t i = callee; i < flow->graph.blocks.count && blocks[i].function == callee; i++)
    if (last_step(flow, &blocks[i])->flow == CUSASS_FLOW_RETURN)
      flow_enqueue(flow, i, true);
}

static void solve_liveness(struct live_solver *solver, enum live_pass pass) {
  struct flow *flow = &solver->flow;
  for (uint32_t rank = (uint32_t)flow->graph.blocks.count; rank-- > 0;)
    flow_enqueue(flow, flow->by_rank[rank], true);
  for (uint32_t index; (index = flow_dequeue(flow, true)) != CUSASS_NO_BLOCK;) {
    const cusass_block *block = &flow->graph.blocks.items[index];
    struct register_set live = live_at_end(solver, pass, index);
    for (uint32_t i = block->first + block->count; i-- > block->first;)
      step_backward(&flow->steps, &flow->steps.list.items[i], &live);
    if (pass == LIVE_FINAL)
      inform_callee(solver, index);
    if (register_set_join(&solver->starts[pass][index], &live))
      EACH_PREDECESSOR(each, flow, index)
        flow_enqueue(flow, each->from, true);
  }
}

static cusass_registers public_registers(const struct register_set *set) {
  uint64_t predicates = set->words[FIRST_P / 64];
  cusass_registers out = {.p = (uint8_t)predicates,
                          .up = (uint8_t)(predicates >> (FIRST_UP - FIRST_P))};
  memcpy(out.r, set->words, sizeof out.r);
  memcpy(out.ur, set->words + FIRST_UR / 64, sizeof out.ur);
  return out;
}

static void list_liveness(const struct live_solver *solver, cusass_live *out) {
  const struct flow *flow = &solver->flow;
  for (uint32_t index = 0; index < flow->graph.blocks.count; index++) {
    const cusass_block *block = &flow->graph.blocks.items[index];
    struct register_set live = live_at_end(solver, LIVE_FINAL, index);
    for (uint32_t i = block->first + block->count; i-- > block->first;) {
      const struct step *step = &flow->steps.list.items[i];
      struct register_set touched[2] = {{{0}}, {{0}}};
      EACH_RUN(run, &flow->steps, step)
        register_set_add(&touched[run->is_write], run->first, run->count);
      out[i].read = public_registers(&touched[false]);
      out[i].written = public_registers(&touched[true]);
      out[i].after = public_registers(&live);
      step_backward(&flow->steps, step, &live);
      out[i].before = public_registers(&live);
    }
  }
}

bool cusass_find_liveness(const cusass_kernel *kernel, cusass_liveness *liveness,
                          cusass_report *report) {
  struct live_solver solver = {0};
  struct register_set *sets = NULL;
  if (flow_read(&solver.flow, kernel) && RESERVE(*liveness, kernel->statements.count)) {
    size_t count = solver.flow.graph.blocks.count;
    sets = calloc(count * (solver.flow.has_calls ? LIVE_PASSES + 1 : 1) + 1, sizeof *sets);
    solver.starts[LIVE_FINAL] = sets;
    if (sets && solver.flow.has_calls) {
      solver.starts[LIVE_USED] = sets + count;
      solver.starts[LIVE_PASSED] = sets + 2 * count;
      solver.returns = sets + 3 * count;
    }
  }
  if (sets) {
    solver.has_stack_pointer = has_stack_pointer(&solver.flow);
    if (solver.flow.has_calls) {
      solve_liveness(&solver, LIVE_PASSED);
      solve_liveness(&solver, LIVE_USED);
    }
    solve_liveness(&solver, LIVE_FINAL);
    list_liveness(&solver, liveness->items);
    liveness->count = kernel->statements.count;
  }
  bool found = sets != NULL;
  free(sets);
  flow_free(&solver.flow);
  return found || report_no_memory(report);
}

bool cusass_registers_have(const cusass_registers *registers, cusass_kind kind, unsigned number) {
  if (kind == CUSASS_R || kind == CUSASS_UR)
    return number < CUSASS_RZ &&
           (kind == CUSASS_R ? registers->r : registers->ur)[number / 64] >> number % 64 & 1;
  return (kind == CUSASS_P || kind == CUSASS_UP) && number < CUSASS_PT &&
         (kind == CUSASS_P ? registers->p : registers->up) >> number & 1;
}

static unsigned count_ones(uint64_t bits) {
  bits -= bits >> 1 & 0x5555555555555555U;
  bits = (bits & 0x3333333333333333U) + (bits >> 2 & 0x3333333333333333U);
  return (unsigned)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56);
}

unsigned cusass_registers_count(const cusass_registers *registers, cusass_kind kind) {
  if (kind != CUSASS_R && kind != CUSASS_UR)
    return count_ones(kind == CUSASS_P ? registers->p : kind == CUSASS_UP ? registers->up : 0);
  unsigned count = 0;
  for (size_t i = 0; i < COUNT_OF(registers->r); i++)
    count += count_ones(kind == CUSASS_R ? registers->r[i] : registers->ur[i]);
  return count;
}
