/* library SET WORDS [INTERFACE]   prints each C interface's CPU nanoseconds per instruction
 * library SET                     writes random legal words, for a machine without real code */
#include "tests/conformance/words.h"
#include "tests/support/random_forms.h"
#include "tools/probe/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A batch's structs are still in the first-level cache, as those that a JIT has just built are. */
enum {
  BATCH = 32,
  WORDS_PER_TIMING = 4096,
  PASSES = 3,
  CLOCK_TRIES = 1000,
  RANDOM_WORDS = 1 << 20
};

struct batch {
  const cusass_set *set;
  const cusass_word *words;
  size_t count;
  cusass_instruction instructions[BATCH];
  size_t ends[BATCH + 1];
  char text[BATCH * CUSASS_TEXT_SIZE];
};

/* Each returns how many instructions it failed on. */
typedef size_t step(struct batch *batch);

static size_t classify(struct batch *batch) {
  size_t failed = 0;
  for (size_t i = 0; i < batch->count; i++)
    failed += !cusass_classify(batch->set, batch->words[i]);
  return failed;
}

static size_t decode(struct batch *batch) {
  size_t failed = 0;
  cusass_instruction instruction;
  for (size_t i = 0; i < batch->count; i++)
    failed += cusass_decode(batch->set, batch->words[i], &instruction) != CUSASS_OK;
  return failed;
}

static size_t keep_decoded(struct batch *batch) {
  for (size_t i = 0; i < batch->count; i++) {
    if (cusass_decode(batch->set, batch->words[i], &batch->instructions[i]) != CUSASS_OK)
      batch->instructions[i].form = NULL;
  }
  return 0;
}

/* Fills a zeroed struct from the parts of each instruction, as a JIT must, and encodes that. */
static size_t fill_and_encode(struct batch *batch) {
  size_t failed = 0;
  cusass_word word;
  for (size_t i = 0; i < batch->count; i++) {
    const cusass_instruction *parts = &batch->instructions[i];
    cusass_instruction filled = {
        .form = parts->form, .guard = parts->guard, .control = parts->control};
    memcpy(filled.modifiers, parts->modifiers, strlen(parts->modifiers));
    for (size_t k = 0; k < CUSASS_MAX_OPERANDS && parts->operands[k].kind != CUSASS_NONE; k++)
      filled.operands[k] = parts->operands[k];
    failed += cusass_encode(&filled, &word) != CUSASS_OK;
  }
  return failed;
}

static size_t write_lines(struct batch *batch, bool lossless) {
  size_t failed = 0;
  for (size_t i = 0; i < batch->count; i++) {
    const cusass_instruction *in = &batch->instructions[i];
    char *out = batch->text + batch->ends[i];
    uint64_t address = i * CUSASS_WORD_BYTES;
    failed += !in->form;
    batch->ends[i + 1] = batch->ends[i];
    if (in->form)
      batch->ends[i + 1] += lossless ? cusass_format_lossless(batch->set, in, address, NULL, out)
                                     : cusass_format(batch->set, in, address, out);
  }
  return failed;
}

static size_t format(struct batch *batch) {
  return write_lines(batch, false);
}

static size_t format_lossless(struct batch *batch) {
  return write_lines(batch, true);
}

static size_t keep_lines(struct batch *batch) {
  return keep_decoded(batch) + format_lossless(batch);
}

static size_t assemble(struct batch *batch) {
  size_t failed = 0;
  cusass_word word;
  for (size_t i = 0; i < batch->count; i++) {
    cusass_context context = {.address = i * CUSASS_WORD_BYTES};
    failed +=
        cusass_assemble(batch->set, batch->text + batch->ends[i],
                        batch->ends[i + 1] - batch->ends[i], &context, &word, NULL) != CUSASS_OK;
  }
  return failed;
}

