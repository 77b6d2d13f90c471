/* The guard and the control fields, which all forms have in the same place. */
#include "cusass_codec.h"

enum { LONGEST_STALL_WITHOUT_YIELD = 11 };

#define GUARD(kind, n)                                                                             \
  { kind, (n) / 8 * CUSASS_NOT, (n) % 8, 0, 0, {0}, NULL }
#define THREAD_GUARD(n) GUARD(CUSASS_P, n)
#define UNIFORM_GUARD(n) GUARD(CUSASS_UP, n)
static const cusass_operand guards[][16] = {[CUSASS_P] = {CUSASS_TIMES_16(THREAD_GUARD, 0)},
                                            [CUSASS_UP] = {CUSASS_TIMES_16(UNIFORM_GUARD, 0)}};

/* Bytes of a cusass_control, by the bits of stall and yield, and by those of the two barriers. */
#define SCHEDULE_BYTES(n) ((n) % 16 | (n) / 16 << 8)
#define BARRIER_BYTE(bits) ((bits) == 7 ? 0U : CUSASS_BARRIER(bits))
#define BARRIER_BYTES(n) (BARRIER_BYTE((n) % 8) << 16 | BARRIER_BYTE((n) / 8) << 24)
static const uint32_t schedule_bytes[] = {CUSASS_TIMES_16(SCHEDULE_BYTES, 0),
                                          CUSASS_TIMES_16(SCHEDULE_BYTES, 16)};
static const uint32_t barrier_bytes[] = {CUSASS_TIMES_64(BARRIER_BYTES, 0)};

static inline uint64_t control_bytes(uint64_t hi) {
  return schedule_bytes[hi >> (CUSASS_STALL_BIT - 64) & 31] |
         barrier_bytes[hi >> (CUSASS_WRITE_BARRIER_BIT - 64) & 63] |
         (hi >> (CUSASS_WAIT_BIT - 64) & 63) << 32;
}

cusass_status cusass_finish_decoding(uint64_t lo, uint64_t hi, cusass_instruction *out,
                                     const cusass_form *form) {
  out->guard = guards[form->guard][lo >> CUSASS_GUARD_BIT & 15];
  out->form = form;
  /* The last three bytes are padding. */
  cusass_store_half((unsigned char *)out + offsetof(cusass_instruction, control),
                    control_bytes(hi));
  out->origin.lo = lo;
  out->origin.hi = hi;
  return CUSASS_OK;
}

static bool is_barrier(uint8_t field) {
  return !cusass_control_excess((uint64_t)field << 16);
}

cusass_status cusass_check_control(const cusass_control *control) {
  unsigned place = control->stall > 15                   ? CUSASS_AT_STALL
                   : !is_barrier(control->write_barrier) ? CUSASS_AT_WRITE_BARRIER
                   : !is_barrier(control->read_barrier)  ? CUSASS_AT_READ_BARRIER
                   : control->wait_mask > 63             ? CUSASS_AT_WAIT_MASK
                                                         : 0;
  return place ? CUSASS_STATUS(CUSASS_OUT_OF_RANGE, place) : CUSASS_OK;
}

cusass_control cusass_get_control(cusass_word word) {
  unsigned char bytes[8];
  cusass_control control;
  cusass_store_half(bytes, control_bytes(word.hi));
  CUSASS_COPY(&control, bytes, sizeof control);
  return control;
}

cusass_status cusass_set_control(cusass_word *word, cusass_control control) {
  cusass_status status = cusass_check_control(&control);
  if (status)
    return status;
  if (control.no_yield && (!control.stall || control.stall > LONGEST_STALL_WITHOUT_YIELD))
    return CUSASS_STATUS(CUSASS_ILLEGAL, CUSASS_AT_STALL);
  word->hi =
      (word->hi & ~CUSASS_CONTROL_MASK) | cusass_control_bits(cusass_control_bytes(&control));
  return CUSASS_OK;
}

unsigned cusass_get_reuse(cusass_word word) {
  return word.hi >> (CUSASS_REUSE_BIT - 64) & 15;
}

cusass_status cusass_set_reuse(cusass_word *word, unsigned mask) {
  if (mask > 15)
    return CUSASS_STATUS(CUSASS_OUT_OF_RANGE, CUSASS_AT_REUSE);
  word->hi ^= (uint64_t)(mask ^ cusass_get_reuse(*word)) << (CUSASS_REUSE_BIT - 64);
  return CUSASS_OK;
}
