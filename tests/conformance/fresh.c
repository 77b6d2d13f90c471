/* Checks words that no compiler wrote. They are drawn without looking at our forms, so a form
 * that the documents lack is met as often as any other. */
#include "commands.h"
#include "gen/model/bits.h"
#include "oracle.h"
#include "tally.h"
#include "tools/probe/random.h"

#include <err.h>
#include <stdlib.h>

enum { SEEDS_PER_OPCODE = 300, SWEEPS = 16, MISSED_PER_1000 = 5 };

struct search {
  uint64_t random;
  word_list seeds;   /* compiled words */
  word_list opcodes; /* a legal word under each opcode */
  bool found[OPCODES];
  size_t wanted;
  struct tally tally;
};

/* Returns a word in which each bit is set with a chance of 3/4, 1/2, 1/4 or 1/8. */
static cusass_word random_fields(uint64_t *random) {
  cusass_word word = random_word(random);
  size_t density = random_below(random, 6);
  if (density == 0)
    return word_or(word, random_word(random));
  for (size_t i = 3; i < density; i++)
    word = word_and(word, random_word(random));
  return word;
}

/* Random control fields are mostly illegal, so most words get harmless ones. */
static cusass_word with_plain_control(cusass_word word) {
  return word_merge(word, control_bits, stalled_control);
}

static void keep_opcode(struct trial *trial, void *user) {
  struct search *search = user;
  bool *found = &search->found[opcode_of(trial->word)];
  if (trial->text && !*found)
    PUSH(search->opcodes, trial->word);
  *found |= trial->text != NULL;
}

static void find_opcodes(const cusass_set *set, struct search *search) {
  word_list words = {0};
  for (size_t i = 0; i < search->seeds.count; i++)
    PUSH(words, search->seeds.items[i]);
  keep_sample(&words, 8);
  for (size_t i = 0; i < SWEEPS * COUNT_OF(search->found); i++) {
    cusass_word fields =
        i < COUNT_OF(search->found) ? (cusass_word){0, 0} : random_fields(&search->random);
    cusass_word opcode = word_deposit(i % COUNT_OF(search->found), opcode_bits);
    PUSH(words, with_plain_control(word_merge(fields, opcode_bits, opcode)));
  }
  consult(set, words.items, words.count, keep_opcode, search);
  free(words.items);
}

static cusass_word flipped_word(struct search *search) {
  cusass_word word = search->seeds.items[random_below(&search->random, search->seeds.count)];
  for (size_t flips = 1 + random_below(&search->random, 4); flips; flips--)
    word = word_xor(word, word_bit((unsigned)random_below(&search->random, WORD_BITS)));
  return word;
}

static cusass_word filled_word(struct search *search) {
  cusass_word legal = search->opcodes.items[random_below(&search->random, search->opcodes.count)];
  cusass_word word = word_merge(random_fields(&search->random), opcode_bits, legal);
  return random_below(&search->random, 4) ? with_plain_control(word) : word;
}

static void visit(struct trial *trial, void *user) {
  struct search *search = user;
  if (search->tally.legal < search->wanted)
    tally_trial(&search->tally, trial, CHECK_ALONE);
}

bool judge_fresh(const cusass_set *set, size_t count, uint64_t seed, const word_list *compiled) {
  struct search search = {.random = seed, .wanted = count};
  for (size_t i = 0; i < compiled->count; i++)
    PUSH(search.seeds, compiled->items[i]);
  keep_sample(&search.seeds, SEEDS_PER_OPCODE);
  find_opcodes(set, &search);
  if (!search.seeds.count || !search.opcodes.count)
    errx(1, "the corpus of %s has no legal word", cusass_set_name(set));

  /* Batches do not depend on `count`, so a short run and a long one share the cache. */
  word_list batch = {0};
  while (search.tally.legal < count) {
    for (batch.count = 0; batch.count < BATCH_WORDS;) {
      cusass_word word = batch.count % 5 < 2 ? flipped_word(&search) : filled_word(&search);
      if (!has_word(compiled, word))
        PUSH(batch, word);
    }
    consult(set, batch.items, batch.count, visit, &search);
  }
  print_tally(set, "fresh", &search.tally);
  free(batch.items);
  free(search.seeds.items);
  free(search.opcodes.items);
  return search.tally.outcomes[CHECK_DECODE][FAILED] * 1000 <= count * MISSED_PER_1000 &&
         has_no_wrong_word(&search.tally);
}
