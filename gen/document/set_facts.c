#include "set_facts.h"

#include "source.h"

#include <ctype.h>
#include <stdlib.h>

static bool read_name(struct span *line, int (*fold)(int), struct set_fact *fact) {
  if (fact->name.text[0])
    return FAIL(line->where, "line %zu already says this", fact->where.line);
  take(line, ":");
  struct span word = take_word(line);
  if (!is_set_name(word) || !span_copy(word, fact->name.text, SET_NAME_SIZE))
    return FAIL(word.where, "expected a name of 1 to %d letters, digits, `_` and `.`",
                SET_NAME_SIZE - 1);
  fact->where = word.where;
  for (char *c = fact->name.text; fold && *c; c++)
    *c = (char)fold(*c);
  return take(line, "#") || expect_end(line);
}

static bool read_spacing(struct span *line, struct set_facts *facts) {
  if (facts->spacing_line)
    return FAIL(line->where, "line %zu already says this", facts->spacing_line);
  facts->spacing_line = line->where.line;
  take(line, ":");
  return (take(line, "none") || expect_bits(line, CUSASS_STALL_BIT, &facts->spacing)) &&
         (take(line, "#") || expect_end(line));
}

static bool read_fact(struct span line, struct set_facts *facts) {
  if (take(&line, "nvdisasm"))
    return read_name(&line, NULL, &facts->nvdisasm);
  if (take(&line, "parent"))
    return read_name(&line, NULL, &facts->parent);
  if (take(&line, "spacing"))
    return read_spacing(&line, facts);
  if (facts->without.count + facts->also.count == MAX_SET_DOCUMENTS)
    return FAIL(line.where, "the file has more than the limit of %d facts", MAX_SET_DOCUMENTS);
  struct set_fact fact = {0};
  bool without = take(&line, "without");
  if (!without && !take(&line, "also"))
    return expected(&line, "nvdisasm, parent, spacing, without or also");
  if (!read_name(&line, without ? toupper : tolower, &fact))
    return false;
  if (without)
    PUSH(facts->without, fact);
  else
    PUSH(facts->also, fact);
  return true;
}

bool set_facts_parse(const char *path, const char *bytes, size_t length, struct set_facts *out) {
  struct source source;
  *out = (struct set_facts){0};
  bool read = source_open(&source, path, bytes, length);
  while (read && source.kind != LINE_END)
    read = read_fact(source_advance(&source), out);
  source_free(&source);
  return read;
}

void set_facts_free(struct set_facts *facts) {
  free(facts->without.items);
  free(facts->also.items);
}
