/* A line's shape is its text after the control prefix and the guard, without its label and without
 * the digits of its registers and hex numbers. Decimal numbers and names stay in the shape. */
#ifndef CUSASS_SHAPE_H
#define CUSASS_SHAPE_H

#include "cache.h"

enum { SHAPE_SIZE = 96, MOST_NUMBERS = 10 };

/* The states of an automaton that reads a byte at a time. Each is the place in a 64-bit row at
 * which its next state stands, so a step is one shift. A byte that leads to an odd state is kept.
 */
enum shape_state {
  IN_DIGITS = 0, /* of a register */
  IN_HEX = 6,
  IN_LABEL = 12,
  AT_END = 18,
  UNCACHED = 24,
  BETWEEN_WORDS = 31,
  IN_WORD = 37,
  AFTER_LETTER = 43, /* of a register */
  AFTER_ZERO = 49,
  AFTER_0X = 55
};

#define IS_IN(c, first, last) ((c) >= (first) && (c) <= (last))
#define IS_DIGIT(c) IS_IN(c, '0', '9')
#define IS_HEX(c) (IS_DIGIT(c) || IS_IN((c) | 0x20, 'a', 'f'))
#define IS_WORD(c) (IS_DIGIT(c) || IS_IN((c) | 0x20, 'a', 'z') || (c) == '_' || (c) == '$')
#define IS_END(c) ((c) == ';' || (c) == '\n' || (c) == 0)
#define BY_DEFAULT(c) (IS_END(c) ? AT_END : IS_WORD(c) || (c) == '.' ? IN_WORD : BETWEEN_WORDS)
#define AT_START(c)                                                                                \
  ((c) == 'R' || (c) == 'P' || (c) == 'B' ? AFTER_LETTER                                           \
   : (c) == 'U'                           ? BETWEEN_WORDS                                          \
   : (c) == '0'                           ? AFTER_ZERO                                             \
   : (c) == '('                           ? IN_LABEL                                               \
                                          : BY_DEFAULT(c))
/* A number is followed by no word, and a lone R or 0x is not cached. So two lines with one shape
 * have their numbers in the same places. */
#define AFTER_NUMBER(c) (IS_WORD(c) ? UNCACHED : BY_DEFAULT(c))
#define STEP(state, next) ((uint64_t)(next) << (state))
#define STEPS(c)                                                                                   \
  (STEP(IN_DIGITS, IS_DIGIT(c) ? IN_DIGITS : AFTER_NUMBER(c)) |                                    \
   STEP(IN_HEX, IS_HEX(c) ? IN_HEX : AFTER_NUMBER(c)) |                                            \
   STEP(IN_LABEL, (c) == ')'                ? BETWEEN_WORDS                                        \
                  : IS_END(c) || (c) <= ' ' ? UNCACHED                                             \
                                            : IN_LABEL) |                                          \
   STEP(AT_END, AT_END) | STEP(UNCACHED, UNCACHED) | STEP(BETWEEN_WORDS, AT_START(c)) |            \
   STEP(IN_WORD, BY_DEFAULT(c)) |                                                                  \
   STEP(AFTER_LETTER, IS_DIGIT(c)  ? IN_DIGITS                                                     \
                      : IS_WORD(c) ? IN_WORD                                                       \
                                   : UNCACHED) |                                                   \
   STEP(AFTER_ZERO, (c) == 'x' ? AFTER_0X : BY_DEFAULT(c)) |                                       \
   STEP(AFTER_0X, IS_HEX(c) ? IN_HEX : UNCACHED))

static const uint64_t shape_steps[256] = {CUSASS_TIMES_64(STEPS, 0), CUSASS_TIMES_64(STEPS, 64),
                                          CUSASS_TIMES_64(STEPS, 128), CUSASS_TIMES_64(STEPS, 192)};

#undef IS_IN
#undef IS_DIGIT
#undef IS_HEX
#undef IS_WORD
#undef IS_END
#undef BY_DEFAULT
#undef AT_START
#undef AFTER_NUMBER
#undef STEP
#undef STEPS

/* Only the low six bits of a state count. */
static inline uint64_t next_shape_state(uint64_t state, char c) {
  return shape_steps[(unsigned char)c] >> (state & 63);
}

enum number_kind {
  NUMBER_REGISTER,
  NUMBER_HEX,   /* in one run of bits */
  NUMBER_SPLIT, /* any other hex number, such as a target */
  NUMBER_LABEL
};

/* Where one number stands in a shape, and where it goes in the word. */
typedef struct shape_number {
  uint32_t most; /* without its sign */
  uint8_t place; /* in the shape */
  uint8_t kind;
  bool is_negative;
  uint8_t operand;
  uint8_t start, width, shift; /* as in its field */
} shape_number;

typedef struct shape_entry {
  cusass_word word; /* with every number 0, and no guard or control fields */
  const cusass_form *form;
  const cusass_alias *alias; /* one in the text that holds only for some numbers, or NULL */
  uint8_t number_count;
  int8_t label_operand;
  unsigned char shape[SHAPE_SIZE];
  shape_number numbers[MOST_NUMBERS];
} shape_entry;

_Static_assert(sizeof(shape_entry) <= CUSASS_CACHE_ENTRY_SIZE, "a shape fits in an entry");

/* Fills in all of the entry but its `shape`, from a line that was just assembled afresh and whose
 * shape starts at `mnemonic`. False if other numbers might need more than being put in their
 * places.
 */
CUSASS_INTERNAL bool cusass_learn_shape(const char *text, const char *mnemonic,
                                        const cusass_binding *binding, shape_entry *entry);

#endif
