/* The jobs of cusass-gen. A folder may be one set, or a folder of sets such as spec/. Each job
 * prints its errors, and returns whether there were none. */
#ifndef GEN_COMMANDS_H
#define GEN_COMMANDS_H

#include "gen/amalgamate/amalgamate.h"

struct options {
  const char *output, *arch;
  bool check, repairs, diff, rewrite, seal;
  bool html, amalgamate;
  struct amalgamation pair;
};

/* Writes or checks the C files, or with `html` the reference. */
bool generate(const char *folder, const struct options *options);
bool generate_pair(struct options *options, int count, char **folders);
bool compare(const char *old_folder, const char *new_folder, const struct options *options);
bool rewrite(const char *folder, const struct options *options);

#endif
