/* From the model to a measured document. */
#ifndef GEN_DOCUMENT_WRITE_H
#define GEN_DOCUMENT_WRITE_H

#include "gen/model/model.h"

/* Appends the document in the current format. Reading it back gives the same model. */
void document_write(const struct document *document, cusass_buffer *out);

/* These are its parts. The checksum covers the text from `start` on. */
void write_preamble(const struct document *document, cusass_buffer *out);
void write_form(const struct document *document, size_t index, cusass_buffer *out);
void write_checksum(const struct document *document, size_t start, bool seal, cusass_buffer *out);

#endif
