/* `cusass explain`: a word's bits, each marked with the letter of its field, then a legend. */
#include "console.h"
#include "files.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>

enum { WORD_BITS = 128, ROW_BITS = 32, OPCODE_BITS = 12, HALF_DIGITS = 16, BITS_COLUMN = 26 };

struct picture {
  cusass_word word;
  uint64_t address;
  bool color;
  char owners[WORD_BITS]; /* the letter of each bit's field, or 0 */
  char next_letter;
  cusass_buffer legend;
};

static bool has_bit(cusass_word word, unsigned bit) {
  return (bit < 64 ? word.lo : word.hi) >> bit % 64 & 1;
}

static void paint_field(const struct picture *picture, char letter, cusass_buffer *text) {
  if (picture->color && letter)
    buffer_print(text, letter == '!' ? "\033[1;7;31m" : "\033[%dm", 31 + letter % 6);
}

static void add_ranges(cusass_word bits, cusass_buffer *text) {
  const char *joint = "";
  for (unsigned first = 0, end = 1; first < WORD_BITS; first = end++) {
    if (!has_bit(bits, first))
      continue;
    while (end < WORD_BITS && has_bit(bits, end))
      end++;
    buffer_print(text, end - first > 1 ? "%s%u-%u" : "%s%u", joint, first, end - 1);
    joint = ",";
  }
}

/* Starts a line of the legend; the caller adds the value. The first field keeps a shared bit,
 * unless that is at fault. */
static cusass_buffer *add_field(struct picture *picture, char letter, const char *name,
                                cusass_word bits) {
  cusass_buffer *legend = &picture->legend;
  if (!letter)
    letter = picture->next_letter++;
  for (unsigned bit = 0; bit < WORD_BITS; bit++)
    if (has_bit(bits, bit) && (!picture->owners[bit] || letter == '!'))
      picture->owners[bit] = letter;
  buffer_print(legend, "\n");
  paint_field(picture, letter, legend);
  buffer_print(legend, "%c  %-16s ", letter, name);
  paint(legend, picture->color, "");
  size_t start = legend->size;
  add_ranges(bits, legend);
  int width = (int)(legend->size - start);
  buffer_print(legend, "%*s", width < BITS_COLUMN ? BITS_COLUMN - width : 2, "");
  return legend;
}

/* The field's bits as one number, the lowest first. */
static void add_raw_value(cusass_word word, cusass_word bits, cusass_buffer *text) {
  uint64_t halves[2] = {0, 0};
  for (unsigned bit = 0, count = 0; bit < WORD_BITS; bit++) {
    if (has_bit(bits, bit)) {
      halves[count / 64] |= (uint64_t)has_bit(word, bit) << count % 64;
      count++;
    }
  }
  if (halves[1])
    buffer_print(text, "0x%" PRIx64 "%016" PRIx64, halves[1], halves[0]);
  else
    buffer_print(text, "0x%" PRIx64, halves[0]);
}

static void add_barrier(unsigned barrier, cusass_buffer *text) {
  buffer_print(text, barrier ? "%u" : "none", (unsigned)CUSASS_BARRIER_NUMBER(barrier));
}

static void add_value(const cusass_instruction *instruction, uint64_t address, unsigned place,
                      cusass_buffer *text) {
  const cusass_operand *guard = &instruction->guard;
  cusass_control control = instruction->control;
  if (place >= CUSASS_AT_OPERAND)
    text->size += cusass_format_operand(instruction, place - CUSASS_AT_OPERAND, address,
                                        allocated(buffer_room(text, CUSASS_TEXT_SIZE)));
  else if (place == CUSASS_AT_MODIFIERS)
    buffer_print(text, "%s", *instruction->modifiers ? instruction->modifiers : "none");
  else if (place == CUSASS_AT_GUARD && guard->kind == CUSASS_NONE)
    buffer_print(text, "none");
  else if (place == CUSASS_AT_GUARD)
    buffer_print(text, "@%s%s%c", guard->flags ? "!" : "", guard->kind == CUSASS_UP ? "UP" : "P",
                 guard->reg == CUSASS_PT ? 'T' : '0' + guard->reg);
  else if (place == CUSASS_AT_STALL)
    buffer_print(text, "%u, %s", control.stall, control.no_yield ? "no yield" : "yield");
  else if (place == CUSASS_AT_WRITE_BARRIER || place == CUSASS_AT_READ_BARRIER)
    add_barrier(place == CUSASS_AT_READ_BARRIER ? control.read_barrier : control.write_barrier,
                text);
  else
    add_raw_value(instruction->origin, cusass_form_bits(instruction->form, place), text);
}

