/* Prints one JSON object per instruction. An instruction's text is printable ASCII without `"` or
 * `\`, so only the names of cubins, kernels and files need quoting. */
#include "printer.h"

#include <math.h>
#include <stdlib.h>

/* An access names up to 256 registers, each in 8 bytes at most, and may stand in both lists. */
enum {
  OBJECT_BYTES = (2 * CUSASS_MAX_OPERANDS + 4) * CUSASS_TEXT_SIZE + CUSASS_MAX_ACCESSES * 256 * 16
};

/* Padded, so that one move copies it. */
struct padded_name {
  char text[15];
  unsigned char size;
};

#define NAME(text)                                                                                 \
  { text, sizeof(text) - 1 }

static const struct padded_name *kind_entry(unsigned kind) {
  static const struct padded_name names[] = {[CUSASS_NONE] = NAME("none"),
                                             [CUSASS_R] = NAME("R"),
                                             [CUSASS_UR] = NAME("UR"),
                                             [CUSASS_P] = NAME("P"),
                                             [CUSASS_UP] = NAME("UP"),
                                             [CUSASS_B] = NAME("B"),
                                             [CUSASS_INT] = NAME("int"),
                                             [CUSASS_FLOAT] = NAME("float"),
                                             [CUSASS_TARGET] = NAME("target"),
                                             [CUSASS_NAME] = NAME("name"),
                                             [CUSASS_MEMORY] = NAME("memory"),
                                             [CUSASS_ATTRIBUTE] = NAME("attribute"),
                                             [CUSASS_TMEM] = NAME("tmem"),
                                             [CUSASS_DESC] = NAME("desc"),
                                             [CUSASS_GDESC] = NAME("gdesc"),
                                             [CUSASS_IDESC] = NAME("idesc"),
                                             [CUSASS_CONSTANT] = NAME("constant"),
                                             [CUSASS_BINDLESS] = NAME("bindless"),
                                             [CUSASS_DESC_MEMORY] = NAME("desc_memory")};
  static const struct padded_name other = NAME("other");
  return kind < COUNT_OF(names) && names[kind].size ? &names[kind] : &other;
}

const char *cusass_kind_name(unsigned kind) {
  return kind_entry(kind)->text;
}

static inline char *put_name(char *at, const struct padded_name *name) {
  memcpy(at, name, sizeof *name);
  return at + name->size;
}

/* Three digits, then how many of them count. */
#define DIGITS(a, b, c)                                                                            \
  { '0' + (a), '0' + (b), '0' + (c), (a) ? 3 : (b) ? 2 : 1 }
#define TEN(make, ...)                                                                             \
  make(__VA_ARGS__, 0), make(__VA_ARGS__, 1), make(__VA_ARGS__, 2), make(__VA_ARGS__, 3),          \
      make(__VA_ARGS__, 4), make(__VA_ARGS__, 5), make(__VA_ARGS__, 6), make(__VA_ARGS__, 7),      \
      make(__VA_ARGS__, 8), make(__VA_ARGS__, 9)
#define HUNDRED(a)                                                                                 \
  TEN(DIGITS, a, 0), TEN(DIGITS, a, 1), TEN(DIGITS, a, 2), TEN(DIGITS, a, 3), TEN(DIGITS, a, 4),   \
      TEN(DIGITS, a, 5), TEN(DIGITS, a, 6), TEN(DIGITS, a, 7), TEN(DIGITS, a, 8),                  \
      TEN(DIGITS, a, 9)

/* The last row lets put_small copy past the one before it. */
static const char numerals[1001][4] = {HUNDRED(0), HUNDRED(1), HUNDRED(2), HUNDRED(3), HUNDRED(4),
                                       HUNDRED(5), HUNDRED(6), HUNDRED(7), HUNDRED(8), HUNDRED(9)};

/* Below 1000, without branches: register numbers are many, and hard to predict. */
static inline char *put_small(char *at, size_t number) {
  size_t length = (size_t)numerals[number][3];
  memcpy(at, (const char *)numerals + 4 * number + 3 - length, 4);
  return at + length;
}

