/* What must hold for a word, given nvdisasm's text for it. */
#ifndef TESTS_CHECKS_H
#define TESTS_CHECKS_H

#include "cusass.h"

/* In the order that they are run: the others need CHECK_DECODE to have passed. */
enum check {
  CHECK_DECODE,
  CHECK_ENCODE,   /* the decoded instruction gives the word back */
  CHECK_LOSSLESS, /* so does its lossless text, which is no `.inst` */
  CHECK_TEXT,     /* the plain text is nvdisasm's, runs of spaces aside */
  CHECK_LISTING,  /* nvdisasm's text, with the word as its hex comments, gives the word back */
  CHECK_ALONE,    /* that text alone gives a word with that text, or docs/syntax.md's refusal */
  /* These two hold only for words that a compiler wrote. */
  CHECK_AFRESH,   /* the instruction gives the word back without its `origin` */
  CHECK_ASSEMBLE, /* so does nvdisasm's text after a control prefix */
  CHECKS
};

enum outcome {
  PASSED,
  FAILED,
  UNDETERMINED, /* the assembler refused, and the text does hide a NaN's payload or a descriptor */
  OUTCOMES
};

struct trial {
  const cusass_set *set;
  cusass_word word;
  uint64_t address;
  const char *text; /* nvdisasm's */
  cusass_instruction instruction;
  char ours[2 * CUSASS_TEXT_SIZE]; /* after a failure: what we gave, in words */
  cusass_word given;               /* and as a word, if it was another; or zero */
};

const char *check_name(enum check check);
enum outcome run_check(enum check check, struct trial *trial);

bool same_text(const char *a, const char *b);

#endif
