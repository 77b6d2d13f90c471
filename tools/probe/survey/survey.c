/* For each opcode, this gathers legal words, studies one of each signature, and repeats with the
 * words that no form takes yet. */
#include "survey.h"

#include "batch.h"
#include "tools/probe/enumerate/enumerate.h"
#include "tools/probe/operands/operands.h"

#include <stdlib.h>

enum {
  SWEEP_WORDS = 64,        /* random words that every opcode gets */
  FIRST_WORDS = 192,       /* further ones for an opcode that nvdisasm knows */
  MOST_FIRST_WORDS = 4000, /* they continue up to about this many, or until ENOUGH_SEEDS */
  ENOUGH_SEEDS = 48,
  EXAMPLES = 4,      /* seeds that an opcode lends to its family */
  NEARBY_WORDS = 40, /* tried around each known form */
  MOST_SEARCHES = 4,
  MOST_COMPILED = 4096, /* compiled words of one opcode that a search asks about */
  FAMILY_SIZE = OPCODES / FAMILIES
};

struct opcode {
  struct survey *survey;
  const struct family *family;
  unsigned number;
  bool recognised;  /* nvdisasm has printed one of its words, if only with INVALID */
  bool found_seeds; /* the last search found seeds */
  struct opcode_forms found;
};

/* A word that is legal under one opcode of a family is often legal under the others too. */
struct family {
  struct opcode opcodes[FAMILY_SIZE];
  word_list examples;
  unsigned size; /* how many of the opcodes are surveyed */
  unsigned searches;
};

static cusass_word with_control(cusass_word word, size_t turn) {
  return word_merge(word, control_bits, turn % 8 == 7 ? unstalled_control : stalled_control);
}

/* Returns a random word of the opcode. Its density varies with `turn`, since some forms need
 * many bits clear and others many bits set. */
static cusass_word random_opcode_word(struct opcode *opcode, size_t turn) {
  uint64_t *random = &opcode->found.random;
  cusass_word filling = turn == 0 || turn == 7 ? (cusass_word){0, 0} : random_word(random);
  for (size_t thinning = turn % 4; thinning; thinning--)
    filling = word_and(filling, random_word(random));
  if (turn % 5 == 2 && turn != 7)
    filling = word_without(body_bits, filling);
  return with_control(word_merge(word_deposit(opcode->number, opcode_bits), body_bits, filling),
                      turn);
}

/* Asks about the words that no form takes, and keeps the legal ones as seeds. Empties `words`. */
static void add_seeds(struct opcode *opcode, word_list *words) {
  size_t count = 0;
  for (size_t i = 0; i < words->count; i++) {
    if (!has_form(&opcode->found, words->items[i]))
      words->items[count++] = words->items[i];
  }
  const struct answer *answers = ask(words->items, count);
  for (size_t i = 0; i < count; i++) {
    struct reading reading;
    opcode->recognised |= answers[i].printed;
    if (read_answer(&answers[i], 0, &reading))
      PUSH(opcode->found.seeds, make_seed(words->items[i], &reading));
  }
  words->count = 0;
}

static void add_random_seeds(struct opcode *opcode, size_t first, size_t count, word_list *words) {
  for (size_t turn = first; turn < first + count; turn++)
    PUSH(*words, random_opcode_word(opcode, turn));
  add_seeds(opcode, words);
}

/* Rare forms mostly lie a few bits from known ones. */
static void add_nearby(struct opcode *opcode, word_list *words) {
  uint64_t *random = &opcode->found.random;
  for (size_t i = 0; i < opcode->found.forms.count; i++) {
    const struct form *form = &opcode->found.forms.items[i];
    cusass_word distinguishing = form->fixed.mask;
    for (size_t k = 0; k < form->tables.count; k++)
      distinguishing = word_or(distinguishing, form->tables.items[k].bits);
    distinguishing = word_and(distinguishing, body_bits);
    for (size_t turn = 0; turn < NEARBY_WORDS; turn++) {
      cusass_word word = word_merge(random_opcode_word(opcode, turn + 8), distinguishing,
                                    opcode->found.bases.items[i]);
      cusass_word flips = word_and(distinguishing, random_word(random));
      PUSH(*words, word_xor(word, turn % 2 ? flips : word_and(flips, random_word(random))));
    }
  }
}

static void add_compiled_seeds(struct opcode *opcode, word_list *words) {
  const word_list *compiled = opcode->found.compiled;
  size_t unexplained = 0;
  for (size_t i = 0; i < compiled->count; i++) {
    if (has_form(&opcode->found, compiled->items[i]))
      continue;
    cusass_word word = word_merge(compiled->items[i], control_bits, stalled_control);
    /* Reservoir sampling gives each word the same chance. */
    size_t place = unexplained++ < MOST_COMPILED ? (PUSH(*words, word), words->count - 1)
                                                 : random_below(&opcode->found.random, unexplained);
    if (place < MOST_COMPILED)
      words->items[place] = word;
  }
  add_seeds(opcode, words);
}

static bool is_wanted(const struct opcode *opcode) {
  const seed_list *seeds = &opcode->found.seeds;
  for (size_t i = 0; i < seeds->count; i++) {
    if (target_wants(opcode->survey->target, seeds->items[i].signature))
      return true;
  }
  return false;
}

