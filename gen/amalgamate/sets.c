/* Loading the sets of a vendored pair. */
#include "amalgamate.h"
#include "gen/document/folder.h"
#include "gen/emit/emit.h"
#include "gen/load.h"
#include "gen/model/error.h"

#include <stdlib.h>
#include <string.h>

static struct vendored_set *find_set(struct amalgamation *job, const char *name) {
  for (size_t i = 0; i < job->sets.count; i++)
    if (!strcmp(job->sets.items[i].name.text, name))
      return &job->sets.items[i];
  return NULL;
}

static bool add_folder(struct amalgamation *job, const char *folder, struct set_name name,
                       unsigned sm, bool is_ancestor) {
  char *real = realpath(folder, NULL);
  struct vendored_set *known = find_set(job, name.text);
  if (known) {
    bool same = real && known->real_path && !strcmp(real, known->real_path);
    known->is_ancestor &= is_ancestor;
    free(real);
    return same || FAIL(whole_file(folder), "another folder gives the set %s too", name.text);
  }
  struct vendored_set added = {.name = name,
                               .folder = name_of_folder(folder),
                               .real_path = real,
                               .is_ancestor = is_ancestor};
  bool done = set_load_for(folder, sm, &added.set);
  print_messages(&added.set.notes, CUSASS_SEVERITY_WARNING);
  PUSH(job->sets, added);
  if (!done || !added.set.ancestors.count)
    return done;
  const char *parent_name = added.set.ancestors.items[0].text;
  char *parent = sibling_folder(folder, parent_name);
  done = add_folder(job, parent, set_identifier(parent_name), 0, true);
  free(parent);
  return done;
}

bool amalgamation_add(struct amalgamation *job, const char *folder, struct set_name name,
                      unsigned sm) {
  return add_folder(job, folder, name, sm, false);
}

void amalgamation_free(struct amalgamation *job) {
  for (size_t i = 0; i < job->sets.count; i++) {
    set_free(&job->sets.items[i].set);
    free(job->sets.items[i].real_path);
  }
  free(job->sets.items);
  free((void *)job->only.items);
}
