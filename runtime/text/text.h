/* What the formatter and the assembler share. */
#ifndef CUSASS_TEXT_H
#define CUSASS_TEXT_H

#include "cusass_codec.h"

#include <string.h>

#define CUSASS_SIGN_BIT ((uint64_t)1 << 63)
#define CUSASS_INFINITY_BITS ((uint64_t)0x7ff << 52)
#define CUSASS_QUIET_BIT ((uint64_t)1 << 51)

static inline bool cusass_is_nan(uint64_t bits) {
  return (bits & ~CUSASS_SIGN_BIT) > CUSASS_INFINITY_BITS;
}

static inline bool cusass_has_part(const cusass_slot *slot, unsigned part) {
  return slot->parts[part].traits & CUSASS_FIELD_PRESENT;
}

/* Whether the word's text may assemble to another word. */
static inline bool cusass_is_ambiguous(const cusass_form *form, cusass_word word) {
  for (unsigned i = 0; i < form->ambiguous_count; i++) {
    if (cusass_matches(&form->ambiguous[i], word))
      return true;
  }
  return false;
}

/* How many bits lie above the highest that is set, of which there is one. */
static inline unsigned cusass_zeros_above(uint32_t bits) {
#ifdef __GNUC__
  return (unsigned)__builtin_clz(bits);
#else
  unsigned count = 0;
  while (!(bits << count >> 31))
    count++;
  return count;
#endif
}

/* What stands before an operand's number or first bracket, by kind. */
typedef struct cusass_spelling {
  char text[7];
  uint8_t length;
} cusass_spelling;

enum { CUSASS_KINDS = CUSASS_DESC_MEMORY + 1 };

static inline const cusass_spelling *cusass_spell(unsigned kind) {
  static const cusass_spelling spellings[CUSASS_KINDS] = {[CUSASS_R] = {"R", 1},
                                                          [CUSASS_UR] = {"UR", 2},
                                                          [CUSASS_P] = {"P", 1},
                                                          [CUSASS_UP] = {"UP", 2},
                                                          [CUSASS_B] = {"B", 1},
                                                          [CUSASS_ATTRIBUTE] = {"a", 1},
                                                          [CUSASS_TMEM] = {"tmem", 4},
                                                          [CUSASS_DESC] = {"desc", 4},
                                                          [CUSASS_GDESC] = {"gdesc", 5},
                                                          [CUSASS_IDESC] = {"idesc", 5},
                                                          [CUSASS_CONSTANT] = {"c", 1},
                                                          [CUSASS_BINDLESS] = {"cx", 2},
                                                          [CUSASS_DESC_MEMORY] = {"desc", 4}};
  return &spellings[kind];
}

/* ---- Writing. As in put.h, each function returns the end of its text. ------------------------ */

/* A finite double as nvdisasm prints it: like %.20g, and from 1e9 like %.20e. */
CUSASS_INTERNAL char *cusass_put_decimal(char *out, uint64_t bits);

/* Where the formatter wrote the number of one part of an operand. RZ and PT are no numbers. */
typedef struct cusass_mark {
  const char *start, *end;
  uint8_t operand, part;
  bool is_signed;
} cusass_mark;

typedef struct cusass_marks {
  unsigned count;
  cusass_mark list[CUSASS_MAX_OPERANDS * CUSASS_PARTS];
} cusass_marks;

typedef struct cusass_view {
  uint64_t address;
  const char *label;
  bool lossless;
  cusass_marks *marks; /* to fill in, or NULL */
  unsigned operand;    /* being written */
} cusass_view;

/* The instruction from its guard to its last operand. */
CUSASS_INTERNAL char *cusass_put_body(char *out, const cusass_instruction *instruction,
                                      cusass_view *view);
/* Whether the lossless text must be assembled again to see which bits it misses. That is so for
 * almost no compiled code. */
CUSASS_INTERNAL bool cusass_may_lose_bits(const cusass_instruction *instruction);

enum { CUSASS_CONTROL_LENGTH = 21 };

#define CUSASS_CONTROL_MIDDLE UINT64_C(0x003a00573a00523a) /* :R.:W.:. */

/* The eight bytes of `[B0-2---`. */
static inline uint64_t cusass_spell_waits(uint64_t wait_mask) {
#define WAIT(mask, i) (uint64_t)((mask) >> (i)&1 ? '0' + (i) : '-') << (16 + 8 * (i))
#define WAITS(mask)                                                                                \
  (0x425bU | WAIT(mask, 0) | WAIT(mask, 1) | WAIT(mask, 2) | WAIT(mask, 3) | WAIT(mask, 4) |       \
   WAIT(mask, 5))
  static const uint64_t waits[] = {CUSASS_TIMES_64(WAITS, 0)};
#undef WAIT
#undef WAITS
  return waits[wait_mask % 64];
}

