/* NVIDIA's tools print each word as two comments: the low half after the text, and the high half,
 * with the control fields, on the next line. They supply bits only for their own instruction. */
#include "cusass_analysis.h"
#include "lib/kernel/kernel.h"
#include "reader.h"

#include <stdlib.h>

enum { HALF_DIGITS = 16 };

#define OWN_PREFIX_ADVICE "write a control prefix on the line, or delete both to have one chosen"

/* The end of the comment at `at` if it holds nothing but its `opening` and hex digits; else NULL.
 */
static const char *read_number_comment(const char *at, const char *end, const char *opening,
                                       uint64_t *number, ptrdiff_t *digits) {
  const char *first = match_words(at, end, opening);
  if (!first)
    return NULL;
  at = read_hex(first, end, number);
  *digits = at - first;
  return match_words(at, end, " */");
}

bool read_address_comment(const char *at, const char *end, uint64_t *address) {
  uint64_t number = 0;
  ptrdiff_t digits = 0;
  if (!read_number_comment(at, end, "/* ", &number, &digits) || !is_address_comment(number, digits))
    return false;
  *address = number;
  return true;
}

static const char *read_half(const char *at, const char *end, uint64_t *half) {
  ptrdiff_t digits = 0;
  const char *after = read_number_comment(at, end, "/* 0x", half, &digits);
  return digits == HALF_DIGITS ? after : NULL;
}

bool is_hex_comment(const char *at, const char *end) {
  uint64_t half = 0;
  return read_half(at, end, &half);
}

struct hex_comments take_hex_comments(struct reader *reader, const char *at) {
  const struct cursor *cursor = &reader->cursor;
  struct hex_comments hex = {{0, 0}, 0};
  const char *after = NULL;
  for (;;) {
    at = past_blanks(at, cursor->line_end);
    if ((after = read_half(at, cursor->line_end, &hex.word.lo)))
      break;
    if (looking_at(at, cursor->line_end, ";"))
      at++;
    else if (looking_at(at, cursor->line_end, "/*") &&
             (at = find_text(at + 2, cursor->line_end, "*/")))
      at += 2;
    else
      return hex;
  }
  at = past_blanks(after, cursor->line_end);
  if (at == cursor->line_end || looking_at(at, cursor->line_end, "//"))
    at = past_blanks(cursor->next_line, cursor->end);
  hex.halves = read_half(at, cursor->end, &hex.word.hi) ? 2 : 1;
  reader->taken_half = hex.halves == 2 ? at : NULL;
  return hex;
}

/* ---- Words without text --------------------------------------------------------------------- */

void note_stray(struct reader *reader, const char *at) {
  const struct cursor *cursor = &reader->cursor;
  uint64_t half = 0;
  /* Behind anything else, it is what remains of a line that was commented out. */
  if (before_blanks(cursor->line_start, at) != cursor->line_start ||
      !read_half(at, cursor->line_end, &half))
    return;
  size_t column = (size_t)(at - cursor->line_start);
  if (!reader->strays.count) {
    reader->stray_line = cursor->line;
    reader->stray_column = column;
    reader->strays_line_up = true;
  }
  reader->strays_line_up &= column == reader->stray_column;
  has_memory(reader, APPEND(reader->strays, half));
}

/* For a few words, NVIDIA's tools print the two comments alone, one above the other, and the
 * addresses around them leave a gap of that size. Other strays remain from deleted lines. */
void settle_strays(struct reader *reader, uint64_t next_address) {
  size_t count = reader->strays.count;
  uint64_t address = statement_count(reader) ? reader->block.next_address : 0;
  uint64_t gap = address == NO_ADDRESS ? 0 : (next_address - address) / CUSASS_WORD_BYTES;
  bool are_left_over = count < 2 || gap == count || (!reader->strays_line_up && gap == count / 2);
  for (size_t i = 0; !are_left_over && i < reader->stray_labels.count; i++)
    label_at(reader, reader->stray_labels.items[i].label)->index +=
        reader->stray_labels.items[i].words;
  reader->strays.count = reader->stray_labels.count = 0;
  if (are_left_over)
    return;
  if (count % 2 || gap != count / 2) {
    complain_at(reader, statement_count(reader),
                (cusass_location){reader->cursor.file, reader->stray_line, 1, NULL, false, 0},
                "these hex comments belong to no instruction; remove them, or write .inst");
    return;
  }
  const char *start = reader->cursor.line_start;
  for (size_t i = 0; i < count && make_room(reader, start); i += 2, address += CUSASS_WORD_BYTES) {
    cusass_word word = {reader->strays.items[i], reader->strays.items[i + 1]};
    add_statement(reader, start, address, word)->line = (uint32_t)(reader->stray_line + i);
  }
}

