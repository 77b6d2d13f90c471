/* The control fields of a bare word. */
#include "cusass_codec.h"

enum { LONGEST_STALL_WITHOUT_YIELD = 11 };

cusass_status cusass_check_control(const cusass_control *control) {
  unsigned place = control->stall > 15          ? CUSASS_AT_STALL
                   : control->write_barrier > 7 ? CUSASS_AT_WRITE_BARRIER
                   : control->read_barrier > 7  ? CUSASS_AT_READ_BARRIER
                   : control->wait_mask > 63    ? CUSASS_AT_WAIT_MASK
                                                : 0;
  return place ? CUSASS_STATUS(CUSASS_OUT_OF_RANGE, place) : CUSASS_OK;
}

cusass_control cusass_get_control(cusass_word word) {
  unsigned char bytes[8];
  cusass_control control;
  cusass_store_half(bytes, cusass_control_bytes(word.hi));
  CUSASS_COPY(&control, bytes, sizeof control);
  return control;
}

cusass_status cusass_set_control(cusass_word *word, cusass_control control) {
  cusass_status status = cusass_check_control(&control);
  if (status)
    return status;
  if (control.no_yield && (!control.stall || control.stall > LONGEST_STALL_WITHOUT_YIELD))
    return CUSASS_STATUS(CUSASS_ILLEGAL, CUSASS_AT_STALL);
  unsigned char bytes[8] = {0};
  CUSASS_COPY(bytes, &control, sizeof control);
  word->hi = (word->hi & ~CUSASS_CONTROL_MASK) | cusass_control_bits(cusass_load_half(bytes));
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
