/* Turns measured forms into a set's documents. */
#ifndef PROBE_STORE_H
#define PROBE_STORE_H

#include "gen/load.h"
#include "tools/probe/survey/survey.h"

struct store {
  const struct target *target;
  const char *folder;
  const char *parent_name; /* NULL keeps the one that the folder has */
  bool has_corpus;
  cusass_word spacing;
  struct set old, parent;
};

/* Reads what the folder and its parent hold now. Both print the cause of a failure. */
bool store_open(struct store *store);
/* Takes the survey's forms. Writes every document or none. */
bool store_write(struct store *store, struct survey *survey);
void store_free(struct store *store);

#endif
