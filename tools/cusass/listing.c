/* Cuts the lines of a listing into comments, labels, directives and statements. */
#include "reader.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

enum { HALF_DIGITS = 16, LEAST_ADDRESS_DIGITS = 4, SNIFFED_BYTES = 4096 };

/* What carries over from one comment or statement to the next. */
struct context {
  uint64_t address;    /* of a comment that awaits its statement */
  size_t comment_line; /* where an unfinished comment began, or 0 */
  size_t comment_column;
};

const char *find_text(const char *at, const char *end, const char *needle) {
  size_t size = strlen(needle);
  for (; (at = memchr(at, *needle, (size_t)(end - at))) && (size_t)(end - at) >= size; at++)
    if (!memcmp(at, needle, size))
      return at;
  return NULL;
}

static bool looking_at(const char *at, const char *end, const char pair[2]) {
  return end - at >= 2 && at[0] == pair[0] && at[1] == pair[1];
}

/* Returns the end of the digits. */
static inline const char *read_hex(const char *at, const char *end, uint64_t *number) {
  static const unsigned char ordinals[UCHAR_MAX + 1] = {
      ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
      12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};
  uint64_t value = 0;
  for (; at < end && ordinals[(unsigned char)*at]; at++)
    value = value * 16 + ordinals[(unsigned char)*at] - 1;
  *number = value;
  return at;
}

static struct statement *latest_statement(struct reader *reader) {
  return reader->block.count ? &reader->block.latest : NULL;
}

static struct statement *add_statement(struct reader *reader, const char *text, size_t line,
                                       size_t column, uint64_t address) {
  struct block *block = &reader->block;
  if (!reader->set && !reader->set_refused) {
    block_complain(block, line, column,
                   "no instruction set is named; give -b SET, or start with `.arch SET`");
    reader->set_refused = true;
  }
  if (!block->named && !block->count)
    block->place = (struct place){reader->listing->file, line, column};
  block->set = reader->set;
  block_advance(block, reader->listing);
  block->latest.text = text;
  block->latest.line = line;
  block->latest.column = (uint32_t)column;
  block->latest.listed_address = address;
  return &block->latest;
}

/* The low half stands on the statement's own line, and the high half follows it. */
static void take_half(struct reader *reader, uint64_t half) {
  struct statement *statement = latest_statement(reader);
  if (statement && statement->halves < 2 &&
      (statement->halves || statement->line == reader->line)) {
    *(statement->halves++ ? &statement->origin.hi : &statement->origin.lo) = half;
  } else if (!reader->outside_code) {
    reader->stray_line = reader->strays.count ? reader->stray_line : reader->line;
    APPEND(reader->strays, half);
  }
}

/* For a few words, NVIDIA's tools print the hex comments alone; the addresses around them show
 * that. A single stray comment is only what a deleted line left behind. */
static void settle_strays(struct reader *reader, uint64_t next_address) {
  const struct statement *latest = latest_statement(reader);
  uint64_t address = latest ? latest->listed_address + CUSASS_WORD_BYTES : 0;
  size_t count = reader->strays.count;
  reader->strays.count = 0;
  if (count < 2)
    return;
  if (count % 2 || next_address - address != count / 2 * CUSASS_WORD_BYTES) {
    block_complain(&reader->block, reader->stray_line, 1,
                   "these hex comments belong to no instruction; remove them, or write .inst");
    return;
  }
  for (size_t i = 0; i < count; i += 2, address += CUSASS_WORD_BYTES) {
    struct statement *statement = add_statement(reader, "", reader->stray_line, 1, address);
    statement->origin = (cusass_word){reader->strays.items[i], reader->strays.items[i + 1]};
    statement->halves = 2;
  }
}

static inline bool is_address(uint64_t number, ptrdiff_t digits) {
  return digits >= LEAST_ADDRESS_DIGITS && digits <= HALF_DIGITS && number % CUSASS_WORD_BYTES == 0;
}

/* Reads the comment whose text starts here, noting an address or half a word. Returns its end, or
 * NULL if that is on a later line. */
