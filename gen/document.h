/* One document, from and to its file. */
#ifndef GEN_DOCUMENT_H
#define GEN_DOCUMENT_H

#include "model.h"
#include "notes.h"

#include <stdio.h>

/* The readers print `file:line:column: error: cause` and return false, with `out` empty, if the
 * document is damaged. `path` must outlive the document. */

/* Reads a measured document or a published page, as text or HTML. An index page gives no forms. */
bool document_read(const char *path, struct document *out, struct notes *notes);
/* The same for `length` bytes in memory; `path` only names them. */
bool document_parse(const char *path, const char *bytes, size_t length, struct document *out,
                    struct notes *notes);
/* Refuses a published page. */
bool document_read_measured(const char *path, struct document *out);

/* Writes a measured document: reading it back gives the same model. */
void document_write(const struct document *document, FILE *file);

#endif
