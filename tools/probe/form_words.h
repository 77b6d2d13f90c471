/* Words that exercise a form: its special cases, and random values that favour them. */
#ifndef PROBE_FORM_WORDS_H
#define PROBE_FORM_WORDS_H

#include "gen/model/model.h"
#include "places.h"

typedef ARRAY(cusass_word) word_list;

/* Appends `base`, and copies of it in which one operand at a time has the values at which nvdisasm
 * changes its spelling: RZ, PT, zero and full masks. The form may refuse some of them. */
void add_special_words(const struct form *form, cusass_word base, word_list *out);

/* Random bits, in which whole bytes are often all ones or all zeros. An unprinted byte may be a
 * register that matters only when it is RZ, or only when it is not. */
cusass_word random_bytes(uint64_t *random);

/* Gives each operand's numbers random values, half of them special. */
cusass_word with_random_fields(const struct form *form, cusass_word word, uint64_t *random);

/* Sets the bits of `known`, and gives each table a random row that agrees with them and with the
 * tables before it. A table without such a row is left as it is. */
cusass_word with_random_rows(const struct form *form, cusass_pattern known, cusass_word word,
                             uint64_t *random);

#endif