static const struct interface {
  const char *name;
  step *prepare, *timed;
} interfaces[] = {{"cusass_classify", NULL, classify},
                  {"cusass_decode", NULL, decode},
                  {"cusass_encode, struct filled", keep_decoded, fill_and_encode},
                  {"cusass_format", keep_decoded, format},
                  {"cusass_format_lossless", keep_decoded, format_lossless},
                  {"cusass_assemble", keep_lines, assemble}};

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* The least of many tries, since the thread may lose its core during any one. */
static double cost_of_clock(void) {
  static double least;
  for (unsigned i = least > 0 ? CLOCK_TRIES : 0; i < CLOCK_TRIES; i++) {
    double start = nanoseconds();
    double time = nanoseconds() - start;
    least = !i || time < least ? time : least;
  }
  return least;
}

static double time_words(const struct interface *interface, struct batch *batch,
                         const cusass_word *words, size_t count, size_t *failed) {
  size_t most = interface->prepare ? BATCH : count;
  double total = 0;
  for (size_t first = 0; first < count; first += most) {
    batch->words = words + first;
    batch->count = count - first < most ? count - first : most;
    if (interface->prepare)
      interface->prepare(batch);
    double start = nanoseconds();
    *failed += interface->timed(batch);
    double end = nanoseconds();
    total += end - start - cost_of_clock();
  }
  return total;
}

/* The CPU clock is too slow to read for each batch. The wall clock reads no less, and each stretch
 * of code counts with its best pass, in which the thread will have kept its core. */
static void time_interface(const struct interface *interface, struct batch *batch,
                           const word_list *words) {
  size_t stretches = (words->count + WORDS_PER_TIMING - 1) / WORDS_PER_TIMING;
  double *least = allocate(stretches, sizeof *least);
  size_t failed = 0;
  double total = 0;
  for (unsigned pass = 0; pass < PASSES; pass++) {
    for (size_t i = 0; i < stretches; i++) {
      size_t rest = words->count - i * WORDS_PER_TIMING;
      double time = time_words(interface, batch, words->items + i * WORDS_PER_TIMING,
                               rest < WORDS_PER_TIMING ? rest : WORDS_PER_TIMING, &failed);
      least[i] = !pass || time < least[i] ? time : least[i];
      total += pass + 1 == PASSES ? least[i] : 0;
    }
  }
  printf("%s\t%.2f\n", interface->name, total / (double)words->count);
  if (failed)
    fprintf(stderr, "warning: %s failed on %zu words\n", interface->name, failed / PASSES);
  free(least);
}

static void time_interfaces(const cusass_set *set, const char *path, const char *only) {
  word_list words = {0};
  read_words(path, &words);
  struct batch *batch = allocate(1, sizeof *batch);
  batch->set = set;
  for (size_t i = 0; i < COUNT_OF(interfaces); i++) {
    if (!only || !strcmp(only, interfaces[i].name))
      time_interface(&interfaces[i], batch, &words);
  }
  free(batch);
  free(words.items);
}

static void write_random_words(const cusass_set *set) {
  uint64_t random = 1;
  word_list words = {0};
  for (const cusass_form *form = NULL; (form = cusass_next_form(set, form));) {
    cusass_word word;
    for (unsigned i = 0; i < 16 && random_member(set, form, &random, &word); i++)
      PUSH(words, word);
  }
  for (unsigned i = 0; words.count && i < RANDOM_WORDS; i++) {
    unsigned char bytes[CUSASS_WORD_BYTES];
    cusass_store(bytes, words.items[random_below(&random, words.count)]);
    fwrite(bytes, sizeof bytes, 1, stdout);
  }
  free(words.items);
}

int main(int argc, char **argv) {
  const cusass_set *set = argc > 1 ? cusass_find_set(argv[1]) : NULL;
  if (!set) {
    fputs("usage: library SET [WORDS [INTERFACE]]\n", stderr);
    return 2;
  }
  if (argc > 2)
    time_interfaces(set, argv[2], argv[3]);
  else
    write_random_words(set);
  return fflush(stdout) != 0;
}
