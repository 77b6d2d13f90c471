/* Reads what an instruction says beside its bits: the labels and symbols in its operands, its
 * annotations, and NVIDIA's scheduling notes. */
#include "rewriting.h"

static size_t latest_index(const struct reader *reader) {
  return reader->block.kernel->statements.count - 1;
}

static cusass_word *latest_word(const struct reader *reader) {
  return &reader->block.kernel->statements.items[latest_index(reader)].word;
}

bool add_reference(struct reader *reader, struct reference reference) {
  reference.index = latest_index(reader);
  return !reader->stopped && has_memory(reader, APPEND(reader->block.references, reference));
}

void add_branch(struct reader *reader, struct branch branch) {
  branch.index = (uint32_t)latest_index(reader);
  has_memory(reader, APPEND(reader->block.branches, branch));
}

/* ---- Sums of a symbol, a label and numbers -------------------------------------------------- */

struct sum {
  struct reference reference;
  const struct symbol *table;
  bool is_distance; /* nvdisasm subtracts `.`, the instruction's own address */
};

/* Returns the end of the term, or NULL. */
static const char *read_named_term(struct reader *reader, const char *at, const char *end,
                                   bool subtracts, struct sum *sum) {
  struct reference *reference = &sum->reference;
  const char *after = read_name(at, end, &reader->name);
  struct name name = name_in(&reader->name);
  if (after && subtracts && name_is(name, ".") && !sum->is_distance) {
    sum->is_distance = true;
    return after;
  }
  if (!after || subtracts)
    return NULL;
  const char *offset = match_words(after, end, "@srel");
  const char *symbol = match_words(after, end, "@symbol");
  uint32_t *slot = offset ? &reference->label : &reference->name;
  const struct symbol *table = find_symbol(reader, name);
  if (*slot || sum->table)
    return NULL;
  if (table && table->pointers && !offset && !symbol)
    sum->table = table;
  else
    *slot = use_label(reader, name);
  reference->is_symbol |= offset || symbol;
  return offset ? offset : symbol ? symbol : after;
}

static const char *read_term(struct reader *reader, const char *at, const char *end, bool subtracts,
                             struct sum *sum) {
  const struct symbol *symbol = find_symbol(reader, name_between(at, name_end(at, end)));
  if (!is_digit(*at) && !(symbol && symbol->is_variable && is_plain_number(&symbol->value)))
    return read_named_term(reader, at, end, subtracts, sum);
  struct expression expression = expression_at(reader, at, end);
  struct value value;
  if (!evaluate_term(&expression, &value) || !is_plain_number(&value))
    return NULL;
  uint64_t number = (uint64_t)value.number;
  sum->reference.addend =
      (int64_t)((uint64_t)sum->reference.addend + (subtracts ? -number : number));
  return expression.at;
}

/* Parentheses change nothing in the sums that tools print, so none may follow a minus. */
static bool read_sum(struct reader *reader, const char *at, const char *end, struct sum *sum) {
  const char *start = at;
  bool subtracts = false;
  bool wants_term = true;
  while (at && (at = past_blanks(at, end)) < end) {
    if (*at == '+' || *at == '-') {
      subtracts ^= *at++ == '-';
      wants_term = true;
    } else if (*at == (wants_term ? '(' : ')') && !subtracts) {
      at++;
    } else {
      at = wants_term ? read_term(reader, at, end, subtracts, sum) : NULL;
      subtracts = wants_term = false;
    }
  }
  return (at && !wants_term && (sum->reference.name || sum->table)) ||
         COMPLAIN(reader, start, "expected a label or a symbol, and perhaps a number to add to it");
}

/* ---- Operands ------------------------------------------------------------------------------- */

static void add_jumps(struct reader *reader, const struct symbol *table, const char *at) {
  for (size_t i = 0; i < table->pointers; i++)
    add_reference(reader,
                  (struct reference){.kind = REFERENCE_JUMP,
                                     .is_label = true,
                                     .name = reader->block.references.items[table->first + i].name,
                                     .where = location_of(reader, at)});
}

/* The operand of an indirect branch that makes its register count from the kernel's start. */
static void add_base(struct reader *reader, const struct sum *sum, const cusass_form *form,
                     const char *at) {
  uint32_t start = use_label(reader, name_of_string(START_LABEL));
  add_branch(reader, (struct branch){.label = start, .form = form});
  if (sum->table)
    add_jumps(reader, sum->table, at);
}

static bool read_hex_value(const struct reader *reader, const struct written *written,
                           const cusass_form *form, unsigned operand, int64_t *value) {
  return written->hex.halves == 2 && cusass_classify(reader->set, written->hex.word) == form &&
         cusass_get_value(form, written->hex.word, operand, value);
}

