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
  const cusass_context *context = binding->context;
  cusass_statement *statement = binding->statement;
  if (statement->has_control)
    return CUSASS_OK;
  if (!context->origin && !context->control)
    return fail_at(binding, CUSASS_NO_CONTROL, statement->guard_offset);
  statement->instruction.control =
      context->origin ? cusass_get_control(*context->origin) : *context->control;
  return CUSASS_OK;
}

/* Tries the forms whose sieves the statement passes, or else those that it does not. */
static inline bool try_forms(cusass_binding *binding, const cusass_mnemonic *mnemonic,
                             bool passing) {
  const uint64_t key = binding->statement->key;
  const cusass_sieve *sieves = mnemonic->sieves;
  for (size_t i = 0, count = mnemonic->form_count; i < count; i++) {
    if (((key & sieves[i].mask) == sieves[i].value) != passing)
      continue;
    if (cusass_bind(binding, mnemonic->forms[i]))
      return true;
    if (binding->refused)
      break;
  }
  return false;
}

static cusass_status choose_form(const cusass_set *set, cusass_binding *binding) {
  cusass_statement *statement = binding->statement;
  const cusass_instruction *original = binding->original;
  const cusass_mnemonic *mnemonic = cusass_find_mnemonic(set, statement->mnemonic);
  if (!mnemonic)
    return fail_at(binding, CUSASS_UNKNOWN_MNEMONIC, statement->mnemonic_offset);
  cusass_status status = choose_control(binding);
  if (status != CUSASS_OK)
    return status;
  statement->instruction.origin = original ? original->origin : (cusass_word){0, 0};
  binding->refused = false;
  binding->rank = 0;
  binding->status = CUSASS_NO_FORM;
  if (original && strcmp(original->form->mnemonic, statement->mnemonic) == 0 &&
      cusass_bind(binding, original->form))
    return CUSASS_OK;
  /* The second pass only looks for the nearest form. */
  return try_forms(binding, mnemonic, true) ||
                 (!binding->refused && try_forms(binding, mnemonic, false))
             ? CUSASS_OK
             : binding->status;
}

/* nvdisasm's text cannot tell some words apart. If the statement says just what the origin's own
 * text does, it means the origin. */
static void prefer_origin(const cusass_set *set, cusass_binding *binding) {
  const cusass_statement *written = binding->statement;
  cusass_word origin = binding->original->origin;
  char text[CUSASS_TEXT_SIZE];
  cusass_statement statement;
  size_t offset = 0;
  size_t length = cusass_format(set, binding->original, binding->context->address, text);
  if (cusass_scan(text, length, &statement, &offset) != CUSASS_OK ||
      statement.token_count != written->token_count)
    return;
  statement.has_control = true;
  statement.instruction.control = written->instruction.control;
  cusass_binding again = *binding;
  again.statement = &statement;
  cusass_instruction decoded;
  if (choose_form(set, &again) == CUSASS_OK && same_word(again.word, binding->word) &&
      cusass_set_control(&origin, written->instruction.control) == CUSASS_OK &&
      cusass_decode(set, origin, &decoded) == CUSASS_OK)
    binding->word = origin;
}

/* The word's control fields and nvdisasm's text, or false if it has none. */
static bool describe_word(const cusass_set *set, cusass_word word, cusass_word *control,
                          char text[CUSASS_TEXT_SIZE]) {
  cusass_instruction instruction;
  if (cusass_decode(set, word, &instruction) != CUSASS_OK)
    return false;
  cusass_view view = {0, NULL, false};
  *cusass_put_body(text, &instruction, &view) = '\0';
  return cusass_set_control(control, instruction.control) == CUSASS_OK;
}

static cusass_status apply_bits(const cusass_set *set, cusass_binding *binding) {
  const cusass_pattern *bits = &binding->statement->bits;
  cusass_word word = {(binding->word.lo & ~bits->mask.lo) | bits->value.lo,
                      (binding->word.hi & ~bits->mask.hi) | bits->value.hi};
  char texts[2][CUSASS_TEXT_SIZE];
  cusass_word controls[2] = {{0, 0}, {0, 0}};
  if (!describe_word(set, binding->word, &controls[0], texts[0]) ||
      !describe_word(set, word, &controls[1], texts[1]) || strcmp(texts[0], texts[1]) != 0 ||
      !same_word(controls[0], controls[1])) {
    binding->diagnostic.form = binding->form;
    return fail_at(binding, CUSASS_BAD_BITS, binding->statement->bits_offset);
  }
  binding->word = word;
  return CUSASS_OK;
}

static cusass_status assemble_statement(const cusass_set *set, cusass_binding *binding) {
  const cusass_pattern *bits = &binding->statement->bits;
  if (binding->statement->is_raw) {
    binding->word = bits->value;
    return CUSASS_OK;
  }
  cusass_status status = choose_form(set, binding);
  if (status != CUSASS_OK)
    return status;
  if (binding->original && !same_word(binding->word, binding->original->origin))
    prefer_origin(set, binding);
  return bits->mask.lo | bits->mask.hi ? apply_bits(set, binding) : CUSASS_OK;
}

cusass_status cusass_assemble(const cusass_set *set, const char *text, size_t length,
                              const cusass_context *context, cusass_word *out,
                              cusass_diagnostic *diagnostic) {
  static const cusass_context nowhere = {0, NULL, NULL, NULL, NULL};
  cusass_statement statement;
  cusass_instruction original;
  cusass_binding binding;
  binding.statement = &statement;
  binding.context = context = context ? context : &nowhere;
  binding.original = NULL;
  binding.diagnostic = (cusass_diagnostic){0, NULL};
  if (context->origin && cusass_decode(set, *context->origin, &original) == CUSASS_OK)
    binding.original = &original;
  cusass_status status = cusass_scan(text, length, &statement, &binding.diagnostic.offset);
  if (status == CUSASS_OK)
    status = assemble_statement(set, &binding);
  /* Synonyms are rare, so only a line that has failed pays for the search. */
  char renamed[CUSASS_LINE_SIZE];
  size_t offset = 0;
  if (status != CUSASS_OK &&
      (length = cusass_replace_synonyms(set->synonyms, text, length, renamed)) != 0 &&
      cusass_scan(renamed, length, &statement, &offset) == CUSASS_OK) {
    cusass_diagnostic as_written = binding.diagnostic;
    status = assemble_statement(set, &binding);
    binding.diagnostic.offset = as_written.offset;
  }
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
    *diagnostic = (cusass_diagnostic){0, NULL};
  return status;
}
