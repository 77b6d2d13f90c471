#include "constants.h"

#include "emit.h"
#include "gen/model/layout.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char *type, *prefix;
  bool is_array;
} declarations[CONSTANT_KINDS] = {
    [CONSTANT_ROWS] = {"cusass_row", "rows", true},
    [CONSTANT_SMALL_INDEX] = {"uint8_t", "index", true},
    [CONSTANT_LARGE_INDEX] = {"uint16_t", "index", true},
    [CONSTANT_TABLES] = {"cusass_table", "tables", true},
    [CONSTANT_ENTRIES] = {"cusass_entry", "entries", true},
    [CONSTANT_MODIFIER_INDEX] = {"cusass_modifier_index", "modifiers", false},
    [CONSTANT_SLOT] = {"cusass_slot", "slot", false},
    [CONSTANT_SLOTS] = {"cusass_slot *const", "slots", true},
    [CONSTANT_SCHEDULES] = {"uint32_t", "schedules", true},
    [CONSTANT_PATTERNS] = {"cusass_pattern", "words", true},
    [CONSTANT_EXCEPTIONS] = {"cusass_exception", "exceptions", true},
    [CONSTANT_ALIASES] = {"cusass_alias", "aliases", true},
    [CONSTANT_COUNTS] = {"uint8_t", "counts", true},
    [CONSTANT_USES] = {"cusass_use", "uses", true},
    [CONSTANT_FACTS] = {"cusass_fact_sheet", "facts", false}};

/* ---- Names ---------------------------------------------------------------------------------- */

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

struct claim {
  uint64_t hash; /* of the text that holds the name */
  char name[];
};

static int compare_claims(const void *a, const void *b) {
  return strcmp(((const struct claim *)a)->name, ((const struct claim *)b)->name);
}

struct symbol claim_name(struct claims *claims, const char *name, const char *text) {
  size_t size = strlen(name) + 1;
  struct claim *claim = allocate(1, sizeof *claim + size);
  claim->hash = hash_text(text, 0);
  memcpy(claim->name, name, size);
  struct claim *const *holder = tsearch(claim, &claims->tree, compare_claims);
  need_memory(holder);
  struct symbol given;
  if ((*holder)->hash == claim->hash)
    snprintf(given.text, sizeof given.text, "%s", name);
  else
    snprintf(given.text, sizeof given.text, "%s_%.8s", name, hash_letters(text, 0).text);
  if (*holder == claim)
    PUSH(claims->all, claim);
  else
    free(claim);
  return given;
}

void claims_free(struct claims *claims) {
  for (size_t i = 0; i < claims->all.count; i++) {
    tdelete(claims->all.items[i], &claims->tree, compare_claims);
    free(claims->all.items[i]);
  }
  free((void *)claims->all.items);
}

struct symbol table_purpose(const struct form *form, const struct table *table) {
  struct symbol purpose;
  const char *name =
      table->role == CUSASS_TABLE_MODIFIER ? table->name : form->operand_names[table->operand];
  if (word_any(table->bits)) {
    snprintf(purpose.text, sizeof purpose.text, "%s_%u", *name ? name : "bit",
             word_next(table->bits, 0));
  } else {
    snprintf(purpose.text, sizeof purpose.text, "fixed");
    append_choice_name(purpose.text, sizeof purpose.text, table->rows.items[0].text);
  }
  return purpose;
}

struct symbol modifiers_purpose(const struct form *form) {
  cusass_buffer all = {0};
  say(&all, "%zu", count_open_tables(form));
  for (size_t i = 0; i < modifier_table_count(form); i++)
    say(&all, " %s", table_purpose(form, &form->tables.items[i]).text);
  struct symbol purpose = hash_letters(all.data, 0);
  free(all.data);
  return purpose;
}

/* ---- Constants ------------------------------------------------------------------------------ */

static struct symbol keep(struct constants *constants, enum constant_kind kind, struct symbol name,
                          cusass_buffer *body) {
  PUSH(constants->list, (struct constant){kind, NULL, body->data});
  char **copy = &constants->list.items[constants->list.count - 1].name;
  *copy = strdup(name.text);
  need_memory(*copy);
  *body = (cusass_buffer){0};
  return name;
}

struct symbol constant_add(struct constants *constants, enum constant_kind kind,
                           cusass_buffer *body) {
  struct symbol name;
  say_bytes(body, "", 0);
  snprintf(name.text, sizeof name.text, "%s_%.8s", declarations[kind].prefix,
           hash_letters(body->data, kind).text);
  return keep(constants, kind, name, body);
}

struct symbol constant_add_for(struct constants *constants, enum constant_kind kind,
                               const char *purpose, cusass_buffer *body) {
  struct symbol name;
  say_bytes(body, "", 0);
  snprintf(name.text, sizeof name.text, "%s_%s_%s_%.*s", declarations[kind].prefix, constants->set,
           constants->mnemonic, NAME_SIZE, purpose);
  return keep(constants, kind, claim_name(&constants->claims, name.text, body->data), body);
}

struct symbol constant_add_index(struct constants *constants, enum constant_kind kind,
                                 const char *purpose, size_t *numbers, size_t size) {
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
  return constant_add_for(constants, kind, purpose, &body);
}

static int compare_constants(const void *a, const void *b) {
  const struct constant *left = a;
  const struct constant *right = b;
  if (left->kind != right->kind)
    return left->kind < right->kind ? -1 : 1;
  int order = strcmp(left->name, right->name);
  return order ? order : strcmp(left->body, right->body);
}

void constants_write(struct constants *constants, cusass_buffer *code) {
  struct constant *all = constants->list.items;
  qsort(all, constants->list.count, sizeof *all, compare_constants);
  for (size_t i = 0; i < constants->list.count; i++) {
    if (i && !compare_constants(&all[i - 1], &all[i]))
      continue;
    say(code, "static const %s %s%s = {%s%s};\n", declarations[all[i].kind].type, all[i].name,
        declarations[all[i].kind].is_array ? "[]" : "", all[i].body,
        all[i].body[0] == '\n' ? "\n" : "");
  }
  for (size_t i = 0; i < constants->list.count; i++) {
    free(all[i].name);
    free(all[i].body);
  }
  free(all);
  claims_free(&constants->claims);
  *constants = (struct constants){0};
}
