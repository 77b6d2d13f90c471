/* spec/published.facts: what the published pages do not say. Its comments give the syntax. */
#ifndef GEN_PUBLISHED_FACTS_H
#define GEN_PUBLISHED_FACTS_H

#include "gen/document/facts.h"

enum fact_kind {
  FACT_CHECKED,
  FACT_FIELD,
  FACT_NUMBER,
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

/* `KIND [SUBJECT] [BITS] [for SCOPE] [on ARCHITECTURES]: BODY` */
struct published_fact {
  enum fact_kind kind;
  struct span subject, scope, architectures, body;
  cusass_word bits;
};

struct published_facts {
  struct facts file;
  struct span checked; /* the architectures on which a fact without `on` holds */
  ARRAY(struct published_fact) list;
};

/* This reports what is wrong. Free the facts either way. */
bool published_facts_parse(const char *path, const char *bytes, size_t length,
                           struct published_facts *out);
void published_facts_free(struct published_facts *facts);
/* The file is read once, and kept until the process ends. */
const struct published_facts *published_facts_built_in(void);

#endif
