/* Refuses registers that disassemble well enough, but fault on a GPU. */
#include "patch.h"
#include "print.h"

enum { RESERVED_REGISTERS = 2, OLD_COUNT_SHIFT = 24 };

/* Where the documents do not give the widths, the operands still name their first registers. */
static int named_registers(const cusass_instruction *instruction, cusass_access *out) {
  int count = 0;
  for (unsigned i = 0; i < cusass_form_operand_count(instruction->form); i++) {
    const cusass_operand *operand = &instruction->operands[i];
    bool is_address = operand->kind >= CUSASS_MEMORY &&
                      (operand->kind < CUSASS_DESC || operand->kind > CUSASS_IDESC);
    bool wide = operand->text && !strcmp(operand->text, ".64");
    if ((operand->kind == CUSASS_R || is_address) && operand->reg != CUSASS_RZ)
      out[count++] = (cusass_access){CUSASS_R, CUSASS_READ, operand->reg, wide ? 2 : 1,
                                     (uint8_t)(CUSASS_AT_OPERAND + i)};
  }
  return count;
}

/* Returns -1 for a word that does not decode. */
static int find_registers(const cusass_set *set, cusass_word word,
                          cusass_access out[CUSASS_MAX_ACCESSES]) {
  cusass_instruction instruction;
  if (cusass_decode(set, word, &instruction))
    return -1;
  int count = cusass_accesses(&instruction, out);
  return count < 0 ? named_registers(&instruction, out) : count;
}

/* How many registers the compiler's code needs. */
static unsigned used_registers(const struct edit *edit) {
  unsigned used = 0;
  for (size_t i = 0; i < edit->before.count; i++) {
    cusass_access runs[CUSASS_MAX_ACCESSES];
    int count = find_registers(edit->patch->set, kernel_word(&edit->before, i), runs);
    for (int k = 0; k < count; k++)
      if (runs[k].kind == CUSASS_R && (unsigned)runs[k].first + runs[k].count > used)
        used = (unsigned)runs[k].first + runs[k].count;
  }
  return used;
}

static void check_run(const struct edit *edit, size_t index, cusass_access run, unsigned declared,
                      unsigned usable) {
  const char *field = cusass_status_field(CUSASS_STATUS(CUSASS_OUT_OF_RANGE, run.place));
  unsigned last = run.first + run.count - 1U;
  unsigned unit = run.kind == CUSASS_R && run.count % 4 == 0 ? 4 : run.count % 2 == 0 ? 2 : 1;
  if ((run.kind == CUSASS_R || run.kind == CUSASS_UR) && run.first % unit)
    REFUSE(edit, index,
           "%s is a run of %u registers, so it must start at a multiple of %u, not %s%u", field,
           run.count, unit, kind_name(run.kind), run.first);
  if (run.kind != CUSASS_R || last < usable)
    return;
  if (declared)
    REFUSE(edit, index,
           "%s uses R%u, but the kernel declares %u registers, of which only those below R%u are "
           "usable",
           field, last, declared, usable);
  else
    REFUSE(edit, index, "%s uses R%u, but this function's callers allow only for those below R%u",
           field, last, usable);
}

void check_registers(const struct edit *edit) {
  const struct patch *patch = edit->patch;
  size_t section = edit->before.section;
  unsigned declared = patch->records.register_counts[section];
  if (!declared)
    declared = patch->cubin.sections.items[section].header.sh_info >> OLD_COUNT_SHIFT;
  unsigned usable = used_registers(edit);
  if (declared > usable + RESERVED_REGISTERS)
    usable = declared - RESERVED_REGISTERS;
  for (size_t i = 0; i < edit->after.count; i++) {
    if (!operation_changed(edit, i))
      continue;
    const struct statement *statement = &edit->block->statements.items[i];
    cusass_access runs[CUSASS_MAX_ACCESSES];
    int count = find_registers(patch->set, kernel_word(&edit->after, i), runs);
    if (count < 0)
      report_warning((struct place){edit->block->place.file, statement->line, statement->column},
                     "this word does not decode, so its registers are not checked");
    for (int k = 0; k < count; k++)
      check_run(edit, i, runs[k], declared, usable);
  }
}
