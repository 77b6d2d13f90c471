/* Gives the bits that nvdisasm never prints the values that compilers give them. */
#include "finish.h"

#include "cusass_codec.h"
#include "gen/emit/describe.h"
#include "gen/emit/interpret.h"
#include "gen/model/layout.h"

#include <stdlib.h>
#include <string.h>

/* The compiled words of a form that have the same values in their tables' bits (`choice`) and in
 * their unprinted bits. */
struct variant {
  cusass_word choice, unprinted;
  size_t count;
  cusass_word example;
};

typedef ARRAY(struct variant) variant_list;

static cusass_word table_bits(const struct form *form) {
  cusass_word bits = {0, 0};
  for (size_t i = 0; i < form->tables.count; i++)
    bits = word_or(bits, form->tables.items[i].bits);
  return bits;
}

/* Returns the unprinted bits, less the reuse bits, which depend on the next instruction. */
static cusass_word learned_bits(const struct form *form) {
  return word_without(form->unprinted.mask, control_bits);
}

static int by_count(const void *left, const void *right) {
  const struct variant *a = left;
  const struct variant *b = right;
  const uint64_t keys[][2] = {{b->count, a->count},
                              {a->choice.hi, b->choice.hi},
                              {a->choice.lo, b->choice.lo},
                              {a->unprinted.hi, b->unprinted.hi},
                              {a->unprinted.lo, b->unprinted.lo}};
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    if (keys[i][0] != keys[i][1])
      return keys[i][0] < keys[i][1] ? -1 : 1;
  }
  return 0;
}

static size_t find_choice(const variant_list *list, cusass_word choice, size_t from) {
  while (from < list->count && !word_equal(list->items[from].choice, choice))
    from++;
  return from;
}

/* Returns the commonest variant of each choice, with the commonest of all first. */
static variant_list find_variants(const struct form *form, const struct corpus *corpus) {
  enum { MOST_VARIANTS = 4096 };
  const word_list *words = &corpus->by_opcode[opcode_of(form->fixed.value)];
  cusass_word tables = table_bits(form);
  variant_list all = {0};
  for (size_t i = 0; i < words->count; i++) {
    if (!form_accepts(form, words->items[i]))
      continue;
    struct variant seen = {word_and(words->items[i], tables),
                           word_and(words->items[i], learned_bits(form)), 1, words->items[i]};
    size_t at = find_choice(&all, seen.choice, 0);
    while (at < all.count && !word_equal(all.items[at].unprinted, seen.unprinted))
      at = find_choice(&all, seen.choice, at + 1);
    if (at < all.count)
      all.items[at].count++;
    else if (all.count < MOST_VARIANTS)
      PUSH(all, seen);
  }
  if (all.count)
    qsort(all.items, all.count, sizeof *all.items, by_count);
  variant_list best = {0};
  for (size_t i = 0; i < all.count; i++) {
    if (find_choice(&best, all.items[i].choice, 0) == best.count)
      PUSH(best, all.items[i]);
  }
  free(all.items);
  return best;
}

/* Returns the unprinted bits in which an encoder would differ from the variant. */
static cusass_word mismatch(const struct form *form, const struct variant *seen) {
  cusass_form view = {.unprinted = form->unprinted,
                      .exceptions = form->exceptions.items,
                      .exception_count = (uint8_t)form->exceptions.count};
  return word_xor(cusass_usual_bits(&view, seen->choice), seen->unprinted);
}

static bool explains_all(const struct form *form, const variant_list *variants,
                         const cusass_exception *exception) {
  for (size_t i = 0; i < variants->count; i++) {
    if (cusass_matches(&exception->when, variants->items[i].choice) &&
        !word_equal(mismatch(form, &variants->items[i]), exception->flip))
      return false;
  }
  return true;
}

/* Takes the commonest variant's unprinted bits, and adds an exception for each other value. An
 * exception tests as few tables as it can. */
static void fit_variants(struct form *form, const variant_list *variants) {
  form->unprinted.value = variants->items[0].unprinted;
  form->exceptions.count = 0;
  for (size_t i = 0; i < variants->count && form->exceptions.count < UINT8_MAX; i++) {
    const struct variant *seen = &variants->items[i];
    cusass_exception exception = {{table_bits(form), seen->choice}, mismatch(form, seen)};
    if (!word_any(exception.flip))
      continue;
    for (size_t k = form->tables.count; k--;) {
      cusass_exception wider = exception;
      wider.when.mask = word_without(wider.when.mask, form->tables.items[k].bits);
      wider.when.value = word_and(wider.when.value, wider.when.mask);
      exception = explains_all(form, variants, &wider) ? wider : exception;
    }
    PUSH(form->exceptions, exception);
  }
}

