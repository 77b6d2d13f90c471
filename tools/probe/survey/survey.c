/* For each opcode: gather legal words, study one of each kind, and repeat on those still
 * unexplained. */
#include "survey.h"

#include "tools/probe/study.h"
#include "batch.h"

#include <stdlib.h>

enum {
  SWEEP_WORDS = 64,
  FIRST_WORDS = 192,
  MOST_FIRST_WORDS = 4000,
  ENOUGH_SEEDS = 48,
  EXAMPLES = 4,
  NEARBY_WORDS = 40,
  MOST_SEARCHES = 4,
  MOST_COMPILED = 4096,
  FAMILY_SIZE = OPCODES / FAMILIES
};

struct opcode {
  struct survey *survey;
  const struct family *family;
  unsigned number;
  bool recognised; /* nvdisasm has printed one of its words, if only with INVALID */
  bool fruitful;   /* the last search found seeds */
  struct findings findings;
};

/* A word that is legal under one opcode of a family often is under the others. */
struct family {
  struct opcode opcodes[FAMILY_SIZE];
  word_list examples;
  unsigned searches;
};

static cusass_word with_control(cusass_word word, size_t turn) {
  return word_merge(word, control_bits, turn % 8 == 7 ? drained_control : busy_control);
}

/* Sparse and dense fillings reach the forms that need many bits clear, or many set. */
static cusass_word filled(struct opcode *opcode, size_t turn) {
  uint64_t *random = &opcode->findings.random;
  cusass_word filling = turn == 0 || turn == 7 ? (cusass_word){0, 0} : random_word(random);
  for (size_t thinning = turn % 4; thinning; thinning--)
    filling = word_and(filling, random_word(random));
  if (turn % 5 == 2 && turn != 7)
    filling = word_without(body_bits, filling);
  return with_control(word_merge(word_deposit(opcode->number, opcode_bits), body_bits, filling),
                      turn);
}

/* Asks about the words that no form takes, and keeps the legal ones as seeds. Empties `words`. */
static void sow(struct opcode *opcode, word_list *words) {
  size_t count = 0;
  for (size_t i = 0; i < words->count; i++) {
    if (!form_of(&opcode->findings, words->items[i]))
      words->items[count++] = words->items[i];
  }
  const struct answer *answers = ask(words->items, count);
  for (size_t i = 0; i < count; i++) {
    struct reading reading;
    opcode->recognised |= answers[i].printed;
    if (read_answer(&answers[i], 0, &reading))
      PUSH(opcode->findings.seeds, make_seed(words->items[i], &reading));
  }
  words->count = 0;
}

static void sow_fillings(struct opcode *opcode, size_t first, size_t count, word_list *words) {
  for (size_t turn = first; turn < first + count; turn++)
    PUSH(*words, filled(opcode, turn));
  sow(opcode, words);
}

/* Rare forms mostly lie a few bits from known ones. */
static void add_nearby(struct opcode *opcode, word_list *words) {
  uint64_t *random = &opcode->findings.random;
  for (size_t i = 0; i < opcode->findings.forms.count; i++) {
    const struct form *form = &opcode->findings.forms.items[i];
    cusass_word telling = form->fixed.mask;
    for (size_t k = 0; k < form->tables.count; k++)
      telling = word_or(telling, form->tables.items[k].bits);
    telling = word_and(telling, body_bits);
    for (size_t turn = 0; turn < NEARBY_WORDS; turn++) {
      cusass_word word =
          word_merge(filled(opcode, turn + 8), telling, opcode->findings.bases.items[i]);
      cusass_word flips = word_and(telling, random_word(random));
      PUSH(*words, word_xor(word, turn % 2 ? flips : word_and(flips, random_word(random))));
    }
  }
}

static void sow_compiled(struct opcode *opcode, word_list *words) {
  const word_list *compiled = opcode->findings.compiled;
  size_t unexplained = 0;
  for (size_t i = 0; i < compiled->count; i++) {
    if (form_of(&opcode->findings, compiled->items[i]))
      continue;
    cusass_word word = word_merge(compiled->items[i], control_bits, busy_control);
    /* An even sample of them all. */
    size_t place = unexplained++ < MOST_COMPILED
                       ? (PUSH(*words, word), words->count - 1)
                       : random_below(&opcode->findings.random, unexplained);
    if (place < MOST_COMPILED)
      words->items[place] = word;
  }
  sow(opcode, words);
}

