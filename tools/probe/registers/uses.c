/* The number of registers that a part of an operand covers, its count, is a function of a few
 * bits. Random words show whether it varies at all. If so, paths of single bit flips between two
 * such words show which bits matter, and then every value of those bits is asked about. A form's
 * uses count as known only if the result predicts every mark that nvdisasm made for it. */
#include "uses.h"

#include "gen/document/facts.h"
#include "gen/emit/interpret.h"
#include "life_ranges.h"
#include "register_words.h"
#include "tools/probe/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  ROUNDS = 20,
  FIRST_WORDS = 16, /* random words of each rank */
  MOST_ROWS = 256,  /* rows of one table that the first round tries */
  MOST_RETRIES = 3, /* conclusions that may fail before the form is given up */
  CONFLICTS = 4,    /* the most paths for one count in a round */
  MOST_COUNT_BITS = 11,
  MODES = 2
};

enum fact_kind { FACT_ENDING, FACT_UNLISTED, FACT_SKIP };

static const unsigned char uses_facts_text[] = {
#include "uses.facts.inc"
};

static const struct facts *uses_facts(void) {
  static const char *const kinds[] = {"ending", "unlisted", "skip", NULL};
  static struct facts facts;
  if (!facts.list.count &&
      !facts_parse("spec/uses.facts", uses_facts_text, sizeof uses_facts_text, kinds, &facts))
    exit(1);
  return &facts;
}

struct sample {
  struct question question;
  unsigned rank;
  size_t previous; /* on a path, the sample before; or else its own index */
};

struct measurement {
  struct register_layout layout;
  uint64_t random;
  ARRAY(struct sample) samples;
  size_t asked; /* how many samples nvdisasm has seen */
  cusass_word bits[CUSASS_MAX_OPERANDS * CUSASS_PARTS][MODES]; /* what each count depends on */
  unsigned retries;
  bool open; /* the last round left questions */
};

/* One count to be learned: how many registers a part reads, or how many it writes. */
struct count_goal {
  struct measurement *measurement;
  const struct register_part *part;
  unsigned mode;
};

static cusass_word word_of(const struct measurement *measurement, size_t sample) {
  return measurement->samples.items[sample].question.word;
}

/* Returns the count that a sample shows, or -1 if it shows none. */
static int seen_count(struct count_goal goal, size_t index) {
  const struct sample *sample = &goal.measurement->samples.items[index];
  if (sample->rank != goal.part->rank || !sample->question.answered)
    return -1;
  int first = named_register(&goal.measurement->layout, goal.part, sample->question.word);
  if (first < 0)
    return -1;
  int count = 0;
  while (count < UINT8_MAX &&
         is_marked(&sample->question.marks, goal.mode, goal.part->kind, (unsigned)(first + count)))
    count++;
  return count;
}

struct observation {
  cusass_word bits;
  size_t sample;
  int count;
};

static int by_bits(const void *left, const void *right) {
  const struct observation *a = left;
  const struct observation *b = right;
  int order = memcmp(&a->bits, &b->bits, sizeof a->bits);
  return order ? order : (a->sample > b->sample) - (a->sample < b->sample);
}

/* Finds up to CONFLICTS pairs of samples that agree in these bits, but not in their counts. */
static size_t find_conflicts(struct count_goal goal, cusass_word bits, size_t pairs[CONFLICTS][2]) {
  const struct measurement *measurement = goal.measurement;
  ARRAY(struct observation) seen = {0};
  for (size_t i = 0; i < measurement->samples.count; i++) {
    int count = seen_count(goal, i);
    if (count >= 0)
      PUSH(seen, (struct observation){word_and(word_of(measurement, i), bits), i, count});
  }
  if (seen.count)
    qsort(seen.items, seen.count, sizeof *seen.items, by_bits);
  size_t found = 0;
  for (size_t i = 1; i < seen.count && found < CONFLICTS; i++) {
    const struct observation *pair = &seen.items[i - 1];
    if (word_equal(pair[0].bits, pair[1].bits) && pair[0].count != pair[1].count) {
      pairs[found][0] = pair[0].sample;
      pairs[found++][1] = pair[1].sample;
    }
  }
  free(seen.items);
  return found;
}

/* Returns the bits whose flip changed the count on some path, less those that the others
 * explain. */
