/* A lost or added tab is an error, or changes nothing. With DOCUMENTS set to a pattern of paths,
 * the test takes those files in place of its own, and leaves out their rulers to save time. */
#include "tests/support/suite.h"

#include "gen/document/diff.h"
#include "gen/document/source.h"
#include "gen/load.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const patterns[] = {"spec/sm90a_published/*.txt", "tests/gen/format1/*.txt",
                                       "spec/sm90a/I2I.txt", "spec/sm80/LDS.txt",
                                       "spec/sm100/BRA.txt"};

struct tally {
  unsigned slips, refused, silent;
};

static bool parse(const char *path, const cusass_buffer *text, struct document *out) {
  return document_parse(path, text->data, text->size, strstr(path, "sm89") ? 89 : 90, out, NULL);
}

static bool documents_agree(const struct document *a, const struct document *b) {
  bool same = a->forms.count == b->forms.count;
  for (size_t i = 0; same && i < a->forms.count; i++)
    same = forms_agree(&a->forms.items[i], &b->forms.items[i]);
  return same;
}

/* Removes and doubles each tab from `start` on. Tabs that stand together give the same text. */
static void slip_tabs(const char *path, const cusass_buffer *text, size_t start,
                      const struct document *original, struct tally *tally) {
  cusass_buffer slipped = {0};
  bool without_rulers = getenv("DOCUMENTS") != NULL;
  for (size_t at = start; at < text->size; at++) {
    struct span line = {text->data + at, strcspn(text->data + at, "\n"), {0}};
    if (without_rulers && at && text->data[at - 1] == '\n' && marks_document(line))
      at += line.length;
    for (unsigned add = 0; add < 2 && text->data[at] == '\t' && text->data[at - 1] != '\t'; add++) {
      unsay(&slipped, 0);
      say_bytes(&slipped, text->data, at + add);
      say_bytes(&slipped, text->data + at + !add, text->size - at - !add);
      struct document document;
      bool read = parse(path, &slipped, &document);
      tally->slips++;
      tally->refused += !read;
      if (read && !documents_agree(original, &document)) {
        const char *form = text->data + start;
        printf("%s: %s tab at byte %zu changes %.*s\n", path, add ? "an added" : "a lost",
               at - start, (int)strcspn(form, "\n"), form);
        tally->silent++;
      }
      document_free(&document);
    }
  }
  free(slipped.data);
}

static bool at_form(const struct source *source) {
  struct source ahead = *source;
  source_advance(&ahead);
  return source->kind == LINE_OTHER && (ahead.kind == LINE_USES || ahead.kind == LINE_DISTILLED);
}

/* Each form is tried by itself, which is quicker, unless it borrows a table from those above. */
static void slip_each_form(const char *path, struct tally *tally) {
  cusass_buffer bytes = {0};
  struct source source;
  ck_assert(read_file(path, &bytes) && source_open(&source, path, bytes.data, bytes.size));
  while (source.kind != LINE_END && !at_form(&source))
    source_advance(&source);
  const char *first = source.line.text;
  while (source.kind != LINE_END) {
    const char *form = source.line.text;
    bool borrows = false;
    do {
      struct span line = source_advance(&source);
      borrows |= classify_line(line) == LINE_HEADING && memchr(line.text, ',', line.length);
    } while (source.kind != LINE_END && !at_form(&source));
    cusass_buffer text = {0};
    say_bytes(&text, source.text.data, (size_t)((borrows ? form : first) - source.text.data));
    size_t start = text.size;
    say_bytes(&text, form, source.line.length ? (size_t)(source.line.text - form) : strlen(form));
    say(&text, "\nchecksum: none\n");
    struct document original;
    ck_assert_msg(parse(path, &text, &original), "%s cannot be read", path);
    slip_tabs(path, &text, start, &original, tally);
    document_free(&original);
    free(text.data);
  }
  source_free(&source);
  free(bytes.data);
}

START_TEST(no_slipped_tab_changes_a_form_silently) {
  const char *given = getenv("DOCUMENTS");
  glob_t files;
  ck_assert_int_eq(glob(given ? given : patterns[_i], 0, NULL, &files), 0);
  int errors = dup(STDERR_FILENO);
  ck_assert_ptr_nonnull(freopen("/dev/null", "w", stderr));
  struct tally tally = {0};
  for (size_t i = 0; i < files.gl_pathc; i++)
    slip_each_form(files.gl_pathv[i], &tally);
  fflush(stderr);
  dup2(errors, STDERR_FILENO);
  if (given)
    printf("%zu files, %u slips: %u refused, %u silent changes\n", files.gl_pathc, tally.slips,
           tally.refused, tally.silent);
  fflush(stdout);
  globfree(&files);
  ck_assert_uint_gt(tally.refused, 100);
  ck_assert_uint_eq(tally.silent, 0);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_set_timeout(tests, 0);
  tcase_add_loop_test(tests, no_slipped_tab_changes_a_form_silently, 0,
                      getenv("DOCUMENTS") ? 1 : (int)COUNT_OF(patterns));
}
