/* Decides which line comes next: it follows .include and .rept, and reads cpp's line markers. */
#include "lib/base/span.h"
#include "reader.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SNIFFED_BYTES = 4096, PROGRESS_BYTES = 4 << 20 };

/* ---- Files ---------------------------------------------------------------------------------- */

/* One copy of each path, which lasts as long as the reader. */
static const char *keep_path(struct reader *reader, struct name path) {
  uint32_t *place = names_add(&reader->path_names, 0, path);
  if (place && !*place) {
    char *copy = malloc(path.length + 1);
    if (copy && APPEND(reader->paths, copy)) {
      *put_bytes(copy, path.text, path.length) = '\0';
      *place = (uint32_t)reader->paths.count;
    } else {
      free(copy);
    }
  }
  uint32_t number = place ? *place : 0;
  has_memory(reader, number);
  return number ? reader->paths.items[number - 1] : NULL;
}

static const char *check_is_text(cusass_span text) {
  unsigned mark = (unsigned)span_number(text, 0, 2);
  if (mark == 0xfeff || mark == 0xfffe)
    return "the listing is in UTF-16; save it as UTF-8";
  if (text.size && memchr(text.data, 0, text.size < SNIFFED_BYTES ? text.size : SNIFFED_BYTES))
    return "this is a binary file or UTF-16, not a listing in UTF-8";
  return NULL;
}

bool open_source(struct reader *reader, cusass_span text, const char *file) {
  const char *fault = check_is_text(text);
  if (fault) {
    reader->stopped = reader->failed = true;
    return REPORT_ERROR(reader->report, whole_file(file), "%s", fault);
  }
  const char *start = text.size ? (const char *)text.data : "";
  size_t sniffed = text.size < MAX_LINE_BYTES ? text.size : MAX_LINE_BYTES;
  char newline = memchr(start, '\n', sniffed) || !memchr(start, '\r', sniffed) ? '\n' : '\r';
  reader->cursor = (struct cursor){start, start, start, start, start + text.size, file, 0, newline};
  return true;
}

void close_sources(struct reader *reader) {
  while (reader->depth)
    cusass_buffer_free(&reader->frames[--reader->depth].text);
  for (size_t i = 0; i < reader->paths.count; i++)
    free(reader->paths.items[i]);
  free(reader->paths.items);
  names_free(&reader->path_names);
}

/* Complains of what the file left open, and returns to the one that included it, if any did. */
static bool leave_file(struct reader *reader) {
  if (reader->open_comment.line)
    complain_at(reader, statement_count(reader), reader->open_comment,
                "this comment is never closed");
  struct frame *frame = reader->depth ? &reader->frames[reader->depth - 1] : NULL;
  if (reader->skipped_repeats || (frame && frame->is_repeat)) {
    const struct cursor *start = reader->skipped_repeats ? &reader->cursor : &frame->cursor;
    complain_at(reader, statement_count(reader),
                (cusass_location){.file = start->file, .line = start->line},
                "a .rept has no .endr in its file");
    reader->stopped = true;
    return false;
  }
  reader->open_comment.line = 0;
  if (!frame)
    return false;
  reader->depth--;
  reader->cursor = frame->cursor;
  reader->taken_half = NULL;
  cusass_buffer_free(&frame->text);
  note_file(reader);
  return true;
}

static void tell_progress(struct reader *reader) {
  const cusass_listing *listing = reader->listing;
  size_t done = (size_t)(reader->cursor.next_line - (const char *)listing->text.data);
  if (done - reader->reported_bytes >= PROGRESS_BYTES)
    listing->progress(listing->user, reader->reported_bytes = done);
}

bool next_line(struct reader *reader) {
  struct cursor *cursor = &reader->cursor;
  const char *at = cursor->next_line;
  if (at == cursor->end)
    return leave_file(reader);
  if (!reader->depth && reader->listing->progress)
    tell_progress(reader);
  size_t reach =
      cursor->end - at > MAX_LINE_BYTES ? MAX_LINE_BYTES + 1 : (size_t)(cursor->end - at);
  const char *newline = memchr(at, cursor->newline, reach);
  cursor->at = cursor->line_start = at;
  cursor->line_end = newline ? newline : at + reach;
  cursor->next_line = newline ? newline + 1 : cursor->end;
  cursor->line++;
  if (cursor->line_end - at <= MAX_LINE_BYTES)
    return true;
  (void)COMPLAIN(reader, at, "the line is longer than the limit of 1 MiB");
  reader->stopped = true;
  return false;
}

