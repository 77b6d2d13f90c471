/* spec/published.facts: what the published pages do not say. Its comments give the syntax. */
#ifndef GEN_INFER_FACTS_H
#define GEN_INFER_FACTS_H

#include "gen/document/source.h"

enum fact_kind {
  FACT_FIELD,
  FACT_NAMES,
  FACT_FLAGS,
  FACT_WRITTEN,
  FACT_REUSE,
  FACT_EITHER,
  FACT_NEVER,
  FACT_ORDER,
  FACT_NARROW,
  FACT_ILLEGAL,
  FACT_ALIAS,
  FACT_KINDS
};

/* `KIND [SUBJECT] [BITS] [for SCOPE]: BODY` */
struct fact {
  enum fact_kind kind;
  struct span subject, scope, body;
  cusass_word bits;
};

struct facts {
  struct source source;
  ARRAY(struct fact) list;
};

/* These two report what is wrong. Free the facts either way. */
bool facts_parse(const char *path, const char *bytes, size_t length, struct facts *out);
bool facts_built_in(struct facts *out);
void facts_free(struct facts *facts);

/* Takes the next of a list of words that blanks separate. */
struct span take_item(struct span *list);
/* Whether one of a list of patterns, in which `*` stands for any text, matches the word. */
bool list_matches(struct span patterns, struct span word);

#endif
