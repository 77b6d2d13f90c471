/* The assembler gives a line to the first form, and the first choice of optional operands, that can
 * take it. So a line that one form, the printer, writes may go to another, the taker. Each test
 * here narrows a pattern to the printer's words for which that could happen. */
#include "ambiguity.h"

#include "cusass_codec.h"
#include "gen/model/layout.h"
#include "modifiers.h"
#include "repeats.h"

#include <stdlib.h>
#include <strings.h>

enum {
  MOST_PATTERNS = 32,
  STEPS_PER_FORM = 1 << 18,
  STEPS_PER_ROW = 64,
  STEPS_PER_SORTED_ROW = 16
};

void ambiguity_add(struct ambiguity *ambiguity, cusass_pattern pattern) {
  cusass_pattern *known = ambiguity->patterns.items;
  for (size_t i = 0; i < ambiguity->patterns.count; i++) {
    if (pattern_covers(&known[i], &pattern))
      return;
  }
  if (ambiguity->patterns.count == MOST_PATTERNS) {
    const cusass_pattern *last = &known[MOST_PATTERNS - 1];
    pattern.mask =
        word_without(word_and(pattern.mask, last->mask), word_xor(pattern.value, last->value));
    pattern.value = word_and(pattern.value, pattern.mask);
  }
  size_t kept = 0;
  for (size_t i = 0; i < ambiguity->patterns.count; i++) {
    if (!pattern_covers(&pattern, &known[i]))
      known[kept++] = known[i];
  }
  ambiguity->patterns.count = kept;
  PUSH(ambiguity->patterns, pattern);
}

static void narrow(cusass_pattern *words, cusass_word mask, cusass_word value) {
  words->mask = word_or(words->mask, mask);
  words->value = word_merge(words->value, mask, value);
}

bool narrow_to_common_bits(struct common_bits common, const struct table *table,
                           cusass_pattern *words) {
  narrow(words, word_deposit(common.ones ^ common.zeros, table->bits),
         word_deposit(common.ones, table->bits));
  return common.ones | common.zeros;
}

/* Narrows to the words in which the part has that number. It is false if there are none. */
static bool narrow_part(const cusass_slot *slot, unsigned part, uint64_t number,
                        cusass_pattern *words) {
  const cusass_field *field = &slot->parts[part];
  uint64_t raw = 0;
  if (!slot_has(slot, part))
    return true;
  if (cusass_fit_part(slot, part, number, &raw))
    return false;
  narrow(words, field_bits(field), cusass_scatter(field->pieces, CUSASS_FIELD_PIECES, raw));
  return true;
}

static void narrow_flag(const cusass_slot *slot, unsigned flag, bool set, cusass_pattern *words) {
  cusass_word bit = word_bit(slot->flag_bits[flag]);
  if (slot->flag_bits[flag])
    narrow(words, bit, set ? bit : (cusass_word){0, 0});
}

