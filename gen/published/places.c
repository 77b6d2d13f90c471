#include "places.h"

#include <stdlib.h>
#include <string.h>

enum { WIDEST_CELL = 8 };

static bool same_text(struct span a, struct span b) {
  return a.length == b.length && (!a.text || !b.text || !memcmp(a.text, b.text, a.length));
}

/* The set must not be empty. */
static unsigned first_place(place_set set) {
  return (unsigned)__builtin_ctz(set);
}

static const struct published_fact *find_either(const struct inference *inference,
                                                struct span modifier) {
  const struct published_fact *fact = NULL;
  FOR_EACH_FACT(fact, inference, FACT_EITHER) {
    if (list_matches(fact->body, modifier))
      return fact;
  }
  return NULL;
}

static bool add_place(struct inference *inference, struct places *places, struct place place,
                      unsigned *index) {
  if (places->count == MAX_PLACES)
    return LEAVE_OUT(inference, inference->head.where, "it has more than %d modifiers", MAX_PLACES);
  *index = places->count++;
  places->list[*index] = place;
  return true;
}

static place_set places_with_text(const struct places *places, struct span modifier) {
  place_set found = 0;
  for (unsigned i = 0; i < places->distilled_count; i++)
    found |= (place_set)same_text(places->list[i].base, modifier) << i;
  return found;
}

static place_set places_for(const struct places *places, const struct published_fact *either) {
  place_set found = 0;
  for (unsigned i = 0; either && i < places->count; i++)
    found |= (place_set)(places->list[i].either == either) << i;
  return found;
}

/* Finds the modifiers of row 0 in the distilled text. Of two alike, it takes the one that no
 * earlier table has. */
static bool claim_places(struct inference *inference, const struct places *places, struct span row,
                         place_set *claimed) {
  place_set taken = 0;
  for (size_t i = 0; i < places->editors.count; i++)
    taken |= places->editors.items[i].places;
  *claimed = 0;
  while (row.length) {
    struct span modifier = take_until(&row, '.');
    place_set found = places_with_text(places, modifier) & ~*claimed;
    if (!found)
      return LEAVE_OUT(inference, modifier.where,
                       "its distilled line lacks `%.*s`, the first row here", QUOTED(modifier));
    *claimed |= 1U << first_place(found & ~taken ? found & ~taken : found);
  }
  return true;
}

/* What one cell's rows share while they are turned into edits. */
struct editing {
  place_set claimed;
  bool has_own;
  unsigned own; /* the place for modifiers that replace none */
};

static void put(struct edit *edit, unsigned place, struct span modifier) {
  struct span *text = &edit->texts[place];
  if (text->length)
    text->length = (size_t)(modifier.text - text->text) + modifier.length;
  else
    *text = modifier;
  edit->changed |= 1U << place;
}

/* A row's new modifier replaces its alternative, as OR does AND. If the facts know none, it
 * replaces a modifier that row 0 has and this row lacks. */
static bool make_edit(struct inference *inference, struct places *places, struct editing *editing,
                      struct span row, struct edit *edit) {
  place_set vacant = editing->claimed;
  struct span added[CUSASS_ROW_TEXT_SIZE];
  unsigned count = 0;
  while (row.length && count < COUNT_OF(added)) {
    struct span modifier = take_until(&row, '.');
    place_set same = places_with_text(places, modifier) & vacant;
    if (same)
      vacant &= ~(1U << first_place(same));
    else
      added[count++] = modifier;
  }
  place_set settled = editing->claimed & ~vacant;
  edit->changed = vacant;
  unsigned place = 0;
  for (unsigned i = 0; i < count; i++) {
    const struct published_fact *either = find_either(inference, added[i]);
    place_set rivals = places_for(places, either) & ~settled;
    bool follows = i && added[i - 1].text + added[i - 1].length + 1 == added[i].text;
    if (rivals) {
      place = first_place(rivals & vacant ? rivals & vacant : rivals);
    } else if (vacant & ~settled) {
      place = first_place(vacant & ~settled);
    } else if (!follows || either) {
      if (!editing->has_own &&
          !add_place(inference, places, (struct place){.either = either}, &editing->own))
        return false;
      editing->has_own = true;
      place = editing->own;
    }
    if (edit->texts[place].length && !follows)
      return LEAVE_OUT(inference, added[i].where, "a row adds modifiers in two unknown places");
    settled |= 1U << place;
    put(edit, place, added[i]);
  }
  return true;
}

