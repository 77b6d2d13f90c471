/* Emits a loop as a JIT would: R0 = R0 * FACTOR + R2, TRIPS times over.
 *
 *     jit_loop TRIPS FACTOR >loop.bin */
#include "cusass_sm90a.h"

#include <stdio.h>
#include <stdlib.h>

static unsigned char code[64 * CUSASS_WORD_BYTES];
static size_t here;

static void emit(cusass_encoder *encode, cusass_instruction instruction) {
  cusass_word word;
  cusass_status status = encode(&instruction, &word);
  if (status != CUSASS_OK) {
    fprintf(stderr, "0x%zx: %s: %s\n", here, cusass_status_field(status),
            cusass_status_cause(status));
    exit(1);
  }
  cusass_store(code + here, word);
  here += CUSASS_WORD_BYTES;
}

static void emit_loop(int64_t trips, float factor) {
  const cusass_operand sum = cusass_r(0);
  const cusass_operand left = cusass_r(3);
  const cusass_operand zero = cusass_r(CUSASS_RZ);
  const cusass_operand none = cusass_default();

  emit(cusass_sm90a_encode_MOV_R_I_I,
       (cusass_instruction){.control = {.stall = 6}, .operands = {left, cusass_int(trips)}});
  size_t top = here;
  emit(cusass_sm90a_encode_IADD3_R_P_P_R_I_R,
       (cusass_instruction){.control = {.stall = 1, .no_yield = true},
                            .operands = {left, none, none, left, cusass_int(-1), zero}});
  emit(cusass_sm90a_encode_FFMA_R_R_FI_R,
       (cusass_instruction){.control = {.stall = 5},
                            .operands = {sum, sum, cusass_float(factor), cusass_r(2)}});
  emit(cusass_sm90a_encode_ISETP_P_P_R_R_P,
       (cusass_instruction){
           .control = {.stall = 13},
           .modifiers = ".GT.AND",
           .operands = {cusass_p(0), cusass_p(CUSASS_PT), left, zero, cusass_p(CUSASS_PT)}});
  emit(cusass_sm90a_encode_BRA_P_I,
       (cusass_instruction){.guard = cusass_p(0),
                            .control = {.stall = 5, .no_yield = true},
                            .operands = {none, cusass_target(here, top)}});
}

int main(int argc, char **argv) {
  if (argc != 3) {
    fputs("usage: jit_loop TRIPS FACTOR >loop.bin\n", stderr);
    return 2;
  }
  emit_loop(strtoll(argv[1], NULL, 0), strtof(argv[2], NULL));
  return fwrite(code, 1, here, stdout) != here || fclose(stdout) != 0;
}
