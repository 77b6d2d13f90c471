/* How many registers a part covers is a function of a few bits. Random words show whether it varies
 * at all; if so, single flips show which bits count, and then each value of those is asked. A form
 * is known only if the result predicts every mark that nvdisasm made for it. */
#include "uses.h"

#include "interpret.h"
#include "random.h"
#include "uses_ranges.h"
#include "uses_words.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  ROUNDS = 10,
  RANDOM_WORDS = 12, /* of each lane in a round */
  MOST_ROWS = 256,   /* of one table that the first round goes through */
  STARS = 2,         /* words of each lane in a round that have each selector flipped */
  MOST_COUNT_BITS = 10,
  MODES = 2
};

static const unsigned char facts[] = {
#include "uses.facts.inc"
    0};

struct sample {
  struct question question;
  unsigned lane;
  size_t centre; /* the sample that this differs from in one bit, or itself */
};

struct inquiry {
  struct anatomy anatomy;
  uint64_t random;
  LIST(struct sample) samples;
  size_t asked;                                                /* the samples before this one */
  cusass_word bits[CUSASS_MAX_OPERANDS * CUSASS_PARTS][MODES]; /* that each count depends on */
  bool open;                                                   /* the last round changed those */
};

/* One count to be learnt. */
struct target {
  struct inquiry *inquiry;
  const struct register_part *part;
  unsigned mode;
};

/* The count that a sample shows, or -1. */
static int seen_count(struct target target, size_t index) {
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
  cusass_word word;
  int count;
};

static int by_word(const void *left, const void *right) {
  return memcmp(left, right, sizeof(cusass_word));
}

/* Whether observations that agree in these bits agree in their counts. */
static bool explains(cusass_word bits, const struct observation *seen, size_t count) {
  struct observation *sorted = allocate(count + 1, sizeof *sorted);
  for (size_t i = 0; i < count; i++)
    sorted[i] = (struct observation){word_and(seen[i].word, bits), seen[i].count};
  qsort(sorted, count, sizeof *sorted, by_word);
  bool agree = true;
  for (size_t i = 1; i < count; i++)
    agree &=
        !word_equal(sorted[i].word, sorted[i - 1].word) || sorted[i].count == sorted[i - 1].count;
  free(sorted);
  return agree;
}

/* The fewest selectors that explain the samples, keeping those whose flip changed the count. */
static cusass_word relevant_bits(struct target target) {
  const struct inquiry *inquiry = target.inquiry;
  LIST(struct observation) seen = {0};
  cusass_word proven = {0, 0};
  bool varies = false;
  for (size_t i = 0; i < inquiry->samples.count; i++) {
    const struct sample *sample = &inquiry->samples.items[i];
    int count = seen_count(target, i);
    if (count < 0)
      continue;
    LIST_PUSH(seen, (struct observation){sample->question.word, count});
    varies |= count != seen.items[0].count;
    int centre_count = seen_count(target, sample->centre);
    if (centre_count >= 0 && centre_count != count)
      proven = word_or(proven, word_xor(sample->question.word,
                                        inquiry->samples.items[sample->centre].question.word));
  }
  cusass_word bits = varies ? inquiry->anatomy.selectors : proven;
  cusass_word doubtful = word_without(bits, proven);
  FOR_EACH_BIT(bit, doubtful) {
    if (explains(word_without(bits, word_bit(bit)), seen.items, seen.count))
      bits = word_without(bits, word_bit(bit));
  }
  free(seen.items);
  return bits;
}

static void add_sample(struct inquiry *inquiry, unsigned lane, cusass_word word, size_t centre) {
  LIST_PUSH(inquiry->samples, (struct sample){{.word = word}, lane, centre});
}

static bool add_drawn(struct inquiry *inquiry, unsigned lane, cusass_word bits, uint64_t value) {
  cusass_word word;
  cusass_pattern pinned = {bits, word_deposit(value, bits)};
  bool found = draw_word(&inquiry->anatomy, lane, pinned, &inquiry->random, &word);
  if (found)
    add_sample(inquiry, lane, word, inquiry->samples.count);
  return found;
}

static void add_random(struct inquiry *inquiry, unsigned lane) {
  for (unsigned i = 0; i < RANDOM_WORDS; i++)
    add_drawn(inquiry, lane, (cusass_word){0, 0}, 0);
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
      add_drawn(inquiry, lane, bits, value);
  }
  free(shown);
}

static void add_star(struct inquiry *inquiry, unsigned lane) {
  size_t centre = inquiry->samples.count;
  if (!add_drawn(inquiry, lane, (cusass_word){0, 0}, 0))
    return;
  FOR_EACH_BIT(bit, inquiry->anatomy.selectors) {
    cusass_word word = word_xor(inquiry->samples.items[centre].question.word, word_bit(bit));
    if (form_accepts(inquiry->anatomy.form, word))
      add_sample(inquiry, lane, word, centre);
  }
}

