/* Prints instructions, one to a line. */
#include "printer.h"

#include <stdlib.h>

enum { LINE_BYTES = CUSASS_TEXT_SIZE + 64, LABEL_BYTES = 24, COMMENT_COLUMN = 88 };
enum { WORTH_A_CACHE = 4096 }; /* instructions */

/* The comment that starts a line. Sixteen lines in a row differ in only one digit of it. */
struct address_comment {
  char text[LABEL_BYTES];
  size_t size;
};

static void set_address(struct address_comment *comment, size_t index) {
  char *end = put_hex(PUT(comment->text, "/*"), index * CUSASS_WORD_BYTES, 4);
  comment->size = (size_t)(PUT(end, "*/ ") - comment->text);
}

static inline char *put_address(char *at, struct address_comment *comment, size_t index) {
  if (index % 16 == 0 || !comment->size)
    set_address(comment, index);
  memcpy(at, comment->text, sizeof comment->text);
  at += comment->size;
  put_hex(at - sizeof "0*/ ", index % 16, 1);
  return at;
}

/* `length` is that of the word's text at `at`, which is 0 if it has none. */
static inline char *end_instruction(char *at, size_t length, cusass_word word) {
  return length ? at + length : put_word(PUT(at, ".inst "), word);
}

static inline void look_ahead(const cusass_printer *printer, size_t index) {
  if (index + 2 < printer->count)
    cusass_look_ahead(printer->cache, printer_word(printer, index + 2),
                      (index + 2) * CUSASS_WORD_BYTES);
}

static inline char *put_plain(char *at, const cusass_printer *printer, size_t index) {
  look_ahead(printer, index);
  cusass_word word = printer_word(printer, index);
  return end_instruction(
      at, cusass_disassemble(printer->set, printer->cache, word, index * CUSASS_WORD_BYTES, at),
      word);
}

/* The place of a statement's target: 0 if it is printed as a number, and NAMED_PLACE if only
 * print_symbolic can print it. */
static uint32_t statement_target(const cusass_printer *printer, const cusass_statement *statement) {
  const cusass_form *form = cusass_classify(printer->set, statement->word);
  uint32_t index = printer->kernel->labels.items[statement->target].index;
  if (form && !cusass_form_has_target(form))
    return NAMED_PLACE;
  return statement->target > CUSASS_START && index <= printer->count ? printer->places[index] : 0;
}

/* NULL for a statement that print_symbolic must print. */
static inline char *put_lossless(char *at, const cusass_printer *printer, size_t index) {
  look_ahead(printer, index);
  cusass_word word = printer_word(printer, index);
  uint32_t target = 0;
  if (printer->kernel) {
    const cusass_statement *statement = &printer->kernel->statements.items[index];
    target = statement->target ? statement_target(printer, statement) : 0;
    if (statement->annotations || target & NAMED_PLACE)
      return NULL;
  } else if (printer->may_branch[word.lo % OPCODES]) {
    target = printer->places[find_target_index(printer, index)];
  }
  char label[LABEL_BYTES];
  if (target)
    *put_numbered_label(label, target) = '\0';
  return end_instruction(at,
                         cusass_disassemble_lossless(printer->set, printer->cache, word,
                                                     index * CUSASS_WORD_BYTES,
                                                     target ? label : NULL, at),
                         word);
}

static void print_plain_lines(const cusass_printer *shared, size_t first, size_t end,
                              cusass_buffer *out) {
  const cusass_printer printer = *shared; /* a copy, which the text cannot alias */
  struct address_comment comment = {0};
  char *at = NULL;
  for (size_t i = first; i < end && (at = buffer_room(out, LINE_BYTES)); i++) {
    at = put_plain(put_address(at, &comment, i), &printer, i);
    buffer_keep(out, PUT(at, "\n"));
  }
}

/* An instruction's line, without its end. */
static inline char *print_instruction(const cusass_printer *printer, size_t index,
                                      struct address_comment *comment, cusass_buffer *out) {
  char *at = buffer_room(out, LINE_BYTES);
  if (!at)
    return NULL;
  if (!printer->options.no_addresses)
    at = put_address(at, comment, index);
  if (!printer->places)
    return put_plain(at, printer, index);
  char *end = put_lossless(at, printer, index);
  if (end)
    return end;
  buffer_keep(out, at);
  print_symbolic(printer, index, out);
  return buffer_room(out, 1);
}

