/* The vocabulary of generated typed encoders. Not for programs to use.
 *
 * An encoder is a chain of steps, each of which returns false once it has recorded a fault. The
 * steps for a field are those of cusass_generated.h under other names. */
#ifndef CUSASS_STEPS_H
#define CUSASS_STEPS_H

#include "cusass_typed.h"

#ifdef __GNUC__
#define CUSASS_RARELY(condition) __builtin_expect(!!(condition), 0)
#else
#define CUSASS_RARELY(condition) (condition)
#endif

enum { CUSASS_MAX_ARGUMENTS = 24, CUSASS_BARRIER_COUNT = 6, CUSASS_NO_BARRIER = 7 };

/* ---- A call's arguments. Once all is inlined, nothing of this struct is left in memory ------- */

typedef struct cusass_call {
  cusass_code *code;
  cusass_wide_value operands[CUSASS_MAX_OPERANDS];
  uint32_t ids[CUSASS_MAX_ARGUMENTS]; /* of cusass_MOD_BY_ID, by argument */
  /* Each group of modifiers has a run of bits in `choices`, whose first is set in `groups`. */
  uint64_t choices, groups;
  bool has_bad_modifier, has_control;
  uint32_t guard, guard_marks;
  uint32_t stall, no_yield, wait_mask;
  uint32_t write_barrier, read_barrier; /* as in the word, or too large */
  /* The outcome. */
  cusass_word word;
  cusass_status status;
  cusass_code_label *label;
} cusass_call;

CUSASS_FOLDED void cusass_open_call(cusass_call *call, cusass_code *code) {
  call->code = code;
  call->has_control = false;
  call->guard = CUSASS_PT;
  call->guard_marks = call->stall = call->no_yield = call->wait_mask = 0;
  call->write_barrier = call->read_barrier = CUSASS_NO_BARRIER;
  call->status = CUSASS_OK;
  call->label = NULL;
}

CUSASS_FOLDED uint32_t cusass_barrier_by_number(uint32_t number) {
  return number < CUSASS_BARRIER_COUNT ? number : UINT8_MAX;
}

/* Of a member of a cusass_control. */
CUSASS_FOLDED uint32_t cusass_barrier_by_member(uint32_t member) {
  if (!member || member == CUSASS_BARRIER(-1))
    return CUSASS_NO_BARRIER;
  return CUSASS_BARRIER_NUMBER(member) < CUSASS_NO_BARRIER ? CUSASS_BARRIER_NUMBER(member)
                                                           : UINT8_MAX;
}

/* `index` counts operands for an operand, and arguments for the rest. */
CUSASS_FOLDED void cusass_pass(cusass_call *call, int tag, int index, cusass_wide_value value) {
  if (tag <= CUSASS_LAST_OPERAND_TAG) {
    call->operands[index] = value;
  } else if (tag == CUSASS_TAG_IF_P || tag == CUSASS_TAG_IF_UP) {
    call->guard = value.reg;
    call->guard_marks = value.marks;
  } else if (tag == CUSASS_TAG_STALL) {
    call->has_control = true;
    call->stall = value.reg;
  } else if (tag == CUSASS_TAG_NO_YIELD) {
    call->no_yield = 1;
  } else if (tag == CUSASS_TAG_WRITE) {
    call->write_barrier = cusass_barrier_by_number(value.reg);
  } else if (tag == CUSASS_TAG_READ) {
    call->read_barrier = cusass_barrier_by_number(value.reg);
  } else if (tag == CUSASS_TAG_WAIT) {
    call->wait_mask |= value.reg < CUSASS_BARRIER_COUNT ? 1U << value.reg : UINT8_MAX;
  } else if (tag == CUSASS_TAG_CONTROL) {
    call->has_control = true;
    call->stall = value.reg;
    call->no_yield = value.marks & 1;
    call->write_barrier = cusass_barrier_by_member(value.marks >> 8 & 0xff);
    call->read_barrier = cusass_barrier_by_member(value.marks >> 16 & 0xff);
    call->wait_mask = value.marks >> 24;
  } else if (tag == CUSASS_TAG_SOME_MODIFIER) {
    call->ids[index] = value.reg;
  }
}