/* ---- Whose comments they are ---------------------------------------------------------------- */

static bool refuse_foreign_comments(struct reader *reader, size_t index, cusass_word hex) {
  cusass_instruction instruction;
  char text[CUSASS_TEXT_SIZE];
  if (cusass_decode(reader->set, hex, &instruction))
    return COMPLAIN_OF(reader, index,
                       "the two hex comments make no instruction together; " OWN_PREFIX_ADVICE);
  cusass_format_lossless(reader->set, &instruction, 0, NULL, text);
  return COMPLAIN_OF(reader, index,
                     "the hex comments belong to another instruction, %.*s %s; " OWN_PREFIX_ADVICE,
                     (int)strcspn(text, " "), text, cusass_form_mnemonic(instruction.form));
}

static bool refuse_second_comment(struct reader *reader, size_t index) {
  return COMPLAIN_OF(reader, index,
                     "the hex comment below this line may be another line's; move each line with "
                     "both of its comments, or write a control prefix on it");
}

void check_hex_comments(struct reader *reader, cusass_word hex, uint64_t address, bool were_used) {
  size_t index = reader->block.kernel->statements.count - 1;
  cusass_word word = operation_bits(reader->block.kernel->statements.items[index].word);
  bool is_edited = !words_are_equal(word, operation_bits(hex));
  struct hex_line line = {reader->block.earlier + index, address, hex,
                          is_edited && word.lo == hex.lo};
  reader->block.latest_hex = line;
  if (!is_edited && were_used)
    return;
  word = reader->block.kernel->statements.items[index].word;
  if (!were_used || cusass_needs_barrier(reader->set, word) &
                        ~cusass_needs_barrier(reader->set, hex) & CUSASS_NEEDS_WRITE_BARRIER)
    refuse_foreign_comments(reader, index, hex);
  else if (line.only_low_fits && address == NO_ADDRESS)
    refuse_second_comment(reader, index);
  else
    return;
  reader->block.latest_hex.index = NOWHERE;
}

static bool has_moved_lines(const struct block *block) {
  uint64_t end = 0;
  for (size_t i = 0; i < block->addresses.count; i++) {
    const struct address_run *run = &block->addresses.items[i];
    if (run->address == NO_ADDRESS)
      continue;
    if (run->address < end)
      return true;
    if (i + 1 < block->addresses.count)
      end = run->address + (run[1].index - run->index) * CUSASS_WORD_BYTES;
  }
  return false;
}

static int compare_high_halves(const void *left, const void *right) {
  const struct hex_line *a = left;
  const struct hex_line *b = right;
  uint64_t first = operation_bits(a->hex).hi;
  uint64_t second = operation_bits(b->hex).hi;
  return first != second ? (first > second) - (first < second)
                         : (a->hex.hi > b->hex.hi) - (a->hex.hi < b->hex.hi);
}

/* Whether the two lines would read just as well with each other's second comment. */
static bool are_interchangeable(const struct hex_line *a, const struct hex_line *b) {
  return a->address != b->address && a->hex.hi != b->hex.hi &&
         operation_bits(a->hex).hi == operation_bits(b->hex).hi;
}

/* A line that was moved without its second comment is the last before a jump in the addresses. */
void check_moved_hex_comments(struct reader *reader, const cusass_kernel *original) {
  struct block *block = &reader->block;
  if (!has_moved_lines(block) || (block->latest_hex.index + 1 == statement_count(reader) &&
                                  !has_memory(reader, APPEND(block->seams, block->latest_hex))))
    return;
  struct hex_line *seams = block->seams.items;
  size_t count = block->seams.count;
  if (count)
    qsort(seams, count, sizeof *seams, compare_high_halves);
  for (size_t i = 0; i < count; i++) {
    uint64_t old = seams[i].address / CUSASS_WORD_BYTES;
    bool is_doubtful = false;
    if (original && old < original->statements.count &&
        original->statements.items[old].word.lo == seams[i].hex.lo)
      is_doubtful = original->statements.items[old].word.hi != seams[i].hex.hi;
    else
      is_doubtful = seams[i].only_low_fits ||
                    (i && are_interchangeable(&seams[i - 1], &seams[i])) ||
                    (i + 1 < count && are_interchangeable(&seams[i], &seams[i + 1]));
    if (is_doubtful && seams[i].index >= block->earlier)
      refuse_second_comment(reader, seams[i].index - block->earlier);
  }
}
