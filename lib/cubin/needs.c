#include "needs.h"

#include "lib/kernel/kernel.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
  /* The hardware keeps the top two of a kernel's registers for itself. */
  RESERVED_REGISTERS = 2,
  LEAST_REGISTERS = 4,
  REGISTERS_PER_BLOCK = 65536,
  THREADS_PER_ALLOCATION = 128, /* a warp in each of the four quarters of the register file */
  REGISTERS_PER_ALLOCATION = 8,
  MOST_THREADS = 1024,
  MOST_STATIC_SHARED = 48 * 1024,
  MOST_STACK = 512 * 1024,
  STACK_REGISTER = 1
};

struct survey {
  cusass_kernel *kernel;
  const cusass_kernel *original;
  const struct code_limits *limits;
  struct code_needs *needs;
  cusass_report *report;
  uint32_t registers; /* that the code needs */
  size_t widest;      /* the statement that needs them */
};

/* How many registers a kernel must declare for this word; 0 if it uses none. */
static uint32_t registers_for_word(const cusass_form *form, cusass_word word) {
  cusass_access runs[CUSASS_MAX_ACCESSES];
  int count = form ? cusass_word_accesses(form, word, runs) : 0;
  uint32_t needed = 0;
  for (int i = 0; i < count; i++) {
    uint32_t end = (uint32_t)runs[i].first + runs[i].count + RESERVED_REGISTERS;
    if (runs[i].kind == CUSASS_R && end > needed)
      needed = end;
  }
  return needed;
}

/* ---- One instruction ------------------------------------------------------------------------ */

static bool check_constant_operand(const struct survey *survey, size_t index,
                                   const cusass_operand *operand) {
  const cusass_kernel *kernel = survey->kernel;
  if (operand->kind != CUSASS_CONSTANT || operand->outer >= CONSTANT_BANKS_KNOWN ||
      find_annotation(kernel, index, CUSASS_ANNOTATION_RELOCATION))
    return true;
  uint32_t size = survey->limits->bank_sizes[operand->outer];
  bool is_indexed = operand->reg != CUSASS_RZ || operand->ureg != CUSASS_URZ;
  uint32_t offset = (uint16_t)operand->value;
  uint32_t usual_base = cusass_parameter_base(kernel->arch);
  if (!operand->outer && !is_indexed && usual_base && offset >= usual_base &&
      offset < survey->limits->parameter_base)
    return KERNEL_ERROR(survey->report, kernel, index,
                        "c[0x0][0x%" PRIx32 "] holds no parameter: on this architecture, so many "
                        "bytes of them start at 0x%" PRIx32,
                        offset, survey->limits->parameter_base);
  if (size == UNKNOWN_SIZE || (is_indexed ? size != 0 : offset < size))
    return true;
  if (!operand->outer)
    return KERNEL_ERROR(survey->report, kernel, index,
                        "c[0x0][0x%" PRIx32 "] lies past the parameters, which end at 0x%" PRIx32,
                        offset, size);
  return KERNEL_ERROR(survey->report, kernel, index,
                      "this reads c[0x%x][0x%" PRIx32 "], but that bank holds 0x%" PRIx32 " bytes",
                      operand->outer, offset, size);
}

static bool check_stack_access(const struct survey *survey, size_t index,
                               const cusass_instruction *instruction, cusass_word word) {
  const cusass_kernel *kernel = survey->kernel;
  const cusass_facts *facts = cusass_form_facts(instruction->form);
  cusass_memory_access access = cusass_get_memory(instruction->form, word);
  int64_t stack = kernel->resources.stack;
  /* A device function may read arguments from its caller's frame. */
  if (access.kind == CUSASS_MEMORY_CACHE || facts->address_operand < 0 ||
      survey->limits->stack_is_unknown || (!kernel->is_entry && access.kind == CUSASS_MEMORY_LOAD))
    return true;
  if (!stack)
    return KERNEL_ERROR(survey->report, kernel, index,
                        "this %s uses local memory, but the kernel has no stack; give it one with "
                        "`.stack BYTES`",
                        mnemonic_at(kernel, index));
  const cusass_operand *address = &instruction->operands[facts->address_operand];
  int64_t reach = address->value < 0 ? -address->value : address->value + access.bytes;
  return address->reg != STACK_REGISTER || reach <= stack ||
         KERNEL_ERROR(survey->report, kernel, index,
                      "this %s needs a stack of %" PRId64 " bytes, but the kernel has %" PRId64
                      "; raise it with `.stack BYTES`",
                      mnemonic_at(kernel, index), reach, stack);
}

