/* From the model to a measured document. */
#ifndef GEN_DOCUMENT_WRITE_H
#define GEN_DOCUMENT_WRITE_H

#include "gen/model/model.h"

/* Appends the document in the current format. Reading it back gives the same model. */
void document_write(const struct document *document, cusass_buffer *out);

#endif
