#include "set_facts.h"

#include "facts.h"

#include <ctype.h>
#include <stdlib.h>

enum { SET_NVDISASM, SET_PARENT, SET_SPACING, SET_WITHOUT, SET_ALSO, SET_SYNONYM };
static const char *const kinds[] = {"nvdisasm", "parent",  "spacing", "without",
                                    "also",     "synonym", NULL};

static bool read_name(struct span *line, int (*fold)(int), struct set_fact *fact) {
  if (fact->name.text[0])
    return FAIL(line->where, "line %zu already says this", fact->where.line);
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
  return (take(line, "none") || expect_bits(line, CUSASS_STALL_BIT, &facts->spacing)) &&
         (take(line, "#") || expect_end(line));
}

static bool read_synonym(struct span *line, struct set_facts *facts) {
  struct span first = take_word(line);
  struct set_fact other = {0};
  struct set_fact name = {0};
  if (!read_name(&first, toupper, &other) || !read_name(line, toupper, &name))
    return false;
  PUSH(facts->synonyms, (struct synonym){other.name, name.name});
  return true;
}

static bool read_fact(struct fact line, struct set_facts *facts) {
  struct span value = line.head.length ? line.head : line.body;
  if (line.scope.length || line.architectures.length || (line.head.length && line.body.length))
    return FAIL(line.where, "expected only one value after `%s`", kinds[line.kind]);
  if (line.kind == SET_SPACING)
    return read_spacing(&value, facts);
  if (line.kind == SET_SYNONYM)
    return read_synonym(&value, facts);
  if (line.kind == SET_NVDISASM || line.kind == SET_PARENT)
    return read_name(&value, NULL, line.kind == SET_PARENT ? &facts->parent : &facts->nvdisasm);
  struct set_fact fact = {0};
  if (!read_name(&value, line.kind == SET_WITHOUT ? toupper : tolower, &fact))
    return false;
  if (line.kind == SET_WITHOUT)
    PUSH(facts->without, fact);
  else
    PUSH(facts->also, fact);
  return true;
}

bool set_facts_parse(const char *path, const char *bytes, size_t length, struct set_facts *out) {
  struct facts file;
  *out = (struct set_facts){0};
  bool read = facts_parse(path, bytes, length, kinds, &file);
  for (size_t i = 0; read && i < file.list.count; i++)
    read = read_fact(file.list.items[i], out);
  facts_free(&file);
  return read;
}

void set_facts_free(struct set_facts *facts) {
  free(facts->without.items);
  free(facts->also.items);
  free(facts->synonyms.items);
}