static void note_role(const struct survey *survey, const cusass_facts *facts,
                      const cusass_operand *operand) {
  uint32_t *barriers = &survey->kernel->resources.barriers;
  if (facts->role == CUSASS_ROLE_BLOCK_BARRIER) {
    uint32_t needed = operand->kind == CUSASS_INT ? (uint32_t)operand->value + 1
                      : operand->reg == CUSASS_RZ ? 1
                                                  : MOST_BARRIERS;
    *barriers = needed > *barriers ? needed : *barriers;
  } else if (operand->text && !strcmp(operand->text, "SR_CTAID.Z")) {
    survey->needs->reads_block_z =
        nearest_cubin_target(survey->kernel->arch.sm)->family->marks_block_z;
  }
}

static bool survey_statement(struct survey *survey, size_t index, bool is_old) {
  cusass_kernel *kernel = survey->kernel;
  cusass_word word = kernel->statements.items[index].word;
  const cusass_form *form;
  const cusass_facts *facts = facts_of_word(kernel->set, word, &form);
  uint32_t registers = registers_for_word(form, word);
  if (is_old && registers > survey->original->resources.registers)
    registers = survey->original->resources.registers;
  if (registers > survey->registers) {
    survey->registers = registers;
    survey->widest = index;
  }
  survey->needs->sets_registers |= facts->role == CUSASS_ROLE_SET_REGISTERS;
  survey->needs->uses_group_mma |= facts->role == CUSASS_ROLE_GROUP_MMA;
  survey->needs->uses_tensor_memory |= facts->space == CUSASS_SPACE_TENSOR;
  bool has_role = facts->role_operand >= 0 && (facts->role == CUSASS_ROLE_BLOCK_BARRIER ||
                                               facts->role == CUSASS_ROLE_READ_SPECIAL);
  if (form && !has_role && facts->constant_operand < 0 && facts->space != CUSASS_SPACE_LOCAL)
    return true;
  cusass_instruction instruction;
  if (cusass_decode(kernel->set, word, &instruction)) {
    if (!kernel->resources.registers)
      return KERNEL_ERROR(survey->report, kernel, index,
                          "this word does not decode, so its registers cannot be counted; state "
                          "the kernel's with `.registers N`");
    if (!is_old)
      REPORT_WARNING(survey->report, cusass_kernel_location(kernel, index),
                     "this word does not decode, so its registers are not checked");
    return true;
  }
  if (has_role)
    note_role(survey, facts, &instruction.operands[facts->role_operand]);
  return (facts->constant_operand < 0 ||
          check_constant_operand(survey, index, &instruction.operands[facts->constant_operand])) &&
         (facts->space != CUSASS_SPACE_LOCAL ||
          check_stack_access(survey, index, &instruction, word));
}

/* ---- Kernels that change their register count as they run ----------------------------------- */

struct count_flow {
  uint16_t *counts; /* by statement: the least that a path brings there, or 0 if none arrives */
  ARRAY(uint32_t) pending;
  size_t size;
  bool failed;
};

static void pass_count_on(struct count_flow *flow, size_t index, uint16_t count) {
  if (index >= flow->size || (flow->counts[index] && flow->counts[index] <= count))
    return;
  flow->counts[index] = count;
  flow->failed |= !APPEND(flow->pending, (uint32_t)index);
}

