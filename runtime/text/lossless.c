/* Text that pins every bit of its word. */
#include "put.h"

bool cusass_may_lose_bits(const cusass_instruction *instruction) {
  const cusass_form *form = instruction->form;
  cusass_word origin = instruction->origin;
  cusass_pattern usual = {form->unprinted.mask, cusass_usual_bits(form, origin)};
  if (!cusass_matches(&form->fixed, origin))
    return form->ambiguous_count != 0;
  return !cusass_matches(&usual, origin) || cusass_is_ambiguous(form, origin);
}

static char *put_bits(char *out, cusass_word word, cusass_word mask) {
  const char *start = out;
  for (unsigned bit = 0; bit < 128; bit++) {
    uint64_t value = (bit < 64 ? word.lo : word.hi) >> bit % 64 & 1;
    if (!((bit < 64 ? mask.lo : mask.hi) >> bit % 64 & 1))
      continue;
    bool first = out == start;
    if (first)
      *out++ = ' ';
    *out++ = first ? '{' : ',';
    if (bit >= 100)
      *out++ = '1';
    if (bit >= 10)
      *out++ = (char)('0' + bit / 10 % 10);
    *out++ = (char)('0' + bit % 10);
    *out++ = '=';
    *out++ = (char)('0' + value);
  }
  if (out != start)
    *out++ = '}';
  return out;
}

static size_t put_raw_word(char *out, cusass_word word) {
  memcpy(out, ".inst 0x", sizeof ".inst 0x");
  char *end = cusass_put_digits(cusass_put_digits(out + 8, word.hi, 16), word.lo, 16);
  *end = '\0';
  return (size_t)(end - out);
}

static bool find_own_target(void *user, const char *name, size_t length, uint64_t *address) {
  (void)name, (void)length;
  *address = *(const uint64_t *)user;
  return true;
}

/* Assembles the text from `start` to `end`, and adds the bits in which that misses `word`. Returns
 * NULL if it does not assemble. */
static char *pin_word(const cusass_set *set, const char *start, char *end, cusass_word word,
                      const cusass_context *context) {
  cusass_word assembled;
  cusass_word pinned = {0, 0};
  cusass_diagnostic fault;
  cusass_status status =
      cusass_assemble(set, start, (size_t)(end - start), context, &assembled, &fault);
  if (CUSASS_ERROR(status) == CUSASS_NO_DESCRIPTOR) {
    /* The word has no descriptor, and must say that it is not the form that hides one. */
    const cusass_pattern *other = &fault.form->fixed;
    pinned = (cusass_word){(word.lo ^ other->value.lo) & other->mask.lo,
                           (word.hi ^ other->value.hi) & other->mask.hi};
    status = cusass_assemble(set, start, (size_t)(put_bits(end, word, pinned) - start), context,
                             &assembled, NULL);
  }
  if (status != CUSASS_OK)
    return NULL;
  return put_bits(
      end, word,
      (cusass_word){pinned.lo | (word.lo ^ assembled.lo), pinned.hi | (word.hi ^ assembled.hi)});
}

size_t cusass_format_lossless(const cusass_set *set, const cusass_instruction *instruction,
                              uint64_t address, const char *label, char *out) {
  *out = '\0';
  if (!instruction->form)
    return 0;
  cusass_view view = {.address = address, .label = label, .lossless = true};
  cusass_word controlled = cusass_controlled_origin(instruction);
  char *end = cusass_put_body(cusass_put_control(out, controlled.hi), instruction, &view);
  cusass_word word;
  if (cusass_may_lose_bits(instruction) && cusass_encode(instruction, &word) == CUSASS_OK) {
    uint64_t target = 0;
    (void)cusass_branch_target(instruction, address, &target);
    cusass_context context = {.address = address, .find_label = find_own_target, .user = &target};
    end = pin_word(set, out, end, word, &context);
    if (!end)
      return put_raw_word(out, word);
  }
  const cusass_pattern unspaced = cusass_unspaced_words(set, instruction->form);
  return (size_t)(cusass_put_end(end, &unspaced, controlled) - out);
}
