/* Emits a loop as a JIT would: R0 = R0 * FACTOR + R2, TRIPS times over.
 *
 *     jit_loop TRIPS FACTOR >loop.bin */
#include "cusass_sm90a_typed.h"

#include <stdio.h>
#include <stdlib.h>

static void emit_loop(cusass_code *code, int64_t trips, float factor) {
  cusass_reg sum = cusass_R(0);
  cusass_reg left = cusass_R(3);
  cusass_code_label top = {0, 0};

  cusass_sm90a_MOV(code, left, cusass_I(trips), cusass_STALL(6));
  cusass_code_place(code, &top);
  cusass_sm90a_IADD3(code, left, left, cusass_I(-1), cusass_RZ, cusass_STALL(1));
  cusass_sm90a_FFMA(code, sum, sum, cusass_F(factor), cusass_R(2), cusass_STALL(5));
  cusass_sm90a_ISETP(code, cusass_P(0), cusass_PT, left, cusass_RZ, cusass_PT, cusass_MOD(GT),
                     cusass_MOD(AND), cusass_STALL(13));
  cusass_sm90a_BRA(code, cusass_TO(&top), cusass_IF(cusass_P(0)), cusass_STALL(5));
}

int main(int argc, char **argv) {
  if (argc != 3) {
    fputs("usage: jit_loop TRIPS FACTOR >loop.bin\n", stderr);
    return 2;
  }
  cusass_word words[64];
  cusass_code code = cusass_code_begin(&cusass_sm90a, words, 64);
  emit_loop(&code, strtoll(argv[1], NULL, 0), strtof(argv[2], NULL));
  cusass_status status = cusass_code_end(&code);
  if (status != CUSASS_OK) {
    fprintf(stderr, "%s: %s: %s\n", code.fault_call, cusass_status_field(status),
            cusass_status_cause(status));
    return 1;
  }
  for (size_t i = 0; i < cusass_code_count(&code); i++) {
    unsigned char bytes[CUSASS_WORD_BYTES];
    cusass_store(bytes, words[i]);
    fwrite(bytes, sizeof bytes, 1, stdout);
  }
  return ferror(stdout) || fclose(stdout) != 0;
}
