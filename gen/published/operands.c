/* The true fields of a published form's operands, with their flags, suffixes and names. */
#include "published.h"

#include "gen/document/remarks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A page may draw a field with an extra bit at each end, and with the bit of one of its flags. */
enum { MOST_STRAY_BITS = 3 };

static cusass_word with_neighbours(cusass_word bits) {
  cusass_word up = {bits.lo << 1, bits.hi << 1 | bits.lo >> 63};
  cusass_word down = {bits.lo >> 1 | bits.hi << 63, bits.hi >> 1};
  return word_or(bits, word_or(up, down));
}

/* Gives the name that the facts have for this part of an operand. */
static const char *subject_of(const cusass_slot *slot, unsigned part) {
  cusass_kind kind = cusass_part_kind(slot->kind, part);
  if (kind != CUSASS_INT || !cusass_is_address(slot->kind))
    return kind_names[kind];
  if (part == CUSASS_PART_OUTER)
    return "bank";
  if (slot->kind == CUSASS_CONSTANT)
    return "c";
  return slot->kind == CUSASS_BINDLESS ? "cx" : "offset";
}

/* The known field nearest to what is drawn. A scoped line beats a general one, and a later one
 * beats an earlier one for the same bits. */
static const struct published_fact *nearest_field(const struct inference *inference,
                                                  const char *subject, cusass_word drawn) {
  const struct published_fact *nearest = NULL;
  const struct published_fact *fact = NULL;
  unsigned least = MOST_STRAY_BITS + 1;
  bool tied = false;
  FOR_EACH_FACT(fact, inference, FACT_FIELD) {
    unsigned distance = word_count(word_xor(fact->bits, drawn));
    if (distance > least || distance > MOST_STRAY_BITS || !span_is(fact->subject, subject) ||
        word_any(word_without(fact->bits, with_neighbours(drawn))))
      continue;
    bool rival = nearest && distance == least;
    if (rival && nearest->scope.length && !fact->scope.length)
      continue;
    tied = rival && !nearest->scope.length == !fact->scope.length &&
           !word_equal(fact->bits, nearest->bits);
    least = distance;
    nearest = fact;
  }
  return tied ? NULL : nearest;
}

static void note_move(struct inference *inference, const struct drawn_operand *leaf,
                      cusass_word bits) {
  if (word_equal(leaf->drawn, bits))
    return;
  cusass_buffer text = {0};
  say_bits(&text, leaf->drawn);
  say(&text, ", and lies at ");
  say_bits(&text, bits);
  REPAIR(inference, leaf->where, "operand %td is drawn at %s", leaf - inference->operands,
         text.data);
  free(text.data);
}

static bool leave_out_unknown(struct inference *inference, const struct drawn_operand *leaf,
                              struct span kind) {
  cusass_buffer bits = {0};
  say_bits(&bits, leaf->drawn);
  leave_out(inference, leaf->where, "no known %.*s field fits operand %td, drawn at %s",
            QUOTED(kind), leaf - inference->operands, bits.data ? bits.data : "no bit");
  free(bits.data);
  return false;
}

static bool place_field(struct inference *inference, const struct drawn_operand *leaf) {
  cusass_slot *slot = &inference->form->slots[leaf->operand];
  const char *subject = subject_of(slot, leaf->part);
  const struct published_fact *fact = nearest_field(inference, subject, leaf->drawn);
  if (!fact || !field_place(&slot->parts[leaf->part], fact->bits))
    return leave_out_unknown(inference, leaf, (struct span){subject, strlen(subject), {0}});
  note_move(inference, leaf, fact->bits);
  struct span attributes = fact->body;
  struct span sample = inference->samples[leaf->operand];
  /* With its field at zero, a relative operand names the next instruction. */
  if (slot->kind == CUSASS_INT && span_is(sample, "0x10") && word_count(fact->bits) > 24 &&
      !next_fact(inference, FACT_NUMBER, &(size_t){0})) {
    slot->kind = CUSASS_TARGET;
    slot->parts[leaf->part].traits |= CUSASS_FIELD_SIGNED;
  }
  /* An inverted predicate is PT at zero and is not printed, so the page shows P6 instead. */
  if (span_is(sample, "P6") || span_is(sample, "UP6"))
    slot->parts[leaf->part].traits |= CUSASS_FIELD_INVERTED;
  uint8_t constants = 0;
  return at_end(&attributes) ||
         (expect_attributes(&attributes, slot, leaf->part, &constants) && expect_end(&attributes));
}

static struct table *add_text_table(struct inference *inference, unsigned operand,
                                    cusass_word bits) {
  struct form *form = inference->form;
  PUSH(form->tables, (struct table){.role = CUSASS_TABLE_TEXT, .operand = operand, .bits = bits});
  return &form->tables.items[form->tables.count - 1];
}

static bool add_row(struct table *table, unsigned value, struct span text) {
  cusass_row row = {.value = (uint16_t)value};
  if (names_illegal_value(text))
    return true;
  if (!read_row_text(text, &row))
    return false;
  PUSH(table->rows, row);
  return true;
}