/* What is not understood here keeps the value in the hex comments, and its relocation. */
static void keep_hex_value(struct reader *reader, const struct written *written, const char *at,
                           const cusass_form *form, unsigned operand) {
  int64_t value = 0;
  if (!reader->has_sections || !read_hex_value(reader, written, form, operand, &value) ||
      cusass_set_value(form, latest_word(reader), operand, value))
    (void)COMPLAIN(reader, at, "expected `(name), 32@lo(name) or 32@hi(name)");
}

void add_operand_reference(struct reader *reader, const struct written *written,
                           const struct placeholder *placeholder, const cusass_form *form,
                           unsigned operand) {
  const char *at = placeholder->text.text;
  const char *end = at + placeholder->text.length;
  const char *open = memchr(at, '(', placeholder->text.length);
  const cusass_facts *facts = cusass_form_facts(form);
  struct sum sum = {.reference = {.kind = REFERENCE_OPERAND,
                                  .operand = (uint8_t)operand,
                                  .is_label = !open,
                                  .lacks_bank = placeholder->lacks_bank,
                                  .addend = placeholder->addend,
                                  .where = location_of(reader, at)}};
  struct reference *reference = &sum.reference;
  reference->part = match_words(at, end, "32@lo(")   ? CUSASS_ADDRESS_LOW
                    : match_words(at, end, "32@hi(") ? CUSASS_ADDRESS_HIGH
                                                     : CUSASS_ADDRESS_WHOLE;
  if (open && *at != '`' && !reference->part) {
    keep_hex_value(reader, written, at, form, operand);
    return;
  }
  if (!read_sum(reader, open ? open : at, end, &sum))
    return;
  reference->is_symbol |= reference->part;
  bool is_target = facts->target && facts->target_operand == (int)operand && !facts->is_absolute;
  if (is_target && facts->target == CUSASS_TARGET_BASE &&
      (sum.table || (sum.is_distance && reference->addend == -CUSASS_WORD_BYTES)))
    add_base(reader, &sum, form, at);
  else if (sum.table || sum.is_distance)
    (void)COMPLAIN(reader, at,
                   sum.table ? "only an indirect branch takes a jump table's name"
                             : "`.` cannot stand here");
  else if (is_target && (reference->is_symbol || reference->addend))
    (void)COMPLAIN(reader, at, "a branch's target is a label alone");
  else if (is_target)
    add_branch(
        reader,
        (struct branch){.label = reference->name, .form = form, .column = reference->where.column});
  else {
    reference->has_hex = read_hex_value(reader, written, form, operand, &reference->hex_value);
    add_reference(reader, *reference);
  }
}

/* ---- Annotations ---------------------------------------------------------------------------- */

static void read_branch_targets(struct reader *reader, const char *at, const char *end) {
  /* An excerpt need not hold the targets. */
  if (!reader->block.listed.has_name)
    return;
  for (const char *next = at; next; next = match_words(at, end, " , ")) {
    struct reference reference = {
        .kind = REFERENCE_JUMP, .is_label = true, .where = location_of(reader, next)};
    if (!(at = read_name(next, end, &reader->name))) {
      (void)COMPLAIN(reader, next, "expected a label");
      return;
    }
    reference.name = use_label(reader, name_in(&reader->name));
    add_reference(reader, reference);
  }
  if (past_blanks(at, end) != end)
    (void)COMPLAIN(reader, at, "expected a comma");
}

/* Reads a number up to `most`, and a comma if one follows. Returns the end, or NULL. */
static const char *read_cell(struct reader *reader, const char *at, const char *end, uint32_t most,
                             uint32_t *cell) {
  struct expression expression = expression_at(reader, at, end);
  struct value value;
  if (!evaluate(&expression, &value) || !is_plain_number(&value) || (uint64_t)value.number > most) {
    (void)COMPLAIN(reader, at, "expected an integer from 0 to %u", most);
    return NULL;
  }
  *cell = (uint32_t)value.number;
  const char *next = match_words(expression.at, end, " , ");
  return next ? next : past_blanks(expression.at, end);
}

static void read_relocation(struct reader *reader, const char *at, const char *end) {
  struct sum sum = {.reference = {.kind = REFERENCE_RELOCATION,
                                  .is_symbol = true,
                                  .where = location_of(reader, at)}};
  uint32_t type = 0;
  const char *symbol = read_cell(reader, at, end, UINT16_MAX, &type);
  if (!symbol || !read_sum(reader, symbol, end, &sum))
    return;
  sum.reference.type = (uint16_t)type;
  if (type && sum.reference.name && !sum.is_distance)
    add_reference(reader, sum.reference);
  else
    (void)COMPLAIN(reader, at, "expected a relocation's type, a comma and a symbol");
}

