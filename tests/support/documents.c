#include "documents.h"

#include "gen/document/source.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

cusass_buffer sample_document(const char *mnemonic) {
  static const char fence[] = "```document\n";
  bool measured = !strcmp(mnemonic, "LDS");
  char path[80];
  snprintf(path, sizeof path, "spec/sm90a_published/%s.txt", mnemonic);
  cusass_buffer file = {0};
  if (!read_file(measured ? "docs/documents.md" : path, &file))
    exit(1);
  if (measured) {
    const char *start = strstr(file.data, fence) + strlen(fence);
    size_t length = strcspn(start, "`");
    memmove(file.data, start, length);
    unsay(&file, length);
  }
  return file;
}

static void say_with_tabs(cusass_buffer *phrase, const char *text) {
  say_bytes(phrase, "", 0);
  for (; *text; text++)
    say_bytes(phrase, *text == '|' ? "\t" : text, 1);
}

void replace_first(cusass_buffer *text, const char *before, const char *after) {
  cusass_buffer wanted = {0};
  say_with_tabs(&wanted, before);
  const char *found = strstr(text->data, wanted.data);
  if (!found)
    errx(1, "the document lacks `%s`", before);
  cusass_buffer changed = {0};
  say_bytes(&changed, text->data, (size_t)(found - text->data));
  say_with_tabs(&changed, after);
  say(&changed, "%s", found + wanted.size);
  free(wanted.data);
  free(text->data);
  *text = changed;
}

bool parse_capturing(cusass_buffer text, struct document *out, cusass_report *notes,
                     cusass_buffer *errors) {
  FILE *capture = tmpfile();
  int saved = dup(STDERR_FILENO);
  if (!capture || saved < 0 || dup2(fileno(capture), STDERR_FILENO) < 0)
    err(1, "cannot capture errors");
  bool read = document_parse("doc", text.data, text.size, 90, out, notes);
  dup2(saved, STDERR_FILENO);
  close(saved);
  char printed[1000];
  rewind(capture);
  say_bytes(errors, printed, fread(printed, 1, sizeof printed, capture));
  fclose(capture);
  return read;
}