/* Looks a value up in `names` lines such as `0=A B C 7=- 8=X#`. */
static bool find_name(const struct inference *inference, const struct published_fact *field,
                      uint64_t value, cusass_row *row) {
  const struct published_fact *fact = NULL;
  bool found = false;
  FOR_EACH_FACT(fact, inference, FACT_NAMES) {
    if (!word_equal(fact->bits, field->bits) || !list_matches(fact->subject, field->subject))
      continue;
    uint64_t next = 0;
    for (struct span list = fact->body; !at_end(&list); next++) {
      struct span name = take_item(&list);
      if (memchr(name.text, '=', name.length))
        next = strtoul(take_until(&name, '=').text, NULL, 10);
      bool numbered = name.length && name.text[name.length - 1] == '#';
      if (numbered ? found : next != value)
        continue;
      name.length -= numbered || span_is(name, "-");
      snprintf(row->text, sizeof row->text, numbered ? "%.*s%u" : "%.*s", QUOTED(name),
               (unsigned)value);
      row->length = (uint8_t)strlen(row->text);
      found = true;
    }
  }
  return found;
}

/* Where the page draws part of a known field as constants, only the names that agree remain. */
static bool place_name(struct inference *inference, const struct drawn_operand *leaf) {
  struct span kind = inference->drawing->operands[leaf->operand];
  struct span sample = inference->samples[leaf->operand];
  bool illegal = names_illegal_value(sample);
  if (!word_any(leaf->drawn) && !illegal)
    return add_row(add_text_table(inference, leaf->operand, leaf->drawn), 0, sample);
  const struct published_fact *fact = NULL;
  FOR_EACH_FACT(fact, inference, FACT_NAMES) {
    if (list_matches(fact->subject, kind) && word_meets(fact->bits, leaf->drawn) &&
        word_count(word_without(leaf->drawn, fact->bits)) <= 1 &&
        word_count(fact->bits) <= CUSASS_TABLE_BITS)
      break;
  }
  if (!fact && illegal)
    return LEAVE_OUT(inference, sample.where, "it is drawn around the illegal operand `%.*s`",
                     QUOTED(sample));
  if (!fact)
    return leave_out_unknown(inference, leaf, kind);
  struct table *table = add_text_table(inference, leaf->operand, word_and(leaf->drawn, fact->bits));
  note_move(inference, leaf, table->bits);
  for (unsigned value = 0; value < 1U << word_count(table->bits); value++) {
    cusass_word word = word_or(inference->form->fixed.value, word_deposit(value, table->bits));
    cusass_row row = {.value = (uint16_t)value};
    if (!find_name(inference, fact, word_extract(word, fact->bits), &row))
      continue;
    PUSH(table->rows, row);
    if (!row.length)
      inference->form->slots[leaf->operand].style |= CUSASS_STYLE_OPTIONAL;
  }
  return table->rows.count || LEAVE_OUT(inference, leaf->where, "operand %td has no legal name",
                                        leaf - inference->operands);
}

/* A register without cells is a name, such as PR, or lies in the same field as a later one. */
static bool place_undrawn(struct inference *inference, struct drawn_operand *leaf) {
  cusass_slot *slot = &inference->form->slots[leaf->operand];
  struct span sample = inference->samples[leaf->operand];
  if (cusass_is_register(slot->kind) && is_identifier(sample) &&
      sample.text[sample.length - 1] > '9') {
    *slot = (cusass_slot){.kind = CUSASS_NAME, .style = slot->style};
    leaf->part = CUSASS_PARTS;
    return place_name(inference, leaf);
  }
  const struct drawn_operand *next = leaf + 1;
  const cusass_slot *twin = slot + 1;
  if (cusass_is_register(slot->kind) && next < inference->operands + inference->operand_count &&
      twin->kind == slot->kind && sample.length == inference->samples[next->operand].length &&
      !memcmp(sample.text, inference->samples[next->operand].text, sample.length)) {
    leaf->drawn = next->drawn;
    REPAIR(inference, leaf->where, "operand %td shares the field of the next",
           leaf - inference->operands);
    return place_field(inference, leaf);
  }
  return LEAVE_OUT(inference, leaf->where, "operand %td has no cells", leaf - inference->operands);
}

/* Gives the `.64` of `[R0.64+0x1]`. */
static struct span sample_suffix(struct span sample) {
  const char *dot = memchr(sample.text, '.', sample.length);
  take_bytes(&sample, dot ? (size_t)(dot - sample.text) : sample.length);
  return take_word(&sample);
}

