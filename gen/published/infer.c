#include "study.h"

#include "gen/document/measured.h"
#include "gen/document/validate.h"

#include <stdlib.h>
#include <string.h>

const struct published_fact *next_fact(const struct study *study, enum fact_kind kind,
                                       size_t *index) {
  while (*index < study->facts.count) {
    const struct published_fact *fact = study->facts.items[(*index)++];
    if (fact->kind == kind)
      return fact;
  }
  return NULL;
}

void leave_out(struct study *study, cusass_location where, const char *format, ...) {
  cusass_buffer why = {0};
  va_list arguments;
  va_start(arguments, format);
  say_list(&why, format, arguments);
  va_end(arguments);
  notes_add(study->notes, NOTE_LEFT_OUT, where, "left out %.*s: %s", QUOTED(study->drawing->key),
            why.data);
  free(why.data);
  study->left_out = true;
}

bool has_modifier(struct span text, struct span patterns) {
  while (text.length) {
    struct span modifier = take_until(&text, '.');
    if (modifier.length && list_matches(patterns, modifier))
      return true;
  }
  return false;
}

bool drop_if_refused(struct study *study, struct span row) {
  const struct published_fact *fact = NULL;
  FOR_EACH_FACT(fact, study, FACT_NEVER) {
    if (!memchr(fact->body.text, ',', fact->body.length) && has_modifier(row, fact->body)) {
      REPAIR(study, row.where, "dropped `%.*s`: its effect is not what the page shows",
             QUOTED(row));
      return true;
    }
  }
  return false;
}

/* Operands end at a comma, or at a blank that does not lead to a second bracket. */
static struct span take_sample(struct span *text) {
  at_end(text);
  size_t length = 0;
  while (
      length < text->length && text->text[length] != ',' &&
      (text->text[length] != ' ' || (length + 1 < text->length && text->text[length + 1] == '[')))
    length++;
  return take_bytes(text, length);
}

static bool read_distilled(struct study *study) {
  const struct drawing *drawing = study->drawing;
  struct span text = drawing->distilled;
  text.length -= text.length && text.text[text.length - 1] == ';';
  study->spaced = text.length && text.text[text.length - 1] == ' ';
  if (take(&text, "@"))
    study->form->guard = span_is(take_word(&text), "UP0") ? CUSASS_UP : CUSASS_P;
  study->head = take_word(&text);
  struct span head = study->head;
  if (!span_is(take_until(&head, '.'), drawing->mnemonic))
    return FAIL(head.where, "the distilled line should show %s, as the signature does",
                drawing->mnemonic);
  unsigned count = 0;
  for (; count < drawing->slot_count && !at_end(&text); count++) {
    if (count && !take(&text, ","))
      study->form->slots[count].style |= CUSASS_STYLE_NO_COMMA;
    study->samples[count] = take_sample(&text);
  }
  if (count < drawing->slot_count || !at_end(&text))
    return FAIL(text.where, "the distilled line should have the signature's %u operands",
                drawing->slot_count);
  return true;
}

/* A scope's patterns see `IMAD`, `IMAD.U32` and `IMAD.U32(R,R,INT_IMM,R)`. */
static void gather_facts(struct study *study, const struct published_facts *facts) {
  const struct drawing *drawing = study->drawing;
  cusass_buffer whole = {0};
  say_bytes(&whole, study->head.text, study->head.length);
  say(&whole, "(");
  for (unsigned i = 0; i < drawing->slot_count; i++)
    say(&whole, "%s%.*s", i ? "," : "", QUOTED(drawing->operands[i]));
  say(&whole, ")");
  const size_t lengths[] = {strlen(drawing->mnemonic), study->head.length, whole.size};
  for (size_t i = 0; i < facts->list.count; i++) {
    const struct published_fact *fact = &facts->list.items[i];
    bool applies = !fact->scope.length;
    for (size_t k = 0; k < COUNT_OF(lengths) && !applies; k++)
      applies = list_matches(fact->scope, (struct span){whole.data, lengths[k], {0}});
    if (applies)
      PUSH(study->facts, fact);
  }
  free(whole.data);
}

static bool apply_facts(struct study *study, enum fact_kind kind,
                        bool (*read)(struct span *, struct form *)) {
  const struct published_fact *fact = NULL;
  FOR_EACH_FACT(fact, study, kind) {
    struct span body = fact->body;
    do {
      if (!read(&body, study->form))
        return false;
    } while (take(&body, ","));
    if (!expect_end(&body))
      return false;
  }
  return true;
}

/* A pattern that the fixed bits rule out is about another form of the mnemonic. */
static void drop_idle_patterns(struct form *form) {
  size_t kept = 0;
  for (size_t i = 0; i < form->illegal.count; i++) {
    const cusass_pattern *pattern = &form->illegal.items[i];
    if (patterns_meet(pattern, &form->fixed))
      form->illegal.items[kept++] = *pattern;
  }
  form->illegal.count = kept;
}

static bool check_result(struct study *study) {
  struct form *form = study->form;
  drop_idle_patterns(form);
  cusass_buffer why = {0};
  cusass_word example;
  bool sound = form_is_sound(form, &why) || LEAVE_OUT(study, form->where, "%s", why.data);
  free(why.data);
  return sound && (forms_overlap(form, form, &example) ||
                   LEAVE_OUT(study, form->where, "the page shows no legal word of it"));
}

enum verdict infer_form(const struct drawing *drawing, const struct published_facts *facts,
                        struct form *form, struct notes *notes) {
  struct notes found = {0};
  struct study study = {.drawing = drawing, .form = form, .notes = &found};
  bool kept = !drawing->remarks.count ||
              FAIL(drawing->remarks.items[0].where,
                   "a published page has no such lines; a measured document begins with "
                   "`measured document, format %d`",
                   FORMAT_VERSION);
  kept = kept && read_distilled(&study);
  if (kept)
    gather_facts(&study, facts);
  kept = kept && read_labels(&study) && infer_modifiers(&study) && infer_operands(&study) &&
         infer_control(&study) && infer_uses(&study) &&
         apply_facts(&study, FACT_ILLEGAL, read_illegal) &&
         apply_facts(&study, FACT_ALIAS, read_alias) && check_result(&study);
  form_default_name(form, form->name);
  for (size_t i = 0; i < found.list.count; i++) {
    if ((kept && notes->list.count < MAX_SET_REPAIRS) || found.list.items[i].kind == NOTE_LEFT_OUT)
      PUSH(notes->list, found.list.items[i]);
    else
      free(found.list.items[i].line);
  }
  free(found.list.items);
  free((void *)study.facts.items);
  free(study.modifiers.items);
  free(study.suffixes.items);
  free((void *)study.flags.items);
  if (kept)
    return VERDICT_KEPT;
  return study.left_out ? VERDICT_LEFT_OUT : VERDICT_DAMAGED;
}
