#include "facts_update.h"

#include "gen/model/phrase.h"

#include <stdlib.h>
#include <string.h>

/* Replaces a line, counted from 1, but keeps its comment. Line 0 stands for a new one at the end.
 */
static void set_line(cusass_buffer *text, size_t line, const char *keyword, const char *value) {
  const char *old = buffer_string(text);
  const char *start = line ? old : old + text->size;
  for (; line > 1; line--)
    start = strchr(start, '\n') + 1;
  const char *rest = start + strcspn(start, "#\n");
  cusass_buffer changed = {0};
  say_bytes(&changed, old, (size_t)(start - old));
  say(&changed, "%s %s%s%s", keyword, value, *rest == '#' ? " " : "", *rest ? rest : "\n");
  free(text->data);
  *text = changed;
}

cusass_buffer updated_facts(const struct store *store, cusass_word spacing) {
  const struct set_facts *facts = &store->facts;
  cusass_buffer text = {0};
  say(&text, "%s", buffer_string(&store->facts_text));
  if (text.size && text.data[text.size - 1] != '\n')
    say(&text, "\n");
  bool is_new_release = strcmp(facts->nvdisasm.name.text, store->target->version) != 0;
  if (is_new_release)
    set_line(&text, facts->nvdisasm.where.line, "nvdisasm", store->target->version);
  if (store->parent_name && strcmp(facts->parent.name.text, store->parent_name) != 0)
    set_line(&text, facts->parent.where.line, "parent", store->parent_name);
  /* One release always gives the same spacing, so a line that now differs was edited by hand. */
  if (facts->spacing_line ? is_new_release : !word_equal(spacing, store->parent.spacing)) {
    cusass_buffer bits = {0};
    say_bits(&bits, spacing);
    set_line(&text, facts->spacing_line, "spacing", bits.size ? bits.data : "none");
    free(bits.data);
  }
  return text;
}
