/* Builds `@!P2 DSETP.GE.AND P1, PT, -R4, c[0x3][0x10], P5` without text. */
#include "cusass_sm90a_published_typed.h"

#include <inttypes.h>
#include <stdio.h>

int main(void) {
  cusass_word word;
  cusass_code code = cusass_code_begin(NULL, &word, 1);
  cusass_sm90a_published_DSETP(&code, cusass_P(1), cusass_PT, cusass_NEG(cusass_R(4)),
                               cusass_CONST(3, 0x10), cusass_P(5), cusass_MOD(GE), cusass_MOD(AND),
                               cusass_IF(cusass_NOT(cusass_P(2))), cusass_STALL(1),
                               cusass_NO_YIELD);
  cusass_status status = cusass_code_end(&code);
  if (status != CUSASS_OK) {
    fprintf(stderr, "%s: %s\n", cusass_status_field(status), cusass_status_cause(status));
    return 1;
  }
  printf("0x%016" PRIx64 "%016" PRIx64 "\n", word.hi, word.lo);
  return 0;
}
