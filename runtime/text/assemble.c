/* From one line of text to its word. */
#include "text.h"

static cusass_status fail_at(cusass_binding *binding, cusass_status status, size_t offset) {
  binding->diagnostic.offset = offset;
  return status;
}

static bool same_word(cusass_word a, cusass_word b) {
  return a.lo == b.lo && a.hi == b.hi;
}

static cusass_status choose_control(cusass_binding *binding) {
  cusass_line *line = binding->line;
  binding->has_control = line->has_control || binding->original;
  if (line->has_control)
    return CUSASS_OK;
  if (!binding->original && !binding->context->control)
    return fail_at(binding, CUSASS_NO_CONTROL, line->guard_offset);
  line->instruction.control =
      binding->original ? binding->original->control : *binding->context->control;
  return CUSASS_OK;
}

/* Tries the forms whose filters the line passes, or else those that it does not. */
static inline bool try_forms(cusass_binding *binding, const cusass_mnemonic *mnemonic,
                             bool passing) {
  const uint64_t key = binding->line->key;
  const cusass_filter *filters = mnemonic->filters;
  for (size_t i = 0, count = mnemonic->form_count; i < count; i++) {
    if (((key & filters[i].mask) == filters[i].value) != passing)
      continue;
    if (cusass_bind(binding, mnemonic->forms[i]))
      return true;
    if (binding->refused)
      break;
  }
  return false;
}

static cusass_status choose_form(const cusass_set *set, cusass_binding *binding) {
  cusass_line *line = binding->line;
  const cusass_instruction *original = binding->original;
  const cusass_mnemonic *mnemonic = cusass_find_mnemonic(set, line->mnemonic);
  if (!mnemonic)
    return fail_at(binding, CUSASS_UNKNOWN_MNEMONIC, line->mnemonic_offset);
  cusass_status status = choose_control(binding);
  if (status != CUSASS_OK)
    return status;
  line->instruction.origin = original ? original->origin : (cusass_word){0, 0};
  binding->refused = false;
  binding->rank = 0;
  binding->status = CUSASS_NO_FORM;
  if (original && cusass_bind(binding, original->form))
    return CUSASS_OK;
  /* The second pass only looks for the nearest form. */
  return try_forms(binding, mnemonic, true) ||
                 (!binding->refused && try_forms(binding, mnemonic, false))
             ? CUSASS_OK
             : binding->status;
}

/* nvdisasm's text cannot tell some words apart. If the line says just what the origin's own text
 * does, it means the origin, with the line's control fields. */
static bool prefer_origin(const cusass_set *set, cusass_binding *binding) {
  const cusass_line *written = binding->line;
  cusass_word origin = binding->original->origin;
  char text[CUSASS_TEXT_SIZE];
  cusass_line line;
  size_t offset = 0;
  size_t length = cusass_format(set, binding->original, binding->context->address, text);
  if (cusass_scan(text, length, false, &line, &offset) != CUSASS_OK ||
      line.token_count != written->token_count)
    return false;
  line.has_control = true;
  line.instruction.control = written->instruction.control;
  cusass_binding again = *binding;
  again.line = &line;
  cusass_instruction decoded;
  if (choose_form(set, &again) != CUSASS_OK || !same_word(again.word, binding->word) ||
      cusass_set_control(&origin, written->instruction.control) != CUSASS_OK ||
      cusass_decode(set, origin, &decoded) != CUSASS_OK)
    return false;
  binding->word = origin;
  return true;
}

static bool has_usual_bits(const cusass_instruction *instruction) {
  const cusass_form *form = instruction->form;
  cusass_pattern usual = {form->unprinted.mask, cusass_usual_bits(form, instruction->origin)};
  return cusass_matches(&usual, instruction->origin);
}

/* An origin whose text differs from the line's may be that instruction before an edit. But if it
 * has bits that no compiler writes, it is more likely the halves of two words. */
static cusass_status choose_word(const cusass_set *set, cusass_binding *binding) {
  const cusass_instruction *original = binding->original;
  cusass_status status = choose_form(set, binding);
  if (status != CUSASS_OK || !original || same_word(binding->word, original->origin) ||
      prefer_origin(set, binding) || has_usual_bits(original))
    return status;
  binding->original = NULL;
  return choose_form(set, binding);
}