/* How many registers a thread is sure to have at each statement. NULL if memory runs out. */
static uint16_t *follow_register_counts(const cusass_kernel *kernel) {
  struct count_flow flow = {.counts = calloc(kernel->statements.count + 1, sizeof *flow.counts),
                            .size = kernel->statements.count};
  if (flow.counts)
    pass_count_on(&flow, 0, (uint16_t)kernel->resources.registers);
  while (flow.pending.count && !flow.failed) {
    size_t index = flow.pending.items[--flow.pending.count];
    const cusass_statement *statement = &kernel->statements.items[index];
    const cusass_form *form;
    const cusass_facts *facts = facts_of_word(kernel->set, statement->word, &form);
    int64_t count = flow.counts[index];
    if (facts->role == CUSASS_ROLE_SET_REGISTERS &&
        !cusass_get_value(form, statement->word, (unsigned)facts->role_operand, &count))
      count = MOST_REGISTERS;
    if (falls_through(kernel, index))
      pass_count_on(&flow, index + 1, (uint16_t)count);
    if (facts->target == CUSASS_TARGET_JUMP && statement->target)
      pass_count_on(&flow, kernel->labels.items[statement->target].index, (uint16_t)count);
    CUSASS_EACH_ANNOTATION(annotation, kernel, statement) {
      if (annotation->kind == CUSASS_ANNOTATION_JUMP)
        pass_count_on(&flow, kernel->labels.items[annotation->label].index, (uint16_t)count);
    }
  }
  free(flow.pending.items);
  if (!flow.failed)
    return flow.counts;
  free(flow.counts);
  return NULL;
}

/* The warps of a block share what they were launched with, so the count is never raised. */
static bool check_changing_counts(const struct survey *survey) {
  const cusass_kernel *kernel = survey->kernel;
  if (!kernel->resources.registers)
    return KERNEL_ERROR(survey->report, kernel, WHOLE_KERNEL,
                        "this kernel changes its register count as it runs; state the count that "
                        "it starts with, as `.registers N`");
  uint16_t *counts = follow_register_counts(kernel);
  uint16_t *old_counts = survey->original ? follow_register_counts(survey->original) : NULL;
  bool done = (counts && (old_counts || !survey->original)) || report_no_memory(survey->report);
  for (size_t i = 0; done && i < kernel->statements.count; i++) {
    const cusass_statement *statement = &kernel->statements.items[i];
    if (!counts[i] || (old_counts && unchanged_statement(statement, survey->original) &&
                       old_counts[statement->origin - 1] <= counts[i]))
      continue;
    uint32_t needed =
        registers_for_word(cusass_classify(kernel->set, statement->word), statement->word);
    if (needed > counts[i])
      done = KERNEL_ERROR(survey->report, kernel, i,
                          "this uses R%" PRIu32 ", but a thread may have only %u registers here, "
                          "of which the top two are not usable; the kernel changes its count as "
                          "it runs",
                          needed - RESERVED_REGISTERS - 1, counts[i]);
  }
  free(counts);
  free(old_counts);
  return done;
}

/* ---- The whole kernel ----------------------------------------------------------------------- */

/* 0 if no size is stated. */
static uint64_t thread_count(const uint32_t sizes[3]) {
  uint64_t count = sizes[0] != 0;
  for (unsigned i = 0; i < 3 && count <= UINT32_MAX; i++)
    count *= sizes[i] ? sizes[i] : 1;
  return count;
}

static bool check_register_count(const struct survey *survey, size_t cause) {
  const cusass_resources *resources = &survey->kernel->resources;
  uint64_t threads = thread_count(resources->required_threads);
  threads = threads ? threads : thread_count(resources->max_threads);
  uint64_t room = threads ? REGISTERS_PER_BLOCK / round_up_to(threads, THREADS_PER_ALLOCATION) /
                                REGISTERS_PER_ALLOCATION * REGISTERS_PER_ALLOCATION
                          : MOST_REGISTERS;
  if (resources->registers > MOST_REGISTERS)
    return KERNEL_ERROR(survey->report, survey->kernel, cause,
                        "the kernel needs %" PRIu32 " registers, of which the top two are not "
                        "usable, but a thread can have at most 255",
                        resources->registers);
  if (resources->registers > room)
    return KERNEL_ERROR(survey->report, survey->kernel, cause,
                        "the kernel needs %" PRIu32 " registers, of which the top two are not "
                        "usable, but its launch bounds of %" PRIu64 " threads allow %" PRIu64,
                        resources->registers, threads, room);
  return !resources->max_registers || resources->registers <= resources->max_registers ||
         KERNEL_ERROR(survey->report, survey->kernel, cause,
                      "the kernel needs %" PRIu32
                      " registers, of which the top two are not usable, "
                      "but its launch bounds allow %" PRIu32 "; `.max_registers N` changes that",
                      resources->registers, resources->max_registers);
}

