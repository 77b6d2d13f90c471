#include "remarks.h"

#include "gen/model/search.h"
#include "measured.h"

#include <stdlib.h>
#include <string.h>

/* The count that stands for a dash until check_counts has seen it. */
enum { UNMEASURED = UINT8_MAX };

/* What the lines so far have settled. */
struct settled {
  uint8_t constants[CUSASS_MAX_OPERANDS]; /* a bit for each part */
  cusass_word schedules;
};

/* A number, or RZ and the like. */
static bool expect_value(struct span *line, cusass_kind kind, int32_t *value) {
  if (take(line, null_register(kind, value)))
    return true;
  int64_t number = 0;
  bool found = expect_integer(line, INT32_MIN, INT32_MAX, &number);
  *value = found ? (int32_t)number : 0;
  return found;
}

static bool read_order(struct span *line, cusass_field *field) {
  cusass_location where = line->where;
  cusass_field ordered = {0};
  unsigned total = 0;
  bool fits = true;
  do {
    unsigned first = 0;
    unsigned width = 0;
    if (!expect_range(line, WORD_BITS, &first, &width))
      return false;
    total += width;
    for (unsigned i = 0; fits && i < width; i++)
      fits = pieces_append(ordered.pieces, CUSASS_FIELD_PIECES, first + i);
  } while (at_digit(line));
  if (!fits || total != field->width || !word_equal(field_bits(&ordered), field_bits(field)))
    return FAIL(where, "`order` must list the field's bits in the grid, in at most %d pieces",
                CUSASS_FIELD_PIECES);
  memcpy(field->pieces, ordered.pieces, sizeof field->pieces);
  return true;
}

static bool read_scale(struct span *line, cusass_field *field) {
  cusass_location where = line->where;
  int64_t scale = 0;
  if (!expect_integer(line, 1, INT64_MAX, &scale))
    return false;
  field->shift = (uint8_t)__builtin_ctzll((uint64_t)scale);
  return scale >> field->shift == 1 || FAIL(where, "a scale must be a power of two");
}

static bool read_field_attribute(struct span *line, cusass_slot *slot, unsigned part,
                                 uint8_t *constants) {
  cusass_field *field = &slot->parts[part];
  cusass_location where = line->where;
  if (take(line, "signed")) {
    field->traits |= CUSASS_FIELD_SIGNED;
    return true;
  }
  if (take(line, "inverted")) {
    field->traits |= CUSASS_FIELD_INVERTED;
    return true;
  }
  if (take(line, "scale"))
    return read_scale(line, field);
  if (take(line, "order"))
    return read_order(line, field);
  if (take(line, "bias"))
    return expect_value(line, CUSASS_INT, &field->bias);
  if (take(line, "constant")) {
    *constants |= (uint8_t)(1U << part);
    return expect_value(line, cusass_part_kind(slot->kind, part), &field->bias) &&
           (!field->width || FAIL(where, "a constant can have no bits in the grid"));
  }
  unsigned exponent_bits = 0;
  if (!take(line, "exponent"))
    return expected(line, "an attribute such as signed, scale, constant or optional");
  bool found = expect_number(line, UINT8_MAX, &exponent_bits);
  field->exponent_bits = (uint8_t)exponent_bits;
  return found;
}

static bool read_attribute(struct span *line, cusass_slot *slot, unsigned part,
                           uint8_t *constants) {
  unsigned style = take_one_of(line, style_names, STYLES);
  if (style < STYLES) {
    slot->style |= (uint16_t)(1U << style);
    return true;
  }
  if (take(line, "default")) {
    slot->default_flags = take_flags(line);
    return expect_value(line, (cusass_kind)slot->kind, &slot->default_value);
  }
  if (part == CUSASS_PARTS)
    return expected(line, "a style such as optional; other attributes need a part like .value");
  return read_field_attribute(line, slot, part, constants);
}

bool expect_attributes(struct span *line, cusass_slot *slot, unsigned part, uint8_t *constants) {
  do {
    if (!read_attribute(line, slot, part, constants))
      return false;
  } while (take(line, ","));
  return true;
}

static bool read_operand(struct span *line, struct form *form, struct settled *settled) {
  unsigned operand = 0;
  unsigned part = 0;
  return expect_operand(line, form, &operand, &part) && expect(line, ":") &&
         expect_attributes(line, &form->slots[operand], part, &settled->constants[operand]);
}

