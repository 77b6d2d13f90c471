/* Any markup is a page or gets an error. */
#include "gen/load.h"
#include "gen/model/phrase.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  cusass_buffer page = {0};
  say(&page, "<p>");
  say_bytes(&page, (const char *)data, size);
  struct document document;
  cusass_report notes = {0};
  document_parse("fuzz", page.data, page.size, 0, &document, &notes);
  document_free(&document);
  cusass_report_free(&notes);
  free(page.data);
  return 0;
}
