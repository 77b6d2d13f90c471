/* Reads `[B------:R-:W0:-:S02]`. */
#include "text.h"

static inline bool take_mark(const char **at, char mark) {
  if (**at != mark) {
    *at = cusass_skip_blanks(*at);
    if (cusass_upper(**at) != mark)
      return false;
  }
  ++*at;
  return true;
}

static inline bool take_barrier(const char **at, char letter, uint8_t *barrier) {
  if (!take_mark(at, ':') || !take_mark(at, letter))
    return false;
  unsigned number = (unsigned)(**at - '0');
  if ((number > 6) & (**at != '-'))
    return false;
  *barrier = number > 6 ? 0 : CUSASS_BARRIER(number);
  ++*at;
  return true;
}

bool cusass_scan_control(const char **at, cusass_control *out) {
  if (!take_mark(at, '[') || !take_mark(at, 'B'))
    return false;
  unsigned waits = 0;
  for (int barrier = 0; barrier < 6; barrier++, ++*at) {
    bool waited = **at == '0' + barrier;
    if (!waited & (**at != '-'))
      return false;
    waits |= (unsigned)waited << barrier;
  }
  out->wait_mask = (uint8_t)waits;
  if (!take_barrier(at, 'R', &out->read_barrier) || !take_barrier(at, 'W', &out->write_barrier) ||
      !take_mark(at, ':'))
    return false;
  *at = cusass_skip_blanks(*at);
  out->no_yield = **at == '-';
  if (!out->no_yield & ((**at | 0x20) != 'y'))
    return false;
  ++*at;
  if (!take_mark(at, ':') || !take_mark(at, 'S') || !cusass_is_digit(**at))
    return false;
  out->stall = (uint8_t)(*(*at)++ - '0');
  if (cusass_is_digit(**at))
    out->stall = (uint8_t)(out->stall * 10 + *(*at)++ - '0');
  return take_mark(at, ']');
}

cusass_status cusass_parse_control(const char *text, size_t length, cusass_control *out) {
  char line[64] = {0};
  if (length >= sizeof line)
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
