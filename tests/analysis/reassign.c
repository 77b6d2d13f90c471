#include "reassign.h"

#include "gen/model/memory.h"
#include "tools/probe/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REGISTERS = 256, LONGEST_DISTANCE = 40 };

struct latest_write {
  const cusass_form *form;
  cusass_word word;
  uint64_t name; /* a hash of what name_instruction gives */
  size_t time;
  unsigned guard; /* 0 for none */
};

static unsigned cycles_of(cusass_word word) {
  unsigned stall = cusass_get_control(word).stall;
  return stall ? stall : 45;
}

/* A matrix product's time depends on its shape. */
static int name_instruction(const cusass_set *set, const cusass_form *form, cusass_word word,
                            char *out) {
  cusass_instruction instruction = {0};
  if (cusass_form_facts(form)->category == CUSASS_CATEGORY_TENSOR)
    cusass_decode(set, word, &instruction);
  return sprintf(out, "%.12s%.32s ", cusass_form_mnemonic(form), instruction.modifiers);
}

static uint64_t hash_instruction(const cusass_set *set, const cusass_form *form, cusass_word word) {
  uint64_t hash = cusass_form_facts(form)->mnemonic;
  char name[sizeof((struct pair_distance *)NULL)->name];
  if (cusass_form_facts(form)->category == CUSASS_CATEGORY_TENSOR)
    for (int i = name_instruction(set, form, word, name); i-- > 0;)
      hash = hash * 131 + (unsigned char)name[i];
  return scramble(hash);
}

static struct pair_distance *find_pair(struct reassign_tally *tally, uint64_t key) {
  for (size_t tries = 0; tries < PAIR_SLOTS; tries++) {
    struct pair_distance *pair = &tally->pairs[(key + tries) % PAIR_SLOTS];
    if (!pair->key || pair->key == key)
      return pair;
  }
  abort();
}

static void note_pair(struct reassign_tally *tally, const cusass_set *set,
                      const struct latest_write *write, const struct latest_write *read,
                      cusass_access access, bool is_ours) {
  static const char *const files[] = {"", "R", "UR", "P", "UP"};
  static const unsigned unseen[] = {0, 8, 13, 14, 12};
  bool is_guard = access.place == CUSASS_AT_GUARD;
  uint64_t key = scramble(write->name + 3 * (is_guard ? 0 : read->name) + access.kind);
  struct pair_distance *pair = find_pair(tally, key);
  if (!pair->key) {
    const cusass_facts *facts = cusass_form_facts(write->form);
    char *end = pair->name + name_instruction(set, write->form, write->word, pair->name);
    end += is_guard ? sprintf(end, "guard ") : name_instruction(set, read->form, read->word, end);
    sprintf(end, "%s", files[access.kind]);
    pair->key = key;
    pair->unseen = facts->category == CUSASS_CATEGORY_TENSOR ? 15 : unseen[access.kind];
    if (facts->role == CUSASS_ROLE_GROUP_MMA ||
        cusass_needs_barrier(set, write->word) & CUSASS_NEEDS_WRITE_BARRIER)
      pair->unseen = 0;
  }
  unsigned *closest = is_ours ? &pair->ours : &pair->theirs;
  unsigned distance = (unsigned)(read->time - write->time);
  if (!*closest || distance < *closest)
    *closest = distance;
}

/* Pairs with two different guards are left out, since they may exclude each other. */
static void note_pairs(const cusass_kernel *kernel, struct reassign_tally *tally, bool is_ours) {
  static struct latest_write writes[CUSASS_UP + 1][REGISTERS];
  static size_t time;
  time += LONGEST_DISTANCE;
  for (size_t i = 0; i < kernel->statements.count; i++) {
    cusass_word word = kernel->statements.items[i].word;
    struct latest_write now = {cusass_classify(kernel->set, word), word, 0, time, 0};
    now.name = now.form ? hash_instruction(kernel->set, now.form, word) : 0;
    cusass_access accesses[CUSASS_MAX_ACCESSES];
    int count = now.form ? cusass_word_accesses(now.form, word, accesses) : 0;
    if (count > 0 && accesses[0].place == CUSASS_AT_GUARD)
      now.guard = 1 + (unsigned)(word.lo >> 12 & 15);
    for (int k = 0; k < count; k++) {
      for (unsigned n = 0;
           accesses[k].kind != CUSASS_B && accesses[k].mode & CUSASS_READ && n < accesses[k].count;
           n++) {
        const struct latest_write *write =
            &writes[accesses[k].kind][(accesses[k].first + n) % REGISTERS];
        if (write->form && time - write->time < LONGEST_DISTANCE &&
            (!write->guard || !now.guard || write->guard == now.guard))
          note_pair(tally, kernel->set, write, &now, accesses[k], is_ours);
      }
    }
    for (int k = 0; k < count; k++)
      for (unsigned n = 0;
           accesses[k].kind != CUSASS_B && accesses[k].mode & CUSASS_WRITE && n < accesses[k].count;
           n++)
        writes[accesses[k].kind][(accesses[k].first + n) % REGISTERS] = now;
    cusass_flow flow = now.form ? cusass_get_flow(now.form, word) : (cusass_flow){0};
    time +=
        flow.kind == CUSASS_FLOW_NEXT || flow.is_conditional ? cycles_of(word) : LONGEST_DISTANCE;
  }
}

