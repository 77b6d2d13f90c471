/* The parts of a word that are in the same place on every architecture. */
#ifndef PROBE_PLACES_H
#define PROBE_PLACES_H

#include "cusass_form.h"

/* An opcode is bits 0-11, and bit 91 above them. */
enum { HIGH_OPCODE_BIT = 91, OPCODES = 2 << CUSASS_OPCODE_BITS };
/* A family is the opcodes that share bits 0-8. They are one operation, with different kinds of
 * source operand in bits 32-71. */
enum { FAMILIES = 512 };
static const cusass_word opcode_bits = {0xfff, 1 << 27};
static const cusass_word guard_bits = {0xf000, 0};
static const cusass_word control_bits = {0, UINT64_MAX << (CUSASS_STALL_BIT - 64)};
/* All bits but those three groups. */
static const cusass_word body_bits = {UINT64_MAX << 16, ((uint64_t)1 << 41) - 1 - (1 << 27)};

/* Two settings of the control fields without barriers, `-:S01` and `Y:S00`. Every form takes at
 * least one of them. */
static const cusass_word stalled_control = {0, (uint64_t)0xfe2 << 40};
static const cusass_word unstalled_control = {0, (uint64_t)0xfc0 << 40};

static inline unsigned opcode_of(cusass_word word) {
  return (unsigned)((word.lo & 0xfff) | (word.hi >> 27 & 1) << CUSASS_OPCODE_BITS);
}

#endif
