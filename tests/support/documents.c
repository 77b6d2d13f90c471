#include "documents.h"

#include "gen/document/source.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct phrase sample_document(const char *mnemonic) {
  static const char fence[] = "```document\n";
  bool measured = !strcmp(mnemonic, "LDS");
  char path[80];
  snprintf(path, sizeof path, "spec/sm90a_published/%s.txt", mnemonic);
  struct phrase file = {0};
  if (!read_file(measured ? "docs/documents.md" : path, &file))
    exit(1);
  if (measured) {
    const char *start = strstr(file.text, fence) + strlen(fence);
    size_t length = strcspn(start, "`");
    memmove(file.text, start, length);
    unsay(&file, length);
  }
  return file;
}

static void say_with_tabs(struct phrase *phrase, const char *text) {
  say_bytes(phrase, "", 0);
  for (; *text; text++)
    say_bytes(phrase, *text == '|' ? "\t" : text, 1);
}

void replace_first(struct phrase *text, const char *before, const char *after) {
  struct phrase wanted = {0};
  say_with_tabs(&wanted, before);
  const char *found = strstr(text->text, wanted.text);
  if (!found)
    errx(1, "the document lacks `%s`", before);
  struct phrase changed = {0};
  say_bytes(&changed, text->text, (size_t)(found - text->text));
  say_with_tabs(&changed, after);
  say(&changed, "%s", found + wanted.length);
  free(wanted.text);
  free(text->text);
  *text = changed;
}

bool parse_capturing(struct phrase text, struct document *out, struct notes *notes,
                     struct phrase *errors) {
  FILE *capture = tmpfile();
  int saved = dup(STDERR_FILENO);
  if (!capture || saved < 0 || dup2(fileno(capture), STDERR_FILENO) < 0)
    err(1, "cannot capture errors");
  bool read = document_parse("doc", text.text, text.length, out, notes);
  dup2(saved, STDERR_FILENO);
  close(saved);
  char printed[1000];
  rewind(capture);
  say_bytes(errors, printed, fread(printed, 1, sizeof printed, capture));
  fclose(capture);
  return read;
}
