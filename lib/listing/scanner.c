#include "scanner.h"

/* The length of the UTF-8 space that starts here, or 0. */
static size_t wide_space_length(const char *at, const char *end) {
  if (looking_at(at, end, "\xc2\xa0"))
    return 2;
  if (end - at >= 3 && looking_at(at, end, "\xe2\x80")) {
    unsigned char last = (unsigned char)at[2];
    return (last >= 0x80 && last <= 0x8b) || last == 0xaf ? 3 : 0; /* U+2000 to U+200B, U+202F */
  }
  return looking_at(at, end, "\xef\xbb\xbf") || looking_at(at, end, "\xe3\x80\x80") ? 3 : 0;
}

const char *past_blanks(const char *at, const char *end) {
  while (looking_at(at, end, "        ")) /* NVIDIA's listings are mostly runs of spaces. */
    at += 8;
  while (at < end) {
    size_t length = (unsigned char)*at < 0x80 ? is_blank(*at) : wide_space_length(at, end);
    if (!length)
      break;
    at += length;
  }
  return at;
}

const char *past_comments(const char *at, const char *end) {
  for (;;) {
    at = past_blanks(at, end);
    const char *close = looking_at(at, end, "/*") ? find_text(at + 2, end, "*/") : NULL;
    if (!close)
      return at;
    at = close + 2;
  }
}

const char *before_blanks(const char *start, const char *end) {
  for (;;) {
    if (end > start && is_blank(end[-1]))
      end--;
    else if (end - start >= 2 && wide_space_length(end - 2, end) == 2)
      end -= 2;
    else if (end - start >= 3 && wide_space_length(end - 3, end) == 3)
      end -= 3;
    else
      return end;
  }
}

const char *find_text(const char *at, const char *end, const char *needle) {
  for (; at < end && (at = memchr(at, *needle, (size_t)(end - at))); at++)
    if (looking_at(at, end, needle))
      return at;
  return NULL;
}

const char *match_words(const char *at, const char *end, const char *words) {
  for (; *words; words++) {
    if (*words == ' ')
      at = past_blanks(at, end);
    else if (at == end || lower_case(*at++) != *words)
      return NULL;
  }
  return at;
}

bool name_means(struct name name, const char *word) {
  return match_words(name.text, name.text + name.length, word) == name.text + name.length;
}

const char *read_name(const char *at, const char *end, cusass_buffer *name) {
  enum { ESCAPE_BYTES = sizeof "\\u00XX" - 1 };
  const char *bare = name_end(at, end);
  buffer_resize(name, 0);
  if (bare > at) {
    buffer_add(name, at, (size_t)(bare - at));
    return bare;
  }
  if (!looking_at(at++, end, "\""))
    return NULL;
  while (at < end && *at != '"') {
    uint64_t byte = (unsigned char)*at;
    const char *next = at + 1;
    if (byte == '\\') {
      if (end - at < ESCAPE_BYTES || !looking_at(at, end, "\\u00"))
        return NULL;
      next = at + ESCAPE_BYTES;
      if (read_hex(at + 4, next, &byte) != next)
        return NULL;
    }
    if (!byte)
      return NULL;
    buffer_add_number(name, byte, 1);
    at = next;
  }
  return at < end ? at + 1 : NULL;
}
