/* Any markup is a page or gets an error. */
#include "gen/document/document.h"
#include "gen/model/phrase.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  cusass_buffer page = {0};
  say(&page, "<p>");
  say_bytes(&page, (const char *)data, size);
  struct document document;
  struct notes notes = {0};
  document_parse("fuzz", page.data, page.size, &document, &notes);
  document_free(&document);
  notes_free(&notes);
  free(page.data);
  return 0;
}
