/* What the library's own parts need of a kernel beyond cusass_kernel.h. */
#ifndef LIB_KERNEL_KERNEL_H
#define LIB_KERNEL_KERNEL_H

#include "cusass_kernel.h"
#include "lib/base/array.h"
#include "lib/base/names.h"
#include "lib/base/report.h"

struct cusass_kernel_storage {
  ARRAY(char *) strings;
  size_t string_bytes;
  struct names labels_by_name;
  struct names symbols; /* 1 + the index of the string, which all its relocations share */
  /* Built when first needed. An item may be out of date, so readers check it. */
  ARRAY(cusass_label) labels_by_index;
  /* The ends of the chain that grew last, so that a long jump table takes linear time. */
  uint32_t first_annotation, last_annotation;
};

/* An error at a statement. Its value is false. */
#define KERNEL_ERROR(report, kernel, index, ...)                                                   \
  REPORT_ERROR(report, cusass_kernel_location(kernel, index), __VA_ARGS__)
/* In place of an index: the kernel as a whole. */
#define WHOLE_KERNEL SIZE_MAX

static inline uint64_t offset_of_index(size_t index) {
  return (uint64_t)index * CUSASS_WORD_BYTES;
}

static inline uint64_t offset_of_label(const cusass_kernel *kernel, cusass_label label) {
  return label ? offset_of_index(kernel->labels.items[label].index) : 0;
}

static inline uint64_t round_up_to(uint64_t number, uint64_t multiple) {
  return multiple > 1 ? (number + multiple - 1) / multiple * multiple : number;
}

static inline bool words_are_equal(cusass_word a, cusass_word b) {
  return a.lo == b.lo && a.hi == b.hi;
}

/* The word without its control fields and reuse bits. */
static inline cusass_word operation_bits(cusass_word word) {
  enum { FIRST_CONTROL_BIT = 105 - 64 };
  return (cusass_word){word.lo, word.hi & ((UINT64_C(1) << FIRST_CONTROL_BIT) - 1)};
}

/* The statement that this one was in `original`, if only its control fields differ; or NULL. */
static inline const cusass_statement *unchanged_statement(const cusass_statement *statement,
                                                          const cusass_kernel *original) {
  if (!original || !statement->origin || statement->origin > original->statements.count)
    return NULL;
  const cusass_statement *old = &original->statements.items[statement->origin - 1];
  return words_are_equal(operation_bits(old->word), operation_bits(statement->word)) ? old : NULL;
}

/* The facts of a word's form. A word without a form, whose `*form` is NULL, has none of note. */
static inline const cusass_facts *facts_of_word(const cusass_set *set, cusass_word word,
                                                const cusass_form **form) {
  static const cusass_facts none = {
      .target_operand = -1, .role_operand = -1, .address_operand = -1, .constant_operand = -1};
  *form = set ? cusass_classify(set, word) : NULL;
  return *form ? cusass_form_facts(*form) : &none;
}

static inline const cusass_facts *facts_at(const cusass_kernel *kernel, size_t index) {
  const cusass_form *form;
  return facts_of_word(kernel->set, kernel->statements.items[index].word, &form);
}

static inline bool has_relative_operand(const cusass_facts *facts) {
  return facts->target != CUSASS_TARGET_NONE && !facts->is_absolute;
}

/* The statement's mnemonic, for a message. */
const char *mnemonic_at(const cusass_kernel *kernel, size_t index);
/* The flow of this very word, which its guard may make conditional. */
cusass_flow flow_at(const cusass_kernel *kernel, size_t index);
/* Whether the next statement can run after this one without a branch to it. */
bool falls_through(const cusass_kernel *kernel, size_t index);

/* Gives the statement a label for the place that its word names. False if no instruction starts
 * there, or memory runs out. */
bool resolve_target(cusass_kernel *kernel, size_t index, const cusass_form *form);

/* cusass_kernel_resolve, which excuses a target that `original`, unless NULL, lacks too. With
 * `only_changes`, it passes over instructions that needed nothing in the original. */
bool resolve_kernel(cusass_kernel *kernel, const cusass_kernel *original, bool only_changes,
                    cusass_report *report);

struct index_list {
  uint32_t *items;
  size_t count, capacity;
};

/* Lists the statements that may leave the straight path or change the register count, so that
 * checks need not classify every word again. False when memory runs out. */
bool find_control_statements(const cusass_kernel *kernel, struct index_list *list);

/* Whether both words have a form, and the same mnemonic. */
bool have_same_mnemonic(const cusass_set *set, cusass_word a, cusass_word b);

/* Whether both words have the same form, and the same numbers in their operands. */
bool have_same_numbers(const cusass_set *set, cusass_word a, cusass_word b);

/* The statement's first annotation of that kind, or NULL. */
const cusass_annotation *find_annotation(const cusass_kernel *kernel, size_t index,
                                         cusass_annotation_kind kind);

/* A new label before statement `index`, or 0. */
cusass_label add_anchored_label(cusass_kernel *kernel, size_t index, cusass_anchor anchor);

#endif
