#include "print.h"

enum { LINE_BYTES = CUSASS_TEXT_SIZE + 64, LABEL_BYTES = 24 };
enum { MARK_BRANCH = 1, MARK_TARGET = 2 };

/* The index of the instruction that this one's branch goes to, or 0 if that gets no label. Address
 * 0 stays a number: a return names it as the kernel's base, whichever instruction stands there. */
static size_t labelled_target(const struct kernel *kernel, size_t index,
                              const cusass_instruction *instruction) {
  uint64_t target = 0;
  if (!cusass_branch_target(instruction, index * CUSASS_WORD_BYTES, &target) ||
      target % CUSASS_WORD_BYTES || target / CUSASS_WORD_BYTES > kernel->count)
    return 0;
  return target / CUSASS_WORD_BYTES;
}

void build_branch_filter(struct branch_filter *filter, const cusass_set *set) {
  *filter = (struct branch_filter){.set = set};
  for (const cusass_form *form = NULL; (form = cusass_next_form(set, form));) {
    if (!cusass_form_has_target(form))
      continue;
    cusass_word mask;
    cusass_word value;
    cusass_form_pattern(form, &mask, &value);
    uint64_t free_bits = ~mask.lo % FILTER_SIZE;
    uint64_t bits = 0;
    do /* over each subset of the free bits */
      filter->passes[(value.lo | bits) % FILTER_SIZE] = true;
    while ((bits = (bits - free_bits) & free_bits));
  }
}

unsigned char *mark_branches(const struct branch_filter *filter, const struct kernel *kernel) {
  unsigned char *marks = zeroed(kernel->count + 1, 1);
  for (size_t i = 0; i < kernel->count; i++) {
    cusass_instruction instruction;
    if (!may_branch(filter, kernel_word(kernel, i)) ||
        cusass_decode(filter->set, kernel_word(kernel, i), &instruction))
      continue;
    size_t target = labelled_target(kernel, i, &instruction);
    if (target) {
      marks[i] |= MARK_BRANCH;
      marks[target] |= MARK_TARGET;
    }
  }
  return marks;
}

/* Named after the address, so that two listings differ only where their code does. */
static char *put_label(char *at, size_t index) {
  return put_hex(PUT(at, ".L_"), index * CUSASS_WORD_BYTES, 1);
}

/* The comment that starts a line. Sixteen lines in a row differ in one digit of it. */
struct address_comment {
  char text[LABEL_BYTES];
  size_t size;
};

static void set_address(struct address_comment *comment, size_t index) {
  char *end = put_hex(PUT(comment->text, "/*"), index * CUSASS_WORD_BYTES, 4);
  comment->size = (size_t)(PUT(end, "*/ ") - comment->text);
}

static inline char *put_address(char *at, struct address_comment *comment, size_t index) {
  if (index % 16 == 0 || !comment->size)
    set_address(comment, index);
  memcpy(at, comment->text, sizeof comment->text);
  at += comment->size;
  put_hex(at - sizeof "0*/ ", index % 16, 1);
  return at;
}

static char *put_undecoded(char *at, cusass_word word) {
  return put_word(PUT(at, ".inst "), word);
}

void print_lossless(const struct excerpt *excerpt, const unsigned char *marks,
                    struct buffer *text) {
  const struct kernel kernel = *excerpt->kernel;
  const cusass_set *set = excerpt->set;
  struct address_comment comment = {0};
  size_t end = excerpt->end;
  for (size_t i = excerpt->first; i < end; i++) {
    char *at = buffer_room(text, LINE_BYTES);
    if (marks[i] & MARK_TARGET)
      at = PUT(put_label(at, i), ":\n");
    at = put_address(at, &comment, i);
    cusass_instruction instruction;
    char label[LABEL_BYTES];
    if (cusass_decode(set, kernel_word(&kernel, i), &instruction)) {
      at = put_undecoded(at, kernel_word(&kernel, i));
    } else {
      bool labelled = marks[i] & MARK_BRANCH;
      if (labelled)
        *put_label(label, labelled_target(&kernel, i, &instruction)) = '\0';
      at += cusass_format_lossless(set, &instruction, i * CUSASS_WORD_BYTES,
                                   labelled ? label : NULL, at);
    }
    buffer_keep(text, PUT(at, "\n"));
  }
  if (end == kernel.count && marks[end] & MARK_TARGET)
    buffer_keep(text, PUT(put_label(buffer_room(text, LINE_BYTES), end), ":\n"));
}

void print_plain(const struct excerpt *excerpt, struct buffer *text) {
  const struct kernel kernel = *excerpt->kernel;
  const cusass_set *set = excerpt->set;
  struct address_comment comment = {0};
  for (size_t i = excerpt->first, end = excerpt->end; i < end; i++) {
    cusass_instruction instruction;
    char *at = put_address(buffer_room(text, LINE_BYTES), &comment, i);
    if (cusass_decode(set, kernel_word(&kernel, i), &instruction))
      at = put_undecoded(at, kernel_word(&kernel, i));
    else
      at += cusass_format(set, &instruction, i * CUSASS_WORD_BYTES, at);
    buffer_keep(text, PUT(at, "\n"));
  }
}
