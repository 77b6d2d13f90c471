/* What an instruction does, read from a bare word. */
#include "cusass_codec.h"

const cusass_facts *cusass_form_facts(const cusass_form *form) {
  return &form->sheet->facts;
}

/* Whether the guard or a predicate operand is anything but a plain PT or UPT. */
static bool has_condition(const cusass_form *form, cusass_word word) {
  bool found = form->guard && (word.lo >> CUSASS_GUARD_BIT & 15) != CUSASS_PT;
  for (unsigned i = 0; i < form->slot_count; i++) {
    const cusass_slot *slot = form->slots[i];
    if (slot->kind != CUSASS_P && slot->kind != CUSASS_UP)
      continue;
    found |= cusass_read_part(slot, CUSASS_PART_REG, word) != CUSASS_PT;
    for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++) {
      cusass_piece bit = {slot->flag_bits[flag], 1};
      found |= bit.start && cusass_gather(&bit, 1, word);
    }
  }
  return found;
}

cusass_flow cusass_get_flow(const cusass_form *form, cusass_word word) {
  const cusass_fact_case *own = cusass_case_of(form, word);
  const cusass_facts *facts = &form->sheet->facts;
  if (own->flow == CUSASS_FLOW_NEXT || own->flow == CUSASS_FLOW_UNKNOWN)
    return (cusass_flow){.kind = own->flow};
  return (cusass_flow){.kind = own->flow,
                       .is_conditional = own->is_conditional || has_condition(form, word),
                       .is_indirect = facts->is_indirect,
                       .is_absolute = facts->is_absolute};
}

cusass_memory_access cusass_get_memory(const cusass_form *form, cusass_word word) {
  return cusass_case_of(form, word)->memory;
}

const cusass_form *cusass_find_role(const cusass_set *set, cusass_instruction_role role) {
  for (const cusass_mnemonic *const *mnemonic = set->mnemonics; *mnemonic; mnemonic++) {
    for (size_t i = 0; i < (*mnemonic)->form_count; i++) {
      if ((*mnemonic)->forms[i]->sheet->facts.role == role)
        return (*mnemonic)->forms[i];
    }
  }
  return NULL;
}

static bool has_value(const cusass_form *form, unsigned operand) {
  return operand < form->slot_count && form->slots[operand]->kind != CUSASS_FLOAT &&
         form->slots[operand]->parts[CUSASS_PART_VALUE].traits & CUSASS_FIELD_PRESENT;
}

bool cusass_get_value(const cusass_form *form, cusass_word word, unsigned operand, int64_t *value) {
  if (!has_value(form, operand))
    return false;
  *value = cusass_read_part(form->slots[operand], CUSASS_PART_VALUE, word);
  return true;
}

static uint16_t address_register(const cusass_slot *slot, unsigned part, cusass_word word) {
  bool is_present = slot->parts[part].traits & CUSASS_FIELD_PRESENT;
  return is_present ? (uint16_t)cusass_read_part(slot, part, word) : CUSASS_RZ;
}

cusass_status cusass_set_value(const cusass_form *form, cusass_word *word, unsigned operand,
                               int64_t value) {
  if (!cusass_matches(&form->fixed, *word))
    return CUSASS_NO_FORM;
  if (!has_value(form, operand))
    return operand < CUSASS_MAX_OPERANDS
               ? CUSASS_STATUS(CUSASS_WRONG_KIND, CUSASS_AT_OPERAND + operand)
               : CUSASS_WRONG_KIND;
  const cusass_slot *slot = form->slots[operand];
  const cusass_piece *pieces = slot->parts[CUSASS_PART_VALUE].pieces;
  cusass_operand given = {.reg = address_register(slot, CUSASS_PART_REG, *word),
                          .ureg = address_register(slot, CUSASS_PART_UREG, *word),
                          .value = value};
  uint64_t raw = 0;
  cusass_error error =
      cusass_fit_part(slot, CUSASS_PART_VALUE, (uint64_t)cusass_stored_value(slot, &given), &raw);
  cusass_word mask = cusass_scatter(pieces, CUSASS_FIELD_PIECES, UINT64_MAX);
  cusass_word bits = cusass_scatter(pieces, CUSASS_FIELD_PIECES, raw);
  cusass_word changed = {(word->lo & ~mask.lo) | bits.lo, (word->hi & ~mask.hi) | bits.hi};
  if (!error && cusass_widens_wrongly(form, changed, operand, value))
    error = CUSASS_OUT_OF_RANGE;
  if (!error && cusass_find_illegal(form, changed))
    error = CUSASS_ILLEGAL;
  if (error)
    return CUSASS_STATUS(error, CUSASS_AT_OPERAND + operand);
  *word = changed;
  return CUSASS_OK;
}

/* What a target's field counts from. */
static uint64_t target_base(const cusass_facts *facts, uint64_t address) {
  return facts->is_absolute ? 0 : address + CUSASS_WORD_BYTES;
}

bool cusass_get_target(const cusass_form *form, cusass_word word, uint64_t address,
                       uint64_t *target) {
  const cusass_facts *facts = &form->sheet->facts;
  int64_t value = 0;
  if (!cusass_get_value(form, word, (unsigned)facts->target_operand, &value))
    return false;
  *target = target_base(facts, address) + (uint64_t)value;
  return true;
}

cusass_status cusass_set_target(const cusass_form *form, cusass_word *word, uint64_t address,
                                uint64_t target) {
  const cusass_facts *facts = &form->sheet->facts;
  return cusass_set_value(form, word, (unsigned)facts->target_operand,
                          (int64_t)(target - target_base(facts, address)));
}

const char *cusass_category_name(cusass_category category) {
  static const char *const names[CUSASS_CATEGORIES] = {
      "unknown",   "float",           "half",     "double", "integer", "conversion", "move",
      "predicate", "uniform",         "warp",     "tensor", "memory",  "texture",    "surface",
      "control",   "synchronization", "graphics", "system"};
  return names[(unsigned)category < CUSASS_CATEGORIES ? category : CUSASS_CATEGORY_UNKNOWN];
}

const char *cusass_flow_name(cusass_flow_kind flow) {
  static const char *const names[CUSASS_FLOWS] = {"unknown", "next", "branch", "call",
                                                  "return",  "exit", "trap"};
  return names[(unsigned)flow < CUSASS_FLOWS ? flow : CUSASS_FLOW_UNKNOWN];
}

const char *cusass_space_name(cusass_space space) {
  static const char *const names[CUSASS_SPACES] = {"unknown", "none",     "global",   "shared",
                                                   "local",   "constant", "generic",  "texture",
                                                   "surface", "tensor",   "attribute"};
  return names[(unsigned)space < CUSASS_SPACES ? space : CUSASS_SPACE_UNKNOWN];
}

const char *cusass_memory_kind_name(cusass_memory_kind kind) {
  static const char *const names[CUSASS_MEMORY_KINDS] = {"none", "load", "store", "atomic",
                                                         "cache"};
  return names[(unsigned)kind < CUSASS_MEMORY_KINDS ? kind : CUSASS_MEMORY_NONE];
}
