#include "finish.h"

#include "gen/emit/describe.h"
#include "gen/emit/interpret.h"
#include "gen/model/search.h"
#include "gen/names/names.h"
#include "tools/probe/random.h"

#include <stdlib.h>
#include <string.h>

/* The suffixes that can tell forms with one name apart, in the order in which they are tried. */
enum suffix { SUFFIX_OPCODE, SUFFIX_MODIFIERS, SUFFIX_OPERANDS, SUFFIX_HASH, SUFFIXES };

struct candidates {
  char texts[SUFFIXES][CUSASS_MODIFIERS_SIZE];
};

/* Sets the form's distilled text, and returns its candidate suffixes. */
static struct candidates distil(struct form *form) {
  cusass_word word = {0, 0};
  forms_overlap(form, form, &word);
  struct candidates candidates = {{""}};
  snprintf(candidates.texts[SUFFIX_OPCODE], CUSASS_MODIFIERS_SIZE, "_%03x", opcode_of(word));
  snprintf(candidates.texts[SUFFIX_HASH], CUSASS_MODIFIERS_SIZE, "_%06x",
           (unsigned)(word_hash(word) >> 40));
  word = word_merge(word, control_bits, stalled_control);
  if (!schedule_is_legal(form, word))
    word = word_merge(word, control_bits, unstalled_control);
  cusass_form *description = describe_form(form);
  cusass_instruction instruction = {0};
  char text[CUSASS_TEXT_SIZE] = "";
  if (interpret(form, description, word, &instruction))
    format_word(form, description, word, 0, text);
  snprintf(form->distilled, sizeof form->distilled, "%.*s", DISTILLED_SIZE - 1, text);
  memcpy(candidates.texts[SUFFIX_MODIFIERS], instruction.modifiers, CUSASS_MODIFIERS_SIZE);
  for (unsigned i = 0; i < form->slot_count; i++) {
    char *suffixes = candidates.texts[SUFFIX_OPERANDS];
    size_t length = strlen(suffixes);
    if (instruction.operands[i].text && form->slots[i].kind != CUSASS_NAME)
      snprintf(suffixes + length, CUSASS_MODIFIERS_SIZE - length, "%s",
               instruction.operands[i].text);
  }
  description_free(description);
  return candidates;
}

static void extend_name(struct form *form, const char *text) {
  size_t length = strlen(form->name);
  for (; *text && length + 1 < NAME_SIZE; text++)
    form->name[length++] = (char)(*text == '.' ? '_' : *text);
  form->name[length] = '\0';
}

/* Appends one kind of suffix to the names of `count` forms, unless it is the same for all. */
static void tell_apart(struct form *forms, size_t count, enum suffix suffix) {
  struct candidates first = distil(&forms[0]);
  bool differ = false;
  for (size_t i = 1; i < count; i++)
    differ |= strcmp(distil(&forms[i]).texts[suffix], first.texts[suffix]) != 0;
  for (size_t i = 0; differ && i < count; i++)
    extend_name(&forms[i], distil(&forms[i]).texts[suffix]);
}

static int by_name(const void *a, const void *b) {
  return strcmp(((const struct form *)a)->name, ((const struct form *)b)->name);
}

void name_forms(struct document *document) {
  struct form *forms = document->forms.items;
  size_t count = document->forms.count;
  for (size_t i = 0; i < count; i++)
    name_form(&forms[i]);
  qsort(forms, count, sizeof *forms, by_name);
  for (enum suffix suffix = 0; suffix < SUFFIXES; suffix++) {
    for (size_t first = 0, end = 0; first < count; first = end) {
      while (end < count && by_name(&forms[first], &forms[end]) == 0)
        end++;
      tell_apart(forms + first, end - first, suffix);
    }
    qsort(forms, count, sizeof *forms, by_name);
  }
}
