/* Finds a kernel's blocks, the edges between them, and the order in which to visit them. */
#include "flow.h"

#include "lib/base/report.h"

#include <stdlib.h>

/* What a statement starts. */
enum { STARTS_BLOCK = 1, STARTS_FUNCTION = 2, STARTS_ROOT = 4, HAS_LABEL = 8 };

struct block_finder {
  struct flow *flow;
  uint32_t *marks; /* for each statement: first what it starts, then its block */
  size_t count;
};

/* The statement that a direct branch or call goes to, or CUSASS_UNPLACED. */
static uint32_t direct_target(const struct flow *flow, size_t index) {
  const cusass_kernel *kernel = flow->kernel;
  const cusass_statement *statement = &kernel->statements.items[index];
  const cusass_form *form = flow->steps.list.items[index].form;
  const cusass_facts *facts = cusass_form_facts(form);
  uint64_t address = 0;
  if (facts->target != CUSASS_TARGET_JUMP || facts->is_indirect)
    return CUSASS_UNPLACED;
  if (statement->target)
    return kernel->labels.items[statement->target].index;
  CUSASS_EACH_ANNOTATION(each, kernel, statement)
    if (each->kind == CUSASS_ANNOTATION_RELOCATION && !each->type)
      return CUSASS_UNPLACED;
  if (facts->is_absolute ||
      !cusass_get_target(form, statement->word, index * CUSASS_WORD_BYTES, &address) ||
      address % CUSASS_WORD_BYTES || address / CUSASS_WORD_BYTES > kernel->statements.count)
    return CUSASS_UNPLACED;
  return (uint32_t)(address / CUSASS_WORD_BYTES);
}

/* Compilers leave some loops by a guarded call that never returns, in front of the branch that
 * closes the loop. It has no return address, and its target is no function. */
static bool call_is_jump(const struct block_finder *finder, size_t index, uint32_t target) {
  const struct step *step = &finder->flow->steps.list.items[index];
  return step->falls_through && !(finder->marks[target] & STARTS_ROOT) &&
         index + 1 < finder->count && !(finder->marks[index + 1] & HAS_LABEL) &&
         step[1].flow == CUSASS_FLOW_BRANCH && !step[1].falls_through;
}

static void mark_labels(struct block_finder *finder) {
  const cusass_kernel *kernel = finder->flow->kernel;
  finder->marks[0] = STARTS_BLOCK | STARTS_FUNCTION | STARTS_ROOT;
  for (size_t i = 1; i < kernel->labels.count; i++) {
    const cusass_label_place *label = &kernel->labels.items[i];
    /* Control does not arrive at the label with which an instruction names its own address. */
    if (label->index < finder->count && label->anchor != CUSASS_ANCHOR_NEXT)
      finder->marks[label->index] |=
          STARTS_BLOCK | HAS_LABEL | (label->is_function ? STARTS_FUNCTION | STARTS_ROOT : 0);
  }
  for (size_t i = 0; i < kernel->pointers.count; i++) {
    uint32_t index = kernel->labels.items[kernel->pointers.items[i].label].index;
    if (kernel->pointers.items[i].size == sizeof(uint64_t) && index < finder->count)
      finder->marks[index] |= STARTS_FUNCTION | STARTS_ROOT;
  }
}

static void mark_branches(struct block_finder *finder) {
  for (size_t i = 0; i < finder->count; i++) {
    struct step *step = &finder->flow->steps.list.items[i];
    if (!step_ends_block(step))
      continue;
    finder->marks[i + 1] |= STARTS_BLOCK;
    /* A cubin names each branch that has a table, so nvdisasm gives it a label and a block. */
    CUSASS_EACH_ANNOTATION(each, finder->flow->kernel, &finder->flow->kernel->statements.items[i])
      finder->marks[i] |= each->kind == CUSASS_ANNOTATION_JUMP ? STARTS_BLOCK : 0;
    uint32_t target = direct_target(finder->flow, i);
    if (target >= finder->count)
      continue;
    if (step->flow == CUSASS_FLOW_CALL && call_is_jump(finder, i, target))
      step->flow = CUSASS_FLOW_BRANCH;
    finder->marks[target] |= STARTS_BLOCK | (step->flow == CUSASS_FLOW_CALL ? STARTS_FUNCTION : 0);
  }
}

