/* The findings that need no knowledge of paths: they show in one statement, or in straight code. */
#include "findings.h"

/* The reuse cache holds a register for each operand position and each bank, which is its parity. */
enum { REUSE_POSITIONS = 4, REUSE_BANKS = 2, REUSE_FLAG_INDEX = 4 };

struct cached_operand {
  uint16_t number;
  uint32_t writer; /* 1 + the step that has written it since, or 0 */
};

struct fault_finder {
  const struct flow *flow;
  finding_list *findings;
  struct cached_operand cache[REUSE_POSITIONS][REUSE_BANKS];
  unsigned cached; /* a bit for each item of `cache` that holds a register */
  bool failed;
};

static void note_fault(struct fault_finder *finder, struct finding finding) {
  finder->failed |= !APPEND(*finder->findings, finding);
}

/* The next read of a position and bank uses up what is cached there. */
static void read_cached(struct fault_finder *finder, uint32_t index, uint16_t number,
                        unsigned position, bool is_flagged) {
  unsigned bank = number % REUSE_BANKS;
  unsigned bit = 1U << (position * REUSE_BANKS + bank);
  struct cached_operand *cached = &finder->cache[position][bank];
  if (finder->cached & bit && cached->number == number && cached->writer)
    note_fault(finder,
               (struct finding){index, cached->writer - 1, number, .kind = FINDING_STALE_REUSE});
  *cached = (struct cached_operand){number, 0};
  finder->cached = is_flagged ? finder->cached | bit : finder->cached & ~bit;
}

/* A write does not reach the cache, and a flag counts only where the warp does not yield. */
static void check_reuse(struct fault_finder *finder, uint32_t index, const struct step *step) {
  uint64_t high = finder->flow->kernel->statements.items[index].word.hi;
  unsigned flags =
      high >> (CUSASS_YIELD_BIT - 64) & 1 ? (unsigned)(high >> (CUSASS_REUSE_BIT - 64)) : 0;
  if (!flags && !finder->cached)
    return;
  EACH_RUN(run, &finder->flow->steps, step) {
    if (run->file != CUSASS_FILE_R)
      continue;
    unsigned bit = step->form->slots[run->operand]->flag_bits[REUSE_FLAG_INDEX];
    unsigned position = bit - CUSASS_REUSE_BIT;
    for (unsigned i = 0;
         !run->is_write && position < REUSE_POSITIONS && i < run->count && i < REUSE_BANKS; i++)
      read_cached(finder, index, (uint16_t)(run->first + i), position, flags >> position & 1);
    for (unsigned i = 0; run->is_write && finder->cached >> i; i++) {
      struct cached_operand *cached = &finder->cache[i / REUSE_BANKS][i % REUSE_BANKS];
      if (cached->number >= run->first && cached->number < run->first + run->count)
        cached->writer = index + 1;
    }
  }
  if (!step->falls_through)
    finder->cached = 0;
}

static void check_own_stall(struct fault_finder *finder, uint32_t index, const struct step *step) {
  unsigned fresh = step->write_barrier | step->read_barrier;
  if (step->stall < BARRIER_DELAY && fresh && step->falls_through &&
      index + 1 < finder->flow->steps.list.count) {
    fresh &= step[1].waits;
    if (fresh)
      note_fault(finder, (struct finding){.step = index + 1,
                                          .other = index,
                                          .kind = FINDING_EARLY_WAIT,
                                          .want = barrier_number(fresh)});
  }
  if (step->stall < step->key->least_stall && step_is(step, CUSASS_TIMING_HOLDS))
    note_fault(finder,
               (struct finding){.step = index,
                                .other = index,
                                .kind = step->counted & ALL_BARRIERS ? FINDING_EARLY_COUNT
                                                                     : FINDING_UNUSUAL_STALL,
                                .have = (uint8_t)step->stall,
                                .want = step->key->least_stall});
}

/* Without optimisation, ptxas gives the longest stall everywhere and no padding. */
static void check_spacing(struct fault_finder *finder, const cusass_block *block, uint32_t index) {
  const struct step *steps = finder->flow->steps.list.items;
  const cusass_timing_key *key = steps[index].key;
  unsigned gap = 0;
  bool is_unoptimised = true;
  for (uint32_t i = index; i-- > block->first && (gap += steps[i].stall) < key->spacing;) {
    is_unoptimised &= steps[i].stall == LONGEST_STALL;
    if (steps[i].key->class_port != key->class_port)
      continue;
    if (!is_unoptimised)
      note_fault(finder, (struct finding){index, i, .kind = FINDING_UNUSUAL_GAP,
                                          .have = (uint8_t)gap, .want = key->spacing});
    break;
  }
}

static void check_statement(struct fault_finder *finder, const cusass_block *block,
                            uint32_t index) {
  const struct steps *steps = &finder->flow->steps;
  const struct step *step = &steps->list.items[index];
  struct finding finding = {.step = index, .other = index};
  if (step->is_automatic) {
    finding.kind = FINDING_UNASSIGNED;
    note_fault(finder, finding);
    return;
  }
  if (step->hides_accesses || step->key == &steps->timing->keys[CUSASS_KEY_UNKNOWN]) {
    finding.kind = step->form ? FINDING_UNKNOWN_TIMING : FINDING_RAW_WORD;
    note_fault(finder, finding);
  }
  if (step->is_misaligned) {
    const struct register_run *run = &steps->runs.items[step->first_run];
    while (run->first % run->alignment == 0)
      run++;
    note_fault(finder, (struct finding){index, index, run->first, FINDING_MISALIGNED,
                                        .want = run->alignment});
  }
  check_own_stall(finder, index, step);
  if (step_is(step, CUSASS_TIMING_SPACED))
    check_spacing(finder, block, index);
  if (steps->has_reuse)
    check_reuse(finder, index, step);
}

bool find_local_faults(const struct flow *flow, finding_list *findings) {
  struct fault_finder finder = {.flow = flow, .findings = findings};
  for (uint32_t index = 0; index < flow->graph.blocks.count; index++) {
    const cusass_block *block = &flow->graph.blocks.items[index];
    uint32_t last = block->first + block->count - 1;
    const struct step *step = last_step(flow, block);
    if (!block->is_reachable)
      continue;
    for (uint32_t i = block->first; i <= last; i++)
      check_statement(&finder, block, i);
    /* A raw word may be an exit, a callee need not return, and a jump may hide what is dead. */
    bool may_stop = !step->form || (step->flow == CUSASS_FLOW_CALL && !step->falls_through) ||
                    flow->has_unknown_jump;
    if (flow->links[index].runs_off && !may_stop)
      note_fault(&finder, (struct finding){last, last, .kind = FINDING_RUNS_OFF});
    if (flow->links[index].leaves_sight && step->flow == CUSASS_FLOW_BRANCH)
      note_fault(&finder, (struct finding){last, last, .kind = FINDING_UNKNOWN_JUMP});
  }
  return !finder.failed;
}