/* ---- Reading -------------------------------------------------------------------------------- */

/* How a number was written. Which kind of operand it is depends on the form. */
typedef enum cusass_notation {
  CUSASS_WRITTEN_HEX,
  CUSASS_WRITTEN_HUGE,    /* hex from 2^63 */
  CUSASS_WRITTEN_INTEGER, /* decimal or octal: an integer or a float */
  CUSASS_WRITTEN_REAL,    /* decimal with a point or an exponent, or an infinity */
  CUSASS_WRITTEN_NAN,
  CUSASS_WRITTEN_SINGLE, /* 0F7fc00000; `value` holds the digits, and `digits` counts them */
  CUSASS_WRITTEN_DOUBLE, /* 0D7ff8000000000000, likewise */
  CUSASS_WRITTEN_LABEL   /* `(name) */
} cusass_notation;

/* One operand as written. Numbers have the kind CUSASS_INT or CUSASS_FLOAT. */
typedef struct cusass_token {
  cusass_operand operand;
  uint16_t offset;
  uint16_t
      style; /* CUSASS_STYLE_NO_COMMA, _SPACED, _SUFFIX_IN_BARS and _HIDES_DESCRIPTOR, as seen */
  uint8_t parts; /* bit CUSASS_PART_x is set for each part of an address that was written */
  uint8_t notation, digits;
  uint8_t error; /* a cusass_error, for a number that is too large or has digits that it may not */
} cusass_token;

enum { CUSASS_LINE_SIZE = CUSASS_TEXT_SIZE, CUSASS_SLACK = 32 };

/* One line of text, taken apart but not yet matched with a form. */
typedef struct cusass_line {
  cusass_instruction instruction; /* its guard, control and modifiers */
  bool has_control, is_raw;
  cusass_pattern bits; /* from braces, or the whole word of `.inst` */
  char mnemonic[CUSASS_MNEMONIC_SIZE];
  uint16_t guard_offset, mnemonic_offset, modifiers_offset, bits_offset;
  unsigned token_count;
  uint64_t key; /* for the filters */
  cusass_token tokens[CUSASS_MAX_OPERANDS];
  char strings[CUSASS_LINE_SIZE + 2 * CUSASS_MAX_OPERANDS]; /* the tokens' texts */
} cusass_line;

/* On failure it sets `offset` to the place of the fault. */
CUSASS_INTERNAL cusass_status cusass_scan(const char *text, size_t length, bool is_format_1,
                                          cusass_line *out, size_t *offset);

/* Copies the text, with the documents' names in place of a set's `synonyms`. Returns the new
 * length, or 0 if the text has no synonym or does not fit. */
CUSASS_INTERNAL size_t cusass_replace_synonyms(const char *const *synonyms, const char *text,
                                               size_t length, char out[CUSASS_LINE_SIZE]);

/* Reads a prefix that is spelled just as cusass_format_lossless has it. It gives the stall, which
 * may be too large, apart from the other fields, which it gives as they stand in a word's high
 * half. */
static inline bool cusass_read_exact_control(const char *text, unsigned *stall, uint64_t *hi) {
  /* A field's bits, and 8 to show that the character is allowed. */
  static const uint8_t barriers[256] = {
      ['0'] = 8, ['1'] = 9, ['2'] = 10, ['3'] = 11, ['4'] = 12, ['5'] = 13, ['6'] = 14, ['-'] = 15};
  static const uint8_t yields[256] = {['Y'] = 8, ['-'] = 9};
  const unsigned char *bytes = (const unsigned char *)text;
  /* Digits have bit 4, and `-` has not. */
  uint64_t waits = (cusass_load_half(bytes) >> 20 & 0x010101010101U) * 0x0102040810204080U >> 56;
  unsigned read = barriers[bytes[10]], write = barriers[bytes[13]], yield = yields[bytes[15]];
  unsigned tens = bytes[18] - (unsigned)'0', ones = bytes[19] - (unsigned)'0';
  *stall = 10 * tens + ones;
  *hi = (waits << (CUSASS_WAIT_BIT - CUSASS_YIELD_BIT) |
         (read & 7) << (CUSASS_READ_BARRIER_BIT - CUSASS_YIELD_BIT) |
         (write & 7) << (CUSASS_WRITE_BARRIER_BIT - CUSASS_YIELD_BIT) | (yield & 1))
        << (CUSASS_YIELD_BIT - 64);
  return cusass_load_half(bytes) == cusass_spell_waits(waits) &&
         (cusass_load_half(bytes + 8) & 0x00ff00ffff00ffffU) == CUSASS_CONTROL_MIDDLE &&
         (cusass_load_half(bytes + 16) & 0xff0000ffffU) == 0x5d0000533aU /* :S..] */ &&
         read & write & yield & 8 && tens < 10 && ones < 10;
}

