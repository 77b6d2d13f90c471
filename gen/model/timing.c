/* Turns the names of keys into patterns of bits. */
#include "timing.h"

#include "bits.h"

#include <stdlib.h>
#include <string.h>

enum { OPCODE_MASK = (1 << CUSASS_OPCODE_BITS) - 1, MOST_KEY_MODIFIERS = 8 };

typedef ARRAY(cusass_timing_choice) choice_list;

static unsigned count_modifiers(const char *name) {
  unsigned count = 0;
  for (; *name; name++)
    count += *name == '.';
  return count;
}

/* A row's text may hold several modifiers. `modifier` has `length` bytes, its dot included. */
static bool row_has_modifier(const cusass_row *row, const char *modifier, size_t length) {
  for (const char *at = row->text; (at = strchr(at, '.')); at++)
    if (!strncmp(at, modifier, length) && (at[length] == '.' || !at[length]))
      return true;
  return false;
}

/* Adds a choice for each way in which a word that matches `choice` can have all the modifiers. */
static void add_choices(choice_list *list, const struct form *form, const char *modifiers,
                        cusass_timing_choice choice) {
  if (!*modifiers) {
    PUSH(*list, choice);
    return;
  }
  size_t length = 1 + strcspn(modifiers + 1, ".");
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    for (size_t k = 0; table->role == CUSASS_TABLE_MODIFIER && k < table->rows.count; k++) {
      if (!row_has_modifier(&table->rows.items[k], modifiers, length))
        continue;
      cusass_pattern row = {table->bits, word_deposit(table->rows.items[k].value, table->bits)};
      cusass_pattern both = {word_or(row.mask, choice.when.mask),
                             word_or(row.value, choice.when.value)};
      if (patterns_agree(&row, &choice.when))
        add_choices(list, form, modifiers + length, (cusass_timing_choice){both, choice.key});
    }
  }
}

/* The keys with the most modifiers come first. It stops at one that every word of the form has. */
static choice_list form_choices(const struct timing *timing, const struct form *form) {
  choice_list list = {0};
  size_t length = strlen(form->mnemonic);
  for (unsigned wanted = MOST_KEY_MODIFIERS + 1; wanted-- > 0;) {
    for (size_t key = CUSASS_FIRST_KEY; key < timing->names.count; key++) {
      const char *name = timing->names.items[key].name.text;
      if (*name != *form->mnemonic || strcspn(name, ".") != length ||
          strncmp(name, form->mnemonic, length) != 0 || count_modifiers(name) != wanted)
        continue;
      add_choices(&list, form, name + length, (cusass_timing_choice){form->fixed, (uint16_t)key});
      if (list.count && word_equal(list.items[list.count - 1].when.mask, form->fixed.mask))
        return list;
    }
  }
  PUSH(list, (cusass_timing_choice){form->fixed, CUSASS_KEY_UNKNOWN});
  return list;
}

static void add_form_choices(const struct timing *timing, const struct form *form,
                             choice_list *by_opcode) {
  choice_list list = form_choices(timing, form);
  uint64_t open = ~form->fixed.mask.lo & OPCODE_MASK;
  uint64_t bits = 0;
  do {
    choice_list *opcode = &by_opcode[(form->fixed.value.lo & OPCODE_MASK) | bits];
    for (size_t i = 0; i < list.count; i++)
      PUSH(*opcode, list.items[i]);
    bits = (bits - open) & open;
  } while (bits);
  free(list.items);
}

void timing_choose_keys(struct timing *timing, const struct set *set) {
  choice_list *by_opcode = allocate(OPCODE_MASK + 1, sizeof *by_opcode);
  for (size_t i = 0; i < set->documents.count; i++) {
    const struct document *document = &set->documents.items[i].document;
    for (size_t k = 0; k < document->forms.count; k++)
      add_form_choices(timing, &document->forms.items[k], by_opcode);
  }
  for (unsigned opcode = 0; opcode <= OPCODE_MASK; opcode++) {
    choice_list *list = &by_opcode[opcode];
    if (!list->count)
      continue;
    for (size_t i = 0; i < list->count; i++)
      timing->names.items[list->items[i].key].is_used = true;
    uint16_t last = list->items[list->count - 1].key;
    while (list->count && list->items[list->count - 1].key == last)
      list->count--;
    need_memory(timing->keys.count + timing->choices.count <= UINT16_MAX);
    timing->by_opcode[opcode] =
        list->count ? (uint16_t)(timing->keys.count + timing->choices.count) : last;
    for (size_t i = 0; i < list->count; i++)
      PUSH(timing->choices, list->items[i]);
    if (list->count)
      PUSH(timing->choices, (cusass_timing_choice){.key = last});
    free(list->items);
  }
  free(by_opcode);
}

cusass_timing timing_tables(const struct timing *timing) {
  return (cusass_timing){.by_opcode = timing->by_opcode,
                         .choices = timing->choices.items,
                         .keys = timing->keys.items,
                         .class_ports = timing->class_ports.items,
                         .bounds = timing->bounds.items,
                         .closest = timing->closest.items,
                         .closest_rows = timing->closest_rows,
                         .key_count = (uint16_t)timing->keys.count,
                         .port_count = (uint16_t)timing->port_count,
                         .class_port_count = (uint16_t)timing->class_ports.count};
}

void timing_free(struct timing *timing) {
  if (!timing)
    return;
  free(timing->classes.items);
  free(timing->queues.items);
  free(timing->names.items);
  free(timing->keys.items);
  free(timing->class_ports.items);
  free(timing->bounds.items);
  free(timing->closest.items);
  free(timing->closest_rows);
  free(timing->choices.items);
  free(timing);
}
