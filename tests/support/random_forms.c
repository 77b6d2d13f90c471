#include "random_forms.h"

#include "gen/model/bits.h"
#include "tools/probe/random.h"

enum { TRIES = 20000 };

cusass_word random_filling(const cusass_form *form, uint64_t *random) {
  cusass_word word = random_word(random);
  for (unsigned i = 0; i < form->slot_count; i++) {
    for (unsigned part = 0; part < CUSASS_PARTS; part++) {
      const cusass_piece *pieces = form->slots[i]->parts[part].pieces;
      const uint64_t specials[] = {0, UINT64_MAX, UINT64_MAX,
                                   (uint64_t)1 << random_below(random, 32)};
      size_t choice = random_below(random, 16);
      if (choice < 4)
        word = word_merge(word, cusass_scatter(pieces, CUSASS_FIELD_PIECES, UINT64_MAX),
                          cusass_scatter(pieces, CUSASS_FIELD_PIECES, specials[choice]));
    }
  }
  if (random_below(random, 2))
    word = word_merge(word, form->unprinted.mask, cusass_usual_bits(form, word));
  if (random_below(random, 2))
    word = word_without(word, word_range(CUSASS_REUSE_BIT, 4));
  return word_merge(word, form->fixed.mask, form->fixed.value);
}

static cusass_word with_random_rows(const cusass_form *form, cusass_word word, uint64_t *random) {
  for (unsigned i = 0; i < form->table_count; i++) {
    const cusass_table *table = &form->tables[i];
    uint16_t value = table->rows[random_below(random, table->row_count)].value;
    word = word_merge(word, cusass_scatter(table->pieces, CUSASS_TABLE_PIECES, UINT64_MAX),
                      cusass_scatter(table->pieces, CUSASS_TABLE_PIECES, value));
  }
  return word;
}

bool random_member(const cusass_set *set, const cusass_form *form, uint64_t *random,
                   cusass_word *out) {
  for (unsigned i = 0; i < TRIES; i++) {
    cusass_instruction instruction;
    *out = with_random_rows(form, random_filling(form, random), random);
    if (cusass_decode(set, *out, &instruction) == CUSASS_OK && instruction.form == form)
      return true;
  }
  return false;
}
