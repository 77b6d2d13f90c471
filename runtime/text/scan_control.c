/* Reads `[B------:R-:W0:-:S02]`. */
#include "text.h"

static bool read_exact_control(const char *text, cusass_control *out) {
  cusass_word word = {0, 0};
  unsigned stall = 0;
  bool read = cusass_read_exact_control(text, &stall, &word.hi);
  *out = cusass_get_control(word);
  out->stall = (uint8_t)stall;
  return read;
}

bool cusass_scan_control(const char **at, cusass_control *out) {
  if (read_exact_control(*at, out)) {
    *at += CUSASS_CONTROL_LENGTH;
    return true;
  }
  /* A prefix typed by hand may have any case, blanks, and a stall of one digit. */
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
