#include "finish.h"

#include "layout.h"

#include <stdio.h>
#include <string.h>

/* The operand in which `shown` is `hidden` with a descriptor, or -1. One fixed bit may differ. */
static int descriptor_operand(const struct form *hidden, const struct form *shown) {
  cusass_word both = word_and(hidden->fixed.mask, shown->fixed.mask);
  cusass_word differing = word_and(word_xor(hidden->fixed.value, shown->fixed.value), both);
  if (word_count(differing) != 1 || word_meets(differing, opcode_bits) ||
      hidden->slot_count != shown->slot_count)
    return -1;
  int found = -1;
  for (unsigned i = 0; i < hidden->slot_count; i++) {
    const cusass_slot *a = &hidden->slots[i];
    const cusass_slot *b = &shown->slots[i];
    cusass_word descriptor = field_bits(&b->parts[CUSASS_PART_OUTER]);
    if (a->kind == CUSASS_MEMORY && b->kind == CUSASS_DESC_MEMORY &&
        !word_any(word_without(descriptor, hidden->unprinted.mask)) &&
        word_equal(word_or(slot_bits(a), descriptor), slot_bits(b)))
      found = (int)i;
    else if (a->kind != b->kind)
      return -1;
  }
  return found;
}

void reveal_descriptors(struct document *document) {
  for (size_t i = 0; i < document->forms.count; i++) {
    struct form *hidden = &document->forms.items[i];
    for (size_t k = 0; k < document->forms.count; k++) {
      struct form *shown = &document->forms.items[k];
      int index = descriptor_operand(hidden, shown);
      if (index < 0)
        continue;
      cusass_slot *slot = &hidden->slots[index];
      slot->kind = CUSASS_DESC_MEMORY;
      slot->style |= CUSASS_STYLE_HIDES_DESCRIPTOR;
      slot->parts[CUSASS_PART_OUTER] = shown->slots[index].parts[CUSASS_PART_OUTER];
      hidden->unprinted.mask = word_without(hidden->unprinted.mask, slot_bits(slot));
      snprintf(shown->name, sizeof shown->name, "_shown");
    }
  }
}
