/* Assembles one instruction. Most lines go to cusass_assemble as they stand; the others are
 * rewritten first. */
#include "advice.h"
#include "rewriting.h"

#include <stdlib.h>

enum { MAX_ADVISED = 100 };

/* What an automatic statement holds until its control fields are chosen. It allows .reuse. */
static const cusass_control UNCHOSEN = {.stall = 1, .no_yield = true};

/* One call of cusass_assemble. */
struct attempt {
  struct reader *reader;
  cusass_context context;
  cusass_assembly result;
  uint64_t label_value; /* what any label stands for */
  bool takes_any_name;  /* as a label; otherwise a name is first tried as an operand's name */
  cusass_buffer *label; /* the name of the label, if the result has one */
};

static bool find_label(void *user, const char *name, size_t length, uint64_t *address) {
  struct attempt *attempt = user;
  if (is_digit(*name) || (!attempt->takes_any_name && *name != '.' && *name != '$'))
    return false;
  attempt->label->size = 0;
  buffer_add(attempt->label, name, length);
  *address = attempt->label_value;
  return true;
}

static bool has_label(const struct attempt *attempt) {
  return attempt->result.label_operand >= 0;
}

/* In CuAssembler's files too, 0F gives the bits of any float field. */
static bool has_raw_floats(const struct reader *reader) {
  return reader->format == 1 || reader->is_cuassembler;
}

static void start_attempt(struct attempt *attempt, struct reader *reader) {
  const cusass_control *given = reader->listing->control;
  *attempt = (struct attempt){.reader = reader,
                              .context = {.control = given ? given : &UNCHOSEN,
                                          .find_label = find_label,
                                          .user = attempt,
                                          .is_format_1 = has_raw_floats(reader)},
                              .label_value = PLACEHOLDER,
                              .label = &reader->label};
}

/* Until the kernel's end, a statement stands at the address in its comment. */
static void place_attempt(struct attempt *attempt, uint64_t address) {
  attempt->context.address =
      address == NO_ADDRESS ? statement_count(attempt->reader) * CUSASS_WORD_BYTES : address;
}

static bool relative_target(const cusass_form *form, cusass_word word, uint64_t address,
                            uint64_t *target) {
  return form && cusass_form_has_target(form) && cusass_get_target(form, word, address, target);
}

/* A branch's label is its last operand. */
static size_t label_column(const struct reader *reader, const char *text, const char *end) {
  while (end > text && !is_name_character(end[-1]))
    end--;
  while (end > text && (is_name_character(end[-1]) || end[-1] == '(' || end[-1] == '`'))
    end--;
  return (size_t)(end - reader->cursor.line_start) + 1;
}

static bool is_label_relative(const cusass_assembly *result) {
  const cusass_facts *facts = cusass_form_facts(result->form);
  return facts->target_operand == result->label_operand && !facts->is_absolute;
}

/* Whether the result's label, if it has one, cannot be a symbol. */
static inline bool has_plain_label(const struct attempt *attempt) {
  return !has_label(attempt) ||
         (!attempt->label->failed &&
          (is_label_relative(&attempt->result) || !strncmp(attempt->label->data, ".L", 2)));
}

/* Notes the latest statement's relative operand, which is a number. */
static void add_numeric_branch(const struct attempt *attempt, const struct written *written) {
  struct reader *reader = attempt->reader;
  struct branch branch = {.form = attempt->result.form};
  uint64_t old_target = 0;
  if (!relative_target(branch.form, attempt->result.word, attempt->context.address, &branch.number))
    return;
  branch.is_unchanged = written->hex.halves == 2 && written->address != NO_ADDRESS &&
                        relative_target(cusass_classify(reader->set, written->hex.word),
                                        written->hex.word, written->address, &old_target) &&
                        old_target == branch.number;
  add_branch(reader, branch);
}

