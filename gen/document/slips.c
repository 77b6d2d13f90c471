#include "slips.h"

#include "facts.h"

#include <stdlib.h>
#include <string.h>

/* The opcode and the guard come first, and a slip among them moves the guard. */
enum { FIRST_FREE_BIT = CUSASS_GUARD_BIT + 4, LONGEST_ROW = 512 };

enum content {
  CONTENT_R,
  CONTENT_UR,
  CONTENT_P,
  CONTENT_B,
  CONTENT_BANK,
  CONTENT_NUMBER,
  CONTENT_CHOICE,
  CONTENT_FLAG,
  CONTENT_ZEROS,
  CONTENT_ONES,
  CONTENT_UNPRINTED_ONES,
  CONTENT_UNPRINTED_ZEROS,
  CONTENT_UNKNOWN
};

static const char *const content_names[CONTENT_UNKNOWN] = {
    "R", "UR", "P", "B", "bank", "number", "choice", "flag", "0", "1", "(1)", "(0)"};

struct usual_place {
  bool published;
  unsigned content, start, width;
  struct span scope; /* empty for all forms */
};

struct usual_places {
  struct facts facts;
  ARRAY(struct usual_place) list;
};

static bool read_places(struct fact fact, struct usual_places *places) {
  struct usual_place place = {.published = fact.kind, .scope = fact.scope};
  place.content = take_one_of(&fact.head, content_names, CONTENT_UNKNOWN);
  if (place.content == CONTENT_UNKNOWN)
    return expected(&fact.head, "what lies there, such as R or number");
  while (!at_end(&fact.body)) {
    if (!expect_range(&fact.body, ROW_BITS, &place.start, &place.width))
      return false;
    PUSH(places->list, place);
  }
  return true;
}

static const unsigned char places_facts_text[] = {
#include "places.facts.inc"
};

/* The file is read once, and kept until the process ends. */
static const struct usual_places *built_in_places(void) {
  static const char *const kinds[] = {"measured", "published", NULL};
  static struct usual_places places;
  if (places.list.count)
    return &places;
  bool read = facts_parse("spec/places.facts", places_facts_text, sizeof places_facts_text, kinds,
                          &places.facts);
  for (size_t i = 0; read && i < places.facts.list.count; i++)
    read = read_places(places.facts.list.items[i], &places);
  if (!read)
    exit(1);
  return &places;
}

static enum content content_of_part(const cusass_slot *slot, unsigned part) {
  if (slot->kind == CUSASS_CONSTANT && part == CUSASS_PART_OUTER)
    return CONTENT_BANK;
  switch (cusass_part_kind(slot->kind, part)) {
  case CUSASS_R:
    return CONTENT_R;
  case CUSASS_UR:
    return CONTENT_UR;
  case CUSASS_P:
  case CUSASS_UP:
    return CONTENT_P;
  case CUSASS_B:
    return CONTENT_B;
  default:
    return CONTENT_NUMBER;
  }
}

/* A published page numbers each part of an address as an operand of its own. */
static enum content content_of_operand(const struct drawing *drawing, struct span label) {
  if (!at_digit(&label))
    return CONTENT_UNKNOWN;
  char *end = NULL;
  unsigned long number = strtoul(label.text, &end, 10);
  take_bytes(&label, (size_t)(end - label.text));
  if (drawing->format) {
    unsigned part = take(&label, ".") ? take_one_of(&label, part_names, CUSASS_PARTS) : 0;
    return number < drawing->slot_count ? content_of_part(&drawing->slots[number], part)
                                        : CONTENT_UNKNOWN;
  }
  for (const cusass_slot *slot = drawing->slots; slot < drawing->slots + drawing->slot_count;
       slot++) {
    for (unsigned part = 0; part < CUSASS_PARTS; part++) {
      if ((cusass_is_address(slot->kind) ? slot_has(slot, part) : !part) && !number--)
        return content_of_part(slot, part);
    }
  }
  return CONTENT_UNKNOWN;
}

static enum content content_of(const struct drawing *drawing, struct span label) {
  for (enum content content = CONTENT_ZEROS; content < CONTENT_UNKNOWN; content++) {
    if (span_is(label, content_names[content]))
      return content;
  }
  if (take(&label, "operand"))
    return content_of_operand(drawing, label);
  if (take_one_of(&label, flag_names, CUSASS_FLAGS) < CUSASS_FLAGS)
    return CONTENT_FLAG;
  /* A label that begins or ends like a constant may have run together with one. */
  if (binary_length(label))
    return CONTENT_UNKNOWN;
  if (take_one_of(&label, role_names, ROLES) < ROLES)
    return CONTENT_CHOICE;
  return strchr("01", label.text[label.length - 1]) ? CONTENT_UNKNOWN : CONTENT_CHOICE;
}