static char *put_large(char *at, uint64_t number) {
  at = number < 1000000 ? put_small(at, number / 1000) : put_large(at, number / 1000);
  memcpy(at, numerals[number % 1000], 4);
  return at + 3;
}

static inline char *put_number(char *at, int64_t number) {
  uint64_t magnitude = number < 0 ? -(uint64_t)number : (uint64_t)number;
  if (number < 0)
    *at++ = '-';
  return magnitude < 1000 ? put_small(at, magnitude) : put_large(at, magnitude);
}

/* Ends a list whose every item is followed by a comma. */
static char *close_list(char *at) {
  return PUT(at - (at[-1] == ','), "]");
}

static char *put_address(char *at, const cusass_operand *operand) {
  if (operand->kind == CUSASS_CONSTANT)
    at = put_number(PUT(at, ",\"bank\":"), operand->outer);
  else if (operand->kind == CUSASS_BINDLESS || operand->kind == CUSASS_DESC_MEMORY)
    at = put_number(PUT(at, ",\"descriptor\":"), operand->outer);
  at = put_number(PUT(at, ",\"reg\":"), operand->reg);
  at = put_number(PUT(at, ",\"ureg\":"), operand->ureg);
  return put_number(PUT(at, ",\"offset\":"), operand->value);
}

/* A finite float's text, without its sign and flags, is a JSON number. */
static char *put_real(char *at, double real, const char *text) {
  if (!isfinite(real))
    return PUT(at, "null");
  const char *digits = text + strcspn(text, "0123456789");
  return put_bytes(signbit(real) ? PUT(at, "-") : at, digits, strspn(digits, "0123456789.e+-"));
}

static char *put_flags(char *at, unsigned flags) {
  static const struct padded_name members[] = {NAME(",\"neg\":true"), NAME(",\"abs\":true"),
                                               NAME(",\"not\":true"), NAME(",\"invert\":true"),
                                               NAME(",\"reuse\":true")};
  for (size_t i = 0; flags >> i && i < COUNT_OF(members); i++)
    if (flags >> i & 1)
      at = put_name(at, &members[i]);
  return at;
}

static inline char *put_kind(char *at, const cusass_operand *operand) {
  at = PUT(put_name(PUT(at, "{\"kind\":\""), kind_entry(operand->kind)), "\"");
  if (cusass_is_register(operand->kind))
    at = put_number(PUT(at, ",\"reg\":"), operand->reg);
  return operand->flags ? put_flags(at, operand->flags) : at;
}

static char *put_operand(char *at, const cusass_instruction *instruction, unsigned index,
                         uint64_t address) {
  const cusass_operand *operand = &instruction->operands[index];
  char *text = PUT(put_kind(at, operand), ",\"text\":\"");
  at = text + cusass_format_operand(instruction, index, address, text);
  at = PUT(at - (at[-1] == ' '), "\"");
  uint64_t target = 0;
  if (operand->kind == CUSASS_INT)
    at = put_number(PUT(at, ",\"value\":"), operand->value);
  else if (operand->kind == CUSASS_FLOAT)
    at = put_real(PUT(at, ",\"value\":"), operand->real, text);
  else if (operand->kind == CUSASS_TARGET && cusass_branch_target(instruction, address, &target))
    at = put_number(PUT(at, ",\"value\":"), (int64_t)target);
  else if (operand->kind == CUSASS_DESC || operand->kind == CUSASS_GDESC ||
           operand->kind == CUSASS_IDESC)
    at = put_number(PUT(at, ",\"ureg\":"), operand->ureg);
  else if (cusass_is_address(operand->kind))
    at = put_address(at, operand);
  if (operand->kind != CUSASS_NAME && operand->text && *operand->text)
    at = PUT(stpcpy(PUT(at, ",\"suffix\":\""), operand->text), "\"");
  return PUT(at, "},");
}

/* Most operands are bare registers, whose objects are printed once and then copied. */
enum { REGISTER_OBJECT_BYTES = 48 };

struct register_objects {
  unsigned char sizes[CUSASS_B + 1][CUSASS_RZ + 1]; /* 0 until it is printed */
  char texts[CUSASS_B + 1][CUSASS_RZ + 1][REGISTER_OBJECT_BYTES];
};