/* Notes the places that the latest statement names. It was assembled as it stands. */
static void add_places(const struct attempt *attempt, const struct written *written) {
  struct reader *reader = attempt->reader;
  bool is_relative = has_label(attempt) && is_label_relative(&attempt->result);
  if (!is_relative)
    add_numeric_branch(attempt, written);
  if (!has_label(attempt))
    return;
  uint32_t label = use_label(reader, name_in(attempt->label));
  cusass_location where = location_of(reader, written->text);
  where.column = label_column(reader, written->text, written->end);
  if (is_relative)
    add_branch(reader, (struct branch){
                           .label = label, .form = attempt->result.form, .column = where.column});
  else
    add_reference(reader, (struct reference){.kind = REFERENCE_OPERAND,
                                             .operand = (uint8_t)attempt->result.label_operand,
                                             .is_label = true,
                                             .name = label,
                                             .where = where});
}

static void mark_automatic(struct reader *reader, const char *at) {
  cusass_kernel *kernel = reader->block.kernel;
  kernel->statements.items[kernel->statements.count - 1].flags |= CUSASS_STATEMENT_AUTOMATIC;
  if (reader->block.earlier && !reader->block.listed.has_automatic)
    (void)COMPLAIN(reader, at,
                   "control fields are chosen for a kernel as a whole; put `.kernel NAME` above "
                   "code as long as this");
  reader->block.listed.has_automatic = true;
}

/* ---- Lines as cusass prints them ------------------------------------------------------------ */

enum { SHORTEST_REST = 32, READ_AHEAD = 2048 };

/* Passes the address with which our own lines start. At least SHORTEST_REST bytes follow. */
static inline const char *past_own_address(const char *at, uint64_t *address) {
  *address = NO_ADDRESS;
  if (memcmp(at, "/*", 2) != 0)
    return at;
  const char *after = read_hex(at + 2, at + 2 + 16, address);
  return !memcmp(after, "*/ ", 3) && is_address_comment(*address, after - at - 2) ? after + 3 : at;
}

static inline const char *find_newline(const char *at, const char *end) {
  return memchr(at, '\n', end - at < CUSASS_TEXT_SIZE ? (size_t)(end - at) : CUSASS_TEXT_SIZE);
}

/* A line with an annotation would be refused, which takes much longer than this test. */
static inline bool may_have_annotation(const char *text, const char *end) {
  const char *newline = find_newline(text, end);
  return !newline || newline - text < 4 || newline[-3] == '*' || newline[-4] == '*';
}

/* The line's end, if nothing but a `//` comment is left of it; else NULL. */
static const char *past_line_comment(const char *at, const char *end) {
  const char *newline = find_newline(at, end);
  at = newline ? past_blanks(at, newline) : NULL;
  return at == newline || looking_at(at, newline, "//") ? newline : NULL;
}

static inline bool read_usual_line(struct reader *reader, struct attempt *attempt) {
  struct cursor *cursor = &reader->cursor;
  const char *start = cursor->next_line;
  const char *end = cursor->end;
  if (end - start < SHORTEST_REST)
    return false;
  /* The processor's own prefetching stops at each page's end. */
  __builtin_prefetch(start + (end - start < READ_AHEAD ? 0 : READ_AHEAD));
  uint64_t address = 0;
  const char *text = past_own_address(start, &address);
  /* Without a prefix, the line may be one of NVIDIA's that has no scheduling note. */
  if (*text != '[' && (reader->block.has_notes || (*text != '@' && !is_letter(*text))))
    return false;
  if (reader->block.kernel->annotations.count > 1 && may_have_annotation(text, end))
    return false;
  place_attempt(attempt, address);
  if (cusass_assemble_line(reader->set, reader->cache, text, (size_t)(end - text),
                           &attempt->context, &attempt->result, NULL))
    return false;
  const char *after = text + attempt->result.length;
  const char *newline = after < end && *after == '\n' ? after : past_line_comment(after, end);
  if (!newline || !has_plain_label(attempt))
    return false;
  cursor->line_start = start;
  cursor->next_line = newline + 1;
  cursor->line++;
  add_statement(reader, text, address, attempt->result.word);
  if (!attempt->result.has_control && !reader->listing->control)
    mark_automatic(reader, text);
  if (has_label(attempt) || (attempt->result.form && cusass_form_has_target(attempt->result.form)))
    add_places(attempt, &(struct written){.text = text, .end = after, .address = address});
  return true;
}

