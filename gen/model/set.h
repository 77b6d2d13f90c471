/* A set: a folder of documents, with those that it inherits from its parents. */
#ifndef GEN_MODEL_SET_H
#define GEN_MODEL_SET_H

#include "model.h"

enum { SET_NAME_SIZE = 48 };

/* Letters, digits, `_` and `.` only, so it is safe in a comment or a path. */
struct set_name {
  char text[SET_NAME_SIZE];
};

/* nvdisasm prints `other` where the documents say `name`. */
struct synonym {
  struct set_name other, name;
};

struct set_document {
  struct document document; /* has at least one form */
  char *path;
  unsigned owner; /* 0 for the set's own, n for one inherited from ancestors.items[n - 1] */
};

struct set {
  struct set_name nvdisasm;             /* the version that measured it, or "" */
  ARRAY(struct set_name) ancestors;     /* sibling folders: the parent, its parent and so on */
  ARRAY(struct set_name) also;          /* other names for the set */
  ARRAY(struct synonym) synonyms;       /* its own, then its ancestors' */
  cusass_word spacing;                  /* unprinted bits that put a space before the `;` */
  ARRAY(struct set_document) documents; /* by mnemonic; forms are in their document's order */
  struct timing *timing;                /* see timing.h; or NULL */
  cusass_report notes;                  /* repairs and omissions in the set's own pages */
};

void set_free(struct set *set);

/* Every form of the set; the caller frees the array. */
const struct form **set_forms_by_name(const struct set *set, size_t *count);

#endif
