#include "factor.h"

#include "column.h"

#include <stdlib.h>

enum { MOST_WIDENED_BITS = 8 };

/* The plan for one table. Its role and operand say which part of a cell it prints. */
struct draft {
  cusass_role role;
  unsigned operand;
  struct column column; /* empty for a table of flags, or one that prints nothing */
  size_t bits;
};

struct work {
  const struct study *study;
  const struct cluster *cluster;
  size_t size, base;
  bool *legal;
  ARRAY(struct draft) drafts;
  size_t flag_bits;
  struct factors *out;
};

static cusass_word spread(const struct work *work, size_t value) {
  return word_deposit(value, work->cluster->bits);
}

static void find_legal(struct work *work) {
  const struct cluster *cluster = work->cluster;
  for (size_t value = 0; value < work->size; value++) {
    cusass_word word = spread(work, value);
    work->legal[value] = cluster->cells[value].modifiers != NULL;
    for (size_t i = 0; work->legal[value] && i < work->study->excluded.count; i++) {
      const cusass_pattern *excluded = &work->study->excluded.items[i];
      work->legal[value] =
          word_any(word_without(excluded->mask, cluster->bits)) || !cusass_matches(excluded, word);
    }
    if (work->legal[value])
      PUSH(work->out->legal, word);
  }
}

/* Makes the column of the modifiers, of an operand's text, or of one `flag` of an operand. */
static struct column make_column(const struct work *work, cusass_role role, unsigned operand,
                                 unsigned flag) {
  const char **texts = allocate(work->size, sizeof *texts);
  for (size_t value = 0; value < work->size; value++) {
    const struct cell *cell = &work->cluster->cells[value];
    if (!work->legal[value])
      continue;
    if (role == CUSASS_TABLE_FLAGS)
      texts[value] = cell->flags[operand] & flag ? "set" : "";
    else
      texts[value] = role == CUSASS_TABLE_TEXT ? cell->texts[operand] : cell->modifiers;
  }
  return column_make(texts, work->size);
}

static void draft_texts(struct work *work) {
  column_list columns = {0};
  column_split(make_column(work, CUSASS_TABLE_MODIFIER, 0, 0), &columns);
  for (size_t i = 0; i < columns.count; i++)
    PUSH(work->drafts,
         (struct draft){CUSASS_TABLE_MODIFIER, 0, columns.items[i], columns.items[i].support});
  free(columns.items);
  for (unsigned operand = 0; operand < work->study->form.slot_count; operand++) {
    struct column column = make_column(work, CUSASS_TABLE_TEXT, operand, 0);
    PUSH(work->drafts, (struct draft){CUSASS_TABLE_TEXT, operand, column, column.support});
  }
}

static size_t drafted_bits(const struct work *work) {
  size_t bits = work->flag_bits;
  for (size_t i = 0; i < work->drafts.count; i++)
    bits |= work->drafts.items[i].bits;
  return bits;
}

/* Gives each flag of the operand its own bit where one bit alone sets it, and plans a table for
 * the others. */
static void draft_flags(struct work *work, unsigned operand) {
  size_t tabled = 0;
  for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++) {
    struct column column = make_column(work, CUSASS_TABLE_FLAGS, operand, 1U << flag);
    size_t bit = column.support;
    if (bit)
      work->out->varying_flags[operand] |= (uint8_t)(1U << flag);
    if (bit && !(bit & (bit - 1)) && *column.texts[bit] && !(bit & (drafted_bits(work) | tabled))) {
      work->out->flag_bits[operand][flag] = (uint8_t)word_next(spread(work, bit), 0);
      work->flag_bits |= bit;
    } else {
      tabled |= bit;
    }
    free(column.texts);
  }
  PUSH(work->drafts, (struct draft){CUSASS_TABLE_FLAGS, operand, {0}, tabled});
}

/* Sorts the bits that print nothing. Those with one legal value are fixed, and those that are
 * always free are unprinted. The rest join a table, so that an encoder gives them a legal value. */
static void place_silent_bits(struct work *work) {
  size_t varying = 0;
  size_t restricted = 0;
  for (size_t value = 0; value < work->size; value++) {
    varying |= work->legal[value] ? value ^ work->base : 0;
    for (size_t bit = 1; work->legal[value] && bit < work->size; bit *= 2)
      restricted |= work->legal[value ^ bit] ? 0 : bit;
  }
  size_t silent = varying & ~drafted_bits(work);
  work->out->fixed = spread(work, ~varying);
  work->out->unprinted = spread(work, silent & ~restricted);
  silent &= restricted;
  for (size_t i = work->drafts.count; silent && i--;) {
    struct draft *draft = &work->drafts.items[i];
    if (draft->bits && draft->role != CUSASS_TABLE_FLAGS &&
        __builtin_popcountll(draft->bits | silent) <= MOST_WIDENED_BITS) {
      draft->bits |= silent;
      return;
    }
  }
  PUSH(work->drafts, (struct draft){CUSASS_TABLE_MODIFIER, 0, {0}, silent});
}

static const char *draft_text(const struct draft *draft, size_t value) {
  return draft->column.texts ? draft->column.texts[value & draft->column.support] : "";
}