static char *put_any_operand(char *at, const cusass_instruction *instruction, unsigned index,
                             uint64_t address, struct register_objects *objects) {
  const cusass_operand *operand = &instruction->operands[index];
  if (!cusass_is_register(operand->kind) || operand->flags || operand->reg > CUSASS_RZ ||
      (operand->text && *operand->text))
    return put_operand(at, instruction, index, address);
  unsigned char *size = &objects->sizes[operand->kind][operand->reg];
  char *text = objects->texts[operand->kind][operand->reg];
  if (*size) {
    memcpy(at, text, REGISTER_OBJECT_BYTES);
  } else {
    *size = (unsigned char)(put_operand(at, instruction, index, address) - at);
    memcpy(text, at, REGISTER_OBJECT_BYTES);
  }
  return at + *size;
}

static char *put_modifiers(char *at, const char *modifiers) {
  at = PUT(at, ",\"modifiers\":[");
  while (*modifiers) {
    *at++ = '"';
    for (modifiers += *modifiers == '.'; *modifiers && *modifiers != '.';)
      *at++ = *modifiers++;
    at = PUT(at, "\",");
  }
  return close_list(at);
}

static char *put_barrier(char *at, unsigned barrier) {
  return barrier ? put_number(at, CUSASS_BARRIER_NUMBER(barrier)) : PUT(at, "null");
}

static char *put_control(char *at, cusass_word word, cusass_control control) {
  at = put_number(PUT(at, ",\"control\":{\"stall\":"), control.stall);
  at = control.no_yield ? PUT(at, ",\"yield\":false") : PUT(at, ",\"yield\":true");
  at = put_barrier(PUT(at, ",\"write_barrier\":"), control.write_barrier);
  at = put_barrier(PUT(at, ",\"read_barrier\":"), control.read_barrier);
  at = put_number(PUT(at, ",\"wait_mask\":"), control.wait_mask);
  return PUT(put_number(PUT(at, ",\"reuse\":"), cusass_get_reuse(word)), "}");
}

static bool listed_earlier(const cusass_access *accesses, int index, unsigned mode, unsigned reg) {
  for (const cusass_access *earlier = accesses; earlier < accesses + index; earlier++)
    if (earlier->mode & mode && earlier->kind == accesses[index].kind &&
        reg - earlier->first < earlier->count)
      return true;
  return false;
}

static char *put_accesses(char *at, const cusass_access *accesses, int count, unsigned mode) {
  if (count < 0)
    return PUT(at, "null");
  *at++ = '[';
  uint64_t seen = 0; /* a filter: registers that differ in it need no search */
  for (int i = 0; i < count; i++) {
    unsigned end = accesses[i].mode & mode ? (unsigned)accesses[i].first + accesses[i].count : 0;
    for (unsigned reg = accesses[i].first; reg < end; reg++) {
      uint64_t bit = (uint64_t)1 << (reg + 13U * accesses[i].kind) % 64;
      if (!(seen & bit) || !listed_earlier(accesses, i, mode, reg))
        at = PUT(put_number(put_name(PUT(at, "\""), kind_entry(accesses[i].kind)), reg), "\",");
      seen |= bit;
    }
  }
  return close_list(at);
}

static char *put_memory(char *at, cusass_memory_access memory) {
  if (memory.space == CUSASS_SPACE_NONE)
    return PUT(at, "null");
  at = stpcpy(PUT(at, "{\"space\":\""), cusass_space_name((cusass_space)memory.space));
  at = PUT(at, "\",\"access\":\"");
  at = memory.space == CUSASS_SPACE_UNKNOWN
           ? PUT(at, "unknown")
           : stpcpy(at, cusass_memory_kind_name((cusass_memory_kind)memory.kind));
  at = PUT(at, "\",\"bytes\":");
  return PUT(memory.bytes ? put_number(at, memory.bytes) : PUT(at, "null"), "}");
}

