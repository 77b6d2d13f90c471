/* One document, from and to its file. */
#ifndef GEN_DOCUMENT_H
#define GEN_DOCUMENT_H

#include "gen/model/model.h"
#include "notes.h"

#include <stdio.h>

/* Reads a measured document or a published page, as text or HTML. An index page gives no forms. If
 * the document is damaged, it prints `file:line:column: error: cause` and returns false, with `out`
 * empty. `path` only names the bytes, and must outlive the document. */
bool document_parse(const char *path, const char *bytes, size_t length, struct document *out,
                    struct notes *notes);

/* Writes a measured document: reading it back gives the same model. */
void document_write(const struct document *document, FILE *file);

#endif