static const char *take_comment(struct reader *reader, const char *at, uint64_t *address) {
  const char *end = reader->line_end;
  while (at < end && is_blank(*at))
    at++;
  bool prefixed = looking_at(at, end, "0x") || looking_at(at, end, "0X");
  uint64_t number = 0;
  const char *digits = prefixed ? at + 2 : at;
  at = read_hex(digits, end, &number);
  ptrdiff_t count = at - digits;
  while (at < end && is_blank(*at))
    at++;
  if (!looking_at(at, end, "*/")) {
    at = find_text(at, end, "*/");
    return at ? at + 2 : NULL;
  }
  if (prefixed && count == HALF_DIGITS)
    take_half(reader, number);
  else if (!prefixed && address && is_address(number, count))
    *address = number;
  return at + 2;
}

static void read_comment(struct reader *reader, struct context *context) {
  const char *end = take_comment(reader, reader->at + 2, &context->address);
  if (!end) {
    context->comment_line = reader->line;
    context->comment_column = (size_t)(reader->at - reader->line_start) + 1;
  }
  reader->at = end ? end : reader->line_end;
}

/* The first byte that may end a statement or start a remark, or else the line's end. */
static const char *next_special(const struct reader *reader, const char *at) {
  static const char specials[] = ";/(#\r\n";
  if (!reader->unterminated)
    return at + strcspn(at, specials);
  while (at < reader->line_end && !strchr(specials, *at))
    at++;
  return at;
}

/* CuAssembler puts the address after the control prefix. */
static bool is_prefix_alone(const char *start, const char *end) {
  const char *at = *start == '[' ? memchr(start, ']', (size_t)(end - start)) : NULL;
  while (at && ++at < end)
    if (!is_blank(*at))
      return false;
  return at;
}

/* Finds the statement's end, past its comments and annotations. */
static const char *statement_end(struct reader *reader, struct statement *statement) {
  const char *end = reader->line_end;
  for (const char *at = statement->text;; statement->ornate = true) {
    at = next_special(reader, at);
    if (at == end || *at == ';' || *at == '#' || looking_at(at, end, "//") ||
        (*at == '\r' && at + 1 == end))
      return at;
    const char *after = at + 1;
    if (looking_at(at, end, "/*")) {
      bool first = !statement->ornate && is_prefix_alone(statement->text, at);
      after = take_comment(reader, at + 2, first ? &statement->listed_address : NULL);
      if (!after)
        return at;
    } else if (looking_at(at, end, "(*")) {
      after = find_text(at + 2, end, "*)");
      after = after ? after + 2 : end;
    }
    at = after;
  }
}

static void read_statement(struct reader *reader, struct context *context) {
  const char *start = reader->at;
  if (reader->strays.count)
    settle_strays(reader, context->address);
  struct statement *statement = add_statement(
      reader, start, reader->line, (size_t)(start - reader->line_start) + 1, context->address);
  context->address = NO_ADDRESS;
  const char *end = statement_end(reader, statement);
  reader->at = end + (end < reader->line_end && *end == ';');
  while (end > start && is_blank(end[-1]))
    end--;
  statement->length = (uint32_t)(end - start);
  reader->has_code = true;
}

static bool read_label(struct reader *reader) {
  const char *start = reader->at;
  const char *end = name_end(start, reader->line_end);
  const char *colon = end;
  while (colon < reader->line_end && is_blank(*colon))
    colon++;
  if (end == start || colon == reader->line_end || *colon != ':' || reader->outside_code ||
      (colon > end && is_function_heading(reader)))
    return false;
  if (isdigit((unsigned char)*start))
    COMPLAIN(reader, start, "a label cannot start with a digit");
  labels_add(&reader->block.labels, start, (size_t)(end - start),
             (struct label){.index = reader->block.count + reader->strays.count / 2,
                            .line = reader->line,
                            .column = (size_t)(start - reader->line_start) + 1});
  reader->at = colon + 1;
  return true;
}

static void pass_over_line(struct reader *reader) {
  if (looking_at(reader->at, reader->line_end, "[B") ||
      looking_at(reader->at, reader->line_end, "[b"))
    COMPLAIN(reader, reader->at,
             "this instruction stands outside the code; put `.kernel NAME` above it");
  reader->at = reader->line_end;
}