/* ---- .include and .rept --------------------------------------------------------------------- */

static bool stop_at_limit(struct reader *reader, const char *at, const char *limit) {
  (void)COMPLAIN(reader, at, "%s", limit);
  reader->stopped = true;
  return false;
}

bool add_bytes(struct reader *reader, const char *at, uint64_t bytes) {
  if (bytes > MAX_ADDED_BYTES - reader->added_bytes)
    return stop_at_limit(reader, at,
                         "repeats, includes and padding add more than the limit of 128 MiB");
  reader->added_bytes += (size_t)bytes;
  return true;
}

static bool can_nest(struct reader *reader, const char *at) {
  return reader->depth < MAX_NESTING ||
         stop_at_limit(reader, at, ".include and .rept are nested deeper than the limit of 32");
}

/* Gives the path, or NULL. */
static const char *load_include(struct reader *reader, const char *at, cusass_buffer *text) {
  const cusass_listing *listing = reader->listing;
  cusass_report report = {0};
  cusass_buffer path = {0};
  const char *kept = NULL;
  if (!listing->include)
    (void)COMPLAIN(reader, at, "files cannot be included here");
  else if (!listing->include(listing->user, reader->cursor.file, buffer_string(&reader->name),
                             &path, text, location_of(reader, at), &report))
    (void)COMPLAIN(reader, at, "%s",
                   report.errors ? cusass_report_error(&report) : "cannot include this");
  else if (has_memory(reader, !path.failed && !text->failed) && add_bytes(reader, at, text->size))
    kept = keep_path(reader, name_in(&path));
  cusass_report_free(&report);
  cusass_buffer_free(&path);
  /* What follows would only fail for lack of the file's names. */
  reader->stopped |= !kept;
  return kept;
}

void read_include(struct reader *reader) {
  const char *at = reader->cursor.at;
  const char *end = reader->cursor.line_end;
  const char *close = looking_at(at, end, "\"") ? find_text(at + 1, end, "\"") : NULL;
  if (!close || memchr(at, 0, (size_t)(close - at))) {
    (void)REFUSE_LINE(reader, at, "expected a file's name in double quotes");
    return;
  }
  reader->cursor.at = close + 1;
  buffer_resize(&reader->name, 0);
  buffer_add(&reader->name, at + 1, (size_t)(close - at - 1));
  if (!end_directive(reader) || !can_nest(reader, at) ||
      (++reader->includes > MAX_INCLUDES &&
       !stop_at_limit(reader, at, "files are included more often than the limit of 4096 times")))
    return;
  struct frame *frame = &reader->frames[reader->depth++];
  *frame = (struct frame){.cursor = reader->cursor};
  const char *path = load_include(reader, at, &frame->text);
  if (path && open_source(reader, buffer_span(&frame->text), path))
    note_file(reader);
}

static void start_pass(struct reader *reader, struct frame *frame) {
  reader->scope = ++reader->scopes;
  frame->first_label = reader->block.labels.count;
  struct symbol counter = {.value = {.number = frame->pass, .has_number = true},
                           .is_variable = true};
  if (frame->counter.length)
    define_symbol(reader, frame->counter.text, frame->counter, counter, false);
}

static bool take_counter(struct reader *reader, struct name *counter) {
  if (!take_comma(reader))
    return true;
  *counter = name_between(reader->cursor.at, name_end(reader->cursor.at, reader->cursor.line_end));
  reader->cursor.at += counter->length;
  for (size_t i = 0; i < reader->depth; i++)
    if (counter->length && reader->frames[i].counter.length == counter->length &&
        !memcmp(reader->frames[i].counter.text, counter->text, counter->length))
      return REFUSE_LINE(reader, counter->text, "an outer .rept has this counter already");
  return counter->length || REFUSE_LINE(reader, counter->text, "expected the counter's name");
}

