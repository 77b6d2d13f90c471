/* Small pieces of C, and the constants that forms share. */
#include "describe.h"
#include "emit.h"
#include "gen/model/layout.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const c_kind_names[CUSASS_DESC_MEMORY + 1] = {
    "NONE",  "R",      "UR",       "P",        "UP",         "B",    "INT",
    "FLOAT", "TARGET", "NAME",     "MEMORY",   "ATTRIBUTE",  "TMEM", "DESC",
    "GDESC", "IDESC",  "CONSTANT", "BINDLESS", "DESC_MEMORY"};
const char *const c_part_names[CUSASS_PARTS] = {"OUTER", "REG", "UREG", "VALUE"};
const char *const c_flag_names[CUSASS_FLAGS] = {"NEG", "ABS", "NOT", "INVERT", "REUSE"};

static const struct {
  const char *type, *prefix;
  bool is_array;
} declarations[CONSTANT_KINDS] = {[CONSTANT_ROWS] = {"cusass_row", "rows", true},
                                  [CONSTANT_SMALL_INDEX] = {"uint8_t", "index", true},
                                  [CONSTANT_LARGE_INDEX] = {"uint16_t", "index", true},
                                  [CONSTANT_TABLES] = {"cusass_table", "tables", true},
                                  [CONSTANT_ENTRIES] = {"cusass_entry", "entries", true},
                                  [CONSTANT_LEXICON] = {"cusass_lexicon", "lexicon", false},
                                  [CONSTANT_SLOT] = {"cusass_slot", "slot", false},
                                  [CONSTANT_SLOTS] = {"cusass_slot *const", "slots", true},
                                  [CONSTANT_SCHEDULES] = {"uint32_t", "schedules", true},
                                  [CONSTANT_PATTERNS] = {"cusass_pattern", "words", true},
                                  [CONSTANT_EXCEPTIONS] = {"cusass_exception", "exceptions", true},
                                  [CONSTANT_ALIASES] = {"cusass_alias", "aliases", true},
                                  [CONSTANT_COUNTS] = {"uint8_t", "counts", true},
                                  [CONSTANT_USES] = {"cusass_use", "uses", true},
                                  [CONSTANT_FACTS] = {"cusass_fact_sheet", "facts", false}};

uint64_t hash_text(const char *text, unsigned seed) {
  uint64_t hash = 0xcbf29ce484222325U + seed;
  for (; *text; text++)
    hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
  return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
}

/* Eight letters are 40 bits. Should two texts ever share them, the compiler refuses the file. */
struct symbol hash_letters(const char *text, unsigned seed) {
  uint64_t hash = hash_text(text, seed);
  struct symbol letters = {""};
  for (unsigned i = 0; i < 8; i++, hash <<= 5)
    letters.text[i] = "0123456789abcdefghjkmnpqrstvwxyz"[hash >> 59];
  return letters;
}

struct symbol constant_add(struct constants *constants, enum constant_kind kind,
                           cusass_buffer *body) {
  say_bytes(body, "", 0);
  struct constant constant = {.kind = kind, .body = body->data};
  snprintf(constant.name.text, sizeof constant.name.text, "%s_%.8s", declarations[kind].prefix,
           hash_letters(body->data, kind).text);
  PUSH(constants->list, constant);
  *body = (cusass_buffer){0};
  return constant.name;
}

struct symbol constant_add_index(struct constants *constants, enum constant_kind kind,
                                 size_t *numbers, size_t size) {
  cusass_buffer body = {0};
  for (size_t value = 0, written = 0; value < size; value++) {
    if (!numbers[value] && value + 1 < size)
      continue;
    say_item(&body, written++);
    if (value && !numbers[value - 1])
      say(&body, "[%zu] = ", value);
    say(&body, "%zu", numbers[value]);
  }
  free(numbers);
  return constant_add(constants, kind, &body);
}

static int compare_constants(const void *a, const void *b) {
  const struct constant *left = a;
  const struct constant *right = b;
  if (left->kind != right->kind)
    return left->kind < right->kind ? -1 : 1;
  int order = strcmp(left->name.text, right->name.text);
  return order ? order : strcmp(left->body, right->body);
}

void constants_write(struct constants *constants, cusass_buffer *code) {
  struct constant *all = constants->list.items;
  qsort(all, constants->list.count, sizeof *all, compare_constants);
  for (size_t i = 0; i < constants->list.count; i++) {
    if (i && !compare_constants(&all[i - 1], &all[i]))
      continue;
    say(code, "static const %s %s%s = {%s%s};\n", declarations[all[i].kind].type, all[i].name.text,
        declarations[all[i].kind].is_array ? "[]" : "", all[i].body,
        all[i].body[0] == '\n' ? "\n" : "");
  }
  for (size_t i = 0; i < constants->list.count; i++)
    free(all[i].body);
  free(all);
  *constants = (struct constants){0};
}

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

void say_c_word(cusass_buffer *code, cusass_word word) {
  say(code, "{%#" PRIx64 ", %#" PRIx64 "}", word.lo, word.hi);
}

void say_c_pattern(cusass_buffer *code, const cusass_pattern *pattern) {
  say_bytes(code, "{", 1);
  say_c_word(code, pattern->mask);
  say_bytes(code, ", ", 2);
  say_c_word(code, pattern->value);
  say_bytes(code, "}", 1);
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