static void sweep(void *item) {
  struct opcode *opcode = item;
  word_list words = {0};
  add_random_seeds(opcode, 0, SWEEP_WORDS, &words);
  /* Where few words are legal, it takes many tries to see each signature. */
  for (size_t done = 0, count = FIRST_WORDS;
       opcode->recognised && done < MOST_FIRST_WORDS && opcode->found.seeds.count < ENOUGH_SEEDS;
       done += count, count *= 4)
    add_random_seeds(opcode, SWEEP_WORDS + done, count, &words);
  free(words.items);
}

/* Looks for seeds and studies them. Compiled words are tried only after the first search, so
 * that two architectures which print alike get the same forms whatever their compiled code. */
static void search(void *item) {
  struct opcode *opcode = item;
  const struct family *family = opcode->family;
  word_list words = {0};
  for (size_t i = 0; i < family->examples.count; i++)
    PUSH(words, word_merge(family->examples.items[i], opcode_bits,
                           word_deposit(opcode->number, opcode_bits)));
  add_nearby(opcode, &words);
  add_random_seeds(opcode, SWEEP_WORDS, opcode->found.forms.count ? FIRST_WORDS : 0, &words);
  if (family->searches)
    add_compiled_seeds(opcode, &words);
  free(words.items);
  opcode->found_seeds = is_wanted(opcode);
  while (opcode->found_seeds && study_batch(&opcode->found))
    continue;
}

static void gather_examples(struct family *family) {
  family->examples.count = 0;
  for (size_t i = 0; i < FAMILY_SIZE; i++) {
    const struct opcode_forms *found = &family->opcodes[i].found;
    for (size_t k = 0; k < found->seeds.count && k < EXAMPLES; k++)
      PUSH(family->examples, found->seeds.items[found->seeds.count - 1 - k].word);
    for (size_t k = 0; k < found->bases.count; k++)
      PUSH(family->examples, found->bases.items[k]);
  }
}

static void survey_family(void *item) {
  struct family *family = item;
  tasks_each(sweep, family->opcodes, family->size, sizeof *family->opcodes);
  for (bool found_seeds = true;
       (found_seeds || family->searches == 1) && family->searches < MOST_SEARCHES;
       family->searches++) {
    gather_examples(family);
    tasks_each(search, family->opcodes, family->size, sizeof *family->opcodes);
    found_seeds = false;
    for (size_t i = 0; i < FAMILY_SIZE; i++)
      found_seeds |= family->opcodes[i].found_seeds;
  }
  free(family->examples.items);
}

/* Whether nvdisasm ignores bit 91 under every opcode, as it does on Volta. Each form would
 * otherwise be found twice. */
static bool ignores_high_opcode_bit(void) {
  word_list words = {0};
  for (unsigned number = 0; number < OPCODES; number++)
    PUSH(words, word_or(word_deposit(number, opcode_bits), stalled_control));
  const struct answer *answers = ask(words.items, words.count);
  bool ignored = true;
  for (unsigned number = 0; ignored && number < OPCODES / 2; number++) {
    struct reading low;
    struct reading high;
    read_answer(&answers[number], 0, &low);
    read_answer(&answers[number + OPCODES / 2], 0, &high);
    ignored = low.signature == high.signature;
  }
  free(words.items);
  return ignored;
}

static void free_high_opcode_bit(struct form *form) {
  form->fixed.mask = word_without(form->fixed.mask, word_bit(HIGH_OPCODE_BIT));
  form->unprinted.mask = word_or(form->unprinted.mask, word_bit(HIGH_OPCODE_BIT));
}

void run_survey(void *item) {
  struct survey *survey = item;
  bool has_short_opcodes = ignores_high_opcode_bit();
  struct family *families = allocate(FAMILIES, sizeof *families);
  for (unsigned number = 0; number < OPCODES; number++) {
    struct family *family = &families[number % FAMILIES];
    family->size = has_short_opcodes ? FAMILY_SIZE / 2 : FAMILY_SIZE;
    family->opcodes[number / FAMILIES] =
        (struct opcode){.survey = survey,
                        .family = family,
                        .number = number,
                        .found = {.compiled = &survey->corpus->by_opcode[number],
                                  .random = scramble(number + 1),
                                  .verbose = survey->verbose}};
  }
  tasks_each(survey_family, families, FAMILIES, sizeof *families);
  word_list bases = {0};
  for (unsigned number = 0; number < OPCODES; number++) {
    struct opcode_forms *found = &families[number % FAMILIES].opcodes[number / FAMILIES].found;
    for (size_t i = 0; i < found->forms.count; i++)
      PUSH(survey->forms, found->forms.items[i]);
    if (found->bases.count)
      PUSH(bases, found->bases.items[0]);
    survey->abandoned += found->abandoned.count;
    opcode_forms_free(found);
  }
  for (size_t i = 0; has_short_opcodes && i < survey->forms.count; i++)
    free_high_opcode_bit(&survey->forms.items[i]);
  survey->spacing = measure_spacing(&bases);
  free(bases.items);
  free(families);
}
