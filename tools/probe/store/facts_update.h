/* Brings a set.facts up to date without disturbing what people have written in it. */
#ifndef PROBE_FACTS_UPDATE_H
#define PROBE_FACTS_UPDATE_H

#include "store.h"

/* Returns the store's set.facts with the version of nvdisasm, the parent and the spacing as they
 * now are. No other line is changed or removed. */
cusass_buffer updated_facts(const struct store *store, cusass_word spacing);

#endif