static void open_inquiry(struct inquiry *inquiry, const struct form *form) {
  find_anatomy(form, &inquiry->anatomy);
  inquiry->random = word_hash(form->fixed.value);
  inquiry->open = true;
  add_random(inquiry, ALL_LANES);
  for (unsigned lane = 0; lane < inquiry->anatomy.lane_count; lane++) {
    add_random(inquiry, lane);
    for (size_t i = 0; i < form->tables.count; i++)
      add_missing(inquiry, lane, form->tables.items[i].bits, &form->tables.items[i]);
  }
}

/* Learns from the answers, and asks more in each lane where that changed anything. */
static void continue_inquiry(struct inquiry *inquiry) {
  const struct anatomy *anatomy = &inquiry->anatomy;
  bool changed[CUSASS_MAX_OPERANDS * CUSASS_PARTS] = {false}; /* by lane */
  for (unsigned i = 0; i < anatomy->part_count * MODES; i++) {
    struct target target = {inquiry, &anatomy->parts[i / MODES], CUSASS_READ + i % MODES};
    cusass_word bits = relevant_bits(target);
    changed[target.part->lane] |= !word_equal(bits, inquiry->bits[i / MODES][i % MODES]);
    inquiry->bits[i / MODES][i % MODES] = bits;
  }
  inquiry->open = false;
  for (unsigned lane = 0; lane < anatomy->lane_count; lane++) {
    if (!changed[lane])
      continue;
    inquiry->open = true;
    add_random(inquiry, lane);
    for (unsigned i = 0; i < STARS; i++)
      add_star(inquiry, lane);
    for (unsigned i = 0; i < anatomy->part_count * MODES; i++) {
      cusass_word bits = inquiry->bits[i / MODES][i % MODES];
      if (anatomy->parts[i / MODES].lane == lane && word_count(bits) <= MOST_COUNT_BITS)
        add_missing(inquiry, lane, bits, NULL);
    }
  }
  if (inquiry->open)
    add_random(inquiry, ALL_LANES);
}

static bool ask_open(unsigned sm, struct inquiry *inquiries, size_t count) {
  cusass_word ending = {0, 0};
  const char *line = strstr((const char *)facts, "\nending ");
  // NOLINTNEXTLINE(cert-err34-c): sixteen digits cannot overflow
  if (!line || sscanf(line, " ending %16" SCNx64 "%16" SCNx64, &ending.hi, &ending.lo) != 2) {
    fputs("spec/uses.facts: error: expected a line `ending WORD`\n", stderr);
    return false;
  }
  LIST(struct question) questions = {0};
  for (size_t i = 0; i < count; i++) {
    for (size_t k = inquiries[i].asked; k < inquiries[i].samples.count; k++)
      LIST_PUSH(questions,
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
static bool add_use(struct form *form, struct target target, cusass_word bits) {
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
    LIST_PUSH(form->uses, use);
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

static bool has_unlisted_operand(const struct form *form) {
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    for (size_t k = 0; table->role == CUSASS_TABLE_TEXT && k < table->rows.count; k++) {
      char line[CUSASS_ROW_TEXT_SIZE + 16];
      snprintf(line, sizeof line, "\nunlisted %s\n", table->rows.items[k].text);
      if (strstr((const char *)facts, line))
        return true;
    }
  }
  return false;
}

static void forget_uses(struct form *form) {
  while (form->uses.count)
    free(form->uses.items[--form->uses.count].counts.items);
  form->traits &= ~(unsigned)CUSASS_FORM_USES_KNOWN;
}

static void conclude(struct inquiry *inquiry, struct form *form) {
  const struct anatomy *anatomy = &inquiry->anatomy;
  forget_uses(form);
  bool known = !inquiry->open && !has_unlisted_operand(form);
  for (unsigned i = 0; known && i < anatomy->part_count * MODES; i++) {
    struct target target = {inquiry, &anatomy->parts[i / MODES], CUSASS_READ + i % MODES};
    known = add_use(form, target, inquiry->bits[i / MODES][i % MODES]);
  }
  bool answered = false;
  for (size_t i = 0; known && i < inquiry->samples.count; i++) {
    const struct question *question = &inquiry->samples.items[i].question;
    known = !question->answered || predicts(anatomy, question);
    answered |= question->answered;
  }
  if (known && answered)
    form->traits |= CUSASS_FORM_USES_KNOWN;
  else
    forget_uses(form);
}

bool measure_uses(const char *arch, struct form **forms, size_t count) {
  unsigned sm = (unsigned)strtoul(arch + strcspn(arch, "0123456789"), NULL, 10);
  struct inquiry *inquiries = allocate(count + 1, sizeof *inquiries);
  for (size_t i = 0; i < count; i++)
    open_inquiry(&inquiries[i], forms[i]);
  bool asked = true;
  for (unsigned round = 0; asked && round < ROUNDS; round++) {
    asked = ask_open(sm, inquiries, count);
    for (size_t i = 0; asked && i < count; i++) {
      if (inquiries[i].open)
        continue_inquiry(&inquiries[i]);
    }
  }
  for (size_t i = 0; i < count; i++) {
    if (asked)
      conclude(&inquiries[i], forms[i]);
    free(inquiries[i].samples.items);
  }
  free(inquiries);
  return asked;
}
