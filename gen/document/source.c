#include "source.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool too_large(const char *path) {
  return FAIL((cusass_location){.file = path, .line = 1, .column = 1},
              "the file is larger than the limit of %d MiB", MAX_FILE_BYTES >> 20);
}

bool read_file(const char *path, cusass_buffer *bytes) {
  FILE *file = fopen(path, "rb");
  char block[1 << 14];
  while (file && !feof(file) && !ferror(file) && bytes->size <= MAX_FILE_BYTES)
    say_bytes(bytes, block, fread(block, 1, sizeof block, file));
  bool done = file && !ferror(file);
  if (!done)
    fprintf(stderr, "%s: error: cannot read: %s\n", path, strerror(errno));
  if (file)
    fclose(file);
  return done && (bytes->size <= MAX_FILE_BYTES || too_large(path));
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
