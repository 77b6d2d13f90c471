/* Learns one form, starting from one legal word.
 *
 * Bits that move an operand's number are fields. All others lie in clusters, each enumerated whole
 * with everything else as in the base word. Clusters start as single bits and are taken to be
 * independent. Random words then test the form, and each counterexample joins clusters or bars some
 * words, which other studies pick up. */
#ifndef PROBE_STUDY_H
#define PROBE_STUDY_H

#include "places.h"
#include "random.h"
#include "tools/probe/factor/cover.h"
#include "tools/probe/nvdisasm/reading.h"
#include "tools/probe/nvdisasm/tasks.h"

enum { MOST_CLUSTER_BITS = 13 };

/* What one value of a cluster does to the text. */
struct cell {
  const char *modifiers; /* NULL if the word is illegal or another form's */
  const char *texts[CUSASS_MAX_OPERANDS];
  uint8_t flags[CUSASS_MAX_OPERANDS];
};

struct placed_table {
  struct table table;
  size_t start, end; /* the part of the base word's modifiers that it prints */
};

/* A cluster in the terms of the model. */
struct factors {
  cusass_word fixed, unprinted;
  ARRAY(struct placed_table) tables;
  pattern_list illegal;
  ARRAY(cusass_word) legal; /* the cluster's values that belong to the form */
  uint8_t flag_bits[CUSASS_MAX_OPERANDS][CUSASS_FLAGS];
  uint8_t varying_flags[CUSASS_MAX_OPERANDS];
  bool too_large;
};

struct cluster {
  cusass_word bits;
  struct cell *cells;      /* by value; NULL until enumerated */
  struct factors *factors; /* NULL until worked out */
};

struct observation {
  cusass_word word;
  struct answer answer; /* owns its text */
  bool settled;         /* the form would be wider with it, but cannot be made so */
};

/* A legal word that may need a form of its own. */
struct seed {
  cusass_word word;
  const char *signature;
  int merit;
};

typedef ARRAY(struct seed) seed_list;

struct study {
  struct seed seed;
  cusass_word held; /* operand bits that stay as in the seed, which is an exception for them */
  word_list hints;  /* words that may be of this form too */
  const cusass_word *compiled;
  size_t compiled_count;
  uint64_t random;

  cusass_word base;
  struct reading reading; /* of the base */
  unsigned relative;      /* the operands that are branch targets */
  cusass_word field_bits; /* with the guard and the control fields */
  cusass_word fixed_control, unprinted_control;
  uint8_t reuse_bits[CUSASS_MAX_OPERANDS];
  ARRAY(struct cluster) clusters;
  pattern_list barred;
  ARRAY(struct observation) observations;

  struct form form;
  cusass_form *description;
  seed_list strays;
  const char *failure; /* why there is no form, or NULL */
};

/* ---- fields.c ---- */
/* How well a word suits as a base: its operands are all printed, and far from special values. */
int reading_merit(const struct reading *reading);
/* Chooses the base word, and finds the slots and the one-bit clusters. With `climb` the base may
 * print optional operands that the seed does not. */
bool find_fields(struct study *study, bool climb);

static inline bool is_following_register(const cusass_field *field) {
  return field->width >= 6 && field->width <= 8 && field->bias > 0 && field->bias < 8;
}

/* ---- clusters.c ---- */
/* Fills a cell from a word that differs from the base in clusters only. */
bool read_cell(const struct study *study, const struct reading *reading, struct cell *out);
struct seed make_seed(cusass_word word, const struct reading *reading);
void note_stray(struct study *study, cusass_word word, const struct reading *reading);
/* The bits of all clusters that meet `bits`. */
cusass_word whole_clusters(const struct study *study, cusass_word bits);
/* Makes one cluster of those that meet `bits`, unless it would be too large. */
bool join_clusters(struct study *study, cusass_word bits);
/* Holds bits at the base's values: these, or the smallest cluster that meets them. */
void pin_bits(struct study *study, cusass_word bits);
void pin_smallest(struct study *study, cusass_word bits);
void bar(struct study *study, cusass_pattern pattern);
/* `verdicts` is as for cover(). */
void bar_all(struct study *study, cusass_word bits, const uint8_t *verdicts);
bool is_barred(const struct study *study, cusass_word word);
void enumerate_clusters(struct study *study);
void cluster_free(struct cluster *cluster);

/* ---- factor.c, and compose.c ---- */
struct factors *factor_cluster(const struct study *study, const struct cluster *cluster);
void factors_free(struct factors *factors);
/* Brings the form up to date with the clusters, joining those that print in the same place. */
bool compose_form(struct study *study);

/* ---- control.c ---- */
void measure_control(struct study *study);
/* The unprinted bits that make nvdisasm put a space before the `;` of any of these words. */
cusass_word measure_spacing(const word_list *legal);

/* ---- samples.c ---- */
void add_pair_samples(const struct study *study, word_list *out);
void add_random_samples(struct study *study, size_t count, word_list *out);
void add_wild_samples(struct study *study, size_t count, word_list *out);
void add_compiled_samples(const struct study *study, word_list *out);

/* ---- judge.c ---- */
enum outcome {
  AGREES,
  REFUSED, /* rightly */
  MISSED,  /* refused, though it has this form's operands */
  WRONG    /* nvdisasm prints other text, or differs on whether it or its schedule is legal */
};
enum outcome judge(const struct study *study, cusass_word word, const struct answer *answer);
/* Finds the optional operands and the styles that explain the most observations. */
void fit_styles(struct study *study);

/* ---- refine.c ---- */
/* Changes the clusters to answer some of the counterexamples. False if there are none. */
bool refine(struct study *study);

/* ---- study.c ---- */
/* From the fields to a tested form. */
bool complete_study(struct study *study);
/* Prints why there is no form, with a counterexample if there is one. */
void report_failure(const struct study *study);
void study_free(struct study *study);

#endif
