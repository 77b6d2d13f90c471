/* The files of the reference. They need no server and load nothing from elsewhere. */
#include "gen/model/spelling.h"
#include "html.h"

#include <stdlib.h>

struct site {
  const struct set *set;
  const char *name;
  bool has_siblings;
};

static const unsigned char reference_css_text[] = {
#include "reference.css.inc"
};

static void add_style_sheet(struct output *output) {
  say_bytes(output_add(output, "reference.css"), (const char *)reference_css_text,
            sizeof reference_css_text);
}

static const unsigned char search_js_text[] = {
#include "search.js.inc"
};

static void add_script(struct output *output) {
  say_bytes(output_add(output, "search.js"), (const char *)search_js_text, sizeof search_js_text);
}

static void begin_page(cusass_buffer *page, const char *subject, const char *set) {
  say(page, "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
            "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n<title>");
  say_escaped(page, "%s%s%s", subject, *set ? " - " : "", set);
  say(page, "</title>\n<link rel=stylesheet href=reference.css>\n");
}

static cusass_facts facts_of(const struct document *document) {
  struct form_facts facts = form_facts(&document->forms.items[0]);
  form_facts_free(&facts);
  return facts.facts;
}

static void say_origin(cusass_buffer *page, const struct site *site,
                       const struct set_document *entry) {
  const struct document *document = &entry->document;
  say(page, "<p class=note>%zu form%s. ", document->forms.count,
      document->forms.count == 1 ? "" : "s");
  if (entry->owner)
    say_escaped(page, "The same as on %s. ", site->set->ancestors.items[entry->owner - 1].text);
  if (!document->measured)
    say(page, "Repaired from a published page by Kuter Dinel. ");
  if (document->hand_kept)
    say_escaped(page, "Kept by hand: %s", buffer_string(&document->evidence));
  say(page,
      "Parts in braces may be left out. In a grid, bold digits are fixed; hatched bits are not "
      "printed, and encoders write the digits shown. In C, <code>cusass_MOD(X)</code> adds the "
      "modifier <code>.X</code> to a call.</p>\n");
}

/* The forms that compilers write come first, and among them those with the shortest names. */
static int compare_plans(const void *a, const void *b) {
  const struct form *left = ((const struct typed_plan *)a)->form;
  const struct form *right = ((const struct typed_plan *)b)->form;
  int order = (right->evidence == EVIDENCE_COMPILED) - (left->evidence == EVIDENCE_COMPILED);
  order = order ? order : (int)strlen(left->name) - (int)strlen(right->name);
  return order ? order : strcmp(left->name, right->name);
}

static void add_mnemonic_page(const struct site *site, const struct set_document *entry,
                              struct output *output) {
  const struct document *document = &entry->document;
  cusass_facts facts = facts_of(document);
  const char *category = cusass_category_name(facts.category);
  cusass_buffer *page = output_add(output, "%s.html", document->mnemonic);
  begin_page(page, document->mnemonic, site->name);
  say(page, "<nav>%s<a href=index.html>%s</a>",
      site->has_siblings ? "<a href=../index.html>All sets</a> / " : "", site->name);
  say(page, " / <a href=index.html#%s>%s</a></nav>\n<h1>%s</h1>\n<p class=lead>", category,
      category, document->mnemonic);
  say_escaped(page, "%s", facts.description);
  say(page, "</p>\n");
  say_origin(page, site, entry);
  struct typed_plans plans = plan_document(document);
  qsort(plans.items, plans.count, sizeof *plans.items, compare_plans);
  say(page, "<ol class=forms>\n");
  for (size_t i = 0; plans.count > 1 && i < plans.count; i++) {
    cusass_buffer signature = {0};
    const struct form *form = plans.items[i].form;
    say_head(&signature, form);
    for (unsigned k = 0; k < form->slot_count; k++) {
      say(&signature, "%s", k ? ", " : " ");
      say_kind(&signature, &form->slots[k]);
    }
    say(page, "<li><a href=#%s title=%s>", form->name, form->name);
    move_escaped(page, &signature);
    say(page, "</a>\n");
  }
  say(page, "</ol>\n");
  for (size_t i = 0; i < plans.count; i++)
    say_form_section(page, site->name, &plans.items[i]);
  plans_free(&plans);
}

