#include "finish.h"

#include "copy.h"
#include "gen/model/layout.h"

#include <stdio.h>
#include <stdlib.h>

static cusass_word all_slot_bits(const struct form *form) {
  cusass_word bits = {0, 0};
  for (unsigned i = 0; i < form->slot_count; i++)
    bits = word_or(bits, slot_bits(&form->slots[i]));
  return bits;
}

/* If `shown` is `plain` with a descriptor on one address, this returns that operand's index, and
 * otherwise -1. */
static int descriptor_operand(const struct form *plain, const struct form *shown) {
  if (plain->slot_count != shown->slot_count ||
      opcode_of(plain->fixed.value) != opcode_of(shown->fixed.value))
    return -1;
  int found = -1;
  for (unsigned i = 0; i < plain->slot_count; i++) {
    const cusass_slot *a = &plain->slots[i];
    const cusass_slot *b = &shown->slots[i];
    cusass_word descriptor = field_bits(&b->parts[CUSASS_PART_OUTER]);
    if (a->kind == CUSASS_MEMORY && b->kind == CUSASS_DESC_MEMORY &&
        word_equal(word_or(slot_bits(a), descriptor), slot_bits(b)) &&
        !word_meets(slot_bits(a), descriptor) &&
        !word_any(word_without(descriptor, word_or(plain->unprinted.mask, all_slot_bits(plain)))))
      found = (int)i;
    else if (a->kind != b->kind || !word_equal(slot_bits(a), slot_bits(b)))
      return -1;
  }
  return found;
}

static cusass_word conflicting_bits(const struct form *a, const struct form *b) {
  return word_and(word_xor(a->fixed.value, b->fixed.value), word_and(a->fixed.mask, b->fixed.mask));
}

/* Whether the descriptor shares its bits with another operand, as a following register does. */
static bool is_tied(const struct form *plain, const cusass_slot *shown) {
  return word_meets(field_bits(&shown->parts[CUSASS_PART_OUTER]), all_slot_bits(plain));
}

static void add_descriptor(struct form *hidden, struct form *shown, int index) {
  cusass_slot *slot = &hidden->slots[index];
  slot->kind = CUSASS_DESC_MEMORY;
  slot->style |= CUSASS_STYLE_HIDES_DESCRIPTOR;
  slot->parts[CUSASS_PART_OUTER] = shown->slots[index].parts[CUSASS_PART_OUTER];
  hidden->unprinted.mask = word_without(hidden->unprinted.mask, slot_bits(slot));
}

/* A descriptor that follows another register has no bits of its own, so a word that hides it
 * prints like a word that has none. The survey finds both as one form, with a table that prints
 * nothing and covers two bits: one gives a descriptor, the other shows it. This splits that form
 * in two. */
static void split_plain(struct document *document, size_t plain_index, size_t shown_index,
                        int operand, cusass_word showing) {
  struct form plain = document->forms.items[plain_index];
  struct form *shown = &document->forms.items[shown_index];
  cusass_word loose = word_without(shown->fixed.mask, plain.fixed.mask);
  for (size_t i = 0; i < plain.tables.count && word_count(loose) == 2 && word_meets(loose, showing);
       i++) {
    const struct table *table = &plain.tables.items[i];
    if (!word_equal(table->bits, loose) || table->rows.count != 3 || plain.aliases.count ||
        table->rows.items[0].length + table->rows.items[1].length + table->rows.items[2].length)
      continue;
    cusass_word giving = word_without(loose, showing);
    struct form without = copy_form(&plain, table);
    without.fixed =
        (cusass_pattern){word_or(plain.fixed.mask, giving),
                         word_or(plain.fixed.value, word_without(giving, shown->fixed.value))};
    without.unprinted.mask = word_or(plain.unprinted.mask, showing);
    struct form hidden = copy_form(&plain, table);
    hidden.fixed = (cusass_pattern){shown->fixed.mask, word_xor(shown->fixed.value, showing)};
    for (size_t k = 0; k < shown->illegal.count; k++)
      PUSH(hidden.illegal, shown->illegal.items[k]);
    add_descriptor(&hidden, shown, operand);
    form_free(&plain);
    document->forms.items[plain_index] = without;
    PUSH(document->forms, hidden);
    return;
  }
}

void reveal_descriptors(struct document *document) {
  size_t count = document->forms.count;
  cusass_word showing = {0, 0};
  /* Each pair of forms is visited twice, because split_plain needs the `showing` bit that
   * another pair reveals. */
  for (size_t pair = 0; pair < 2 * count * count; pair++) {
    struct form *plain = &document->forms.items[pair / count % count];
    struct form *shown = &document->forms.items[pair % count];
    int operand = descriptor_operand(plain, shown);
    cusass_word conflict = conflicting_bits(plain, shown);
    if (operand >= 0 && word_count(conflict) == 1 && !is_tied(plain, &shown->slots[operand])) {
      add_descriptor(plain, shown, operand);
      showing = conflict;
    } else if (operand >= 0 && !word_any(conflict)) {
      split_plain(document, pair / count % count, pair % count, operand, showing);
    }
  }
}
