/* What compiled code shows about timing.
 *
 * The code is gone through twice. The first time finds how closely each pair ever follows. But the
 * closest case of a rare pair may be an accident, so the second time counts witnesses: cases at
 * that distance in which nothing else explains the stall. */
#ifndef PROBE_TIMING_EVIDENCE_H
#define PROBE_TIMING_EVIDENCE_H

#include "forms.h"
#include "gen/model/timing.h"
#include "lib/analysis/window.h"

/* Longer distances are not looked at. */
enum { WRITE_HORIZON = 48, READ_HORIZON = 24, LONGEST_GAP = 100 };

/* Of a pair of class ports. A distance of 0 stands for none. */
struct pair_evidence {
  uint8_t closest;
  uint8_t closest_certain; /* of the cases whose guards hold together */
  uint32_t cases, witnesses;
};

struct key_evidence {
  uint32_t cases, with_barrier;
  uint32_t results, result_signals;      /* the cases with a result; those with a write barrier */
  uint32_t chain_results, chain_signals; /* the same, of the chains alone */
  uint32_t bare_signals;                 /* a write barrier without a result */
  uint32_t stalls[LONGEST_GAP + 1];
  uint8_t least_stall, usual_stall;
};

/* The cycles between independent members of a class. */
struct gap_evidence {
  uint32_t gaps[LONGEST_GAP + 1];
  uint32_t cases, witnesses;
  uint8_t usual;
};

struct evidence_book {
  unsigned sm;
  struct timing *timing;
  cusass_timing tables;
  const struct form_index *forms;
  bool counts_witnesses;
  size_t instructions;
  struct pair_evidence *pairs;
  uint8_t *closest_reads; /* by file, and the ports of a writing and a reading key */
  struct key_evidence *keys;
  struct gap_evidence *classes; /* by their first ports */
  bool touches[UINT8_MAX + 1][CUSASS_FILES]
              [2]; /* by class port: it has been seen to read, or write */
  struct steps steps;
  struct window window;
};

struct evidence_book *evidence_new(unsigned sm, struct timing *timing,
                                   const struct form_index *forms);
void evidence_free(struct evidence_book *book);

void evidence_add_code(struct evidence_book *book, cusass_span code);
/* Notes that all the code so far was the chains. */
void evidence_end_chains(struct evidence_book *book);
/* Ends the first round. */
void evidence_turn_to_witnesses(struct evidence_book *book);

static inline struct pair_evidence *pair_evidence(const struct evidence_book *book,
                                                  unsigned dependence, unsigned file,
                                                  unsigned first, unsigned second) {
  size_t width = book->tables.class_port_count;
  return &book->pairs[((dependence * CUSASS_FILES + file) * width + first) * width + second];
}

static inline uint8_t *closest_read(const struct evidence_book *book, unsigned file,
                                    unsigned writer, unsigned reader) {
  size_t width = book->tables.port_count;
  return &book->closest_reads[(file * width + writer) * width + reader];
}

#endif
