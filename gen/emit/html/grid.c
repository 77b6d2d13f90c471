/* A form's 128 bits as four coloured rows, each with its highest bit on the left. */
#include "gen/model/spelling.h"
#include "html.h"

#include <stdio.h>

enum { COLUMNS = 32, LABEL_SIZE = 2 * CUSASS_ROW_TEXT_SIZE };

/* What a bit belongs to. Neighbours with equal owners make one cell. */
struct owner {
  struct colour colour;
  char label[LABEL_SIZE]; /* "" for a constant, whose digits show instead */
  char title[LABEL_SIZE];
};

#define DESCRIBE(member, ...) snprintf(owner->member, LABEL_SIZE, __VA_ARGS__)

static bool find_in_operand(const struct form *form, unsigned operand, unsigned bit,
                            struct owner *owner) {
  static const char *const flags[CUSASS_FLAGS] = {"neg", "abs", "not", "inv", "reuse"};
  static const char *const parts[CUSASS_PARTS] = {"desc", "reg", "ureg", "offset"};
  const cusass_slot *slot = &form->slots[operand];
  const char *name = form->operand_names[operand];
  const char *detail = NULL;
  for (unsigned part = 0; part < CUSASS_PARTS; part++) {
    if (word_has(field_bits(&slot->parts[part]), bit))
      detail = !cusass_is_address(slot->kind)                                  ? ""
               : part == CUSASS_PART_OUTER && slot->kind != CUSASS_DESC_MEMORY ? "bank"
                                                                               : parts[part];
  }
  bool is_flag = false;
  for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++) {
    is_flag |= bit && slot->flag_bits[flag] == bit;
    detail = bit && slot->flag_bits[flag] == bit ? flags[flag] : detail;
  }
  for (cusass_role role = CUSASS_TABLE_TEXT; role <= CUSASS_TABLE_FLAGS; role++) {
    const struct table *table = operand_table(form, role, operand);
    if (table && word_has(table->bits, bit)) {
      detail = role == CUSASS_TABLE_FLAGS ? "flags" : slot->kind == CUSASS_NAME ? "" : "suffix";
      is_flag = *detail;
    }
  }
  if (!detail)
    return false;
  owner->colour = operand_colour(operand);
  DESCRIBE(title, "%s%s%s", name, *detail ? " " : "", detail);
  DESCRIBE(label, "%s", is_flag ? detail : owner->title);
  return true;
}

/* A group that is only a switch shows its modifier, which is shorter than its name. */
static bool find_in_group(const struct form *form, size_t index, unsigned bit,
                          struct owner *owner) {
  const struct table *table = &form->tables.items[index];
  if (!word_has(table->bits, bit))
    return false;
  const cusass_row *rows = table->rows.items;
  bool is_switch = table->rows.count == 2 && !rows[0].length != !rows[1].length;
  owner->colour = group_colour(form, index);
  DESCRIBE(title, "%s", table->name);
  DESCRIBE(label, "%s", is_switch ? rows[!rows[0].length].text : table->name);
  return true;
}

static void find_owner(const struct form *form, unsigned bit, struct owner *owner) {
  static const char *const controls[COMMON_FIELDS][2] = {
      {"guard", "guard predicate"},
      {"uniform guard", "uniform guard predicate"},
      {"stall", "stall cycles"},
      {"yield", "0 to yield"},
      {"write bar", "write barrier"},
      {"read bar", "read barrier"},
      {"wait mask", "barriers to wait for"}};
  *owner = (struct owner){{"fixed"}, "", "fixed"};
  if (word_has(form->unprinted.mask, bit))
    *owner = (struct owner){{"free"}, "", "not printed; encoders write this value"};
  for (enum common_field field = 0; field < COMMON_FIELDS; field++) {
    if (word_has(common_field_bits(field), bit) && form_has_common_field(form, field)) {
      owner->colour = (struct colour){"control"};
      DESCRIBE(label, "%s", controls[field][0]);
      DESCRIBE(title, "%s", controls[field][1]);
    }
  }
  for (size_t i = 0; i < modifier_table_count(form); i++) {
    if (find_in_group(form, i, bit, owner))
      return;
  }
  for (unsigned i = 0; i < form->slot_count; i++) {
    if (find_in_operand(form, i, bit, owner))
      return;
  }
}

static void say_cell(cusass_buffer *page, const struct form *form, const struct owner *owner,
                     unsigned low, unsigned high) {
  say(page, "<td class=%s colspan=%u title=\"", owner->colour.text, high - low + 1);
  say_escaped(page, "%s", owner->title);
  say(page, high > low ? "\"><small><i>%u</i><i>%u</i></small>" : "\"><small>%u</small>", high,
      low);
  say_escaped(page, "%s", owner->label);
  if (owner->label[0])
    return;
  say(page, "<b>");
  say_binary(page, word_or(form->fixed.value, form->unprinted.value),
             word_range(low, high - low + 1));
  say(page, "</b>");
}

void say_grid(cusass_buffer *page, const struct form *form) {
  struct owner owners[COLUMNS];
  say(page, "<div class=scroll><table class=grid><col span=%d>\n", COLUMNS);
  for (unsigned first = 0; first < WORD_BITS; first += COLUMNS) {
    for (unsigned i = 0; i < COLUMNS; i++)
      find_owner(form, first + i, &owners[i]);
    say(page, "<tr>");
    for (unsigned end = COLUMNS, low = 0; end; end = low) {
      const struct owner *owner = &owners[end - 1];
      for (low = end - 1; low && !strcmp(owners[low - 1].title, owner->title) &&
                          !strcmp(owners[low - 1].colour.text, owner->colour.text);)
        low--;
      say_cell(page, form, owner, first + low, first + end - 1);
    }
    say(page, "\n");
  }
  say(page, "</table></div>\n");
}
