/* A form's first line: `DSETP P, P, R, c[INT_IMM][INT_IMM], P`. */
#ifndef GEN_DOCUMENT_SIGNATURE_H
#define GEN_DOCUMENT_SIGNATURE_H

#include "drawing.h"

/* Fills in the mnemonic and the operands from the signature. */
bool read_signature(struct drawing *drawing);

#endif
