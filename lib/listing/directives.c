/* Finds directives, reads their arguments, and reads those that shape a listing. */
#include "reader.h"

#include <inttypes.h>

enum { MAX_ALIGNMENT = 1 << 16, MAX_ARCH_NAME = 40 };

/* ---- Arguments ------------------------------------------------------------------------------ */

static void skip_comments(struct reader *reader) {
  reader->cursor.at = past_comments(reader->cursor.at, reader->cursor.line_end);
}

bool take_comma(struct reader *reader) {
  skip_comments(reader);
  if (!looking_at(reader->cursor.at, reader->cursor.line_end, ","))
    return false;
  reader->cursor.at++;
  skip_comments(reader);
  return true;
}

bool at_directive_end(struct reader *reader) {
  skip_comments(reader);
  const char *at = reader->cursor.at;
  const char *end = reader->cursor.line_end;
  return at == end || *at == ';' || *at == '#' || looking_at(at, end, "//") ||
         looking_at(at, end, "/*");
}

bool end_directive(struct reader *reader) {
  return at_directive_end(reader) ||
         REFUSE_LINE(reader, reader->cursor.at, "expected the end of the directive");
}

bool take_name(struct reader *reader, const char *what) {
  const char *at = reader->cursor.at;
  const char *end = read_name(at, reader->cursor.line_end, &reader->name);
  if (!end)
    return REFUSE_LINE(reader, at, "expected %s, bare or in double quotes", what);
  reader->cursor.at = end;
  return has_memory(reader, !reader->name.failed);
}

bool take_value(struct reader *reader, struct value *value) {
  struct expression expression = expression_at(reader, reader->cursor.at, reader->cursor.line_end);
  if (!evaluate(&expression, value) || (value->reg.kind && !fold_register(&expression, value))) {
    skip_line(reader);
    return complain_of_expression(reader, &expression);
  }
  reader->cursor.at = expression.at;
  return true;
}

bool take_number(struct reader *reader, int64_t least, int64_t most, int64_t *number) {
  const char *at = reader->cursor.at;
  struct value value;
  if (!take_value(reader, &value))
    return false;
  if (!is_plain_number(&value) || value.number < least || value.number > most)
    return REFUSE_LINE(reader, at, "expected an integer from %" PRId64 " to %" PRId64, least, most);
  *number = value.number;
  return true;
}

static bool take_alignment(struct reader *reader, uint32_t *alignment) {
  const char *at = reader->cursor.at;
  int64_t number = 0;
  if (!take_number(reader, 1, MAX_ALIGNMENT, &number))
    return false;
  *alignment = (uint32_t)number;
  return !(number & (number - 1)) || REFUSE_LINE(reader, at, "an alignment is a power of two");
}

bool take_placement(struct reader *reader, uint32_t alignment, int64_t *offset) {
  if (take_comma(reader)) {
    struct cursor *cursor = &reader->cursor;
    const char *end = name_end(cursor->at, cursor->line_end);
    if (name_means(name_between(cursor->at, end), "at")) {
      cursor->at = past_blanks(end, cursor->line_end);
      return take_number(reader, *offset, INT32_MAX, offset);
    }
    if (!take_alignment(reader, &alignment))
      return false;
  }
  *offset = (*offset + alignment - 1) / alignment * alignment;
  return true;
}

bool in_kernel(struct reader *reader) {
  if (!has_set(reader, reader->cursor.at)) {
    skip_line(reader);
    return false;
  }
  return reader->block.listed.has_name ||
         REFUSE_LINE(reader, past_blanks(reader->cursor.line_start, reader->cursor.line_end),
                     "this belongs to a kernel; put `.kernel NAME` above it");
}

/* ---- Files, cubins and kernels -------------------------------------------------------------- */

static void read_format(struct reader *reader) {
  const char *at = reader->cursor.at;
  struct name version = name_between(at, name_end(at, reader->cursor.line_end));
  reader->cursor.at += version.length;
  if (version.length != 1 || *at < '1' || *at > '0' + LISTING_FORMAT) {
    (void)COMPLAIN(reader, at, "this cusass reads listing formats 1 to %d, not '%.*s'",
                   LISTING_FORMAT, SHOWN(version));
    reader->stopped = true;
    return;
  }
  /* Listings may be joined, and raw words' listing may stand under a `.kernel` of its own. */
  if (reader->block.listed.has_name && reader->block.kernel &&
      reader->block.kernel->statements.count)
    next_block(reader, NULL);
  reader->format = (unsigned)(*at - '0');
  reader->outside_code = false;
}

