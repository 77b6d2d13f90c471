/* Whatever document the reader accepts, the checker and the emitter take too, and its text stays
 * inside string literals and comments. */
/* seeds: spec/sm90a_published/I2I.txt spec/sm90a/IABS.txt spec/sm90a/LDS.txt spec/sm90a/BRA.txt */
#include "gen/emit/emit.h"
#include "gen/emit/html/html.h"
#include "gen/load.h"

#include <stdlib.h>
#include <string.h>

/* Each line has paired quotes, no escape but an octal one, and a comment only up to its end. */
static bool is_tame(const char *code) {
  for (const char *line = code; *line; line = strchr(line, '\n') + 1) {
    size_t length = strcspn(line, "\n");
    size_t quotes = 0;
    for (size_t i = 0; i < length; i++) {
      quotes += line[i] == '"';
      if (line[i] < ' ' || line[i] > '~' || (line[i] == '\\' && !strchr("0123", line[i + 1])) ||
          (!strncmp(line + i, "*/", 2) && i + 2 < length) ||
          (!strncmp(line + i, "/*", 2) && strncmp(line + length - 2, "*/", 2) != 0))
        return false;
    }
    if (quotes % 2)
      return false;
  }
  return true;
}

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  struct set set = {0};
  struct set_document entry = {0};
  bool sound =
      document_parse("fuzz.txt", (const char *)data, size, 0, &entry.document, &set.notes) &&
      entry.document.forms.count;
  PUSH(set.documents, entry);
  struct opcode *opcodes = check_overlaps(&set, &sound);
  struct output output = {0};
  if (sound)
    emit_set(&set, "fuzz", opcodes, &output);
  for (size_t i = 0; i < output.files.count; i++) {
    if (strchr(output.files.items[i].name.data, '/') || !is_tame(output.files.items[i].text.data))
      abort();
  }
  output_free(&output);
  output = (struct output){0};
  if (sound)
    emit_html(&set, "fuzz", false, &output);
  output_free(&output);
  opcodes_free(opcodes);
  set_free(&set);
  return 0;
}
