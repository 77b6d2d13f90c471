#include "names.h"

#include "gen/document/facts.h"
#include "gen/model/phrase.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The first six are the classes of operands. */
enum fact_kind { RESULT, TEST, SOURCE, CONDITION, ADDRESS, NAMED, GROUP, FORM };

static const unsigned char names_facts_text[] = {
#include "names.facts.inc"
};

static const struct facts *names_facts(void) {
  static const char *const kinds[] = {"result", "test",  "source", "condition", "address",
                                      "named",  "group", "form",   NULL};
  static struct facts facts;
  if (!facts.list.count &&
      !facts_parse("spec/names.facts", names_facts_text, sizeof names_facts_text, kinds, &facts))
    exit(1);
  return &facts;
}

static struct span span_of(const char *text) {
  return (struct span){.text = text, .length = strlen(text)};
}

/* A form as the facts' patterns see it. */
struct subject {
  struct form *form;
  char key[NAME_SIZE];
};

static struct subject subject_of(struct form *form) {
  struct subject subject = {.form = form};
  form_default_name(form, subject.key);
  return subject;
}

static bool is_about(const struct fact *fact, enum fact_kind kind, const struct subject *subject) {
  return fact->kind == kind &&
         (!fact->scope.length || list_matches(fact->scope, span_of(subject->key)) ||
          (kind != FORM && list_matches(fact->scope, span_of(subject->form->mnemonic))));
}

static bool is_taken(const struct form *form, const char *name) {
  for (unsigned i = 0; i < form->slot_count; i++) {
    if (!strcmp(form->operand_names[i], name))
      return true;
  }
  for (size_t i = 0; i < form->tables.count; i++) {
    if (!strcmp(form->tables.items[i].name, name))
      return true;
  }
  return false;
}

/* A name that the form already has gets a number: `carry`, `carry2`. */
static void give_name(const struct form *form, char out[FIELD_NAME_SIZE], struct span name,
                      const char *ending) {
  enum { ROOM_FOR_ENDING = 8 };
  char text[FIELD_NAME_SIZE];
  int most = FIELD_NAME_SIZE - ROOM_FOR_ENDING;
  int length = snprintf(text, sizeof text, "%.*s%s",
                        (int)name.length < most ? (int)name.length : most, name.text, ending);
  for (unsigned number = 2; is_taken(form, text); number++)
    snprintf(text + length, sizeof text - (size_t)length, "%u", number);
  memcpy(out, text, sizeof text);
}

/* ---- Operands ------------------------------------------------------------------------------- */

static bool is_predicate(const cusass_slot *slot) {
  return slot->kind == CUSASS_P || slot->kind == CUSASS_UP;
}

/* Where the document does not say, the field's place tells: every architecture keeps its result at
 * bit 16, and its written predicates in bits 81-86. */
static bool is_written(const struct form *form, unsigned operand) {
  if (!(form->traits & CUSASS_FORM_USES_KNOWN)) {
    const cusass_slot *slot = &form->slots[operand];
    unsigned start = slot->parts[CUSASS_PART_REG].pieces[0].start;
    return is_predicate(slot) ? start >= 81 && start <= 86 : start == 16 && slot->kind != CUSASS_B;
  }
  for (size_t i = 0; i < form->uses.count; i++) {
    if (form->uses.items[i].operand == operand && form->uses.items[i].mode == CUSASS_WRITE)
      return true;
  }
  return false;
}

static enum fact_kind class_of(const struct form *form, unsigned operand) {
  const cusass_slot *slot = &form->slots[operand];
  if (slot->kind == CUSASS_NAME)
    return NAMED;
  if (cusass_is_address(slot->kind) && slot->kind != CUSASS_CONSTANT &&
      slot->kind != CUSASS_BINDLESS)
    return ADDRESS;
  if (is_predicate(slot))
    return is_written(form, operand) ? TEST : CONDITION;
  return is_written(form, operand) ? RESULT : SOURCE;
}

/* Two half-precision immediates are the halves of one source. */
static bool is_low_half(const struct form *form, unsigned operand) {
  return operand && operand < form->slot_count && form->slots[operand].kind == CUSASS_FLOAT &&
         form->slots[operand - 1].kind == CUSASS_FLOAT;
}

/* The name at `index` of `count` operands. Those after `...` count from the last operand. */
static struct span pick_name(struct span names, unsigned index, unsigned count) {
  struct span items[CUSASS_MAX_OPERANDS + 1];
  unsigned length = 0;
  unsigned leading = UINT32_MAX;
  for (struct span item; length < COUNT_OF(items) && (item = take_item(&names)).length;) {
    if (span_is(item, "..."))
      leading = length;
    else
      items[length++] = item;
  }
  leading = leading < length ? leading : length;
  if (count - index <= length - leading)
    return items[length - (count - index)];
  return index < leading ? items[index] : (struct span){0};
}

static void name_operands(const struct subject *subject, enum fact_kind class) {
  struct form *form = subject->form;
  unsigned operands[CUSASS_MAX_OPERANDS];
  unsigned count = 0;
  for (unsigned i = 0; i < form->slot_count; i++) {
    if (class_of(form, i) == class && form->slots[i].kind != CUSASS_TARGET && !is_low_half(form, i))
      operands[count++] = i;
  }
  const struct facts *facts = names_facts();
  for (unsigned i = 0; i < count; i++) {
    struct span name = {0};
    for (size_t k = 0; !name.length && k < facts->list.count; k++) {
      if (is_about(&facts->list.items[k], class, subject))
        name = pick_name(facts->list.items[k].body, i, count);
    }
    name = name.length ? name : span_of("operand");
    unsigned operand = operands[i];
    if (!form->operand_names[operand][0])
      give_name(form, form->operand_names[operand], name,
                is_low_half(form, operand + 1) ? "_high" : "");
    while (is_low_half(form, ++operand)) {
      if (!form->operand_names[operand][0])
        give_name(form, form->operand_names[operand], name, "_low");
    }
  }
}