static char *put_instruction(char *at, const cusass_printer *printer,
                             const cusass_instruction *instruction, uint64_t address,
                             struct register_objects *objects) {
  const cusass_form *form = instruction->form;
  const cusass_operand *guard = &instruction->guard;
  at += cusass_format(printer->set, instruction, address, at);
  at = stpcpy(PUT(at, "\",\"form\":\""), cusass_form_name(form));
  at = stpcpy(PUT(at, "\",\"mnemonic\":\""), cusass_form_mnemonic(form));
  at = PUT(put_modifiers(PUT(at, "\""), instruction->modifiers), ",\"guard\":");
  if (guard->kind == CUSASS_NONE || (guard->reg == CUSASS_PT && !guard->flags))
    at = PUT(at, "null");
  else
    at = PUT(put_kind(at, guard), "}");
  at = PUT(at, ",\"operands\":[");
  for (unsigned i = 0, count = cusass_form_operand_count(form); i < count; i++)
    at = put_any_operand(at, instruction, i, address, objects);
  at = put_control(close_list(at), instruction->origin, instruction->control);
  cusass_flow flow = cusass_get_flow(form, instruction->origin);
  at = PUT(at, ",\"flow\":\"");
  at = flow.kind == CUSASS_FLOW_NEXT ? PUT(at, "next")
                                     : stpcpy(at, cusass_flow_name((cusass_flow_kind)flow.kind));
  at = put_memory(PUT(at, "\",\"memory\":"), cusass_get_memory(form, instruction->origin));
  cusass_access accesses[CUSASS_MAX_ACCESSES];
  int count = cusass_word_accesses(form, instruction->origin, accesses);
  at = put_accesses(PUT(at, ",\"reads\":"), accesses, count, CUSASS_READ);
  return put_accesses(PUT(at, ",\"writes\":"), accesses, count, CUSASS_WRITE);
}

/* A brace, and the members that the whole kernel shares. */
static void print_opening(const cusass_printer *printer, cusass_buffer *out) {
  print_text(out, "{");
  if (printer->options.cubin) {
    print_text(out, "\"cubin\":");
    buffer_quote(out, printer->options.cubin);
    print_text(out, ",");
  }
  buffer_print(out, "\"arch\":\"%s\",",
               printer->name ? cusass_arch_name(printer->arch).text
                             : cusass_set_name(printer->set));
  if (printer->name) {
    print_text(out, "\"kernel\":");
    buffer_quote(out, printer->name);
    print_text(out, ",");
  }
  print_text(out, "\"address\":");
}

static void print_source(const cusass_print_options *options, size_t index, cusass_buffer *out) {
  const char *file = NULL;
  uint32_t line = 0;
  if (!options->source(options->user, index, &file, &line) || !file) {
    print_text(out, ",\"file\":null,\"line\":null}\n");
    return;
  }
  print_text(out, ",\"file\":");
  buffer_quote(out, file);
  char *at = buffer_room(out, 32);
  if (at)
    buffer_keep(out, PUT(put_number(PUT(at, ",\"line\":"), line), "}\n"));
}

void print_json(const cusass_printer *printer, size_t first, size_t end, cusass_buffer *out) {
  cusass_buffer opening = {0};
  print_opening(printer, &opening);
  struct register_objects *objects = malloc(sizeof *objects);
  if (objects)
    memset(objects->sizes, 0, sizeof objects->sizes);
  out->failed |= opening.failed || !objects;
  char *at = NULL;
  for (size_t i = first;
       objects && i < end && !out->failed && (at = buffer_room(out, opening.size + OBJECT_BYTES));
       i++) {
    uint64_t address = i * CUSASS_WORD_BYTES;
    cusass_word word = printer_word(printer, i);
    cusass_instruction instruction;
    at = put_number(put_bytes(at, opening.data, opening.size), (int64_t)address);
    at = PUT(put_word(PUT(at, ",\"word\":\""), word), "\",\"text\":\"");
    if (cusass_decode(printer->set, word, &instruction))
      at = PUT(put_word(PUT(at, ".inst "), word), "\",\"form\":null");
    else
      at = put_instruction(at, printer, &instruction, address, objects);
    buffer_keep(out, printer->options.source ? at : PUT(at, "}\n"));
    if (printer->options.source)
      print_source(&printer->options, i, out);
  }
  free(objects);
  cusass_buffer_free(&opening);
}
