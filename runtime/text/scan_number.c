/* Reads integers and floats. */
#include "text.h"

#include <stdlib.h>

enum { MOST_DIGITS = 800, MOST_POWER = 99999 };

static void set_number(cusass_token *token, cusass_kind kind, cusass_notation notation,
                       uint64_t bits) {
  token->operand.kind = (uint8_t)kind;
  token->notation = (uint8_t)notation;
  memcpy(&token->operand.value, &bits, sizeof bits);
}

/* `at` is after the 0x, 0F or 0D, whose letter is `marker`. */
static const char *scan_hex(const char *at, bool negative, int marker, cusass_token *token) {
  const char *start = at;
  uint64_t value = 0;
  uint64_t lost = 0;
  for (unsigned digit; (digit = cusass_hex_value(*at)) < 16; at++) {
    lost |= value >> 60;
    value = value << 4 | digit;
  }
  if (at == start || (marker != 'X' && negative))
    return NULL;
  token->error = lost || (negative && value > CUSASS_SIGN_BIT) ? CUSASS_OUT_OF_RANGE : CUSASS_OK;
  token->digits = (uint8_t)(at - start < UINT8_MAX ? at - start : UINT8_MAX);
  if (marker != 'X')
    set_number(token, CUSASS_FLOAT, marker == 'F' ? CUSASS_WRITTEN_SINGLE : CUSASS_WRITTEN_DOUBLE,
               value);
  else
    set_number(token, CUSASS_INT,
               value >> 63 && !negative ? CUSASS_WRITTEN_HUGE : CUSASS_WRITTEN_HEX,
               negative ? 0 - value : value);
  return at;
}

static const char *scan_power(const char *at, long *power) {
  const char *digits = at + 1;
  if (cusass_upper(*at) != 'E')
    return at;
  bool negative = *digits == '-';
  digits += negative || *digits == '+';
  if (!cusass_is_digit(*digits))
    return at;
  long size = 0;
  for (; cusass_is_digit(*digits); digits++)
    size = size < MOST_POWER ? size * 10 + (*digits - '0') : size;
  *power += negative ? -size : size;
  return digits;
}

/* strtod sees digits and a power of ten but no decimal point, so the locale cannot matter. */
static const char *scan_real(const char *at, bool negative, cusass_token *token) {
  char plain[MOST_DIGITS + 16];
  size_t length = 0;
  long power = 0;
  bool nonzero = false;
  for (bool pointed = false;; at++) {
    if (*at == '.' && !pointed && !cusass_is_letter(at[1])) {
      pointed = true;
    } else if (cusass_is_digit(*at) && length < MOST_DIGITS) {
      plain[length++] = *at;
      nonzero |= *at != '0';
      power -= pointed;
    } else {
      break;
    }
  }
  at = scan_power(at, &power);
  plain[length++] = 'e';
  plain[length++] = power < 0 ? '-' : '+';
  for (long unit = 1000000, size = labs(power); unit; unit /= 10)
    plain[length++] = (char)('0' + size / unit % 10);
  plain[length] = '\0';
  double real = strtod(plain, NULL);
  uint64_t bits;
  memcpy(&bits, &real, sizeof bits);
  bool is_lost = nonzero && (bits == 0 || bits == CUSASS_INFINITY_BITS);
  token->error = is_lost ? CUSASS_OUT_OF_RANGE : CUSASS_OK;
  set_number(token, CUSASS_FLOAT, CUSASS_WRITTEN_REAL, bits | (negative ? CUSASS_SIGN_BIT : 0));
  return at;
}

/* As in C, an integer that starts with 0 is octal, and a number with a point or a power is not. */
static const char *scan_decimal(const char *start, bool negative, bool has_octal,
                                cusass_token *token) {
  const uint64_t base = has_octal && *start == '0' ? 8 : 10;
  const char *at = start;
  uint64_t value = 0;
  cusass_error error = CUSASS_OK;
  for (; cusass_is_digit(*at); at++) {
    uint64_t digit = (uint64_t)(*at - '0');
    if (digit >= base)
      error = CUSASS_BAD_LITERAL;
    else if (value > ((uint64_t)INT64_MAX - digit) / base)
      error = CUSASS_OUT_OF_RANGE;
    value = value * base + digit;
  }
  /* A long decimal integer, and -0, may still be floats. */
  if ((*at == '.' && !cusass_is_letter(at[1])) || cusass_upper(*at) == 'E' ||
      (error ? base == 10 : negative && value == 0))
    return scan_real(start, negative, token);
  token->error = (uint8_t)error;
  set_number(token, CUSASS_INT, CUSASS_WRITTEN_INTEGER, negative ? 0 - value : value);
  return at;
}

static const char *scan_special(const char *at, bool negative, cusass_token *token) {
  static const struct {
    char name[8];
    uint64_t bits;
  } specials[] = {{"INF", CUSASS_INFINITY_BITS},
                  {"QNAN", CUSASS_INFINITY_BITS | CUSASS_QUIET_BIT},
                  {"NAN", CUSASS_INFINITY_BITS | CUSASS_QUIET_BIT},
                  {"SNAN", CUSASS_INFINITY_BITS | 1}};
  for (size_t i = 0; i < sizeof specials / sizeof *specials; i++) {
    if (cusass_starts_word(at, specials[i].name)) {
      set_number(token, CUSASS_FLOAT, i ? CUSASS_WRITTEN_NAN : CUSASS_WRITTEN_REAL,
                 specials[i].bits | (negative ? CUSASS_SIGN_BIT : 0));
      return at + strlen(specials[i].name);
    }
  }
  return NULL;
}

bool cusass_scan_number(const char **at, bool is_format_1, cusass_token *out) {
  bool negative = **at == '-';
  const char *end = negative || **at == '+' ? cusass_skip_blanks(*at + 1) : *at;
  int marker = *end == '0' ? cusass_upper(end[1]) : 0;
  if (marker == 'X' || marker == 'F' || marker == 'D')
    end = scan_hex(end + 2, negative, marker, out);
  else if (cusass_is_digit(*end) || (*end == '.' && cusass_is_digit(end[1])))
    end = scan_decimal(end, negative, !is_format_1, out);
  else if (cusass_is_letter(*end) && cusass_is_letter(end[1]))
    end = scan_special(end, negative, out);
  else
    return false;
  if (!end || cusass_is_word(*end)) /* 2D is a name */
    return false;
  *at = end;
  return true;
}
