/* How many registers a part covers is a function of a few bits. Random words show whether it varies
 * at all; if so, paths between them show which bits count, and then each value of those is asked. A
 * form is known only if the result predicts every mark that nvdisasm made for it. */
#include "uses.h"

#include "gen/document/facts.h"
#include "tools/probe/interpret.h"
#include "tools/probe/random.h"
#include "life_ranges.h"
#include "register_words.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  ROUNDS = 20,
  FIRST_WORDS = 16, /* random ones of each lane */
  MOST_ROWS = 256,  /* of one table that the first round goes through */
  SETBACKS = 3,     /* conclusions that may fail before the form is given up */
  CONFLICTS = 4,    /* paths for one count in a round */
  MOST_COUNT_BITS = 11,
  MODES = 2
};

enum fact_kind { FACT_ENDING, FACT_UNLISTED, FACT_SKIP };

static const struct facts *uses_facts(void) {
  static const unsigned char text[] = {
#include "uses.facts.inc"
  };
  static const char *const kinds[] = {"ending", "unlisted", "skip", NULL};
  static struct facts facts;
  if (!facts.list.count && !facts_parse("spec/uses.facts", text, sizeof text, kinds, &facts))
    exit(1);
  return &facts;
}

struct sample {
  struct question question;
  unsigned lane;
  size_t previous; /* on a path, the sample before; or else its own index */
};

struct inquiry {
  struct anatomy anatomy;
  uint64_t random;
  ARRAY(struct sample) samples;
  size_t asked;                                                /* the samples before this one */
  cusass_word bits[CUSASS_MAX_OPERANDS * CUSASS_PARTS][MODES]; /* that each count depends on */
  unsigned setbacks;
  bool open; /* the last round left questions */
};

/* One count to be learnt. */
struct count_goal {
  struct inquiry *inquiry;
  const struct register_part *part;
  unsigned mode;
};

static cusass_word word_of(const struct inquiry *inquiry, size_t sample) {
  return inquiry->samples.items[sample].question.word;
}