/* Finds how much text all rows share at their start and at their end, in whole modifiers. */
static void shared_ends(const struct work *work, const struct draft *draft, size_t *head,
                        size_t *tail) {
  const char *base = draft_text(draft, work->base);
  size_t length = strlen(base);
  size_t shortest = length;
  *head = *tail = length;
  for (size_t value = 0; value < work->size; value++) {
    const char *text = work->legal[value] ? draft_text(draft, value) : base;
    size_t own = strlen(text);
    shortest = own < shortest ? own : shortest;
    while (*head && (strncmp(text, base, *head) != 0 || (text[*head] && text[*head] != '.') ||
                     (base[*head] && base[*head] != '.')))
      --*head;
    while (*tail && (*tail > own || strcmp(text + own - *tail, base + length - *tail) != 0))
      --*tail;
  }
  while (*tail && (*head + *tail > shortest || base[length - *tail] != '.'))
    --*tail;
}

static uint8_t tabled_flags(const struct work *work, unsigned operand, size_t value) {
  unsigned flags = work->cluster->cells[value].flags[operand] & work->out->varying_flags[operand];
  for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++)
    flags &= work->out->flag_bits[operand][flag] ? ~(1U << flag) : ~0U;
  return (uint8_t)flags;
}

static int by_value(const void *a, const void *b) {
  return ((const cusass_row *)a)->value - ((const cusass_row *)b)->value;
}

/* Builds a planned table. Values that it refuses need no illegal pattern, so their verdict
 * becomes EITHER. */
static void make_table(struct work *work, const struct draft *draft, size_t start,
                       uint8_t *verdicts) {
  size_t head = 0;
  size_t tail = 0;
  if (draft->role == CUSASS_TABLE_MODIFIER)
    shared_ends(work, draft, &head, &tail);
  struct placed_table placed = {
      {.role = draft->role, .operand = draft->operand, .bits = spread(work, draft->bits)},
      start + head,
      start + strlen(draft_text(draft, work->base)) - tail};
  bool *listed = allocate(work->size, sizeof *listed);
  for (size_t value = 0; value < work->size; value++) {
    if (!work->legal[value] || listed[value & draft->bits])
      continue;
    listed[value & draft->bits] = true;
    const char *text = draft_text(draft, value);
    size_t length = strlen(text) - head - tail;
    work->out->too_large |= length >= CUSASS_ROW_TEXT_SIZE;
    cusass_row row = {.length = (uint8_t)(length % CUSASS_ROW_TEXT_SIZE),
                      .value = (uint16_t)word_extract(spread(work, value), placed.table.bits)};
    memcpy(row.text, text + head, row.length);
    row.flags = draft->role == CUSASS_TABLE_FLAGS ? tabled_flags(work, draft->operand, value) : 0;
    PUSH(placed.table.rows, row);
  }
  if (placed.table.rows.count)
    qsort(placed.table.rows.items, placed.table.rows.count, sizeof(cusass_row), by_value);
  for (size_t value = 0; value < work->size; value++)
    verdicts[value] = listed[value & draft->bits] ? verdicts[value] : EITHER;
  free(listed);
  cusass_piece pieces[CUSASS_TABLE_PIECES] = {{0}};
  work->out->too_large |= !word_pieces(placed.table.bits, pieces, CUSASS_TABLE_PIECES);
  PUSH(work->out->tables, placed);
}

static void make_tables(struct work *work) {
  size_t fixed = word_extract(work->out->fixed, work->cluster->bits);
  uint8_t *verdicts = allocate(work->size, 1);
  for (size_t value = 0; value < work->size; value++)
    verdicts[value] = work->legal[value] ? KEEP : (value ^ work->base) & fixed ? EITHER : EXCLUDE;
  size_t start = 0;
  for (size_t i = 0; i < work->drafts.count; i++) {
    const struct draft *draft = &work->drafts.items[i];
    if (draft->bits)
      make_table(work, draft, start, verdicts);
    if (draft->role == CUSASS_TABLE_MODIFIER)
      start += strlen(draft_text(draft, work->base));
    free(draft->column.texts);
  }
  cover(work->cluster->bits, verdicts, &work->out->illegal);
  free(verdicts);
}

struct factors *factor_cluster(const struct study *study, const struct cluster *cluster) {
  size_t size = (size_t)1 << word_count(cluster->bits);
  struct work work = {.study = study,
                      .cluster = cluster,
                      .size = size,
                      .base = word_extract(study->base, cluster->bits),
                      .legal = allocate(size, sizeof(bool)),
                      .out = allocate(1, sizeof(struct factors))};
  find_legal(&work);
  draft_texts(&work);
  for (unsigned operand = 0; operand < study->form.slot_count; operand++)
    draft_flags(&work, operand);
  place_silent_bits(&work);
  make_tables(&work);
  free(work.drafts.items);
  free(work.legal);
  return work.out;
}

void factors_free(struct factors *factors) {
  if (!factors)
    return;
  for (size_t i = 0; i < factors->tables.count; i++)
    table_free(&factors->tables.items[i].table);
  free(factors->tables.items);
  free(factors->illegal.items);
  free(factors->legal.items);
  free(factors);
}
