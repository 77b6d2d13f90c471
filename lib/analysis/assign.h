/* The three steps that fill in the control fields of automatic steps, in their order. Each is false
 * when memory runs out. */
#ifndef LIB_ANALYSIS_ASSIGN_H
#define LIB_ANALYSIS_ASSIGN_H

#include "flow.h"

/* `copy_barriers` gets those that count groups of copies, which only a fence waits on. */
bool choose_barriers(struct flow *flow, uint8_t *copy_barriers);
bool place_waits(struct flow *flow, uint8_t copy_barriers);
bool choose_stalls(struct flow *flow);

/* Where nothing is known of a step's registers, it gets every precaution. */
static inline bool step_has_habit(const struct step *step, unsigned habit) {
  return step_is(step, habit) || step->hides_accesses;
}

/* So does a jump to code that is out of sight. */
static inline bool block_step_has_habit(const struct flow *flow, uint32_t block, uint32_t index,
                                        unsigned habit) {
  const cusass_block *own = &flow->graph.blocks.items[block];
  return step_has_habit(&flow->steps.list.items[index], habit) ||
         (index + 1 == own->first + own->count && flow->links[block].leaves_sight);
}

#endif
