#include "finish.h"

#include "emit/describe.h"
#include "interpret.h"
#include "random.h"

#include <stdlib.h>
#include <string.h>

static void distil(struct form *form, char modifiers[CUSASS_MODIFIERS_SIZE]) {
  cusass_word word = {0, 0};
  forms_overlap(form, form, &word);
  word = word_merge(word, control_bits, busy_control);
  if (!schedule_is_legal(form, word))
    word = word_merge(word, control_bits, drained_control);
  cusass_form *description = describe_form(form);
  cusass_instruction instruction = {0};
  char text[CUSASS_TEXT_SIZE] = "";
  if (interpret(form, description, word, &instruction))
    cusass_format(&instruction, 0, text);
  snprintf(form->distilled, sizeof form->distilled, "%.*s", DISTILLED_SIZE - 1, text);
  memcpy(modifiers, instruction.modifiers, CUSASS_MODIFIERS_SIZE);
  description_free(description);
}

static void extend_name(struct form *form, const char *text) {
  size_t length = strlen(form->name);
  for (; *text && length + 1 < NAME_SIZE; text++)
    form->name[length++] = (char)(*text == '.' ? '_' : *text);
  form->name[length] = '\0';
}

/* Forms that share a name get, in turn, their opcode, their first modifiers and a hash of their
 * bits. */
static void tell_apart(struct form *form, int step) {
  char text[CUSASS_MODIFIERS_SIZE];
  if (step == 0) {
    snprintf(text, sizeof text, "_%03x", opcode_of(form->fixed.value));
  } else if (step == 1) {
    distil(form, text);
  } else {
    cusass_word example = {0, 0};
    forms_overlap(form, form, &example);
    snprintf(text, sizeof text, "_%06x", (unsigned)(word_hash(example) >> 40));
  }
  extend_name(form, text);
}

static int by_name(const void *a, const void *b) {
  return strcmp(((const struct form *)a)->name, ((const struct form *)b)->name);
}

void name_forms(struct document *document) {
  struct form *forms = document->forms.items;
  size_t count = document->forms.count;
  for (size_t i = 0; i < count; i++) {
    char text[NAME_SIZE];
    memcpy(text, forms[i].name, NAME_SIZE);
    form_default_name(&forms[i], forms[i].name);
    extend_name(&forms[i], text);
    distil(&forms[i], text);
  }
  for (int step = 0; step <= 3; step++) {
    qsort(forms, count, sizeof *forms, by_name);
    for (size_t first = 0, end = 0; step < 3 && first < count; first = end) {
      bool one_opcode = true;
      for (; end < count && by_name(&forms[first], &forms[end]) == 0; end++)
        one_opcode &= opcode_of(forms[end].fixed.value) == opcode_of(forms[first].fixed.value);
      for (size_t i = first; end - first > 1 && (step || !one_opcode) && i < end; i++)
        tell_apart(&forms[i], step);
    }
  }
}
