/* A static reference in HTML: an index by category, and a page for each mnemonic. */
#ifndef GEN_EMIT_HTML_HTML_H
#define GEN_EMIT_HTML_HTML_H

#include "gen/emit/output.h"
#include "gen/emit/typed/typed.h"
#include "gen/facts/instructions.h"
#include "gen/model/set.h"

/* `name` is the set's name in C. With `has_siblings`, the pages link to the folder above. */
void emit_html(const struct set *set, const char *name, bool has_siblings, struct output *output);
/* The page that links to the references of several sets, each in the folder of its name. */
void emit_html_contents(const char *const *folders, size_t count, struct output *output);

/* ---- Its parts ------------------------------------------------------------------------------ */

/* Appends formatted text so that it stays text, in an element or in a quoted attribute. */
void say_escaped(cusass_buffer *page, const char *format, ...) CUSASS_PRINTS(2);
/* Does the same with a buffer's text, and empties the buffer. */
void move_escaped(cusass_buffer *page, cusass_buffer *text);

/* The style sheet has a class for each operand and each modifier group, to colour them. */
struct colour {
  char text[8];
};

struct colour operand_colour(unsigned operand);
struct colour group_colour(const struct form *form, size_t table);

/* The form's assembly, with its modifier groups and operands by name. */
void say_syntax(cusass_buffer *page, const struct form *form);
void say_form_section(cusass_buffer *page, const char *set, const struct typed_plan *plan);
void say_grid(cusass_buffer *page, const struct form *form);
/* The cell that says which registers an operand reads and writes. */
void say_registers_used(cusass_buffer *page, const struct form *form,
                        const struct form_facts *facts, unsigned operand);

/* Finds a plain word of the form with a different register in each operand, and gives its text.
 * It is false if the form has no legal word. */
bool find_example(const struct form *form, cusass_word *word, char text[CUSASS_TEXT_SIZE]);

#endif
