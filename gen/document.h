/* One document, from and to its file. */
#ifndef GEN_DOCUMENT_H
#define GEN_DOCUMENT_H

#include "model.h"

#include <stdio.h>

/* Reads a measured document. Prints `file:line:column: error: cause` and returns false if it is
 * damaged. `path` must outlive the document. */
bool document_read_measured(const char *path, struct document *out);

/* Writes a measured document: reading it back gives the same model. */
void document_write(const struct document *document, FILE *file);

#endif
