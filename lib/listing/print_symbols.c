/* Prints labels, and the operands and annotations that name labels and symbols. */
#include "printer.h"

#include <inttypes.h>
#include <stdlib.h>

/* ---- Naming the places ---------------------------------------------------------------------- */

/* Rules out most words as branches by their lowest bits, which is cheaper than classifying them. */
static void find_branch_opcodes(const cusass_set *set, bool may_branch[OPCODES]) {
  for (const cusass_form *form = NULL; (form = cusass_next_form(set, form));) {
    if (!cusass_form_has_target(form))
      continue;
    cusass_word mask;
    cusass_word value;
    cusass_form_pattern(form, &mask, &value);
    uint64_t free_bits = ~mask.lo % OPCODES;
    uint64_t bits = 0;
    do /* over each subset of the free bits */
      may_branch[(value.lo | bits) % OPCODES] = true;
    while ((bits = (bits - free_bits) & free_bits));
  }
}

/* Address 0 stays a number, because a return names it as its base, whatever stands there. */
size_t find_target_index(const cusass_printer *printer, size_t index) {
  cusass_word word = printer_word(printer, index);
  const cusass_form *form = cusass_classify(printer->set, word);
  uint64_t target = 0;
  if (!form || !cusass_form_has_target(form) ||
      !cusass_get_target(form, word, index * CUSASS_WORD_BYTES, &target) ||
      target % CUSASS_WORD_BYTES || target / CUSASS_WORD_BYTES > printer->count)
    return 0;
  return (size_t)(target / CUSASS_WORD_BYTES);
}

static bool mark_targets(cusass_printer *printer) {
  bool *may_branch = printer->may_branch = calloc(OPCODES, sizeof *may_branch);
  if (!may_branch)
    return false;
  find_branch_opcodes(printer->set, may_branch);
  for (size_t i = 0; i < printer->count; i++)
    if (may_branch[cusass_load(printer->code + i * CUSASS_WORD_BYTES).lo % OPCODES])
      printer->places[find_target_index(printer, i)] = 1;
  printer->places[0] = 0;
  return true;
}

static bool is_bare_name(const char *name) {
  const char *end = name;
  while (is_name_character(*end))
    end++;
  return !*end && end > name && (*name < '0' || *name > '9');
}

/* Names that start with a dot are left to the printer, so that none can clash with its own. */
static bool keeps_name(const cusass_label_place *label) {
  return label->name && (label->is_function || (*label->name != '.' && is_bare_name(label->name)));
}

static bool mark_labels(cusass_printer *printer) {
  const cusass_kernel *kernel = printer->kernel;
  for (size_t i = kernel->labels.count; i-- > CUSASS_START + 1;) {
    const cusass_label_place *label = &kernel->labels.items[i];
    if (label->index > printer->count)
      continue;
    uint32_t *place = &printer->places[label->index];
    if (!keeps_name(label)) {
      *place = *place ? *place : 1;
      continue;
    }
    if (!printer->next_named &&
        !(printer->next_named = calloc(kernel->labels.count, sizeof *printer->next_named)))
      return false;
    printer->next_named[i] = *place & NAMED_PLACE ? *place & ~NAMED_PLACE : 0;
    *place = NAMED_PLACE | (uint32_t)i;
  }
  return true;
}

bool find_places(cusass_printer *printer) {
  printer->places = calloc(printer->count + 1, sizeof *printer->places);
  if (!printer->places || !(printer->kernel ? mark_labels(printer) : mark_targets(printer)))
    return false;
  uint32_t number = 0;
  for (size_t i = 0; i <= printer->count; i++)
    if (printer->places[i] == 1)
      printer->places[i] = ++number;
  return true;
}

/* ---- Names ---------------------------------------------------------------------------------- */

char *put_numbered_label(char *at, uint32_t number) {
  at = PUT(at, ".L");
  for (uint32_t rest = number; rest; rest /= 10)
    at++;
  for (char *digit = at; number; number /= 10)
    *--digit = (char)('0' + number % 10);
  return at;
}

void print_symbol(const char *name, cusass_buffer *out) {
  if (is_bare_name(name)) {
    print_text(out, name);
    return;
  }
  print_text(out, "\"");
  for (; *name; name++)
    buffer_print(out, is_name_character(*name) ? "%c" : "\\u00%02x", (unsigned char)*name);
  print_text(out, "\"");
}

static void print_number_of(uint32_t place, const char *after, cusass_buffer *out) {
  char *at = buffer_room(out, 16 + strlen(after));
  if (at)
    buffer_keep(out, put_bytes(put_numbered_label(at, place), after, strlen(after)));
}

