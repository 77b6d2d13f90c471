#include "diff.h"

#include "gen/model/spelling.h"

#include <stdlib.h>
#include <string.h>

enum { BEFORE, AFTER, SIDES };

/* Each aspect of a form is put into words for both sides, and reported if the words differ. */
struct comparison {
  FILE *file;
  const char *prefix; /* of each line */
  size_t count;
  const struct form *forms[SIDES]; /* NULL for the set's own facts */
  cusass_buffer subject, sides[SIDES];
};

#define EACH_SIDE(side) for (unsigned(side) = 0; (side) < SIDES; (side)++)

static bool settle(struct comparison *c, const char *verb) {
  const cusass_buffer *sides = c->sides;
  EACH_SIDE(side) {
    say_bytes(&c->sides[side], "", 0);
  }
  bool differ = strcmp(sides[BEFORE].data, sides[AFTER].data) != 0;
  c->count += differ;
  if (differ && c->file) {
    fprintf(c->file, "%s%s: %s ", c->prefix, c->forms[AFTER] ? c->forms[AFTER]->name : "set",
            c->subject.data);
    if (!sides[BEFORE].size)
      fprintf(c->file, "added: %s\n", sides[AFTER].data);
    else if (!sides[AFTER].size)
      fprintf(c->file, "removed: %s\n", sides[BEFORE].data);
    else
      fprintf(c->file, "%s from %s to %s\n", verb, sides[BEFORE].data, sides[AFTER].data);
  }
  unsay(&c->subject, 0);
  EACH_SIDE(side) {
    unsay(&c->sides[side], 0);
  }
  return differ;
}

static void compare(struct comparison *c, const char *subject,
                    void (*describe)(cusass_buffer *, const struct form *)) {
  say(&c->subject, "%s", subject);
  EACH_SIDE(side) {
    describe(&c->sides[side], c->forms[side]);
  }
  settle(c, "changed");
}

static void compare_field(struct comparison *c, unsigned operand, unsigned part) {
  say_part(&c->subject, c->forms[AFTER], operand, part);
  EACH_SIDE(side) {
    say_pieces(&c->sides[side], &c->forms[side]->slots[operand].parts[part]);
  }
  settle(c, "moved");
  say_part(&c->subject, c->forms[AFTER], operand, part);
  EACH_SIDE(side) {
    const cusass_slot *slot = &c->forms[side]->slots[operand];
    if (slot_has(slot, part))
      say_field_attributes(&c->sides[side], 0, slot, part);
    if (!c->sides[side].size)
      say(&c->sides[side], "plain");
  }
  settle(c, "changed");
}

static void compare_operand(struct comparison *c, unsigned operand) {
  say(&c->subject, "operand %u", operand);
  EACH_SIDE(side) {
    if (operand < c->forms[side]->slot_count)
      say_kind(&c->sides[side], &c->forms[side]->slots[operand]);
  }
  if (settle(c, "changed"))
    return;
  say(&c->subject, "name of operand %u", operand);
  EACH_SIDE(side) {
    say(&c->sides[side], "%s", c->forms[side]->operand_names[operand]);
  }
  settle(c, "changed");
  for (unsigned part = 0; part < CUSASS_PARTS; part++)
    compare_field(c, operand, part);
  for (unsigned flag = 0; flag < CUSASS_FLAGS; flag++) {
    say(&c->subject, "%s of operand %u", flag_names[flag], operand);
    EACH_SIDE(side) {
      if (c->forms[side]->slots[operand].flag_bits[flag])
        say(&c->sides[side], "bit %u", c->forms[side]->slots[operand].flag_bits[flag]);
    }
    settle(c, "moved");
  }
  say(&c->subject, "style of operand %u", operand);
  EACH_SIDE(side) {
    say_slot_attributes(&c->sides[side], 0, &c->forms[side]->slots[operand]);
  }
  settle(c, "changed");
}

static void say_choice(cusass_buffer *phrase, const cusass_row *row) {
  if (!row)
    say(phrase, "illegal");
  else if (row->flags)
    say_flags(phrase, row->flags);
  else
    say(phrase, "%s", row->length ? row->text : "unprinted");
}