static int compare_texts(const void *a, const void *b) {
  return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

/* Narrows to the printer's rows whose text the taker has. A missing table has the one text "". */
static bool narrow_text(const struct table *printer, const struct table *taker,
                        cusass_pattern *words) {
  static const cusass_row unprinted = {.length = 0};
  if (!printer && !taker)
    return true;
  size_t count = taker ? taker->rows.count : 1;
  const char **texts = (const char **)allocate(count, sizeof *texts);
  for (size_t i = 0; i < count; i++)
    texts[i] = taker ? taker->rows.items[i].text : "";
  qsort((void *)texts, count, sizeof *texts, compare_texts);
  struct common_bits common = {0, 0};
  for (size_t i = 0; i < (printer ? printer->rows.count : 1); i++) {
    const cusass_row *row = printer ? &printer->rows.items[i] : &unprinted;
    const char *text = row->text;
    if (bsearch((const void *)&text, (void *)texts, count, sizeof *texts, compare_texts))
      common_bits_add(&common, row);
  }
  free((void *)texts);
  return printer ? narrow_to_common_bits(common, printer, words) : common.zeros != 0;
}

static bool narrow_to_default(const struct form *form, unsigned index, cusass_pattern *words) {
  const cusass_slot *slot = &form->slots[index];
  for (unsigned flag = 0; slot->kind != CUSASS_NAME && flag < CUSASS_FLAGS; flag++)
    narrow_flag(slot, flag, slot->default_flags >> flag & 1, words);
  return narrow_text(operand_table(form, CUSASS_TABLE_TEXT, index), NULL, words) &&
         narrow_part(slot, scalar_part(slot->kind), (uint64_t)(int64_t)slot->default_value, words);
}

/* A float may print as a decimal integer. */
static bool kinds_fit(unsigned printed, unsigned wanted) {
  bool is_number = printed == CUSASS_INT || printed == CUSASS_FLOAT || printed == CUSASS_TARGET;
  return printed == wanted || (is_number && (wanted == CUSASS_INT || wanted == CUSASS_TARGET));
}

static bool narrow_address(const cusass_slot *printer, const cusass_slot *taker,
                           cusass_pattern *words) {
  bool has_uniform = slot_has(printer, CUSASS_PART_UREG);
  if (printer->kind == taker->kind &&
      (printer->style ^ taker->style) & CUSASS_STYLE_HIDES_DESCRIPTOR)
    return false;
  if (has_uniform != slot_has(taker, CUSASS_PART_UREG) &&
      !((has_uniform ? printer : taker)->style & CUSASS_STYLE_DROPS_URZ))
    return false;
  for (unsigned part = 0; part < CUSASS_PARTS; part++) {
    if (!slot_has(taker, part) &&
        !narrow_part(printer, part, cusass_absent_part(taker->kind, part), words))
      return false;
  }
  return true;
}

/* One line that a form prints, offered to another form or to itself. */
struct offer {
  struct ambiguity *ambiguity;
  const struct form *printer, *taker;
  unsigned printed[CUSASS_MAX_OPERANDS], count;
  bool modifiers_known, modifiers_meet;
  cusass_pattern modifiers;
};

static bool narrow_operand(const struct offer *offer, unsigned from, unsigned to,
                           cusass_pattern *words) {
  const cusass_slot *printer = &offer->printer->slots[from];
  const cusass_slot *taker = &offer->taker->slots[to];
  bool lacks_descriptor =
      printer->kind == CUSASS_MEMORY && taker->style & CUSASS_STYLE_HIDES_DESCRIPTOR;
  if (!(kinds_fit(printer->kind, taker->kind) || lacks_descriptor) ||
      (cusass_is_address(taker->kind) && !narrow_address(printer, taker, words)))
    return false;
  for (unsigned part = 0; printer->kind == taker->kind && part < CUSASS_PARTS; part++) {
    const cusass_field *field = &taker->parts[part];
    if (slot_has(taker, part) && !field->width &&
        !narrow_part(printer, part, (uint64_t)(int64_t)field->bias, words))
      return false;
  }
  /* A number's minus sign may become part of it. */
  bool is_number = kinds_fit(printer->kind, CUSASS_INT);
  for (unsigned flag = 0; flag < CUSASS_FLAGS && !is_number; flag++) {
    if (!taker->flag_bits[flag] && !operand_table(offer->taker, CUSASS_TABLE_FLAGS, to))
      narrow_flag(printer, flag, false, words);
  }
  if (taker->style & CUSASS_STYLE_DROPS_RZ_SUFFIX) /* the assembler supplies one */
    return true;
  const struct table *printed = operand_table(offer->printer, CUSASS_TABLE_TEXT, from);
  const struct table *taken = operand_table(offer->taker, CUSASS_TABLE_TEXT, to);
  size_t rows = (printed ? printed->rows.count : 0) + (taken ? taken->rows.count : 0);
  return take_steps(offer->ambiguity, STEPS_PER_SORTED_ROW * rows) &&
         narrow_text(printed, taken, words);
}

static void add_if_modifiers_meet(struct offer *offer, cusass_pattern words) {
  if (!offer->modifiers_known)
    offer->modifiers_meet =
        modifiers_meet(offer->ambiguity, offer->printer, offer->taker, &offer->modifiers);
  offer->modifiers_known = true;
  narrow(&words, offer->modifiers.mask, offer->modifiers.value);
  if (offer->printer->guard && offer->printer->guard != offer->taker->guard)
    narrow(&words, common_field_bits(COMMON_GUARD),
           (cusass_word){CUSASS_PT << CUSASS_GUARD_BIT, 0});
  if (offer->modifiers_meet)
    ambiguity_add(offer->ambiguity, words);
}

/* Tries each way to give the printed operands to the taker's, in the assembler's order. It returns
 * true on reaching the way that the printer meant, since the assembler stops there. */
static bool line_up(struct offer *offer, unsigned slot, unsigned used, bool is_own,
                    cusass_pattern words) {
  if (slot == offer->taker->slot_count) {
    if (used == offer->count && !is_own)
      add_if_modifiers_meet(offer, words);
    return used == offer->count && is_own;
  }
  cusass_pattern taken = words;
  if (used < offer->count && narrow_operand(offer, offer->printed[used], slot, &taken) &&
      line_up(offer, slot + 1, used + 1, is_own && offer->printed[used] == slot, taken))
    return true;
  return offer->taker->slots[slot].style & CUSASS_STYLE_OPTIONAL &&
         line_up(offer, slot + 1, used, is_own, words);
}

/* As in the lossless formatter: a default is printed where a later operand would take its place. */
static bool holds_place(const struct form *form, unsigned defaults, unsigned index) {
  for (unsigned i = index + 1; i < form->slot_count; i++) {
    const cusass_slot *slot = &form->slots[i];
    if (defaults >> i & 1)
      continue;
    if (slot->kind != form->slots[index].kind || slot->kind == CUSASS_NAME)
      return false;
    if (slot->style & CUSASS_STYLE_OPTIONAL)
      return true;
  }
  return false;
}

/* `defaults` has a bit for each optional operand that the line leaves at its default. */
static void offer_lines(struct offer *offer, unsigned defaults) {
  const struct form *form = offer->printer;
  cusass_pattern words = {{0, 0}, {0, 0}};
  offer->count = 0;
  for (unsigned i = 0; i < form->slot_count; i++) {
    if (defaults >> i & 1 && !narrow_to_default(form, i, &words))
      return;
    if (!(defaults >> i & 1) || holds_place(form, defaults, i))
      offer->printed[offer->count++] = i;
  }
  line_up(offer, 0, 0, offer->taker == form, words);
}

struct ambiguity find_ambiguity(const struct form *const *forms, size_t index) {
  const struct form *form = forms[index];
  struct ambiguity ambiguity = {.steps_left =
                                    STEPS_PER_FORM + STEPS_PER_ROW * form_row_count(form)};
  add_repeated_rows(&ambiguity, form);
  add_other_splits(&ambiguity, form);
  unsigned optional = 0;
  for (unsigned i = 0; i < form->slot_count; i++)
    optional |= form->slots[i].style & CUSASS_STYLE_OPTIONAL ? 1U << i : 0;
  for (size_t i = 0; i <= index && ambiguity.steps_left; i++) {
    struct offer offer = {.ambiguity = &ambiguity, .printer = form, .taker = forms[i]};
    unsigned defaults = 0;
    do {
      offer_lines(&offer, defaults);
      defaults = (defaults - optional) & optional;
    } while (defaults && take_steps(&ambiguity, 1) &&
             (offer.modifiers_meet || !offer.modifiers_known));
  }
  if (!ambiguity.steps_left)
    ambiguity_add(&ambiguity, (cusass_pattern){{0, 0}, {0, 0}});
  return ambiguity;
}