static bool same_text(const cusass_row *a, const cusass_row *b) {
  return a->flags == b->flags && strcmp(a->text, b->text) == 0;
}

/* Whether encoders already choose the compilers' rows. */
static bool picks_seen_rows(const struct form *form, const variant_list *variants) {
  cusass_form *description = describe_form(form);
  cusass_word open = word_or(table_bits(form), learned_bits(form));
  bool picks = true;
  for (size_t i = 0; picks && i < variants->count; i++) {
    cusass_word word = variants->items[i].example;
    cusass_instruction instruction = {0};
    picks = interpret(form, description, word, &instruction);
    instruction.origin = (cusass_word){0, 0};
    picks = picks &&
            !cusass_search_tables(description, &instruction, instruction.modifiers,
                                  word_without(word, open), &word) &&
            word_equal(word_and(word, table_bits(form)), variants->items[i].choice);
  }
  description_free(description);
  return picks;
}

/* Moves each compiled row in front of the other rows with its text. The commonest variant is
 * handled last, so it ends up first. */
static void prefer_seen_rows(struct table *table, const variant_list *variants) {
  for (size_t i = variants->count; i--;) {
    const cusass_row *seen = table_row(table, variants->items[i].choice);
    cusass_row *last = &table->rows.items[seen - table->rows.items];
    uint16_t value = seen->value;
    for (cusass_row *row = last; row-- != table->rows.items;) {
      if (same_text(row, last)) {
        last->value = row->value;
        last = row;
      }
    }
    last->value = value;
  }
}

/* Some addresses drop their suffix when the register is RZ, and an encoder then takes the first
 * row. This moves the row that compilers use there to the front. */
static void prefer_dropped_suffix(const struct form *form, struct table *table,
                                  const word_list *words) {
  const cusass_slot *slot = &form->slots[table->operand];
  if (table->role != CUSASS_TABLE_TEXT || !(slot->style & CUSASS_STYLE_DROPS_RZ_SUFFIX))
    return;
  for (size_t i = 0; i < words->count; i++) {
    cusass_word word = words->items[i];
    if (field_value(slot, CUSASS_PART_REG, word) == CUSASS_RZ && form_accepts(form, word)) {
      cusass_row seen = *table_row(table, word);
      memmove(table->rows.items + 1, table->rows.items,
              (size_t)(table_row(table, word) - table->rows.items) * sizeof seen);
      table->rows.items[0] = seen;
      return;
    }
  }
}

static void copy_row_order(struct table *table, const struct table *model) {
  if (!word_equal(table->bits, model->bits) || table->rows.count != model->rows.count)
    return;
  for (size_t i = 0; i < model->rows.count; i++) {
    const cusass_row *own = table_row(table, word_deposit(model->rows.items[i].value, table->bits));
    if (!own || !same_text(own, &model->rows.items[i]))
      return;
  }
  memcpy(table->rows.items, model->rows.items, model->rows.count * sizeof *model->rows.items);
}

/* Returns the document's form of the same name, if it has the same unprinted bits and tables. */
static const struct form *find_namesake(const struct form *form, const struct document *document) {
  for (size_t i = 0; document && i < document->forms.count; i++) {
    const struct form *other = &document->forms.items[i];
    if (strcmp(other->name, form->name) == 0 &&
        word_equal(other->unprinted.mask, form->unprinted.mask) &&
        word_equal(table_bits(other), table_bits(form)))
      return other;
  }
  return NULL;
}

static void inherit(struct form *form, const struct form *model) {
  form->unprinted.value = model->unprinted.value;
  form->evidence = model->evidence == EVIDENCE_COMPILED ? EVIDENCE_PARENT : model->evidence;
  for (size_t k = 0; k < model->exceptions.count; k++)
    PUSH(form->exceptions, model->exceptions.items[k]);
  for (size_t k = 0; k < form->tables.count && k < model->tables.count; k++)
    copy_row_order(&form->tables.items[k], &model->tables.items[k]);
}

/* Returns the value that makes an operand do nothing: its default, or else RZ, URZ or PT. */
static cusass_pattern idle_operand(const cusass_slot *slot) {
  const cusass_field *field = &slot->parts[CUSASS_PART_REG];
  bool optional = slot->style & CUSASS_STYLE_OPTIONAL;
  uint64_t raw = optional ? (uint64_t)slot->default_value : UINT64_MAX;
  raw = field->traits & CUSASS_FIELD_INVERTED ? ~raw : raw;
  cusass_pattern idle = {field_bits(field),
                         cusass_scatter(field->pieces, CUSASS_FIELD_PIECES, raw)};
  unsigned negation = slot->flag_bits[__builtin_ctz(CUSASS_NOT)];
  if (negation &&
      (!optional || slot->default_flags & CUSASS_NOT)) /* an unused carry input is !PT */
    idle = (cusass_pattern){word_or(idle.mask, word_bit(negation)),
                            word_or(idle.value, word_bit(negation))};
  return idle;
}

