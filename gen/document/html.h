/* Published pages as HTML. */
#ifndef GEN_DOCUMENT_HTML_H
#define GEN_DOCUMENT_HTML_H

#include "source.h"

/* Turns a page into the text that a browser would copy from it, with tabs between cells. */
void render_html(struct span html, struct source *out);

#endif
