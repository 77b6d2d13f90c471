/* Changes several files of a folder together, with the atomic writes of lib/base/file.h. */
#ifndef GEN_MODEL_REPLACE_H
#define GEN_MODEL_REPLACE_H

#include "phrase.h"

struct replacement {
  const char *path;
  const cusass_buffer *text; /* NULL to remove the file */
};

/* The caller frees it. */
char *path_in(const char *folder, const char *name);

/* Makes the folder if need be. If any file cannot be written, it prints why and changes none. */
bool replace_files(const char *folder, const struct replacement *files, size_t count);

#endif