static void compare_rows(struct comparison *c, const struct table *const tables[SIDES],
                         const char *heading) {
  cusass_word bits = tables[AFTER]->bits;
  size_t values = (size_t)1 << word_count(bits);
  const cusass_row **rows = (const cusass_row **)allocate(values * SIDES, sizeof(cusass_row *));
  bool reordered = false;
  EACH_SIDE(side) {
    for (size_t i = 0; i < tables[side]->rows.count; i++) {
      const cusass_row *row = &tables[side]->rows.items[i];
      rows[(size_t)row->value * SIDES + side] = row;
      reordered |=
          i < tables[BEFORE]->rows.count && row->value != tables[BEFORE]->rows.items[i].value;
    }
  }
  bool changed = false;
  for (size_t value = 0; value < values; value++) {
    if (!rows[value * SIDES + BEFORE] && !rows[value * SIDES + AFTER])
      continue;
    say(&c->subject, "%s%s", heading, word_any(bits) ? " row " : "");
    say_binary(&c->subject, word_deposit(value, bits), bits);
    EACH_SIDE(side) {
      say_choice(&c->sides[side], rows[value * SIDES + side]);
    }
    changed |= settle(c, "changed");
  }
  c->count += reordered && !changed;
  if (reordered && !changed && c->file)
    fprintf(c->file, "%s%s: %s has its rows in another order\n", c->prefix, c->forms[AFTER]->name,
            heading);
  free((void *)rows);
}

static const struct table *find_table(const struct form *form, cusass_role role, unsigned index) {
  if (role != CUSASS_TABLE_MODIFIER)
    return operand_table(form, role, index);
  return index < modifier_table_count(form) ? &form->tables.items[index] : NULL;
}

static void compare_table(struct comparison *c, cusass_role role, unsigned index) {
  const struct table *const tables[SIDES] = {find_table(c->forms[BEFORE], role, index),
                                             find_table(c->forms[AFTER], role, index)};
  unsigned holder = tables[AFTER] ? AFTER : BEFORE;
  if (!tables[holder])
    return;
  cusass_buffer heading = {0};
  say_heading(&heading, c->forms[holder],
              (size_t)(tables[holder] - c->forms[holder]->tables.items));
  say(&c->subject, "%s", heading.data);
  EACH_SIDE(side) {
    if (tables[side] && word_any(tables[side]->bits))
      say_bits(&c->sides[side], tables[side]->bits);
    else if (tables[side])
      say(&c->sides[side], "no bits");
  }
  settle(c, "moved");
  say(&c->subject, "name of %s", heading.data);
  EACH_SIDE(side) {
    say(&c->sides[side], "%s", tables[BEFORE] && tables[AFTER] ? tables[side]->name : "");
  }
  settle(c, "changed");
  if (tables[BEFORE] && tables[AFTER] &&
      word_count(tables[BEFORE]->bits) == word_count(tables[AFTER]->bits))
    compare_rows(c, tables, heading.data);
  free(heading.data);
}

/* Names only the bits that differ. */
static void compare_bits(struct comparison *c, const char *subject, const cusass_pattern *before,
                         const cusass_pattern *after) {
  const cusass_pattern *patterns[SIDES] = {before, after};
  cusass_word differing =
      word_or(word_xor(before->mask, after->mask), word_xor(before->value, after->value));
  say(&c->subject, "%s", subject);
  EACH_SIDE(side) {
    cusass_pattern shown = {word_and(patterns[side]->mask, differing), patterns[side]->value};
    say_pattern(&c->sides[side], &shown);
  }
  settle(c, "changed");
}

static void compare_schedules(struct comparison *c) {
  const uint32_t *before = c->forms[BEFORE]->schedules;
  const uint32_t *after = c->forms[AFTER]->schedules;
  for (unsigned reuse = 0; reuse < REUSE_SETTINGS; reuse++) {
    cusass_word alike = {0, 0};
    for (unsigned other = 0; other < REUSE_SETTINGS; other++)
      alike.lo |= (uint64_t)(before[other] == before[reuse] && after[other] == after[reuse])
                  << other;
    if (word_next(alike, 0) < reuse)
      continue;
    say(&c->subject, "schedule under reuse ");
    say_bits(&c->subject, alike);
    say_schedule(&c->sides[BEFORE], before[reuse]);
    say_schedule(&c->sides[AFTER], after[reuse]);
    settle(c, "changed");
  }
}

static void compare_illegal(struct comparison *c) {
  EACH_SIDE(side) {
    const struct form *form = c->forms[side];
    const struct form *other = c->forms[!side];
    for (size_t i = 0; i < form->illegal.count; i++) {
      const cusass_pattern *pattern = &form->illegal.items[i];
      bool shared = false;
      for (size_t k = 0; k < other->illegal.count && !shared; k++)
        shared = !memcmp(pattern, &other->illegal.items[k], sizeof *pattern);
      say(&c->subject, "illegal pattern");
      if (!shared)
        say_pattern(&c->sides[side], pattern);
      settle(c, "changed");
    }
  }
}