void note_compiled_pairs(const cusass_kernel *kernel, struct reassign_tally *tally) {
  note_pairs(kernel, tally, false);
}

size_t count_closer_pairs(const struct reassign_tally *tally, size_t *compared) {
  size_t closer = 0;
  *compared = 0;
  for (const struct pair_distance *pair = tally->pairs; pair < tally->pairs + PAIR_SLOTS; pair++) {
    *compared += pair->ours && pair->unseen;
    if (!pair->ours || pair->ours >= pair->unseen || (pair->theirs && pair->theirs <= pair->ours))
      continue;
    printf("closer than ptxas: %s: %u against %u\n", pair->name, pair->ours, pair->theirs);
    closer++;
  }
  return closer;
}

/* The origin of the first statement of the block that waits on the write barrier of the one at
 * `index`, or 0. */
static uint32_t first_wait(const cusass_kernel *kernel, size_t index, size_t end) {
  const cusass_statement *statements = kernel->statements.items;
  uint8_t barrier = cusass_get_control(statements[index].word).write_barrier;
  for (size_t i = index + 1; barrier && i < end; i++)
    if (cusass_get_control(statements[i].word).wait_mask >> CUSASS_BARRIER_NUMBER(barrier) & 1)
      return statements[i].origin;
  return 0;
}

static uint8_t either_barrier(cusass_word word) {
  cusass_control control = cusass_get_control(word);
  return control.write_barrier ? control.write_barrier : control.read_barrier;
}

static void compare_barriers(const cusass_kernel *theirs, const cusass_kernel *ours, size_t index,
                             size_t end, struct reassign_tally *tally) {
  size_t origin = ours->statements.items[index].origin - 1;
  cusass_word word = theirs->statements.items[origin].word;
  const char *mnemonic = cusass_form_mnemonic(cusass_classify(theirs->set, word));
  if (!strcmp(mnemonic, "LDGDEPBAR") || !strcmp(mnemonic, "UTMACMDFLUSH")) {
    tally->commits++;
    tally->other_commits +=
        either_barrier(word) != either_barrier(ours->statements.items[index].word);
  } else if (cusass_get_control(word).write_barrier) {
    size_t their_end = origin + (end - index) < theirs->statements.count ? origin + (end - index)
                                                                         : theirs->statements.count;
    uint32_t our_wait = first_wait(ours, index, end);
    uint32_t their_wait = first_wait(theirs, origin, their_end);
    tally->results++;
    tally->early_waits += our_wait && (!their_wait || our_wait < their_wait);
    tally->late_waits += their_wait && (!our_wait || their_wait < our_wait);
  }
}

/* Padding and dead code do not count. */
static size_t compare_code(const cusass_kernel *theirs, const cusass_kernel *kernel,
                           struct reassign_tally *tally) {
  cusass_graph graph = {0};
  size_t stalls = 0;
  need_memory(cusass_find_graph(kernel, &graph, NULL));
  for (const cusass_block *block = graph.blocks.items;
       block < graph.blocks.items + graph.blocks.count; block++) {
    size_t end = block->first + block->count;
    for (size_t i = block->first; block->is_reachable && i < end; i++) {
      stalls += cycles_of(kernel->statements.items[i].word);
      if (theirs && kernel->statements.items[i].origin)
        compare_barriers(theirs, kernel, i, end, tally);
    }
  }
  cusass_graph_free(&graph);
  return stalls;
}

void reassign_kernel(const cusass_kernel *kernel, struct reassign_tally *tally) {
  cusass_kernel *stripped = cusass_kernel_copy(kernel);
  cusass_report report = {0};
  need_memory(stripped);
  for (size_t i = 0; i < stripped->statements.count; i++) {
    cusass_statement *statement = &stripped->statements.items[i];
    if (!cusass_classify(kernel->set, statement->word))
      continue;
    cusass_set_control(&statement->word, (cusass_control){.stall = 1, .no_yield = true});
    statement->flags |= CUSASS_STATEMENT_AUTOMATIC;
  }
  tally->kernels++;
  if (cusass_assign_control(stripped, &report) && cusass_kernel_lay_out(stripped, &report) &&
      cusass_check(stripped, &report) && !report.messages.count) {
    tally->their_stalls += compare_code(NULL, kernel, tally);
    tally->our_stalls += compare_code(kernel, stripped, tally);
    tally->padded_kernels += stripped->statements.count != kernel->statements.count;
    note_pairs(stripped, tally, true);
  } else {
    printf("stripped: %s, at 0x%x in %s\n", report.messages.items[0].text,
           (unsigned)report.messages.items[0].where.address, kernel->name);
    tally->failures++;
  }
  cusass_report_free(&report);
  cusass_kernel_free(stripped);
}
