/* The yardstick: sm_90a instructions as hand-written shifts, with range checks. */
#include "emit.h"

bool mixed_by_hand(const unsigned *in, size_t count, cusass_word *out) {
  for (size_t i = 0; i < count; i++) {
    uint64_t a = in[i], b = in[i + 1], c = in[i + 2];
    uint64_t control = (0x7f0 | (1 + a % 4)) << 41;
    if ((a | b | c) > 255)
      return false;
    *out++ = (cusass_word){0x7223 | a << 16 | b << 24 | c << 32, control | a};
    *out++ = (cusass_word){0x7810 | a << 16 | b << 24 | 4 * c << 32, control | 0x7ffe0ff};
    *out++ = (cusass_word){0x720c | b << 24 | c << 32, control | 0x3f04270 | a % 4 << 17};
    *out++ = (cusass_word){0x7984 | a << 16 | b << 24 | 8 * c << 40, control | 0xa00};
  }
  return true;
}

#define FOUR_OF(function, word_of)                                                                 \
  bool function(const unsigned *in, size_t count, cusass_word *out) {                              \
    for (size_t i = 0; i < count; i++) {                                                           \
      uint64_t a = in[i], b = in[i + 1], c = in[i + 2];                                            \
      if ((a | b | c) > 255)                                                                       \
        return false;                                                                              \
      *out++ = word_of(a, b, c);                                                                   \
      *out++ = word_of(b, c, a);                                                                   \
      *out++ = word_of(c, a, b);                                                                   \
      *out++ = word_of(a, c, b);                                                                   \
    }                                                                                              \
    return true;                                                                                   \
  }

static inline cusass_word load(uint64_t a, uint64_t b, uint64_t c) {
  return (cusass_word){0x400007981 | a << 16 | b << 24 | 16 * c << 40,
                       (0x710 | a % 4 << 5 | (1 + a % 4)) << 41 | 0xc1e1d00};
}

static inline cusass_word product(uint64_t a, uint64_t b, uint64_t c) {
  return (cusass_word){0x723c | a << 16 | b << 24 | c << 32,
                       (0x7f0 | (1 + a % 4)) << 41 | 0x1800 | a};
}

static inline cusass_word branch(uint64_t a, uint64_t b, uint64_t c) {
  uint64_t distance = (0 - 16 * b) >> 2;
  (void)c;
  return (cusass_word){0x947 | a % 8 << 12 | (distance & 255) << 16 | distance >> 8 << 34,
                       (0x7f0 | (1 + a % 4)) << 41 | 0x3800000 | (distance >> 38 & 0x3ffff)};
}

FOUR_OF(loads_by_hand, load)
FOUR_OF(products_by_hand, product)
FOUR_OF(branches_by_hand, branch)
