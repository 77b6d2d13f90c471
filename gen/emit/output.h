/* The generated files of one set, and their way into a folder. */
#ifndef GEN_OUTPUT_H
#define GEN_OUTPUT_H

#include "gen/model/memory.h"
#include "gen/model/phrase.h"

#define OUTPUT_LIST "sources.txt"

struct emitted_file {
  cusass_buffer name, text;
};

struct output {
  ARRAY(struct emitted_file) files;
};

/* Starts a file with the line that marks it as ours. The text is valid until the next call. */
cusass_buffer *output_add(struct output *output, const char *name_format, ...)
    __attribute__((format(printf, 2, 3)));
void output_free(struct output *output);

/* Names each file that is missing, different or left over, and returns whether there is none. */
bool output_check(const struct output *output, const char *folder);
/* Writes the files that differ, and removes those of ours that are left over. If any cannot be
 * written, the folder stays as it was. */
bool output_save(const struct output *output, const char *folder);

#endif