static bool is_wanted(const struct opcode *opcode) {
  const seed_list *seeds = &opcode->findings.seeds;
  for (size_t i = 0; i < seeds->count; i++) {
    if (target_wants(opcode->survey->target, seeds->items[i].signature))
      return true;
  }
  return false;
}

static void sweep(void *item) {
  struct opcode *opcode = item;
  word_list words = {0};
  sow_fillings(opcode, 0, SWEEP_WORDS, &words);
  /* Where few words are legal, it takes many to see each kind. */
  for (size_t done = 0, count = FIRST_WORDS;
       opcode->recognised && done < MOST_FIRST_WORDS && opcode->findings.seeds.count < ENOUGH_SEEDS;
       done += count, count *= 4)
    sow_fillings(opcode, SWEEP_WORDS + done, count, &words);
  free(words.items);
}

/* Compiled words come last, so that architectures which print alike get the same forms. */
static void search(void *item) {
  struct opcode *opcode = item;
  const struct family *family = opcode->family;
  word_list words = {0};
  for (size_t i = 0; i < family->examples.count; i++)
    PUSH(words, word_merge(family->examples.items[i], opcode_bits,
                           word_deposit(opcode->number, opcode_bits)));
  add_nearby(opcode, &words);
  sow_fillings(opcode, SWEEP_WORDS, opcode->findings.forms.count ? FIRST_WORDS : 0, &words);
  if (family->searches)
    sow_compiled(opcode, &words);
  free(words.items);
  opcode->fruitful = is_wanted(opcode);
  while (opcode->fruitful && study_wave(&opcode->findings))
    continue;
}

static void gather_examples(struct family *family) {
  family->examples.count = 0;
  for (size_t i = 0; i < FAMILY_SIZE; i++) {
    const struct findings *findings = &family->opcodes[i].findings;
    for (size_t k = 0; k < findings->seeds.count && k < EXAMPLES; k++)
      PUSH(family->examples, findings->seeds.items[findings->seeds.count - 1 - k].word);
    for (size_t k = 0; k < findings->bases.count; k++)
      PUSH(family->examples, findings->bases.items[k]);
  }
}

static void survey_family(void *item) {
  struct family *family = item;
  tasks_each(sweep, family->opcodes, FAMILY_SIZE, sizeof *family->opcodes);
  for (bool fruitful = true;
       (fruitful || family->searches == 1) && family->searches < MOST_SEARCHES;
       family->searches++) {
    gather_examples(family);
    tasks_each(search, family->opcodes, FAMILY_SIZE, sizeof *family->opcodes);
    fruitful = false;
    for (size_t i = 0; i < FAMILY_SIZE; i++)
      fruitful |= family->opcodes[i].fruitful;
  }
  free(family->examples.items);
}

void run_survey(void *item) {
  struct survey *survey = item;
  struct family *families = allocate(FAMILIES, sizeof *families);
  for (unsigned number = 0; number < OPCODES; number++) {
    struct family *family = &families[number % FAMILIES];
    family->opcodes[number / FAMILIES] =
        (struct opcode){.survey = survey,
                        .family = family,
                        .number = number,
                        .findings = {.compiled = &survey->corpus->by_opcode[number],
                                     .random = scramble(number + 1),
                                     .verbose = survey->verbose}};
  }
  tasks_each(survey_family, families, FAMILIES, sizeof *families);
  word_list bases = {0};
  for (unsigned number = 0; number < OPCODES; number++) {
    struct findings *findings = &families[number % FAMILIES].opcodes[number / FAMILIES].findings;
    for (size_t i = 0; i < findings->forms.count; i++)
      PUSH(survey->forms, findings->forms.items[i]);
    if (findings->bases.count)
      PUSH(bases, findings->bases.items[0]);
    survey->abandoned += findings->abandoned.count;
    findings_free(findings);
  }
  survey->spacing = measure_spacing(&bases);
  free(bases.items);
  free(families);
}
