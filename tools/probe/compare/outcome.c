/* Compares a form's text with nvdisasm's, and fits the styles that the comparison shows. */
#include "compare.h"
#include "gen/emit/interpret.h"
#include "gen/model/layout.h"
#include "tools/probe/enumerate/enumerate.h"

#include <stdlib.h>

enum outcome outcome_of(const struct study *study, cusass_word word, const struct answer *answer) {
  char text[CUSASS_TEXT_SIZE];
  if (format_word(&study->form, study->description, word, answer->address, text))
    return answer->text && same_instruction_text(text, answer->text) ? AGREES : WRONG;
  if (form_accepts(&study->form, word)) /* so it was the schedule that the form refused */
    return answer->text ? WRONG : AGREES;
  struct reading reading;
  struct cell cell;
  return !word_meets(word_xor(word, study->base), study->field_bits) && !is_excluded(study, word) &&
                 read_answer(answer, study->relative, &reading) && read_cell(study, &reading, &cell)
             ? MISSED
             : REFUSED;
}

static bool is_misprinted(const struct study *study, size_t index) {
  const struct observation *seen = &study->observations.items[index];
  return seen->answer.text && outcome_of(study, seen->word, &seen->answer) == WRONG;
}

/* Sets `wrong` for each observation, and returns a weighted count of the wrong ones. A word with
 * the base's modifiers outweighs all others, since a word with other modifiers can go to another
 * form. */
static size_t mark_misprinted(const struct study *study, bool *wrong) {
  size_t count = 0;
  for (size_t i = 0; i < study->observations.count; i++) {
    cusass_word difference = word_xor(study->observations.items[i].word, study->base);
    wrong[i] = is_misprinted(study, i);
    count +=
        wrong[i] *
        (word_any(word_without(difference, study->field_bits)) ? 1 : study->observations.count);
  }
  return count;
}

struct fitting {
  struct study *study;
  bool *wrong, *trial;
  size_t wrong_count;
};

/* Changes a slot, and keeps the change only if it mends observation `index` and lowers the
 * count. */
static bool try_slot(struct fitting *fitting, size_t index, cusass_slot *slot,
                     cusass_slot changed) {
  cusass_slot before = *slot;
  *slot = changed;
  size_t count = is_misprinted(fitting->study, index)
                     ? SIZE_MAX
                     : mark_misprinted(fitting->study, fitting->trial);
  if (count >= fitting->wrong_count) {
    *slot = before;
    return false;
  }
  fitting->wrong_count = count;
  memcpy(fitting->wrong, fitting->trial, fitting->study->observations.count);
  return true;
}

static bool try_styles(struct fitting *fitting, size_t index, cusass_slot *slot,
                       const cusass_operand *operand) {
  cusass_slot changed = *slot;
  int64_t value = cusass_scalar(operand);
  if ((cusass_is_register(slot->kind) || slot->kind == CUSASS_INT) &&
      !(slot->style & CUSASS_STYLE_OPTIONAL) && value == (int32_t)value) {
    changed.style |= CUSASS_STYLE_OPTIONAL;
    changed.default_value = (int32_t)value;
    changed.default_flags = operand->flags & (CUSASS_REUSE - 1);
    if (try_slot(fitting, index, slot, changed))
      return true;
  }
  unsigned last =
      cusass_is_address(slot->kind) ? CUSASS_STYLE_ZERO_ALONE : CUSASS_STYLE_SUFFIX_IN_BARS;
  for (unsigned style = CUSASS_STYLE_SUFFIX_IN_BARS; style <= last; style *= 2) {
    changed = *slot;
    changed.style ^= (uint16_t)style;
    if (try_slot(fitting, index, slot, changed))
      return true;
  }
  return false;
}

void fit_styles(struct study *study) {
  size_t count = study->observations.count;
  struct fitting fitting = {study, allocate(count, sizeof(bool)), allocate(count, sizeof(bool)), 0};
  fitting.wrong_count = mark_misprinted(study, fitting.wrong);
  enum { MOST_FAILED_TRIES = 64 };
  for (size_t i = 0, failed_tries = 0; i < count && failed_tries < MOST_FAILED_TRIES; i++) {
    cusass_instruction instruction;
    if (!fitting.wrong[i] || !interpret(&study->form, study->description,
                                        study->observations.items[i].word, &instruction))
      continue;
    bool mended = false;
    for (unsigned k = 0; !mended && k < study->form.slot_count; k++)
      mended = try_styles(&fitting, i, &study->form.slots[k], &instruction.operands[k]);
    failed_tries = mended ? 0 : failed_tries + 1;
    i = mended ? SIZE_MAX : i; /* start again from the first observation */
  }
  free(fitting.wrong);
  free(fitting.trial);
}
