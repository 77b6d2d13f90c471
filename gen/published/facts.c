#include "facts.h"

#include <stdlib.h>

static bool read_fact(struct fact line, struct published_facts *facts) {
  struct published_fact fact = {.kind = line.kind,
                                .scope = line.scope,
                                .architectures = line.architectures,
                                .body = line.body};
  if (fact.kind == FACT_CHECKED) {
    facts->checked = line.architectures;
    fact.architectures.length = 0;
  }
  if (fact.kind == FACT_FIELD || fact.kind == FACT_NAMES)
    fact.subject = take_item(&line.head);
  if (at_digit(&line.head) && !expect_bits(&line.head, WORD_BITS, &fact.bits))
    return false;
  PUSH(facts->list, fact);
  return expect_end(&line.head);
}

bool published_facts_parse(const char *path, const char *bytes, size_t length,
                           struct published_facts *out) {
  static const char *const kinds[FACT_KINDS + 1] = {
      "checked", "field", "number", "names",  "flags",   "written", "reuse",
      "either",  "never", "order",  "narrow", "illegal", "alias"};
  *out = (struct published_facts){0};
  bool read = facts_parse(path, bytes, length, kinds, &out->file);
  for (size_t i = 0; read && i < out->file.list.count; i++)
    read = read_fact(out->file.list.items[i], out);
  return read;
}

static const unsigned char published_facts_text[] = {
#include "published.facts.inc"
};

const struct published_facts *published_facts_built_in(void) {
  static struct published_facts facts;
  if (!facts.list.count &&
      !published_facts_parse("spec/published.facts", (const char *)published_facts_text,
                             sizeof published_facts_text, &facts))
    exit(1);
  return &facts;
}

void published_facts_free(struct published_facts *facts) {
  facts_free(&facts->file);
  free(facts->list.items);
}