static bool check_stated_resources(const struct survey *survey, const cusass_resources *old) {
  const cusass_kernel *kernel = survey->kernel;
  const cusass_resources *now = &kernel->resources;
  const char *fault = NULL;
  if (now->barriers > MOST_BARRIERS)
    fault = "a block has at most 16 barriers";
  else if (now->max_registers > MOST_REGISTERS)
    fault = "a thread has at most 255 registers";
  else if (now->shared > MOST_STATIC_SHARED && now->shared > old->shared)
    fault = "static shared memory is limited to 48 KiB; the launch can give more, as dynamic";
  else if (now->stack != old->stack && (now->stack > MOST_STACK || now->stack % 4))
    fault = "the stack is a multiple of 4 bytes, and at most 512 KiB";
  else if ((thread_count(now->max_threads) > MOST_THREADS &&
            thread_count(now->max_threads) != thread_count(old->max_threads)) ||
           thread_count(now->required_threads) > MOST_THREADS)
    fault = "a block has at most 1024 threads";
  else if (now->cluster[0] && !nearest_cubin_target(kernel->arch.sm)->family->has_compat)
    fault = "clusters need sm_90 or later";
  return !fault || KERNEL_ERROR(survey->report, kernel, WHOLE_KERNEL, "%s", fault);
}

static bool has_shrunk(const cusass_kernel *kernel, const cusass_kernel *original) {
  return kernel->resources.registers < original->resources.registers ||
         kernel->resources.barriers < original->resources.barriers ||
         kernel->resources.stack < original->resources.stack ||
         kernel->constants.size < original->constants.size;
}

bool settle_resources(cusass_kernel *kernel, const cusass_kernel *original,
                      const struct code_limits *limits, struct code_needs *needs,
                      cusass_report *report) {
  static const cusass_resources nothing;
  const cusass_resources *old = original ? &original->resources : &nothing;
  struct survey survey = {kernel, original, limits, needs, report, 0, WHOLE_KERNEL};
  bool trusts_original = original && !has_shrunk(kernel, original);
  bool changes_count = false;
  bool done = true;
  for (size_t i = 0; i < needs->sites.count; i++)
    changes_count |= facts_at(kernel, needs->sites.items[i])->role == CUSASS_ROLE_SET_REGISTERS;
  for (size_t i = 0; i < kernel->statements.count; i++) {
    bool is_old = unchanged_statement(&kernel->statements.items[i], original) != NULL;
    if (!is_old || !trusts_original)
      done &= survey_statement(&survey, i, is_old);
  }
  if (!done || !check_stated_resources(&survey, old))
    return false;
  cusass_resources *resources = &kernel->resources;
  bool is_raised = !changes_count && survey.registers > resources->registers;
  if (is_raised)
    resources->registers = survey.registers;
  if (!original && !changes_count && resources->registers < LEAST_REGISTERS)
    resources->registers = LEAST_REGISTERS;
  bool is_as_before =
      resources->registers <= old->registers && resources->max_registers == old->max_registers &&
      thread_count(resources->max_threads) == thread_count(old->max_threads) &&
      thread_count(resources->required_threads) == thread_count(old->required_threads);
  return (is_as_before ||
          check_register_count(&survey, is_raised ? survey.widest : WHOLE_KERNEL)) &&
         (!changes_count || check_changing_counts(&survey));
}
