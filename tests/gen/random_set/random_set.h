/* The random document that write.c saves for cusass-gen, and that codec_test.c holds it against. */
#ifndef TESTS_RANDOM_SET_H
#define TESTS_RANDOM_SET_H

#include "gen/model/search.h"
#include "tests/support/random_model.h"

#ifndef RANDOM_SET_SEED
#define RANDOM_SET_SEED 1
#endif

static inline struct document random_set_document(void) {
  struct document document = random_document(RANDOM_SET_SEED, 120);
  struct form *forms = document.forms.items;
  size_t kept = 0;
  for (size_t i = 0; i < document.forms.count; i++) {
    bool overlaps = false;
    cusass_word example;
    for (size_t k = 0; k < kept; k++)
      overlaps |= forms_overlap(&forms[k], &forms[i], &example);
    if (overlaps)
      form_free(&forms[i]);
    else
      forms[kept++] = forms[i];
  }
  document.forms.count = kept;
  return document;
}

#endif
