/* Puts the chosen control fields into the words. */
#include "assign.h"

#include "findings.h"
#include "lib/base/report.h"

#include <stdlib.h>

enum {
  /* From this stall on, compilers let other warps go first, unless an operand is to be reused. */
  YIELDING_STALL = 3,
  LONGEST_UNYIELDING_STALL = 11
};

static uint8_t barrier_field(unsigned mask) {
  return mask & ALL_BARRIERS ? CUSASS_BARRIER(barrier_number(mask)) : 0;
}

static bool schedule_suits(const cusass_form *form, unsigned reuse, cusass_control control) {
  return form->schedules[reuse] >> (control.stall + (control.no_yield ? LONGEST_STALL + 1 : 0)) & 1;
}

/* A reuse flag only saves time, so it gives way to a long stall. */
static void set_schedule(const cusass_form *form, cusass_word *word, cusass_control control,
                         bool yields) {
  control.no_yield = control.stall && control.stall <= LONGEST_UNYIELDING_STALL &&
                     (!yields || cusass_get_reuse(*word));
  if (!control.no_yield || !schedule_suits(form, cusass_get_reuse(*word), control))
    cusass_set_reuse(word, 0);
  control.no_yield &= schedule_suits(form, cusass_get_reuse(*word), control);
  cusass_set_control(word, control);
}

/* The cycles that the step's own stall field gives. */
static unsigned own_cycles(const struct step *step) {
  if (step->key->usual_stall == ZERO_STALL_CYCLES && step->stall >= ZERO_STALL_CYCLES)
    return ZERO_STALL_CYCLES;
  return step->stall < LONGEST_STALL ? step->stall : LONGEST_STALL;
}

static void write_control(const struct step *step, cusass_statement *statement) {
  unsigned cycles = own_cycles(step);
  cusass_control control = {.stall = (uint8_t)(cycles == ZERO_STALL_CYCLES ? 0 : cycles),
                            .write_barrier = barrier_field(step->write_barrier),
                            .read_barrier = barrier_field(step->read_barrier),
                            .wait_mask = step->waits};
  set_schedule(step->form, &statement->word, control,
               cycles >= YIELDING_STALL && cycles > step->key->usual_stall);
  statement->flags &= (uint16_t)~CUSASS_STATEMENT_AUTOMATIC;
}

struct padding {
  ARRAY(cusass_statement) statements;
  ARRAY(cusass_edit) edits;
};

/* Padding after a branch would lie on one of its paths only, so there it goes in front. */
static bool plan_padding(struct padding *padding, const cusass_kernel *kernel,
                         const struct step *step, size_t index) {
  const cusass_form *form = cusass_find_role(kernel->set, CUSASS_ROLE_PADDING);
  const cusass_statement *padded = &kernel->statements.items[index];
  bool follows = !step_ends_block(step);
  cusass_edit edit = {.index = index + follows, .before_labels = follows};
  cusass_instruction instruction = {.form = form};
  cusass_statement statement = {
      .line = padded->line, .column = padded->column, .file = padded->file};
  if (!form || cusass_encode(&instruction, &statement.word) != CUSASS_OK)
    return false;
  for (unsigned left = step->stall - own_cycles(step); left; edit.count++) {
    cusass_control control = {.stall = (uint8_t)(left < LONGEST_STALL ? left : LONGEST_STALL)};
    left -= control.stall;
    set_schedule(form, &statement.word, control, control.stall >= YIELDING_STALL);
    if (!APPEND(padding->statements, statement))
      return false;
  }
  return APPEND(padding->edits, edit);
}

static bool write_controls(cusass_kernel *kernel, const struct steps *steps,
                           cusass_report *report) {
  struct padding padding = {0};
  bool done = true;
  for (size_t i = 0; done && i < steps->list.count; i++)
    if (steps->list.items[i].stall > own_cycles(&steps->list.items[i]) &&
        steps->list.items[i].is_automatic)
      done = plan_padding(&padding, kernel, &steps->list.items[i], i) ||
             REPORT_ERROR(report, cusass_kernel_location(kernel, i),
                          "this needs a stall of %u, and no padding could be added",
                          steps->list.items[i].stall);
  done = done && (!padding.edits.count || cusass_kernel_resolve(kernel, report));
  for (size_t i = 0; done && i < steps->list.count; i++)
    if (steps->list.items[i].is_automatic)
      write_control(&steps->list.items[i], &kernel->statements.items[i]);
  for (size_t i = 0, first = 0; done && i < padding.edits.count;
       first += padding.edits.items[i++].count)
    padding.edits.items[i].statements = padding.statements.items + first;
  if (done && padding.edits.count &&
      !cusass_kernel_edit(kernel, padding.edits.items, padding.edits.count))
    done = report_no_memory(report);
  free(padding.statements.items);
  free(padding.edits.items);
  return done;
}

static bool assign_steps(cusass_kernel *kernel, struct flow *flow, cusass_report *report) {
  uint8_t copy_barriers = 0;
  for (size_t i = 0; i < flow->steps.list.count; i++)
    if (flow->steps.list.items[i].is_automatic && !flow->steps.list.items[i].form)
      return REPORT_ERROR(
          report, cusass_kernel_location(kernel, i),
          "this word is no known instruction, so its control fields cannot be chosen");
  if (!choose_barriers(flow, &copy_barriers) || !place_waits(flow, copy_barriers) ||
      !choose_stalls(flow))
    return report_no_memory(report);
  return write_controls(kernel, &flow->steps, report);
}

static bool has_no_findings(struct flow *flow) {
  finding_list findings = {0};
  bool is_clean = steps_update(&flow->steps, flow->kernel) && find_flow_hazards(flow, &findings) &&
                  !findings.count;
  free(findings.items);
  return is_clean;
}

bool cusass_assign_and_check(cusass_kernel *kernel, bool *is_clean, cusass_report *report) {
  if (is_clean)
    *is_clean = false;
  size_t first = 0;
  while (first < kernel->statements.count &&
         !(kernel->statements.items[first].flags & CUSASS_STATEMENT_AUTOMATIC))
    first++;
  if (first == kernel->statements.count)
    return true;
  if (!kernel->set->timing)
    return REPORT_ERROR(report, cusass_kernel_location(kernel, first),
                        "the set %s has no timing, so each instruction needs a control prefix",
                        cusass_set_name(kernel->set));
  struct flow flow;
  bool done =
      flow_read(&flow, kernel) ? assign_steps(kernel, &flow, report) : report_no_memory(report);
  if (done && is_clean)
    *is_clean = has_no_findings(&flow);
  flow_free(&flow);
  return done;
}

bool cusass_assign_control(cusass_kernel *kernel, cusass_report *report) {
  return cusass_assign_and_check(kernel, NULL, report);
}
