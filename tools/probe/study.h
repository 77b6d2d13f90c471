/* A study learns one form, starting from one legal word, its seed.
 *
 * It first chooses a base word, in which every operand is printed. Bits that change only an
 * operand's number are fields. All other bits lie in clusters, and nvdisasm is asked about every
 * value of each cluster, with the rest of the word as in the base. Clusters start as single bits
 * and are assumed to be independent. Random words then test the form. Each counterexample either
 * joins clusters, or excludes some words from the form, and later studies pick those up. */
#ifndef PROBE_STUDY_H
#define PROBE_STUDY_H

#include "random.h"
#include "tools/probe/factor/cover.h"
#include "tools/probe/nvdisasm/reading.h"
#include "tools/probe/nvdisasm/tasks.h"

enum { MOST_CLUSTER_BITS = 13 };

/* What nvdisasm prints for one value of a cluster. */
struct cell {
  const char *modifiers; /* NULL if the word is illegal or belongs to another form */
  const char *texts[CUSASS_MAX_OPERANDS];
  uint8_t flags[CUSASS_MAX_OPERANDS];
};

struct cluster {
  cusass_word bits;
  struct cell *cells;      /* one for each value; NULL until they are enumerated */
  struct factors *factors; /* NULL until the cells are factored */
};

/* A test word, and nvdisasm's answer. */
struct observation {
  cusass_word word;
  struct answer answer; /* owns its text */
  bool given_up;        /* the form should take this word, but its cluster would grow too large */
};

/* A legal word that may need a form of its own. */
struct seed {
  cusass_word word;
  const char *signature; /* as in a struct reading */
  int score;             /* higher for a word that makes a better base */
};

typedef ARRAY(struct seed) seed_list;

struct study {
  /* The caller sets these. */
  struct seed seed;
  cusass_word held;            /* operand bits that must keep the seed's value, a special case */
  word_list similar_words;     /* other seeds with the same signature */
  const cusass_word *compiled; /* the compiled words with the seed's opcode */
  size_t compiled_count;
  uint64_t random;

  /* These hold what is known so far. */
  cusass_word base;
  struct reading reading; /* of the base */
  unsigned relative;      /* a bit for each operand that is a branch target */
  cusass_word field_bits; /* the operands' fields, the guard and the control fields */
  cusass_word fixed_control, unprinted_control;
  uint8_t reuse_bits[CUSASS_MAX_OPERANDS]; /* each operand's reuse bit, or 0 */
  ARRAY(struct cluster) clusters;
  pattern_list excluded; /* words that the form must refuse */
  ARRAY(struct observation) observations;

  /* These are the results. */
  struct form form;
  cusass_form *description; /* of `form` */
  seed_list new_seeds;      /* legal words met on the way that the form refuses */
  const char *failure;      /* why there is no form, or NULL */
};

/* Takes a study whose fields are known to a tested form. Returns false if it found none. */
bool complete_study(struct study *study);
/* Prints why there is no form, with a counterexample if there is one. */
void report_failure(const struct study *study);
void study_free(struct study *study);

#endif