static cusass_word relevant_bits(struct count_goal goal) {
  const struct measurement *measurement = goal.measurement;
  cusass_word changing = {0, 0};
  for (size_t i = 0; i < measurement->samples.count; i++) {
    size_t previous = measurement->samples.items[i].previous;
    int count = previous == i ? -1 : seen_count(goal, i);
    int previous_count = count < 0 ? -1 : seen_count(goal, previous);
    if (previous_count >= 0 && previous_count != count)
      changing =
          word_or(changing, word_xor(word_of(measurement, i), word_of(measurement, previous)));
  }
  cusass_word bits = changing;
  FOR_EACH_BIT(bit, changing) {
    size_t pairs[CONFLICTS][2];
    if (!find_conflicts(goal, word_without(bits, word_bit(bit)), pairs))
      bits = word_without(bits, word_bit(bit));
  }
  return bits;
}

static void add_sample(struct measurement *measurement, unsigned rank, cusass_word word,
                       size_t previous) {
  PUSH(measurement->samples, (struct sample){{.word = word}, rank, previous});
}

static bool add_drawn(struct measurement *measurement, unsigned rank, cusass_pattern pinned) {
  cusass_word word;
  bool found = draw_word(&measurement->layout, rank, pinned, &measurement->random, &word);
  if (found)
    add_sample(measurement, rank, word, measurement->samples.count);
  return found;
}

/* Adds a word of each rank with the same selector bits as a sample. */
static void add_ranks(struct measurement *measurement, size_t sample) {
  cusass_word selectors = measurement->layout.selectors;
  cusass_pattern setting = {selectors, word_and(word_of(measurement, sample), selectors)};
  for (unsigned rank = 0; rank < measurement->layout.rank_count; rank++)
    add_drawn(measurement, rank, setting);
}

static void add_random(struct measurement *measurement, unsigned count) {
  for (unsigned i = 0; i < count; i++) {
    if (add_drawn(measurement, ANY_RANK, (cusass_pattern){0}))
      add_ranks(measurement, measurement->samples.count - 1);
  }
}

/* Adds a word for each row of a table, or each value of `bits`, that this rank has not yet
 * shown. */
static void add_missing(struct measurement *measurement, unsigned rank, cusass_word bits,
                        const struct table *table) {
  bool *shown = allocate((size_t)1 << word_count(bits), sizeof *shown);
  for (size_t i = 0; i < measurement->samples.count; i++) {
    const struct sample *sample = &measurement->samples.items[i];
    shown[word_extract(sample->question.word, bits)] |= sample->rank == rank;
  }
  size_t count = table ? table->rows.count : (size_t)1 << word_count(bits);
  size_t step = table ? count / MOST_ROWS + 1 : 1;
  for (size_t i = 0; i < count; i += step) {
    size_t value = table ? table->rows.items[i].value : i;
    if (!shown[value])
      add_drawn(measurement, rank, (cusass_pattern){bits, word_deposit(value, bits)});
  }
  free(shown);
}

/* Adds a path from one sample's selector bits to another's. It flips one bit at a time, and
 * skips illegal words. */
static void add_path(struct measurement *measurement, size_t from, size_t to) {
  cusass_word word = word_of(measurement, from);
  cusass_word way =
      word_and(word_xor(word, word_of(measurement, to)), measurement->layout.selectors);
  FOR_EACH_BIT(bit, way) {
    word = word_xor(word, word_bit(bit));
    if (form_accepts(measurement->layout.form, word)) {
      add_sample(measurement, measurement->samples.items[to].rank, word, from);
      from = measurement->samples.count - 1;
    }
  }
}

/* The first fact of that kind that has the name, or any name for NULL. */
static const struct fact *find_fact(enum fact_kind kind, const char *name) {
  const struct facts *facts = uses_facts();
  for (size_t i = 0; i < facts->list.count; i++) {
    const struct fact *fact = &facts->list.items[i];
    if (fact->kind == kind && (!name || span_is(fact->head, name)))
      return fact;
  }
  return NULL;
}

static bool is_measurable(const struct form *form) {
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    for (size_t k = 0; table->role == CUSASS_TABLE_TEXT && k < table->rows.count; k++) {
      if (find_fact(FACT_UNLISTED, table->rows.items[k].text))
        return false;
    }
  }
  return !find_fact(FACT_SKIP, form->mnemonic);
}

static void start_measurement(struct measurement *measurement, const struct form *form) {
  find_register_layout(form, &measurement->layout);
  measurement->random = word_hash(form->fixed.value);
  measurement->open = is_measurable(form);
  if (!measurement->open)
    return;
  add_random(measurement, FIRST_WORDS);
  for (unsigned rank = 0; rank < measurement->layout.rank_count; rank++) {
    for (size_t i = 0; i < form->tables.count; i++)
      add_missing(measurement, rank, form->tables.items[i].bits, &form->tables.items[i]);
  }
}

