/* The reader of every facts file. Each line that is not blank or a comment is one fact:
 *
 *     KIND [HEAD] [for PATTERNS] [on ARCHITECTURES] [: BODY] [# comment]
 *
 * The caller names the kinds, and reads the head and the body with the functions of span.h. */
#ifndef GEN_DOCUMENT_FACTS_H
#define GEN_DOCUMENT_FACTS_H

#include "source.h"

enum { MAX_FACTS = 1 << 14 };

/* The spans are trimmed, and empty where the line lacks that part. */
struct fact {
  cusass_location where;
  unsigned kind; /* an index into the caller's kinds */
  struct span head, scope, architectures, body;
};

struct facts {
  struct source source; /* owns the text of the spans */
  ARRAY(struct fact) list;
};

/* `kinds` ends with NULL. This reports what is wrong. Free the facts either way. To build a file
 * spec/NAME.facts into a program, #include "NAME.facts.inc" in an array of unsigned char. */
bool facts_parse(const char *path, const void *bytes, size_t length, const char *const *kinds,
                 struct facts *out);
void facts_free(struct facts *facts);

/* Takes the next of a list of words that blanks separate. */
struct span take_item(struct span *list);
/* Whether one of a list of patterns, in which `*` stands for any text, matches the word. */
bool list_matches(struct span patterns, struct span word);
/* Whether a list such as `sm_75-sm_89 sm_120-` has the architecture. A letter after the number
 * does not count. */
bool list_has_architecture(struct span architectures, unsigned sm);

#endif
