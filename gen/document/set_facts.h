/* The file `set.facts` in a set's folder. */
#ifndef GEN_DOCUMENT_SET_FACTS_H
#define GEN_DOCUMENT_SET_FACTS_H

#include "set.h"

struct set_fact {
  struct set_name name; /* "" if the file has no such line */
  cusass_location where;
};

struct set_facts {
  struct set_fact nvdisasm, parent;
  cusass_word spacing;
  size_t spacing_line; /* or 0 */
  ARRAY(struct set_fact) without;
  ARRAY(struct set_fact) also;
  ARRAY(struct synonym) synonyms;
};

/* Reports what is wrong. Free the facts either way. */
bool set_facts_parse(const char *path, const char *bytes, size_t length, struct set_facts *out);
void set_facts_free(struct set_facts *facts);

#endif
