/* The constants that the forms of one generated file share, and their names.
 *
 * Users diff generated code, so a name must outlast small changes. Most constants are named after a
 * hash of their text. Those that a new row would change are named after what they are for, since a
 * new name would also change every line that refers to them. */
#ifndef GEN_EMIT_CONSTANTS_H
#define GEN_EMIT_CONSTANTS_H

#include "gen/model/model.h"
#include "gen/model/phrase.h"

/* Later kinds refer to earlier ones. */
enum constant_kind {
  CONSTANT_ROWS,
  CONSTANT_SMALL_INDEX,
  CONSTANT_LARGE_INDEX,
  CONSTANT_TABLES,
  CONSTANT_ENTRIES,
  CONSTANT_MODIFIER_INDEX,
  CONSTANT_SLOT,
  CONSTANT_SLOTS,
  CONSTANT_SCHEDULES,
  CONSTANT_PATTERNS,
  CONSTANT_EXCEPTIONS,
  CONSTANT_ALIASES,
  CONSTANT_COUNTS,
  CONSTANT_USES,
  CONSTANT_FACTS,
  CONSTANT_KINDS
};

struct symbol {
  char text[2 * NAME_SIZE];
};

uint64_t hash_text(const char *text, unsigned seed);
/* The hash as eight letters for a name. */
struct symbol hash_letters(const char *text, unsigned seed);

/* The names that one file has given out. Zeroed, there are none. */
struct claims {
  void *tree;
  ARRAY(struct claim *) all;
};

/* The first text to ask for a name gets it. Another text gets it with its own hash added. */
struct symbol claim_name(struct claims *claims, const char *name, const char *text);
void claims_free(struct claims *claims);

struct constant {
  enum constant_kind kind;
  char *name, *body;
};

struct constants {
  const char *set, *mnemonic;
  ARRAY(struct constant) list;
  struct claims claims;
};

/* These take over `body`, the text between the initialiser's braces, and leave it empty. The first
 * names the constant after its text, and the second after the file and the `purpose`. */
struct symbol constant_add(struct constants *constants, enum constant_kind kind,
                           cusass_buffer *body);
struct symbol constant_add_for(struct constants *constants, enum constant_kind kind,
                               const char *purpose, cusass_buffer *body);
/* An array of numbers, most of which may be 0. Takes over `numbers`. */
struct symbol constant_add_index(struct constants *constants, enum constant_kind kind,
                                 const char *purpose, size_t *numbers, size_t size);
/* Writes each once, and frees them. */
void constants_write(struct constants *constants, cusass_buffer *code);

/* What a table is for: its own name or its operand's, and its first bit, as in `size_73`. A table
 * without bits has its text instead. */
struct symbol table_purpose(const struct form *form, const struct table *table);
/* A hash of the purposes of the form's modifier tables. */
struct symbol modifiers_purpose(const struct form *form);

#endif
