#include "describe.h"

#include "gen/model/bits.h"

#include <stdlib.h>
#include <string.h>

struct description {
  cusass_form form;
  const cusass_slot *slots[CUSASS_MAX_OPERANDS];
  cusass_table tables[MAX_TABLES];
  cusass_use uses[MAX_USES];
};

static cusass_table describe_table(const struct table *table, cusass_word *earlier) {
  cusass_table described = {.rows = table->rows.items,
                            .row_count = (uint16_t)table->rows.count,
                            .role = (uint8_t)table->role,
                            .operand = (uint8_t)table->operand,
                            .shared = (uint16_t)word_extract(*earlier, table->bits)};
  *earlier = word_or(*earlier, table->bits);
  word_pieces(table->bits, described.pieces, CUSASS_TABLE_PIECES);
  return described;
}

static cusass_use describe_use(const struct use *use) {
  cusass_use described = {
      .operand = (uint8_t)use->operand, .part = (uint8_t)use->part, .mode = (uint8_t)use->mode};
  word_pieces(use->bits, described.pieces, CUSASS_TABLE_PIECES);
  if (word_any(use->bits))
    described.counts = use->counts.items;
  else if (use->counts.count)
    described.count = use->counts.items[0];
  return described;
}

cusass_form *describe_form(const struct form *form) {
  struct description *all = allocate(1, sizeof *all);
  cusass_form *out = &all->form;
  *out = (cusass_form){.fixed = form->fixed,
                       .slots = all->slots,
                       .tables = all->tables,
                       .schedules = form->schedules,
                       .unprinted = form->unprinted,
                       .exceptions = form->exceptions.items,
                       .illegal = form->illegal.items,
                       .aliases = form->aliases.items,
                       .uses = all->uses,
                       .name = form->name,
                       .illegal_count = (uint16_t)form->illegal.count,
                       .mnemonic_length = (uint8_t)strlen(form->mnemonic),
                       .slot_count = (uint8_t)form->slot_count,
                       .exception_count = (uint8_t)form->exceptions.count,
                       .alias_count = (uint8_t)form->aliases.count,
                       .guard = (uint8_t)form->guard,
                       .traits = (uint8_t)form->traits};
  memcpy(out->mnemonic, form->mnemonic, out->mnemonic_length);
  for (unsigned i = 0; i < form->slot_count; i++) {
    all->slots[i] = &form->slots[i];
    if (form->slots[i].kind == CUSASS_TARGET)
      out->traits |= CUSASS_FORM_HAS_TARGET;
  }
  cusass_word table_bits = {0, 0};
  for (size_t i = 0; i < form->tables.count && i < MAX_TABLES; i++)
    all->tables[out->table_count++] = describe_table(&form->tables.items[i], &table_bits);
  for (size_t i = 0; i < form->uses.count && i < MAX_USES; i++)
    all->uses[out->use_count++] = describe_use(&form->uses.items[i]);
  return out;
}

void description_free(cusass_form *description) {
  free(description);
}