static void read_attribute(struct reader *reader, unsigned id, const char *at, const char *end) {
  cusass_annotation attribute = {.kind = CUSASS_ANNOTATION_ATTRIBUTE, .type = (uint16_t)id};
  while (at && at < end && attribute.cell_count < COUNT_OF(attribute.cells))
    at = read_cell(reader, at, end, UINT32_MAX, &attribute.cells[attribute.cell_count++]);
  if (at == end)
    has_memory(reader,
               cusass_kernel_annotate(reader->block.kernel, latest_index(reader), attribute));
  else if (at)
    (void)COMPLAIN(reader, at, "an attribute has at most three numbers");
}

static void read_annotation(struct reader *reader, const char *at, const char *end) {
  at = past_blanks(at, end);
  end = before_blanks(at, end);
  if (end - at >= 2 && *at == '"' && end[-1] == '"') {
    at++;
    end = before_blanks(at, end - 1);
  }
  struct name word = name_between(at, name_end(at, end));
  const char *rest = past_blanks(at + word.length, end);
  bool is_foreign = reader->has_sections || reader->is_cuobjdump;
  unsigned id = is_foreign ? 0 : attribute_named(word);
  if (name_means(word, "branch_targets"))
    read_branch_targets(reader, rest, end);
  else if (name_means(word, "relocation") && !is_foreign)
    read_relocation(reader, rest, end);
  else if (id)
    read_attribute(reader, id, rest, end);
  else if (reader->format > 1 && !is_foreign)
    (void)COMPLAIN(reader, at, "unknown annotation '%.*s'", SHOWN(word));
}

void read_annotations(struct reader *reader, const char *tail, const char *end) {
  for (const char *at = tail; (at = past_comments(at, end)) < end;) {
    const char *close = looking_at(at, end, "(*") ? find_text(at + 2, end, "*)") : NULL;
    if (close)
      read_annotation(reader, at + 2, close);
    at = close ? close + 2 : at + 1;
  }
}

/* ---- Scheduling notes ----------------------------------------------------------------------- */

bool starts_tail(const char *at, const char *end) {
  if (*at == '&') {
    const char *after = name_end(at + 1, end);
    return after > at + 1 && looking_at(after, end, "=");
  }
  return *at == '?' ? end - at > 1 && is_letter(at[1]) : looking_at(at, end, "(*");
}

/* Returns the end of a decimal number up to `most`, or NULL. */
static const char *read_small(const char *at, const char *end, unsigned most, unsigned *number) {
  const char *start = at;
  for (*number = 0; at && at < end && is_digit(*at) && *number <= most; at++)
    *number = 10 * *number + (unsigned)(*at - '0');
  return at != start && *number <= most ? at : NULL;
}

static const char *read_wait_note(const char *at, const char *end, cusass_control *control) {
  for (unsigned barrier = 0; at && (at = read_small(at, end, 5, &barrier));) {
    control->wait_mask |= (uint8_t)(1U << barrier);
    const char *close = match_words(at, end, " }");
    if (close)
      return close;
    at = match_words(at, end, " , ");
  }
  return NULL;
}

/* Returns its end, or NULL for one that is not known. */
static const char *read_note(const char *at, const char *end, cusass_control *control) {
  const char *after = NULL;
  unsigned number = 0;
  if ((after = read_small(match_words(at, end, "&wr=0x"), end, 6, &number))) {
    control->write_barrier = CUSASS_BARRIER(number);
  } else if ((after = read_small(match_words(at, end, "&rd=0x"), end, 6, &number))) {
    control->read_barrier = CUSASS_BARRIER(number);
  } else if ((after = read_small(match_words(at, end, "?trans"), end, 15, &number))) {
    control->stall = (uint8_t)number;
    control->no_yield = true;
  } else if ((after = read_small(match_words(at, end, "?wait"), end, 15, &number))) {
    control->stall = (uint8_t)number;
    after = match_words(after, end, "_end_group");
  } else {
    after = read_wait_note(match_words(at, end, "&req={ "), end, control);
  }
  return after && name_end(after, end) == after ? after : NULL;
}

bool read_notes(struct reader *reader, const struct written *written, const char *tail,
                struct notes *notes) {
  const char *end = written->end;
  *notes = (struct notes){0};
  for (const char *at = tail; (at = past_comments(at, end)) < end;) {
    bool is_annotation = looking_at(at, end, "(*");
    const char *after =
        is_annotation ? find_text(at + 2, end, "*)") : read_note(at, end, &notes->control);
    if (!after && *at == '?' && written->hex.halves == 2) {
      /* The hex comments tell what it means. */
      notes->present = false;
      return true;
    }
    if (!after)
      return COMPLAIN(reader, at,
                      is_annotation
                          ? "this annotation is never closed"
                          : "expected an annotation, or one of the scheduling notes &req, "
                            "&rd, &wr, ?trans and ?WAIT");
    notes->present |= !is_annotation;
    at = after + (is_annotation ? 2 : 0);
  }
  return true;
}