static void say_guard(cusass_buffer *phrase, const struct form *form) {
  say(phrase, "%s", kind_names[form->guard]);
}

static void say_mnemonic(cusass_buffer *phrase, const struct form *form) {
  say(phrase, "%s", form->mnemonic);
}

static void say_evidence(cusass_buffer *phrase, const struct form *form) {
  say(phrase, "%s", evidence_names[form->evidence]);
}

static void say_exceptions(cusass_buffer *phrase, const struct form *form) {
  for (size_t i = 0; i < form->exceptions.count; i++) {
    say_separator(phrase, 0, "; ");
    say_exception(phrase, &form->exceptions.items[i]);
  }
}

static void say_aliases(cusass_buffer *phrase, const struct form *form) {
  for (size_t i = 0; i < form->aliases.count; i++) {
    say_separator(phrase, 0, "; ");
    say_alias(phrase, &form->aliases.items[i]);
  }
}

static void compare_forms(struct comparison *c) {
  const struct form *before = c->forms[BEFORE];
  const struct form *after = c->forms[AFTER];
  compare(c, "mnemonic", say_mnemonic);
  compare(c, "guard", say_guard);
  for (unsigned i = 0; i < before->slot_count || i < after->slot_count; i++)
    compare_operand(c, i);
  for (cusass_role role = 0; role < (cusass_role)ROLES; role++) {
    for (unsigned i = 0; i < MAX_TABLES; i++)
      compare_table(c, role, i);
  }
  compare_bits(c, "fixed bits", &before->fixed, &after->fixed);
  compare_bits(c, "unprinted bits", &before->unprinted, &after->unprinted);
  compare(c, "exceptions", say_exceptions);
  compare(c, "evidence", say_evidence);
  compare_illegal(c);
  compare_schedules(c);
  compare(c, "shown barriers", say_shown_barriers);
  compare(c, "aliases", say_aliases);
  compare(c, "registers used", say_uses);
}

/* Returns how many differences there were. */
static size_t finish(struct comparison *c) {
  EACH_SIDE(side) {
    free(c->sides[side].data);
  }
  free(c->subject.data);
  return c->count;
}

bool forms_agree(const struct form *a, const struct form *b) {
  struct comparison c = {.forms = {a, b}};
  compare_forms(&c);
  return !finish(&c);
}

static void compare_set_facts(struct comparison *c, const struct set *const sets[SIDES]) {
  say(&c->subject, "spacing");
  EACH_SIDE(side) {
    say_bits(&c->sides[side], sets[side]->spacing);
  }
  settle(c, "changed");
  say(&c->subject, "other names");
  EACH_SIDE(side) {
    for (size_t i = 0; i < sets[side]->also.count; i++)
      say(&c->sides[side], "%s%s", i ? ", " : "", sets[side]->also.items[i].text);
  }
  settle(c, "changed");
  say(&c->subject, "synonyms");
  EACH_SIDE(side) {
    for (size_t i = 0; i < sets[side]->synonyms.count; i++)
      say(&c->sides[side], "%s%s for %s", i ? ", " : "", sets[side]->synonyms.items[i].other.text,
          sets[side]->synonyms.items[i].name.text);
  }
  settle(c, "changed");
}

size_t diff_sets(const struct set *before, const struct set *after, const char *prefix,
                 FILE *file) {
  struct comparison c = {.file = file, .prefix = prefix};
  size_t counts[SIDES];
  size_t at[SIDES] = {0, 0};
  const struct form **forms[SIDES] = {set_forms_by_name(before, &counts[BEFORE]),
                                      set_forms_by_name(after, &counts[AFTER])};
  compare_set_facts(&c, (const struct set *[SIDES]){before, after});
  while (at[BEFORE] < counts[BEFORE] || at[AFTER] < counts[AFTER]) {
    int order = at[BEFORE] == counts[BEFORE] ? 1 : -1;
    if (at[BEFORE] < counts[BEFORE] && at[AFTER] < counts[AFTER])
      order = strcmp(forms[BEFORE][at[BEFORE]]->name, forms[AFTER][at[AFTER]]->name);
    if (order) {
      unsigned side = order < 0 ? BEFORE : AFTER;
      fprintf(file, "%s%s: %s\n", prefix, forms[side][at[side]++]->name,
              order < 0 ? "removed" : "added");
      c.count++;
    } else {
      c.forms[BEFORE] = forms[BEFORE][at[BEFORE]++];
      c.forms[AFTER] = forms[AFTER][at[AFTER]++];
      compare_forms(&c);
    }
  }
  EACH_SIDE(side) {
    free((void *)forms[side]);
  }
  return finish(&c);
}
