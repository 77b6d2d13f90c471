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

/* Marks the instructions that branches go to, and the kernel's end, in `count + 1` zeroed flags. */
void mark_targets(const cusass_set *set, const struct kernel *kernel, bool *targets);

void print_lossless(const struct excerpt *excerpt, const bool *targets, struct buffer *text);
void print_plain(const struct excerpt *excerpt, struct buffer *text);
/* Each object starts with `opening`: a brace, and the members that the whole kernel shares. */
void print_json(const struct excerpt *excerpt, const struct buffer *opening, struct buffer *text);

/* "UR" for CUSASS_UR; for other operands than registers, a word such as "constant". */
const char *kind_name(unsigned kind);

#endif