/* Without an instruction, the fields show their raw values. */
static void add_place(struct picture *picture, const cusass_form *form,
                      const cusass_instruction *instruction, unsigned place) {
  cusass_word bits = cusass_form_bits(form, place);
  bool unprinted = place == CUSASS_AT_INSTRUCTION;
  if (!(bits.lo | bits.hi) && (place < CUSASS_AT_OPERAND || !instruction))
    return;
  const char *name =
      unprinted ? "unprinted" : cusass_status_field(CUSASS_STATUS(CUSASS_ILLEGAL, place));
  cusass_buffer *legend = add_field(picture, unprinted ? '.' : 0, name, bits);
  if (instruction)
    add_value(instruction, picture->address, place, legend);
  else
    add_raw_value(picture->word, bits, legend);
}

static cusass_word differing_bits(const cusass_form *form, cusass_word word) {
  cusass_word mask;
  cusass_word value;
  cusass_form_pattern(form, &mask, &value);
  return (cusass_word){(word.lo ^ value.lo) & mask.lo, (word.hi ^ value.hi) & mask.hi};
}

static void add_fields(struct picture *picture, const cusass_form *form,
                       const cusass_instruction *instruction) {
  cusass_word mask;
  cusass_word value;
  cusass_form_pattern(form, &mask, &value);
  buffer_print(add_field(picture, '=', "opcode, fixed", mask), "%s", cusass_form_name(form));
  add_place(picture, form, instruction, CUSASS_AT_GUARD);
  add_place(picture, form, instruction, CUSASS_AT_MODIFIERS);
  for (unsigned i = 0; i < cusass_form_operand_count(form); i++)
    add_place(picture, form, instruction, CUSASS_AT_OPERAND + i);
  for (unsigned place = CUSASS_AT_STALL; place < CUSASS_AT_OPERAND; place++)
    add_place(picture, form, instruction, place);
  add_place(picture, form, instruction, CUSASS_AT_INSTRUCTION);
}

static void add_grid(const struct picture *picture, cusass_buffer *text) {
  for (unsigned row = 0; row < WORD_BITS; row += ROW_BITS) {
    buffer_print(text, "\n%-17u%-17u%-17u%u", row, row + 8, row + 16, row + 24);
    for (int letters = 0; letters < 2; letters++) {
      for (unsigned bit = row; bit < row + ROW_BITS; bit++) {
        char owner = picture->owners[bit];
        buffer_print(text, bit == row ? "\n" : bit % 8 ? " " : "  ");
        paint_field(picture, owner, text);
        buffer_print(text, "%c",
                     !letters ? '0' + has_bit(picture->word, bit)
                     : owner  ? owner
                              : '?');
        paint(text, picture->color, "");
      }
    }
    buffer_print(text, "\n");
  }
}

/* A difference in the opcode outweighs any number elsewhere. */
static const cusass_form *nearest_form(const cusass_set *set, cusass_word word) {
  const cusass_form *nearest = NULL;
  unsigned least = UINT_MAX;
  for (const cusass_form *form = NULL; (form = cusass_next_form(set, form));) {
    cusass_word differing = differing_bits(form, word);
    unsigned distance = 0;
    for (unsigned bit = 0; bit < WORD_BITS; bit++)
      distance += !has_bit(differing, bit) ? 0 : bit < OPCODE_BITS ? WORD_BITS : 1;
    if (distance < least) {
      least = distance;
      nearest = form;
    }
  }
  return nearest;
}

