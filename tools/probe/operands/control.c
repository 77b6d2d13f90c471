/* Finds which control settings a form takes, and which operands its reuse bits belong to. */
#include "operands.h"
#include "tools/probe/enumerate/enumerate.h"

#include <stdlib.h>

enum { SCHEDULES = 32, REUSES = 16, NO_YIELD = 16, BARRIER_TRIALS = 2, WAITS = 6 };

/* Reuse bits are tried only with these three settings of stall and yield, which stand for all
 * 32. The random words of the later test check that. */
static const unsigned typical[] = {0, 1, NO_YIELD + 1};

static const struct {
  unsigned bit, trait;
} barriers[] = {{CUSASS_WRITE_BARRIER_BIT, CUSASS_FORM_SHOWS_WRITE_BARRIER},
                {CUSASS_READ_BARRIER_BIT, CUSASS_FORM_SHOWS_READ_BARRIER}};

/* Bits 102-104, which no form prints. */
static const cusass_word spacing_candidates = {0, (uint64_t)7 << (102 - 64)};

/* Bits 9-11 of an opcode give the kinds of its sources. */
static const cusass_word source_kind_bits = {0xe00, 0};
static const cusass_word second_is_number = {0x800, 0};

static bool is_spaced(const struct answer *answer) {
  return answer->text && strstr(answer->text, " ;");
}

static cusass_word scheduled(cusass_word word, unsigned reuse, unsigned schedule) {
  cusass_word bits = word_or(word_range(CUSASS_STALL_BIT, 5), word_range(CUSASS_REUSE_BIT, 4));
  return word_merge(word, bits, word_deposit(reuse * SCHEDULES + schedule, bits));
}

static void read_schedules(struct form *form, const struct answer *plain,
                           const struct answer *reused) {
  for (unsigned reuse = 0; reuse < REUSES; reuse++) {
    form->schedules[reuse] = 0;
    for (unsigned schedule = 0; schedule < SCHEDULES; schedule++) {
      size_t like = (schedule > 0) + (size_t)(schedule >= NO_YIELD);
      bool legal =
          plain[schedule].text && (!reuse || reused[reuse * COUNT_OF(typical) + like].text);
      form->schedules[reuse] |= (uint32_t)legal << schedule;
    }
  }
}

/* Counts the compiled words that have this reuse bit, and none of the other candidates. */
static size_t count_compiled(const struct study *study, unsigned candidates, unsigned bit) {
  size_t count = 0;
  for (size_t i = 0; i < study->compiled_count; i++)
    count += (cusass_get_reuse(study->compiled[i]) & candidates) == bit;
  return count;
}

/* On sm_70, a form with two register sources prints `.reuse` on the second for either of two
 * bits. Compilers use only one of them in each form. `is_third` decides where they used neither. */
static unsigned choose_reuse_bit(const struct study *study, unsigned candidates, bool is_third) {
  unsigned low = candidates & (0 - candidates);
  unsigned high = candidates ^ low;
  size_t lows = count_compiled(study, candidates, low);
  size_t highs = count_compiled(study, candidates, high);
  bool prefers_high = lows == highs ? is_third : highs > lows;
  return high && prefers_high ? high : low;
}

/* An operand's reuse bit is the one that is set in exactly those words where it prints `.reuse`. */
static void read_owners(struct study *study, const struct answer *reused, bool is_third) {
  for (unsigned index = 0; index < study->form.slot_count; index++) {
    unsigned candidates = REUSES - 1;
    unsigned sufficient = 0; /* the bits that show it by themselves */
    bool seen = false;
    for (unsigned reuse = 0; reuse < REUSES; reuse++) {
      struct reading reading;
      if (!read_answer(&reused[(reuse + 1) * COUNT_OF(typical) - 1], study->relative, &reading) ||
          index >= reading.count)
        continue;
      bool shown = reading.tokens[index].operand.flags & CUSASS_REUSE;
      candidates &= shown ? reuse : ~reuse;
      sufficient |= shown && __builtin_popcount(reuse) == 1 ? reuse : 0;
      seen |= shown;
    }
    if (!candidates && sufficient)
      candidates = choose_reuse_bit(study, sufficient, is_third);
    if (seen && candidates) {
      unsigned bit = CUSASS_REUSE_BIT + (unsigned)__builtin_ctz(candidates);
      study->reuse_bits[index] = (uint8_t)bit;
      study->unprinted_control = word_without(study->unprinted_control, word_bit(bit));
    }
  }
}

static void read_barriers(struct study *study, const struct answer *answers) {
  for (size_t i = 0; i < COUNT_OF(barriers); i++, answers += BARRIER_TRIALS) {
    if (!answers[0].text)
      study->fixed_control = word_or(study->fixed_control, word_range(barriers[i].bit, 3));
    else if (is_spaced(&answers[1]))
      study->form.traits |= barriers[i].trait;
  }
  for (unsigned i = 0; i < WAITS; i++) {
    if (!answers[i].text)
      pin_bits(study, word_bit(CUSASS_WAIT_BIT + i));
  }
}

void measure_control(struct study *study) {
  word_list words = {0};
  for (unsigned schedule = 0; schedule < SCHEDULES; schedule++)
    PUSH(words, scheduled(study->base, 0, schedule));
  for (unsigned reuse = 0; reuse < REUSES; reuse++) {
    for (size_t i = 0; i < COUNT_OF(typical); i++)
      PUSH(words, scheduled(study->base, reuse, typical[i]));
  }
  const size_t first_barrier = words.count;
  for (size_t i = 0; i < COUNT_OF(barriers); i++) {
    cusass_word word = word_without(study->base, word_range(barriers[i].bit, 3));
    PUSH(words, word);
    /* nvdisasm puts a space before the `;` if a barrier takes effect. This word has nothing else
     * that would cause one. */
    PUSH(words, scheduled(word_without(word, spacing_candidates), 0, 0));
  }
  for (unsigned i = 0; i < WAITS; i++)
    PUSH(words, word_or(study->base, word_bit(CUSASS_WAIT_BIT + i)));
  PUSH(words, word_merge(study->base, source_kind_bits, second_is_number));
  const struct answer *answers = ask(words.items, words.count);
  /* The second register is the hardware's third source if a number takes the second's place, or if
   * the operation has no such variant, as with additions. */
  bool is_third = word_meets(study->base, second_is_number) || !answers[words.count - 1].printed;
  read_schedules(&study->form, answers, answers + SCHEDULES);
  study->unprinted_control = word_range(CUSASS_REUSE_BIT, WORD_BITS - CUSASS_REUSE_BIT);
  read_owners(study, answers + SCHEDULES, is_third);
  read_barriers(study, answers + first_barrier);
  free(words.items);
}

cusass_word measure_spacing(const word_list *legal) {
  word_list words = {0};
  for (size_t i = 0; i < legal->count; i++) {
    cusass_word word = word_merge(legal->items[i], control_bits, unstalled_control);
    FOR_EACH_BIT(bit, spacing_candidates)
      PUSH(words, word_merge(word, spacing_candidates, word_bit(bit)));
  }
  const struct answer *answers = ask(words.items, words.count);
  cusass_word spacing = {0, 0};
  for (size_t i = 0; i < words.count; i++) {
    if (is_spaced(&answers[i]))
      spacing = word_or(spacing, word_and(words.items[i], spacing_candidates));
  }
  free(words.items);
  return spacing;
}
