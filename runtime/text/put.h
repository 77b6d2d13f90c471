/* The small pieces of an instruction's text. Each function returns the end of its text, and may
 * write a few bytes past it: pieces are copied whole and the cursor moves by their true length,
 * because a branch on each would be mispredicted. */
#ifndef CUSASS_PUT_H
#define CUSASS_PUT_H

#include "runtime/hex.h"
#include "text.h"

typedef struct cusass_short_text {
  char text[3];
  uint8_t length;
} cusass_short_text;

static inline char *cusass_put_short(char *out, const cusass_short_text *text) {
  memcpy(out, text, sizeof *text);
  return out + text->length;
}

static inline char *cusass_put_if(char *out, bool wanted, char c) {
  *out = c;
  return out + wanted;
}

/* At most `most` bytes. The text may be NULL. */
static inline char *cusass_put_string(char *out, const char *text, size_t most) {
  for (size_t i = 0; text && i < most && text[i]; i++)
    *out++ = text[i];
  return out;
}

/* A register's number, which is below 256. */
static inline char *cusass_put_numeral(char *out, unsigned number) {
#define NUMERAL(n)                                                                                 \
  {                                                                                                \
    {(char)('0' + ((n) > 99  ? (n) / 100                                                           \
                   : (n) > 9 ? (n) / 10                                                            \
                             : (n))),                                                              \
     (char)('0' + ((n) > 99 ? (n) / 10 : (n)) % 10), (char)('0' + (n) % 10)},                      \
        1 + ((n) > 9) + ((n) > 99)                                                                 \
  }
  static const cusass_short_text numerals[] = {
      CUSASS_TIMES_64(NUMERAL, 0), CUSASS_TIMES_64(NUMERAL, 64), CUSASS_TIMES_64(NUMERAL, 128),
      CUSASS_TIMES_64(NUMERAL, 192)};
#undef NUMERAL
  return cusass_put_short(out, &numerals[number]);
}

static inline char *cusass_put_eight_digits(char *out, uint32_t value, unsigned least) {
  unsigned count = 8 - cusass_zeros_above(value | 1) / 4;
  count = count < least ? least : count;
  cusass_store_hex32(out, value << (32 - 4 * count));
  return out + count;
}

/* At least `least` hexadecimal digits, without 0x. */
static inline char *cusass_put_digits(char *out, uint64_t value, unsigned least) {
  if (CUSASS_SELDOM(value >> 32 || least > 8)) {
    out = cusass_put_eight_digits(out, (uint32_t)(value >> 32), least > 8 ? least - 8 : 1);
    least = 8;
  }
  return cusass_put_eight_digits(out, (uint32_t)value, least);
}

static inline char *cusass_put_hex(char *out, uint64_t value, bool is_signed) {
  bool negative = is_signed & (bool)(value >> 63);
  out = cusass_put_if(out, negative, '-');
  out[0] = '0', out[1] = 'x';
  return cusass_put_digits(out + 2, negative ? 0 - value : value, 1);
}

/* The label, or else the address. */
static inline char *cusass_put_target(char *out, uint64_t address, const char *label) {
  if (!label)
    return cusass_put_hex(out, address, true);
  out = cusass_put_string(cusass_put_string(out, "`(", 2), label, CUSASS_MAX_LABEL);
  return cusass_put_if(out, true, ')');
}

/* `@!P0 `, from a guard's kind and its four bits; or nothing. */
static inline char *cusass_put_guard(char *out, unsigned kind, uint64_t bits) {
#define GUARD(text)                                                                                \
  { "" text, sizeof(text) - 1 }
#define GUARDS(start, last)                                                                        \
  GUARD(start "0 "), GUARD(start "1 "), GUARD(start "2 "), GUARD(start "3 "), GUARD(start "4 "),   \
      GUARD(start "5 "), GUARD(start "6 "), GUARD(last)
  static const cusass_spelling guards[][16] = {
      [CUSASS_P] = {GUARDS("@P", ""), GUARDS("@!P", "@!PT ")},
      [CUSASS_UP] = {GUARDS("@UP", ""), GUARDS("@!UP", "@!UPT ")}};
#undef GUARD
#undef GUARDS
  const cusass_spelling *guard = &guards[kind == CUSASS_UP ? kind
                                         : kind            ? CUSASS_P
                                                           : CUSASS_NONE][bits];
  memcpy(out, guard, sizeof *guard);
  return out + guard->length;
}

/* `[B------:R-:W0:-:S02] `, from a word's high half. */
static inline char *cusass_put_control(char *out, uint64_t hi) {
  const uint64_t barriers = 0x2d36353433323130; /* 0123456- */
  unsigned char *bytes = (unsigned char *)out;
  uint64_t stall = hi >> (CUSASS_STALL_BIT - 64) & 15;
  uint64_t read = barriers >> (hi >> (CUSASS_READ_BARRIER_BIT - 64) & 7) * 8 & 0xff;
  uint64_t write = barriers >> (hi >> (CUSASS_WRITE_BARRIER_BIT - 64) & 7) * 8 & 0xff;
  uint64_t yield = (unsigned char)"Y-"[hi >> (CUSASS_YIELD_BIT - 64) & 1];
  uint64_t tens = stall > 9;
  cusass_store_half(bytes, cusass_spell_waits(hi >> (CUSASS_WAIT_BIT - 64) & 63));
  cusass_store_half(bytes + 8, CUSASS_CONTROL_MIDDLE | read << 16 | write << 40 | yield << 56);
  cusass_store_half(bytes + 16, 0x205d3030533aU + (tens << 16) + ((stall - 10 * tens) << 24));
  return out + CUSASS_CONTROL_LENGTH + 1;
}

/* The words before whose `;` nvdisasm puts no space: those in which no control field, and none of
 * the set's spacing bits, is in effect. */
static inline cusass_pattern cusass_unspaced_words(const cusass_set *set, const cusass_form *form) {
  uint64_t barriers = (form->traits & CUSASS_FORM_SHOWS_WRITE_BARRIER ? 007U : 0) |
                      (form->traits & CUSASS_FORM_SHOWS_READ_BARRIER ? 070U : 0);
  barriers <<= CUSASS_WRITE_BARRIER_BIT - 64;
  uint64_t others = (uint64_t)15 << (CUSASS_STALL_BIT - 64) | (uint64_t)63
                                                                  << (CUSASS_WAIT_BIT - 64);
  return (cusass_pattern){{set->spacing.lo, set->spacing.hi | barriers | others}, {0, barriers}};
}

/* The `;`, and the NUL that the returned end points at. */
static inline char *cusass_put_end(char *out, const cusass_pattern *unspaced, cusass_word word) {
  out = cusass_put_if(cusass_put_if(out, !cusass_matches(unspaced, word), ' '), true, ';');
  *out = '\0';
  return out;
}

/* The instruction's origin with its control fields, for the functions here that take a word. */
static inline cusass_word cusass_controlled_origin(const cusass_instruction *instruction) {
  uint64_t control = cusass_control_bits(cusass_control_bytes(&instruction->control));
  return (cusass_word){instruction->origin.lo,
                       (instruction->origin.hi & ~CUSASS_CONTROL_MASK) | control};
}

#endif
