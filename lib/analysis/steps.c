#include "steps.h"

#include <stdlib.h>
#include <string.h>

/* An access may be both a read and a write, and each of those may split into halves. */
enum { MOST_RUNS = 4 * CUSASS_MAX_ACCESSES };
/* A matrix product has its result, two factors and then the addend. */
enum { ADDEND_OPERAND = 3 };

static const cusass_timing_key *find_timing_key(const cusass_timing *timing, cusass_word word) {
  unsigned entry = timing->by_opcode[word.lo & ((1U << CUSASS_OPCODE_BITS) - 1)];
  if (entry >= timing->key_count) {
    const cusass_timing_choice *choice = &timing->choices[entry - timing->key_count];
    while (!cusass_matches(&choice->when, word))
      choice++;
    entry = choice->key;
  }
  return &timing->keys[entry];
}

static uint8_t barrier_mask(cusass_word word, unsigned bit) {
  return (uint8_t)(1U << (word.hi >> (bit - 64) & 7) & ALL_BARRIERS);
}

/* The barriers whose digits stand in a name such as SB5 or {3,1}. */
static uint8_t named_barriers(const char *name) {
  unsigned mask = 0;
  for (; name && *name; name++)
    if (*name >= '0' && *name < '0' + BARRIER_COUNT)
      mask |= 1U << (*name - '0');
  return (uint8_t)mask;
}

/* A count in a register is not known, and so promises nothing. */
static void read_counting_wait(struct step *step, const cusass_instruction *instruction,
                               bool counts_groups) {
  unsigned operand_count = cusass_form_operand_count(step->form);
  for (unsigned i = 0; i < operand_count; i++) {
    const cusass_operand *operand = &instruction->operands[i];
    if (operand->kind != CUSASS_NAME)
      continue;
    uint8_t barriers = counts_groups ? GROUP_BARRIER : named_barriers(operand->text);
    if (i + 1 < operand_count) {
      step->counted = barriers;
      step->count = operand[1].kind == CUSASS_INT ? (uint8_t)operand[1].value : UINT8_MAX;
    } else {
      step->emptied = barriers;
    }
  }
}

/* A warpgroup's product closes its group by naming it as the last operand. */
static bool closes_group(const cusass_instruction *instruction) {
  const cusass_operand *last =
      &instruction->operands[cusass_form_operand_count(instruction->form) - 1];
  return last->kind == CUSASS_NAME && last->text && *last->text;
}

static struct register_run make_run(const struct step *step, cusass_access access, bool is_write) {
  unsigned file = access.kind - (unsigned)CUSASS_R;
  unsigned first = first_of_file(file) + access.first;
  /* The last register of a file is the zero register, which a run may reach but does not use. */
  unsigned room = first_of_file(file + 1) - 1 - first;
  bool is_late = is_write || file == CUSASS_FILE_R ||
                 (file == CUSASS_FILE_UR && step_is(step, CUSASS_TIMING_LATE_UNIFORM));
  bool is_variable = step_is(step, CUSASS_TIMING_VARIABLE) ||
                     (step->is_automatic && step_is(step, CUSASS_TIMING_UNSEEN) &&
                      step_takes_barrier(step, is_write));
  bool is_wide = access.count > 1 && (file == CUSASS_FILE_R || file == CUSASS_FILE_UR);
  return (struct register_run){.first = (uint16_t)first,
                               .port = step->key->port,
                               .count = (uint8_t)(access.count < room ? access.count : room),
                               .file = (uint8_t)file,
                               .class_port = step->key->class_port,
                               .operand = (uint8_t)(access.place - CUSASS_AT_OPERAND),
                               .alignment = !is_wide            ? 1
                                            : access.count == 2 ? 2
                                                                : 4,
                               .is_write = is_write,
                               .is_late = is_late && is_variable};
}

static void shift_port(struct register_run *run, unsigned by) {
  run->port = (uint16_t)(run->port + by);
  run->class_port = (uint8_t)(run->class_port + by);
}