void print_label(const cusass_printer *printer, cusass_label label, cusass_buffer *out) {
  const cusass_label_place *labels = printer->kernel->labels.items;
  uint32_t place = labels[label].index <= printer->count ? printer->places[labels[label].index] : 0;
  if (label == CUSASS_START)
    print_text(out, START_LABEL);
  else if (!place)
    print_text(out, ".L_unplaced");
  else if (!(place & NAMED_PLACE))
    print_number_of(place, "", out);
  else
    print_symbol(labels[keeps_name(&labels[label]) ? label : place & ~NAMED_PLACE].name, out);
}

void print_place(const cusass_printer *printer, size_t index, cusass_buffer *out) {
  uint32_t place = printer->places[index];
  if (!(place & NAMED_PLACE)) {
    print_number_of(place, ":\n", out);
    return;
  }
  for (cusass_label each = place & ~NAMED_PLACE; each; each = printer->next_named[each]) {
    const cusass_label_place *label = &printer->kernel->labels.items[each];
    print_text(out, label->is_function ? ".function " : "");
    print_symbol(label->name, out);
    print_text(out, label->is_function ? "\n" : ":\n");
    if (label->is_function)
      print_demangled(printer, label->name, out);
  }
}

/* ---- Operands ------------------------------------------------------------------------------- */

/* A part of an instruction's text that a name replaces. */
struct splice {
  size_t start, end;
  const cusass_annotation *annotation; /* NULL for the statement's target */
};

struct symbolic_line {
  const cusass_printer *printer;
  const cusass_statement *statement;
  uint64_t address;
  const cusass_form *form;
  char text[CUSASS_TEXT_SIZE];
  struct splice splices[CUSASS_MAX_OPERANDS + 1];
  size_t splice_count;
};

static bool format_word(const struct symbolic_line *line, cusass_word word, char *text) {
  const char *label = line->statement->target > CUSASS_START ? ".L" : NULL;
  return cusass_disassemble_lossless(line->printer->set, line->printer->cache, word, line->address,
                                     label, text);
}

/* The operand that an annotation fills, or -1. */
static int filled_operand(const cusass_annotation *annotation) {
  return annotation->kind == CUSASS_ANNOTATION_OFFSET ||
                 (annotation->kind == CUSASS_ANNOTATION_RELOCATION && !annotation->type)
             ? annotation->operand
             : -1;
}

static void add_splice(struct symbolic_line *line, struct splice splice) {
  size_t at = line->splice_count++;
  for (; at && line->splices[at - 1].start > splice.start; at--)
    line->splices[at] = line->splices[at - 1];
  line->splices[at] = splice;
}

/* Formats the statement with a placeholder in each operand that has a name, and finds those. */
static void find_splices(struct symbolic_line *line) {
  const cusass_annotation *fillers[CUSASS_MAX_OPERANDS] = {NULL};
  cusass_word word = line->statement->word;
  /* An indirect branch has its distance as a plain integer. */
  int distance = line->statement->target && !cusass_form_has_target(line->form)
                     ? cusass_form_facts(line->form)->target_operand
                     : -1;
  if (distance >= 0 && cusass_set_value(line->form, &word, (unsigned)distance, PLACEHOLDER))
    distance = -1;
  CUSASS_EACH_ANNOTATION(each, line->printer->kernel, line->statement) {
    int operand = filled_operand(each);
    if (operand >= 0 && operand < CUSASS_MAX_OPERANDS && !fillers[operand] &&
        !cusass_set_value(line->form, &word, (unsigned)operand, PLACEHOLDER))
      fillers[operand] = each;
  }
  if (!format_word(line, word, line->text)) {
    *put_word(PUT(line->text, ".inst "), line->statement->word) = '\0';
    return;
  }
  for (unsigned operand = 0; operand < CUSASS_MAX_OPERANDS; operand++) {
    cusass_word other = word;
    char text[CUSASS_TEXT_SIZE];
    if ((!fillers[operand] && (int)operand != distance) ||
        cusass_set_value(line->form, &other, operand, OTHER_PLACEHOLDER) ||
        !format_word(line, other, text))
      continue;
    size_t digit = 0;
    while (text[digit] && text[digit] == line->text[digit])
      digit++;
    if (digit >= 2 && !strncmp(line->text + digit - 2, "0x30", 4))
      add_splice(line, (struct splice){digit - 2, digit + 2, fillers[operand]});
  }
  const char *label = strstr(line->text, "`(.L)");
  if (label)
    add_splice(line, (struct splice){(size_t)(label - line->text), (size_t)(label - line->text) + 5,
                                     NULL});
}

static void print_addend(int64_t addend, cusass_buffer *out) {
  if (addend)
    buffer_print(out, " %c 0x%" PRIx64, addend < 0 ? '-' : '+',
                 addend < 0 ? -(uint64_t)addend : (uint64_t)addend);
}

