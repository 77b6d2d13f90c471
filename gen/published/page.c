/* What the forms of one published page say about each other. */
#include "page.h"

#include "gen/document/diff.h"
#include "infer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t mix_word(uint32_t hash, cusass_word word) {
  unsigned char bytes[CUSASS_WORD_BYTES];
  cusass_store(bytes, word);
  for (size_t i = 0; i < sizeof bytes; i++)
    hash = (hash ^ bytes[i]) * 16777619U;
  return hash;
}

/* Forms that share a default name each add a hash of their own fixed bits. */
static void tell_names_apart(struct document *document) {
  enum { HASH_SIZE = sizeof "_123456" };
  struct form *forms = document->forms.items;
  bool *shared = allocate(document->forms.count, sizeof *shared);
  for (size_t i = 0; i < document->forms.count; i++) {
    for (size_t k = 0; k < i; k++) {
      if (!strcmp(forms[i].name, forms[k].name))
        shared[i] = shared[k] = true;
    }
  }
  for (size_t i = 0; i < document->forms.count; i++) {
    uint32_t hash = mix_word(mix_word(2166136261U, forms[i].fixed.mask), forms[i].fixed.value);
    if (shared[i])
      snprintf(forms[i].name + strnlen(forms[i].name, NAME_SIZE - HASH_SIZE), HASH_SIZE, "_%06x",
               (unsigned)(hash >> 8));
  }
  free(shared);
}

/* Some pages draw a form twice. Two that differ in anything are left for the checker to refuse. */
static void drop_repeats(struct document *document, cusass_report *notes) {
  struct form *forms = document->forms.items;
  size_t kept = 0;
  for (size_t i = 0; i < document->forms.count; i++) {
    size_t first = 0;
    while (first < kept && !(word_equal(forms[first].fixed.mask, forms[i].fixed.mask) &&
                             word_equal(forms[first].fixed.value, forms[i].fixed.value)))
      first++;
    if (first < kept && forms_agree(&forms[first], &forms[i])) {
      REPORT_NOTE(notes, forms[i].where, "passed over a repeat of the form on line %zu",
                  forms[first].where.line);
      form_free(&forms[i]);
    } else {
      forms[kept++] = forms[i];
    }
  }
  document->forms.count = kept;
}

/* Whether a form that fixes more bits decodes every word of this one. That happens where a named
 * operand has only one legal value. */
static bool is_hidden_by_narrower_form(const struct document *document, const struct form *form) {
  cusass_pattern words = form->fixed;
  for (size_t i = 0; i < form->tables.count; i++) {
    const struct table *table = &form->tables.items[i];
    if (table->rows.count == 1) {
      words.mask = word_or(words.mask, table->bits);
      words.value = word_or(words.value, word_deposit(table->rows.items[0].value, table->bits));
    }
  }
  for (size_t i = 0; i < document->forms.count; i++) {
    const cusass_pattern *other = &document->forms.items[i].fixed;
    if (pattern_covers(other, &words) && word_count(other->mask) > word_count(form->fixed.mask))
      return true;
  }
  return false;
}

static void drop_hidden_forms(struct document *document, cusass_report *notes) {
  struct form *forms = document->forms.items;
  for (size_t i = document->forms.count; i--;) {
    if (!is_hidden_by_narrower_form(document, &forms[i]))
      continue;
    REPORT_NOTE(notes, forms[i].where, "passed over a form whose words are all a narrower form's");
    form_free(&forms[i]);
    memmove(&forms[i], &forms[i + 1], (--document->forms.count - i) * sizeof *forms);
  }
}

struct page {
  unsigned sm;
  cusass_report *notes;
};

static enum verdict read_form(const struct drawing *drawing, struct form *form, void *context) {
  struct page *page = context;
  return infer_form(drawing, published_facts_built_in(), page->sm, form, page->notes);
}

bool read_page(struct source *source, unsigned sm, struct document *document,
               cusass_report *notes) {
  struct page page = {.sm = sm, .notes = notes};
  bool read = read_forms(source, read_form, &page, document, notes);
  if (read) {
    drop_repeats(document, notes);
    drop_hidden_forms(document, notes);
    tell_names_apart(document);
  }
  return read;
}
