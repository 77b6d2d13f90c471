#include "hand_kept.h"

#include "gen/load.h"
#include "gen/model/replace.h"
#include "oracle.h"
#include "tests/support/random_forms.h"
#include "tools/probe/target.h"

#include <stdlib.h>

enum { SAMPLE_WORDS = 32 };

static bool is_hand_kept(const cusass_set *set, const cusass_form *form) {
  static struct set documents;
  static const cusass_set *loaded;
  if (loaded != set) {
    const char *spec = getenv("SPEC");
    char *folder = path_in(spec ? spec : "spec", cusass_set_name(set));
    set_free(&documents);
    if (!set_load(folder, &documents))
      exit(1);
    free(folder);
    loaded = set;
  }
  const struct document *document = find_document(&documents, form->mnemonic);
  return document && document->hand_kept;
}

static void note_text(struct trial *trial, void *has_text) {
  *(bool *)has_text |= trial->text != NULL;
}

static bool nvdisasm_names(const cusass_set *set, const cusass_form *form) {
  cusass_word words[SAMPLE_WORDS];
  size_t count = 0;
  uint64_t random = cusass_form_id(form);
  while (count < SAMPLE_WORDS && random_member(set, form, &random, &words[count]))
    count++;
  bool has_text = false;
  consult(set, words, count, note_text, &has_text);
  return has_text;
}

bool is_unnamed(const cusass_set *set, const cusass_form *form) {
  struct verdict {
    const cusass_form *form;
    bool unnamed;
  };
  static ARRAY(struct verdict) known;
  for (size_t i = 0; i < known.count; i++) {
    if (known.items[i].form == form)
      return known.items[i].unnamed;
  }
  bool unnamed = is_hand_kept(set, form) && !nvdisasm_names(set, form);
  PUSH(known, (struct verdict){form, unnamed});
  return unnamed;
}
