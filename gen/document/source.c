#include "source.h"

#include "html.h"
#include "lib/base/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool too_large(const char *path) {
  return FAIL((cusass_location){.file = path, .line = 1, .column = 1},
              "the file is larger than the limit of %d MiB", MAX_FILE_BYTES >> 20);
}

bool read_file(const char *path, cusass_buffer *bytes) {
  struct stat status;
  if (!stat(path, &status) && !S_ISREG(status.st_mode)) /* Opening a pipe would wait for ever. */
    return FAIL(whole_file(path), "this is no regular file");
  cusass_report errors = {0};
  struct input_file file;
  bool read = input_file_open(&file, path, MAX_FILE_BYTES, &errors);
  if (read) {
    say_bytes(bytes, (const char *)file.bytes.data,
              file.bytes.size > MAX_FILE_BYTES ? MAX_FILE_BYTES + 1 : file.bytes.size);
    input_file_close(&file);
  }
  print_messages(&errors, CUSASS_SEVERITY_ERROR);
  cusass_report_free(&errors);
  return read;
}

/* Rewrites the text in place, which only ever shortens it. */
static bool normalise(cusass_buffer *text, cusass_location where) {
  const char *from = text->data;
  const char *end = from + text->size;
  char *to = text->data;
  while (from < end) {
    char c = *from++;
    if (c == '\xef' && from[0] == '\xbb' && from[1] == '\xbf') {
      from += 2;
      continue;
    }
    if (c == '\xc2' && *from == '\xa0') {
      from++;
      c = ' ';
    } else if (c == '\r') {
      from += *from == '\n';
      c = '\n';
    } else if ((unsigned char)c < ' ' && c != '\t' && c != '\n') {
      return FAIL(where, "this is not UTF-8 text (byte 0x%02x); save the file as UTF-8",
                  (unsigned)c);
    }
    *to++ = c;
    where.line += c == '\n';
    where.column = c == '\n' ? 1 : where.column + 1;
  }
  unsay(text, (size_t)(to - text->data));
  return true;
}

static struct span take_line(const struct source *source, struct span *rest) {
  cusass_location start = rest->where;
  struct span line = take_until(rest, '\n');
  rest->where = (cusass_location){.file = start.file, .line = start.line + 1, .column = 1};
  if (source->origins.count) {
    size_t last = source->origins.count;
    line.where = source->origins.items[(start.line < last ? start.line : last) - 1];
  }
  return line;
}

bool source_open(struct source *source, const char *path, const char *bytes, size_t length) {
  const cusass_location start = {.file = path, .line = 1, .column = 1};
  *source = (struct source){0};
  if (length > MAX_FILE_BYTES)
    return too_large(path);
  say_bytes(&source->text, bytes, length);
  if (!normalise(&source->text, start))
    return false;
  struct span whole = {source->text.data, source->text.size, start};
  if (is_html(whole)) {
    char *html = source->text.data;
    source->text = (cusass_buffer){0};
    render_html(whole, source);
    free(html);
    if (source->text.size > MAX_FILE_BYTES)
      return too_large(path);
  }
  source->rest = (struct span){source->text.data, source->text.size, start};
  for (struct span rest = source->rest; rest.length;) {
    struct span line = take_line(source, &rest);
    if (line.length > MAX_LINE_BYTES)
      return FAIL(line.where, "the line is longer than the limit of %d KiB", MAX_LINE_BYTES >> 10);
    if (classify_line(line) == LINE_CONFLICT)
      return FAIL(line.where, "a merge left this conflict marker; resolve the conflict first");
  }
  source->line.where = start;
  source_advance(source);
  return true;
}

/* Only ASCII text is looked at, so a document in UTF-16 counts too, and then gets its error. */
static bool has_mark_of_document(const char *bytes, size_t length) {
  struct source page = {0};
  cusass_buffer ascii = {0};
  say_bytes(&ascii, bytes, length);
  size_t kept = 0;
  for (size_t i = 0; i < length; i++) {
    if (bytes[i] == '\r' || bytes[i] == '\xa0')
      ascii.data[kept++] = bytes[i] == '\r' ? '\n' : ' ';
    else if (bytes[i] && (unsigned char)bytes[i] < 0x80)
      ascii.data[kept++] = bytes[i];
  }
  unsay(&ascii, kept);
  struct span rest = {ascii.data, ascii.size, {0}};
  if (is_html(rest)) {
    render_html(rest, &page);
    rest = (struct span){page.text.data, page.text.size, {0}};
  }
  bool found = false;
  while (rest.length && !found)
    found = marks_document(take_until(&rest, '\n'));
  free(ascii.data);
  source_free(&page);
  return found;
}

bool is_document(const char *bytes, size_t length) {
  enum { USUALLY_ENOUGH = 4096 };
  return (length > USUALLY_ENOUGH && has_mark_of_document(bytes, USUALLY_ENOUGH)) ||
         has_mark_of_document(bytes, length);
}

void source_free(struct source *source) {
  free(source->text.data);
  free(source->origins.items);
}

struct span source_advance(struct source *source) {
  struct span left = source->line;
  source->line = (struct span){"", 0, left.where};
  source->kind = LINE_END;
  source->previous = left.where;
  while (source->rest.length && !source->line.length) {
    struct span line = take_line(source, &source->rest);
    enum line_kind kind = classify_line(line);
    if (kind == LINE_CHECKSUM) {
      source->checksum = line;
    } else if (line.length && line.text[0] != '#') {
      source->line = line;
      source->kind = kind;
    }
  }
  return left;
}

/* This is 32-bit FNV-1a. */
struct checksum text_checksum(const char *text, size_t length) {
  const uint32_t prime = 16777619;
  uint32_t sum = 2166136261;
  for (struct span rest = {text, length, {0}}; rest.length;) {
    struct span line = take_until(&rest, '\n');
    if (!line.length || classify_line(line) == LINE_CHECKSUM)
      continue;
    for (size_t i = 0; i < line.length; i++)
      sum = (sum ^ (unsigned char)line.text[i]) * prime;
    sum = (sum ^ '\n') * prime;
  }
  struct checksum checksum;
  snprintf(checksum.text, sizeof checksum.text, "%08" PRIx32, sum);
  return checksum;
}