/* Adds the runs of one direction at `out`, and returns their end. */
static struct register_run *add_runs(struct step *step, const cusass_access *accesses, int count,
                                     bool is_write, struct register_run *out) {
  for (const cusass_access *access = accesses; access < accesses + count; access++) {
    if (!(access->mode & (is_write ? CUSASS_WRITE : CUSASS_READ)) || access->kind == CUSASS_B)
      continue;
    *out = make_run(step, *access, is_write);
    step->is_misaligned |= (out->first & (out->alignment - 1)) != 0;
    if (is_write && out->first >= FIRST_P)
      step->written_predicates |= (uint16_t)(((1U << out->count) - 1) << (out->first - FIRST_P));
    if (access->place == CUSASS_AT_GUARD) {
      out->port = out->class_port = CUSASS_KEY_GUARD;
    } else if (out->file == CUSASS_FILE_UR) {
      if (step->form->slots[out->operand]->kind == CUSASS_BINDLESS)
        out->port = out->class_port = CUSASS_KEY_BINDLESS;
    } else if (out->file == CUSASS_FILE_R && step_is(step, CUSASS_TIMING_ACCUMULATES)) {
      shift_port(out, is_write || out->operand < ADDEND_OPERAND ? 0
                      : out->operand == ADDEND_OPERAND          ? 1
                                                                : 2);
    } else if (out->file == CUSASS_FILE_R && step_is(step, CUSASS_TIMING_HALVES) &&
               out->count == 2) {
      out->count = 1;
      shift_port(out, 1);
      out[1] = out[0];
      out++;
      out->first++;
      out->alignment = 1;
      shift_port(out, 1);
    }
    step->has_late_runs |= out->is_late;
    out++;
  }
  return out;
}

static void read_instruction_step(struct steps *steps, struct step *step, cusass_word word,
                                  const cusass_instruction *instruction) {
  const cusass_form *form = step->form = instruction->form;
  const cusass_facts *facts = cusass_form_facts(form);
  if (steps->timing)
    step->key = find_timing_key(steps->timing, word);
  if (facts->flow != CUSASS_FLOW_NEXT) {
    cusass_flow flow = cusass_get_flow(form, word);
    step->flow = flow.kind == CUSASS_FLOW_UNKNOWN ? CUSASS_FLOW_NEXT : flow.kind;
    step->falls_through = flow.is_conditional || step->flow == CUSASS_FLOW_NEXT;
  }
  if (steps->only_flow)
    return;
  if (facts->role == CUSASS_ROLE_GROUP_MMA && closes_group(instruction))
    step->write_barrier |= GROUP_BARRIER;
  const cusass_operand *guard = &instruction->guard;
  if (guard->kind != CUSASS_NONE) {
    bool is_negated = guard->flags & CUSASS_NOT;
    unsigned predicate = guard->reg + (guard->kind == CUSASS_UP ? FIRST_UP - FIRST_P : 0U);
    if (guard->reg != CUSASS_PT)
      step->guard = (uint8_t)(2 + 2 * predicate + is_negated);
    else if (is_negated)
      return;
  }
  if (facts->role == CUSASS_ROLE_WAIT_COUNT || facts->role == CUSASS_ROLE_GROUP_WAIT)
    read_counting_wait(step, instruction, facts->role == CUSASS_ROLE_GROUP_WAIT);

  cusass_access accesses[CUSASS_MAX_ACCESSES];
  int count = cusass_word_accesses(form, word, accesses);
  struct register_run *first = steps->runs.items + steps->runs.count;
  struct register_run *end = add_runs(step, accesses, count, false, first);
  end = add_runs(step, accesses, count, true, end);
  step->run_count = (uint8_t)(end - first);
  step->hides_accesses = count < 0;
  steps->runs.count += step->run_count;
}