/* A modifier's choice: its group's first bit in a call's `choices`, and its value there. */
#define CUSASS_CHOICE(start, value) (((start) + 1) << 16 | (value))

CUSASS_FOLDED bool cusass_clear_choices(cusass_call *call) {
  call->choices = call->groups = 0;
  call->has_bad_modifier = false;
  return true;
}

CUSASS_FOLDED bool cusass_choose(cusass_call *call, int64_t choice) {
  uint64_t start = (((uint64_t)choice >> 16) - 1) % 64;
  call->has_bad_modifier |= choice < 0 || call->groups >> start & 1;
  call->groups |= (uint64_t)1 << start;
  call->choices |= ((uint64_t)choice & 0xffff) << start;
  return true;
}

/* A literal `false` after && draws warnings. */
CUSASS_FOLDED bool cusass_never(void) {
  return false;
}

/* Every path ends in one store of `next`, which lets compilers keep it in a register from call to
 * call. For the same reason a fault is recorded without calling a function. */
CUSASS_FOLDED void cusass_close_call(cusass_call *call, bool encoded, const char *site) {
  cusass_code *code = call->code;
  cusass_word *next = code->next;
  if (CUSASS_RARELY(!encoded)) {
    cusass_code_refuse(code, call->status, site);
  } else if (CUSASS_RARELY(next == code->end)) {
    next = cusass_code_append_slowly(code, call->word.lo, call->word.hi, site);
  } else {
    next->lo = call->word.lo;
    next->hi = call->word.hi;
    next++;
  }
  code->next = next;
  if (call->label && !call->label->place && !code->status) {
    uint32_t count = (uint32_t)cusass_code_count(code);
    code->open_labels += !call->label->last_use;
    code->open_uses += call->label->last_use ? 0 : count - 1;
    call->label->last_use = count;
  }
}

/* ---- A word on its way ---------------------------------------------------------------------- */

typedef struct cusass_draft {
  cusass_call *call;
  unsigned present, taken; /* a bit for each operand that the call has, and how many are done */
  unsigned place;          /* the cusass_place of the steps at hand */
  cusass_wide_value operand;
  uint64_t raw, key, reuse;
  bool changes_if_widened; /* the integer is in its field only by the other signedness */
  uint64_t half[2], claimed[2];
} cusass_draft;

#define CUSASS_LOW_BITS(width) (UINT64_MAX >> (64 - (width)))

CUSASS_FOLDED cusass_draft cusass_start_draft(cusass_call *call, unsigned present, uint64_t lo,
                                              uint64_t hi) {
  cusass_draft draft = {call, present, 0,        0,     {0, 0, 0, 0, 0, NULL}, 0, 0,
                        0,    false,   {lo, hi}, {0, 0}};
  return draft;
}

/* Where a call tries several forms, one that has its modifiers knows the fault best. */
CUSASS_FOLDED bool cusass_fail(cusass_draft *d, cusass_error error, unsigned place) {
  if (!d->call->status || CUSASS_PLACE(d->call->status) == CUSASS_AT_MODIFIERS)
    d->call->status = CUSASS_STATUS(error, place);
  return false;
}

CUSASS_FOLDED bool cusass_unless(cusass_draft *d, bool wrong, cusass_error error) {
  return !CUSASS_RARELY(wrong) || cusass_fail(d, error, d->place);
}

CUSASS_FOLDED bool cusass_step_at(cusass_draft *d, unsigned place) {
  d->place = place;
  return true;
}