static int compare_texts(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The search also finds a mnemonic by the texts of its tables. */
static void say_search_words(cusass_buffer *page, const struct document *document) {
  ARRAY(const char *) texts = {0};
  for (const struct form *form = document->forms.items;
       form < document->forms.items + document->forms.count; form++) {
    for (size_t i = 0; i < form->tables.count; i++) {
      for (size_t k = 0; k < form->tables.items[i].rows.count; k++)
        PUSH(texts, form->tables.items[i].rows.items[k].text);
    }
  }
  if (texts.count)
    qsort((void *)texts.items, texts.count, sizeof *texts.items, compare_texts);
  for (size_t i = 0; i < texts.count; i++) {
    if (!i || strcmp(texts.items[i - 1], texts.items[i]) != 0)
      say_escaped(page, "%s ", texts.items[i]);
  }
  free((void *)texts.items);
}

static void say_category(cusass_buffer *page, const struct site *site, const cusass_facts *facts,
                         cusass_category category) {
  const char *name = cusass_category_name(category);
  size_t start = page->size;
  for (size_t i = 0; i < site->set->documents.count; i++) {
    const struct document *document = &site->set->documents.items[i].document;
    if (facts[i].category != category)
      continue;
    if (page->size == start)
      say(page, "<section class=category id=%s><h2>%s</h2><ul>\n", name, name);
    say(page, "<li data-words=\"");
    say_search_words(page, document);
    say(page, "\"><a href=%s.html>%s</a> <span>", document->mnemonic, document->mnemonic);
    say_escaped(page, "%s", facts[i].description);
    say(page, "</span>\n");
  }
  say_separator(page, start, "</ul></section>\n");
}

static void add_index(const struct site *site, struct output *output) {
  const struct set *set = site->set;
  cusass_facts *facts = allocate(set->documents.count, sizeof *facts);
  size_t forms = 0;
  for (size_t i = 0; i < set->documents.count; i++) {
    facts[i] = facts_of(&set->documents.items[i].document);
    forms += set->documents.items[i].document.forms.count;
  }
  cusass_buffer *page = output_add(output, "index.html");
  begin_page(page, "Instructions", site->name);
  if (site->has_siblings)
    say(page, "<nav><a href=../index.html>All sets</a></nav>\n");
  say(page, "<h1>%s instructions</h1>\n<p class=note>%zu mnemonics in %zu forms", site->name,
      set->documents.count, forms);
  if (set->nvdisasm.text[0])
    say_escaped(page, ", measured with nvdisasm %s", set->nvdisasm.text);
  say(page, ". Bit 0 is the lowest bit of an instruction's first byte.</p>\n"
            "<input id=search type=search autofocus aria-label=Search "
            "placeholder=\"Search mnemonics, descriptions and modifiers\">\n"
            "<p id=nothing hidden>No instruction matches.</p>\n<main>\n");
  /* The unknown category is number 0, and comes last. */
  for (unsigned category = 1; category <= CUSASS_CATEGORIES; category++)
    say_category(page, site, facts, category % CUSASS_CATEGORIES);
  say(page, "</main>\n<script src=search.js></script>\n");
  free(facts);
}

void emit_html(const struct set *set, const char *name, bool has_siblings, struct output *output) {
  struct site site = {set, name, has_siblings};
  add_index(&site, output);
  add_style_sheet(output);
  add_script(output);
  for (size_t i = 0; i < set->documents.count; i++)
    add_mnemonic_page(&site, &set->documents.items[i], output);
}

void emit_html_contents(const char *const *folders, size_t count, struct output *output) {
  cusass_buffer *page = output_add(output, "index.html");
  begin_page(page, "Instruction sets", "");
  say(page, "<h1>Instruction sets</h1>\n<ul class=sets>\n");
  for (size_t i = 0; i < count; i++) {
    say(page, "<li><a href=\"");
    for (const char *c = folders[i]; *c; c++)
      say(page, is_name_character(*c) ? "%c" : "%%%02x", (unsigned char)*c);
    say(page, "/index.html\">");
    say_escaped(page, "%s", folders[i]);
    say(page, "</a>\n");
  }
  say(page, "</ul>\n");
  add_style_sheet(output);
}
