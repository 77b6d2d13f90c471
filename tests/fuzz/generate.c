/* Whatever document the reader accepts, the checker and the emitter take too, and its text stays
 * inside string literals and comments. */
/* seeds: spec/sm90a_published/I2I.txt spec/sm90a/IABS.txt spec/sm90a/LDS.txt spec/sm90a/BRA.txt */
#include "gen/emit/emit.h"
#include "gen/emit/html/html.h"
#include "gen/load.h"

#include <stdlib.h>
#include <string.h>

/* The code is plain ASCII. Each string ends on its line and has only octal escapes, and comments
 * open and close in turn. */
static bool is_tame(const char *code) {
  bool in_string = false;
  bool in_comment = false;
  for (const char *at = code; *at; at++) {
    if (*at == '\n' ? in_string : *at < ' ' || *at > '~')
      return false;
    if (*at == '\\' && !strchr(in_string ? "0123" : "\n", at[1]))
      return false;
    in_string ^= *at == '"' && !in_comment;
    bool opens = !strncmp(at, "/*", 2);
    if (!in_string && (opens || !strncmp(at, "*/", 2))) {
      if (opens == in_comment)
        return false;
      in_comment = opens;
      at++;
    }
  }
  return !in_string && !in_comment;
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
