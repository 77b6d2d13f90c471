#include "facts.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

struct span take_item(struct span *list) {
  at_end(list);
  size_t length = 0;
  while (length < list->length && !isblank((unsigned char)list->text[length]))
    length++;
  return take_bytes(list, length);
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

static unsigned architecture_number(struct span name) {
  cusass_arch_text text;
  return span_copy(name, text.text, sizeof text.text) ? cusass_parse_arch(text.text).sm : 0;
}

static bool read_architectures(struct span item, unsigned *first, unsigned *last) {
  bool is_range = memchr(item.text, '-', item.length) != NULL;
  *first = architecture_number(take_until(&item, '-'));
  *last = !is_range ? *first : item.length ? architecture_number(item) : UINT_MAX;
  return *first && *first <= *last;
}

bool list_has_architecture(struct span architectures, unsigned sm) {
  unsigned first = 0;
  unsigned last = 0;
  while (!at_end(&architectures)) {
    if (read_architectures(take_item(&architectures), &first, &last) && first <= sm && sm <= last)
      return true;
  }
  return false;
}

static bool check_architectures(struct span list) {
  unsigned first = 0;
  unsigned last = 0;
  while (!at_end(&list)) {
    struct span item = take_item(&list);
    if (!read_architectures(item, &first, &last))
      return expected(&item, "architectures, such as sm_90, sm_75-sm_89 or sm_100-");
  }
  return true;
}

/* Cuts the text before the first item that matches the pattern, and returns what follows it. */
static struct span cut_at(struct span *text, const char *pattern) {
  struct span rest = *text;
  while (!at_end(&rest)) {
    struct span item = take_item(&rest);
    if (pattern_matches((struct span){pattern, strlen(pattern), item.where}, item)) {
      text->length = (size_t)(item.text - text->text);
      break;
    }
  }
  *text = span_trimmed(*text);
  return span_trimmed(rest);
}

static bool expected_kind(struct span *line, const char *const *kinds) {
  cusass_buffer names = {0};
  for (size_t i = 0; kinds[i]; i++)
    say(&names, "%s%s", !i ? "" : kinds[i + 1] ? ", " : " or ", kinds[i]);
  expected(line, buffer_string(&names));
  cusass_buffer_free(&names);
  return false;
}

static bool read_fact(struct span line, const char *const *kinds, struct facts *facts) {
  if (facts->list.count == MAX_FACTS)
    return FAIL(line.where, "the file has more than the limit of %d facts", MAX_FACTS);
  unsigned kind_count = 0;
  while (kinds[kind_count])
    kind_count++;
  struct fact fact = {.where = line.where};
  cut_at(&line, "#*");
  fact.kind = take_one_of(&line, kinds, kind_count);
  if (fact.kind == kind_count)
    return expected_kind(&line, kinds);
  fact.head = take_until(&line, ':');
  fact.body = span_trimmed(line);
  fact.architectures = cut_at(&fact.head, "on");
  fact.scope = cut_at(&fact.head, "for");
  PUSH(facts->list, fact);
  return check_architectures(fact.architectures);
}

bool facts_parse(const char *path, const void *bytes, size_t length, const char *const *kinds,
                 struct facts *out) {
  *out = (struct facts){0};
  bool read = source_open(&out->source, path, bytes, length);
  while (read && out->source.kind != LINE_END)
    read = read_fact(source_advance(&out->source), kinds, out);
  return read;
}

void facts_free(struct facts *facts) {
  source_free(&facts->source);
  free(facts->list.items);
}
