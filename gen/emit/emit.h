/* From a checked set to the text of its C files. */
#ifndef GEN_EMIT_H
#define GEN_EMIT_H

#include "constants.h"
#include "gen/check/ambiguity.h"
#include "gen/check/overlaps.h"
#include "gen/model/layout.h"
#include "output.h"

/* `name` is the set's name in C. */
void emit_set(const struct set *set, const char *name, const struct opcode *opcodes,
              struct output *output);

/* A folder's name as a set's: "SM_90a" and "90a" are sm90a. */
struct set_name set_identifier(const char *folder_name);

void emit_timing(cusass_buffer *code, const char *set, const struct timing *timing);

/* ---- Its parts ------------------------------------------------------------------------------ */

/* Pieces of C. Text from a document comes out as a plain string literal, whatever it holds. */
void say_string(cusass_buffer *code, const char *text);
/* Appends a modifier, suffix or name as it is spelt in C: `.STRONG.GPU` is STRONG_GPU. */
void append_choice_name(char *name, size_t size, const char *text);
/* `CUSASS_NEG | CUSASS_ABS`, where bit i of `flags` is names[i]. */
void say_c_flags(cusass_buffer *code, const char *prefix, const char *const *names, unsigned flags);
/* The member `.pieces`, for at least one piece. */
void say_c_pieces(cusass_buffer *code, const cusass_piece *pieces, unsigned most);
void say_c_word(cusass_buffer *code, cusass_word word);
void say_c_pattern(cusass_buffer *code, const cusass_pattern *pattern);
/* The form's fixed modifiers and operand kinds, fit for a comment, and the same as a comment line.
 */
void say_signature(cusass_buffer *code, const struct form *form);
void say_signature_comment(cusass_buffer *code, const struct form *form);
void say_schedules(cusass_buffer *code, const uint32_t *schedules);
/* Starts the next of many short items, on a new line after every sixteen. */
void say_item(cusass_buffer *code, size_t index);

extern const char *const c_part_names[CUSASS_PARTS];
extern const char *const c_flag_names[CUSASS_FLAGS];

/* One form on its way into its document's file. */
struct emission {
  const char *set;
  const struct form *form;
  cusass_buffer *code;
  struct constants *constants;
  struct symbol rows[MAX_TABLES]; /* of each table, once the descriptor is written */
};

/* An item of a list of uses. `counts` names its array, if it has one. */
void say_c_use(cusass_buffer *code, const cusass_use *use, const char *counts);
void emit_descriptor(struct emission *emission, const struct ambiguity *ambiguity);
struct symbol emit_facts(const struct emission *emission);
void emit_mnemonic_constants(cusass_buffer *code, const struct set *set);
void emit_encoder(const struct emission *emission);
/* How many operands' tables the encoder leaves to the runtime: none, unless one gives flags or
 * shares bits. */
size_t count_open_tables(const struct form *form);
/* The first row without text, or NULL. */
const cusass_row *unprinted_row(const struct table *table);
void emit_decoder(const struct emission *emission);
/* `splits` if the form's modifiers can be cut into rows in several ways. */
struct symbol emit_modifier_index(const struct emission *emission, bool splits);
/* `claimants` are the forms of one document that allow the opcode. */
void emit_selector(cusass_buffer *code, const char *set, unsigned opcode,
                   const struct claimant *claimants, size_t count);
void emit_filter(cusass_buffer *code, const struct form *form);
/* For qsort of pointers to forms: those that compilers write come first, then the more specific. */
int compare_for_assembler(const void *a, const void *b);
void emit_document(cusass_buffer *code, const char *set, const struct set_document *document,
                   const struct opcode *opcodes);

#endif