/* Until the search, `is_reachable` marks the blocks that can be entered from outside. */
static bool make_blocks(struct block_finder *finder) {
  cusass_graph *graph = &finder->flow->graph;
  uint32_t function = 0;
  for (size_t i = 0; i < finder->count; i++) {
    uint32_t mark = finder->marks[i];
    if (mark & STARTS_FUNCTION)
      function = (uint32_t)graph->blocks.count;
    if (mark & STARTS_BLOCK &&
        !APPEND(graph->blocks, (cusass_block){.first = (uint32_t)i,
                                              .function = function,
                                              .loop = CUSASS_NO_BLOCK,
                                              .is_reachable = mark & STARTS_ROOT}))
      return false;
    finder->marks[i] = (uint32_t)graph->blocks.count - 1;
    graph->blocks.items[finder->marks[i]].count++;
  }
  return true;
}

/* A jump table may name a block many times; `entered` remembers the latest block that did. */
static bool add_edge(struct block_finder *finder, uint32_t from, uint32_t statement,
                     cusass_edge_kind kind) {
  struct flow *flow = finder->flow;
  if (statement >= finder->count) {
    flow->links[from].leaves_sight |= statement != finder->count;
    flow->links[from].runs_off |= statement == finder->count;
    return true;
  }
  uint32_t to = finder->marks[statement];
  if (kind == CUSASS_EDGE_BRANCH) {
    if (flow->links[to].entered == from + 1)
      return true;
    flow->links[to].entered = from + 1;
  } else if (kind == CUSASS_EDGE_CALL) {
    flow->links[from].callee = to;
    flow->has_calls = true;
  }
  flow->graph.blocks.items[from].edge_count++;
  flow->links[to].first_predecessor++;
  return APPEND(flow->graph.edges, (cusass_edge){to, (uint8_t)kind, false});
}

static bool add_edges(struct block_finder *finder, uint32_t from) {
  struct flow *flow = finder->flow;
  const cusass_kernel *kernel = flow->kernel;
  cusass_block *block = &flow->graph.blocks.items[from];
  uint32_t last = block->first + block->count - 1;
  const struct step *step = last_step(flow, block);
  bool added = true;
  block->first_edge = (uint32_t)flow->graph.edges.count;
  flow->links[from].callee = CUSASS_NO_BLOCK;
  if (step->flow == CUSASS_FLOW_CALL) {
    added = add_edge(finder, from, direct_target(flow, last), CUSASS_EDGE_CALL);
  } else if (step->flow == CUSASS_FLOW_BRANCH) {
    bool has_table = false;
    CUSASS_EACH_ANNOTATION(each, kernel, &kernel->statements.items[last]) {
      if (each->kind != CUSASS_ANNOTATION_JUMP)
        continue;
      has_table = true;
      added &= add_edge(finder, from, kernel->labels.items[each->label].index, CUSASS_EDGE_BRANCH);
    }
    if (!has_table)
      added = add_edge(finder, from, direct_target(flow, last), CUSASS_EDGE_BRANCH);
    flow->has_unknown_jump |= flow->links[from].leaves_sight;
  }
  if (step->falls_through || step->flow == CUSASS_FLOW_CALL)
    added &= add_edge(finder, from, last + 1, CUSASS_EDGE_NEXT);
  return added;
}

/* On entry, each `first_predecessor` is the block's count of them. */
static void list_predecessors(struct flow *flow) {
  uint32_t block_count = (uint32_t)flow->graph.blocks.count;
  for (uint32_t i = 0; i < block_count; i++) {
    flow->links[i + 1].first_predecessor += flow->links[i].first_predecessor;
    flow->links[i].entered = 0;
  }
  for (uint32_t from = block_count; from-- > 0;)
    EACH_EDGE(edge, flow, &flow->graph.blocks.items[from])
      flow->predecessors[--flow->links[edge->to].first_predecessor] =
          (struct predecessor){from, edge->kind};
}

struct block_search {
  uint32_t *roots, root_count; /* blocks to start from; callees join as they are found */
  uint32_t entered, rank;
};

