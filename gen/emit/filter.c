/* What a line must look like for a form to be worth trying. */
#include "emit.h"

#include <inttypes.h>

static cusass_filter filter_operands(const struct form *form) {
  cusass_filter filter = {UINT32_MAX, 0};
  for (unsigned i = 0, used = 0; i < form->slot_count && used < 32; i++) {
    unsigned kind_class = cusass_filter_class(form->slots[i].kind);
    if (!kind_class)
      continue;
    if (form->slots[i].style & CUSASS_STYLE_OPTIONAL) {
      filter.mask = ((uint64_t)1 << used) - 1;
      break;
    }
    filter.value |= (uint64_t)kind_class << used & UINT32_MAX;
    used += 3;
  }
  return filter;
}

void emit_filter(cusass_buffer *code, const struct form *form) {
  cusass_filter filter = filter_operands(form);
  const struct table *first = form->tables.count ? &form->tables.items[0] : NULL;
  if (first && first->role == CUSASS_TABLE_MODIFIER && first->rows.count == 1 &&
      !form->aliases.count) {
    const cusass_row *row = &first->rows.items[0];
    uint64_t mask = (((uint64_t)1 << 8 * (row->length < 4 ? row->length : 4)) - 1) << 32;
    filter.mask |= mask;
    filter.value |= cusass_filter_modifiers(row->text) & mask;
  }
  say(code, "  {.mask = 0x%" PRIx64 ", .value = 0x%" PRIx64 "}, /* %s */\n", filter.mask,
      filter.value, form->name);
}
