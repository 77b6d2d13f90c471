/* Random programs get their control fields from the assigner, and run on a separate model. */
#include "cusass_analysis.h"
#include "machine.h"
#include "tests/support/suite.h"
#include "tools/probe/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The last few operations are a subroutine. R2 and up are data; calls use R0 and R1. */
enum { LENGTH = 48, MAIN_LENGTH = 40, PROGRAMS = 250, RUNS = 6, MOST_PADDED = 4 * LENGTH };

/* The model's figures hold from sm_80 on; those for matrix products only up to sm_90. */
static const char *const set_names[] = {"sm80", "sm86", "sm89", "sm90a", "sm100", "sm120"};

/* In a text, a capital stands for a result and a small letter for a source: R and r for one
 * register, q for an aligned pair, W and w for four, P and p for a predicate, U and u for a uniform
 * one. */
static const struct {
  enum pipe pipe;
  const char *text;
} shapes[] = {{PIPE_ALU, "LOP3.LUT $R, $r, $r, $r, 0x96, !PT"},
              {PIPE_ALU, "SHF.L.U32 $R, $r, $r, RZ"},
              {PIPE_ALU, "SEL $R, $r, $r, $p"},
              {PIPE_ALU, "ISETP.LT.AND $P, PT, $r, $r, PT"},
              {PIPE_ALU, "LOP3.LUT $R, $r, $u, RZ, 0x3c, !PT"},
              {PIPE_FMA, "FFMA $R, $r, $r, $r"},
              {PIPE_FMA, "IMAD $R, $r, $r, $r"},
              {PIPE_FMA, "FMUL $R, $r, $u"},
              {PIPE_UNIFORM, "ULOP3.LUT $U, $u, $u, URZ, 0x3c, !UPT"},
              {PIPE_GLOBAL, "LDL $R, [$r]"},
              {PIPE_GLOBAL, "LDL.128 $W, [$r]"},
              {PIPE_GLOBAL, "STL [$r], $r"},
              {PIPE_SHARED, "LDS $R, [$r+$u]"},
              {PIPE_SHARED, "STS.64 [$r], $q"},
              {PIPE_SPECIAL, "MUFU.RCP $R, $r"},
              {PIPE_TENSOR, "HMMA.1688.F32 $W, $q, $r, $w"}};

struct program {
  cusass_kernel *kernel;
  struct operation written[LENGTH], padded[MOST_PADDED];
  uint64_t seed;
};

static char *fill_operand(char letter, struct operation *operation, uint64_t *seed, char *out) {
  bool is_result = letter < 'a';
  int count = strchr("Ww", letter) ? 4 : letter == 'q' ? 2 : 1;
  int base = strchr("Pp", letter) ? FIRST_PREDICATE : strchr("Uu", letter) ? FIRST_UNIFORM : 0;
  int number = base ? (int)random_below(seed, 3) : 4 + (int)random_below(seed, 12) / count * count;
  for (int i = 0; i < count; i++) {
    if (is_result)
      operation->results[operation->result_count++] = base + number + i;
    else
      operation->sources[operation->source_count++] = base + number + i;
  }
  return out + sprintf(out, "%s%d", !base ? "R" : base == FIRST_PREDICATE ? "P" : "UR", number);
}

static const char *choose_text(struct program *program, size_t index, struct operation *operation) {
  size_t draw = random_below(&program->seed, 20);
  bool is_main = index < MAIN_LENGTH;
  if (index == MAIN_LENGTH - 1 || index == LENGTH - 1) {
    operation->jump = is_main ? JUMP_EXIT : JUMP_RETURN;
    return is_main ? "EXIT" : "RET.REL.NODEC R0 0x0";
  }
  if (draw < 3 && (is_main || draw)) {
    operation->jump = draw ? JUMP_BRANCH : JUMP_CALL;
    operation->target = !draw ? MAIN_LENGTH
                        : is_main
                            ? random_below(&program->seed, MAIN_LENGTH)
                            : MAIN_LENGTH + random_below(&program->seed, LENGTH - MAIN_LENGTH);
    return draw ? "BRA 0x0" : "CALL.REL.NOINC 0x0";
  }
  size_t count = sizeof shapes / sizeof *shapes - (program->kernel->arch.sm > 90);
  size_t shape = random_below(&program->seed, count);
  operation->pipe = shapes[shape].pipe;
  return shapes[shape].text;
}

static void add_operation(struct program *program, size_t index) {
  static const cusass_control placeholder = {.stall = 1};
  struct operation *operation = &program->written[index];
  char line[100];
  char *end = line;
  *operation = (struct operation){.guard = NO_REGISTER};
  const char *text = choose_text(program, index, operation);
  bool may_be_guarded = operation->pipe != PIPE_UNIFORM && operation->pipe != PIPE_TENSOR &&
                        index != MAIN_LENGTH - 1 && index != LENGTH - 1;
  if (may_be_guarded &&
      random_below(&program->seed, 4) < (operation->jump == JUMP_BRANCH ? 3U : 1U)) {
    operation->guard = FIRST_PREDICATE + (int)random_below(&program->seed, 3);
    operation->is_negated = random_below(&program->seed, 2);
    end += sprintf(end, "@%sP%d ", operation->is_negated ? "!" : "",
                   operation->guard - FIRST_PREDICATE);
  }
  for (; *text; text++) {
    if (*text == '$')
      end = fill_operand(*++text, operation, &program->seed, end);
    else
      *end++ = *text;
  }
  cusass_statement statement = {.origin = (uint32_t)index + 1, .flags = CUSASS_STATEMENT_AUTOMATIC};
  cusass_context context = {.control = &placeholder};
  ck_assert_msg(cusass_assemble(program->kernel->set, line, (size_t)(end - line), &context,
                                &statement.word, NULL) == CUSASS_OK,
                "%.*s", (int)(end - line), line);
  statement.target = operation->jump == JUMP_RETURN ? CUSASS_START : 0;
  ck_assert(cusass_kernel_append(program->kernel, statement));
}

