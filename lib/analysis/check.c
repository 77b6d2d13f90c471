/* Tells the checker's findings, all of them or only those that an edit has added. */
#include "findings.h"

#include "lib/base/buffer.h"
#include "lib/base/report.h"
#include "lib/kernel/kernel.h"

#include <stdio.h>
#include <stdlib.h>

struct register_name {
  char text[sizeof "UR65535"];
};

static struct register_name name_register(unsigned number) {
  static const char *const files[CUSASS_FILES] = {"R", "UR", "P", "UP"};
  unsigned file = CUSASS_FILES - 1;
  while (number < first_of_file(file))
    file--;
  struct register_name name;
  snprintf(name.text, sizeof name.text, "%s%u", files[file],
           (uint16_t)(number - first_of_file(file)));
  return name;
}

/* "the LDG at line 18". The address is added where a repetition puts both on one line. */
static void name_other(const cusass_kernel *kernel, const struct finding *finding,
                       cusass_buffer *out) {
  cusass_location here = cusass_kernel_location(kernel, finding->step);
  cusass_location there = cusass_kernel_location(kernel, finding->other);
  buffer_print(out, "the %s at ", mnemonic_at(kernel, finding->other));
  if (!kernel->statements.items[finding->other].line)
    buffer_print(out, "0x%zx", (size_t)finding->other * CUSASS_WORD_BYTES);
  else if (there.file && there.file != here.file)
    buffer_print(out, "line %zu of %s", there.line, there.file);
  else if (there.line == here.line)
    buffer_print(out, "line %zu (0x%zx)", there.line, (size_t)finding->other * CUSASS_WORD_BYTES);
  else
    buffer_print(out, "line %zu", there.line);
}

static void describe_dependence(const struct finding *finding, const char *other,
                                cusass_buffer *out) {
  bool after_read = finding->dependence == CUSASS_WRITE_AFTER_READ;
  buffer_print(out, "%s is %s here, but %s may not have %s it", name_register(finding->number).text,
               finding->dependence == CUSASS_READ_AFTER_WRITE ? "read" : "written", other,
               after_read ? "read" : "written");
  if (finding->kind == FINDING_SHORT_STALL)
    buffer_print(out, "; the stalls between them sum to %u, and must be at least %u", finding->have,
                 finding->want);
  else if (finding->kind == FINDING_MISSING_WAIT)
    buffer_print(out, "; wait on barrier %u", finding->want);
  else if (finding->kind == FINDING_NO_BARRIER)
    buffer_print(out, "; give that a %s barrier, and wait on it here",
                 after_read ? "read" : "write");
  else
    buffer_print(out, "; close its group, and wait for the group first");
}

static void describe_finding(const cusass_kernel *kernel, const struct finding *finding,
                             const char *other, cusass_buffer *out) {
  const char *mnemonic = mnemonic_at(kernel, finding->step);
  struct register_name name = name_register(finding->number);
  switch ((enum finding_kind)finding->kind) {
  case FINDING_SHORT_STALL:
  case FINDING_MISSING_WAIT:
  case FINDING_NO_BARRIER:
  case FINDING_BUSY_GROUP:
    describe_dependence(finding, other, out);
    break;
  case FINDING_EARLY_WAIT:
    buffer_print(out,
                 "this waits on barrier %u before %s has set it; give that a stall of at least %d",
                 finding->want, other, BARRIER_DELAY);
    break;
  case FINDING_EARLY_COUNT:
    buffer_print(out,
                 "the next instruction may issue before this %s takes effect; give it a stall of "
                 "at least %u",
                 mnemonic, finding->want);
    break;
  case FINDING_MISALIGNED:
    buffer_print(out, "%s starts a run of registers, so its number must be a multiple of %u",
                 name.text, finding->want);
    break;
  case FINDING_RUNS_OFF:
    buffer_print(
        out,
        "control can run off the end of the kernel here; end every path with an exit or a return");
    break;
  case FINDING_UNASSIGNED:
    buffer_print(out, "the control fields are still to be chosen, so the kernel was not checked");
    break;
  case FINDING_STALE_REUSE:
    buffer_print(out,
                 "%s may come from the reuse cache here, although %s has written it; remove the "
                 "earlier .reuse",
                 name.text, other);
    break;
  case FINDING_UNUSUAL_STALL:
    buffer_print(out, "this %s stalls %u, where compilers give it at least %u", mnemonic,
                 finding->have, finding->want);
    break;
  case FINDING_UNUSUAL_GAP:
    buffer_print(out, "this %s follows %s by %u cycles, where compilers leave %u", mnemonic, other,
                 finding->have, finding->want);
    break;
  case FINDING_RAW_WORD:
    buffer_print(out, "this word is no known instruction, so it was not checked");
    break;
  case FINDING_UNKNOWN_TIMING:
    buffer_print(
        out, "the registers or the timing of this %s are not known, so it was not fully checked",
        mnemonic);
    break;
  case FINDING_UNKNOWN_JUMP:
    buffer_print(out, "the targets of this %s are not known, so the paths from it were not checked",
                 mnemonic);
    break;
  case FINDING_PENDING_AT_EXIT:
    buffer_print(
        out, "%s may not have written %s yet, and the code that this %s goes to was not checked",
        other, name.text, mnemonic);
    break;
  }
}

