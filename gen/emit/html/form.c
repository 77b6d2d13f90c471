/* The section of one form on its mnemonic's page. */
#include "gen/emit/interpret.h"
#include "gen/model/spelling.h"
#include "html.h"

/* A longer table is folded away until the reader opens it. */
enum { LONGEST_OPEN_TABLE = 32 };

static void say_example(cusass_buffer *page, const char *set, const struct typed_plan *plan) {
  cusass_word word;
  char text[CUSASS_TEXT_SIZE];
  if (find_example(plan->form, &word, text)) {
    say(page, "<dt>Example<dd><code class=example>");
    say_escaped(page, "%s", text);
    say(page, "</code> <code class=word>%s</code>\n", word_text(word).text);
  }
  cusass_buffer call = {0};
  say_typed_call(&call, set, plan);
  say(page, "<dt>In C<dd><code>");
  move_escaped(page, &call);
  say(page, "</code>\n");
}

/* Modifiers may choose among several cases. This tells the flow and the access of the whole form.
 */
static void say_effect(cusass_buffer *page, const struct form_facts *all) {
  const cusass_facts *facts = &all->facts;
  if (facts->flow != CUSASS_FLOW_NEXT && facts->flow != CUSASS_FLOW_UNKNOWN)
    say(page, "<dt>Flow<dd>%s%s%s\n", facts->is_indirect ? "indirect " : "",
        facts->is_absolute ? "absolute " : "", cusass_flow_name(facts->flow));
  unsigned kinds = 0;
  for (unsigned i = 0; i < all->case_count; i++) {
    cusass_memory_access access = all->cases[i].memory;
    if (access.kind == CUSASS_MEMORY_NONE || kinds >> access.kind & 1)
      continue;
    say(page, "%s%s %s", kinds ? " or " : "<dt>Memory<dd>", cusass_space_name(access.space),
        cusass_memory_kind_name(access.kind));
    kinds |= 1U << access.kind;
  }
}

static void say_rows(cusass_buffer *page, const struct table *table) {
  bool folded = table->rows.count > LONGEST_OPEN_TABLE;
  if (folded)
    say(page, "<details><summary>%zu values</summary>", table->rows.count);
  say(page, "<ul class=rows>");
  for (size_t i = 0; i < table->rows.count; i++) {
    const cusass_row *row = &table->rows.items[i];
    cusass_buffer text = {0};
    say(&text, "%s", row->text);
    say_flags(&text, row->flags);
    say(page, "<li><i>");
    say_binary(page, word_deposit(row->value, table->bits), table->bits);
    say(page, "</i> %s", text.size ? "" : "<em>none</em>");
    move_escaped(page, &text);
  }
  say(page, "</ul>%s", folded ? "</details>" : "");
}

static void say_operand_bits(cusass_buffer *page, const struct form *form, unsigned operand) {
  const cusass_slot *slot = &form->slots[operand];
  size_t start = page->size;
  for (unsigned part = 0; part < CUSASS_PARTS; part++) {
    if (!slot_has(slot, part))
      continue;
    say_separator(page, start, "<br>");
    size_t line = page->size;
    if (cusass_is_address(slot->kind))
      say(page, "%s ", kind_names[cusass_part_kind(slot->kind, part)]);
    say_pieces(page, &slot->parts[part]);
    say_field_attributes(page, line, slot, part);
  }
  const struct table *names = operand_table(form, CUSASS_TABLE_TEXT, operand);
  if (names && word_any(names->bits)) {
    say_separator(page, start, "<br>suffix ");
    say_bits(page, names->bits);
  }
}

static void say_operand_options(cusass_buffer *page, const struct form *form, unsigned operand) {
  static const char *const flags[CUSASS_FLAGS] = {"-x", "|x|", "!x", "~x", "x.reuse"};
  cusass_slot slot = form->slots[operand];
  size_t start = page->size;
  for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++) {
    if (slot.flag_bits[flag]) {
      say_separator(page, start, ", ");
      say(page, "<code>%s</code>", flags[flag]);
    }
  }
  slot.style &= CUSASS_STYLE_OPTIONAL | CUSASS_STYLE_HIDES_DESCRIPTOR;
  say_slot_attributes(page, start, &slot);
  for (size_t i = modifier_table_count(form); i < form->tables.count; i++) {
    if (form->tables.items[i].operand == operand)
      say_rows(page, &form->tables.items[i]);
  }
}

static void say_operands(cusass_buffer *page, const struct form *form,
                         const struct form_facts *facts) {
  if (!form->slot_count)
    return;
  say(page, "<table class=fields><tr><th>Operand<th>Bits<th>Registers<th>Options\n");
  for (unsigned i = 0; i < form->slot_count; i++) {
    say(page, "<tr><td><var class=%s>", operand_colour(i).text);
    say_escaped(page, "%s", form->operand_names[i]);
    say(page, "</var><td>");
    say_operand_bits(page, form, i);
    say(page, "<td>");
    say_registers_used(page, form, facts, i);
    say(page, "<td>");
    say_operand_options(page, form, i);
    say(page, "\n");
  }
  say(page, "</table>\n");
}

static void say_modifiers(cusass_buffer *page, const struct form *form) {
  size_t start = page->size;
  for (size_t i = 0; i < modifier_table_count(form); i++) {
    const struct table *table = &form->tables.items[i];
    if (!word_any(table->bits))
      continue;
    if (page->size == start)
      say(page, "<table class=fields><tr><th>Modifier<th>Bits<th>Values\n");
    say(page, "<tr><td><var class=%s>", group_colour(form, i).text);
    say_escaped(page, "%s", table->name);
    say(page, "</var><td>");
    say_bits(page, table->bits);
    say(page, "<td>");
    say_rows(page, &form->tables.items[i]);
    say(page, "\n");
  }
  say_separator(page, start, "</table>\n");
}

static void say_rules(cusass_buffer *page, const struct form *form) {
  cusass_buffer lines = {0};
  say_rule_lines(&lines, form);
  if (lines.size) {
    say(page, "<details><summary>Schedules, illegal words and aliases</summary><pre>");
    move_escaped(page, &lines);
    say(page, "</pre></details>\n");
  }
  cusass_buffer_free(&lines);
}

void say_form_section(cusass_buffer *page, const char *set, const struct typed_plan *plan) {
  const struct form *form = plan->form;
  struct form_facts facts = form_facts(form);
  say(page, "<section id=%s><a class=key href=#%s>%s</a>%s<h2>", form->name, form->name, form->name,
      form->evidence == EVIDENCE_COMPILED ? " <mark>seen in compiled code</mark>" : "");
  say_syntax(page, form);
  say(page, "</h2>\n<dl>");
  say_example(page, set, plan);
  say_effect(page, &facts);
  say(page, "</dl>\n");
  say_grid(page, form);
  say_operands(page, form, &facts);
  form_facts_free(&facts);
  say_modifiers(page, form);
  say_rules(page, form);
  say(page, "</section>\n");
}
