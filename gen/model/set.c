#include "set.h"

#include "timing.h"

#include <stdlib.h>
#include <string.h>

static int compare_forms(const void *a, const void *b) {
  const struct form *left = *(const struct form *const *)a;
  const struct form *right = *(const struct form *const *)b;
  int order = strcmp(left->name, right->name);
  order = order ? order : strcmp(left->mnemonic, right->mnemonic);
  return order ? order : (left > right) - (left < right);
}

const struct form **set_forms_by_name(const struct set *set, size_t *count) {
  ARRAY(const struct form *) forms = {0};
  for (size_t i = 0; i < set->documents.count; i++) {
    const struct document *document = &set->documents.items[i].document;
    for (size_t k = 0; k < document->forms.count; k++)
      PUSH(forms, &document->forms.items[k]);
  }
  if (forms.count)
    qsort((void *)forms.items, forms.count, sizeof(const struct form *), compare_forms);
  *count = forms.count;
  return forms.items;
}

void set_free(struct set *set) {
  for (size_t i = 0; i < set->documents.count; i++) {
    document_free(&set->documents.items[i].document);
    free(set->documents.items[i].path);
  }
  free(set->documents.items);
  free(set->ancestors.items);
  free(set->also.items);
  free(set->synonyms.items);
  timing_free(set->timing);
  cusass_report_free(&set->notes);
}
