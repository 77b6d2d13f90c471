/* Runs an analysis over a flow graph until nothing changes. A block runs again only when its state
 * has grown, and states are bounded by the registers, so the time is linear in the kernel. */
#include "flow.h"

#include <stdlib.h>

void flow_enqueue(struct flow *flow, uint32_t block, bool backward) {
  struct block_links *links = &flow->links[block];
  if (links->is_queued)
    return;
  links->is_queued = true;
  uint32_t key = backward ? ~links->rank : links->rank;
  size_t at = flow->queued++;
  for (; at && flow->queue[(at - 1) / 2] > key; at = (at - 1) / 2)
    flow->queue[at] = flow->queue[(at - 1) / 2];
  flow->queue[at] = key;
}

uint32_t flow_dequeue(struct flow *flow, bool backward) {
  if (!flow->queued)
    return CUSASS_NO_BLOCK;
  uint32_t *heap = flow->queue;
  uint32_t block = flow->by_rank[backward ? ~heap[0] : heap[0]];
  uint32_t key = heap[--flow->queued];
  size_t at = 0;
  for (size_t child = 1; child < flow->queued; at = child, child = 2 * at + 1) {
    child += child + 1 < flow->queued && heap[child + 1] < heap[child];
    if (heap[child] > key)
      break;
    heap[at] = heap[child];
  }
  heap[at] = key;
  flow->links[block].is_queued = false;
  return block;
}

struct solver {
  struct flow *flow;
  const struct forward_analysis *analysis;
  void *self;
  bool *is_reached; /* for each place */
};

static bool arrive(struct solver *solver, uint32_t place, enum arrival how) {
  bool is_new = !solver->is_reached[place];
  solver->is_reached[place] = true;
  return solver->analysis->merge(solver->self, place, how) || is_new;
}

/* Dead code has no effect on code that runs. */
static void go_on_to(struct solver *solver, const cusass_block *from, uint32_t to,
                     enum arrival how) {
  if (from->is_reachable == solver->flow->graph.blocks.items[to].is_reachable &&
      arrive(solver, to, how))
    flow_enqueue(solver->flow, to, false);
}

static void solve_block(struct solver *solver, uint32_t index) {
  struct flow *flow = solver->flow;
  const cusass_block *block = &flow->graph.blocks.items[index];
  const struct step *last = last_step(flow, block);
  uint32_t returns = (uint32_t)flow->graph.blocks.count;
  uint32_t callee = flow->links[index].callee;
  solver->analysis->run(solver->self, index);
  EACH_EDGE(edge, flow, block)
    if (edge->kind != CUSASS_EDGE_NEXT || callee == CUSASS_NO_BLOCK || last->falls_through)
      go_on_to(solver, block, edge->to, edge->kind == CUSASS_EDGE_CALL ? BY_CALL : BY_EDGE);
  if (callee != CUSASS_NO_BLOCK && solver->is_reached[returns + callee] && index + 1 < returns) {
    solver->analysis->resume(solver->self, returns + callee);
    go_on_to(solver, block, index + 1, BY_EDGE);
  }
  if (last->flow == CUSASS_FLOW_RETURN && flow->has_calls && block->is_reachable &&
      arrive(solver, returns + block->function, BY_RETURN)) {
    EACH_PREDECESSOR(each, flow, block->function)
      if (each->kind == CUSASS_EDGE_CALL && solver->is_reached[each->from])
        flow_enqueue(flow, each->from, false);
  }
}

bool flow_solve(struct flow *flow, const struct forward_analysis *analysis, void *self,
                bool with_dead_code) {
  struct solver solver = {flow, analysis, self, calloc(flow_place_count(flow) + 1, sizeof(bool))};
  if (!solver.is_reached)
    return false;
  /* Whatever the first block does not lead to starts with nothing known. */
  for (uint32_t root = 0; root < flow->graph.blocks.count; root++) {
    if (solver.is_reached[root] || !(with_dead_code || flow->graph.blocks.items[root].is_reachable))
      continue;
    solver.is_reached[root] = true;
    for (uint32_t block = root; block != CUSASS_NO_BLOCK; block = flow_dequeue(flow, false))
      solve_block(&solver, block);
  }
  free(solver.is_reached);
  return true;
}
