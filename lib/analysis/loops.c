/* Finds the loops of a flow graph, inner ones first, by Tarjan's method: each finished loop is
 * merged into its head, so that no edge is looked at twice. */
#include "flow.h"

#include <stdlib.h>

struct loop_finder {
  struct flow *flow;
  uint32_t *merged; /* the block that each one has been merged into, or itself */
  uint32_t *outer;  /* for a head: the head of the loop around its own, or CUSASS_NO_BLOCK */
  uint32_t *stack;
  size_t depth;
};

static uint32_t outermost_head(struct loop_finder *finder, uint32_t block) {
  while (finder->merged[block] != block)
    block = finder->merged[block] = finder->merged[finder->merged[block]];
  return block;
}

/* Whether the search came to `block` by way of `head`. */
static bool lies_below(const struct flow *flow, uint32_t block, uint32_t head) {
  return flow->links[block].entered >= flow->links[head].entered &&
         flow->links[block].rank >= flow->links[head].rank;
}

/* An edge that enters the loop elsewhere than at its head is left out. */
static void take_predecessors(struct loop_finder *finder, uint32_t block, uint32_t head) {
  cusass_block *blocks = finder->flow->graph.blocks.items;
  EACH_PREDECESSOR(each, finder->flow, block) {
    if (each->kind == CUSASS_EDGE_CALL || !lies_below(finder->flow, each->from, head))
      continue;
    uint32_t member = outermost_head(finder, each->from);
    blocks[head].loop = head;
    if (member == head)
      continue;
    if (blocks[member].loop == member)
      finder->outer[member] = head;
    else
      blocks[member].loop = head;
    finder->merged[member] = head;
    finder->stack[finder->depth++] = member;
  }
}

bool flow_find_loops(struct flow *flow) {
  cusass_block *blocks = flow->graph.blocks.items;
  uint32_t count = (uint32_t)flow->graph.blocks.count;
  uint32_t *memory = calloc(2 * (size_t)count + 1, sizeof *memory);
  if (!memory)
    return false;
  struct loop_finder finder = {flow, memory, memory + count, flow->queue, 0};
  for (uint32_t i = 0; i < count; i++) {
    finder.merged[i] = i;
    finder.outer[i] = CUSASS_NO_BLOCK;
  }
  for (uint32_t rank = count; rank-- > 0;) {
    uint32_t head = flow->by_rank[rank];
    take_predecessors(&finder, head, head);
    while (finder.depth)
      take_predecessors(&finder, finder.stack[--finder.depth], head);
  }
  for (uint32_t rank = 0; rank < count; rank++) {
    uint32_t index = flow->by_rank[rank];
    bool is_head = blocks[index].loop == index;
    uint32_t around = is_head ? finder.outer[index] : blocks[index].loop;
    blocks[index].loop_depth =
        (around == CUSASS_NO_BLOCK ? 0 : blocks[around].loop_depth) + is_head;
  }
  free(memory);
  return true;
}
