/* Random words of a form. */
#ifndef TESTS_RANDOM_FORMS_H
#define TESTS_RANDOM_FORMS_H

#include "cusass.h"

/* A word with the form's fixed bits, legal or not. Its fields are often all zeros or all ones,
 * where the text has its special cases. */
cusass_word random_filling(const cusass_form *form, uint64_t *random);

/* A word that the set decodes as this form. False if many tries find none. */
bool random_member(const cusass_set *set, const cusass_form *form, uint64_t *random,
                   cusass_word *out);

#endif
