/* Any text is a facts file, of either kind, or gets an error. Published facts are also applied. */
/* seeds: spec/published.facts */
#include "gen/document/set_facts.h"
#include "gen/published/infer.h"

#include <stdlib.h>

static void apply(const struct published_facts *facts, const char *path) {
  cusass_buffer bytes = {0};
  struct source source;
  struct drawing drawing;
  cusass_report notes = {0};
  if (!read_file(path, &bytes) || !source_open(&source, path, bytes.data, bytes.size) ||
      !read_drawing(&source, 0, &drawing, &notes))
    abort();
  struct form form = blank_form(&drawing);
  infer_form(&drawing, facts, 90, &form, &notes);
  form_free(&form);
  cusass_report_free(&notes);
  drawing_free(&drawing);
  source_free(&source);
  free(bytes.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct set_facts of_set;
  set_facts_parse("fuzz", (const char *)data, size, &of_set);
  set_facts_free(&of_set);
  struct published_facts published;
  if (published_facts_parse("fuzz", (const char *)data, size, &published)) {
    apply(&published, "spec/sm90a_published/BRA.txt");
    apply(&published, "spec/sm90a_published/DSETP.txt");
  }
  published_facts_free(&published);
  return 0;
}