static bool read_shown_barriers(struct span *line, struct form *form) {
  do {
    if (take(line, common_field_names[COMMON_WRITE_BARRIER]))
      form->traits |= CUSASS_FORM_SHOWS_WRITE_BARRIER;
    else if (take(line, common_field_names[COMMON_READ_BARRIER]))
      form->traits |= CUSASS_FORM_SHOWS_READ_BARRIER;
    else
      return expected(line, "w-bar or r-bar");
  } while (take(line, ","));
  return true;
}

/* `reuse 1 9, yield 1-15, no yield 1-11` or `reuse 6-7, illegal` */
static bool read_schedule(struct span *line, struct form *form, struct settled *settled) {
  cusass_location where = line->where;
  cusass_word settings = {0, 0};
  if (!expect(line, "reuse") || !expect_bits(line, REUSE_SETTINGS, &settings) || !expect(line, ","))
    return false;
  if (word_meets(settings, settled->schedules))
    return FAIL(where, "an earlier line has one of these reuse settings");
  settled->schedules = word_or(settled->schedules, settings);
  uint32_t schedule = 0;
  for (bool more = !take(line, "illegal"); more; more = take(line, ",")) {
    unsigned half = take(line, "no");
    cusass_word stalls = {0, 0};
    if (!expect(line, "yield") || !expect_bits(line, STALLS, &stalls))
      return false;
    schedule |= (uint32_t)stalls.lo << half * STALLS;
  }
  FOR_EACH_BIT(reuse, settings)
    form->schedules[reuse] = schedule;
  return true;
}

static bool read_evidence(struct span *line, struct form *form) {
  unsigned evidence = take_one_of(line, evidence_names, EVIDENCES);
  if (evidence == EVIDENCES)
    return expected(line, "compiled, parent, sibling or none");
  form->evidence = evidence;
  return true;
}

static bool read_exception(struct span *line, struct form *form) {
  cusass_location where = line->where;
  cusass_exception exception = {0};
  if (!take_pattern(line, &exception.when) || !expect(line, "flips") ||
      !expect_bits(line, WORD_BITS, &exception.flip))
    return false;
  if (word_any(word_without(exception.flip, form->unprinted.mask)))
    return FAIL(where, "an exception can flip unprinted bits only");
  PUSH(form->exceptions, exception);
  return true;
}

bool read_illegal(struct span *line, struct form *form) {
  cusass_pattern pattern;
  if (!at_digit(line))
    return expected(line, "a pattern such as 72-73=10");
  if (!take_pattern(line, &pattern))
    return false;
  PUSH(form->illegal, pattern);
  return true;
}

static bool read_condition(struct span *line, const struct form *form,
                           cusass_condition *condition) {
  unsigned operand = 0;
  unsigned part = 0;
  if (!expect(line, "operand") || !expect_operand(line, form, &operand, &part))
    return false;
  cusass_kind kind = (cusass_kind)form->slots[operand].kind;
  if (!cusass_is_register(kind) && kind != CUSASS_INT)
    return FAIL(line->where, "an alias can depend on registers and integers only");
  if (!expect(line, "is"))
    return false;
  int32_t null_number = 0;
  bool is_null = take(line, null_register(kind, &null_number));
  *condition =
      (cusass_condition){(uint8_t)operand, !is_null && take(line, "one bit of"), null_number};
  return is_null || expect_integer(line, INT64_MIN, INT64_MAX, &condition->value);
}

/* `MOV. if operand 1 is RZ and operand 2 is one bit of 0xff` */
bool read_alias(struct span *line, struct form *form) {
  cusass_alias alias = {0};
  cusass_row row = {0};
  struct span text = take_word(line);
  if (!read_row_text(text, &row))
    return false;
  if (row.text[0] != '.' || row.length >= sizeof alias.text)
    return FAIL(text.where, "an alias is a modifier of at most %zu bytes, such as `MOV.`",
                sizeof alias.text - 1);
  memcpy(alias.text, row.text, row.length);
  while (alias.condition_count < COUNT_OF(alias.conditions) &&
         take(line, alias.condition_count ? "and" : "if")) {
    if (!read_condition(line, form, &alias.conditions[alias.condition_count++]))
      return false;
  }
  PUSH(form->aliases, alias);
  return true;
}

static bool read_remark(struct span *line, struct form *form, struct settled *settled) {
  if (take(line, "operand"))
    return read_operand(line, form, settled);
  if (take(line, "shows :"))
    return read_shown_barriers(line, form);
  if (take(line, "schedule :"))
    return read_schedule(line, form, settled);
  if (take(line, "evidence :"))
    return read_evidence(line, form);
  if (take(line, "exception :"))
    return read_exception(line, form);
  if (take(line, "illegal :"))
    return read_illegal(line, form);
  if (take(line, "alias :"))
    return read_alias(line, form);
  return expected(line, "operand, shows, schedule, evidence, exception, illegal or alias");
}

