/* The registers that an operand reads and writes, in words. */
#include "gen/model/layout.h"
#include "html.h"

enum { MOST_LISTED_ROWS = 16 };

static void say_access(cusass_buffer *page, size_t start, cusass_kind kind, unsigned mode) {
  static const char *const verbs[] = {"", "reads", "writes", "reads and writes"};
  say_separator(page, start, "<br>");
  say(page, "%s %s", verbs[mode], kind == CUSASS_NAME ? "the registers that it names" : "");
}

static unsigned count_for_row(const struct use *use, const struct table *table, size_t row) {
  cusass_word word = word_deposit(table->rows.items[row].value, table->bits);
  return use->counts.items[word_extract(word, use->bits)];
}

/* "1 R; 2 with .64; 4 with .128", where one short table decides. */
static void say_counts_by_rows(cusass_buffer *page, const struct use *use,
                               const struct table *table, const char *file) {
  size_t plain = 0;
  for (size_t i = table->rows.count; i--;)
    plain = table->rows.items[i].length ? plain : i;
  bool said[UINT8_MAX + 1] = {false};
  said[count_for_row(use, table, plain)] = true;
  say(page, "%u %s", count_for_row(use, table, plain), file);
  for (size_t i = 0; i < table->rows.count; i++) {
    unsigned count = count_for_row(use, table, i);
    if (said[count])
      continue;
    said[count] = true;
    say(page, "; %u with", count);
    for (size_t k = i; k < table->rows.count; k++) {
      const cusass_row *row = &table->rows.items[k];
      if (count_for_row(use, table, k) == count)
        say_escaped(page, "%s %s", k > i ? " or" : "", row->length ? row->text : "none");
    }
  }
}

static void say_counts(cusass_buffer *page, const struct form *form, const struct use *use,
                       const char *file) {
  for (size_t i = 0; word_any(use->bits) && i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    if (word_equal(use->bits, table->bits) && table->rows.count <= MOST_LISTED_ROWS &&
        table->role != CUSASS_TABLE_FLAGS) {
      say_counts_by_rows(page, use, table, file);
      return;
    }
  }
  /* A count of 0 is mostly that of an illegal value, so it is no lower bound. */
  unsigned least = UINT8_MAX;
  unsigned most = 0;
  for (size_t i = 0; i < use->counts.count; i++) {
    unsigned count = use->counts.items[i];
    least = count && count < least ? count : least;
    most = count > most ? count : most;
  }
  if (least < most)
    say(page, "%u to ", least);
  say(page, "%u %s", most, file);
  size_t start = page->size;
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    if (word_meets(table->bits, use->bits))
      say_escaped(page, "%s %s", page->size == start ? ", by" : " and",
                  table->role == CUSASS_TABLE_MODIFIER ? table->name
                                                       : form->operand_names[table->operand]);
  }
  if (page->size == start && word_any(use->bits)) {
    say(page, ", by bits ");
    say_bits(page, use->bits);
  }
}

void say_registers_used(cusass_buffer *page, const struct form *form,
                        const struct form_facts *facts, unsigned operand) {
  size_t start = page->size;
  unsigned kind = form->slots[operand].kind;
  if (!facts->uses_known) {
    say(page, "unknown");
    return;
  }
  for (size_t i = 0; !(facts->replaced >> operand & 1) && i < form->uses.count; i++) {
    const struct use *use = &form->uses.items[i];
    if (use->operand != operand)
      continue;
    say_access(page, start, cusass_part_kind(kind, use->part), use->mode);
    say_counts(page, form, use, kind_names[cusass_part_kind(kind, use->part)]);
  }
  for (const cusass_use *use = facts->uses; use < facts->uses + facts->use_count; use++) {
    if (use->operand != operand)
      continue;
    cusass_kind file = cusass_part_kind(kind, use->part);
    say_access(page, start, file, use->mode);
    if (file != CUSASS_NAME)
      say(page, "%u %s", use->count, kind_names[file]);
  }
}
