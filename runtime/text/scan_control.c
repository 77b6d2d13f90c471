/* Reads `[B------:R-:W0:-:S02]`. */
#include "text.h"

/* Takes each field from its place, and then checks the whole by writing it again. */
static inline bool read_exact_control(const char *text, cusass_control *out) {
  const unsigned char *bytes = (const unsigned char *)text;
  uint64_t digits = cusass_load_half(bytes) >> 20 & 0x010101010101U;
  /* Digits have bit 4, and `-` has not. */
  cusass_control control = {.stall = (uint8_t)(bytes[18] % 16 * 10 + bytes[19] % 16),
                            .no_yield = bytes[15] == '-',
                            .write_barrier =
                                (uint8_t)((bytes[13] + 1U) % 8 * (bytes[13] >> 4 & 1U)),
                            .read_barrier = (uint8_t)((bytes[10] + 1U) % 8 * (bytes[10] >> 4 & 1U)),
                            .wait_mask = (uint8_t)(digits * 0x0102040810204080U >> 56)};
  uint64_t again[3];
  cusass_spell_control(&control, again);
  *out = control;
  return !((again[0] ^ cusass_load_half(bytes)) | (again[1] ^ cusass_load_half(bytes + 8)) |
           (again[2] ^ cusass_load_half(bytes + 16)) << 24);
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
