/* The control fields of a bare word. */
#include "cusass_codec.h"

enum { LONGEST_STALL_WITHOUT_YIELD = 11 };

cusass_status cusass_refuse_control(const cusass_control *control) {
  return CUSASS_STATUS(CUSASS_OUT_OF_RANGE, control->stall > 15          ? CUSASS_AT_STALL
                                            : control->write_barrier > 7 ? CUSASS_AT_WRITE_BARRIER
                                            : control->read_barrier > 7  ? CUSASS_AT_READ_BARRIER
                                                                         : CUSASS_AT_WAIT_MASK);
}

cusass_control cusass_get_control(cusass_word word) {
  return cusass_read_control(word);
}

cusass_status cusass_set_control(cusass_word *word, cusass_control control) {
  if (!cusass_control_fits(&control))
    return cusass_refuse_control(&control);
  if (control.no_yield && (!control.stall || control.stall > LONGEST_STALL_WITHOUT_YIELD))
    return CUSASS_STATUS(CUSASS_ILLEGAL, CUSASS_AT_STALL);
  word->hi = (word->hi & ~CUSASS_CONTROL_MASK) | cusass_control_bits(&control);
  return CUSASS_OK;
}

unsigned cusass_get_reuse(cusass_word word) {
  return cusass_high_bits(word, CUSASS_REUSE_BIT, 4);
}

cusass_status cusass_set_reuse(cusass_word *word, unsigned mask) {
  if (mask > 15)
    return CUSASS_STATUS(CUSASS_OUT_OF_RANGE, CUSASS_AT_REUSE);
  word->hi ^= (uint64_t)(mask ^ cusass_get_reuse(*word)) << (CUSASS_REUSE_BIT - 64);
  return CUSASS_OK;
}