/* Learns from the answers, and plans the next round: paths where a count is still unexplained,
 * and tests of what has changed. */
static void continue_measurement(struct measurement *measurement) {
  const struct register_layout *layout = &measurement->layout;
  size_t asked = measurement->samples.count;
  bool changed = false;
  for (unsigned i = 0; i < layout->part_count * MODES; i++) {
    struct count_goal goal = {measurement, &layout->parts[i / MODES], CUSASS_READ + i % MODES};
    cusass_word bits = relevant_bits(goal);
    size_t pairs[CONFLICTS][2];
    size_t conflicts = find_conflicts(goal, bits, pairs);
    for (size_t k = 0; k < conflicts; k++)
      add_path(measurement, pairs[k][0], pairs[k][1]);
    if (conflicts || word_equal(bits, measurement->bits[i / MODES][i % MODES]))
      continue;
    changed = true;
    measurement->bits[i / MODES][i % MODES] = bits;
    /* Where all selectors can be enumerated, no rare combination stays unseen. */
    bits = word_count(layout->selectors) <= MOST_COUNT_BITS ? layout->selectors : bits;
    if (word_count(bits) <= MOST_COUNT_BITS)
      add_missing(measurement, goal.part->rank, bits, NULL);
  }
  unsigned selector_count = word_count(layout->selectors);
  if (changed)
    add_random(measurement, selector_count * selector_count / 3);
  measurement->open = measurement->samples.count > asked;
}

static bool ask_open(unsigned sm, struct measurement *measurements, size_t count) {
  cusass_word ending = {0, 0};
  const struct fact *fact = find_fact(FACT_ENDING, NULL);
  // NOLINTNEXTLINE(cert-err34-c): sixteen digits cannot overflow
  if (!fact || sscanf(fact->head.text, "%16" SCNx64 "%16" SCNx64, &ending.hi, &ending.lo) != 2) {
    fputs("spec/uses.facts: error: expected a line `ending WORD`\n", stderr);
    return false;
  }
  ARRAY(struct question) questions = {0};
  for (size_t i = 0; i < count; i++) {
    for (size_t k = measurements[i].asked;
         measurements[i].open && k < measurements[i].samples.count; k++)
      PUSH(questions,
           (struct question){.word = measurements[i].samples.items[k].question.word, .group = i});
  }
  bool asked = ask_ranges(sm, ending, questions.items, questions.count);
  for (size_t i = 0; i < questions.count; i++) {
    struct measurement *measurement = &measurements[questions.items[i].group];
    measurement->samples.items[measurement->asked++].question = questions.items[i];
  }
  free(questions.items);
  return asked;
}

/* Adds the use, unless its count is always 0. A value that no legal word has counts 0. */
static bool add_use(struct form *form, struct count_goal goal, cusass_word bits) {
  cusass_piece pieces[CUSASS_TABLE_PIECES] = {0};
  if (word_count(bits) > MOST_COUNT_BITS || !word_pieces(bits, pieces, CUSASS_TABLE_PIECES))
    return false;
  struct use use = {goal.part->operand, goal.part->part, goal.mode, bits, {0}};
  use.counts.count = use.counts.capacity = (size_t)1 << word_count(bits);
  use.counts.items = allocate(use.counts.count, 1);
  bool needed = false;
  for (size_t i = 0; i < goal.measurement->samples.count; i++) {
    int count = seen_count(goal, i);
    if (count > 0)
      use.counts.items[word_extract(goal.measurement->samples.items[i].question.word, bits)] =
          (uint8_t)count;
    needed |= count > 0;
  }
  struct use *last = form->uses.count ? &form->uses.items[form->uses.count - 1] : NULL;
  if (last && last->operand == use.operand && last->part == use.part &&
      word_equal(last->bits, bits) &&
      memcmp(last->counts.items, use.counts.items, use.counts.count) == 0) {
    last->mode |= use.mode;
    needed = false;
  }
  if (needed)
    PUSH(form->uses, use);
  else
    free(use.counts.items);
  return form->uses.count <= MAX_USES;
}

