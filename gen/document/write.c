#include "write.h"

#include "gen/model/spelling.h"
#include "source.h"

#include <stdlib.h>
#include <string.h>

/* A shorter table is written out each time, so that its form can be read and edited alone. */
enum { SHORTEST_SHARED_TABLE = 33 };

static void say_key(cusass_buffer *out, const struct form *form) {
  char name[NAME_SIZE];
  form_default_name(form, name);
  say(out, "%s", form->name[0] ? form->name : name);
}

static void say_grid_half(cusass_buffer *out, const struct form *form, unsigned first) {
  for (unsigned column = 0; column < ROW_BITS; column++)
    say_bytes(out, (char[]){(char)('0' + column % 8), column + 1 < ROW_BITS ? '\t' : '\n'}, 2);
  cusass_buffer labels[2] = {{0}};
  for (unsigned column = 0; column < ROW_BITS; column++) {
    cusass_buffer *label = &labels[column % 2];
    unsay(label, 0);
    say_label(label, form, first + column);
    if (!column || word_has(form->fixed.mask, first + column) ||
        strcmp(labels[0].data, labels[1].data) != 0)
      say_bytes(out, label->data, label->size);
    say_bytes(out, "\t", 1);
  }
  say(out, "end\n");
  free(labels[0].data);
  free(labels[1].data);
}

/* Ends the line that began at `line`, or takes it back if nothing follows `content`. */
static void end_line(cusass_buffer *out, size_t line, size_t content) {
  if (out->size == content)
    unsay(out, line);
  else
    say(out, "\n");
}

static void say_field(cusass_buffer *out, size_t start, const cusass_slot *slot, unsigned part) {
  const cusass_field *field = &slot->parts[part];
  if (!slot_has(slot, part))
    return;
  say_field_attributes(out, start, slot, part);
  bool ascending = true;
  for (unsigned i = 1; i < CUSASS_FIELD_PIECES && field->pieces[i].width; i++)
    ascending &= field->pieces[i].start > field->pieces[i - 1].start;
  if (!ascending) {
    say_separator(out, start, ", ");
    say(out, "order ");
    say_pieces(out, field);
  }
}

static void say_operand_lines(cusass_buffer *out, const struct form *form, unsigned operand) {
  const cusass_slot *slot = &form->slots[operand];
  size_t line = out->size;
  say(out, "operand %u: ", operand);
  size_t content = out->size;
  say_slot_attributes(out, content, slot);
  if (!cusass_is_address(slot->kind))
    say_field(out, content, slot, scalar_part(slot->kind));
  end_line(out, line, content);
  for (unsigned part = 0; cusass_is_address(slot->kind) && part < CUSASS_PARTS; part++) {
    line = out->size;
    say_part(out, form, operand, part);
    say(out, ": ");
    content = out->size;
    say_field(out, content, slot, part);
    end_line(out, line, content);
  }
}

static void say_remarks(cusass_buffer *out, const struct form *form) {
  for (unsigned i = 0; i < form->slot_count; i++)
    say_operand_lines(out, form, i);
  size_t line = out->size;
  say(out, "shows: ");
  size_t content = out->size;
  say_shown_barriers(out, form);
  end_line(out, line, content);
  say_rule_lines(out, form);
}

static bool same_rows(const struct table *a, const struct table *b) {
  if (a->role != b->role || a->rows.count != b->rows.count ||
      word_count(a->bits) != word_count(b->bits))
    return false;
  for (size_t i = 0; i < a->rows.count; i++) {
    const cusass_row *left = &a->rows.items[i];
    const cusass_row *right = &b->rows.items[i];
    if (left->value != right->value || left->flags != right->flags ||
        strcmp(left->text, right->text) != 0)
      return false;
  }
  return true;
}

static bool say_earlier_copy(cusass_buffer *out, const struct form *first, const struct form *form,
                             const struct table *table) {
  for (const struct form *earlier = first; earlier < form; earlier++) {
    for (size_t i = 0; i < earlier->tables.count; i++) {
      if (same_rows(&earlier->tables.items[i], table)) {
        say(out, " as in ");
        say_key(out, earlier);
        say(out, ", ");
        say_heading(out, earlier, i);
        return true;
      }
    }
  }
  return false;
}

static void say_table(cusass_buffer *out, const struct form *first, const struct form *form,
                      size_t index) {
  const struct table *table = &form->tables.items[index];
  say(out, "\n");
  say_heading(out, form, index);
  if (table->role == CUSASS_TABLE_MODIFIER && table->name[0])
    say(out, " (%s)", table->name);
  bool shared =
      table->rows.count >= SHORTEST_SHARED_TABLE && say_earlier_copy(out, first, form, table);
  for (size_t i = 0; !shared && i < table->rows.count; i++) {
    const cusass_row *row = &table->rows.items[i];
    say(out, "%s", word_any(table->bits) ? "\n" : ":");
    say_binary(out, word_deposit(row->value, table->bits), table->bits);
    say(out, "%s", row->text[0] || row->flags ? " " : "");
    say_row(out, row);
  }
  say(out, "\n");
}

void write_form(const struct document *document, size_t index, cusass_buffer *out) {
  const struct form *first = document->forms.items;
  const struct form *form = first + index;
  say_head(out, form);
  for (unsigned i = 0; i < form->slot_count; i++) {
    say(out, "%s", i ? ", " : " ");
    say_kind(out, &form->slots[i]);
    say(out, "%s%s", form->operand_names[i][0] ? " " : "", form->operand_names[i]);
  }
  say(out, "\n\n");
  say_uses(out, form);
  say(out, "%s", form->traits & CUSASS_FORM_USES_KNOWN ? "\n\n" : "");
  say(out, "distilled:%s%s\n\nkey: ", form->distilled[0] ? " " : "", form->distilled);
  say_key(out, form);
  say(out, "\n\n");
  say_grid_half(out, form, 0);
  say_grid_half(out, form, ROW_BITS);
  say(out, "\n");
  size_t remarks = out->size;
  say_remarks(out, form);
  if (out->size == remarks)
    unsay(out, remarks - 1);
  for (size_t i = 0; i < form->tables.count; i++)
    say_table(out, first, form, i);
}

void write_preamble(const struct document *document, cusass_buffer *out) {
  say(out, "%s document, format %d\n", document->hand_kept ? "hand-kept" : "measured",
      FORMAT_VERSION);
  struct span evidence = {document->evidence.data, document->evidence.size, {0}};
  while (evidence.length) {
    struct span line = take_until(&evidence, '\n');
    say(out, "evidence: %.*s\n", (int)line.length, line.text);
  }
}

void write_checksum(const struct document *document, size_t start, bool seal, cusass_buffer *out) {
  struct checksum sum = text_checksum(out->data + start, out->size - start);
  if (!document->hand_kept)
    say(out, "\nchecksum: %s\n", seal ? sum.text : "none");
}

void document_write(const struct document *document, cusass_buffer *out) {
  size_t start = out->size;
  write_preamble(document, out);
  for (size_t i = 0; i < document->forms.count; i++) {
    say(out, "\n");
    write_form(document, i, out);
  }
  write_checksum(document, start, true, out);
}
