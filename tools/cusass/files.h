/* Whole input files, and output that appears complete or not at all. `-` is a standard stream. */
#ifndef TOOL_FILES_H
#define TOOL_FILES_H

#include "support.h"

#include <sys/stat.h>

/* Each function here reports its own failure. */

struct input {
  const char *name; /* for messages */
  struct span bytes;
  struct stat identity;
  bool mapped;
};

bool input_open(struct input *input, const char *path);
void input_close(struct input *input);

/* One at a time. */
struct output {
  const char *name;
  char *destination; /* of the temporary file; NULL when writing straight to a stream or device */
  int descriptor;
  bool failed;
};

/* Refuses to replace `source`, unless that is NULL. */
bool output_open(struct output *output, const char *path, const struct input *source);
bool output_write(struct output *output, const void *bytes, size_t size);
/* Puts the file in place if `keep` holds and every write succeeded, and returns whether it did. */
bool output_close(struct output *output, bool keep);

/* The three in one. */
bool write_file(const char *path, const struct input *source, const void *bytes, size_t size);

#endif
