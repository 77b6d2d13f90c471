/* What is settled once all forms are known. Each step works on the forms of one mnemonic. */
#ifndef PROBE_FINISH_H
#define PROBE_FINISH_H

#include "gen/model/model.h"
#include "tools/probe/corpus.h"

/* Makes an operand of a descriptor register that nvdisasm prints only when a certain bit is set. */
void reveal_descriptors(struct document *document);

/* Gives the forms distinct names, a distilled text and a steady order. */
void name_forms(struct document *document);

/* Sets the unprinted bits, and the order of rows with one text, as compilers have them. `parent` is
 * the same mnemonic on the parent architecture, or NULL. Needs the names. */
void learn_usual_bits(struct document *document, const struct corpus *corpus,
                      const struct document *parent);

#endif
