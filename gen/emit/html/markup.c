/* Escaping, colours and a form's syntax, which all parts of the reference share. */
#include "gen/model/spelling.h"
#include "html.h"

#include <stdio.h>

enum { OPERAND_COLOURS = 6, GROUP_COLOURS = 4 };

void move_escaped(cusass_buffer *page, cusass_buffer *text) {
  for (size_t i = 0; i < text->size; i++) {
    if (strchr("<>&\"'", text->data[i]))
      say(page, "&#%d;", text->data[i]);
    else
      say_bytes(page, &text->data[i], 1);
  }
  cusass_buffer_free(text);
}

void say_escaped(cusass_buffer *page, const char *format, ...) {
  cusass_buffer text = {0};
  va_list arguments;
  va_start(arguments, format);
  say_list(&text, format, arguments);
  va_end(arguments);
  move_escaped(page, &text);
}

struct colour operand_colour(unsigned operand) {
  return (struct colour){{'o', (char)('0' + operand % OPERAND_COLOURS)}};
}

struct colour group_colour(const struct form *form, size_t table) {
  unsigned earlier = 0;
  for (size_t i = 0; i < table; i++)
    earlier += word_any(form->tables.items[i].bits);
  return (struct colour){{'m', (char)('0' + earlier % GROUP_COLOURS)}};
}

static bool has_unprinted_row(const struct table *table) {
  for (size_t i = 0; i < table->rows.count; i++) {
    if (!table->rows.items[i].length)
      return true;
  }
  return false;
}

void say_syntax(cusass_buffer *page, const struct form *form) {
  say_escaped(page, "%s", form->mnemonic);
  for (size_t i = 0; i < modifier_table_count(form); i++) {
    const struct table *table = &form->tables.items[i];
    if (!word_any(table->bits)) {
      say_escaped(page, "%s", table->rows.items[0].text);
      continue;
    }
    say(page, "<wbr><var class=%s>", group_colour(form, i).text);
    say_escaped(page, has_unprinted_row(table) ? "{.%s}" : ".%s", table->name);
    say(page, "</var>");
  }
  for (unsigned i = 0; i < form->slot_count; i++) {
    const cusass_slot *slot = &form->slots[i];
    bool optional = slot->style & CUSASS_STYLE_OPTIONAL;
    say(page, "%s <var class=%s>%s", i && !(slot->style & CUSASS_STYLE_NO_COMMA) ? "," : "",
        operand_colour(i).text, optional ? "{" : "");
    cusass_buffer kind = {0};
    say_kind(&kind, slot);
    move_escaped(page, &kind);
    say_escaped(page, " %s%s", form->operand_names[i], optional ? "}" : "");
    say(page, "</var>");
  }
}
