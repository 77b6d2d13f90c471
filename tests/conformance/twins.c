#include "twins.h"

#include "gen/model/bits.h"

#include <string.h>

struct precedent {
  const cusass_form *form;
  char modifiers[CUSASS_MODIFIERS_SIZE];
  cusass_pattern bits;
  bool found;
};

static bool search(const cusass_set *set, const word_list *corpus, const struct precedent *wanted) {
  for (size_t i = 0; i < corpus->count; i++) {
    cusass_word word = corpus->items[i];
    cusass_instruction instruction;
    if (cusass_matches(&wanted->form->fixed, word) && cusass_matches(&wanted->bits, word) &&
        cusass_decode(set, word, &instruction) == CUSASS_OK && instruction.form == wanted->form &&
        strcmp(instruction.modifiers, wanted->modifiers) == 0)
      return true;
  }
  return false;
}

/* A search reads millions of words, and the same few are wanted again and again. */
static bool has_precedent(const cusass_set *set, const word_list *corpus, struct precedent wanted) {
  static ARRAY(struct precedent) searched;
  for (size_t i = 0; i < searched.count; i++) {
    const struct precedent *earlier = &searched.items[i];
    if (earlier->form == wanted.form && word_equal(earlier->bits.mask, wanted.bits.mask) &&
        word_equal(earlier->bits.value, wanted.bits.value) &&
        strcmp(earlier->modifiers, wanted.modifiers) == 0)
      return earlier->found;
  }
  wanted.found = search(set, corpus, &wanted);
  PUSH(searched, wanted);
  return wanted.found;
}

bool is_compilers_twin(const word_list *corpus, const struct trial *trial) {
  cusass_instruction twin;
  char text[CUSASS_TEXT_SIZE];
  if (!word_any(trial->given) || cusass_decode(trial->set, trial->given, &twin) != CUSASS_OK ||
      memcmp(&twin.control, &trial->instruction.control, sizeof twin.control) != 0)
    return false;
  cusass_format(trial->set, &twin, trial->address, text);
  cusass_word differing = word_xor(trial->given, trial->word);
  struct precedent wanted = {twin.form, "", {differing, word_and(trial->given, differing)}, false};
  memcpy(wanted.modifiers, twin.modifiers, strlen(twin.modifiers) + 1);
  /* Reuse bits follow from the next instruction, so no value is the usual one. */
  bool only_reuse = !word_any(word_without(differing, word_range(CUSASS_REUSE_BIT, 4)));
  return same_text(text, trial->text) && (only_reuse || has_precedent(trial->set, corpus, wanted));
}
