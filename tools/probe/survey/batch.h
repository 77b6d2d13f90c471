/* A batch studies one seed of each signature at once, and adds the forms to those of their
 * opcode. */
#ifndef PROBE_BATCH_H
#define PROBE_BATCH_H

#include "survey.h"
#include "tools/probe/study.h"

/* All that is known of one opcode. */
struct opcode_forms {
  form_list forms;
  word_list bases; /* a word of each form */
  seed_list seeds;
  ARRAY(const char *) abandoned; /* a seed's signature for each study that gave no form */
  const word_list *compiled;
  uint64_t random;
  unsigned batches;
  bool verbose;
};

/* Whether one of the forms takes the word. */
bool has_form(const struct opcode_forms *found, cusass_word word);
/* Returns false, with no seeds left, when there was nothing to study. */
bool study_batch(struct opcode_forms *found);
/* Frees the lists, but not what the forms own. */
void opcode_forms_free(struct opcode_forms *found);

#endif
