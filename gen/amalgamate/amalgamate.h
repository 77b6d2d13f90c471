/* The vendored pair: the runtime and some sets as one header and one C file. */
#ifndef GEN_AMALGAMATE_H
#define GEN_AMALGAMATE_H

#include "gen/model/set.h"

struct vendored_set {
  struct set set;
  struct set_name name; /* as in its symbols */
  struct set_name folder;
  char *real_path;
  bool is_ancestor; /* only the code that the others inherit is wanted */
};

struct amalgamation {
  ARRAY(struct vendored_set) sets; /* with all their ancestors */
  ARRAY(const char *) only;        /* patterns of mnemonics; none keeps all */
  const char *prefix;              /* of the files and of every name, in place of `cusass` */
  bool with_builder;
  bool check; /* write nothing, and fail if the files are not up to date */
};

/* Loads a set and its ancestors, as set_load_for does. */
bool amalgamation_add(struct amalgamation *job, const char *folder, struct set_name name,
                      unsigned sm);
void amalgamation_free(struct amalgamation *job);

/* Writes the pair into the folder, or prints why not. It drops documents from the sets. */
bool amalgamate(struct amalgamation *job, const char *folder);

#endif
