/* The parts of a word that are in the same place on every architecture. */
#ifndef PROBE_PLACES_H
#define PROBE_PLACES_H

#include "cusass_form.h"

/* Bit 91 is the opcode's thirteenth. */
enum { OPCODES = 2 << CUSASS_OPCODE_BITS };
/* Opcodes that differ only above bit 8 are one operation, with other kinds of source in bits 32-71.
 */
enum { FAMILIES = 512 };
static const cusass_word opcode_bits = {0xfff, 1 << 27};
static const cusass_word guard_bits = {0xf000, 0};
static const cusass_word control_bits = {0, UINT64_MAX << (CUSASS_STALL_BIT - 64)};
static const cusass_word body_bits = {UINT64_MAX << 16, ((uint64_t)1 << 41) - 1 - (1 << 27)};

/* No barriers, with `-:S01` or with `Y:S00`. Every form takes one of the two. */
static const cusass_word busy_control = {0, (uint64_t)0xfe2 << 40};
static const cusass_word drained_control = {0, (uint64_t)0xfc0 << 40};

static inline unsigned opcode_of(cusass_word word) {
  return (unsigned)((word.lo & 0xfff) | (word.hi >> 27 & 1) << CUSASS_OPCODE_BITS);
}

#endif
