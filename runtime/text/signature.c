/* A form's operands with their values left out. */
#include "text.h"

static char *put_word(char *out, const char *text) {
  while (*text)
    *out++ = *text++;
  return out;
}

static char *put_slot(char *out, const cusass_slot *slot) {
  static const char *const values[CUSASS_KINDS] = {[CUSASS_INT] = "I",
                                                   [CUSASS_FLOAT] = "FI",
                                                   [CUSASS_TARGET] = "TARGET",
                                                   [CUSASS_NAME] = "NAME"};
  static const char *const parts[CUSASS_PARTS] = {"", "R", "UR", "I"};
  out = put_word(out, cusass_spell(slot->kind)->text);
  if (!cusass_is_address(slot->kind))
    return put_word(out, values[slot->kind] ? values[slot->kind] : "");
  if (cusass_kind_has_part(slot->kind, CUSASS_PART_OUTER))
    out = put_word(out, slot->kind == CUSASS_CONSTANT ? "[I]" : "[UR]");
  const char *joint = "[";
  for (unsigned part = CUSASS_PART_REG; part < CUSASS_PARTS; part++) {
    if (cusass_has_part(slot, part)) {
      out = put_word(put_word(out, joint), parts[part]);
      joint = "+";
    }
  }
  return put_word(out, *joint == '[' ? "[]" : "]");
}

size_t cusass_format_signature(const cusass_form *form, char *out) {
  char *end = put_word(out, form->mnemonic);
  for (unsigned i = 0; i < form->slot_count; i++) {
    const cusass_slot *slot = form->slots[i];
    end = put_word(end, i && !(slot->style & CUSASS_STYLE_NO_COMMA) ? ", " : " ");
    end = put_word(put_slot(end, slot), slot->style & CUSASS_STYLE_OPTIONAL ? "?" : "");
  }
  *end = '\0';
  return (size_t)(end - out);
}
