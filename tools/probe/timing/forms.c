#include "forms.h"

#include "gen/emit/describe.h"
#include "gen/model/bits.h"

#include <stdlib.h>

static struct described_form *describe_with_facts(const struct form *model) {
  struct described_form *form = allocate(1, sizeof *form);
  form->model = model;
  form->description = describe_form(model);
  form->facts = form_facts(model);
  form->sheet = (cusass_fact_sheet){.facts = form->facts.facts,
                                    .cases = form->facts.cases,
                                    .choices = form->facts.choices.items,
                                    .uses = form->facts.uses,
                                    .replaced = (uint16_t)form->facts.replaced,
                                    .use_count = (uint8_t)form->facts.use_count,
                                    .uses_known = form->facts.uses_known};
  word_pieces(form->facts.bits, form->sheet.pieces, CUSASS_TABLE_PIECES);
  form->description->sheet = &form->sheet;
  return form;
}

struct form_index *form_index_new(const struct set *set) {
  struct form_index *index = allocate(1, sizeof *index);
  size_t count = 0;
  const struct form **models = set_forms_by_name(set, &count);
  for (size_t i = 0; i < count; i++) {
    struct described_form *form = describe_with_facts(models[i]);
    const cusass_pattern *fixed = &models[i]->fixed;
    PUSH(index->all, form);
    for (size_t opcode = 0; opcode < COUNT_OF(index->by_opcode); opcode++)
      if (!((opcode ^ fixed->value.lo) & fixed->mask.lo & (COUNT_OF(index->by_opcode) - 1)))
        PUSH(index->by_opcode[opcode], form);
  }
  free((void *)models);
  return index;
}

void form_index_free(struct form_index *index) {
  for (size_t i = 0; i < index->all.count; i++) {
    description_free(index->all.items[i]->description);
    form_facts_free(&index->all.items[i]->facts);
    free(index->all.items[i]);
  }
  for (size_t opcode = 0; opcode < COUNT_OF(index->by_opcode); opcode++)
    free((void *)index->by_opcode[opcode].items);
  free((void *)index->all.items);
  free(index);
}

/* Compiled words are legal, so the tables are asked only where the fixed bits leave a choice. */
bool form_index_decode(const struct form_index *index, cusass_word word, cusass_instruction *out) {
  size_t opcode = word.lo % COUNT_OF(index->by_opcode);
  const struct described_form *found = NULL;
  for (size_t i = 0; i < index->by_opcode[opcode].count; i++) {
    const struct described_form *form = index->by_opcode[opcode].items[i];
    if (cusass_matches(&form->model->fixed, word) && (!found || form_accepts(form->model, word)))
      found = form;
  }
  if (!found)
    return false;
  unsigned guard = (unsigned)(word.lo >> CUSASS_GUARD_BIT);
  out->form = found->description;
  out->guard = cusass_flagged(cusass_make(found->model->guard, 0, guard & CUSASS_PT, 0, 0),
                              guard & (CUSASS_PT + 1) ? CUSASS_NOT : 0);
  return true;
}
