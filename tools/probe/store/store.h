/* Turns measured forms into a set's documents.
 *
 * The probe replaces only what it wrote itself, which a document's checksum shows. Documents that
 * people wrote or edited stay as they are, and so do their lines in set.facts. */
#ifndef PROBE_STORE_H
#define PROBE_STORE_H

#include "gen/document/set_facts.h"
#include "tools/probe/survey/survey.h"

struct store {
  /* The caller sets these. */
  const struct target *target;
  const char *folder;
  const char *parent_name; /* NULL keeps the one that the folder has */
  bool has_corpus;
  bool overwrite; /* replace edited documents too, though never hand-kept ones */

  /* store_open reads these. Any of them may be empty. */
  struct set old, parent;
  char *facts_path;
  cusass_buffer facts_text; /* with plain line ends */
  struct set_facts facts;
};

/* Reads what the folder and its parent hold now. Both functions print the cause of a failure. */
bool store_open(struct store *store);
/* Takes the survey's forms, and changes the folder's files all together or not at all. */
bool store_write(struct store *store, struct survey *survey);
void store_free(struct store *store);

#endif
