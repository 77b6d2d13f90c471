/* Cuts the lines of a listing into comments, labels, directives and statements. */
#include "reader.h"

#include <stdlib.h>

enum { WORTH_A_CACHE = 16 << 10 }; /* bytes of text */

static void read_comment(struct reader *reader) {
  struct cursor *cursor = &reader->cursor;
  const char *close = find_text(cursor->at + 2, cursor->line_end, "*/");
  if (!close)
    reader->open_comment = location_of(reader, cursor->at);
  else if (cursor->at != reader->taken_half && !reader->outside_code && !reader->skipped_repeats &&
           !read_address_comment(cursor->at, close + 2, &reader->address))
    note_stray(reader, cursor->at);
  cursor->at = close ? close + 2 : cursor->line_end;
}

static void continue_comment(struct reader *reader) {
  const char *close = find_text(reader->cursor.at, reader->cursor.line_end, "*/");
  reader->cursor.at = close ? close + 2 : reader->cursor.line_end;
  if (close)
    reader->open_comment.line = 0;
}

static bool read_label(struct reader *reader) {
  const char *start = reader->cursor.at;
  const char *end = name_end(start, reader->cursor.line_end);
  const char *colon = past_blanks(end, reader->cursor.line_end);
  if (end == start || !looking_at(colon, reader->cursor.line_end, ":") ||
      (colon > end && name_means(name_between(start, end), "function")))
    return false;
  if (!reader->outside_code)
    define_label(reader, start, name_between(start, end));
  else if (*start != '.')
    declare_symbol(reader, name_between(start, end));
  reader->cursor.at = reader->outside_code ? reader->cursor.line_end : colon + 1;
  return true;
}

static void pass_over_line(struct reader *reader) {
  if (match_words(reader->cursor.at, reader->cursor.line_end, "[b"))
    (void)COMPLAIN(reader, reader->cursor.at,
                   "this instruction stands outside the code; put `.kernel NAME` above it");
  skip_line(reader);
}

/* In a .rept with the count 0, only the nesting matters. */
static void skip_word(struct reader *reader) {
  struct cursor *cursor = &reader->cursor;
  struct name word = name_between(cursor->at, name_end(cursor->at, cursor->line_end));
  cursor->at += word.length ? word.length : 1;
  reader->skipped_repeats += name_means(word, ".rept");
  reader->skipped_repeats -= name_means(word, ".endr");
}

static void read_item(struct reader *reader) {
  const char *at = reader->cursor.at;
  const char *end = reader->cursor.line_end;
  if (reader->open_comment.line)
    continue_comment(reader);
  else if (*at == '#')
    read_hash_line(reader);
  else if (looking_at(at, end, "//"))
    skip_line(reader);
  else if (looking_at(at, end, "/*"))
    read_comment(reader);
  else if (*at == ';')
    reader->cursor.at++;
  else if (reader->skipped_repeats)
    skip_word(reader);
  else if (*at != '[' &&
           (read_label(reader) || read_foreign_label(reader) || read_directive(reader)))
    return;
  else if (reader->outside_code)
    pass_over_line(reader);
  else
    read_statement(reader);
}

static void read_lines(struct reader *reader) {
  while (!reader->stopped) {
    skip_blanks(reader);
    if (reader->cursor.at < reader->cursor.line_end) {
      read_item(reader);
      continue;
    }
    read_usual_lines(reader);
    reader->address = NO_ADDRESS;
    if (reader->stopped || !next_line(reader))
      break;
  }
}

static void free_reader(struct reader *reader) {
  close_sources(reader);
  free_block(&reader->block);
  free_symbols(&reader->symbols);
  free_rewriting(reader->rewriting);
  names_free(&reader->declared);
  free(reader->cache_memory);
  free(reader->strays.items);
  free(reader->stray_labels.items);
  free(reader->wanted.items);
  free(reader->complaint_order.items);
  cusass_buffer_free(&reader->cubin);
  cusass_buffer_free(&reader->constant_name);
  cusass_buffer_free(&reader->constant_bytes);
  cusass_buffer_free(&reader->name);
  cusass_buffer_free(&reader->label);
  cusass_buffer_free(&reader->wanted_names);
}

