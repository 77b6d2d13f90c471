#include "finish.h"

#include "copy.h"
#include "gen/model/layout.h"

#include <stdio.h>
#include <string.h>

/* The two reuse bits that stand for the same operand in some forms. */
enum { SECOND_SOURCE_BIT = CUSASS_REUSE_BIT + 1, THIRD_SOURCE_BIT = CUSASS_REUSE_BIT + 2 };

/* If the form refuses the words in which `bit` would print, this returns the index of that illegal
 * pattern, and otherwise their count. */
static size_t find_refusal(const struct form *form, unsigned bit) {
  cusass_word printing = word_or(word_bit(bit), word_bit(CUSASS_YIELD_BIT));
  size_t i = 0;
  while (i < form->illegal.count && !(word_equal(form->illegal.items[i].mask, printing) &&
                                      word_equal(form->illegal.items[i].value, printing)))
    i++;
  return i;
}

static void add_variant(struct document *document, size_t index, unsigned operand) {
  const struct form *form = &document->forms.items[index];
  unsigned usual = form->slots[operand].flag_bits[REUSE_FLAG];
  unsigned other = usual == SECOND_SOURCE_BIT ? THIRD_SOURCE_BIT : SECOND_SOURCE_BIT;
  size_t refusal = find_refusal(form, other);
  if (refusal == form->illegal.count || !word_has(form->unprinted.mask, other))
    return;
  struct form variant = copy_form(form, NULL);
  variant.slots[operand].flag_bits[REUSE_FLAG] = (uint8_t)other;
  variant.unprinted.mask =
      word_xor(form->unprinted.mask, word_or(word_bit(usual), word_bit(other)));
  variant.illegal.items[refusal] = (cusass_pattern){word_bit(other), {0, 0}};
  PUSH(variant.illegal, (cusass_pattern){word_bit(CUSASS_YIELD_BIT), {0, 0}});
  /* The assembler tries forms with better evidence first, so this one must not have better. */
  variant.evidence = form->evidence == EVIDENCE_NONE ? EVIDENCE_NONE : EVIDENCE_SIBLING;
  size_t length = strlen(variant.name);
  snprintf(variant.name + length, sizeof variant.name - length, "_reuse%u", other);
  PUSH(document->forms, variant);
}

void add_reuse_variants(struct document *document) {
  for (size_t i = 0, count = document->forms.count; i < count; i++) {
    for (unsigned operand = 0; operand < document->forms.items[i].slot_count; operand++) {
      unsigned bit = document->forms.items[i].slots[operand].flag_bits[REUSE_FLAG];
      if (bit == SECOND_SOURCE_BIT || bit == THIRD_SOURCE_BIT)
        add_variant(document, i, operand);
    }
  }
}