/* Passes a line such as `.L12:`. */
static bool read_usual_label(struct reader *reader) {
  struct cursor *cursor = &reader->cursor;
  const char *start = cursor->next_line;
  if (!looking_at(start, cursor->end, ".L"))
    return false;
  const char *end = start + 2;
  while (end < cursor->end && end - start < 16 && is_digit(*end))
    end++;
  if (!looking_at(end, cursor->end, ":\n"))
    return false;
  cursor->line_start = start;
  cursor->next_line = end + 2;
  cursor->line++;
  define_label(reader, start, name_between(start, end));
  return true;
}

void read_usual_lines(struct reader *reader) {
  const struct block *block = &reader->block;
  if (reader->listing->in_pieces && !block->listed.has_name &&
      block->kernel->statements.count >= block->next_offer)
    offer_piece(reader);
  cusass_kernel *kernel = block->kernel;
  if (!kernel->statements.count || !reader->set || reader->outside_code ||
      reader->open_comment.line || reader->skipped_repeats || reader->strays.count ||
      reader->data_target || reader->offset_attribute || reader->cursor.newline != '\n')
    return;
  struct attempt attempt;
  start_attempt(&attempt, reader);
  size_t room = kernel->statements.capacity < CUSASS_MAX_STATEMENTS ? kernel->statements.capacity
                                                                    : CUSASS_MAX_STATEMENTS;
  /* Only between two calls can a piece be handed over. */
  size_t last_label =
      reader->listing->in_pieces && !block->listed.has_name ? block->next_offer : room;
  while (kernel->statements.count < room &&
         (read_usual_line(reader, &attempt) ||
          (kernel->statements.count < last_label && read_usual_label(reader))))
    continue;
  reader->cursor.at = reader->cursor.line_end = reader->cursor.line_start;
}

/* ---- Finding a statement's end -------------------------------------------------------------- */

/* CuAssembler puts the address after the control prefix. */
static bool is_prefix_alone(const char *start, const char *end) {
  const char *close = *start == '[' ? memchr(start, ']', (size_t)(end - start)) : NULL;
  return close && past_blanks(close + 1, end) == end;
}

/* Returns whether the statement holds nothing that only the rewriter can read. */
static bool find_end(const struct reader *reader, struct written *written) {
  static const bool specials[UCHAR_MAX + 1] = {
      [';'] = true, ['#'] = true, ['/'] = true, ['('] = true, ['?'] = true};
  const char *end = reader->cursor.line_end;
  const char *at = written->text;
  bool is_plain = true;
  for (;;) {
    while (at < end && !specials[(unsigned char)*at])
      at++;
    if (at == end || *at == ';' || *at == '#' || looking_at(at, end, "//"))
      break;
    bool is_comment = looking_at(at, end, "/*");
    const char *close = is_comment                  ? find_text(at + 2, end, "*/")
                        : looking_at(at, end, "(*") ? find_text(at + 2, end, "*)")
                                                    : NULL;
    if (is_comment && (!close || is_hex_comment(at, end)))
      break;
    if (is_comment && is_plain && is_prefix_alone(written->text, at))
      read_address_comment(at, end, &written->address);
    if (close && !is_comment && !written->annotations)
      written->annotations = at;
    is_plain &= *at == '(';
    at = close ? close + 2 : looking_at(at, end, "(*") ? end : at + 1;
  }
  written->end = at;
  return is_plain && (!written->annotations ||
                      past_blanks(find_text(written->annotations + 2, at, "*)") + 2, at) == at);
}

/* ---- Assembling ----------------------------------------------------------------------------- */

static cusass_status assemble_text(struct attempt *attempt, struct name text,
                                   cusass_diagnostic *diagnostic) {
  return cusass_assemble_line(attempt->reader->set, attempt->reader->cache, text.text, text.length,
                              &attempt->context, &attempt->result, diagnostic);
}