/* ---- Modifier groups ------------------------------------------------------------------------ */

/* A row's text without its first dot. */
static struct span row_word(const cusass_row *row) {
  return span_of(row->text + (row->text[0] == '.'));
}

static bool all_rows_match(const struct table *table, struct span patterns) {
  for (size_t i = 0; i < table->rows.count; i++) {
    if (table->rows.items[i].length && !list_matches(patterns, row_word(&table->rows.items[i])))
      return false;
  }
  return true;
}

/* The only text that the table can print, or NULL. */
static const cusass_row *sole_text(const struct table *table) {
  const cusass_row *sole = NULL;
  for (size_t i = 0; i < table->rows.count; i++) {
    const cusass_row *row = &table->rows.items[i];
    if (row->length && sole && strcmp(sole->text, row->text) != 0)
      return NULL;
    sole = row->length ? row : sole;
  }
  return sole;
}

/* Of a fact's several names, the first that the form has not used. */
static struct span unused_name(const struct form *form, struct span names) {
  struct span name = take_item(&names);
  char text[FIELD_NAME_SIZE];
  while (!at_end(&names) && span_copy(name, text, sizeof text) && is_taken(form, text))
    name = take_item(&names);
  return name;
}

static void name_group(const struct subject *subject, struct table *table) {
  const struct facts *facts = names_facts();
  const cusass_row *sole = sole_text(table);
  for (size_t k = 0; longest_row(table) && k < facts->list.count; k++) {
    const struct fact *fact = &facts->list.items[k];
    if (is_about(fact, GROUP, subject) && all_rows_match(table, fact->body)) {
      give_name(subject->form, table->name, unused_name(subject->form, fact->head), "");
      return;
    }
  }
  /* A switch is named after its text: `ftz`. */
  char text[CUSASS_ROW_TEXT_SIZE] = "mode";
  if (sole && isalpha((unsigned char)*row_word(sole).text)) {
    span_copy(row_word(sole), text, sizeof text);
    for (char *c = text; *c; c++)
      *c = (char)(isalnum((unsigned char)*c) ? tolower((unsigned char)*c) : '_');
  }
  give_name(subject->form, table->name, span_of(text), "");
}

void name_fields(struct form *form) {
  struct subject subject = subject_of(form);
  for (enum fact_kind class = RESULT; class < GROUP; class ++)
    name_operands(&subject, class);
  for (unsigned i = 0; i < form->slot_count; i++) {
    if (!form->operand_names[i][0])
      give_name(form, form->operand_names[i], span_of("target"), "");
  }
  for (size_t i = 0; i < modifier_table_count(form); i++) {
    struct table *table = &form->tables.items[i];
    if (!table->name[0] && word_any(table->bits))
      name_group(&subject, table);
  }
}

/* ---- Forms ---------------------------------------------------------------------------------- */

static bool uses_uniform_register(const struct form *form) {
  bool uses = form->guard == CUSASS_UP;
  for (const cusass_slot *slot = form->slots; slot < form->slots + form->slot_count; slot++) {
    for (unsigned part = 0; part < CUSASS_PARTS; part++) {
      cusass_kind kind = cusass_part_kind(slot->kind, part);
      uses |= slot_has(slot, part) && (kind == CUSASS_UR || kind == CUSASS_UP);
    }
  }
  return uses;
}

static bool has_trait(const struct form *form, struct span trait) {
  cusass_pattern bits = {{0, 0}, {0, 0}};
  if (at_digit(&trait))
    return take_pattern(&trait, &bits) && !word_any(word_without(bits.mask, form->fixed.mask)) &&
           cusass_matches(&bits, form->fixed.value);
  bool has = span_is(trait, "uniform") && uses_uniform_register(form);
  for (unsigned i = 0; i < form->slot_count; i++) {
    has |= span_is(trait, "spaced") && form->slots[i].style & CUSASS_STYLE_SPACED;
    has |= span_is(trait, "hidden") && form->slots[i].style & CUSASS_STYLE_HIDES_DESCRIPTOR;
  }
  for (size_t i = 0; *trait.text == '.' && i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    for (size_t k = 0; k < table->rows.count; k++)
      has |= list_matches(trait, span_of(table->rows.items[k].text));
  }
  return has;
}

static bool has_traits(const struct form *form, struct span traits) {
  for (struct span trait; (trait = take_item(&traits)).length;) {
    bool wanted = !span_is(trait, "no");
    if (has_trait(form, wanted ? trait : take_item(&traits)) != wanted)
      return false;
  }
  return true;
}

void name_form(struct form *form) {
  struct subject subject = subject_of(form);
  const struct facts *facts = names_facts();
  memcpy(form->name, subject.key, NAME_SIZE);
  for (size_t k = 0; k < facts->list.count; k++) {
    const struct fact *fact = &facts->list.items[k];
    size_t length = strlen(form->name);
    if (is_about(fact, FORM, &subject) && has_traits(form, fact->body))
      snprintf(form->name + length, NAME_SIZE - length, "_%.*s", QUOTED(fact->head));
  }
}
