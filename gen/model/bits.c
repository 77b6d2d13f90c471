#include "bits.h"

cusass_word word_range(unsigned start, unsigned width) {
  cusass_word word = {0, 0};
  for (unsigned i = 0; i < width; i++)
    word = word_or(word, word_bit(start + i));
  return word;
}

uint64_t word_extract(cusass_word word, cusass_word mask) {
  uint64_t value = 0;
  unsigned done = 0;
  FOR_EACH_BIT(bit, mask)
    value |= (uint64_t)word_has(word, bit) << done++;
  return value;
}

cusass_word word_deposit(uint64_t value, cusass_word mask) {
  cusass_word word = {0, 0};
  FOR_EACH_BIT(bit, mask) {
    if (value & 1)
      word = word_or(word, word_bit(bit));
    value >>= 1;
  }
  return word;
}

bool pieces_append(cusass_piece *pieces, unsigned most, unsigned bit) {
  unsigned used = 0;
  while (used < most && pieces[used].width)
    used++;
  if (used && bit != 64 && pieces[used - 1].start + pieces[used - 1].width == (int)bit) {
    pieces[used - 1].width++;
    return true;
  }
  if (used < most)
    pieces[used] = (cusass_piece){(uint8_t)bit, 1};
  return used < most;
}

bool word_pieces(cusass_word mask, cusass_piece *pieces, unsigned most) {
  FOR_EACH_BIT(bit, mask) {
    if (!pieces_append(pieces, most, bit))
      return false;
  }
  return true;
}
