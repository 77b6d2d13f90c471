/* What the checker found, and how it is told. */
#ifndef LIB_ANALYSIS_FINDINGS_H
#define LIB_ANALYSIS_FINDINGS_H

#include "flow.h"

enum finding_kind {
  FINDING_SHORT_STALL,  /* `other` is `have` cycles before, and `want` are needed */
  FINDING_MISSING_WAIT, /* on barrier `want`, for `other` */
  FINDING_NO_BARRIER,   /* `other` sets none */
  FINDING_BUSY_GROUP,   /* `other` is a warpgroup's product */
  FINDING_EARLY_WAIT,   /* on barrier `want`, which `other` has only just set */
  FINDING_EARLY_COUNT,  /* a counting wait stalls `have` cycles, and `want` are needed */
  FINDING_MISALIGNED,   /* the run must start at a multiple of `want` */
  FINDING_RUNS_OFF,
  FINDING_UNASSIGNED,

  FINDING_STALE_REUSE,   /* `other` wrote the register */
  FINDING_UNUSUAL_STALL, /* `have`, where compilers give at least `want` */
  FINDING_UNUSUAL_GAP,   /* likewise, since `other` */
  FINDING_RAW_WORD,
  FINDING_UNKNOWN_TIMING,
  FINDING_UNKNOWN_JUMP,
  FINDING_PENDING_AT_EXIT /* `other` may still write when control goes out of sight */
};

struct finding {
  uint32_t step, other;
  uint16_t number; /* of the register */
  uint8_t kind;
  uint8_t dependence; /* a cusass_dependence */
  uint8_t have, want;
};

typedef ARRAY(struct finding) finding_list;

static inline bool finding_is_error(enum finding_kind kind) {
  static const unsigned warnings = 1U << FINDING_STALE_REUSE | 1U << FINDING_UNUSUAL_STALL |
                                   1U << FINDING_UNUSUAL_GAP | 1U << FINDING_RAW_WORD |
                                   1U << FINDING_UNKNOWN_TIMING | 1U << FINDING_UNKNOWN_JUMP |
                                   1U << FINDING_PENDING_AT_EXIT;
  return !(warnings >> kind & 1);
}

/* Adds the kernel's findings in the order of the code. False when memory runs out. */
bool find_hazards(const cusass_kernel *kernel, finding_list *findings);
bool find_flow_hazards(struct flow *flow, finding_list *findings);
/* Adds those that show in a statement and its neighbour. False when memory runs out. */
bool find_local_faults(const struct flow *flow, finding_list *findings);

#endif
