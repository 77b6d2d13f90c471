/* Refuses an edit to a relocated operand such as 32@lo(table), which the relocation would undo. */
#include "patch.h"

#include <stdlib.h>

enum { LOW_HALF_TYPE = 56, HIGH_HALF_TYPE = 57, MAX_SHOWN = 200 };

/* NVIDIA's listings add __N to a name that the cubin repeats. */
static bool names_symbol(const struct expression *expression, const char *symbol) {
  const char *name = memchr(expression->text, '(', (size_t)(expression->end - expression->text));
  while (*name == '(' || is_blank(*name))
    name++;
  size_t length = strlen(symbol);
  if ((size_t)(expression->end - name) <= length || memcmp(name, symbol, length) != 0)
    return false;
  const char *rest = name + length;
  if (rest[0] == '_' && rest[1] == '_' && strspn(rest + 2, "0123456789"))
    rest += 2 + strspn(rest + 2, "0123456789");
  return !is_name_character(*rest);
}

static bool has_half(const struct expression *expression, unsigned type) {
  const char *wanted = type == LOW_HALF_TYPE ? "32@lo(" : type == HIGH_HALF_TYPE ? "32@hi(" : NULL;
  return !wanted || find_text(expression->text, expression->end, wanted) == expression->text;
}

/* False if it adds something other than a number. */
static bool read_addend(const struct block *block, const struct expression *expression,
                        int64_t *addend) {
  const char *at = find_text(expression->text, expression->end, "+");
  *addend = 0;
  if (!at)
    return true;
  for (at++; is_blank(*at);)
    at++;
  const char *end = at + (*at == '-');
  while (is_name_character(*end))
    end++;
  if (*end == '@')
    return block_find_label(block, at, (size_t)(end - at), (uint64_t *)addend);
  char *parsed = NULL;
  *addend = strtoll(at, &parsed, 0);
  return parsed == end && end > at;
}

static bool holds_number(const struct edit *edit, size_t index, int64_t number) {
  cusass_instruction old;
  if (cusass_decode(edit->patch->set, kernel_word(&edit->before, index), &old))
    return false;
  for (unsigned i = 0; i < cusass_form_operand_count(old.form); i++)
    if (old.operands[i].kind >= CUSASS_INT && old.operands[i].value == number)
      return true;
  return false;
}

static bool describes(const struct edit *edit, const struct expression *expression,
                      const struct relocation *relocation) {
  int64_t addend = 0;
  return names_symbol(expression, relocation->symbol) && has_half(expression, relocation->type) &&
         read_addend(edit->block, expression, &addend) &&
         (relocation->has_addend ? addend == relocation->addend
                                 : holds_number(edit, expression->index, addend));
}

static void check_expression(const struct edit *edit, const struct expression *expression) {
  const struct records *records = &edit->patch->records;
  uint64_t offset = expression->index * CUSASS_WORD_BYTES;
  size_t end = records_find(records, edit->before.section, offset + CUSASS_WORD_BYTES);
  const char *symbol = NULL;
  for (size_t i = records_find(records, edit->before.section, offset); i < end; i++) {
    const struct relocation *relocation = &records->all.items[i].relocation;
    if (!relocation->symbol || !*relocation->symbol)
      continue;
    if (describes(edit, expression, relocation))
      return;
    symbol = relocation->symbol;
  }
  if (symbol)
    REFUSE(edit, expression->index,
           "a relocation against %.*s fills in this operand, so its expression cannot change",
           MAX_SHOWN, symbol);
}

void check_expressions(const struct edit *edit) {
  for (size_t i = 0; i < edit->block->expressions.count; i++)
    check_expression(edit, &edit->block->expressions.items[i]);
}