/* The word and the caller's comment, which start in one column where the line allows. */
static void print_beside(const cusass_printer *printer, size_t index, size_t line_length,
                         cusass_buffer *comment, cusass_buffer *out) {
  const cusass_print_options *options = &printer->options;
  comment->size = 0;
  char *at = options->hex ? buffer_room(comment, 40) : NULL;
  if (at)
    buffer_keep(comment, PUT(put_word(at, printer_word(printer, index)), " "));
  size_t before = comment->size;
  if (options->comment_beside)
    options->comment_beside(options->user, index, comment);
  if (comment->size == before && before)
    comment->size--;
  size_t padding = line_length < COMMENT_COLUMN ? COMMENT_COLUMN - line_length : 1;
  if (comment->size && (at = buffer_room(out, padding))) {
    buffer_keep(out, (char *)memset(at, ' ', padding) + padding);
    print_comment(comment, out);
  } else {
    print_text(out, "\n");
  }
}

static void print_lines(const cusass_printer *printer, size_t first, size_t end,
                        cusass_buffer *out) {
  const cusass_print_options *options = &printer->options;
  bool has_beside = options->hex || options->comment_beside;
  struct address_comment address = {0};
  cusass_buffer comment = {0};
  for (size_t i = first; i < end; i++) {
    if (printer->places && printer->places[i])
      print_place(printer, i, out);
    if (options->comment_above) {
      comment.size = 0;
      options->comment_above(options->user, i, &comment);
      print_comment(&comment, out);
    }
    size_t start = out->size;
    char *at = print_instruction(printer, i, &address, out);
    if (!at)
      break;
    buffer_keep(out, has_beside ? at : PUT(at, "\n"));
    if (has_beside)
      print_beside(printer, i, out->size - start, &comment, out);
  }
  out->failed |= comment.failed;
  cusass_buffer_free(&comment);
}

void cusass_print_range(const cusass_printer *printer, size_t first, size_t end,
                        cusass_buffer *out) {
  const cusass_print_options *options = &printer->options;
  end = end < printer->count ? end : printer->count;
  if (first >= end && (first || printer->count))
    return;
  if (options->style == CUSASS_STYLE_JSON) {
    print_json(printer, first, end, out);
    return;
  }
  size_t start = out->size;
  if (!first && printer->name)
    print_heading(printer, out);
  cusass_printer own = *printer;
  void *memory = !options->cache && end - first >= WORTH_A_CACHE ? malloc(CUSASS_CACHE_SIZE) : NULL;
  own.cache = options->cache ? options->cache(options->user, end - first)
                             : cusass_start_cache(memory, CUSASS_CACHE_SIZE);
  if (printer->places || options->hex || options->no_addresses || options->comment_above ||
      options->comment_beside)
    print_lines(&own, first, end, out);
  else
    print_plain_lines(&own, first, end, out);
  free(memory);
  if (end == printer->count && printer->places && printer->places[end])
    print_place(printer, end, out);
  if (options->color)
    add_color(out, start);
}

static cusass_printer *new_printer(cusass_printer subject, const cusass_print_options *options) {
  cusass_printer *printer = malloc(sizeof *printer);
  if (!printer)
    return NULL;
  *printer = subject;
  if (options)
    printer->options = *options;
  if (printer->options.style == CUSASS_STYLE_LOSSLESS && !find_places(printer)) {
    cusass_printer_free(printer);
    return NULL;
  }
  return printer;
}

cusass_printer *cusass_printer_of_kernel(const cusass_kernel *kernel,
                                         const cusass_print_options *options) {
  return new_printer((cusass_printer){.set = kernel->set,
                                      .arch = kernel->arch,
                                      .name = kernel->name,
                                      .kernel = kernel,
                                      .count = kernel->statements.count},
                     options);
}

cusass_printer *cusass_printer_of_code(const cusass_set *set, cusass_span code, const char *name,
                                       cusass_arch arch, const cusass_print_options *options) {
  return new_printer((cusass_printer){.set = set,
                                      .arch = arch,
                                      .name = name,
                                      .code = code.data,
                                      .count = code.size / CUSASS_WORD_BYTES},
                     options);
}

void cusass_printer_free(cusass_printer *printer) {
  if (printer) {
    free(printer->places);
    free(printer->may_branch);
    free(printer->next_named);
  }
  free(printer);
}

void cusass_print_kernel(const cusass_kernel *kernel, const cusass_print_options *options,
                         cusass_buffer *out) {
  cusass_printer *printer = cusass_printer_of_kernel(kernel, options);
  if (printer)
    cusass_print_range(printer, 0, printer->count, out);
  else
    out->failed = true;
  cusass_printer_free(printer);
}