static bool is_in_scope(const struct drawing *drawing, struct span patterns) {
  cusass_buffer name = scope_name(drawing, drawing->head);
  bool matches = scope_matches(patterns, &name);
  free(name.data);
  return matches;
}

static bool is_usual(const struct drawing *drawing, struct usual_place run) {
  if (!run.width || run.content == (run.published ? CONTENT_ZEROS : CONTENT_UNPRINTED_ZEROS))
    return true;
  const struct usual_places *places = built_in_places();
  for (size_t i = 0; i < places->list.count; i++) {
    const struct usual_place *place = &places->list.items[i];
    if (place->start == run.start && place->width == run.width && place->content == run.content &&
        place->published == run.published &&
        (!place->scope.length || is_in_scope(drawing, place->scope)))
      return true;
  }
  return false;
}

/* Whether the row is well formed and has only usual places. If not, `run` is the first other. */
static bool row_is_usual(const struct drawing *drawing, struct span row, struct usual_place *run) {
  *run = (struct usual_place){.published = !drawing->format};
  for (unsigned column = 0; column < drawing->ruler.count; column++) {
    unsigned bit = drawing->ruler.bits[column];
    struct span label = take_until(&row, '\t');
    if (bit < FIRST_FREE_BIT)
      continue;
    enum content content = label.length ? content_of(drawing, label) : CONTENT_UNKNOWN;
    bool of_constants = run->content == CONTENT_ZEROS || run->content == CONTENT_ONES;
    bool adjoins = run->width && run->start + run->width == bit;
    if (adjoins && (of_constants ? content == run->content : !label.length)) {
      run->width++;
      continue;
    }
    if (!is_usual(drawing, *run))
      return false;
    *run = (struct usual_place){run->published, content, bit, 1, {0}};
  }
  return !row.length && is_usual(drawing, *run);
}

/* Whether the row would be usual with a tab added before byte `at`, or without the one there. */
static bool mends_row(const struct drawing *drawing, struct span row, size_t at, bool add) {
  char mended[LONGEST_ROW + 2] = "";
  memcpy(mended, row.text, at);
  mended[at] = '\t';
  memcpy(mended + at + add, row.text + at + !add, row.length - at - !add);
  struct usual_place run;
  return row_is_usual(drawing, (struct span){mended, strlen(mended), {0}}, &run);
}

bool check_tabs(const struct drawing *drawing, struct span row, bool is_counted) {
  struct usual_place odd;
  row = span_trimmed(row);
  if (row.length > LONGEST_ROW || row_is_usual(drawing, row, &odd) ||
      (is_counted && odd.content != CONTENT_R))
    return true;
  /* The search runs backwards, since a tab among the opcode's cells would shift the row too. */
  for (size_t at = row.length; at--;) {
    bool lost = mends_row(drawing, row, at, true);
    if (!lost && !(row.text[at] == '\t' && mends_row(drawing, row, at, false)))
      continue;
    size_t end = at;
    while (end && row.text[end - 1] == '\t')
      end--;
    size_t start = end;
    while (start && row.text[start - 1] != '\t')
      start--;
    take_bytes(&row, start);
    return FAIL(row.where, "a tab is %s after `%.*s`, which leaves a field at bits %u-%u%s",
                lost ? "missing" : "extra", (int)(end - start), row.text, odd.start,
                odd.start + odd.width - 1,
                drawing->closed[0] || odd.content == CONTENT_R
                    ? ""
                    : "; if the row is right, add a 65th cell, `end`");
  }
  return true;
}

static bool is_legal_without_yield(const struct form *form, unsigned bit) {
  return bit - CUSASS_REUSE_BIT < REUSE_BITS &&
         form->schedules[1U << (bit - CUSASS_REUSE_BIT)] >> STALLS;
}

/* nvdisasm prints `.reuse` only without yield, so the flag's bit must be legal there. It ignores
 * the last reuse bit, whose schedules therefore prove nothing. */
bool check_reuse_tabs(const struct drawing *drawing, const struct form *form) {
  for (unsigned i = 0; !drawing->closed[1] && i < form->slot_count; i++) {
    unsigned bit = form->slots[i].flag_bits[REUSE_FLAG];
    if (bit < CUSASS_REUSE_BIT)
      continue;
    bool is_last = bit + 1 >= CUSASS_REUSE_BIT + REUSE_BITS;
    for (unsigned other = CUSASS_REUSE_BIT; other < CUSASS_REUSE_BIT + REUSE_BITS; other++) {
      if (word_has(form->unprinted.mask, other) && is_legal_without_yield(form, other) &&
          (is_last || !is_legal_without_yield(form, bit)))
        return FAIL(drawing->halves[1].where,
                    "a tab seems to be %s: `reuse %u` is at bit %u, but the schedules fit bit %u. "
                    "If the row is right, add a 65th cell, `end`",
                    other > bit ? "missing" : "extra", i, bit, other);
    }
  }
  return true;
}