/* `suffix` follows the symbol's name. */
static void print_relocated_value(const cusass_printer *printer,
                                  const cusass_annotation *relocation, const char *suffix,
                                  cusass_buffer *out) {
  print_symbol(relocation->symbol ? relocation->symbol : "", out);
  print_text(out, suffix);
  if (relocation->label) {
    print_text(out, " + ");
    print_label(printer, relocation->label, out);
    print_text(out, "@srel");
  }
  print_addend(relocation->addend, out);
}

/* Whether `(name) alone would be read as a label's offset. */
static bool looks_like_label(const struct symbolic_line *line,
                             const cusass_annotation *relocation) {
  const cusass_kernel *kernel = line->printer->kernel;
  const cusass_facts *facts = cusass_form_facts(line->form);
  const char *symbol = relocation->symbol ? relocation->symbol : "";
  if (relocation->part != CUSASS_ADDRESS_WHOLE || relocation->label)
    return false;
  if (*symbol == '.')
    return true;
  return !(facts->is_absolute && facts->target_operand == (int)relocation->operand) &&
         (!strcmp(symbol, kernel->name) ||
          cusass_kernel_find_label(kernel, symbol, strlen(symbol)));
}

static void print_reference(const struct symbolic_line *line, const cusass_annotation *annotation,
                            cusass_buffer *out) {
  static const char *const openings[] = {[CUSASS_ADDRESS_WHOLE] = "`(",
                                         [CUSASS_ADDRESS_LOW] = "32@lo(",
                                         [CUSASS_ADDRESS_HIGH] = "32@hi("};
  print_text(out, openings[annotation ? annotation->part % COUNT_OF(openings) : 0]);
  if (!annotation) {
    print_label(line->printer, line->statement->target, out);
  } else if (annotation->kind == CUSASS_ANNOTATION_RELOCATION) {
    print_relocated_value(line->printer, annotation,
                          looks_like_label(line, annotation) ? "@symbol" : "", out);
  } else {
    print_label(line->printer, annotation->label, out);
    print_addend(annotation->addend, out);
  }
  print_text(out, ")");
}

/* ---- Annotations ---------------------------------------------------------------------------- */

void print_attribute_name(unsigned id, cusass_buffer *out) {
  const char *name = cusass_attribute_name(id);
  if (name)
    print_text(out, name);
  else
    buffer_print(out, "attribute_%u", id);
}

static void print_attribute(const cusass_annotation *attribute, cusass_buffer *out) {
  print_text(out, " (*\"");
  print_attribute_name(attribute->type, out);
  for (unsigned i = 0; i < attribute->cell_count && i < COUNT_OF(attribute->cells); i++) {
    char cell[sizeof ", 0x12345678"];
    char *end = put_hex(i ? PUT(cell, ", 0x") : PUT(cell, " 0x"), attribute->cells[i], 1);
    buffer_add(out, cell, (size_t)(end - cell));
  }
  print_text(out, "\"*)");
}

static void print_annotations(const struct symbolic_line *line, cusass_buffer *out) {
  const cusass_kernel *kernel = line->printer->kernel;
  CUSASS_EACH_ANNOTATION(each, kernel, line->statement) {
    if (each->kind == CUSASS_ANNOTATION_ATTRIBUTE) {
      print_attribute(each, out);
    } else if (each->kind == CUSASS_ANNOTATION_RELOCATION && each->type) {
      buffer_print(out, " (*\"RELOCATION %u, ", each->type);
      print_relocated_value(line->printer, each, "", out);
      print_text(out, "\"*)");
    }
  }
  bool any_jump = false;
  CUSASS_EACH_ANNOTATION(each, kernel, line->statement) {
    if (each->kind == CUSASS_ANNOTATION_JUMP) {
      print_text(out, any_jump ? "," : " (*\"BRANCH_TARGETS ");
      print_label(line->printer, each->label, out);
      any_jump = true;
    }
  }
  print_text(out, any_jump ? "\"*)" : "");
}

void print_symbolic(const cusass_printer *printer, size_t index, cusass_buffer *out) {
  struct symbolic_line line;
  line.printer = printer;
  line.statement = &printer->kernel->statements.items[index];
  line.address = index * CUSASS_WORD_BYTES;
  line.form = cusass_classify(printer->set, line.statement->word);
  line.splice_count = 0;
  if (line.form)
    find_splices(&line);
  else
    *put_word(PUT(line.text, ".inst "), line.statement->word) = '\0';
  size_t done = 0;
  for (size_t i = 0; i < line.splice_count; done = line.splices[i++].end) {
    buffer_add(out, line.text + done, line.splices[i].start - done);
    print_reference(&line, line.splices[i].annotation, out);
  }
  size_t end = strlen(line.text);
  while (end > done && (line.text[end - 1] == ';' || line.text[end - 1] == ' '))
    end--;
  buffer_add(out, line.text + done, end - done);
  print_annotations(&line, out);
  print_text(out, line.text + end);
}
