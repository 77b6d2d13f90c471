/* What the formatter and the assembler share. */
#ifndef CUSASS_TEXT_H
#define CUSASS_TEXT_H

#include "cusass_form.h"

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

/* ---- Writing. Each function returns the end of its text, and may scribble a little past it. ---
 */

/* A finite double as nvdisasm prints it: like %.20g, and from 1e9 like %.20e. */
CUSASS_INTERNAL char *cusass_put_decimal(char *out, uint64_t bits);

typedef struct cusass_view {
  uint64_t address;
  const char *label;
  bool lossless;
} cusass_view;

/* The instruction from its guard to its last operand. */
CUSASS_INTERNAL char *cusass_put_body(char *out, const cusass_instruction *instruction,
                                      const cusass_view *view);
/* The `;`, with nvdisasm's spacing, and the NUL that the returned end points at. */
CUSASS_INTERNAL char *cusass_put_end(char *out, const cusass_instruction *instruction);
/* At least `least` hexadecimal digits, without 0x. */
CUSASS_INTERNAL char *cusass_put_digits(char *out, uint64_t value, unsigned least);

/* ---- Reading -------------------------------------------------------------------------------- */

/* How a number was written. Which kind of operand it is depends on the form. */
typedef enum cusass_notation {
  CUSASS_WRITTEN_HEX,
  CUSASS_WRITTEN_HUGE,    /* hex from 2^63 */
  CUSASS_WRITTEN_INTEGER, /* decimal: an integer or a float */
  CUSASS_WRITTEN_REAL,    /* decimal with a point or an exponent, or an infinity */
  CUSASS_WRITTEN_NAN,
  CUSASS_WRITTEN_BITS, /* 0F7fc00000 */
  CUSASS_WRITTEN_LABEL /* `(name) */
} cusass_notation;

/* One operand as written. Numbers have the kind CUSASS_INT or CUSASS_FLOAT. */
typedef struct cusass_token {
  cusass_operand operand;
  uint16_t offset;
  uint16_t style; /* CUSASS_STYLE_NO_COMMA, _SPACED and _SUFFIX_IN_BARS, as seen */
  uint8_t parts;  /* bit CUSASS_PART_x is set for each part of an address that was written */
  uint8_t notation;
  bool overflowed; /* a decimal that no double comes near */
} cusass_token;

enum { CUSASS_LINE_SIZE = CUSASS_TEXT_SIZE };

/* One line of text, taken apart but not yet matched with a form. */
typedef struct cusass_statement {
  cusass_instruction instruction; /* its guard, control and modifiers */
  bool has_control, is_raw;
  cusass_pattern bits; /* from braces, or the whole word of `.inst` */
  char mnemonic[24];
  size_t mnemonic_length;
  uint16_t guard_offset, mnemonic_offset, modifiers_offset, bits_offset;
  unsigned token_count;
  cusass_token tokens[CUSASS_MAX_OPERANDS];
  char strings[CUSASS_LINE_SIZE + 2 * CUSASS_MAX_OPERANDS]; /* the tokens' texts */
} cusass_statement;

/* On failure it sets `offset` to the place of the fault. */
CUSASS_INTERNAL cusass_status cusass_scan(const char *text, size_t length, cusass_statement *out,
                                          size_t *offset);

/* These read NUL-ended text and move `*at` past what they read, or to the fault. */
CUSASS_INTERNAL bool cusass_scan_control(const char **at, cusass_control *out);
/* Returns false, without moving, if no number starts here. */
CUSASS_INTERNAL bool cusass_scan_number(const char **at, cusass_token *out);

/* The search for a statement's form. */
typedef struct cusass_binding {
  cusass_statement *statement;
  const cusass_context *context;
  const cusass_instruction *original;              /* the context's origin, decoded, or NULL */
  const cusass_form *form;                         /* being tried */
  const cusass_token *tokens[CUSASS_MAX_OPERANDS]; /* by slot; NULL where one is left out */
  cusass_word word;
  unsigned rank; /* of the nearest miss so far, which the next two describe */
  cusass_status status;
  cusass_diagnostic diagnostic;
} cusass_binding;

/* Tries one form, and sets binding->word if it takes the statement. */
CUSASS_INTERNAL bool cusass_bind(cusass_binding *binding, const cusass_form *form);

static inline bool cusass_is_digit(char c) {
  return (unsigned)(c - '0') < 10;
}

static inline bool cusass_is_letter(char c) {
  return (unsigned)((c | 0x20) - 'a') < 26;
}

static inline bool cusass_is_word(char c) {
  return cusass_is_letter(c) || cusass_is_digit(c) || c == '_';
}

static inline char cusass_upper(char c) {
  return (char)((unsigned)(c - 'a') < 26 ? c - 0x20 : c);
}

/* A hexadecimal digit's value, or 16 and above. */
static inline unsigned cusass_hex_value(char c) {
  unsigned letter = (unsigned)((c | 0x20) - 'a');
  return cusass_is_digit(c) ? (unsigned)(c - '0') : letter < 6 ? letter + 10 : 16;
}

static inline const char *cusass_skip_blanks(const char *at) {
  while (*at == ' ' || (*at >= '\t' && *at <= '\r'))
    at++;
  return at;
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
