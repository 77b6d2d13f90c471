/* Compares cusass_accesses with the marks of `nvdisasm -plr`. */
#include "commands.h"
#include "tally.h"
#include "tools/probe/registers/life_ranges.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum verdict { AGREED, UNKNOWN, DIFFERED, VERDICTS };

/* The run as -plr has it. It leaves out convergence barriers and the predicates of PR and UPR, and
 * marks the last predicate of a load as written too. */
static cusass_access as_marked(const cusass_instruction *instruction, cusass_access run) {
  const cusass_form *form = instruction->form;
  unsigned index = run.place - (unsigned)CUSASS_AT_OPERAND;
  if (run.place == CUSASS_AT_GUARD)
    return run;
  if (run.kind == CUSASS_B || instruction->operands[index].kind == CUSASS_NAME)
    run.count = 0;
  if (run.kind == CUSASS_P && index + 1 == cusass_form_operand_count(form) &&
      cusass_get_memory(form, instruction->origin).kind == CUSASS_MEMORY_LOAD)
    run.mode |= CUSASS_WRITE;
  return run;
}

static enum verdict compare(struct trial *trial, const struct marks *theirs) {
  cusass_access runs[CUSASS_MAX_ACCESSES];
  if (run_check(CHECK_DECODE, trial) != PASSED) {
    note_failure("decode", trial);
    return DIFFERED;
  }
  int count = cusass_accesses(&trial->instruction, runs);
  /* For a call, -plr marks the registers of the calling convention. */
  if (count < 0 || cusass_form_facts(trial->instruction.form)->flow == CUSASS_FLOW_CALL) {
    note_failure("unknown accesses (no fault)", trial);
    return UNKNOWN;
  }
  struct marks ours = {0};
  for (int i = 0; i < count; i++) {
    /* -plr never marks UR0 to UR3 or Blackwell's UR79, even where the text names them. */
    if (runs[i].kind != CUSASS_UR || (runs[i].first > 3 && runs[i].first != 79))
      mark_run(&ours, as_marked(&trial->instruction, runs[i]));
  }
  if (memcmp(&ours, theirs, sizeof ours) == 0)
    return AGREED;
  cusass_buffer differences = {0};
  say_mark_differences(&differences, &ours, theirs);
  snprintf(trial->ours, sizeof trial->ours, "%s", differences.data);
  free(differences.data);
  note_failure("accesses", trial);
  return DIFFERED;
}

/* An instruction takes two lines of the listing: its text and low half, then its high half and
 * its marks. An unreachable one has neither text nor marks. */
bool judge_accesses(const cusass_set *set) {
  size_t verdicts[VERDICTS] = {0};
  struct range_columns columns = {0};
  char text[CUSASS_TEXT_SIZE] = "";
  struct trial trial = {.set = set, .text = text};
  char *line = NULL;
  size_t size = 0;
  while (getline(&line, &size, stdin) > 0) {
    struct marks marks;
    const char *half = strstr(line, "/* 0x");
    if (!read_range_line(&columns, line, &marks) || !half)
      continue;
    const char *start = strstr(line, "*/") + 2;
    if (start < half) {
      start += strspn(start, " ");
      snprintf(text, sizeof text, "%.*s", (int)strcspn(start, ";") + 1, start);
      trial.word.lo = strtoull(half + 3, NULL, 16);
    } else if (text[0]) {
      trial.word.hi = strtoull(half + 3, NULL, 16);
      verdicts[compare(&trial, &marks)]++;
      text[0] = '\0';
    }
  }
  free(line);
  print_figure(set, "accesses", "agreed", verdicts[AGREED]);
  print_figure(set, "accesses", "unknown", verdicts[UNKNOWN]);
  print_figure(set, "accesses", "differed", verdicts[DIFFERED]);
  return verdicts[AGREED] > 0 && verdicts[DIFFERED] * 999 <= verdicts[AGREED];
}
