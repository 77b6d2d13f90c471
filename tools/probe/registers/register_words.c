#include "register_words.h"

#include "cusass_codec.h"
#include "gen/emit/interpret.h"
#include "gen/model/layout.h"
#include "tools/probe/form_words.h"
#include "tools/probe/random.h"

enum { SELECTOR_BITS = 8, TRIES = 64 };

void find_register_layout(const struct form *form, struct register_layout *out) {
  *out = (struct register_layout){.form = form, .rank_count = 1};
  unsigned ranks[CUSASS_UP + 1] = {0};
  for (unsigned operand = 0; operand < form->slot_count; operand++) {
    const cusass_slot *slot = &form->slots[operand];
    if (slot->kind == CUSASS_INT && slot->parts[CUSASS_PART_VALUE].width <= SELECTOR_BITS)
      out->selectors = word_or(out->selectors, field_bits(&slot->parts[CUSASS_PART_VALUE]));
    for (unsigned part = 0; part < CUSASS_PARTS; part++) {
      cusass_kind kind = cusass_part_kind(slot->kind, part);
      if (!slot_has(slot, part) || !kind_is_tracked(kind))
        continue;
      out->parts[out->part_count++] = (struct register_part){operand, part, ranks[kind]++, kind};
      out->rank_count = ranks[kind] > out->rank_count ? ranks[kind] : out->rank_count;
    }
  }
  for (size_t i = 0; i < form->tables.count; i++)
    out->selectors = word_or(out->selectors, form->tables.items[i].bits);
}

static unsigned null_number(cusass_kind kind) {
  return kind == CUSASS_P || kind == CUSASS_UP ? CUSASS_PT : CUSASS_RZ;
}

int named_register(const struct register_layout *layout, const struct register_part *part,
                   cusass_word word) {
  int64_t number = field_value(&layout->form->slots[part->operand], part->part, word);
  return number == null_number(part->kind) ? -1 : (int)number;
}

/* Takes the first number from `number` on that the field can hold, or else its highest. */
static cusass_word with_register(const struct register_layout *layout,
                                 const struct register_part *part, unsigned number,
                                 cusass_word word) {
  const cusass_slot *slot = &layout->form->slots[part->operand];
  uint64_t raw = 0;
  while (number <= CUSASS_RZ && cusass_fit_part(slot, part->part, number, &raw) != CUSASS_OK)
    number++;
  return with_field(word, &slot->parts[part->part], number <= CUSASS_RZ ? raw : UINT64_MAX);
}

static unsigned random_register(cusass_kind kind, uint64_t *random) {
  if (random_below(random, 4) == 0)
    return null_number(kind);
  unsigned choice = (unsigned)random_below(random, DRAWN_GUARD);
  return null_number(kind) == CUSASS_PT ? choice
                                        : 8 + 8 * choice; /* -plr does not mark UR0 to UR3 */
}

/* Some forms refuse RZ in some operands. With `avoid_null`, the parts of other ranks name far
 * registers instead. */
static cusass_word with_registers(const struct register_layout *layout, unsigned rank,
                                  bool avoid_null, cusass_word word, uint64_t *random) {
  static const uint8_t near[] = {[CUSASS_R] = 8, [CUSASS_UR] = 8, [CUSASS_P] = 0, [CUSASS_UP] = 0};
  static const uint8_t far[] = {
      [CUSASS_R] = 144, [CUSASS_UR] = 40, [CUSASS_P] = 4, [CUSASS_UP] = 4};
  /* The parts of the wanted rank are set last, since two parts may share their bits. */
  for (unsigned own = 0; own < 2; own++) {
    for (unsigned i = 0; i < layout->part_count; i++) {
      const struct register_part *part = &layout->parts[i];
      unsigned number = avoid_null ? far[part->kind] : null_number(part->kind);
      number = rank == ANY_RANK ? random_register(part->kind, random) : number;
      if ((part->rank == rank) == own)
        word = with_register(layout, part, own ? near[part->kind] : number, word);
    }
  }
  return word;
}

/* Gives the word no barriers, a legal stall and the compilers' unprinted bits, and points any
 * branch at the next word. */
static cusass_word made_harmless(const struct form *form, cusass_word word) {
  uint64_t schedule = form->schedules[0] ? 31 - (unsigned)__builtin_clz(form->schedules[0]) : 0;
  cusass_word control = word_range(CUSASS_STALL_BIT, WORD_BITS - CUSASS_STALL_BIT);
  word = word_merge(word, form->unprinted.mask, form->unprinted.value);
  word = word_merge(word, control, word_deposit(schedule | 0x3f << 5, control));
  cusass_word guard = word_range(CUSASS_GUARD_BIT, form->guard ? 4 : 0);
  word = word_merge(word, guard, word_deposit(DRAWN_GUARD, guard));
  for (unsigned i = 0; i < form->slot_count; i++) {
    if (form->slots[i].kind == CUSASS_TARGET)
      word = with_field(word, &form->slots[i].parts[CUSASS_PART_VALUE], 0);
  }
  return word_merge(word, form->fixed.mask, form->fixed.value);
}

bool draw_word(const struct register_layout *layout, unsigned rank, cusass_pattern pinned,
               uint64_t *random, cusass_word *out) {
  const struct form *form = layout->form;
  for (unsigned try = 0; try < TRIES; try++) {
    cusass_word word = with_random_rows(form, pinned, random_word(random), random);
    *out = made_harmless(form, with_registers(layout, rank, try >= TRIES / 2, word, random));
    if (form_accepts(form, *out) && cusass_matches(&pinned, *out))
      return true;
  }
  return false;
}