void read_repeat(struct reader *reader) {
  const char *at = reader->cursor.at;
  struct frame frame = {.is_repeat = true, .outer_scope = reader->scope, .errors = reader->errors};
  if (!take_number(reader, 0, MAX_REPEATS, &frame.count) || !take_counter(reader, &frame.counter) ||
      !end_directive(reader) || !frame.count) {
    reader->skipped_repeats = 1;
    return;
  }
  int64_t product = frame.count;
  for (size_t i = 0; i < reader->depth && product <= MAX_REPEATS; i++)
    product *= reader->frames[i].is_repeat ? reader->frames[i].count : 1;
  if (!can_nest(reader, at) ||
      (product > MAX_REPEATS &&
       !stop_at_limit(reader, at, "nested .rept repeat this more than the limit of 1048576 times")))
    return;
  frame.cursor = reader->cursor;
  reader->frames[reader->depth] = frame;
  start_pass(reader, &reader->frames[reader->depth++]);
}

void read_repeat_end(struct reader *reader) {
  const char *at = reader->cursor.at;
  struct frame *frame = reader->depth ? &reader->frames[reader->depth - 1] : NULL;
  if (!frame || !frame->is_repeat) {
    (void)REFUSE_LINE(reader, at, "this .endr has no .rept in its file");
    return;
  }
  close_scope(reader, frame->first_label, frame->outer_scope);
  /* An error would come again in every pass. */
  if (++frame->pass == frame->count || reader->errors > frame->errors) {
    reader->depth--;
    end_directive(reader);
  } else if (frame->pass > 1 ||
             add_bytes(reader, at,
                       (uint64_t)(at - frame->cursor.at) * (uint64_t)(frame->count - 1))) {
    reader->cursor = frame->cursor;
    note_file(reader);
    start_pass(reader, frame);
  }
}

/* ---- The C preprocessor --------------------------------------------------------------------- */

/* cpp's `# 12 "file"`, or `#line 12`. */
static bool read_line_marker(struct reader *reader, const char *at) {
  const char *end = reader->cursor.line_end;
  const char *word = match_words(at, end, "line ");
  const char *digits = at = word ? word : at;
  size_t line = 0;
  for (; at < end && is_digit(*at) && at - digits < 9; at++)
    line = 10 * line + (size_t)(*at - '0');
  const char *quote = past_blanks(at, end);
  if (at == digits || !(quote == end ? word != NULL : *quote == '"'))
    return false;
  buffer_resize(&reader->name, 0);
  for (at = quote + (quote < end); at < end && *at != '"'; at++)
    buffer_add(&reader->name, *at == '\\' && at + 1 < end ? ++at : at, 1);
  for (const char *flag = at + (at < end); flag < end; flag++)
    if (!is_digit(*flag) && !is_blank(*flag))
      return false;
  if (quote < end && reader->paths.count < MAX_INCLUDES)
    reader->cursor.file = keep_path(reader, name_in(&reader->name));
  reader->cursor.line = line - 1;
  note_file(reader);
  return true;
}

/* With a blank after the `#`, these words also start comments, so the rest must fit as well. */
static bool is_preprocessor_directive(struct name word, bool after_blank, const char *end) {
  static const char *const words[] = {
      "if",      "ifdef", "ifndef",  "elif",   "else",    "endif",    "define", "undef",
      "include", "error", "warning", "pragma", "elifdef", "elifndef", "import", "embed"};
  const char *rest = past_comments(word.text + word.length, end);
  bool is_directive = false;
  for (size_t i = 0; i < COUNT_OF(words); i++)
    is_directive |= name_is(word, words[i]);
  if (!is_directive || !after_blank)
    return is_directive;
  if (name_is(word, "include"))
    return looking_at(rest, end, "\"") || looking_at(rest, end, "<");
  if (name_is(word, "define"))
    return end - rest >= 2 && *rest >= 'A' && *rest <= 'Z' && (rest[1] < 'a' || rest[1] > 'z');
  return name_is(word, "endif") && (rest == end || looking_at(rest, end, "//"));
}

void read_hash_line(struct reader *reader) {
  const char *hash = reader->cursor.at;
  const char *end = reader->cursor.line_end;
  const char *at = past_blanks(hash + 1, end);
  struct name word = name_between(at, name_end(at, end));
  if (!reader->outside_code && past_comments(reader->cursor.line_start, end) == hash &&
      !read_line_marker(reader, at) && is_preprocessor_directive(word, at > hash + 1, end))
    (void)COMPLAIN(reader, hash,
                   "#%.*s is for the C preprocessor; run `cpp -x assembler-with-cpp` first%s",
                   SHOWN(word), name_is(word, "include") ? ", or write .include" : "");
  skip_line(reader);
}