static void read_step_control(struct step *step, cusass_word word) {
  unsigned stall = word.hi >> (CUSASS_STALL_BIT - 64) & LONGEST_STALL;
  step->stall = (uint16_t)(stall ? stall : ZERO_STALL_CYCLES);
  step->write_barrier = barrier_mask(word, CUSASS_WRITE_BARRIER_BIT);
  step->read_barrier = barrier_mask(word, CUSASS_READ_BARRIER_BIT);
  step->waits = word.hi >> (CUSASS_WAIT_BIT - 64) & ALL_BARRIERS;
}

static bool add_step(struct steps *steps, cusass_word word, const cusass_instruction *instruction,
                     bool is_automatic) {
  static const cusass_timing_key without_timing;
  if (!RESERVE(steps->list, steps->list.count + 1) ||
      !RESERVE(steps->runs, steps->runs.count + MOST_RUNS))
    return false;
  struct step *step = &steps->list.items[steps->list.count++];
  *step = (struct step){.key = steps->timing ? steps->timing->keys : &without_timing,
                        .first_run = (uint32_t)steps->runs.count,
                        .flow = CUSASS_FLOW_NEXT,
                        .falls_through = true,
                        .is_automatic = is_automatic,
                        .hides_accesses = !instruction};
  if (!is_automatic)
    read_step_control(step, word);
  steps->has_automatic |= is_automatic;
  steps->has_reuse |= word.hi >> (CUSASS_REUSE_BIT - 64) != 0;
  if (instruction)
    read_instruction_step(steps, step, word, instruction);
  return true;
}

bool steps_add(struct steps *steps, cusass_word word, const cusass_instruction *instruction) {
  return add_step(steps, word, instruction, false);
}

bool steps_add_word(struct steps *steps, const cusass_set *set, cusass_word word,
                    bool is_automatic) {
  cusass_instruction instruction;
  /* Whatever the control fields of an automatic word hold must not keep it from decoding. */
  if (is_automatic) {
    cusass_set_control(&word, (cusass_control){.stall = 1});
    cusass_set_reuse(&word, 0);
  }
  bool decodes = cusass_decode(set, word, &instruction) == CUSASS_OK;
  return add_step(steps, word, decodes ? &instruction : NULL, is_automatic);
}

bool steps_read(struct steps *steps, const cusass_kernel *kernel, bool only_flow) {
  size_t count = kernel->statements.count;
  *steps = (struct steps){.timing = kernel->set->timing, .only_flow = only_flow};
  if (!RESERVE(steps->list, count) ||
      !RESERVE(steps->runs, (only_flow ? 0 : 4 * count) + MOST_RUNS))
    return false;
  for (size_t i = 0; i < count; i++) {
    const cusass_statement *statement = &kernel->statements.items[i];
    if (!steps_add_word(steps, kernel->set, statement->word,
                        statement->flags & CUSASS_STATEMENT_AUTOMATIC))
      return false;
  }
  return true;
}

bool steps_update(struct steps *steps, const cusass_kernel *kernel) {
  if (steps->list.count != kernel->statements.count)
    return false;
  for (size_t i = 0; i < steps->list.count; i++) {
    struct step *step = &steps->list.items[i];
    cusass_word word = kernel->statements.items[i].word;
    cusass_instruction instruction;
    /* Some steps are read otherwise while they are automatic, or have a barrier of no field. */
    if (step_is(step, CUSASS_TIMING_UNSEEN) || step_has_role(step, CUSASS_ROLE_GROUP_MMA) ||
        cusass_decode(kernel->set, word, &instruction) != CUSASS_OK ||
        instruction.form != step->form || find_timing_key(steps->timing, word) != step->key)
      return false;
    step->is_automatic = false;
    read_step_control(step, word);
    steps->has_reuse |= word.hi >> (CUSASS_REUSE_BIT - 64) != 0;
  }
  steps->has_automatic = false;
  return true;
}

void steps_free(struct steps *steps) {
  free(steps->list.items);
  free(steps->runs.items);
}