static bool assemble_rewritten(struct attempt *attempt, const struct rewriting *rewriting) {
  struct reader *reader = attempt->reader;
  struct refusal refusal = {.set = reader->set,
                            .text = buffer_string(&rewriting->text),
                            .length = rewriting->text.size,
                            .is_brief = reader->errors >= MAX_ADVISED};
  refusal.status = assemble_text(attempt, name_in(&rewriting->text), &refusal.diagnostic);
  if (refusal.status) {
    attempt->takes_any_name = true;
    cusass_diagnostic diagnostic;
    cusass_status status = assemble_text(attempt, name_in(&rewriting->text), &diagnostic);
    if (!status)
      return true;
    if (CUSASS_ERROR(refusal.status) == CUSASS_UNKNOWN_LABEL) {
      refusal.status = status;
      refusal.diagnostic = diagnostic;
    }
  }
  if (!refusal.status)
    return true;
  size_t offset = refusal.diagnostic.offset;
  cusass_buffer message = {0};
  advise(&refusal, &message);
  (void)COMPLAIN(reader, source_of(rewriting, offset < refusal.length ? offset : refusal.length),
                 "%s", buffer_string(&message));
  cusass_buffer_free(&message);
  return false;
}

/* The operand that changes with a placeholder, or -1. */
static int find_operand(const struct attempt *attempt, struct rewriting *rewriting, size_t offset) {
  const cusass_set *set = attempt->reader->set;
  struct attempt other = *attempt;
  other.context.user = &other;
  put_hex(rewriting->text.data + offset, OTHER_PLACEHOLDER, 2);
  cusass_status status = assemble_text(&other, name_in(&rewriting->text), NULL);
  put_hex(rewriting->text.data + offset, PLACEHOLDER, 2);
  cusass_instruction first;
  cusass_instruction second;
  if (status || cusass_decode(set, attempt->result.word, &first) ||
      cusass_decode(set, other.result.word, &second) || first.form != second.form)
    return -1;
  for (unsigned i = 0; i < cusass_form_operand_count(first.form); i++)
    if (!cusass_is_register(first.operands[i].kind) && first.operands[i].kind != CUSASS_NAME &&
        first.operands[i].value != second.operands[i].value)
      return (int)i;
  return -1;
}

/* Where the label that cusass_assemble asked for stands in the listing. */
static struct name find_bare_label(const struct attempt *attempt,
                                   const struct rewriting *rewriting) {
  struct name label = name_in(attempt->label);
  for (size_t i = rewriting->anchors.count; i-- > 1;) {
    const struct anchor *anchor = &rewriting->anchors.items[i - 1];
    if (anchor->is_copy && anchor[1].offset - anchor->offset == label.length &&
        !memcmp(anchor->source, label.text, label.length))
      return (struct name){anchor->source, label.length};
  }
  return (struct name){rewriting->anchors.items[0].source, 0};
}

static void add_references(struct attempt *attempt, const struct written *written,
                           struct rewriting *rewriting, const cusass_form *form) {
  struct reader *reader = attempt->reader;
  size_t count = rewriting->placeholder_count;
  struct placeholder bare = {.offset = NOWHERE};
  if (has_label(attempt))
    bare.text = find_bare_label(attempt, rewriting);
  for (size_t i = 0; i < count + has_label(attempt); i++) {
    const struct placeholder *placeholder = i < count ? &rewriting->placeholders[i] : &bare;
    int operand = i < count ? find_operand(attempt, rewriting, placeholder->offset)
                            : attempt->result.label_operand;
    if (operand >= 0)
      add_operand_reference(reader, written, placeholder, form, (unsigned)operand);
    else
      (void)COMPLAIN(reader, placeholder->text.text,
                     "this operand cannot hold a label or a symbol");
  }
}

/* The text before the annotations, if there are any, must need no rewriting. */
static bool assemble_as_it_stands(struct attempt *attempt, const struct written *whole) {
  struct written written = *whole;
  written.end = whole->annotations ? whole->annotations : whole->end;
  if (assemble_text(attempt, name_between(written.text, written.end), NULL) ||
      !has_plain_label(attempt))
    return false;
  add_statement(attempt->reader, written.text, written.address, attempt->result.word);
  add_places(attempt, &written);
  if (whole->annotations)
    read_annotations(attempt->reader, whole->annotations, whole->end);
  return true;
}

