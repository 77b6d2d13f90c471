/* What the forms of one published page say about each other. */
#include "infer.h"

#include <stdlib.h>
#include <string.h>

static uint32_t mix_word(uint32_t hash, cusass_word word) {
  unsigned char bytes[CUSASS_WORD_BYTES];
  cusass_store(bytes, word);
  for (size_t i = 0; i < sizeof bytes; i++)
    hash = (hash ^ bytes[i]) * 16777619U;
  return hash;
}

/* Forms that share a default name each add a hash of their own fixed bits. */
static void tell_names_apart(struct document *document) {
  enum { HASH_SIZE = sizeof "_123456" };
  struct form *forms = document->forms.items;
  bool *shared = allocate(document->forms.count, sizeof *shared);
  for (size_t i = 0; i < document->forms.count; i++) {
    for (size_t k = 0; k < i; k++) {
      if (!strcmp(forms[i].name, forms[k].name))
        shared[i] = shared[k] = true;
    }
  }
  for (size_t i = 0; i < document->forms.count; i++) {
    uint32_t hash = mix_word(mix_word(2166136261U, forms[i].fixed.mask), forms[i].fixed.value);
    if (shared[i])
      snprintf(forms[i].name + strnlen(forms[i].name, NAME_SIZE - HASH_SIZE), HASH_SIZE, "_%06x",
               (unsigned)(hash >> 8));
  }
  free(shared);
}

void infer_page(struct document *document) {
  tell_names_apart(document);
}
