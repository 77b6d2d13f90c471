/* Reads `[B------:R-:W0:-:S02]`. */
#include "text.h"

/* Takes each field from its place, and then checks the whole by writing it again. */
static inline bool read_exact_control(const char *text, cusass_control *out) {
  uint64_t digits = cusass_load_half((const unsigned char *)text + 2) >> 4 & 0x010101010101U;
  out->wait_mask = (uint8_t)(digits * 0x0102040810204080U >> 56);
  out->read_barrier = (uint8_t)(text[10] & 0x10 ? text[10] - '0' + 1 : 0);
  out->write_barrier = (uint8_t)(text[13] & 0x10 ? text[13] - '0' + 1 : 0);
  out->no_yield = text[15] == '-';
  out->stall = (uint8_t)((text[18] - '0') * 10 + text[19] - '0');
  char again[CUSASS_SLACK];
  cusass_put_control(again, out);
  uint64_t difference = 0;
  for (size_t at = 0; at < 3; at++) {
    size_t start = at < 2 ? 8 * at : CUSASS_CONTROL_LENGTH - 8;
    difference |= cusass_load_half((const unsigned char *)text + start) ^
                  cusass_load_half((const unsigned char *)again + start);
  }
  return difference == 0;
}

bool cusass_scan_control(const char **at, cusass_control *out) {
  if (read_exact_control(*at, out)) {
    *at += CUSASS_CONTROL_LENGTH;
    return true;
  }
  /* Typed by hand: any case, blanks, and a stall of one digit. */
  char tidy[CUSASS_SLACK] = {0};
  const char *end = *at;
  for (size_t length = 0; length < CUSASS_CONTROL_LENGTH && *(end = cusass_skip_blanks(end));) {
    if (length == 18 && !cusass_is_digit(end[1]))
      tidy[length++] = '0';
    tidy[length++] = cusass_upper(*end++);
  }
  bool read = read_exact_control(tidy, out);
  *at = read ? end : *at;
  return read;
}

cusass_status cusass_parse_control(const char *text, size_t length, cusass_control *out) {
  char line[3 * CUSASS_SLACK] = {0};
  if (length >= sizeof line - CUSASS_SLACK)
    return CUSASS_SYNTAX;
  memcpy(line, text, length);
  const char *at = line;
  cusass_control control;
  if (!cusass_scan_control(&at, &control) || cusass_skip_blanks(at) != line + length)
    return CUSASS_SYNTAX;
  cusass_word word = {0, 0};
  cusass_status status = cusass_set_control(&word, control);
  if (status == CUSASS_OK)
    *out = control;
  return status;
}
