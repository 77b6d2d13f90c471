/* The flow graph with what the analyses need besides: predecessors, an order, and a worklist. */
#ifndef LIB_ANALYSIS_FLOW_H
#define LIB_ANALYSIS_FLOW_H

#include "cusass_analysis.h"
#include "steps.h"

struct predecessor {
  uint32_t from;
  uint8_t kind; /* a cusass_edge_kind */
};

struct block_links {
  uint32_t first_predecessor; /* they end where the next block's start */
  uint32_t callee;            /* the block that its last statement calls, or CUSASS_NO_BLOCK */
  /* In a depth-first search of its function: when it was entered, and its place in reverse
   * postorder. Callees rank before their first caller. */
  uint32_t entered, rank;
  bool leaves_sight; /* its last statement goes to code that is not known */
  bool runs_off;     /* it can go on past the last statement of the kernel */
  bool is_queued;
};

struct flow {
  const cusass_kernel *kernel;
  struct steps steps;
  cusass_graph graph;        /* without its loops, until flow_find_loops */
  struct block_links *links; /* one for each block, and one more */
  struct predecessor *predecessors;
  uint32_t *by_rank;
  uint32_t *queue; /* a heap of ranks, or of their complements when going backward */
  size_t queued;
  bool has_unknown_jump;
  bool has_calls; /* to its own functions */
};

/* These are false when memory runs out. Call flow_free either way. */
bool flow_read(struct flow *flow, const cusass_kernel *kernel);
bool flow_find_loops(struct flow *flow);
void flow_free(struct flow *flow);

static inline struct step *last_step(const struct flow *flow, const cusass_block *block) {
  return &flow->steps.list.items[block->first + block->count - 1];
}

#define EACH_EDGE(edge, flow, block)                                                               \
  for (cusass_edge * (edge) = (flow)->graph.edges.items + (block)->first_edge,                     \
                     *const edge##_end = (edge) + (block)->edge_count;                             \
       (edge) < edge##_end; (edge)++)

#define EACH_PREDECESSOR(each, flow, index)                                                        \
  for (const struct predecessor *(each) =                                                          \
           (flow)->predecessors + (flow)->links[index].first_predecessor;                          \
       (each) < (flow)->predecessors + (flow)->links[(index) + 1].first_predecessor; (each)++)

/* The worklist gives the block of the lowest rank first, or going backward that of the highest. */
void flow_enqueue(struct flow *flow, uint32_t block, bool backward);
uint32_t flow_dequeue(struct flow *flow, bool backward); /* or CUSASS_NO_BLOCK */

enum arrival { BY_EDGE, BY_CALL, BY_RETURN };

/* A forward analysis has one current state, and a stored one for each place. The places are the
 * blocks' starts and, after those, the return of the function that starts at each block. */
struct forward_analysis {
  /* Makes the block's stored state the current one, and runs the block. */
  void (*run)(void *self, uint32_t block);
  /* Adds the current state to a stored one, and tells whether that grew. */
  bool (*merge)(void *self, uint32_t place, enum arrival how);
  /* Turns the state at a call into the one after it, given where the callee's return is stored. */
  void (*resume)(void *self, uint32_t place);
};

static inline size_t flow_place_count(const struct flow *flow) {
  return flow->graph.blocks.count * (flow->has_calls ? 2 : 1);
}

/* Runs blocks until no state grows. False when memory runs out. */
bool flow_solve(struct flow *flow, const struct forward_analysis *analysis, void *self,
                bool with_dead_code);

#endif
