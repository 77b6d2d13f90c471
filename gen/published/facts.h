/* spec/published.facts: what the published pages do not say. Its comments give the syntax. */
#ifndef GEN_PUBLISHED_FACTS_H
#define GEN_PUBLISHED_FACTS_H

#include "gen/document/facts.h"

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
struct published_fact {
  enum fact_kind kind;
  struct span subject, scope, body;
  cusass_word bits;
};

struct published_facts {
  struct facts file;
  ARRAY(struct published_fact) list;
};

/* These two report what is wrong. Free the facts either way. */
bool published_facts_parse(const char *path, const char *bytes, size_t length,
                           struct published_facts *out);
bool published_facts_built_in(struct published_facts *out);
void published_facts_free(struct published_facts *facts);

#endif