/* Moves the low bits of `raw` into the word. Fields that share bits must agree on them. */
CUSASS_FOLDED bool cusass_step_move(cusass_draft *d, unsigned start, unsigned width,
                                    cusass_error error) {
  uint64_t mask = CUSASS_LOW_BITS(width) << start % 64;
  uint64_t bits = (d->raw & CUSASS_LOW_BITS(width)) << start % 64;
  uint64_t clash = (d->half[start / 64] ^ bits) & d->claimed[start / 64] & mask;
  d->half[start / 64] |= bits;
  d->claimed[start / 64] |= mask;
  d->raw >>= width % 64;
  return cusass_unless(d, clash != 0, error);
}

CUSASS_FOLDED bool cusass_step_load(cusass_draft *d, uint64_t raw) {
  d->raw = raw;
  return true;
}

/* ---- Fields --------------------------------------------------------------------------------- */

/* `lift` makes the field's least number zero. */
CUSASS_FOLDED bool cusass_step_number(cusass_draft *d, uint64_t number, uint64_t lift,
                                      unsigned width, unsigned shift) {
  uint64_t most = CUSASS_LOW_BITS(width) << shift;
  d->raw = number >> shift;
  return cusass_unless(d, number + lift > (most | (((uint64_t)1 << shift) - 1)),
                       CUSASS_OUT_OF_RANGE) &&
         cusass_unless(d, d->raw << shift != number, CUSASS_MISALIGNED);
}

CUSASS_FOLDED bool cusass_step_int32(cusass_draft *d, uint64_t number) {
  d->raw = number;
  return cusass_unless(d, number + 0x80000000U >= 0x180000000U, CUSASS_OUT_OF_RANGE);
}

CUSASS_FOLDED bool cusass_step_may_widen(cusass_draft *d, int64_t least) {
  d->changes_if_widened = (d->operand.value - (uint64_t)least) >> 32 != 0;
  return true;
}

/* An offset that stands alone in a constant bank may be given unsigned. */
CUSASS_FOLDED bool cusass_step_bank_offset(cusass_draft *d) {
  if (d->operand.reg == CUSASS_RZ && d->operand.ureg == CUSASS_URZ && d->operand.value >> 15 == 1)
    d->operand.value -= 0x10000;
  return true;
}

/* In a uniform register of 6 bits, 63 stands for URZ. */
CUSASS_FOLDED bool cusass_step_ur(cusass_draft *d, uint64_t number) {
  d->raw = number;
  return cusass_unless(d, number >= 63 && number != CUSASS_URZ, CUSASS_OUT_OF_RANGE);
}

/* Narrows the bits of a double. It never rounds, which keeps it short enough to be inlined. */
CUSASS_FOLDED bool cusass_step_float(cusass_draft *d, unsigned width, unsigned exponent_bits) {
  const uint64_t leading_one = (uint64_t)1 << 52;
  const int top = (1 << exponent_bits) - 1;
  const unsigned fraction_bits = width - 1 - exponent_bits;
  uint64_t bits = d->operand.value;
  uint64_t significand = bits & (leading_one - 1);
  int wide_exponent = (int)(bits >> 52 & 2047);
  int exponent = wide_exponent - 1023 + top / 2;
  unsigned dropped = 52 - fraction_bits;
  bool fits = true;
  if (CUSASS_RARELY(exponent < 1 || exponent >= top) && exponent_bits != 11) {
    bool is_tiny = exponent < 1;
    fits = is_tiny || wide_exponent == 2047;
    significand |= is_tiny && wide_exponent ? leading_one : 0;
    dropped += is_tiny ? (unsigned)(1 - exponent) : 0;
    dropped = dropped < 63 ? dropped : 63;
    exponent = is_tiny ? 0 : top;
  }
  d->raw = bits >> 63 << (width - 1) | (uint64_t)exponent << fraction_bits | significand >> dropped;
  return cusass_unless(d, !fits || significand >> dropped << dropped != significand,
                       CUSASS_INEXACT);
}

CUSASS_FOLDED bool cusass_step_flag(cusass_draft *d, uint32_t flag, unsigned bit) {
  d->raw = (d->operand.marks & flag) != 0;
  d->operand.marks &= ~flag;
  return cusass_step_move(d, bit, 1, CUSASS_BAD_FLAG);
}

