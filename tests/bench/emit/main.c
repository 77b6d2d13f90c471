/* Times typed encoders against hand-written shifts. The two take turns, and each one's best pass
 * counts. The words fit the first-level cache, so memory does not hide the difference. */
#include "emit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 256, REPEATS = 64, PASSES = 400, WORDS = WORDS_A_ROUND * ROUNDS };

static unsigned numbers[ROUNDS + 2];

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* Gives the lesser of `best` and this pass's nanoseconds per instruction. */
static double time_pass(emitter *emit, cusass_word *words, double best) {
  double start = now();
  for (unsigned i = 0; i < REPEATS; i++) {
    if (!emit(numbers, ROUNDS, words)) {
      fputs("bench-emit: error: an instruction was refused\n", stderr);
      exit(1);
    }
  }
  double time = (now() - start) / (REPEATS * WORDS);
  return time < best ? time : best;
}

static double compare(const char *name, emitter *by_hand, emitter *other) {
  static cusass_word expected[WORDS], words[WORDS];
  double hand_time = 1e9, time = 1e9;
  for (unsigned pass = 0; pass < PASSES; pass++) {
    hand_time = time_pass(by_hand, expected, hand_time);
    time = time_pass(other, words, time);
  }
  if (memcmp(words, expected, sizeof words) != 0) {
    fprintf(stderr, "bench-emit: error: %s: the words differ from those made by hand\n", name);
    exit(1);
  }
  printf("%-34s %7.2f %7.2f %7.2f\n", name, hand_time, time, time / hand_time);
  return time / hand_time;
}

int main(void) {
  for (unsigned i = 0, state = 1; i < ROUNDS + 2; i++) {
    state = state * 1664525 + 1013904223;
    numbers[i] = (state >> 16) % 256;
  }
  printf("%-34s %7s %7s %7s\n", "ns per instruction", "by hand", "ours", "ratio");
  compare("struct: FFMA, IADD3, ISETP, LDS", mixed_by_hand, mixed_by_struct);
  compare("typed: LDG", loads_by_hand, loads_typed);
  compare("typed: HMMA", products_by_hand, products_typed);
  compare("typed: BRA", branches_by_hand, branches_typed);
  double ratio = compare("typed: FFMA, IADD3, ISETP, LDS", mixed_by_hand, mixed_typed);
  printf("typed/by-hand: %.2f\n", ratio);
  return 0;
}