/* The word's control fields and nvdisasm's text, or false if it has none. */
static bool describe_word(const cusass_set *set, cusass_word word, cusass_word *control,
                          char text[CUSASS_TEXT_SIZE]) {
  cusass_instruction instruction;
  if (cusass_decode(set, word, &instruction) != CUSASS_OK)
    return false;
  cusass_view view = {.address = 0};
  *cusass_put_body(text, &instruction, &view) = '\0';
  return cusass_set_control(control, instruction.control) == CUSASS_OK;
}

static cusass_status apply_bits(const cusass_set *set, cusass_binding *binding) {
  const cusass_pattern *bits = &binding->line->bits;
  cusass_word word = {(binding->word.lo & ~bits->mask.lo) | bits->value.lo,
                      (binding->word.hi & ~bits->mask.hi) | bits->value.hi};
  char texts[2][CUSASS_TEXT_SIZE];
  cusass_word controls[2] = {{0, 0}, {0, 0}};
  if (!describe_word(set, binding->word, &controls[0], texts[0]) ||
      !describe_word(set, word, &controls[1], texts[1]) || strcmp(texts[0], texts[1]) != 0 ||
      !same_word(controls[0], controls[1])) {
    binding->diagnostic = (cusass_diagnostic){.form = binding->form, .operand = -1};
    return fail_at(binding, CUSASS_BAD_BITS, binding->line->bits_offset);
  }
  binding->word = word;
  return CUSASS_OK;
}

static cusass_status assemble_scanned(const cusass_set *set, cusass_binding *binding) {
  const cusass_pattern *bits = &binding->line->bits;
  if (binding->line->is_raw) {
    binding->word = bits->value;
    binding->form = NULL;
    binding->has_control = true;
    return CUSASS_OK;
  }
  const cusass_word *origin = binding->context->origin;
  cusass_instruction original;
  if (origin && cusass_decode(set, *origin, &original) == CUSASS_OK &&
      strcmp(original.form->mnemonic, binding->line->mnemonic) == 0)
    binding->original = &original;
  cusass_status status = choose_word(set, binding);
  binding->original = NULL;
  if (status != CUSASS_OK)
    return status;
  if (bits->mask.lo | bits->mask.hi)
    status = apply_bits(set, binding);
  /* The origin's word, or bits in braces, may belong to another form with the same text. */
  if (status == CUSASS_OK && !cusass_matches(&binding->form->fixed, binding->word))
    binding->form = cusass_classify(set, binding->word);
  return status;
}

cusass_status cusass_assemble_afresh(const cusass_set *set, const char *text, size_t length,
                                     const cusass_context *context, cusass_line *line,
                                     cusass_binding *binding) {
  *binding = (cusass_binding){
      .line = line, .context = context, .label_operand = -1, .diagnostic = {.operand = -1}};
  cusass_status status =
      cusass_scan(text, length, context->is_format_1, line, &binding->diagnostic.offset);
  if (status == CUSASS_OK)
    status = assemble_scanned(set, binding);
  /* Synonyms are rare, so only a line that has failed pays for the search. */
  char renamed[CUSASS_LINE_SIZE];
  size_t offset = 0;
  if (status != CUSASS_OK &&
      (length = cusass_replace_synonyms(set->synonyms, text, length, renamed)) != 0 &&
      cusass_scan(renamed, length, context->is_format_1, line, &offset) == CUSASS_OK) {
    cusass_diagnostic as_written = binding->diagnostic;
    status = assemble_scanned(set, binding);
    binding->diagnostic.offset = as_written.offset;
    binding->depends_on_numbers = true; /* its tokens' offsets are not the text's */
  }
  return status;
}

cusass_status cusass_assemble(const cusass_set *set, const char *text, size_t length,
                              const cusass_context *context, cusass_word *out,
                              cusass_diagnostic *diagnostic) {
  static const cusass_context nowhere = {.address = 0};
  cusass_line line;
  cusass_binding binding;
  cusass_status status =
      cusass_assemble_afresh(set, text, length, context ? context : &nowhere, &line, &binding);
  if (status == CUSASS_OK)
    *out = binding.word;
  else if (diagnostic)
    *diagnostic = binding.diagnostic;
  return status;
}

cusass_status cusass_parse(const cusass_set *set, const char *text, size_t length,
                           const cusass_context *context, cusass_instruction *out,
                           cusass_diagnostic *diagnostic) {
  cusass_word word;
  cusass_status status = cusass_assemble(set, text, length, context, &word, diagnostic);
  if (status != CUSASS_OK)
    return status;
  status = cusass_decode(set, word, out);
  if (status != CUSASS_OK && diagnostic)
    *diagnostic = (cusass_diagnostic){.operand = -1};
  return status;
}
