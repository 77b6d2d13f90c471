/* What a line must look like for a form to be worth trying. */
#include "emit.h"

#include <inttypes.h>

static cusass_sieve sieve_operands(const struct form *form) {
  cusass_sieve sieve = {UINT32_MAX, 0};
  for (unsigned i = 0, used = 0; i < form->slot_count && used < 32; i++) {
    unsigned kind_class = cusass_sieve_class(form->slots[i].kind);
    if (!kind_class)
      continue;
    if (form->slots[i].style & CUSASS_STYLE_OPTIONAL) {
      sieve.mask = ((uint64_t)1 << used) - 1;
      break;
    }
    sieve.value |= (uint64_t)kind_class << used & UINT32_MAX;
    used += 3;
  }
  return sieve;
}

void emit_sieve(cusass_buffer *code, const struct form *form) {
  cusass_sieve sieve = sieve_operands(form);
  const struct table *first = form->tables.count ? &form->tables.items[0] : NULL;
  if (first && first->role == CUSASS_TABLE_MODIFIER && first->rows.count == 1 &&
      !form->aliases.count) {
    const cusass_row *row = &first->rows.items[0];
    uint64_t mask = (((uint64_t)1 << 8 * (row->length < 4 ? row->length : 4)) - 1) << 32;
    sieve.mask |= mask;
    sieve.value |= cusass_sieve_modifiers(row->text) & mask;
  }
  say(code, "  {0x%" PRIx64 ", 0x%" PRIx64 "}, /* %s */\n", sieve.mask, sieve.value, form->name);
}
