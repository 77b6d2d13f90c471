/* The steps that need all the forms of a mnemonic. */
#ifndef PROBE_FINISH_H
#define PROBE_FINISH_H

#include "gen/model/model.h"
#include "tools/probe/corpus.h"

/* On sm_8x, nvdisasm prints a memory descriptor only if a certain bit is set. This makes the
 * register an operand of the forms that hide it, too. */
void reveal_descriptors(struct document *document);

/* Gives the forms distinct names and a distilled text, and sorts them by name. */
void name_forms(struct document *document);

/* Sets the unprinted bits as compilers do, and puts the compilers' row first among rows with the
 * same text. A form that the corpus lacks keeps what `old` learned from compiled code, or else
 * takes the values of `parent`. Either may be NULL. The forms must have their names. */
void learn_unprinted_bits(struct document *document, const struct corpus *corpus,
                          const struct document *parent, const struct document *old);

/* On sm_70, either of two bits makes some operands print `.reuse`, while an operand of a form has
 * one reuse bit, the one that compilers write. This appends a form for the words with the other. */
void add_reuse_variants(struct document *document);

#endif