/* These read NUL-ended text, with CUSASS_SLACK readable bytes after the NUL, and move `*at` past
 * what they read, or to the fault. */
CUSASS_INTERNAL bool cusass_scan_control(const char **at, cusass_control *out);
/* Returns false, without moving, if no number starts here. */
CUSASS_INTERNAL bool cusass_scan_number(const char **at, bool is_format_1, cusass_token *out);

/* The search for a line's form. */
typedef struct cusass_binding {
  cusass_line *line;
  const cusass_context *context;
  const cusass_instruction *original;              /* the context's origin, decoded, or NULL */
  const cusass_form *form;                         /* being tried */
  const cusass_token *tokens[CUSASS_MAX_OPERANDS]; /* by slot; NULL where one is left out */
  cusass_word word;
  bool has_control; /* from the prefix or the origin */
  int label_operand;
  /* With other numbers, an attempt that has failed might succeed. */
  bool depends_on_numbers;
  /* Which suffix to try for an RZ that nvdisasm prints without its own: the likeliest at 0, and
   * then each choice in turn. */
  unsigned suffix_turn;
  bool has_next_suffix;
  bool refused;  /* a form would take the line but for what nvdisasm hides, so no other may */
  unsigned rank; /* of the nearest miss so far, which the next two describe */
  cusass_status status;
  cusass_diagnostic diagnostic;
} cusass_binding;

/* Assembles the text without a cache, and leaves in `binding` and `line` how it did. */
CUSASS_INTERNAL cusass_status cusass_assemble_afresh(const cusass_set *set, const char *text,
                                                     size_t length, const cusass_context *context,
                                                     cusass_line *line, cusass_binding *binding);

/* Tries one form, and sets binding->word if it takes the line. */
CUSASS_INTERNAL bool cusass_bind(cusass_binding *binding, const cusass_form *form);

/* A character's class: a hexadecimal digit in lower case, `w` for the rest of a word's characters,
 * a space for a blank, and `#` or NUL for any other. */
static inline char cusass_class_of(char c) {
  static const char classes[256] =
      "#########     ################## ###############0123456789######"
      "#abcdefwwwwwwwwwwwwwwwwwwww####w#abcdefwwwwwwwwwwwwwwwwwwww#####";
  return classes[(unsigned char)c];
}

/* A hexadecimal digit's value, or 16 and above. */
static inline unsigned cusass_hex_value(char c) {
  unsigned digit = (unsigned char)cusass_class_of(c);
  return digit - '0' - (digit >> 6) * ('a' - 10 - '0');
}

static inline bool cusass_is_digit(char c) {
  return (unsigned)(c - '0') < 10;
}

static inline bool cusass_is_letter(char c) {
  return (unsigned)((c | 0x20) - 'a') < 26;
}

static inline bool cusass_is_word(char c) {
  return cusass_class_of(c) >= '0';
}

static inline char cusass_upper(char c) {
  return (char)((unsigned)(c - 'a') < 26 ? c - 0x20 : c);
}

static inline const char *cusass_skip_blanks(const char *at) {
  while (cusass_class_of(*at) == ' ')
    at++;
  return at;
}

/* The top bit of each byte from `low` to `high`. All bytes are below 0x80. */
static inline uint64_t cusass_bytes_within(uint64_t bytes, unsigned low, unsigned high) {
  const uint64_t ones = 0x0101010101010101;
  return (bytes + (0x80 - low) * ones) & ~(bytes + (0x7f - high) * ones) & 0x80 * ones;
}

/* How many bytes, from the lowest, come before the first whose top bit is set in `marks`. */
static inline unsigned cusass_bytes_before(uint64_t marks) {
#ifdef __GNUC__
  return marks ? (unsigned)__builtin_ctzll(marks) / 8 : 8;
#else
  uint64_t below = ((marks & (0 - marks)) - 1) >> 7 & 0x0101010101010101;
  return (unsigned)(below * 0x0101010101010101 >> 56);
#endif
}

/* Whether `at` starts with `word`, in any case, and the word ends there. */
static inline bool cusass_starts_word(const char *at, const char *word) {
  for (; *word; at++, word++) {
    if (cusass_upper(*at) != cusass_upper(*word))
      return false;
  }
  return !cusass_is_word(*at);
}

#endif