/* ---- Operands ------------------------------------------------------------------------------- */

/* Each step takes its flag or suffix out of the operand's marks, so none may be left. */
CUSASS_FOLDED bool cusass_end_operand(cusass_draft *d) {
  return cusass_unless(d, (d->operand.marks & CUSASS_FLAG_MARKS) != 0, CUSASS_BAD_FLAG) &&
         cusass_unless(d, d->operand.marks != 0, CUSASS_BAD_MODIFIER);
}

CUSASS_FOLDED bool cusass_step_guard(cusass_draft *d) {
  d->place = CUSASS_AT_GUARD;
  d->operand.marks = d->call->guard_marks;
  return cusass_step_number(d, d->call->guard, 0, 3, 0) &&
         cusass_step_move(d, 12, 3, CUSASS_ILLEGAL) && cusass_step_flag(d, CUSASS_NOT, 15);
}

CUSASS_FOLDED bool cusass_step_operand(cusass_draft *d, unsigned index) {
  if (!cusass_end_operand(d))
    return false;
  d->place = CUSASS_AT_OPERAND + index;
  d->operand = d->call->operands[d->taken++];
  return true;
}

CUSASS_FOLDED bool cusass_step_optional(cusass_draft *d, unsigned index, uint32_t reg,
                                        uint32_t ureg, uint32_t flags, uint64_t value) {
  if (d->present >> index & 1)
    return cusass_step_operand(d, index);
  if (!cusass_end_operand(d))
    return false;
  d->place = CUSASS_AT_OPERAND + index;
  d->operand = CUSASS_WIDE(0, reg, ureg, flags, value);
  return true;
}

/* A branch to a label that is not yet placed joins the label's chain: see cusass_code_place. */
CUSASS_FOLDED bool cusass_step_target(cusass_draft *d) {
  cusass_code_label *label = d->call->label = d->operand.label;
  if (label) {
    uint64_t use = cusass_code_count(d->call->code) + 1;
    uint64_t words = label->place      ? label->place - 1 - use
                     : label->last_use ? use - label->last_use
                                       : 0;
    d->operand.value = words * CUSASS_WORD_BYTES;
  }
  return cusass_unless(d, d->operand.reg != 0, CUSASS_UNKNOWN_LABEL);
}

/* ---- Tables --------------------------------------------------------------------------------- */

CUSASS_FOLDED bool cusass_step_found(cusass_draft *d, int64_t value, cusass_error error) {
  d->raw = (uint64_t)value;
  return cusass_unless(d, value < 0, error);
}

CUSASS_FOLDED uint32_t cusass_take_marks(cusass_draft *d, uint32_t mask) {
  uint32_t marks = d->operand.marks & mask;
  d->operand.marks &= ~mask;
  return marks;
}

CUSASS_FOLDED bool cusass_step_modifiers(cusass_draft *d) {
  return cusass_end_operand(d) && cusass_step_at(d, CUSASS_AT_MODIFIERS) &&
         cusass_unless(d, d->call->has_bad_modifier, CUSASS_BAD_MODIFIER);
}

/* `usual` is the value for no choice, or -1 if the group needs one. */
CUSASS_FOLDED bool cusass_step_group(cusass_draft *d, unsigned start, unsigned width,
                                     int64_t usual) {
  int64_t chosen = (int64_t)(d->call->choices >> start & CUSASS_LOW_BITS(width));
  return cusass_step_found(d, d->call->groups >> start & 1 ? chosen : usual, CUSASS_BAD_MODIFIER);
}

/* Tables that depend on each other join their values into a key, which then gives their bits. */
CUSASS_FOLDED bool cusass_step_key(cusass_draft *d, unsigned start) {
  d->key |= d->raw << start;
  return true;
}

/* ---- The whole word ------------------------------------------------------------------------- */

