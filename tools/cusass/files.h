/* The program's input and output files. Each function prints the cause of its failure. */
#ifndef TOOL_FILES_H
#define TOOL_FILES_H

#include "lib/base/file.h"
#include "options.h"

/* Maps the file, and makes sure of a message if it is cut short while it is read. */
bool open_input(struct input_file *input, const char *path);
void close_input(struct input_file *input);
/* Lets the system drop the pages before `read`, once they are enough. `*released` starts at 0. */
void release_input(const struct input_file *input, size_t *released, size_t read);

/* Opens -o, or else standard output. It must not be one of the command's arguments. */
bool open_output(struct output_file *output, const struct options *options);
bool write_output(struct output_file *output, const cusass_buffer *text);
/* Puts the file in place if `keep` holds and every write succeeded, and returns whether it did. */
bool close_output(struct output_file *output, bool keep);

/* Writes a whole file, and frees the text. A NULL path is standard output. */
bool write_text(const char *path, cusass_buffer *text);

/* Describes the listing in `input`, which is shown as progress and released as it is read. */
struct listing_reader {
  cusass_listing listing;
  const struct input_file *input;
  size_t released;
};

void listing_reader_init(struct listing_reader *reader, const struct options *options,
                         const struct input_file *input);

#endif