static void make_program(struct program *program, const char *set, uint64_t seed) {
  program->kernel = cusass_kernel_new("random", cusass_parse_arch(set), cusass_find_set(set));
  program->seed = seed;
  for (size_t i = 0; i < LENGTH; i++)
    add_operation(program, i);
  cusass_kernel *kernel = program->kernel;
  for (size_t i = 0; i < LENGTH; i++)
    if (program->written[i].jump == JUMP_BRANCH || program->written[i].jump == JUMP_CALL)
      kernel->statements.items[i].target =
          cusass_kernel_label_at(kernel, program->written[i].target);
  cusass_label function = cusass_kernel_label_at(kernel, MAIN_LENGTH);
  kernel->labels.items[function].is_function = true;
  ck_assert(cusass_assign_control(kernel, NULL));
}

/* Statements without an origin are padding. */
static bool runs_right(struct program *program, int runs) {
  const cusass_kernel *kernel = program->kernel;
  ck_assert_uint_le(kernel->statements.count, MOST_PADDED);
  for (size_t i = 0; i < kernel->statements.count; i++) {
    const cusass_statement *statement = &kernel->statements.items[i];
    struct operation *operation = &program->padded[i];
    *operation = statement->origin ? program->written[statement->origin - 1]
                                   : (struct operation){.guard = NO_REGISTER};
    operation->control = cusass_get_control(statement->word);
    operation->target = statement->target ? kernel->labels.items[statement->target].index : 0;
  }
  for (int i = 0; i < runs; i++)
    if (!machine_agrees(program->padded, kernel->statements.count, random_next(&program->seed)))
      return false;
  return true;
}

/* Hands each program to `test`, on each set of this build, and counts how often that holds. */
static size_t count_programs(bool (*test)(struct program *program)) {
  static struct program program;
  size_t count = 0;
  for (size_t i = 0; i < sizeof set_names / sizeof *set_names; i++) {
    for (uint64_t seed = 0; cusass_find_set(set_names[i]) && seed < PROGRAMS; seed++) {
      make_program(&program, set_names[i], seed + i * PROGRAMS);
      count += test(&program);
      cusass_kernel_free(program.kernel);
    }
  }
  return count;
}

static bool is_safe(struct program *program) {
  cusass_report report = {0};
  ck_assert_msg(runs_right(program, RUNS), "the model reads a wrong value on sm_%u",
                program->kernel->arch.sm);
  ck_assert_msg(cusass_check(program->kernel, &report), "%s", cusass_report_error(&report));
  cusass_report_free(&report);
  return true;
}

/* What the statements that stay written need of the others is still there to be had. */
static bool stays_safe_in_part(struct program *program) {
  cusass_kernel *kernel = program->kernel;
  for (size_t i = 0; i < kernel->statements.count; i++)
    if (!random_below(&program->seed, 3))
      kernel->statements.items[i].flags |= CUSASS_STATEMENT_AUTOMATIC;
  bool has_no_findings = false;
  cusass_report report = {0};
  ck_assert(cusass_assign_and_check(kernel, &has_no_findings, NULL));
  bool is_clean = cusass_check(kernel, &report);
  ck_assert_msg(!has_no_findings || !report.messages.count,
                "the assigner's check misses a finding");
  cusass_report_free(&report);
  ck_assert_msg(!is_clean || runs_right(program, RUNS),
                "the check passes what the model does not, on sm_%u", kernel->arch.sm);
  return is_clean;
}

/* Tells whether the model saw the damage. */
static bool shows_damage(struct program *program) {
  cusass_kernel *kernel = program->kernel;
  cusass_word *word = &kernel->statements.items[random_below(&program->seed, 12)].word;
  cusass_control control = cusass_get_control(*word);
  if (control.wait_mask)
    control.wait_mask = 0;
  else
    control.stall = 1;
  ck_assert_int_eq(cusass_set_control(word, control), CUSASS_OK);
  return !runs_right(program, RUNS);
}

static bool hides_damage(struct program *program) {
  return shows_damage(program) && cusass_check(program->kernel, NULL);
}

static bool always(struct program *program) {
  (void)program;
  return true;
}

START_TEST(assigned_programs_read_the_right_values) {
  ck_assert_uint_ge(count_programs(is_safe), PROGRAMS);
}

START_TEST(written_and_automatic_fields_mix) {
  ck_assert_uint_ge(count_programs(stays_safe_in_part), count_programs(always) * 9 / 10);
}

/* The checker demands only what is certain, so it may pass a pair that is just short. */
START_TEST(the_model_can_fail_and_the_checker_agrees) {
  size_t damaged = count_programs(shows_damage);
  ck_assert_uint_ge(damaged, count_programs(always) / 10);
  ck_assert_uint_le(count_programs(hides_damage), damaged / 50);
}

void add_tests(TCase *tests) {
  for (size_t i = 0; i < sizeof set_names / sizeof *set_names; i++) {
    if (cusass_find_set(set_names[i])) {
      tcase_add_test(tests, assigned_programs_read_the_right_values);
      tcase_add_test(tests, written_and_automatic_fields_mix);
      tcase_add_test(tests, the_model_can_fail_and_the_checker_agrees);
      return;
    }
  }
  puts("model: skipped, since this build has none of its sets");
}
