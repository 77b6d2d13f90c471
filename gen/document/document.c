#include "document.h"

#include "gen/published/infer.h"
#include "measured.h"
#include "validate.h"

#include <stdlib.h>
#include <string.h>

static bool begin_form(const struct drawing *drawing, struct document *document,
                       struct form *form) {
  *form = blank_form(drawing);
  if (!document->mnemonic[0])
    memcpy(document->mnemonic, form->mnemonic, MNEMONIC_SIZE);
  if (strcmp(document->mnemonic, form->mnemonic) != 0)
    return FAIL(form->where, "this is a form of %s in the document of %s; give each its own file",
                form->mnemonic, document->mnemonic);
  return span_copy(drawing->distilled, form->distilled, DISTILLED_SIZE) ||
         FAIL(drawing->distilled.where, "the text is longer than the limit of %d bytes",
              DISTILLED_SIZE - 1);
}

static bool check_sound(const struct form *form) {
  cusass_buffer why = {0};
  bool sound = form_is_sound(form, &why) || FAIL(form->where, "%s: %s", form->name, why.data);
  free(why.data);
  return sound;
}

static enum verdict read_form(struct source *source, const struct published_facts *facts,
                              struct document *document, struct form *form, struct notes *notes) {
  struct drawing drawing;
  enum verdict verdict = VERDICT_DAMAGED;
  if (read_drawing(source, &drawing, document->measured ? NULL : notes) &&
      begin_form(&drawing, document, form)) {
    if (!document->measured)
      verdict = infer_form(&drawing, facts, form, notes);
    else if (read_measured(&drawing, document, form) && check_sound(form))
      verdict = VERDICT_KEPT;
  }
  drawing_free(&drawing);
  return verdict;
}

static bool read_forms(struct source *source, const struct published_facts *facts,
                       struct document *document, struct notes *notes) {
  size_t rows = 0;
  for (size_t drawn = 0; source->kind != LINE_END; drawn++) {
    if (drawn == MAX_DOCUMENT_FORMS)
      return FAIL(source->line.where, "the document has more than the limit of %d forms",
                  MAX_DOCUMENT_FORMS);
    struct form form = {0};
    enum verdict verdict = read_form(source, facts, document, &form, notes);
    rows += form_row_count(&form);
    if (verdict == VERDICT_KEPT)
      PUSH(document->forms, form);
    else
      form_free(&form);
    if (verdict == VERDICT_DAMAGED)
      return false;
    if (rows > MAX_DOCUMENT_ROWS)
      return FAIL(form.where, "the document's tables have more than the limit of %d rows",
                  MAX_DOCUMENT_ROWS);
  }
  if (!document->measured)
    infer_page(document, notes);
  return true;
}

bool document_parse(const char *path, const char *bytes, size_t length, struct document *out,
                    struct notes *notes) {
  const cusass_location start = {.file = path, .line = 1, .column = 1};
  struct source source;
  *out = (struct document){0};
  bool read = source_open(&source, path, bytes, length) && read_preamble(&source, &out->measured);
  /* The index of the published pages has this title, and no grid. */
  if (read && source.kind == LINE_END && !strstr(source.text.data, "Instruction Set Architecture"))
    read = FAIL(start, "the file holds no instruction form");
  struct published_facts facts = {0};
  read = read && (out->measured || published_facts_built_in(&facts)) &&
         read_forms(&source, &facts, out, notes);
  published_facts_free(&facts);
  source_free(&source);
  if (!read) {
    document_free(out);
    *out = (struct document){0};
  }
  return read;
}
