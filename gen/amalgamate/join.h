/* Joining C files into one, as the preprocessor would, but keeping their comments and macros. */
#ifndef GEN_AMALGAMATE_JOIN_H
#define GEN_AMALGAMATE_JOIN_H

#include "gen/model/memory.h"
#include "lib/base/buffer.h"

struct source_file {
  const char *path, *text;
  bool is_generated, is_joined;
};

/* Pieces of text, as a hash table whose size is a power of two. */
typedef ARRAY(cusass_span) text_set;

struct joiner {
  ARRAY(struct source_file) files; /* all that may be joined or included */
  text_set macros, constants;      /* those that are defined so far */
  cusass_buffer *out;
};

/* Appends each file whose path matches the shell pattern, unless it has been appended before. An
 * #include of one of the joiner's files is replaced in the same way. */
void join_files(struct joiner *joiner, const char *pattern);
void joiner_free(struct joiner *joiner);

#endif
