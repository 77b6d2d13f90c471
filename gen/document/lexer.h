/* What lines and words look like. */
#ifndef GEN_DOCUMENT_LEXER_H
#define GEN_DOCUMENT_LEXER_H

#include "span.h"

enum line_kind {
  LINE_END, /* of the file */
  LINE_FORMAT,
  LINE_CHECKSUM,
  LINE_CONFLICT, /* a marker that a merge left */
  LINE_USES,
  LINE_DISTILLED,
  LINE_KEY,
  LINE_RULER,
  LINE_SPACED_RULER, /* its tabs became spaces */
  LINE_HEADING,
  LINE_ROW,
  LINE_REMARK,
  LINE_OTHER /* a signature, a title or a row of cells */
};

enum line_kind classify_line(struct span span);
/* Whether the line is one that only a document has, even if saved with spaces or commas. */
bool marks_document(struct span span);

/* How many bytes at the front are of that kind. */
size_t word_length(struct span span);
size_t integer_length(struct span span);
size_t binary_length(struct span span);

/* Whether the whole span is of that kind. What passes is safe in C, a comment and a file name. */
bool is_mnemonic(struct span span);
bool is_identifier(struct span span);
bool is_set_name(struct span span);
bool is_row_text(struct span span); /* safe in a string or a comment */

/* Whether a part between dots is INVALID3, ???0 or the like. */
bool names_illegal_value(struct span span);
/* Whether a file begins with a tag. */
bool is_html(struct span span);

#endif