static void read_cubin(struct reader *reader) {
  const char *at = reader->cursor.at;
  const char *end = at;
  while (end < reader->cursor.line_end && past_blanks(end, reader->cursor.line_end) == end)
    end++;
  next_block(reader, NULL);
  reader->outside_code = false;
  reader->constant_offset = 0;
  buffer_resize(&reader->cubin, 0);
  buffer_add(&reader->cubin, at, (size_t)(end - at));
  has_memory(reader, !reader->cubin.failed);
  skip_line(reader);
}

void choose_arch(struct reader *reader, const char *at, const char *name) {
  const cusass_listing *listing = reader->listing;
  cusass_arch arch = cusass_parse_arch(name);
  const cusass_set *set = cusass_find_set(name);
  const char *wanted = listing->set ? cusass_set_name(listing->set) : NULL;
  cusass_arch_text wanted_arch = cusass_arch_name(listing->arch);
  wanted = listing->arch.sm ? wanted_arch.text : wanted;
  bool agrees = !wanted || (set && set == listing->set) || arch.sm == cusass_parse_arch(wanted).sm;
  set = !agrees ? NULL : listing->set ? listing->set : set;
  if (set != reader->set && (statement_count(reader) || reader->block.symbols.list.count))
    next_block(reader, NULL);
  if (!agrees)
    (void)COMPLAIN(reader, at, "this code is for %s, but %s %s", name,
                   listing->original ? "the cubin needs" : "-b names", wanted);
  else if (!set && arch.sm && arch.sm < 70)
    (void)COMPLAIN(reader, at, "%s has 64-bit instructions; cusass reads sm_70 and later", name);
  else if (!set)
    (void)COMPLAIN(reader, at, "the set '%s' is not built in; `cusass --version` lists the sets",
                   name);
  reader->block.kernel->set = reader->set = set;
  reader->block.kernel->arch = reader->arch = arch.sm ? arch : reader->arch;
  reader->set_refused = !set;
  reader->named_sm = arch.sm;
}

void read_arch(struct reader *reader) {
  const char *at = reader->cursor.at;
  size_t length = (size_t)((reader->cursor.at = name_end(at, reader->cursor.line_end)) - at);
  char name[MAX_ARCH_NAME + 1];
  *put_bytes(name, at, length < MAX_ARCH_NAME ? length : MAX_ARCH_NAME) = '\0';
  choose_arch(reader, at, name);
}

void start_kernel(struct reader *reader, const char *at) {
  reader->outside_code = false;
  if (strlen(buffer_string(&reader->name)) != reader->name.size)
    (void)COMPLAIN(reader, at, "a kernel's name cannot hold a NUL");
  next_block(reader, buffer_string(&reader->name));
}

static void read_kernel(struct reader *reader) {
  const char *at = reader->cursor.at;
  if (!take_name(reader, "the kernel's name"))
    buffer_resize(&reader->name, 0);
  start_kernel(reader, at);
}

/* ---- Names ---------------------------------------------------------------------------------- */

static void read_function(struct reader *reader) {
  const char *at = reader->cursor.at;
  uint32_t label = take_name(reader, "the function's name")
                       ? define_label(reader, at, name_in(&reader->name))
                       : 0;
  if (label && reader->scope)
    (void)COMPLAIN(reader, at, "a function cannot start inside a .rept");
  else if (label)
    label_at(reader, label)->is_function = true;
}

static void read_extern(struct reader *reader) {
  do {
    if (!take_name(reader, "a symbol's name"))
      return;
    declare_symbol(reader, name_in(&reader->name));
  } while (take_comma(reader));
  end_directive(reader);
}

static bool take_set_value(struct reader *reader, struct value *value) {
  const char *at = reader->cursor.at;
  if (!take_value(reader, value))
    return false;
  return !value->reference.length ||
         REFUSE_LINE(reader, at, ".set takes a register, a number or a constant's address");
}

