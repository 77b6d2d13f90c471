/* The first byte picks a set. The rest is tried as words, and as a line of text. */
#include "tests/support/checks.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void expect_round_trips(struct trial *trial) {
  for (enum check check = CHECK_DECODE; check <= CHECK_LOSSLESS; check++) {
    if (run_check(check, trial) == FAILED) {
      fprintf(stderr, "%s: %s of %016llx%016llx: %s\n", cusass_set_name(trial->set),
              check_name(check), (unsigned long long)trial->word.hi,
              (unsigned long long)trial->word.lo, trial->ours);
      abort();
    }
  }
  cusass_access runs[CUSASS_MAX_ACCESSES];
  if (cusass_format(trial->set, &trial->instruction, trial->address, trial->ours) >=
          CUSASS_TEXT_SIZE ||
      cusass_accesses(&trial->instruction, runs) > CUSASS_MAX_ACCESSES)
    abort();
}

static bool find_label(void *user, const char *name, size_t length, uint64_t *address) {
  (void)user;
  *address = length * CUSASS_WORD_BYTES;
  return length && name[length - 1] != 'z';
}

static void try_text(struct trial *trial, const char *text, size_t length,
                     const cusass_context *context) {
  cusass_diagnostic diagnostic = {0};
  if (cusass_assemble(trial->set, text, length, context, &trial->word, &diagnostic) != CUSASS_OK) {
    if (diagnostic.offset > length)
      abort();
    return;
  }
  /* Only `.inst` may give a word that does not decode. */
  size_t start = 0;
  while (start < length && (unsigned char)text[start] <= ' ')
    start++;
  if (text[start] != '.' || run_check(CHECK_DECODE, trial) == PASSED)
    expect_round_trips(trial);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  size_t sets = 0;
  while (cusass_sets[sets])
    sets++;
  if (size == 0 || sets == 0)
    return 0;
  struct trial trial = {.set = cusass_sets[data[0] % sets], .address = 0x100};
  cusass_word last = {0, 0};
  for (size_t at = 1; at + CUSASS_WORD_BYTES <= size; at += CUSASS_WORD_BYTES) {
    last = trial.word = cusass_load(data + at);
    if (run_check(CHECK_DECODE, &trial) == PASSED)
      expect_round_trips(&trial);
  }
  const cusass_control control = {.stall = 1};
  cusass_context context = {
      .address = trial.address, .control = &control, .find_label = find_label};
  try_text(&trial, (const char *)data + 1, size - 1, &context);
  /* As in a listing with hex comments: a word, then text. */
  context.origin = &last;
  if (size > 1 + CUSASS_WORD_BYTES) {
    last = cusass_load(data + 1);
    try_text(&trial, (const char *)data + 1 + CUSASS_WORD_BYTES, size - 1 - CUSASS_WORD_BYTES,
             &context);
  }
  return 0;
}