/* The count that a sample shows, or -1. */
static int seen_count(struct count_goal target, size_t index) {
  const struct sample *sample = &target.inquiry->samples.items[index];
  if (sample->lane != target.part->lane || !sample->question.answered)
    return -1;
  int first = named_register(&target.inquiry->anatomy, target.part, sample->question.word);
  if (first < 0)
    return -1;
  int count = 0;
  while (count < UINT8_MAX && is_marked(&sample->question.marks, target.mode, target.part->kind,
                                        (unsigned)(first + count)))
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
static size_t find_conflicts(struct count_goal target, cusass_word bits,
                             size_t pairs[CONFLICTS][2]) {
  const struct inquiry *inquiry = target.inquiry;
  ARRAY(struct observation) seen = {0};
  for (size_t i = 0; i < inquiry->samples.count; i++) {
    int count = seen_count(target, i);
    if (count >= 0)
      PUSH(seen, (struct observation){word_and(word_of(inquiry, i), bits), i, count});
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

/* The bits of the steps that changed the count, less those that the others make needless. */
static cusass_word relevant_bits(struct count_goal target) {
  const struct inquiry *inquiry = target.inquiry;
  cusass_word changing = {0, 0};
  for (size_t i = 0; i < inquiry->samples.count; i++) {
    size_t previous = inquiry->samples.items[i].previous;
    int count = previous == i ? -1 : seen_count(target, i);
    int previous_count = count < 0 ? -1 : seen_count(target, previous);
    if (previous_count >= 0 && previous_count != count)
      changing = word_or(changing, word_xor(word_of(inquiry, i), word_of(inquiry, previous)));
  }
  cusass_word bits = changing;
  FOR_EACH_BIT(bit, changing) {
    size_t pairs[CONFLICTS][2];
    if (!find_conflicts(target, word_without(bits, word_bit(bit)), pairs))
      bits = word_without(bits, word_bit(bit));
  }
  return bits;
}

static void add_sample(struct inquiry *inquiry, unsigned lane, cusass_word word, size_t previous) {
  PUSH(inquiry->samples, (struct sample){{.word = word}, lane, previous});
}

static bool add_drawn(struct inquiry *inquiry, unsigned lane, cusass_pattern pinned) {
  cusass_word word;
  bool found = draw_word(&inquiry->anatomy, lane, pinned, &inquiry->random, &word);
  if (found)
    add_sample(inquiry, lane, word, inquiry->samples.count);
  return found;
}

/* Asks a sample's setting of the selectors in every lane. */
static void add_lanes(struct inquiry *inquiry, size_t sample) {
  cusass_word selectors = inquiry->anatomy.selectors;
  cusass_pattern setting = {selectors, word_and(word_of(inquiry, sample), selectors)};
  for (unsigned lane = 0; lane < inquiry->anatomy.lane_count; lane++)
    add_drawn(inquiry, lane, setting);
}

static void add_random(struct inquiry *inquiry, unsigned count) {
  for (unsigned i = 0; i < count; i++) {
    if (add_drawn(inquiry, ALL_LANES, (cusass_pattern){0}))
      add_lanes(inquiry, inquiry->samples.count - 1);
  }
}

/* Adds a word for each row of a table, or each value of `bits`, that the lane has not yet shown. */
static void add_missing(struct inquiry *inquiry, unsigned lane, cusass_word bits,
                        const struct table *table) {
  bool *shown = allocate((size_t)1 << word_count(bits), sizeof *shown);
  for (size_t i = 0; i < inquiry->samples.count; i++) {
    const struct sample *sample = &inquiry->samples.items[i];
    shown[word_extract(sample->question.word, bits)] |= sample->lane == lane;
  }
  size_t count = table ? table->rows.count : (size_t)1 << word_count(bits);
  size_t step = table ? count / MOST_ROWS + 1 : 1;
  for (size_t i = 0; i < count; i += step) {
    size_t value = table ? table->rows.items[i].value : i;
    if (!shown[value])
      add_drawn(inquiry, lane, (cusass_pattern){bits, word_deposit(value, bits)});
  }
  free(shown);
}

/* Walks from one sample's selectors to another's, a bit at a time, over illegal words in between.
 */
static void add_path(struct inquiry *inquiry, size_t from, size_t to) {
  cusass_word word = word_of(inquiry, from);
  cusass_word way = word_and(word_xor(word, word_of(inquiry, to)), inquiry->anatomy.selectors);
  FOR_EACH_BIT(bit, way) {
    word = word_xor(word, word_bit(bit));
    if (form_accepts(inquiry->anatomy.form, word)) {
      add_sample(inquiry, inquiry->samples.items[to].lane, word, from);
      from = inquiry->samples.count - 1;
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

static void open_inquiry(struct inquiry *inquiry, const struct form *form) {
  find_anatomy(form, &inquiry->anatomy);
  inquiry->random = word_hash(form->fixed.value);
  inquiry->open = is_measurable(form);
  if (!inquiry->open)
    return;
  add_random(inquiry, FIRST_WORDS);
  for (unsigned lane = 0; lane < inquiry->anatomy.lane_count; lane++) {
    for (size_t i = 0; i < form->tables.count; i++)
      add_missing(inquiry, lane, form->tables.items[i].bits, &form->tables.items[i]);
  }
}

/* Learns from the answers. It then asks for paths where counts are still unexplained, or else puts
 * what has changed to the test. */
static void continue_inquiry(struct inquiry *inquiry) {
  const struct anatomy *anatomy = &inquiry->anatomy;
  size_t asked = inquiry->samples.count;
  bool changed = false;
  for (unsigned i = 0; i < anatomy->part_count * MODES; i++) {
    struct count_goal target = {inquiry, &anatomy->parts[i / MODES], CUSASS_READ + i % MODES};
    cusass_word bits = relevant_bits(target);
    size_t pairs[CONFLICTS][2];
    size_t conflicts = find_conflicts(target, bits, pairs);
    for (size_t k = 0; k < conflicts; k++)
      add_path(inquiry, pairs[k][0], pairs[k][1]);
    if (conflicts || word_equal(bits, inquiry->bits[i / MODES][i % MODES]))
      continue;
    changed = true;
    inquiry->bits[i / MODES][i % MODES] = bits;
    /* Where all selectors can be enumerated, no rare combination stays unseen. */
    bits = word_count(anatomy->selectors) <= MOST_COUNT_BITS ? anatomy->selectors : bits;
    if (word_count(bits) <= MOST_COUNT_BITS)
      add_missing(inquiry, target.part->lane, bits, NULL);
  }
  unsigned selector_count = word_count(anatomy->selectors);
  if (changed)
    add_random(inquiry, selector_count * selector_count / 3);
  inquiry->open = inquiry->samples.count > asked;
}

static bool ask_open(unsigned sm, struct inquiry *inquiries, size_t count) {
  cusass_word ending = {0, 0};
  const struct fact *fact = find_fact(FACT_ENDING, NULL);
  // NOLINTNEXTLINE(cert-err34-c): sixteen digits cannot overflow
  if (!fact || sscanf(fact->head.text, "%16" SCNx64 "%16" SCNx64, &ending.hi, &ending.lo) != 2) {
    fputs("spec/uses.facts: error: expected a line `ending WORD`\n", stderr);
    return false;
  }
  ARRAY(struct question) questions = {0};
  for (size_t i = 0; i < count; i++) {
    for (size_t k = inquiries[i].asked; inquiries[i].open && k < inquiries[i].samples.count; k++)
      PUSH(questions,
           (struct question){.word = inquiries[i].samples.items[k].question.word, .group = i});
  }
  bool asked = ask_ranges(sm, ending, questions.items, questions.count);
  for (size_t i = 0; i < questions.count; i++) {
    struct inquiry *inquiry = &inquiries[questions.items[i].group];
    inquiry->samples.items[inquiry->asked++].question = questions.items[i];
  }
  free(questions.items);
  return asked;
}

/* Adds the use, unless its count is always 0. A value that no legal word has counts 0. */
static bool add_use(struct form *form, struct count_goal target, cusass_word bits) {
  cusass_piece pieces[CUSASS_TABLE_PIECES] = {0};
  if (word_count(bits) > MOST_COUNT_BITS || !word_pieces(bits, pieces, CUSASS_TABLE_PIECES))
    return false;
  struct use use = {target.part->operand, target.part->part, target.mode, bits, {0}};
  use.counts.count = use.counts.capacity = (size_t)1 << word_count(bits);
  use.counts.items = allocate(use.counts.count, 1);
  bool needed = false;
  for (size_t i = 0; i < target.inquiry->samples.count; i++) {
    int count = seen_count(target, i);
    if (count > 0)
      use.counts.items[word_extract(target.inquiry->samples.items[i].question.word, bits)] =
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

static bool predicts(const struct anatomy *anatomy, const struct question *question) {
  const struct form *form = anatomy->form;
  struct marks marks = {0};
  if (form->guard)
    mark_run(&marks, (cusass_access){(uint8_t)form->guard, CUSASS_READ, DRAWN_GUARD, 1, 0});
  const struct register_part *part = anatomy->parts;
  for (size_t i = 0; i < form->uses.count; i++) {
    const struct use *use = &form->uses.items[i];
    while (part->operand != use->operand || part->part != use->part)
      part++;
    int first = named_register(anatomy, part, question->word);
    if (first >= 0)
      mark_run(&marks,
               (cusass_access){(uint8_t)part->kind, (uint8_t)use->mode, (uint16_t)first,
                               use->counts.items[word_extract(question->word, use->bits)], 0});
  }
  return memcmp(&marks, &question->marks, sizeof marks) == 0;
}

static void forget_uses(struct form *form) {
  while (form->uses.count)
    free(form->uses.items[--form->uses.count].counts.items);
  form->traits &= ~(unsigned)CUSASS_FORM_USES_KNOWN;
}

/* Gives the form its uses if they predict every sample. If not, it may reopen the inquiry. */
static void conclude(struct inquiry *inquiry, struct form *form) {
  const struct anatomy *anatomy = &inquiry->anatomy;
  bool known = true;
  for (unsigned i = 0; known && i < anatomy->part_count * MODES; i++) {
    struct count_goal target = {inquiry, &anatomy->parts[i / MODES], CUSASS_READ + i % MODES};
    known = add_use(form, target, inquiry->bits[i / MODES][i % MODES]);
  }
  bool answered = false;
  size_t missed = 0;
  for (size_t i = 0; known && i < inquiry->asked && missed < CONFLICTS; i++) {
    const struct question *question = &inquiry->samples.items[i].question;
    answered |= question->answered;
    if (question->answered && !predicts(anatomy, question)) {
      missed++;
      add_lanes(inquiry, i);
    }
  }
  inquiry->open = missed && inquiry->setbacks++ < SETBACKS;
  if (known && answered && !missed)
    form->traits |= CUSASS_FORM_USES_KNOWN;
  else
    forget_uses(form);
}

bool measure_uses(const char *arch, struct form **forms, size_t count) {
  unsigned sm = (unsigned)strtoul(arch + strcspn(arch, "0123456789"), NULL, 10);
  struct inquiry *inquiries = allocate(count + 1, sizeof *inquiries);
  for (size_t i = 0; i < count; i++) {
    forget_uses(forms[i]);
    open_inquiry(&inquiries[i], forms[i]);
  }
  bool asked = true;
  for (unsigned round = 0; asked && round < ROUNDS; round++) {
    asked = ask_open(sm, inquiries, count);
    for (size_t i = 0; asked && i < count; i++) {
      if (!inquiries[i].open)
        continue;
      continue_inquiry(&inquiries[i]);
      if (!inquiries[i].open)
        conclude(&inquiries[i], forms[i]);
    }
  }
  for (size_t i = 0; i < count; i++)
    free(inquiries[i].samples.items);
  free(inquiries);
  return asked;
}
