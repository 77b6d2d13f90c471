/* Documents for the readers' tests. */
#ifndef TESTS_DOCUMENTS_H
#define TESTS_DOCUMENTS_H

#include "gen/load.h"
#include "gen/model/phrase.h"

/* A document of spec/sm90a_published, or for "LDS" the measured example in docs/documents.md. */
cusass_buffer sample_document(const char *mnemonic);
/* Replaces the first occurrence, which must exist. A `|` in either text stands for a tab. */
void replace_first(cusass_buffer *text, const char *before, const char *after);

/* Parses a document named "doc", and gives in `errors` what that printed. */
bool parse_capturing(cusass_buffer text, struct document *out, cusass_report *notes,
                     cusass_buffer *errors);

#endif
