/* A small model of a warp, for testing the assigner without its tables. It has its own latencies,
 * which are NAK's for sm_80 and sm_100, and its own list of what each instruction reads and writes.
 * It runs a program cycle by cycle with random delays, and again in order, and compares the values
 * that the two read. */
#ifndef TESTS_ANALYSIS_MACHINE_H
#define TESTS_ANALYSIS_MACHINE_H

#include "cusass.h"

enum { MACHINE_REGISTERS = 32, FIRST_PREDICATE = 20, FIRST_UNIFORM = 24, NO_REGISTER = -1 };

enum pipe {
  PIPE_NONE,
  PIPE_ALU,
  PIPE_FMA,
  PIPE_UNIFORM,
  PIPE_TENSOR,
  /* The rest take a time that varies. */
  PIPE_GLOBAL,  /* results come in any order */
  PIPE_SHARED,  /* in order */
  PIPE_SPECIAL, /* in order */
  PIPE_COUNT
};

enum jump { JUMP_NONE, JUMP_BRANCH, JUMP_CALL, JUMP_RETURN, JUMP_EXIT };

struct operation {
  enum pipe pipe;
  enum jump jump;
  int guard; /* a predicate, or NO_REGISTER */
  bool is_negated;
  int sources[8], source_count;
  int results[4], result_count;
  size_t target;
  cusass_control control;
};

/* Whether every read gave the value that it has in order. */
bool machine_agrees(const struct operation *program, size_t count, uint64_t seed);

#endif
