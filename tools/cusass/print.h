/* Machine code as text, in each of the styles. */
#ifndef TOOL_PRINT_H
#define TOOL_PRINT_H

#include "buffer.h"
#include "cubin.h"

/* Instructions `first` up to `end` of a kernel. */
struct excerpt {
  const cusass_set *set;
  const struct kernel *kernel;
  size_t first, end;
};

enum { FILTER_SIZE = 1 << 12 };

/* Rules out most words as branches by their lowest bits, which is cheaper than classifying them. */
struct branch_filter {
  const cusass_set *set;
  bool passes[FILTER_SIZE];
};

void build_branch_filter(struct branch_filter *filter, const cusass_set *set);

static inline bool may_branch(const struct branch_filter *filter, cusass_word word) {
  return filter->passes[word.lo % FILTER_SIZE];
}

/* Notes the branches and their targets for print_lossless. The caller frees the result. */
unsigned char *mark_branches(const struct branch_filter *filter, const struct kernel *kernel);

void print_lossless(const struct excerpt *excerpt, const unsigned char *marks, struct buffer *text);
void print_plain(const struct excerpt *excerpt, struct buffer *text);
/* Each object starts with `opening`: a brace, and the members that the whole kernel shares. */
void print_json(const struct excerpt *excerpt, const struct buffer *opening, struct buffer *text);

/* "UR" for CUSASS_UR; for other operands than registers, a word such as "constant". */
const char *kind_name(unsigned kind);

#endif
