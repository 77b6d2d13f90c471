#include "load.h"

#include "gen/document/document.h"
#include "gen/document/set.h"
#include "gen/published/page.h"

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
  return read;
}

bool set_load_for(const char *folder, unsigned sm, struct set *out) {
  return set_read(folder, sm, document_parse, out);
}

bool set_load(const char *folder, struct set *out) {
  return set_load_for(folder, 0, out);
}
