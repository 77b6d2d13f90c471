/* The true fields of a published form's operands, with their flags, suffixes and names. */
#include "study.h"

#include "gen/document/measured.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A page may give a field a neighbour at each end, and a flag that changes how it prints. */
enum { MOST_STRAY_BITS = 3 };

static cusass_word with_neighbours(cusass_word bits) {
  cusass_word up = {bits.lo << 1, bits.hi << 1 | bits.lo >> 63};
  cusass_word down = {bits.lo >> 1 | bits.hi << 63, bits.hi >> 1};
  return word_or(bits, word_or(up, down));
}

/* What the facts call a leaf. */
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
static const struct published_fact *nearest_field(const struct study *study, const char *subject,
                                                  cusass_word drawn) {
  const struct published_fact *nearest = NULL;
  const struct published_fact *fact = NULL;
  unsigned least = MOST_STRAY_BITS + 1;
  bool tied = false;
  FOR_EACH_FACT(fact, study, FACT_FIELD) {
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

static void note_move(struct study *study, const struct leaf *leaf, cusass_word bits) {
  if (word_equal(leaf->drawn, bits))
    return;
  cusass_buffer text = {0};
  say_bits(&text, leaf->drawn);
  say(&text, ", and lies at ");
  say_bits(&text, bits);
  REPAIR(study, leaf->where, "operand %td is drawn at %s", leaf - study->leaves, text.data);
  free(text.data);
}

static bool leave_out_unknown(struct study *study, const struct leaf *leaf, struct span kind) {
  cusass_buffer bits = {0};
  say_bits(&bits, leaf->drawn);
  leave_out(study, leaf->where, "no known %.*s field fits operand %td, drawn at %s", QUOTED(kind),
            leaf - study->leaves, bits.data ? bits.data : "no bit");
  free(bits.data);
  return false;
}

static bool place_field(struct study *study, const struct leaf *leaf) {
  cusass_slot *slot = &study->form->slots[leaf->operand];
  const char *subject = subject_of(slot, leaf->part);
  const struct published_fact *fact = nearest_field(study, subject, leaf->drawn);
  if (!fact || !field_place(&slot->parts[leaf->part], fact->bits))
    return leave_out_unknown(study, leaf, (struct span){subject, strlen(subject), {0}});
  note_move(study, leaf, fact->bits);
  struct span attributes = fact->body;
  struct span sample = study->samples[leaf->operand];
  /* With its field at zero, a relative operand names the next instruction. */
  if (slot->kind == CUSASS_INT && span_is(sample, "0x10") && word_count(fact->bits) > 24 &&
      !next_fact(study, FACT_NUMBER, &(size_t){0})) {
    slot->kind = CUSASS_TARGET;
    slot->parts[leaf->part].traits |= CUSASS_FIELD_SIGNED;
  }
  /* Stored inverted, a predicate is unprinted at zero, so the page shows the next value. */
  if (span_is(sample, "P6") || span_is(sample, "UP6"))
    slot->parts[leaf->part].traits |= CUSASS_FIELD_INVERTED;
  uint8_t constants = 0;
  return at_end(&attributes) ||
         (expect_attributes(&attributes, slot, leaf->part, &constants) && expect_end(&attributes));
}

static struct table *add_text_table(struct study *study, unsigned operand, cusass_word bits) {
  struct form *form = study->form;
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
static bool find_name(const struct study *study, const struct published_fact *field, uint64_t value,
                      cusass_row *row) {
  const struct published_fact *fact = NULL;
  bool found = false;
  FOR_EACH_FACT(fact, study, FACT_NAMES) {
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

/* The bits of a known field that the page draws as constants stay so, and narrow the names. */
static bool place_name(struct study *study, const struct leaf *leaf) {
  struct span kind = study->drawing->operands[leaf->operand];
  struct span sample = study->samples[leaf->operand];
  bool illegal = names_illegal_value(sample);
  if (!word_any(leaf->drawn) && !illegal)
    return add_row(add_text_table(study, leaf->operand, leaf->drawn), 0, sample);
  const struct published_fact *fact = NULL;
  FOR_EACH_FACT(fact, study, FACT_NAMES) {
    if (list_matches(fact->subject, kind) && word_meets(fact->bits, leaf->drawn) &&
        word_count(word_without(leaf->drawn, fact->bits)) <= 1 &&
        word_count(fact->bits) <= CUSASS_TABLE_BITS)
      break;
  }
  if (!fact && illegal)
    return LEAVE_OUT(study, sample.where, "it is drawn around the illegal operand `%.*s`",
                     QUOTED(sample));
  if (!fact)
    return leave_out_unknown(study, leaf, kind);
  struct table *table = add_text_table(study, leaf->operand, word_and(leaf->drawn, fact->bits));
  note_move(study, leaf, table->bits);
  for (unsigned value = 0; value < 1U << word_count(table->bits); value++) {
    cusass_word word = word_or(study->form->fixed.value, word_deposit(value, table->bits));
    cusass_row row = {.value = (uint16_t)value};
    if (!find_name(study, fact, word_extract(word, fact->bits), &row))
      continue;
    PUSH(table->rows, row);
    if (!row.length)
      study->form->slots[leaf->operand].style |= CUSASS_STYLE_OPTIONAL;
  }
  return table->rows.count ||
         LEAVE_OUT(study, leaf->where, "operand %td has no legal name", leaf - study->leaves);
}

/* A register without cells is a name, such as PR, or lies in the same field as a later one. */
static bool place_undrawn(struct study *study, struct leaf *leaf) {
  cusass_slot *slot = &study->form->slots[leaf->operand];
  struct span sample = study->samples[leaf->operand];
  if (slot->kind < CUSASS_INT && is_identifier(sample) && sample.text[sample.length - 1] > '9') {
    *slot = (cusass_slot){.kind = CUSASS_NAME, .style = slot->style};
    leaf->part = CUSASS_PARTS;
    return place_name(study, leaf);
  }
  const struct leaf *next = leaf + 1;
  const cusass_slot *twin = slot + 1;
  if (slot->kind < CUSASS_INT && next < study->leaves + study->leaf_count &&
      twin->kind == slot->kind && sample.length == study->samples[next->operand].length &&
      !memcmp(sample.text, study->samples[next->operand].text, sample.length)) {
    leaf->drawn = next->drawn;
    REPAIR(study, leaf->where, "operand %td shares the field of the next", leaf - study->leaves);
    return place_field(study, leaf);
  }
  return LEAVE_OUT(study, leaf->where, "operand %td has no cells", leaf - study->leaves);
}

/* The `.64` of `[R0.64+0x1]`. */
static struct span sample_suffix(struct span sample) {
  const char *dot = memchr(sample.text, '.', sample.length);
  take_bytes(&sample, dot ? (size_t)(dot - sample.text) : sample.length);
  return take_word(&sample);
}

static bool add_suffix(struct study *study, unsigned operand) {
  cusass_slot *slot = &study->form->slots[operand];
  struct span sample = study->samples[operand];
  if (slot->kind >= CUSASS_CONSTANT && memchr(sample.text, ' ', sample.length))
    slot->style |= CUSASS_STYLE_SPACED;
  const struct drawn_choice *drawn = NULL;
  for (size_t i = 0; i < study->suffixes.count; i++) {
    if (study->leaves[study->suffixes.items[i].table->number].operand == operand)
      drawn = &study->suffixes.items[i];
  }
  struct span suffix = sample_suffix(sample);
  if (slot->kind == CUSASS_NAME || slot->kind == CUSASS_FLOAT || (!drawn && !suffix.length))
    return true;
  struct table *table =
      add_text_table(study, operand, drawn ? cell_bits(drawn->cell) : (cusass_word){0, 0});
  /* Row 0 is the distilled word's. An unnamed row that reads the same is one that lost its name. */
  bool added = add_row(table, 0, suffix);
  for (size_t i = 0; added && drawn && i < drawn->table->rows.count; i++) {
    struct drawn_row row = drawn->table->rows.items[i];
    if (row.value && !drop_if_refused(study, row.text) &&
        (row.text.length || drawn->table->rows.items[0].text.length))
      added = add_row(table, row.value, row.text);
  }
  return added && (table->rows.count ||
                   LEAVE_OUT(study, sample.where, "`%.*s` has no legal suffix", QUOTED(sample)));
}

/* cNOT follows its predicate. The facts say whose the other flags are. */
static bool owns_flag(const struct study *study, const cusass_slot *slot, unsigned flag,
                      unsigned bit) {
  cusass_word field = field_bits(&slot->parts[CUSASS_PART_REG]);
  if (1U << flag == CUSASS_NOT)
    return (slot->kind == CUSASS_P || slot->kind == CUSASS_UP) && bit && word_has(field, bit - 1);
  if (slot->kind != CUSASS_R && slot->kind != CUSASS_UR)
    return false;
  const struct published_fact *fact = NULL;
  FOR_EACH_FACT(fact, study, FACT_FLAGS) {
    if (word_has(fact->bits, bit))
      return word_next(field, 0) == strtoul(fact->body.text, NULL, 10);
  }
  return false;
}

static bool place_flag(struct study *study, const struct cell *cell) {
  struct span label = cell->label;
  unsigned flag = take_one_of(&label, flag_names, CUSASS_FLAGS);
  for (unsigned i = 0; i < study->form->slot_count; i++) {
    cusass_slot *slot = &study->form->slots[i];
    if (!slot->flag_bits[flag] && owns_flag(study, slot, flag, cell->start)) {
      slot->flag_bits[flag] = (uint8_t)cell->start;
      return true;
    }
  }
  return LEAVE_OUT(study, cell->label.where, "no operand is known to own %s at bit %u",
                   flag_names[flag], cell->start);
}

/* A bit that a repair took from an operand is 0; one that it gave to an operand is no constant. */
static void settle_constants(struct study *study) {
  struct form *form = study->form;
  cusass_word owned = {0, 0};
  for (unsigned i = 0; i < study->leaf_count; i++)
    form->fixed.mask = word_or(form->fixed.mask, study->leaves[i].drawn);
  for (unsigned i = 0; i < form->slot_count; i++)
    owned = word_or(owned, slot_bits(&form->slots[i]));
  for (size_t i = 0; i < form->tables.count; i++)
    owned = word_or(owned, form->tables.items[i].bits);
  form->fixed.mask = word_without(form->fixed.mask, owned);
  form->fixed.value = word_without(form->fixed.value, owned);
}

/* A row that was cut after a label shows a field that runs on to the row's end. */
static bool check_whole(const struct study *study, const struct leaf *leaf) {
  if (leaf->part == CUSASS_PARTS || !word_has(leaf->drawn, ROW_BITS - 1))
    return true;
  bool suspect = !word_has(leaf->drawn, ROW_BITS);
  for (unsigned i = 0; i < study->leaf_count; i++)
    suspect |= study->leaves[i].part < CUSASS_PARTS && !word_any(study->leaves[i].drawn);
  const char *subject = subject_of(&study->form->slots[leaf->operand], leaf->part);
  return !suspect || nearest_field(study, subject, leaf->drawn) ||
         FAIL(leaf->where, "the grid is cut short: no known field of operand %td runs to bit 63",
              leaf - study->leaves);
}

bool infer_operands(struct study *study) {
  for (size_t i = 0; i < study->suffixes.count; i++) {
    struct leaf *leaf = &study->leaves[study->suffixes.items[i].table->number];
    if (leaf->part == CUSASS_PARTS)
      leaf->drawn = word_or(leaf->drawn, cell_bits(study->suffixes.items[i].cell));
  }
  bool placed = true;
  for (unsigned i = 0; placed && i < study->leaf_count; i++)
    placed = check_whole(study, &study->leaves[i]);
  for (struct leaf *leaf = study->leaves; placed && leaf < study->leaves + study->leaf_count;
       leaf++) {
    if (leaf->part == CUSASS_PARTS)
      placed = place_name(study, leaf);
    else
      placed = word_any(leaf->drawn) ? place_field(study, leaf) : place_undrawn(study, leaf);
  }
  for (unsigned i = 0; placed && i < study->form->slot_count; i++)
    placed = add_suffix(study, i);
  for (size_t i = 0; placed && i < study->flags.count; i++)
    placed = place_flag(study, study->flags.items[i]);
  settle_constants(study);
  return placed;
}
