#include "facts.h"

#include <stdlib.h>

struct span take_item(struct span *list) {
  at_end(list);
  return take_until(list, ' ');
}

static bool pattern_matches(struct span pattern, struct span word) {
  size_t at = 0;
  size_t after_star = 0;
  size_t resume = 0;
  for (size_t i = 0; i < word.length;) {
    if (at < pattern.length && pattern.text[at] == '*') {
      after_star = ++at;
      resume = i;
    } else if (at < pattern.length && pattern.text[at] == word.text[i]) {
      at++;
      i++;
    } else if (after_star) {
      at = after_star;
      i = ++resume;
    } else {
      return false;
    }
  }
  while (at < pattern.length && pattern.text[at] == '*')
    at++;
  return at == pattern.length;
}

bool list_matches(struct span patterns, struct span word) {
  while (!at_end(&patterns)) {
    if (pattern_matches(take_item(&patterns), word))
      return true;
  }
  return false;
}

static bool read_fact(struct span line, struct facts *facts) {
  static const char *const kinds[FACT_KINDS] = {"field",  "names",   "flags", "written",
                                                "reuse",  "either",  "never", "order",
                                                "narrow", "illegal", "alias"};
  struct span head = take_until(&line, ':');
  struct fact fact = {.kind = take_one_of(&head, kinds, FACT_KINDS), .body = span_trimmed(line)};
  if (fact.kind == FACT_KINDS)
    return expected(&head, "a kind of fact, such as field, names or order");
  if (fact.kind == FACT_FIELD || fact.kind == FACT_NAMES)
    fact.subject = take_item(&head);
  if (at_digit(&head) && !expect_bits(&head, WORD_BITS, &fact.bits))
    return false;
  if (!take(&head, "for") && !expect_end(&head))
    return false;
  fact.scope = span_trimmed(head);
  PUSH(facts->list, fact);
  return true;
}

bool facts_parse(const char *path, const char *bytes, size_t length, struct facts *out) {
  *out = (struct facts){0};
  bool read = source_open(&out->source, path, bytes, length);
  while (read && out->source.kind != LINE_END)
    read = read_fact(source_advance(&out->source), out);
  return read;
}

bool facts_built_in(struct facts *out) {
  static const unsigned char text[] = {
#include "published.facts.inc"
  };
  return facts_parse("spec/published.facts", (const char *)text, sizeof text, out);
}

void facts_free(struct facts *facts) {
  source_free(&facts->source);
  free(facts->list.items);
}