/* While a block is on the stack, it is queued and its rank counts the edges that it has tried. */
static void search_from(struct flow *flow, struct block_search *search, uint32_t root,
                        bool is_reachable) {
  uint32_t *stack = flow->queue;
  size_t depth = 0;
  for (uint32_t next = root; next != CUSASS_NO_BLOCK || depth;) {
    if (next != CUSASS_NO_BLOCK && !flow->links[next].entered) {
      flow->links[next].entered = ++search->entered;
      flow->links[next].is_queued = true;
      flow->graph.blocks.items[next].is_reachable = is_reachable;
      stack[depth++] = next;
    }
    next = CUSASS_NO_BLOCK;
    if (!depth)
      break;
    const cusass_block *block = &flow->graph.blocks.items[stack[depth - 1]];
    struct block_links *links = &flow->links[stack[depth - 1]];
    if (links->rank == block->edge_count) {
      links->is_queued = false;
      links->rank = --search->rank;
      flow->by_rank[links->rank] = stack[--depth];
      continue;
    }
    cusass_edge *edge = &flow->graph.edges.items[block->first_edge + links->rank++];
    if (edge->kind != CUSASS_EDGE_CALL) {
      edge->is_back = flow->links[edge->to].is_queued;
      next = edge->to;
    } else if (is_reachable && !flow->graph.blocks.items[edge->to].is_reachable) {
      flow->graph.blocks.items[edge->to].is_reachable = true;
      search->roots[search->root_count++] = edge->to;
    }
  }
}

/* After a jump whose targets are not known, any block may run. */
static void rank_blocks(struct block_finder *finder) {
  struct flow *flow = finder->flow;
  uint32_t block_count = (uint32_t)flow->graph.blocks.count;
  struct block_search search = {.roots = finder->marks, .rank = block_count};
  for (uint32_t i = 0; i < block_count; i++)
    if (flow->graph.blocks.items[i].is_reachable)
      search.roots[search.root_count++] = i;
  for (uint32_t i = 0; i < search.root_count; i++)
    search_from(flow, &search, search.roots[i], true);
  for (uint32_t i = 0; i < block_count; i++)
    search_from(flow, &search, i, flow->has_unknown_jump);
}

static bool find_blocks(struct block_finder *finder) {
  struct flow *flow = finder->flow;
  mark_labels(finder);
  mark_branches(finder);
  if (!make_blocks(finder))
    return false;
  size_t block_count = flow->graph.blocks.count;
  flow->links = calloc(block_count + 1, sizeof *flow->links);
  flow->by_rank = malloc((2 * block_count + 1) * sizeof *flow->by_rank);
  if (!flow->links || !flow->by_rank || !RESERVE(flow->graph.edges, 2 * block_count + 1))
    return false;
  flow->queue = flow->by_rank + block_count;
  for (uint32_t i = 0; i < block_count; i++)
    if (!add_edges(finder, i))
      return false;
  flow->predecessors = calloc(flow->graph.edges.count + 1, sizeof *flow->predecessors);
  if (!flow->predecessors)
    return false;
  list_predecessors(flow);
  rank_blocks(finder);
  return true;
}

static bool read_flow(struct flow *flow, const cusass_kernel *kernel, bool only_flow) {
  *flow = (struct flow){.kernel = kernel};
  struct block_finder finder = {.flow = flow, .count = kernel->statements.count};
  finder.marks = calloc(finder.count + 1, sizeof *finder.marks);
  bool found = finder.marks && steps_read(&flow->steps, kernel, only_flow) && find_blocks(&finder);
  free(finder.marks);
  return found;
}

bool flow_read(struct flow *flow, const cusass_kernel *kernel) {
  return read_flow(flow, kernel, false);
}

void flow_free(struct flow *flow) {
  steps_free(&flow->steps);
  cusass_graph_free(&flow->graph);
  free(flow->links);
  free(flow->predecessors);
  free(flow->by_rank);
}

bool cusass_find_graph(const cusass_kernel *kernel, cusass_graph *graph, cusass_report *report) {
  struct flow flow;
  bool found = read_flow(&flow, kernel, true) && flow_find_loops(&flow);
  if (found) {
    cusass_graph earlier = *graph;
    *graph = flow.graph;
    flow.graph = earlier;
  }
  flow_free(&flow);
  return found || report_no_memory(report);
}

void cusass_graph_free(cusass_graph *graph) {
  free(graph->blocks.items);
  free(graph->edges.items);
  *graph = (cusass_graph){{NULL, 0, 0}, {NULL, 0, 0}};
}
