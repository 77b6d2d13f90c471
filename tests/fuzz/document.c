/* Any text is a document or gets an error. What is read comes back from its measured document. */
/* seeds: spec/sm90a_published/?*.txt spec/sm90a/[BL]??.txt spec/sm90a/S2R.txt */
#include "gen/document/document.h"
#include "gen/document/diff.h"

#include <stdlib.h>

static void expect_round_trip(const struct document *document) {
  char *text = NULL;
  size_t length = 0;
  FILE *file = open_memstream(&text, &length);
  document_write(document, file);
  fclose(file);
  struct document again;
  struct notes notes = {0};
  if (!document_parse("again", text, length, &again, &notes) || !again.measured ||
      again.forms.count != document->forms.count)
    abort();
  for (size_t i = 0; i < again.forms.count; i++) {
    if (!forms_agree(&document->forms.items[i], &again.forms.items[i]))
      abort();
  }
  document_free(&again);
  free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct document document;
  struct notes notes = {0};
  if (document_parse("fuzz", (const char *)data, size, &document, &notes) && document.forms.count)
    expect_round_trip(&document);
  document_free(&document);
  notes_free(&notes);
  return 0;
}
