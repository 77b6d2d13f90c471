/* Turns the assembler's status into a message that says what to write instead. */
#ifndef TOOL_ADVICE_H
#define TOOL_ADVICE_H

#include "buffer.h"

/* A failed call of cusass_assemble. */
struct attempt {
  const cusass_set *set;
  const char *text;
  size_t length;
  cusass_status status;
  cusass_diagnostic diagnostic;
  bool brief; /* skip the search for what is nearest, which is slow */
};

/* Appends one line, without its end. */
void advise(const struct attempt *attempt, struct buffer *message);

/* Appends a field's choices in print order: `{.LT|.EQ} .SAT? .AND`. A group that may be left out
 * has a ?, and one of more than `most` choices is cut short. */
void describe_choices(const cusass_form *form, unsigned place, unsigned most, struct buffer *text);

#endif
