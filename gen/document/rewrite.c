#include "rewrite.h"

#include "drawing.h"
#include "gen/model/replace.h"
#include "write.h"

#include <stdlib.h>

/* Copies the lines up to the given one that no form or `evidence:` line accounts for. Comments
 * inside a form thereby move to just above it. */
static void copy_comments(struct span *old, size_t end, bool titles_too, cusass_buffer *out) {
  while (old->length && old->where.line < end) {
    struct span line = take_until(old, '\n');
    old->where.line++;
    struct span words = line;
    bool is_title = titles_too && classify_line(line) != LINE_FORMAT &&
                    classify_line(line) != LINE_CHECKSUM && !take(&words, "evidence :");
    if (line.length && (line.text[0] == '#' || is_title))
      say(out, "%.*s\n", (int)line.length, line.text);
  }
}

/* The line after the form's last; comments from there on belong to the next form. */
static size_t end_of_form(struct source *old) {
  do
    source_advance(old);
  while (old->kind != LINE_END && !(old->kind == LINE_OTHER && at_signature(old)));
  return old->kind == LINE_END ? SIZE_MAX : old->previous.line + 1;
}

static void merge_comments(struct source *old, const struct document *document,
                           cusass_buffer *out) {
  struct span comments = {old->text.data, old->text.size, {.line = 1}};
  while (old->kind != LINE_END && !(old->kind == LINE_OTHER && at_signature(old)))
    source_advance(old);
  write_preamble(document, out);
  copy_comments(&comments, old->previous.line + 1, true, out);
  for (size_t i = 0; i < document->forms.count; i++) {
    say(out, "\n");
    copy_comments(&comments, end_of_form(old), false, out);
    write_form(document, i, out);
  }
}

static bool rewrite_document(const struct set_document *entry, bool seal, cusass_buffer *out) {
  const struct document *document = &entry->document;
  cusass_buffer bytes = {0};
  struct source old = {0};
  bool read =
      read_file(entry->path, &bytes) && source_open(&old, entry->path, bytes.data, bytes.size);
  if (read) {
    merge_comments(&old, document, out);
    write_checksum(document, 0, seal || document->untouched, out);
    if (bytes.size == out->size && !memcmp(bytes.data, out->data, out->size))
      cusass_buffer_free(out);
  }
  source_free(&old);
  free(bytes.data);
  return read;
}

bool rewrite_set(const char *folder, const struct set *set, bool seal) {
  cusass_buffer *texts = allocate(set->documents.count, sizeof *texts);
  ARRAY(struct replacement) files = {0};
  bool done = true;
  for (size_t i = 0; done && i < set->documents.count; i++) {
    const struct set_document *entry = &set->documents.items[i];
    done = entry->owner || !entry->document.measured || rewrite_document(entry, seal, &texts[i]);
    if (texts[i].size)
      PUSH(files, (struct replacement){entry->path, &texts[i]});
  }
  done = done && replace_files(folder, files.items, files.count);
  for (size_t i = 0; i < set->documents.count; i++)
    free(texts[i].data);
  free(texts);
  free(files.items);
  return done;
}
