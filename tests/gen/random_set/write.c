#include "gen/document/write.h"
#include "random_set.h"

#include <stdio.h>

int main(void) {
  struct document document = random_set_document();
  cusass_buffer text = {0};
  document_write(&document, &text);
  fputs(text.data, stdout);
  cusass_buffer_free(&text);
  document_free(&document);
  return fflush(stdout) != 0;
}
