/* Finds where a form keeps its operands and its control fields. */
#ifndef PROBE_OPERANDS_H
#define PROBE_OPERANDS_H

#include "tools/probe/study.h"

/* Scores a word as a base. It is best if all its operands are printed, and far from special values.
 */
int base_score(const struct reading *reading);

/* Chooses the base word, finds the operands' fields, and makes a cluster of each other bit. With
 * `reveal`, the base may print optional operands that the seed leaves out. */
bool find_fields(struct study *study, bool reveal);

/* Whether the field names the register that lies a few places after another operand's. */
static inline bool is_following_register(const cusass_field *field) {
  return field->width >= 6 && field->width <= 8 && field->bias > 0 && field->bias < 8;
}

/* Finds the legal stalls and barriers, and the operand that each reuse bit belongs to. */
void measure_control(struct study *study);

/* Finds the unprinted bits that make nvdisasm put a space before the `;` of any of these words. */
cusass_word measure_spacing(const word_list *legal);

#endif