CUSASS_FOLDED bool cusass_draft_matches(const cusass_draft *d, uint64_t mask_lo, uint64_t mask_hi,
                                        uint64_t lo, uint64_t hi) {
  return (d->half[0] & mask_lo) == lo && (d->half[1] & mask_hi) == hi;
}

CUSASS_FOLDED bool cusass_step_flip(cusass_draft *d, bool holds, uint64_t lo, uint64_t hi) {
  d->half[0] ^= holds ? lo : 0;
  d->half[1] ^= holds ? hi : 0;
  d->reuse = d->half[1] >> 58 & 15;
  return true;
}

/* A form without the barrier has "none" among its fixed bits. */
CUSASS_FOLDED bool cusass_step_barrier(cusass_draft *d, unsigned place, uint32_t barrier,
                                       unsigned start) {
  d->place = place;
  return cusass_unless(d, barrier > CUSASS_NO_BARRIER, CUSASS_OUT_OF_RANGE) &&
         cusass_unless(d, (d->half[1] >> start & 7 & ~barrier) != 0, CUSASS_ILLEGAL);
}

/* The control fields start at bit 41 of the high half. */
CUSASS_FOLDED bool cusass_step_control(cusass_draft *d) {
  const cusass_call *call = d->call;
  uint32_t fields = call->stall | call->no_yield << 4 | call->write_barrier << 5 |
                    call->read_barrier << 8 | call->wait_mask << 11;
  d->reuse = d->half[1] >> 58 & 15;
  return cusass_step_at(d, CUSASS_AT_STALL) &&
         cusass_unless(d, call->stall > 15, CUSASS_OUT_OF_RANGE) &&
         cusass_step_barrier(d, CUSASS_AT_WRITE_BARRIER, call->write_barrier, 46) &&
         cusass_step_barrier(d, CUSASS_AT_READ_BARRIER, call->read_barrier, 49) &&
         cusass_step_at(d, CUSASS_AT_WAIT_MASK) &&
         cusass_unless(d, call->wait_mask > 63, CUSASS_OUT_OF_RANGE) &&
         cusass_step_load(d, d->half[1] |=
                             call->has_control ? (uint64_t)fields << 41 : CUSASS_OPEN_CONTROL);
}

/* `settings` has a bit for each legal stall and yield. Compilers can often prove the usual settings
 * met when they are spelt as a range. A word without control fields needs only some legal one. */
CUSASS_FOLDED bool cusass_is_scheduled(const cusass_call *call, uint32_t settings) {
  if (!call->has_control)
    return settings != 0;
  if (settings == 0x0ffeffff)
    return !call->no_yield || call->stall - 1 < 11;
  return settings >> (call->stall | call->no_yield << 4) & 1;
}

/* `schedules` is as in a cusass_form. */
CUSASS_FOLDED bool cusass_step_finish(cusass_draft *d, const uint32_t *schedules) {
  cusass_call *call = d->call;
  if (CUSASS_RARELY(!cusass_is_scheduled(call, schedules[d->reuse])))
    return cusass_fail(d, CUSASS_ILLEGAL,
                       cusass_is_scheduled(call, schedules[0]) ? CUSASS_AT_REUSE : CUSASS_AT_STALL);
  call->word.lo = d->half[0];
  call->word.hi = d->half[1];
  return true;
}

/* ---- The steps as generated code spells them ------------------------------------------------ */

#define CUSASS_TYPED(name) CUSASS_FOLDED bool name(cusass_call *call, unsigned present)
#define CUSASS_DRAFT(lo, hi) cusass_draft d = cusass_start_draft(call, present, lo, hi)

#define CUSASS_GUARD cusass_step_guard(&d)
#define CUSASS_NO_GUARD cusass_step_at(&d, CUSASS_AT_GUARD)
#define CUSASS_OPERAND(i) cusass_step_operand(&d, i)
#define CUSASS_OPTIONAL(i, reg, ureg, flags, value)                                                \
  cusass_step_optional(&d, i, reg, ureg, flags, value)