/* `(2 slots)` or `(1 1 2 4 slots by bits 73-74)` */
static bool read_counts(struct span *line, struct use *use) {
  cusass_location where = line->where;
  if (!expect(line, "("))
    return false;
  do {
    unsigned count = UNMEASURED;
    if (!take(line, "-") && !expect_number(line, UNMEASURED - 1, &count))
      return false;
    PUSH(use->counts, (uint8_t)count);
  } while (at_digit(line) || (line->length && *line->text == '-'));
  if (!expect(line, "slots") ||
      (take(line, "by bits") && !expect_bits(line, WORD_BITS, &use->bits)))
    return false;
  unsigned width = word_count(use->bits);
  if (width > CUSASS_TABLE_BITS || use->counts.count != (size_t)1 << width)
    return FAIL(where, "expected one count for each value of the %u bits, found %zu", width,
                use->counts.count);
  return expect(line, ")");
}

static bool read_uses(struct span line, struct form *form) {
  form->traits |= CUSASS_FORM_USES_KNOWN;
  if (take(&line, "READ_WRITE nothing"))
    return expect_end(&line);
  while (!at_end(&line)) {
    struct use use = {.mode = take_one_of(&line, mode_names, COUNT_OF(mode_names))};
    if (use.mode == COUNT_OF(mode_names))
      return expected(&line, "READ, WRITE or READ_WRITE");
    if (!expect(&line, "operand") || !expect_field(&line, form, &use.operand, &use.part))
      return false;
    if (!kind_is_tracked(cusass_part_kind(form->slots[use.operand].kind, use.part)))
      return FAIL(line.where, "only R, UR, P and UP registers are read or written");
    if (form->uses.count == MAX_USES)
      return FAIL(line.where, "the form has more than the limit of %d uses", MAX_USES);
    PUSH(form->uses, use);
    if (!read_counts(&line, &form->uses.items[form->uses.count - 1]))
      return false;
  }
  return true;
}

bool read_remarks(const struct drawing *drawing, struct form *form) {
  struct settled settled = {0};
  for (size_t i = 0; i < drawing->uses.count; i++) {
    if (!read_uses(drawing->uses.items[i], form))
      return false;
  }
  for (size_t i = 0; i < drawing->remarks.count; i++) {
    struct span line = drawing->remarks.items[i];
    if (!read_remark(&line, form, &settled) || !expect_end(&line))
      return false;
  }
  for (unsigned i = 0; i < form->slot_count; i++) {
    const cusass_slot *slot = &form->slots[i];
    for (unsigned part = 0; part < CUSASS_PARTS; part++) {
      if (slot_has(slot, part) && !slot->parts[part].width && !(settled.constants[i] >> part & 1))
        return FAIL(drawing->operands[i].where,
                    "operand %u.%s has no bits in the grid, and no `constant`", i,
                    part_names[part]);
    }
  }
  return true;
}

/* Replaces each placeholder with 0. Returns a legal value that had one, or the number of counts. */
static size_t clear_placeholders(const struct form *form, struct use *use, bool zeros_too) {
  size_t live = use->counts.count;
  bool *legal = NULL;
  for (size_t value = use->counts.count; value--;) {
    uint8_t *count = &use->counts.items[value];
    if (*count != UNMEASURED && (*count || !zeros_too))
      continue;
    *count = 0;
    legal = legal ? legal : legal_values(form, use->bits);
    live = legal[value] ? value : live;
  }
  free(legal);
  return live;
}

bool check_counts(const struct drawing *drawing, struct form *form) {
  bool has_dashes = drawing->format >= FORMAT_WITH_ROW_ENDS;
  for (size_t i = 0; i < form->uses.count; i++) {
    struct use *use = &form->uses.items[i];
    size_t live = clear_placeholders(form, use, !has_dashes && word_any(use->bits));
    if (live == use->counts.count)
      continue;
    if (!has_dashes) {
      while (form->uses.count)
        free(form->uses.items[--form->uses.count].counts.items);
      form->traits &= ~(unsigned)CUSASS_FORM_USES_KNOWN;
      return true;
    }
    cusass_buffer value = {0};
    say_pattern(&value, &(cusass_pattern){use->bits, word_deposit(live, use->bits)});
    report(drawing->uses.items[0].where,
           "words with `%s` are legal, but operand %u has a dash for them: give its count",
           buffer_string(&value), use->operand);
    free(value.data);
    return false;
  }
  return true;
}
