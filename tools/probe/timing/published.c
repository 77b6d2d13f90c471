#include "published.h"

#include "gen/timing/read.h"

#include <stdlib.h>
#include <string.h>

enum { KIND_GROUP = CUSASS_DEPENDENCES, KIND_OWN_TABLE };

/* A list may name the groups that stand before fact number `end`. */
static bool names_port(const struct facts *facts, size_t end, struct span list, const char *port) {
  if (list_matches(list, (struct span){.text = port, .length = strlen(port)}))
    return true;
  for (size_t i = 0; i < end; i++) {
    const struct fact *group = &facts->list.items[i];
    if (group->kind == KIND_GROUP && list_matches(list, group->head) &&
        names_port(facts, i, group->scope, port))
      return true;
  }
  return false;
}

static bool read_figure(struct published *published, const struct facts *facts, size_t index,
                        const struct set_name *ports) {
  struct fact fact = facts->list.items[index];
  unsigned file = 0;
  unsigned cycles = 0;
  if (!expect_register_file(&fact.head, &file) || !expect_number(&fact.head, UINT8_MAX, &cycles))
    return false;
  for (size_t first = 0; first < published->width; first++) {
    if (!names_port(facts, index, fact.scope, ports[first].text))
      continue;
    for (size_t second = 0; second < published->width; second++)
      if (names_port(facts, index, fact.body, ports[second].text))
        *published_cycles(published, fact.kind, file, first, second) = (uint8_t)cycles;
  }
  return expect_end(&fact.head);
}

struct published published_read(unsigned sm, const struct set_name *ports, size_t port_count) {
  static const unsigned char text[] = {
#include "latencies.facts.inc"
  };
  const char *kinds[] = {[KIND_GROUP] = "group", [KIND_OWN_TABLE] = "own-table", NULL};
  struct published published = {
      false, port_count, allocate(port_count * port_count, CUSASS_DEPENDENCES * CUSASS_FILES)};
  struct facts facts;
  memcpy((void *)kinds, timing_dependence_names, sizeof timing_dependence_names);
  bool read = facts_parse("spec/latencies.facts", text, sizeof text, kinds, &facts);
  for (size_t i = 0; read && i < facts.list.count; i++) {
    const struct fact *fact = &facts.list.items[i];
    if (fact->kind == KIND_GROUP ||
        (fact->architectures.length && !list_has_architecture(fact->architectures, sm)))
      continue;
    published.is_own_table |= fact->kind == KIND_OWN_TABLE;
    read = fact->kind == KIND_OWN_TABLE || read_figure(&published, &facts, i, ports);
  }
  facts_free(&facts);
  if (!read)
    exit(EXIT_FAILURE);
  return published;
}
