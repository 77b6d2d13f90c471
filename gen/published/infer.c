#include "published.h"

#include "gen/document/remarks.h"
#include "gen/document/validate.h"
#include "gen/model/search.h"

#include <stdlib.h>
#include <string.h>

const struct published_fact *next_fact(const struct inference *inference, enum fact_kind kind,
                                       size_t *index) {
  while (*index < inference->facts.count) {
    const struct published_fact *fact = inference->facts.items[(*index)++];
    if (fact->kind == kind)
      return fact;
  }
  return NULL;
}

void leave_out(struct inference *inference, cusass_location where, const char *format, ...) {
  cusass_buffer why = {0};
  va_list arguments;
  va_start(arguments, format);
  say_list(&why, format, arguments);
  va_end(arguments);
  REPORT_WARNING(inference->notes, where, "left out %.*s: %s", QUOTED(inference->drawing->key),
                 why.data);
  free(why.data);
  inference->left_out = true;
}

bool has_modifier(struct span text, struct span patterns) {
  while (text.length) {
    struct span modifier = take_until(&text, '.');
    if (modifier.length && list_matches(patterns, modifier))
      return true;
  }
  return false;
}

bool drop_if_refused(struct inference *inference, struct span row) {
  const struct published_fact *fact = NULL;
  FOR_EACH_FACT(fact, inference, FACT_NEVER) {
    if (!memchr(fact->body.text, ',', fact->body.length) && has_modifier(row, fact->body)) {
      REPAIR(inference, row.where, "dropped `%.*s`: its effect is not what the page shows",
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

static bool read_distilled(struct inference *inference) {
  const struct drawing *drawing = inference->drawing;
  struct span text = drawing->distilled;
  text.length -= text.length && text.text[text.length - 1] == ';';
  inference->spaced = text.length && text.text[text.length - 1] == ' ';
  if (take(&text, "@"))
    inference->form->guard = span_is(take_word(&text), "UP0") ? CUSASS_UP : CUSASS_P;
  inference->head = take_word(&text);
  struct span head = inference->head;
  if (!span_is(take_until(&head, '.'), drawing->mnemonic))
    return FAIL(head.where, "the distilled line should show %s, as the signature does",
                drawing->mnemonic);
  unsigned count = 0;
  for (; count < drawing->slot_count && !at_end(&text); count++) {
    if (count && !take(&text, ","))
      inference->form->slots[count].style |= CUSASS_STYLE_NO_COMMA;
    inference->samples[count] = take_sample(&text);
  }
  if (count < drawing->slot_count || !at_end(&text))
    return FAIL(text.where, "the distilled line should have the signature's %u operands",
                drawing->slot_count);
  return true;
}

/* Keeps the facts whose scope has this form, and which hold on its architecture. */
static bool gather_facts(struct inference *inference, const struct published_facts *facts,
                         unsigned sm) {
  if (sm && !list_has_architecture(facts->checked, sm))
    return LEAVE_OUT(inference, inference->form->where,
                     "the repairs that it needs were checked on %.*s, and not on sm_%u",
                     QUOTED(facts->checked), sm);
  cusass_buffer name = scope_name(inference->drawing, inference->head);
  bool depends_on_architecture = false;
  for (size_t i = 0; i < facts->list.count; i++) {
    const struct published_fact *fact = &facts->list.items[i];
    if (fact->scope.length && !scope_matches(fact->scope, &name))
      continue;
    depends_on_architecture |= fact->architectures.length != 0;
    if (!fact->architectures.length || list_has_architecture(fact->architectures, sm))
      PUSH(inference->facts, fact);
  }
  free(name.data);
  return sm || !depends_on_architecture ||
         LEAVE_OUT(inference, inference->form->where,
                   "its repairs depend on the architecture; name that with --arch");
}

static bool apply_facts(struct inference *inference, enum fact_kind kind,
                        bool (*read)(struct span *, struct form *)) {
  const struct published_fact *fact = NULL;
  FOR_EACH_FACT(fact, inference, kind) {
    struct span body = fact->body;
    do {
      if (!read(&body, inference->form))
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
    if (patterns_agree(pattern, &form->fixed))
      form->illegal.items[kept++] = *pattern;
  }
  form->illegal.count = kept;
}

static bool check_result(struct inference *inference) {
  struct form *form = inference->form;
  drop_idle_patterns(form);
  cusass_buffer why = {0};
  cusass_word example;
  bool sound = form_is_sound(form, &why) || LEAVE_OUT(inference, form->where, "%s", why.data);
  free(why.data);
  return sound && (forms_overlap(form, form, &example) ||
                   LEAVE_OUT(inference, form->where, "the page shows no legal word of it"));
}

enum verdict infer_form(const struct drawing *drawing, const struct published_facts *facts,
                        unsigned sm, struct form *form, cusass_report *notes) {
  cusass_report found = {0};
  struct inference inference = {.drawing = drawing, .form = form, .notes = &found};
  bool kept = !drawing->remarks.count ||
              FAIL(drawing->remarks.items[0].where,
                   "a published page has no such lines; a measured document begins with "
                   "`measured document, format %d`",
                   FORMAT_VERSION);
  kept = kept && read_distilled(&inference) && read_labels(&inference) &&
         gather_facts(&inference, facts, sm) && infer_modifiers(&inference) &&
         infer_operands(&inference) && infer_control(&inference) && infer_uses(&inference) &&
         apply_facts(&inference, FACT_ILLEGAL, read_illegal) &&
         apply_facts(&inference, FACT_ALIAS, read_alias) && check_result(&inference);
  form_default_name(form, form->name);
  /* The repairs of a form that is left out are of no interest. */
  for (size_t i = 0; notes && i < found.messages.count; i++) {
    const cusass_message *note = &found.messages.items[i];
    if ((kept && notes->messages.count < MAX_SET_REPAIRS) || note->severity != CUSASS_SEVERITY_NOTE)
      report_add(notes, note->severity, note->where, "%s", note->text);
  }
  cusass_report_free(&found);
  free((void *)inference.facts.items);
  free(inference.modifiers.items);
  free(inference.suffixes.items);
  free((void *)inference.flags.items);
  if (kept)
    return VERDICT_KEPT;
  return inference.left_out ? VERDICT_LEFT_OUT : VERDICT_DAMAGED;
}
