/* Small pieces of C. */
#include "describe.h"
#include "emit.h"
#include "gen/model/layout.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *const c_part_names[CUSASS_PARTS] = {"OUTER", "REG", "UREG", "VALUE"};
const char *const c_flag_names[CUSASS_FLAGS] = {"NEG", "ABS", "NOT", "INVERT", "REUSE"};

static bool is_harmless(char c) {
  return isalnum((unsigned char)c) || strchr("._,{}[]+- ", c);
}

void say_string(cusass_buffer *code, const char *text) {
  say_bytes(code, "\"", 1);
  for (; *text; text++) {
    if (is_harmless(*text))
      say_bytes(code, text, 1);
    else
      say(code, "\\%03o", (unsigned char)*text);
  }
  say_bytes(code, "\"", 1);
}

void append_choice_name(char *name, size_t size, const char *text) {
  size_t length = strlen(name);
  for (bool starts_word = true; *text && length + 2 < size; text++) {
    bool counts = isalnum((unsigned char)*text) || *text == '_';
    if (counts && starts_word && length)
      name[length++] = '_';
    if (counts)
      name[length++] = *text;
    starts_word = !counts;
  }
  name[length] = '\0';
}

void say_c_flags(cusass_buffer *code, const char *prefix, const char *const *names,
                 unsigned flags) {
  size_t start = code->size;
  for (unsigned i = 0; flags >> i; i++) {
    if (flags >> i & 1)
      say(code, "%sCUSASS_%s%s", code->size == start ? "" : " | ", prefix, names[i]);
  }
}

void say_c_pieces(cusass_buffer *code, const cusass_piece *pieces, unsigned most) {
  for (unsigned i = 0; i < most && pieces[i].width; i++)
    say(code, "%s{.start = %u, .width = %u}", i ? ", " : ".pieces = {", pieces[i].start,
        pieces[i].width);
  say(code, "}");
}

void say_c_word(cusass_buffer *code, cusass_word word) {
  say(code, "{%#" PRIx64 ", %#" PRIx64 "}", word.lo, word.hi);
}

void say_c_pattern(cusass_buffer *code, const cusass_pattern *pattern) {
  say(code, "{.mask = ");
  say_c_word(code, pattern->mask);
  say(code, ", .value = ");
  say_c_word(code, pattern->value);
  say(code, "}");
}

void say_signature(cusass_buffer *code, const struct form *form) {
  char signature[CUSASS_TEXT_SIZE];
  cusass_form *description = describe_form(form);
  cusass_format_signature(description, signature);
  description_free(description);
  say(code, "%s", form->mnemonic);
  for (size_t i = 0; i < modifier_table_count(form); i++) {
    const struct table *table = &form->tables.items[i];
    for (const char *c = table->rows.items[0].text; table->rows.count == 1 && *c; c++)
      say_bytes(code, is_harmless(*c) ? c : "_", 1);
  }
  say(code, "%s", signature + strlen(form->mnemonic));
}

void say_signature_comment(cusass_buffer *code, const struct form *form) {
  say(code, "/* ");
  say_signature(code, form);
  say(code, " */\n");
}

void say_schedules(cusass_buffer *code, const uint32_t *schedules) {
  for (unsigned i = 0; i < REUSE_SETTINGS; i++)
    say(code, "%s%#" PRIx32 ",", i % 8 ? " " : "\n  ", schedules[i]);
}

void say_item(cusass_buffer *code, size_t index) {
  say(code, "%s", !index ? "" : index % 16 ? ", " : ",\n  ");
}