static bool tell_findings(const cusass_kernel *kernel, const finding_list *findings,
                          cusass_report *report) {
  cusass_buffer other = {0};
  cusass_buffer text = {0};
  bool is_clean = true;
  for (size_t i = 0; i < findings->count; i++) {
    const struct finding *finding = &findings->items[i];
    bool is_error = finding_is_error(finding->kind);
    cusass_location where = cusass_kernel_location(kernel, finding->step);
    is_clean &= !is_error;
    other.size = text.size = 0;
    name_other(kernel, finding, &other);
    describe_finding(kernel, finding, buffer_string(&other), &text);
    report_add(report, is_error ? CUSASS_SEVERITY_ERROR : CUSASS_SEVERITY_WARNING, where, "%s",
               buffer_string(&text));
  }
  bool failed = other.failed || text.failed;
  cusass_buffer_free(&other);
  cusass_buffer_free(&text);
  return failed ? report_no_memory(report) : is_clean;
}

/* ---- Findings that the original has too -------------------------------------------------------
 */

/* What stays the same about a finding when code moves. */
struct finding_identity {
  cusass_word words[2];
  uint64_t facts;
};

static cusass_word unmoved_bits(const cusass_statement *statement) {
  cusass_word word = statement->word;
  word.hi &= ((uint64_t)1 << (CUSASS_STALL_BIT - 64)) - 1;
  if (statement->target || statement->annotations)
    word = (cusass_word){word.lo & UINT16_MAX, 0};
  return word;
}

static struct finding_identity identify_finding(const cusass_kernel *kernel,
                                                const struct finding *finding) {
  const cusass_statement *statements = kernel->statements.items;
  return (struct finding_identity){
      {unmoved_bits(&statements[finding->step]), unmoved_bits(&statements[finding->other])},
      (uint64_t)finding->number << 32 | (uint64_t)finding->kind << 24 |
          (uint64_t)finding->dependence << 16 | (uint64_t)finding->have << 8 | finding->want};
}

struct old_finding {
  struct finding_identity identity;
  size_t unused; /* in the first of several that are alike: how many of them are left to match */
};

static int compare_old_findings(const void *a, const void *b) {
  return memcmp(a, b, sizeof(struct finding_identity));
}

/* Each old finding excuses one new one, so a copy of a hazard is still reported. */
static bool drop_old_findings(const cusass_kernel *kernel, finding_list *findings,
                              const cusass_kernel *original, const finding_list *originals) {
  struct old_finding *old = calloc(originals->count + 1, sizeof *old);
  if (!old)
    return false;
  for (size_t i = 0; i < originals->count; i++)
    old[i] = (struct old_finding){identify_finding(original, &originals->items[i]), 1};
  qsort(old, originals->count, sizeof *old, compare_old_findings);
  size_t distinct = 0;
  for (size_t i = 0; i < originals->count; i++) {
    if (distinct && compare_old_findings(&old[distinct - 1], &old[i]) == 0)
      old[distinct - 1].unused++;
    else
      old[distinct++] = old[i];
  }
  size_t kept = 0;
  for (size_t i = 0; i < findings->count; i++) {
    struct old_finding wanted = {identify_finding(kernel, &findings->items[i]), 0};
    struct old_finding *match = bsearch(&wanted, old, distinct, sizeof *old, compare_old_findings);
    if (match && match->unused)
      match->unused--;
    else
      findings->items[kept++] = findings->items[i];
  }
  findings->count = kept;
  free(old);
  return true;
}

bool cusass_check_edit(const cusass_kernel *kernel, const cusass_kernel *original,
                       cusass_report *report) {
  if (!kernel->set->timing) {
    REPORT_WARNING(report, cusass_kernel_location(kernel, SIZE_MAX),
                   "the set %s has no timing, so the kernel was not checked for hazards",
                   cusass_set_name(kernel->set));
    return true;
  }
  finding_list findings = {0};
  finding_list originals = {0};
  bool done = find_hazards(kernel, &findings);
  if (done && findings.count && original && original->set->timing)
    done = find_hazards(original, &originals) &&
           drop_old_findings(kernel, &findings, original, &originals);
  done = done ? tell_findings(kernel, &findings, report) : report_no_memory(report);
  free(findings.items);
  free(originals.items);
  return done;
}

bool cusass_check(const cusass_kernel *kernel, cusass_report *report) {
  return cusass_check_edit(kernel, NULL, report);
}