static void read_set(struct reader *reader) {
  struct cursor *cursor = &reader->cursor;
  struct name name = name_between(cursor->at, name_end(cursor->at, cursor->line_end));
  struct symbol symbol = {.is_variable = true};
  cursor->at += name.length;
  if (!name.length || !take_comma(reader))
    (void)REFUSE_LINE(reader, cursor->at, "expected `.set NAME, VALUE`");
  else if (take_set_value(reader, &symbol.value) && end_directive(reader))
    define_symbol(reader, name.text, name, symbol, false);
}

/* ---- Alignment ------------------------------------------------------------------------------ */

/* It only adds a cycle, so it is safe between any two instructions. */
bool padding_word(const cusass_set *set, cusass_word *word) {
  const cusass_form *form = cusass_find_role(set, CUSASS_ROLE_PADDING);
  const char *text = form ? cusass_form_mnemonic(form) : "";
  cusass_context context = {.control = &(cusass_control){.stall = 1, .no_yield = true}};
  return !cusass_assemble(set, text, strlen(text), &context, word, NULL);
}

static void align_code(struct reader *reader, const char *at, uint32_t statements) {
  size_t missing = (statements - statement_count(reader) % statements) % statements;
  cusass_word word = {0, 0};
  if (missing && !padding_word(reader->set, &word)) {
    (void)COMPLAIN(reader, at, "this set has no instruction to pad with");
    return;
  }
  if (!add_bytes(reader, at, missing * sizeof(cusass_statement)))
    return;
  for (; missing && make_room(reader, at); missing--)
    add_statement(reader, at, NO_ADDRESS, word);
  struct alignment alignment = {reader->block.kernel->statements.count, statements, 0};
  has_memory(reader, APPEND(reader->block.alignments, alignment));
}

static void read_align(struct reader *reader) {
  const char *at = reader->cursor.at;
  uint32_t alignment = 0;
  if (!take_alignment(reader, &alignment) || !end_directive(reader))
    return;
  if (reader->data_target)
    align_data(reader, at, alignment);
  else if (alignment > CUSASS_WORD_BYTES && statement_count(reader) && reader->set)
    align_code(reader, at, alignment / CUSASS_WORD_BYTES);
}

/* ---- Finding the directive ------------------------------------------------------------------ */

static const struct directive OWN_DIRECTIVES[] = {
    {".cusass", read_format, true},      {".cubin", read_cubin, true},
    {".arch", read_arch, true},          {".kernel", read_kernel, true},
    {".function", read_function, false}, {".extern", read_extern, false},
    {".set", read_set, false},           {".align", read_align, false},
    {".include", read_include, false},   {".rept", read_repeat, false},
    {".endr", read_repeat_end, false},   {NULL, NULL, false}};

static bool read_from(struct reader *reader, const struct directive *directive, char first) {
  const char *end = reader->cursor.line_end;
  for (; directive->name; directive++) {
    if (*directive->name != first || (reader->outside_code && !directive->outside_code))
      continue;
    const char *after = match_words(reader->cursor.at, end, directive->name);
    if (after && (after == end || !is_name_character(*after) || !is_name_character(after[-1]))) {
      reader->cursor.at = past_comments(after, end);
      directive->read(reader);
      return true;
    }
  }
  return false;
}

static bool read_unknown(struct reader *reader) {
  const char *at = reader->cursor.at;
  struct name word = name_between(at, name_end(at, reader->cursor.line_end));
  if (reader->outside_code || name_means(word, ".inst"))
    return false;
  if (looking_at(at, at + word.length, "...")) /* cuobjdump's end of a function */
    next_block(reader, NULL);
  else if (!looking_at(at, at + word.length, ".__")) /* CuAssembler's ELF headers */
    (void)COMPLAIN(reader, at, "unknown directive '%.*s'", SHOWN(word));
  skip_line(reader);
  return true;
}

bool read_directive(struct reader *reader) {
  char first = lower_case(*reader->cursor.at);
  if (first != '.')
    return (first == 'c' || first == 'f' || first == 'm') &&
           read_from(reader, FOREIGN_DIRECTIVES, first);
  return read_from(reader, OWN_DIRECTIVES, first) ||
         read_from(reader, RESOURCE_DIRECTIVES, first) ||
         read_from(reader, DATA_DIRECTIVES, first) ||
         read_from(reader, FOREIGN_DIRECTIVES, first) || read_unknown(reader);
}
