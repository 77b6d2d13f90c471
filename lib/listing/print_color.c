/* Comments and colour, which must be safe on a terminal. */
#include "printer.h"

#define DIM "\033[2m"
#define BOLD "\033[1m"
#define GREEN "\033[32m"
#define YELLOW "\033[33m"
#define BLUE "\033[34m"
#define MAGENTA "\033[35m"
#define CYAN "\033[36m"

void print_comment(const cusass_buffer *text, cusass_buffer *out) {
  for (size_t done = 0; done < text->size;) {
    const char *line = text->data + done;
    const char *newline = memchr(line, '\n', text->size - done);
    size_t length = newline ? (size_t)(newline - line) : text->size - done;
    print_text(out, "// ");
    buffer_add_printable(out, line, length);
    print_text(out, "\n");
    done += length + 1;
  }
}

static const char *paint(cusass_buffer *out, const char *color, const char *start,
                         const char *end) {
  print_text(out, color);
  buffer_add(out, start, (size_t)(end - start));
  print_text(out, *color ? "\033[0m" : "");
  return end;
}

static const char *past(const char *at, const char *end, const char *closer) {
  size_t length = strlen(closer);
  while ((size_t)(end - at) >= length && memcmp(at, closer, length) != 0)
    at++;
  return (size_t)(end - at) >= length ? at + length : end;
}

static const char *word_color(const char *word) {
  const char *letter = word + (*word == 'U');
  bool numbered = *letter && letter[1] >= '0' && letter[1] <= '9';
  if (*letter == 'R' && (numbered || letter[1] == 'Z'))
    return CYAN;
  if (*letter == 'P' && (numbered || letter[1] == 'T'))
    return MAGENTA;
  return *word >= '0' && *word <= '9' ? GREEN : "";
}

static void color_line(const char *at, const char *end, cusass_buffer *out) {
  bool after_mnemonic = false;
  while (at < end) {
    const char *word = at + (*at == '@') + (*at == '@' && at[1] == '!');
    while (word < end && is_name_character(*word))
      word++;
    if (!strncmp(at, "//", 2)) {
      at = paint(out, DIM, at, end);
    } else if (!strncmp(at, "/*", 2) || !strncmp(at, "(*", 2)) {
      at = paint(out, DIM, at, past(at, end, *at == '/' ? "*/" : "*)"));
    } else if (*at == '[' && !after_mnemonic) {
      at = paint(out, BLUE, at, past(at, end, "]"));
    } else if (*at == '`' || !strncmp(at, "32@", 3)) {
      at = paint(out, YELLOW, at, past(at, end, ")"));
    } else if (word == at) {
      at = paint(out, "", at, at + 1);
    } else if (*at == '@' || after_mnemonic) {
      at = paint(out, *at == '@' ? MAGENTA : word_color(at), at, word);
    } else {
      at = paint(out, *word == ':' ? YELLOW : BOLD, at, word);
      after_mnemonic = true;
    }
  }
}

void add_color(cusass_buffer *out, size_t start) {
  cusass_buffer plain = {0};
  buffer_add(&plain, buffer_string(out) + start, out->size - start);
  out->failed |= plain.failed;
  buffer_resize(out, start);
  const char *end = buffer_string(&plain) + plain.size;
  for (const char *at = buffer_string(&plain); at < end;) {
    const char *next = past(at, end, "\n");
    color_line(at, next - 1, out);
    at = paint(out, "", next - 1, next);
  }
  cusass_buffer_free(&plain);
}
