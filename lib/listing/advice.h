/* Turns the assembler's status into a message that says what to write instead. */
#ifndef LIB_LISTING_ADVICE_H
#define LIB_LISTING_ADVICE_H

#include "cusass_listing.h"

/* A failed call of cusass_assemble. */
struct refusal {
  const cusass_set *set;
  const char *text;
  size_t length;
  cusass_status status;
  cusass_diagnostic diagnostic;
  bool is_brief; /* skip the search for what is nearest, which is slow */
};

/* Appends one line, without its end. */
void advise(const struct refusal *refusal, cusass_buffer *message);

#endif
