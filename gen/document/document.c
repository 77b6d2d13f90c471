#include "document.h"

#include "measured.h"
#include "remarks.h"
#include "slips.h"
#include "validate.h"

#include <stdlib.h>
#include <string.h>

static bool read_format(struct span line, struct document *document) {
  document->measured = true;
  document->hand_kept = !take(&line, "measured");
  if ((document->hand_kept && !expect(&line, "hand-kept")) || !expect(&line, "document ,") ||
      !expect(&line, "format") || !expect_number(&line, UINT16_MAX, &document->format))
    return false;
  if (!document->format || document->format > FORMAT_VERSION)
    return FAIL(line.where, "the document is in format %u, and this version reads formats 1 to %d",
                document->format, FORMAT_VERSION);
  return expect_end(&line);
}

static bool begins_form(const struct source *source) {
  return at_signature(source) || source->kind == LINE_DISTILLED || source->kind == LINE_KEY ||
         source->kind == LINE_RULER || source->kind == LINE_SPACED_RULER;
}

bool read_preamble(struct source *source, struct document *document) {
  cusass_location first = source->line.where;
  for (; source->kind != LINE_END; source_advance(source)) {
    struct span line = source->line;
    if (source->kind == LINE_FORMAT) {
      first = line.where;
      if (!read_format(line, document))
        return false;
    } else if (begins_form(source)) {
      break;
    } else if (document->hand_kept && take(&line, "evidence :") && !at_end(&line)) {
      say_bytes(&document->evidence, line.text, line.length);
      say(&document->evidence, "\n");
    }
  }
  if (source->kind == LINE_END)
    return FAIL(first, "the file holds no instruction form");
  return !document->hand_kept || document->evidence.size ||
         FAIL(first, "a hand-kept document says how it is known, on `evidence:` lines below this");
}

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

bool read_forms(struct source *source, form_reader *reader, void *context,
                struct document *document, cusass_report *notes) {
  bool read = true;
  size_t rows = 0;
  for (size_t drawn = 0; read && source->kind != LINE_END; drawn++) {
    struct drawing drawing;
    struct form form = {0};
    enum verdict verdict = VERDICT_DAMAGED;
    if (read_drawing(source, document->format, &drawing, notes) &&
        begin_form(&drawing, document, &form) &&
        (drawing.closed[0] || check_tabs(&drawing, drawing.halves[0], false)))
      verdict = reader(&drawing, &form, context);
    rows += form_row_count(&form);
    read = verdict != VERDICT_DAMAGED;
    if (read && (drawn == MAX_DOCUMENT_FORMS || rows > MAX_DOCUMENT_ROWS))
      read = FAIL(form.where, "the document is past the limit of %d forms or %d table rows",
                  MAX_DOCUMENT_FORMS, MAX_DOCUMENT_ROWS);
    if (verdict == VERDICT_KEPT)
      PUSH(document->forms, form);
    else
      form_free(&form);
    drawing_free(&drawing);
  }
  return read;
}

static enum verdict read_measured_form(const struct drawing *drawing, struct form *form,
                                       void *earlier) {
  cusass_buffer why = {0};
  bool read = read_measured(drawing, earlier, form) &&
              (form_is_sound(form, &why) || FAIL(form->where, "%s: %s", form->name, why.data)) &&
              check_reuse_tabs(drawing, form) && check_counts(drawing, form);
  free(why.data);
  return read ? VERDICT_KEPT : VERDICT_DAMAGED;
}

bool read_measured_forms(struct source *source, struct document *document) {
  if (!read_forms(source, read_measured_form, document, document, NULL))
    return false;
  struct span stated = source->checksum;
  if (!stated.length)
    return document->format < FORMAT_WITH_ROW_ENDS || document->hand_kept ||
           FAIL(source->line.where, "the document is cut short: it should end with a `checksum:` "
                                    "line, unless it begins with `hand-kept document`");
  take_until(&stated, ':');
  struct checksum actual = text_checksum(source->text.data, source->text.size);
  document->untouched = !document->hand_kept && span_is(span_trimmed(stated), actual.text);
  return true;
}
