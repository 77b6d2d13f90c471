#include "load.h"

#include "gen/document/document.h"
#include "gen/document/set.h"
#include "gen/facts/instructions.h"
#include "gen/names/names.h"
#include "gen/published/page.h"
#include "gen/timing/read.h"

#include <stdio.h>

bool document_parse(const char *path, const char *bytes, size_t length, unsigned sm,
                    struct document *out, cusass_report *notes) {
  struct source source;
  *out = (struct document){0};
  bool read =
      source_open(&source, path, bytes, length) && read_preamble(&source, out) &&
      (out->measured ? read_measured_forms(&source, out) : read_page(&source, sm, out, notes));
  source_free(&source);
  if (!read) {
    document_free(out);
    *out = (struct document){0};
  }
  for (size_t i = 0; i < out->forms.count; i++)
    name_fields(&out->forms.items[i]);
  return read;
}

static bool is_known_mnemonic(const char *name) {
  struct form form = {0};
  snprintf(form.mnemonic, sizeof form.mnemonic, "%s", name);
  struct form_facts facts = form_facts(&form);
  form_facts_free(&facts);
  return facts.facts.category != CUSASS_CATEGORY_UNKNOWN;
}

bool set_load_for(const char *folder, unsigned sm, struct set *out) {
  static const struct document_reader reader = {document_parse, is_known_mnemonic};
  return set_read(folder, sm, &reader, out) && timing_load(folder, out);
}

bool set_load(const char *folder, struct set *out) {
  return set_load_for(folder, 0, out);
}
