#include "layout.h"

#include <string.h>

const char *const common_field_names[COMMON_FIELDS] = {
    "predicate", "uniform predicate", "stall", "y", "w-bar", "r-bar", "b-mask"};
const char *const kind_names[KINDS] = {
    "", "R", "UR",   "P",    "UP",    "B",     "INT_IMM",    "FIMM",   "TARGET",  "NAME",
    "", "a", "tmem", "desc", "gdesc", "idesc", "c[INT_IMM]", "cx[UR]", "desc[UR]"};
const char *const c_kind_names[KINDS] = {"NONE",   "R",         "UR",       "P",          "UP",
                                         "B",      "INT",       "FLOAT",    "TARGET",     "NAME",
                                         "MEMORY", "ATTRIBUTE", "TMEM",     "DESC",       "GDESC",
                                         "IDESC",  "CONSTANT",  "BINDLESS", "DESC_MEMORY"};
const char *const part_names[CUSASS_PARTS] = {"outer", "reg", "ureg", "value"};
const char *const term_names[CUSASS_PARTS] = {NULL, "R", "UR", "INT_IMM"};
const char *const flag_names[CUSASS_FLAGS] = {"cNEG", "cABS", "cNOT", "cINV", "reuse"};
const char *const style_names[STYLES] = {
    "optional",        "no comma",  "spaced",         "suffix in bars", "keeps RZ",
    "drops RZ suffix", "drops URZ", "unsigned alone", "zero alone",     "hides descriptor"};
const char *const evidence_names[EVIDENCES] = {"compiled", "parent", "sibling", "none"};
const char *const role_names[ROLES] = {"modi", "text", "flags"};
const char *const mode_names[4] = {NULL, "READ", "WRITE", "READ_WRITE"};

cusass_word common_field_bits(enum common_field common) {
  static const cusass_piece places[COMMON_FIELDS] = {
      {CUSASS_GUARD_BIT, 4}, {CUSASS_GUARD_BIT, 4},         {CUSASS_STALL_BIT, 4},
      {CUSASS_YIELD_BIT, 1}, {CUSASS_WRITE_BARRIER_BIT, 3}, {CUSASS_READ_BARRIER_BIT, 3},
      {CUSASS_WAIT_BIT, 6}};
  return cusass_scatter(&places[common], 1, UINT64_MAX);
}

bool form_has_common_field(const struct form *form, enum common_field common) {
  if (common == COMMON_GUARD || common == COMMON_UNIFORM_GUARD)
    return form->guard == (common == COMMON_GUARD ? CUSASS_P : CUSASS_UP);
  return !word_meets(form->fixed.mask, common_field_bits(common));
}

const char *null_register(cusass_kind kind, int32_t *number) {
  static const char *const names[] = {NULL, "RZ", "URZ", "PT", "UPT"};
  *number = kind == CUSASS_R || kind == CUSASS_UR ? CUSASS_RZ : CUSASS_PT;
  return kind < COUNT_OF(names) ? names[kind] : NULL;
}

bool field_place(cusass_field *field, cusass_word bits) {
  memset(field->pieces, 0, sizeof field->pieces);
  field->width = (uint8_t)word_count(bits);
  return field->width <= 64 && word_pieces(bits, field->pieces, CUSASS_FIELD_PIECES);
}

const struct table *operand_table(const struct form *form, cusass_role role, unsigned operand) {
  for (size_t i = 0; i < form->tables.count; i++) {
    if (form->tables.items[i].role == role && form->tables.items[i].operand == operand)
      return &form->tables.items[i];
  }
  return NULL;
}

size_t modifier_table_count(const struct form *form) {
  size_t count = 0;
  while (count < form->tables.count && form->tables.items[count].role == CUSASS_TABLE_MODIFIER)
    count++;
  return count;
}

size_t form_row_count(const struct form *form) {
  size_t count = 0;
  for (size_t i = 0; i < form->tables.count; i++)
    count += form->tables.items[i].rows.count;
  return count;
}
