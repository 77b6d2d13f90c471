/* A program for release 0.1.0, which must keep working: one instruction through its struct. */
#include "cusass_sm90a_published.h"

#include <inttypes.h>
#include <stdio.h>

int main(void) {
  cusass_instruction dsetp = {.control = {.stall = 1, .no_yield = true},
                              .guard = cusass_not(cusass_p(2)),
                              .modifiers = ".GE.AND",
                              .operands = {cusass_p(1), cusass_p(CUSASS_PT),
                                           cusass_neg(cusass_r(4)), cusass_c(0x3, 0x10),
                                           cusass_p(5)}};
  cusass_word word;
  cusass_status status = cusass_sm90a_published_encode_DSETP_P_P_R_cI_P(&dsetp, &word);
  if (status != CUSASS_OK) {
    fprintf(stderr, "%s: %s\n", cusass_status_field(status), cusass_status_cause(status));
    return 1;
  }
  printf("0x%016" PRIx64 "%016" PRIx64 "\n", word.hi, word.lo);
  return 0;
}
