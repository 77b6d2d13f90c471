#include "gen/document/document.h"
#include "random_set.h"

int main(void) {
  struct document document = random_set_document();
  document_write(&document, stdout);
  document_free(&document);
  return fflush(stdout) != 0;
}