static void take_bits(struct form *form, cusass_word *open, cusass_pattern source) {
  cusass_word taken = word_and(*open, source.mask);
  form->unprinted.value = word_merge(form->unprinted.value, taken, source.value);
  *open = word_without(*open, taken);
  if (word_any(taken))
    form->evidence = EVIDENCE_SIBLING;
}

/* Returns how different two forms of one family are, or -1 if they are unrelated. The result is
 * odd if their opcodes differ, and so their kinds of source operand. */
static int form_distance(const struct form *a, const struct form *b) {
  unsigned difference = opcode_of(a->fixed.value) ^ opcode_of(b->fixed.value);
  if (difference % FAMILIES)
    return -1;
  cusass_word distinguishing = word_and(word_and(a->fixed.mask, b->fixed.mask), body_bits);
  int unlike = (int)word_count(word_and(word_xor(a->fixed.value, b->fixed.value), distinguishing));
  unlike += abs((int)a->slot_count - (int)b->slot_count);
  return unlike < 8 ? 2 * unlike + (difference != 0) : -1;
}

static bool is_compiled_somewhere(const struct form *form) {
  return form->evidence == EVIDENCE_COMPILED || form->evidence == EVIDENCE_PARENT;
}

/* Fills a form's unprinted bits from the nearest compiled siblings, and the rest from the idle
 * values of registers that a sibling prints there. */
static void copy_from_siblings(struct form *form, const struct document *document) {
  const cusass_word source_bits = word_range(32, 40);
  cusass_word open = learned_bits(form);
  for (int distance = 0; distance < 16; distance++) {
    for (size_t i = 0; i < document->forms.count; i++) {
      const struct form *sibling = &document->forms.items[i];
      cusass_pattern known = sibling->unprinted;
      known.mask = distance % 2 ? word_without(known.mask, source_bits) : known.mask;
      if (is_compiled_somewhere(sibling) && form_distance(form, sibling) == distance)
        take_bits(form, &open, known);
    }
  }
  for (size_t i = 0; i < document->forms.count; i++) {
    const struct form *sibling = &document->forms.items[i];
    for (unsigned k = 0; k < sibling->slot_count; k++) {
      cusass_pattern idle = idle_operand(&sibling->slots[k]);
      if (opcode_of(sibling->fixed.value) == opcode_of(form->fixed.value) &&
          kind_is_tracked(sibling->slots[k].kind) && !word_any(word_without(idle.mask, open)))
        take_bits(form, &open, idle);
    }
  }
}

void learn_unprinted_bits(struct document *document, const struct corpus *corpus,
                          const struct document *parent, const struct document *old) {
  bool *settled = allocate(document->forms.count, sizeof *settled);
  for (size_t i = 0; i < document->forms.count; i++) {
    struct form *form = &document->forms.items[i];
    form->evidence = EVIDENCE_NONE;
    variant_list variants = find_variants(form, corpus);
    const struct form *earlier = variants.count ? NULL : find_namesake(form, old);
    if (earlier && earlier->evidence == EVIDENCE_COMPILED) {
      inherit(form, earlier);
      form->evidence = EVIDENCE_COMPILED;
      settled[i] = true;
      continue;
    }
    const struct form *model = find_namesake(form, parent);
    if (model)
      inherit(form, model);
    settled[i] = model != NULL;
    cusass_exception none = {{{0, 0}, {0, 0}}, {0, 0}};
    if (variants.count) {
      if (!settled[i] || !explains_all(form, &variants, &none))
        fit_variants(form, &variants);
      bool keeps_order = settled[i] && picks_seen_rows(form, &variants);
      for (size_t k = 0; k < form->tables.count; k++) {
        if (!keeps_order)
          prefer_seen_rows(&form->tables.items[k], &variants);
        prefer_dropped_suffix(form, &form->tables.items[k],
                              &corpus->by_opcode[opcode_of(form->fixed.value)]);
      }
      form->evidence = EVIDENCE_COMPILED;
      settled[i] = true;
    }
    free(variants.items);
  }
  for (size_t i = 0; i < document->forms.count; i++) {
    if (!settled[i])
      copy_from_siblings(&document->forms.items[i], document);
  }
  free(settled);
}