static bool assemble_with_care(struct attempt *attempt, const struct written *written,
                               bool *has_notes) {
  struct reader *reader = attempt->reader;
  struct notes notes;
  if (!reader->rewriting &&
      !has_memory(reader, (reader->rewriting = calloc(1, sizeof *reader->rewriting))))
    return false;
  struct rewriting *rewriting = reader->rewriting;
  if (!rewrite(reader, written, rewriting) || !read_notes(reader, written, rewriting->tail, &notes))
    return false;
  cusass_word origin = written->hex.word;
  if (notes.present) {
    *has_notes = reader->block.has_notes = true;
    attempt->context.control = &notes.control;
    if (attempt->context.origin)
      attempt->context.origin = cusass_set_control(&origin, notes.control) ? NULL : &origin;
  }
  if (!assemble_rewritten(attempt, rewriting))
    return false;
  cusass_word *word =
      &add_statement(reader, written->text, written->address, attempt->result.word)->word;
  if (rewriting->reuse != UINT_MAX)
    (void)cusass_set_reuse(word, rewriting->reuse);
  const cusass_form *form = attempt->result.form;
  size_t branches = reader->block.branches.count;
  if (form)
    add_references(attempt, written, rewriting, form);
  if (branches == reader->block.branches.count)
    add_numeric_branch(attempt, written);
  read_annotations(reader, rewriting->tail, written->end);
  return true;
}

static bool assemble_statement(struct reader *reader, const struct written *written,
                               bool is_plain) {
  static const cusass_control unnoted = {0};
  bool has_control = *written->text == '[' || *written->text == '.';
  bool has_hex = written->hex.halves == 2;
  if (written->hex.halves == 1 && !has_control && !reader->is_lenient &&
      !find_text(written->text, written->end, "?"))
    return COMPLAIN(reader, written->text,
                    "the second hex comment, which holds the control bits, is missing");
  struct attempt attempt;
  start_attempt(&attempt, reader);
  place_attempt(&attempt, written->address);
  attempt.context.origin = has_hex ? &written->hex.word : NULL;
  /* With its old target, an unedited branch is just what its hex comments hold. */
  if (has_hex && written->end[-1] == ')' && written->address != NO_ADDRESS)
    relative_target(cusass_classify(reader->set, written->hex.word), written->hex.word,
                    written->address, &attempt.label_value);
  /* Where NVIDIA's tools print scheduling notes, a line without any has every field at rest. */
  bool is_unnoted = reader->block.has_notes && written->address != NO_ADDRESS;
  attempt.context.control = is_unnoted ? &unnoted : attempt.context.control;
  bool has_notes = false;
  if (!(is_plain && assemble_as_it_stands(&attempt, written)) &&
      !assemble_with_care(&attempt, written, &has_notes))
    return false;
  if (has_control || has_notes)
    return true;
  if (has_hex)
    check_hex_comments(reader, written->hex.word, written->address, attempt.result.has_control);
  else if (!is_unnoted && !reader->listing->control)
    mark_automatic(reader, written->text);
  return true;
}

void read_statement(struct reader *reader) {
  struct written written = {.text = reader->cursor.at, .address = reader->address};
  bool is_plain = find_end(reader, &written);
  reader->cursor.at = written.end;
  reader->address = NO_ADDRESS;
  written.hex = take_hex_comments(reader, written.end);
  written.end = before_blanks(written.text, written.end);
  if (reader->strays.count)
    settle_strays(reader, written.address);
  if (!make_room(reader, written.text))
    return;
  cusass_kernel *kernel = reader->block.kernel;
  if (!assemble_statement(reader, &written, is_plain))
    add_statement(reader, written.text, written.address, (cusass_word){0, 0});
  /* A line that was there before gets its attributes from the cubin. */
  if (reader->offset_attribute && written.address == NO_ADDRESS)
    has_memory(reader, cusass_kernel_annotate(
                           kernel, kernel->statements.count - 1,
                           (cusass_annotation){.kind = CUSASS_ANNOTATION_ATTRIBUTE,
                                               .type = (uint16_t)reader->offset_attribute}));
  reader->offset_attribute = 0;
}

void free_rewriting(struct rewriting *rewriting) {
  if (rewriting) {
    cusass_buffer_free(&rewriting->text);
    free(rewriting->anchors.items);
  }
  free(rewriting);
}