static bool same_edit(const struct edit *a, const struct edit *b) {
  bool same = a->changed == b->changed;
  for (unsigned i = 0; same && i < MAX_PLACES; i++)
    same = same_text(a->texts[i], b->texts[i]);
  return same;
}

static bool add_edit(struct inference *inference, struct places *places, struct editing *editing,
                     struct drawn_row row, struct editor *editor) {
  if (!row.value || names_illegal_value(row.text) || drop_if_refused(inference, row.text))
    return true;
  struct edit edit = {.value = row.value};
  if (!make_edit(inference, places, editing, row.text, &edit))
    return false;
  for (size_t i = 0; i < editor->edits.count; i++) {
    if (same_edit(&editor->edits.items[i], &edit)) {
      REPAIR(inference, row.text.where,
             "dropped a row that the page does not tell from an earlier one");
      return true;
    }
  }
  editor->places |= edit.changed;
  PUSH(editor->edits, edit);
  return true;
}

static bool add_editor(struct inference *inference, struct places *places,
                       struct drawn_choice choice) {
  const struct drawn_row flag = {choice.cell->label, 1};
  const struct drawn_row *rows = choice.table ? choice.table->rows.items : &flag;
  size_t count = choice.table ? choice.table->rows.count : 1;
  if (choice.cell->width > WIDEST_CELL)
    return LEAVE_OUT(inference, choice.cell->label.where, "a group has more than %d bits",
                     WIDEST_CELL);
  struct editing editing = {0};
  for (size_t i = 0; i < count; i++) {
    if (!rows[i].value && !claim_places(inference, places, rows[i].text, &editing.claimed))
      return false;
  }
  struct editor editor = {.bits = cell_bits(choice.cell), .places = editing.claimed};
  PUSH(editor.edits, (struct edit){0});
  bool made = true;
  for (size_t i = 0; made && i < count; i++)
    made = add_edit(inference, places, &editing, rows[i], &editor);
  if (made && !editor.places) {
    REPAIR(inference, choice.cell->label.where, "`%.*s` has no legal value but 0",
           QUOTED(choice.cell->label));
    inference->form->fixed.mask = word_or(inference->form->fixed.mask, editor.bits);
  }
  PUSH(places->editors, editor);
  return made;
}

/* The distilled word's operands may happen to print an alias, which no bit encodes. */
static bool is_alias(const struct inference *inference, struct span modifier) {
  const struct published_fact *fact = NULL;
  FOR_EACH_FACT(fact, inference, FACT_ALIAS) {
    struct span body = fact->body;
    if (same_text(take_until(&body, '.'), modifier))
      return true;
  }
  return false;
}

bool find_places(struct inference *inference, struct places *places) {
  *places = (struct places){0};
  struct span head = inference->head;
  for (take_until(&head, '.'); head.length;) {
    struct span modifier = take_until(&head, '.');
    unsigned index = 0;
    if (!is_alias(inference, modifier) &&
        !add_place(inference, places, (struct place){modifier, find_either(inference, modifier)},
                   &index))
      return false;
  }
  places->distilled_count = places->count;
  for (size_t i = 0; i < inference->modifiers.count; i++) {
    if (!add_editor(inference, places, inference->modifiers.items[i]))
      return false;
  }
  return true;
}

void places_free(struct places *places) {
  for (size_t i = 0; i < places->editors.count; i++)
    free(places->editors.items[i].edits.items);
  free(places->editors.items);
}
