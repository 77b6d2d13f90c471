/* Questions about sets, forms and decoded instructions. */
#include "cusass_codec.h"

static size_t length_of(const char *text) {
  const volatile char *end = text; /* or gcc calls strlen, which a freestanding build lacks */
  while (*end)
    end++;
  return (size_t)(end - text);
}

static bool same_bytes(const char *a, const char *b, size_t length) {
  for (size_t i = 0; i < length; i++) {
    if (a[i] != b[i])
      return false;
  }
  return true;
}

const char *cusass_set_name(const cusass_set *set) {
  return set->names[0];
}

const cusass_mnemonic *cusass_find_mnemonic(const cusass_set *set,
                                            const char name[CUSASS_MNEMONIC_SIZE]) {
  const cusass_mnemonic *const *bucket = set->by_hash[cusass_mnemonic_bucket(name)];
  for (; bucket && *bucket; bucket++) {
    const unsigned char *other = (const unsigned char *)(*bucket)->forms[0]->mnemonic;
    uint64_t difference = 0;
    for (size_t i = 0; i < CUSASS_MNEMONIC_SIZE; i += 8)
      difference |= cusass_load_half(other + i) ^ cusass_load_half((const unsigned char *)name + i);
    if (!difference)
      return *bucket;
  }
  return NULL;
}

const cusass_form *cusass_next_form(const cusass_set *set, const cusass_form *previous) {
  const cusass_mnemonic *const *next = set->mnemonics;
  if (previous) {
    const cusass_mnemonic *own = cusass_find_mnemonic(set, previous->mnemonic);
    if (!own)
      return NULL;
    for (size_t i = 0; i + 1 < own->form_count; i++) {
      if (own->forms[i] == previous)
        return own->forms[i + 1];
    }
    while (*next++ != own)
      continue;
  }
  return *next ? (*next)->forms[0] : NULL;
}

const cusass_form *cusass_find_form(const cusass_set *set, const char *name) {
  size_t size = length_of(name) + 1;
  for (const cusass_mnemonic *const *mnemonic = set->mnemonics; *mnemonic; mnemonic++) {
    for (size_t i = 0; i < (*mnemonic)->form_count; i++) {
      if (same_bytes((*mnemonic)->forms[i]->name, name, size))
        return (*mnemonic)->forms[i];
    }
  }
  return NULL;
}

const char *cusass_form_name(const cusass_form *form) {
  return form->name;
}

uint32_t cusass_form_id(const cusass_form *form) {
  return cusass_hash_name(form->name);
}

const char *cusass_form_mnemonic(const cusass_form *form) {
  return form->mnemonic;
}

unsigned cusass_form_operand_count(const cusass_form *form) {
  return form->slot_count;
}

bool cusass_form_has_target(const cusass_form *form) {
  return form->traits & CUSASS_FORM_HAS_TARGET;
}

void cusass_form_pattern(const cusass_form *form, cusass_word *mask, cusass_word *value) {
  *mask = form->fixed.mask;
  *value = form->fixed.value;
}

static void add_pieces(cusass_word *bits, const cusass_piece *pieces, unsigned count) {
  cusass_word more = cusass_scatter(pieces, count, UINT64_MAX);
  bits->lo |= more.lo;
  bits->hi |= more.hi;
}

cusass_word cusass_form_bits(const cusass_form *form, unsigned place) {
  static const cusass_piece shared[CUSASS_AT_OPERAND] = {
      [CUSASS_AT_GUARD] = {CUSASS_GUARD_BIT, 4},
      [CUSASS_AT_STALL] = {CUSASS_STALL_BIT, 5},
      [CUSASS_AT_WRITE_BARRIER] = {CUSASS_WRITE_BARRIER_BIT, 3},
      [CUSASS_AT_READ_BARRIER] = {CUSASS_READ_BARRIER_BIT, 3},
      [CUSASS_AT_WAIT_MASK] = {CUSASS_WAIT_BIT, 6},
      [CUSASS_AT_REUSE] = {CUSASS_REUSE_BIT, 4}};
  cusass_word bits = {0, 0};
  if (place == CUSASS_AT_INSTRUCTION)
    return form->unprinted.mask;
  if (place < CUSASS_AT_OPERAND) {
    add_pieces(&bits, &shared[place], place != CUSASS_AT_GUARD || form->guard);
  } else if (place - CUSASS_AT_OPERAND < form->slot_count) {
    const cusass_slot *slot = form->slots[place - CUSASS_AT_OPERAND];
    for (unsigned part = 0; part < CUSASS_PARTS; part++)
      add_pieces(&bits, slot->parts[part].pieces, CUSASS_FIELD_PIECES);
    for (unsigned i = 0; i < CUSASS_FLAGS; i++)
      add_pieces(&bits, &(cusass_piece){slot->flag_bits[i], 1}, slot->flag_bits[i] != 0);
  }
  for (unsigned i = 0; i < form->table_count; i++) {
    if (cusass_table_place(&form->tables[i]) == place)
      add_pieces(&bits, form->tables[i].pieces, CUSASS_TABLE_PIECES);
  }
  return bits;
}

unsigned cusass_place_of(const cusass_form *form, cusass_word bits) {
  for (unsigned place = CUSASS_AT_GUARD; place < CUSASS_AT_OPERAND + (unsigned)form->slot_count;
       place++) {
    cusass_word own = cusass_form_bits(form, place);
    if ((own.lo & bits.lo) | (own.hi & bits.hi))
      return place;
  }
  return CUSASS_AT_INSTRUCTION;
}

const char *cusass_form_choice(const cusass_form *form, unsigned place, unsigned group,
                               unsigned index) {
  for (unsigned i = 0; i < form->table_count; i++) {
    const cusass_table *table = &form->tables[i];
    if (table->role != CUSASS_TABLE_FLAGS && cusass_table_place(table) == place && !group--)
      return index < table->row_count ? table->rows[index].text : NULL;
  }
  return NULL;
}

bool cusass_has_modifier(const cusass_instruction *instruction, const char *modifier) {
  modifier += *modifier == '.';
  size_t length = length_of(modifier);
  const char *text = instruction->modifiers;
  for (size_t i = 0; i + length + 1 < CUSASS_MODIFIERS_SIZE && text[i]; i++) {
    if (text[i] == '.' && cusass_starts_with(text + i + 1, modifier, length))
      return true;
  }
  return false;
}

bool cusass_branch_target(const cusass_instruction *instruction, uint64_t address,
                          uint64_t *target) {
  const cusass_form *form = instruction->form;
  for (unsigned i = 0; i < (form ? form->slot_count : CUSASS_MAX_OPERANDS); i++) {
    if (instruction->operands[i].kind == CUSASS_TARGET) {
      *target = address + CUSASS_WORD_BYTES + (uint64_t)instruction->operands[i].value;
      return true;
    }
  }
  return false;
}