/* Passes the address with which our own lines start, if a control prefix follows. */
static bool take_own_address(struct reader *reader, struct context *context) {
  static const char after[] = "*/ [";
  const char *end = reader->line_end;
  if (reader->outside_code || !looking_at(reader->at, end, "/*"))
    return false;
  uint64_t number = 0;
  const char *at = read_hex(reader->at + 2, end, &number);
  if (end - at < 4 || memcmp(at, after, 4) != 0 || !is_address(number, at - reader->at - 2))
    return false;
  context->address = number;
  reader->at = at + 3;
  return true;
}

static void read_line(struct reader *reader, struct context *context) {
  const char *end = reader->line_end;
  context->address = NO_ADDRESS;
  if (context->comment_line) {
    const char *close = find_text(reader->at, end, "*/");
    reader->at = close ? close + 2 : end;
    context->comment_line = close ? 0 : context->comment_line;
  } else if (take_own_address(reader, context)) {
    read_statement(reader, context);
  }
  for (skip_blanks(reader); reader->at < end; skip_blanks(reader)) {
    char first = *reader->at;
    if (first == '#' || looking_at(reader->at, end, "//"))
      return;
    if (looking_at(reader->at, end, "/*"))
      read_comment(reader, context);
    else if (first == ';')
      reader->at++;
    else if (first != '[' && (read_label(reader) || read_directive(reader)))
      continue;
    else if (reader->outside_code)
      pass_over_line(reader);
    else
      read_statement(reader, context);
  }
}

void reader_next_block(struct reader *reader) {
  struct block *block = &reader->block;
  settle_strays(reader, NO_ADDRESS);
  block->set = reader->set;
  reader->failed |= !block_finish(block, reader->listing);
  block->place = (struct place){reader->listing->file, reader->line, 1};
}

static const char *check_is_text(struct span text) {
  unsigned mark = (unsigned)span_number(text, 0, 2);
  if (mark == 0xfeff || mark == 0xfffe)
    return "the listing is in UTF-16; save it as UTF-8";
  if (memchr(text.data, 0, text.size < SNIFFED_BYTES ? text.size : SNIFFED_BYTES))
    return "this is a binary file or UTF-16, not a listing in UTF-8";
  return NULL;
}

static void read_lines(struct reader *reader, const char *at, const char *end) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  size_t sniffed = end - at < MAX_LINE_BYTES ? (size_t)(end - at) : MAX_LINE_BYTES;
  const char *first_feed = memchr(at, '\n', sniffed);
  int newline = first_feed || !memchr(at, '\r', sniffed) ? '\n' : '\r';
  struct context context = {0};
  while (at < end && !reader->stopped) {
    if (end - at >= 3 && !memcmp(at, byte_order_mark, 3))
      at += 3;
    size_t reach = end - at > MAX_LINE_BYTES ? MAX_LINE_BYTES + 1 : (size_t)(end - at);
    const char *line_end = memchr(at, newline, reach);
    reader->at = reader->line_start = at;
    reader->line_end = line_end ? line_end : at + reach;
    reader->unterminated = !line_end;
    reader->line++;
    if (reader->line_end - at > MAX_LINE_BYTES) {
      COMPLAIN(reader, at, "the line is longer than the limit of 1 MiB");
      return;
    }
    read_line(reader, &context);
    at = line_end ? line_end + 1 : end;
  }
  if (context.comment_line)
    block_complain(&reader->block, context.comment_line, context.comment_column,
                   "this comment is never closed");
}

bool listing_read(const struct listing *listing, struct span text) {
  const char *fault = check_is_text(text);
  if (fault)
    return report_error(whole_file(listing->file), "%s", fault);
  struct reader reader = {.listing = listing, .set = listing->set};
  reader.block.place = (struct place){listing->file, 1, 1};
  read_lines(&reader, (const char *)text.data, (const char *)text.data + text.size);
  reader_next_block(&reader);
  block_free(&reader.block);
  free(reader.strays.items);
  if (!reader.failed && !reader.has_code && !reader.has_heading)
    return report_error(whole_file(listing->file), "the listing holds no instructions");
  return !reader.failed;
}
