/* The timing tables that cusass-gen writes and lib/analysis reads. Not for programs to use.
 *
 * A key is a mnemonic with those of its modifiers that change its timing, such as IMAD.WIDE. A
 * class is a set of keys that go through one pipeline. A port is one way in which a key or a class
 * touches registers: most have one, and those whose operands differ in timing have three. */
#ifndef CUSASS_TIMING_H
#define CUSASS_TIMING_H

#include "cusass_form.h"

/* The register files, in the order of their cusass_kind. */
enum { CUSASS_FILE_R, CUSASS_FILE_UR, CUSASS_FILE_P, CUSASS_FILE_UP, CUSASS_FILES };

typedef enum cusass_dependence {
  CUSASS_READ_AFTER_WRITE,
  CUSASS_WRITE_AFTER_WRITE,
  CUSASS_GUARDED_WRITE_AFTER_WRITE, /* one of the two may not happen, which costs time */
  CUSASS_WRITE_AFTER_READ,
  CUSASS_DEPENDENCES
} cusass_dependence;

/* The first keys, which are also the first classes and ports. A guard, and the uniform register
 * that names a bindless constant bank, are read alike in every instruction. */
enum { CUSASS_KEY_UNKNOWN, CUSASS_KEY_GUARD, CUSASS_KEY_BINDLESS, CUSASS_FIRST_KEY };

enum { CUSASS_SPLIT_PORTS = 3 };

enum {
  /* Results and R sources are handled after a time that varies, so they need barriers. */
  CUSASS_TIMING_VARIABLE = 1 << 0,
  /* Compilers were never seen to use its class: the assigner takes both precautions. */
  CUSASS_TIMING_UNSEEN = 1 << 1,
  /* Compilers give it a write barrier even where it has no result. */
  CUSASS_TIMING_ALWAYS_SIGNALS = 1 << 2,
  /* The second and third port are the low and the high register of a pair. */
  CUSASS_TIMING_HALVES = 1 << 3,
  /* The second port is the third R source, and the third port any later one. */
  CUSASS_TIMING_ACCUMULATES = 1 << 4,
  /* UR sources are read late too. */
  CUSASS_TIMING_LATE_UNIFORM = 1 << 5,
  /* Its predicate result comes already with the read barrier. */
  CUSASS_TIMING_EARLY_PREDICATE = 1 << 6,
  /* It may add to the result of an earlier member of its queue without a wait. */
  CUSASS_TIMING_CHAINS = 1 << 7,
  /* It closes a group of copies, on the barrier that a counting wait names. */
  CUSASS_TIMING_COMMITS = 1 << 8,
  /* The next five are habits of compilers. Results of fixed latency land before it issues. */
  CUSASS_TIMING_SETTLES = 1 << 9,
  /* No barrier is outstanding when it issues. */
  CUSASS_TIMING_DRAINS = 1 << 10,
  /* It sets a barrier, and the next instruction waits on that. */
  CUSASS_TIMING_FENCES = 1 << 11,
  /* Its least stall is no accident, so a shorter one draws a warning. */
  CUSASS_TIMING_HOLDS = 1 << 12,
  /* Likewise its spacing, which is also worth padding. */
  CUSASS_TIMING_SPACED = 1 << 13,
  /* The warp goes on only once the earlier members of its queue have read their sources. */
  CUSASS_TIMING_FLUSHES = 1 << 14,
  /* It may be a load that later accesses must not pass. Compilers say so by a padding instruction
   * that waits for it. */
  CUSASS_TIMING_ACQUIRES = 1 << 15
};

typedef struct cusass_timing_key {
  uint16_t traits;
  uint16_t port;      /* its first */
  uint8_t class_port; /* its class's first */
  /* Members of one queue deliver their results, or read their sources, in order. 0 is none. */
  uint8_t result_queue, source_queue;
  uint8_t least_stall, usual_stall; /* the least ever seen, and the least that is not rare */
  uint8_t spacing;                  /* likewise, the cycles since the last member of its class */
} cusass_timing_key;

/* The last choice for an opcode matches every word. */
typedef struct cusass_timing_choice {
  cusass_pattern when;
  uint16_t key;
} cusass_timing_choice;

/* In cycles. An `enough` of 0 stands for the first port's worst case. */
typedef struct cusass_bounds {
  uint8_t needed, enough;
} cusass_bounds;

typedef struct cusass_class_port {
  /* The greatest bounds of any dependence that starts with a read, [0], or a write, [1]. */
  cusass_bounds worst[2][CUSASS_FILES];
  uint8_t landing[CUSASS_FILES];                   /* see CUSASS_TIMING_SETTLES */
  uint16_t rows[CUSASS_DEPENDENCES][CUSASS_FILES]; /* in `bounds` */
} cusass_class_port;

struct cusass_timing {
  /* A key, or `key_count` plus the index of the opcode's first choice. */
  const uint16_t *by_opcode;
  const cusass_timing_choice *choices;
  const cusass_timing_key *keys;
  const cusass_class_port *class_ports;
  /* Rows with a cell for each class port that may come second. Row 0 is zero. */
  const cusass_bounds *bounds;
  /* Likewise for the keys' ports: how closely compilers have let a read follow a write, or 0. */
  const uint8_t *closest;
  const uint16_t *closest_rows; /* by the writer's port * CUSASS_FILES + the file */
  uint16_t key_count, port_count, class_port_count;
};

typedef struct cusass_timing cusass_timing;

#endif