#define CUSASS_TARGET_OR_LABEL cusass_step_target(&d)

#define CUSASS_TAKE(part) ((uint64_t)d.operand.CUSASS_MEMBER_##part)
#define CUSASS_TAKE_VALUE d.operand.value
#define CUSASS_MEMBER_OUTER outer
#define CUSASS_MEMBER_REG reg
#define CUSASS_MEMBER_UREG ureg
#define CUSASS_MEMBER_VALUE value

#define CUSASS_MOVE(start, width) cusass_step_move(&d, start, width, CUSASS_ILLEGAL)
#define CUSASS_PUT(part, start, width)                                                             \
  cusass_step_number(&d, d.operand.CUSASS_MEMBER_##part, 0, width, 0) && CUSASS_MOVE(start, width)
#define CUSASS_PUT_FLAG(flag, bit) cusass_step_flag(&d, CUSASS_##flag, bit)
#define CUSASS_MUST_BE(part, number)                                                               \
  cusass_unless(&d, d.operand.CUSASS_MEMBER_##part != (number), CUSASS_OUT_OF_RANGE)
#define CUSASS_VALUE_MUST_BE(number) CUSASS_MUST_BE(VALUE, (uint64_t)(number))
#define CUSASS_FROM_UNSIGNED(number, width, shift) cusass_step_number(&d, number, 0, width, shift)
#define CUSASS_FROM_SIGNED(number, width, shift)                                                   \
  cusass_step_number(&d, number, (uint64_t)1 << ((width)-1) << (shift), width, shift)
#define CUSASS_FROM_INT32(number) cusass_step_int32(&d, number)
#define CUSASS_FROM_UR(number) cusass_step_ur(&d, number)
#define CUSASS_FROM_FLOAT(width, exponent_bits) cusass_step_float(&d, width, exponent_bits)
#define CUSASS_MAY_WIDEN(least) cusass_step_may_widen(&d, least)
#define CUSASS_BANK_OFFSET cusass_step_bank_offset(&d)
#define CUSASS_INVERT_RAW cusass_step_load(&d, ~d.raw)

#define CUSASS_FROM_TEXT(choices)                                                                  \
  cusass_step_found(&d, choices##_find(cusass_take_marks(&d, ~CUSASS_FLAG_MARKS) / 32),            \
                    CUSASS_BAD_MODIFIER)
#define CUSASS_FROM_FLAGS(choices)                                                                 \
  cusass_step_found(&d, choices##_find(cusass_take_marks(&d, CUSASS_FLAG_MARKS)), CUSASS_BAD_FLAG)
#define CUSASS_MODIFIERS cusass_step_modifiers(&d)
#define CUSASS_FROM_GROUP(start, width, usual) cusass_step_group(&d, start, width, usual)
#define CUSASS_FROM_CONSTANT(value) cusass_step_load(&d, value)
#define CUSASS_TO_KEY(start) cusass_step_key(&d, start)
#define CUSASS_FROM_KEY(choices, mask)                                                             \
  cusass_step_found(&d, choices##_find(d.key &(mask)), CUSASS_ILLEGAL)

#define CUSASS_CONTROL_FIELDS cusass_step_control(&d)
#define CUSASS_WHEN(mask_lo, mask_hi, lo, hi) cusass_draft_matches(&d, mask_lo, mask_hi, lo, hi)
#define CUSASS_FLIP(holds, lo, hi) cusass_step_flip(&d, holds, lo, hi)
#define CUSASS_REFUSE(holds, place)                                                                \
  (!CUSASS_RARELY(holds) || cusass_fail(&d, CUSASS_ILLEGAL, place))
#define CUSASS_WIDENS(holds, i)                                                                    \
  (!CUSASS_RARELY(d.changes_if_widened && (holds)) ||                                              \
   cusass_fail(&d, CUSASS_OUT_OF_RANGE, CUSASS_AT_OPERAND + (i)))
#define CUSASS_FINISH(schedules) cusass_step_finish(&d, schedules)

#endif
