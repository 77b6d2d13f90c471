#include "modifiers.h"

#include "cusass_codec.h"
#include "gen/model/layout.h"

#include <stdlib.h>
#include <string.h>

enum { PRINTER, TAKER, SIDES };
enum { UNKNOWN, MEETS, MISSES };

/* A search for a text that both forms can print, one row of each table after another. The aliases
 * count as table 0 of each side. */
struct meeting {
  struct table aliases[SIDES];
  const struct form *forms[SIDES];
  size_t counts[SIDES];
  struct ambiguity *ambiguity;
  struct common_bits common[MAX_TABLES + 1]; /* of the printer's rows that take part */
  uint8_t known[MAX_TABLES + 2][MAX_TABLES + 2];
};

struct progress {
  size_t next[SIDES];
  unsigned behind;     /* the side whose turn it is */
  const char *pending; /* what the other has printed beyond it */
};

static const struct table *table_at(const struct meeting *meeting, unsigned side, size_t index) {
  return index ? &meeting->forms[side]->tables.items[index - 1] : &meeting->aliases[side];
}

/* Adds a row to the side that has printed less. It is false if the two texts then disagree. */
static bool advance(struct progress *at, const cusass_row *row, size_t pending_length) {
  at->next[at->behind]++;
  if (row->length <= pending_length) {
    at->pending += row->length;
    return cusass_starts_with(at->pending - row->length, row->text, row->length);
  }
  if (!cusass_starts_with(row->text, at->pending, pending_length))
    return false;
  at->pending = row->text + pending_length;
  at->behind = !at->behind;
  return true;
}

static bool meet(struct meeting *meeting, struct progress at);

/* Tries every row, so that the common bits account for all rows that can match. */
static bool meet_by_rows(struct meeting *meeting, struct progress at) {
  size_t index = at.next[at.behind];
  if (index == meeting->counts[at.behind])
    return false;
  const struct table *table = table_at(meeting, at.behind, index);
  size_t pending_length = strlen(at.pending);
  bool any = false;
  int unprinted = UNKNOWN;
  for (size_t i = 0; i < table->rows.count && take_steps(meeting->ambiguity, 1); i++) {
    const cusass_row *row = &table->rows.items[i];
    struct progress next = at;
    bool meets = !row->length && unprinted
                     ? unprinted == MEETS
                     : advance(&next, row, pending_length) && meet(meeting, next);
    if (!row->length)
      unprinted = meets ? MEETS : MISSES;
    if (meets && at.behind == PRINTER)
      common_bits_add(&meeting->common[index], row);
    any |= meets;
  }
  return any;
}

static bool meet(struct meeting *meeting, struct progress at) {
  if (*at.pending)
    return meet_by_rows(meeting, at);
  at.behind = at.next[PRINTER] < meeting->counts[PRINTER] ? PRINTER : TAKER;
  if (at.next[at.behind] == meeting->counts[at.behind])
    return true;
  uint8_t *known = &meeting->known[at.next[PRINTER]][at.next[TAKER]];
  if (!*known)
    *known = meet_by_rows(meeting, at) ? MEETS : MISSES;
  return *known == MEETS;
}

static bool meet_and_narrow(struct meeting *meeting, struct progress at, cusass_pattern *words) {
  memset(meeting->common, 0, sizeof meeting->common);
  memset(meeting->known, UNKNOWN, sizeof meeting->known);
  bool meets = meet(meeting, at);
  for (size_t i = 1; meets && i < meeting->counts[PRINTER]; i++)
    narrow_to_common_bits(meeting->common[i], table_at(meeting, PRINTER, i), words);
  return meets;
}

static void begin_meeting(struct meeting *meeting, struct ambiguity *ambiguity,
                          const struct form *printer, const struct form *taker) {
  *meeting = (struct meeting){.ambiguity = ambiguity, .forms = {printer, taker}};
  for (unsigned side = 0; side < SIDES; side++) {
    const struct form *form = meeting->forms[side];
    meeting->counts[side] = modifier_table_count(form) + 1;
    PUSH(meeting->aliases[side].rows, (cusass_row){.length = 0});
    for (size_t i = 0; i < form->aliases.count; i++) {
      cusass_row row = {.length = (uint8_t)strlen(form->aliases.items[i].text)};
      memcpy(row.text, form->aliases.items[i].text, row.length);
      PUSH(meeting->aliases[side].rows, row);
    }
  }
}

static void end_meeting(struct meeting *meeting) {
  table_free(&meeting->aliases[PRINTER]);
  table_free(&meeting->aliases[TAKER]);
}

bool modifiers_meet(struct ambiguity *ambiguity, const struct form *form, const struct form *other,
                    cusass_pattern *words) {
  struct meeting meeting;
  begin_meeting(&meeting, ambiguity, form, other);
  bool meets = meet_and_narrow(&meeting, (struct progress){{0, 0}, PRINTER, ""}, words);
  end_meeting(&meeting);
  return meets;
}

/* Two ways to divide a text first differ at a table where one row starts the other. The encoder
 * takes the earlier row, but an alias before no alias. */
static void add_splits_at(struct ambiguity *ambiguity, struct meeting *meeting, size_t index) {
  const struct table *table = table_at(meeting, PRINTER, index);
  for (size_t i = 0; i < table->rows.count && take_steps(ambiguity, i); i++) {
    const cusass_row *printed = &table->rows.items[i];
    bool tried_unprinted = false;
    for (size_t k = 0; k < (index ? i : table->rows.count); k++) {
      const cusass_row *taken = &table->rows.items[k];
      struct progress at = {{index + 1, index}, TAKER, printed->text};
      if (taken->length == printed->length || (!taken->length && tried_unprinted) ||
          !advance(&at, taken, printed->length))
        continue;
      tried_unprinted |= !taken->length;
      cusass_pattern words = {table->bits, word_deposit(printed->value, table->bits)};
      if (meet_and_narrow(meeting, at, &words)) {
        ambiguity->splits = true;
        ambiguity_add(ambiguity, words);
      }
    }
  }
}

void add_other_splits(struct ambiguity *ambiguity, const struct form *form) {
  struct meeting meeting;
  begin_meeting(&meeting, ambiguity, form, form);
  /* The last table is left out, since no table after it could take the rest of a row's text. */
  for (size_t i = 0; i + 1 < meeting.counts[PRINTER]; i++)
    add_splits_at(ambiguity, &meeting, i);
  ambiguity->splits |= !ambiguity->steps_left;
  end_meeting(&meeting);
}
