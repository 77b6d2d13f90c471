/* Builds instructions that no decoder gave, many of them illegal. Whatever an encoder takes must be
 * a legal word, and must say to nvdisasm what the instruction says. */
#include "commands.h"
#include "gen/model/bits.h"
#include "hand_kept.h"
#include "oracle.h"
#include "tally.h"
#include "tests/support/random_forms.h"
#include "tools/probe/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct attempts {
  ARRAY(cusass_instruction) taken;
  word_list words;
  size_t next, wrong;
};

/* Joins one random choice from each group at a place. */
static void choose_text(const cusass_form *form, unsigned place, uint64_t *random, char *out,
                        size_t size) {
  out[0] = '\0';
  for (unsigned group = 0; cusass_form_choice(form, place, group, 0); group++) {
    unsigned count = 1;
    while (cusass_form_choice(form, place, group, count))
      count++;
    size_t length = strlen(out);
    snprintf(out + length, size - length, "%s",
             cusass_form_choice(form, place, group, (unsigned)random_below(random, count)));
  }
}

static void disturb(cusass_instruction *instruction, const cusass_instruction *other,
                    uint64_t *random) {
  const cusass_form *form = instruction->form;
  size_t index = random_below(random, CUSASS_MAX_OPERANDS);
  index = form->slot_count ? index % form->slot_count : 0;
  cusass_operand *operand = &instruction->operands[index];
  switch (random_below(random, 6)) {
  case 0:
    instruction->control.stall = (uint8_t)random_below(random, 16);
    instruction->control.no_yield = random_below(random, 2);
    break;
  case 1:
    instruction->control.write_barrier = CUSASS_BARRIER(random_below(random, 8) - 1);
    instruction->control.read_barrier = CUSASS_BARRIER(random_below(random, 8) - 1);
    break;
  case 2:
    operand->flags ^= (uint8_t)(form->slot_count ? 1U << random_below(random, CUSASS_FLAGS) : 0);
    break;
  case 3:
    *operand = other->operands[index];
    break;
  default:
    choose_text(form, CUSASS_AT_MODIFIERS, random, instruction->modifiers, CUSASS_MODIFIERS_SIZE);
  }
}

static bool random_instruction(const cusass_set *set, const cusass_form *form, uint64_t *random,
                               cusass_instruction *out) {
  cusass_word word;
  return random_member(set, form, random, &word) && cusass_decode(set, word, out) == CUSASS_OK;
}

static void attempt(const cusass_set *set, const cusass_form *form, uint64_t *random,
                    struct attempts *attempts) {
  cusass_instruction instruction;
  cusass_instruction other;
  if (!random_instruction(set, form, random, &instruction) ||
      !random_instruction(set, form, random, &other))
    return;
  for (size_t changes = 1 + random_below(random, 2); changes; changes--)
    disturb(&instruction, &other, random);
  if (random_below(random, 2))
    instruction.origin = (cusass_word){0, 0};
  cusass_word word;
  if (cusass_encode(&instruction, &word) == CUSASS_OK) {
    PUSH(attempts->taken, instruction);
    PUSH(attempts->words, word);
  }
}

/* A published form may spell out a default that nvdisasm leaves unprinted, as `BRA PT, 0x10`. */
static bool is_other_spelling(const struct trial *trial) {
  cusass_context context = {.address = trial->address, .origin = &trial->word};
  bool yields = !trial->instruction.control.no_yield;
  cusass_word unprinted_reuse = word_range(CUSASS_REUSE_BIT, yields ? 4 : 0);
  cusass_word word;
  return cusass_classify(trial->set, trial->word) != trial->instruction.form &&
         cusass_assemble(trial->set, trial->ours, strlen(trial->ours), &context, &word, NULL) ==
             CUSASS_OK &&
         !word_any(word_without(word_xor(word, trial->word), unprinted_reuse));
}

static void visit(struct trial *trial, void *user) {
  struct attempts *attempts = user;
  trial->instruction = attempts->taken.items[attempts->next++];
  if (!trial->text && is_unnamed(trial->set, trial->instruction.form))
    return;
  cusass_format(trial->set, &trial->instruction, trial->address, trial->ours);
  if (!trial->text || !(same_text(trial->text, trial->ours) || is_other_spelling(trial))) {
    attempts->wrong++;
    note_failure(trial->text ? "encoded with another meaning" : "illegal word encoded", trial);
  }
}

bool judge_encoders(const cusass_set *set, size_t count) {
  struct attempts attempts = {0};
  size_t tried = 0;
  for (const cusass_form *form = NULL; (form = cusass_next_form(set, form));) {
    uint64_t random = cusass_form_id(form);
    for (size_t i = 0; i < count; i++, tried++)
      attempt(set, form, &random, &attempts);
  }
  consult(set, attempts.words.items, attempts.words.count, visit, &attempts);
  print_figure(set, "encoders", "tried", tried);
  print_figure(set, "encoders", "taken", attempts.words.count);
  print_figure(set, "encoders", "wrong", attempts.wrong);
  free(attempts.taken.items);
  free(attempts.words.items);
  return !attempts.wrong;
}