static bool add_suffix(struct inference *inference, unsigned operand) {
  cusass_slot *slot = &inference->form->slots[operand];
  struct span sample = inference->samples[operand];
  if (kind_has_outer(slot->kind) && memchr(sample.text, ' ', sample.length))
    slot->style |= CUSASS_STYLE_SPACED;
  const struct drawn_choice *drawn = NULL;
  for (size_t i = 0; i < inference->suffixes.count; i++) {
    if (inference->operands[inference->suffixes.items[i].table->number].operand == operand)
      drawn = &inference->suffixes.items[i];
  }
  struct span suffix = sample_suffix(sample);
  if (slot->kind == CUSASS_NAME || slot->kind == CUSASS_FLOAT || (!drawn && !suffix.length))
    return true;
  struct table *table =
      add_text_table(inference, operand, drawn ? cell_bits(drawn->cell) : (cusass_word){0, 0});
  /* Row 0 has the distilled word's suffix. If that is empty, other empty rows have lost their text.
   */
  bool added = add_row(table, 0, suffix);
  for (size_t i = 0; added && drawn && i < drawn->table->rows.count; i++) {
    struct drawn_row row = drawn->table->rows.items[i];
    if (row.value && !drop_if_refused(inference, row.text) &&
        (row.text.length || drawn->table->rows.items[0].text.length))
      added = add_row(table, row.value, row.text);
  }
  return added && (table->rows.count || LEAVE_OUT(inference, sample.where,
                                                  "`%.*s` has no legal suffix", QUOTED(sample)));
}

/* cNOT follows its predicate. The facts say which register owns each other flag. */
static bool owns_flag(const struct inference *inference, const cusass_slot *slot, unsigned flag,
                      unsigned bit) {
  cusass_word field = field_bits(&slot->parts[CUSASS_PART_REG]);
  if (1U << flag == CUSASS_NOT)
    return kind_is_predicate(slot->kind) && bit && word_has(field, bit - 1);
  if (!kind_is_data_register(slot->kind))
    return false;
  const struct published_fact *fact = NULL;
  FOR_EACH_FACT(fact, inference, FACT_FLAGS) {
    if (word_has(fact->bits, bit))
      return word_next(field, 0) == strtoul(fact->body.text, NULL, 10);
  }
  return false;
}

static bool place_flag(struct inference *inference, const struct cell *cell) {
  struct span label = cell->label;
  unsigned flag = take_one_of(&label, flag_names, CUSASS_FLAGS);
  for (unsigned i = 0; i < inference->form->slot_count; i++) {
    cusass_slot *slot = &inference->form->slots[i];
    if (!slot->flag_bits[flag] && owns_flag(inference, slot, flag, cell->start)) {
      slot->flag_bits[flag] = (uint8_t)cell->start;
      return true;
    }
  }
  return LEAVE_OUT(inference, cell->label.where, "no operand is known to own %s at bit %u",
                   flag_names[flag], cell->start);
}

/* A bit that a repair took from an operand is 0; one that it gave to an operand is no constant. */
static void settle_constants(struct inference *inference) {
  struct form *form = inference->form;
  cusass_word owned = {0, 0};
  for (unsigned i = 0; i < inference->operand_count; i++)
    form->fixed.mask = word_or(form->fixed.mask, inference->operands[i].drawn);
  for (unsigned i = 0; i < form->slot_count; i++)
    owned = word_or(owned, slot_bits(&form->slots[i]));
  for (size_t i = 0; i < form->tables.count; i++)
    owned = word_or(owned, form->tables.items[i].bits);
  form->fixed.mask = word_without(form->fixed.mask, owned);
  form->fixed.value = word_without(form->fixed.value, owned);
}

/* A row that was cut after a label shows a field that runs on to the row's end. */
static bool check_whole(const struct inference *inference, const struct drawn_operand *leaf) {
  if (leaf->part == CUSASS_PARTS || !word_has(leaf->drawn, ROW_BITS - 1))
    return true;
  bool suspect = !word_has(leaf->drawn, ROW_BITS);
  for (unsigned i = 0; i < inference->operand_count; i++)
    suspect |=
        inference->operands[i].part < CUSASS_PARTS && !word_any(inference->operands[i].drawn);
  const char *subject = subject_of(&inference->form->slots[leaf->operand], leaf->part);
  return !suspect || nearest_field(inference, subject, leaf->drawn) ||
         FAIL(leaf->where, "the grid is cut short: no known field of operand %td runs to bit 63",
              leaf - inference->operands);
}

bool infer_operands(struct inference *inference) {
  for (size_t i = 0; i < inference->suffixes.count; i++) {
    struct drawn_operand *leaf = &inference->operands[inference->suffixes.items[i].table->number];
    if (leaf->part == CUSASS_PARTS)
      leaf->drawn = word_or(leaf->drawn, cell_bits(inference->suffixes.items[i].cell));
  }
  bool placed = true;
  for (unsigned i = 0; placed && i < inference->operand_count; i++)
    placed = check_whole(inference, &inference->operands[i]);
  for (struct drawn_operand *leaf = inference->operands;
       placed && leaf < inference->operands + inference->operand_count; leaf++) {
    if (leaf->part == CUSASS_PARTS)
      placed = place_name(inference, leaf);
    else
      placed =
          word_any(leaf->drawn) ? place_field(inference, leaf) : place_undrawn(inference, leaf);
  }
  for (unsigned i = 0; placed && i < inference->form->slot_count; i++)
    placed = add_suffix(inference, i);
  for (size_t i = 0; placed && i < inference->flags.count; i++)
    placed = place_flag(inference, inference->flags.items[i]);
  settle_constants(inference);
  return placed;
}