static void explain_undecoded(struct picture *picture, const cusass_set *set, cusass_status status,
                              cusass_buffer *text) {
  const cusass_form *form = cusass_classify(set, picture->word);
  form = form ? form : nearest_form(set, picture->word);
  buffer_print(text, "This word does not decode in %s.\n", cusass_set_name(set));
  if (!form)
    return;
  char signature[CUSASS_TEXT_SIZE];
  cusass_format_signature(form, signature);
  buffer_print(text, "The nearest form is %s.\n", signature);
  add_fields(picture, form, NULL);
  cusass_word differing = differing_bits(form, picture->word);
  if (differing.lo | differing.hi) {
    buffer_print(add_field(picture, '!', "differing", differing), "the form has these inverted");
    return;
  }
  unsigned place = CUSASS_PLACE(status);
  cusass_word none = {0, 0};
  cusass_word bits = place == CUSASS_AT_INSTRUCTION ? none : cusass_form_bits(form, place);
  buffer_print(add_field(picture, '!', "at fault", bits), "%s: %s", cusass_status_field(status),
               cusass_status_cause(status));
}

/* One number of 17 to 32 hex digits, or two of 16 with the low half first, as cuobjdump has them.
 */
static bool read_word(const char *text, cusass_word *word) {
  char digits[2 * HALF_DIGITS + 1] = "";
  size_t count = 0;
  size_t numbers = 0;
  bool prefixed = false;
  for (const char *gaps = " \t\r\n,/*"; *(text += strspn(text, gaps)); numbers++) {
    prefixed = text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
    text += prefixed ? 2 : 0;
    size_t size = strspn(text, "0123456789abcdefABCDEF");
    if (!size || count + size >= sizeof digits || (numbers && size != HALF_DIGITS))
      return false;
    memcpy(digits + count, text, size);
    count += size;
    text += size;
  }
  if (numbers > 1 ? count != 2 * HALF_DIGITS : !prefixed && count <= HALF_DIGITS)
    return false;
  char *split = digits + (count > HALF_DIGITS ? count - HALF_DIGITS : 0);
  uint64_t last = strtoull(split, NULL, 16);
  *split = '\0';
  uint64_t first = strtoull(digits, NULL, 16);
  *word = numbers > 1 ? (cusass_word){first, last} : (cusass_word){last, first};
  return true;
}

/* Text with no control fields of its own takes those that it is offered, so two offers tell. */
static bool read_text(const struct options *options, const cusass_buffer *line,
                      struct picture *picture, cusass_buffer *text) {
  cusass_control example = {.stall = 1, .no_yield = true};
  cusass_report report = {0};
  bool done = cusass_read_instruction(options->set, line->data, line->size,
                                      options->has_control ? options->control : example,
                                      &picture->word, &picture->address, &report);
  cusass_word other = picture->word;
  example.stall++;
  if (done && !options->has_control &&
      cusass_read_instruction(options->set, line->data, line->size, example, &other,
                              &picture->address, NULL) &&
      other.hi != picture->word.hi)
    buffer_print(text, "The text has no control prefix; the one shown is only an example.\n");
  for (size_t i = 0; i < report.messages.count; i++)
    report.messages.items[i].where.file = "<argument>";
  return print_report(&report) && done;
}

static void explain_word(struct picture *picture, const cusass_set *set, cusass_buffer *text) {
  cusass_instruction instruction;
  cusass_status status = cusass_decode(set, picture->word, &instruction);
  if (status) {
    explain_undecoded(picture, set, status, text);
  } else {
    char line[CUSASS_TEXT_SIZE];
    cusass_format_lossless(set, &instruction, picture->address, NULL, line);
    buffer_print(text, "%s\n", line);
    add_fields(picture, instruction.form, &instruction);
  }
  buffer_print(text, "0x%016" PRIx64 "%016" PRIx64 "\n", picture->word.hi, picture->word.lo);
  add_grid(picture, text);
  buffer_print(text, "%s\n", buffer_string(&picture->legend));
  need_memory(!picture->legend.failed);
}

int command_explain(const struct options *options) {
  struct picture picture = {.next_letter = 'a', .color = wants_color(options)};
  cusass_buffer line = {0};
  cusass_buffer text = {0};
  for (size_t i = 0; i < options->arguments.count; i++)
    buffer_print(&line, "%s%s", i ? " " : "", options->arguments.items[i]);
  need_memory(!line.failed);
  bool done =
      read_word(buffer_string(&line), &picture.word) || read_text(options, &line, &picture, &text);
  if (done) {
    explain_word(&picture, options->set, &text);
    done = write_text(options->output, &text);
  }
  cusass_buffer_free(&picture.legend);
  cusass_buffer_free(&line);
  cusass_buffer_free(&text);
  return exit_status(done);
}
