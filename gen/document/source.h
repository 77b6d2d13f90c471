/* A file's text, line by line. */
#ifndef GEN_DOCUMENT_SOURCE_H
#define GEN_DOCUMENT_SOURCE_H

#include "gen/model/phrase.h"
#include "lexer.h"

struct source {
  cusass_buffer text;             /* plain spaces, \n for line ends, no BOM */
  ARRAY(cusass_location) origins; /* of each line, if the text was rendered from HTML */
  struct span rest;
  struct span line; /* the current one: trimmed, and neither blank nor a # comment */
  enum line_kind kind;
  cusass_location previous; /* of the line before */
  struct span checksum;     /* the last `checksum:` line, which is passed over like a comment */
};

/* Reads at most one byte more than the limit. It reports what goes wrong. */
bool read_file(const char *path, cusass_buffer *bytes);
/* Whether the bytes are meant as a document, even a damaged one. */
bool is_document(const char *bytes, size_t length);

/* Leaves the source on its first line, or reports what is wrong. Free the source either way. */
bool source_open(struct source *source, const char *path, const char *bytes, size_t length);
void source_free(struct source *source);

/* Moves to the next line, and returns the one that it leaves. */
struct span source_advance(struct source *source);

struct checksum {
  char text[sizeof "12345678"];
};

/* Sums up all lines but the `checksum:` line. Blank lines and blanks around a line do not count. */
struct checksum text_checksum(const char *text, size_t length);

#endif
