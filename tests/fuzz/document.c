/* Any text is a document or gets an error. What is read comes back from its measured document. */
/* seeds: spec/sm90a_published/?*.txt spec/sm90a/[BL]??.txt spec/sm90a/S2R.txt
 * tests/gen/format1/?*.txt */
#include "gen/document/diff.h"
#include "gen/document/write.h"
#include "gen/load.h"

#include <stdlib.h>

static void expect_round_trip(const struct document *document) {
  cusass_buffer text = {0};
  document_write(document, &text);
  struct document again;
  cusass_report notes = {0};
  if (!document_parse("again", text.data, text.size, 0, &again, &notes) || !again.measured ||
      again.forms.count != document->forms.count)
    abort();
  for (size_t i = 0; i < again.forms.count; i++) {
    if (!forms_agree(&document->forms.items[i], &again.forms.items[i]))
      abort();
  }
  document_free(&again);
  free(text.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct document document;
  cusass_report notes = {0};
  if (document_parse("fuzz", (const char *)data, size, 0, &document, &notes) &&
      document.forms.count)
    expect_round_trip(&document);
  document_free(&document);
  cusass_report_free(&notes);
  return 0;
}