/* Whether the next part would start otherwise than read_listing_part starts it. */
static bool affects_later_parts(const struct reader *reader) {
  const struct listing_part *part = reader->part;
  for (size_t i = 0; i < reader->symbols.list.count; i++)
    if (!reader->symbols.list.items[i].is_variable || !reader->symbols.list.items[i].value.bank)
      return true;
  return reader->format != LISTING_FORMAT || reader->has_sections || reader->has_data_sections ||
         reader->is_cuobjdump || reader->is_cuassembler || reader->paths.count ||
         (part->lines && reader->cursor.line != part->lines_before + part->lines);
}

static void finish_part(struct reader *reader) {
  reader->part->affects_later |= affects_later_parts(reader);
  reader->part->added_bytes = reader->added_bytes;
  reader->part->defined = reader->symbols.names;
  reader->symbols.names = (struct names){0};
}

static bool read_listing(struct reader *reader) {
  const cusass_listing *listing = reader->listing;
  reader->arch = listing->arch;
  reader->set = listing->set;
  if (!reader->set && reader->arch.sm)
    reader->set = cusass_find_set(cusass_arch_name(reader->arch).text);
  if (reader->set && !reader->arch.sm)
    reader->arch = cusass_parse_arch(cusass_set_name(reader->set));
  if (listing->text.size >= WORTH_A_CACHE)
    reader->cache =
        cusass_start_cache(reader->cache_memory = malloc(CUSASS_CACHE_SIZE), CUSASS_CACHE_SIZE);
  if (open_source(reader, listing->text, listing->file)) {
    reader->cursor.line = reader->part ? reader->part->lines_before : 0;
    next_block(reader, NULL);
  }
  read_lines(reader);
  if (reader->block.kernel) {
    end_data(reader);
    settle_strays(reader, NO_ADDRESS);
    finish_block(reader);
    check_wanted_symbols(reader);
  }
  report_complaints(reader);
  if (reader->part)
    finish_part(reader);
  free_reader(reader);
  if (!reader->failed && !reader->has_code && !reader->format)
    return REPORT_ERROR(reader->report, whole_file(listing->file),
                        "the listing holds no instructions");
  return !reader->failed;
}

bool cusass_read_listing(const cusass_listing *listing, cusass_kernel_taker *take, void *user,
                         cusass_report *report) {
  return read_listing(
      &(struct reader){.listing = listing, .take = take, .user = user, .report = report});
}

/* ---- A part of a listing -------------------------------------------------------------------- */

bool read_listing_part(const cusass_listing *listing, struct listing_part *part,
                       cusass_kernel_taker *take, void *user, cusass_report *report) {
  return read_listing(&(struct reader){.listing = listing,
                                       .take = take,
                                       .user = user,
                                       .report = report,
                                       .part = part,
                                       .format = part->lines_before ? LISTING_FORMAT : 0});
}

bool join_part(struct earlier_parts *earlier, const struct listing_part *part) {
  earlier->added_bytes += part->added_bytes;
  bool done = !part->affects_later && earlier->added_bytes <= MAX_ADDED_BYTES;
  for (size_t i = 0; done && i < part->sought.entries.count; i++)
    done = !names_find(&earlier->defined, 0, names_at(&part->sought, i));
  for (size_t i = 0; done && i < part->defined.entries.count; i++) {
    uint32_t *value = names_add(&earlier->defined, 0, names_at(&part->defined, i));
    if ((done = value))
      *value = 1;
  }
  return done;
}

/* ---- A single instruction ------------------------------------------------------------------- */

struct single_instruction {
  size_t count;
  cusass_word word;
  uint64_t address;
};

static bool take_instruction(void *user, cusass_kernel *kernel, const cusass_listed *listed,
                             cusass_report *report) {
  struct single_instruction *single = user;
  (void)report;
  if (kernel->statements.count)
    *single = (struct single_instruction){single->count + kernel->statements.count,
                                          kernel->statements.items[0].word, listed->address};
  cusass_kernel_free(kernel);
  return true;
}

bool cusass_read_instruction(const cusass_set *set, const char *text, size_t length,
                             cusass_control control, cusass_word *word, uint64_t *address,
                             cusass_report *report) {
  cusass_listing listing = {
      .text = {(const unsigned char *)text, length}, .set = set, .control = &control};
  struct single_instruction single = {0};
  if (!read_listing(&(struct reader){.listing = &listing,
                                     .take = take_instruction,
                                     .user = &single,
                                     .report = report,
                                     .is_lenient = true}))
    return false;
  if (single.count != 1)
    return REPORT_ERROR(report, whole_file(NULL), "expected one instruction, not %zu",
                        single.count);
  *word = single.word;
  if (address)
    *address = single.address;
  return true;
}
