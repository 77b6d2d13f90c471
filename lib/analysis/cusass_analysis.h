/* What a kernel does over time: its flow graph, its live registers, its hazards, and the control
 * fields that avoid them. docs/control-codes.md has the rules and the source of the figures.
 *
 * Each function takes time and memory in proportion to the kernel. None needs the kernel to be
 * laid out: targets are read from labels, and a statement's address is 16 times its index. */
#ifndef CUSASS_ANALYSIS_H
#define CUSASS_ANALYSIS_H

#include "cusass_kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The flow graph ------------------------------------------------------------------------- */

#define CUSASS_NO_BLOCK UINT32_MAX

typedef enum cusass_edge_kind {
  CUSASS_EDGE_NEXT,   /* to the next statement; after a call, once the callee has returned */
  CUSASS_EDGE_BRANCH, /* a branch that is taken, or an entry of its jump table */
  CUSASS_EDGE_CALL    /* to the first block of a callee in this kernel; returns have no edges */
} cusass_edge_kind;

typedef struct cusass_edge {
  uint32_t to;  /* a block */
  uint8_t kind; /* a cusass_edge_kind; nvdisasm -bbcfg draws the first two kinds */
  bool is_back; /* it closes a loop */
} cusass_edge;

/* Statements that run one after the other. As in nvdisasm, a block starts at each label and after
 * each branch, call, return and exit. */
typedef struct cusass_block {
  uint32_t first, count;           /* its statements */
  uint32_t first_edge, edge_count; /* the edges that leave it */
  uint32_t function;               /* the first block of the function that it lies in */
  uint32_t loop;       /* the head of the innermost loop that holds it, or CUSASS_NO_BLOCK */
  uint32_t loop_depth; /* how many loops hold it */
  bool is_reachable;   /* false for padding and dead code, which nvdisasm does not draw */
} cusass_block;

typedef struct cusass_graph {
  CUSASS_ARRAY(cusass_block) blocks; /* in the order of the code; they hold every statement */
  CUSASS_ARRAY(cusass_edge) edges;
} cusass_graph;

/* Fills `graph`, which is zeroed or holds an earlier graph. False if memory runs out. */
CUSASS_API CUSASS_MUST_CHECK bool cusass_find_graph(const cusass_kernel *kernel,
                                                    cusass_graph *graph, cusass_report *report);
CUSASS_API void cusass_graph_free(cusass_graph *graph);

/* ---- Live registers ------------------------------------------------------------------------- */

/* Bit n stands for register n. */
typedef struct cusass_registers {
  uint64_t r[4], ur[4];
  uint8_t p, up;
} cusass_registers;

/* `kind` is CUSASS_R, CUSASS_UR, CUSASS_P or CUSASS_UP. */
CUSASS_API bool cusass_registers_have(const cusass_registers *registers, cusass_kind kind,
                                      unsigned number);
CUSASS_API unsigned cusass_registers_count(const cusass_registers *registers, cusass_kind kind);

/* What one statement does to the registers. nvdisasm -plr marks the union of the four. */
typedef struct cusass_live {
  cusass_registers before, after; /* those whose values may still be read */
  cusass_registers read, written;
} cusass_live;

/* Zeroed, it is empty; free(items) releases it. */
typedef CUSASS_ARRAY(cusass_live) cusass_liveness;

/* Gives one item for each statement. Calls to the kernel's own functions are followed. Any other
 * call, like a word that does not decode, counts as using only the registers that it names. */
CUSASS_API CUSASS_MUST_CHECK bool
cusass_find_liveness(const cusass_kernel *kernel, cusass_liveness *liveness, cusass_report *report);

/* ---- Hazards -------------------------------------------------------------------------------- */

/* Adds a message for each finding, in the order of the code, and returns whether none is an error.
 * An error is a broken requirement of the hardware. A warning names code that could not be checked,
 * or that may be wrong. Each has the kernel's name and the address of the instruction that comes
 * too early, and its file and line if it came from a listing. No statement may still be
 * CUSASS_STATEMENT_AUTOMATIC. */
CUSASS_API bool cusass_check(const cusass_kernel *kernel, cusass_report *report);

/* Like cusass_check, but leaves out the findings that `original` has too. Two findings are
 * the same if their instructions, their register and their fault are. `original` may be NULL. */
CUSASS_API bool cusass_check_edit(const cusass_kernel *kernel, const cusass_kernel *original,
                                  cusass_report *report);

/* ---- Choosing control fields ---------------------------------------------------------------- */

/* Gives each CUSASS_STATEMENT_AUTOMATIC statement a stall, a yield bit, barriers and waits that are
 * safe along every path, and clears that flag. Other statements and the order stay as they are,
 * except that a NOP follows an automatic statement whose result takes longer than one stall can
 * last; so lay the kernel out afterwards. Where a written prefix makes safety impossible, it does
 * what it can, and cusass_check then names that prefix. False if memory runs out, or if the set has
 * no timing or a statement does not decode. With no automatic statement it returns at once. */
CUSASS_API CUSASS_MUST_CHECK bool cusass_assign_control(cusass_kernel *kernel,
                                                        cusass_report *report);
/* The same, and quicker than a check afterwards: it sets `*is_clean` if it is sure that
 * cusass_check would report nothing. Otherwise, call that. */
CUSASS_API CUSASS_MUST_CHECK bool cusass_assign_and_check(cusass_kernel *kernel, bool *is_clean,
                                                          cusass_report *report);

/* ---- Single instructions -------------------------------------------------------------------- */

enum {
  CUSASS_NEEDS_WRITE_BARRIER = 1, /* its results come after a time that varies */
  CUSASS_NEEDS_READ_BARRIER = 2   /* it reads some of its sources after a time that varies */
};

/* Which of those hold for the instruction, or -1 if it does not decode or the set has no timing. */
CUSASS_API int cusass_needs_barrier(const cusass_set *set, cusass_word word);

/* The sum of the stalls from one instruction up to a later one, in cycles. */
typedef struct cusass_latency {
  unsigned needed; /* less is certainly too little: the checker's bound */
  unsigned enough; /* this much is certainly enough: the assigner's bound */
  bool waits;      /* `second` must also wait on a barrier that `first` sets */
} cusass_latency;

/* What the registers that the two share demand; all zero if they share none. False if either does
 * not decode or the set has no timing. */
CUSASS_API bool cusass_pair_latency(const cusass_set *set, cusass_word first, cusass_word second,
                                    cusass_latency *latency);

#ifdef __cplusplus
}
#endif
#endif
