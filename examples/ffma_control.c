/* Rewrites the yield and reuse bits of every FFMA in a kernel's raw sm_90 words.
 *
 *     ffma_control PERIOD <kernel.bin >tuned.bin
 *
 * Every PERIOD-th FFMA yields. The others keep each source that the next FFMA reads too. */
#include "cusass_sm90a.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool decode_ffma(const unsigned char *code, cusass_instruction *out) {
  return cusass_decode(&cusass_sm90a, cusass_load(code), out) == CUSASS_OK &&
         strcmp(cusass_form_mnemonic(out->form), "FFMA") == 0;
}

/* `next` is the next instruction if that is an FFMA too, or else NULL. */
static void tune(cusass_instruction *ffma, const cusass_instruction *next, bool yields) {
  /* Only stalls of 1 to 11 cycles can go without yielding. */
  ffma->control.no_yield = !yields && ffma->control.stall >= 1 && ffma->control.stall <= 11;
  for (int i = 1; i <= 3; i++) {
    cusass_operand *source = &ffma->operands[i];
    source->flags &= (uint8_t)~CUSASS_REUSE;
    if (ffma->control.no_yield && next && next->form == ffma->form && source->kind == CUSASS_R &&
        source->reg == next->operands[i].reg && source->reg != ffma->operands[0].reg &&
        source->reg != CUSASS_RZ)
      source->flags |= CUSASS_REUSE;
  }
}

int main(int argc, char **argv) {
  static unsigned char code[1 << 24];
  size_t size = fread(code, 1, sizeof code, stdin);
  unsigned long period = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
  if (!period || !feof(stdin) || size % CUSASS_WORD_BYTES) {
    fputs("usage: ffma_control PERIOD <kernel.bin >tuned.bin\n", stderr);
    return 2;
  }
  unsigned long seen = 0;
  for (unsigned char *at = code; at < code + size; at += CUSASS_WORD_BYTES) {
    cusass_instruction ffma;
    cusass_instruction next;
    cusass_word word;
    if (!decode_ffma(at, &ffma))
      continue;
    unsigned char *after = at + CUSASS_WORD_BYTES;
    bool paired = after < code + size && decode_ffma(after, &next);
    tune(&ffma, paired ? &next : NULL, ++seen % period == 0);
    cusass_status status = cusass_encode(&ffma, &word);
    if (status != CUSASS_OK) {
      fprintf(stderr, "%s: %s\n", cusass_status_field(status), cusass_status_cause(status));
      return 1;
    }
    cusass_store(at, word);
  }
  return fwrite(code, 1, size, stdout) != size || fclose(stdout) != 0;
}
