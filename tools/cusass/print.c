#include "print.h"

enum { LINE_BYTES = CUSASS_TEXT_SIZE + 64, LABEL_BYTES = 24 };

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

void mark_targets(const cusass_set *set, const struct kernel *kernel, bool *targets) {
  for (size_t i = 0; i < kernel->count; i++) {
    cusass_word word = kernel_word(kernel, i);
    const cusass_form *form = cusass_classify(set, word);
    cusass_instruction instruction;
    if (form && cusass_form_has_target(form) && !cusass_decode(set, word, &instruction))
      targets[labelled_target(kernel, i, &instruction)] = true;
  }
  targets[0] = false;
}

/* Named after the address, so that two listings differ only where their code does. */
static char *put_label(char *at, size_t index) {
  return put_hex(PUT(at, ".L_"), index * CUSASS_WORD_BYTES, 1);
}

static char *put_address(char *at, size_t index) {
  return PUT(put_hex(PUT(at, "/*"), index * CUSASS_WORD_BYTES, 4), "*/ ");
}

static char *put_undecoded(char *at, cusass_word word) {
  return put_word(PUT(at, ".inst "), word);
}

static char *put_lossless(char *at, const struct excerpt *excerpt, size_t index) {
  cusass_word word = kernel_word(excerpt->kernel, index);
  cusass_instruction instruction;
  if (cusass_decode(excerpt->set, word, &instruction))
    return put_undecoded(at, word);
  char label[LABEL_BYTES];
  size_t target = labelled_target(excerpt->kernel, index, &instruction);
  if (target)
    *put_label(label, target) = '\0';
  return at + cusass_format_lossless(excerpt->set, &instruction, index * CUSASS_WORD_BYTES,
                                     target ? label : NULL, at);
}

void print_lossless(const struct excerpt *excerpt, const bool *targets, struct buffer *text) {
  size_t end = excerpt->end;
  for (size_t i = excerpt->first; i < end; i++) {
    char *at = buffer_room(text, LINE_BYTES);
    if (targets[i])
      at = PUT(put_label(at, i), ":\n");
    buffer_keep(text, PUT(put_lossless(put_address(at, i), excerpt, i), "\n"));
  }
  if (end == excerpt->kernel->count && targets[end])
    buffer_keep(text, PUT(put_label(buffer_room(text, LINE_BYTES), end), ":\n"));
}

void print_plain(const struct excerpt *excerpt, struct buffer *text) {
  for (size_t i = excerpt->first; i < excerpt->end; i++) {
    cusass_word word = kernel_word(excerpt->kernel, i);
    cusass_instruction instruction;
    char *at = put_address(buffer_room(text, LINE_BYTES), i);
    if (cusass_decode(excerpt->set, word, &instruction))
      at = put_undecoded(at, word);
    else
      at += cusass_format(&instruction, i * CUSASS_WORD_BYTES, at);
    buffer_keep(text, PUT(at, "\n"));
  }
}