static struct marks predicted_marks(const struct register_layout *layout, cusass_word word) {
  const struct form *form = layout->form;
  struct marks marks = {0};
  if (form->guard)
    mark_run(&marks, (cusass_access){(uint8_t)form->guard, CUSASS_READ, DRAWN_GUARD, 1, 0});
  for (unsigned k = 0; k < layout->part_count; k++) {
    const struct register_part *part = &layout->parts[k];
    int first = named_register(layout, part, word);
    for (size_t i = 0; first >= 0 && i < form->uses.count; i++) {
      const struct use *use = &form->uses.items[i];
      if (part->operand == use->operand && part->part == use->part)
        mark_run(&marks, (cusass_access){(uint8_t)part->kind, (uint8_t)use->mode, (uint16_t)first,
                                         use->counts.items[word_extract(word, use->bits)], 0});
    }
  }
  return marks;
}

static bool predicts(const struct register_layout *layout, const struct question *question) {
  struct marks marks = predicted_marks(layout, question->word);
  return memcmp(&marks, &question->marks, sizeof marks) == 0;
}

static void forget_uses(struct form *form) {
  while (form->uses.count)
    free(form->uses.items[--form->uses.count].counts.items);
  form->traits &= ~(unsigned)CUSASS_FORM_USES_KNOWN;
}

/* Gives the form its uses if they predict every sample. If not, it may plan another round. */
static void conclude(struct measurement *measurement, struct form *form) {
  const struct register_layout *layout = &measurement->layout;
  bool known = true;
  for (unsigned i = 0; known && i < layout->part_count * MODES; i++) {
    struct count_goal goal = {measurement, &layout->parts[i / MODES], CUSASS_READ + i % MODES};
    known = add_use(form, goal, measurement->bits[i / MODES][i % MODES]);
  }
  bool answered = false;
  size_t missed = 0;
  for (size_t i = 0; known && i < measurement->asked && missed < CONFLICTS; i++) {
    const struct question *question = &measurement->samples.items[i].question;
    answered |= question->answered;
    if (question->answered && !predicts(layout, question)) {
      missed++;
      add_ranks(measurement, i);
    }
  }
  measurement->open = missed && measurement->retries++ < MOST_RETRIES;
  if (known && answered && !missed)
    form->traits |= CUSASS_FORM_USES_KNOWN;
  else
    forget_uses(form);
}

bool measure_uses(unsigned sm, struct form **forms, size_t count) {
  struct measurement *measurements = allocate(count + 1, sizeof *measurements);
  for (size_t i = 0; i < count; i++) {
    forget_uses(forms[i]);
    start_measurement(&measurements[i], forms[i]);
  }
  bool asked = true;
  for (unsigned round = 0; asked && round < ROUNDS; round++) {
    asked = ask_open(sm, measurements, count);
    for (size_t i = 0; asked && i < count; i++) {
      if (!measurements[i].open)
        continue;
      continue_measurement(&measurements[i]);
      if (!measurements[i].open)
        conclude(&measurements[i], forms[i]);
    }
  }
  for (size_t i = 0; i < count; i++)
    free(measurements[i].samples.items);
  free(measurements);
  return asked;
}

/* Plans a few random words, and one for each row of the smaller tables of modifiers. */
static void start_check(struct measurement *measurement, const struct form *form) {
  enum { RANDOM_WORDS = 2, LARGEST_TABLE = 16 };
  find_register_layout(form, &measurement->layout);
  measurement->random = word_hash(form->fixed.value);
  measurement->open = form->traits & CUSASS_FORM_USES_KNOWN && is_measurable(form);
  if (!measurement->open)
    return;
  add_random(measurement, RANDOM_WORDS);
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    if (table->role != CUSASS_TABLE_MODIFIER || table->rows.count > LARGEST_TABLE)
      continue;
    for (unsigned rank = 0; rank < measurement->layout.rank_count; rank++)
      add_missing(measurement, rank, table->bits, table);
  }
}

bool check_uses(unsigned sm, const struct form *const *forms, size_t count, struct use_fault *out) {
  struct measurement *measurements = allocate(count + 1, sizeof *measurements);
  for (size_t i = 0; i < count; i++)
    start_check(&measurements[i], forms[i]);
  bool asked = ask_open(sm, measurements, count);
  for (size_t i = 0; i < count; i++) {
    const struct measurement *measurement = &measurements[i];
    out[i] = (struct use_fault){0};
    for (size_t k = 0; asked && !out[i].text.size && k < measurement->samples.count; k++) {
      const struct question *question = &measurement->samples.items[k].question;
      if (!question->answered || predicts(&measurement->layout, question))
        continue;
      struct marks ours = predicted_marks(&measurement->layout, question->word);
      out[i].word = question->word;
      say_mark_differences(&out[i].text, &ours, &question->marks);
    }
    free(measurement->samples.items);
  }
  free(measurements);
  return asked;
}
