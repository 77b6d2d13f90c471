#include "html.h"

#include <stdlib.h>
#include <string.h>

/* The page ends with its only NUL. */
/*!re2c
  re2c:define:YYCTYPE = "unsigned char";
  re2c:define:YYCURSOR = at;
  re2c:define:YYMARKER = mark;
  re2c:yyfill:enable = 0;
  re2c:indent:string = "  ";

  end = [\x00];
  space = [ \t\n];
  tag_end = space | [/>];
*/

typedef const unsigned char *cursor;

struct page {
  struct source *out;
  cursor located; /* the byte that `where` names */
  cusass_location where;
  bool line_open, space_due;
  bool in_row;
  size_t tabs_due; /* they end the cells so far, and are written only if text follows */
  size_t cell_span;
};

static void put(struct page *page, cursor at, char c) {
  cusass_buffer *text = &page->out->text;
  if (text->size > MAX_FILE_BYTES)
    return;
  if (!page->line_open) {
    for (; page->located < at; page->located++) {
      page->where.line += *page->located == '\n';
      page->where.column = *page->located == '\n' ? 1 : page->where.column + 1;
    }
    PUSH(page->out->origins, page->where);
  } else if (page->space_due && !page->tabs_due) {
    say_bytes(text, " ", 1);
  }
  /* A row with more cells than the grid has columns is refused all the same. */
  for (size_t i = 0; i < page->tabs_due && i < WORD_BITS; i++)
    say_bytes(text, "\t", 1);
  say_bytes(text, &c, 1);
  page->line_open = true;
  page->space_due = false;
  page->tabs_due = 0;
}

static void end_line(struct page *page) {
  say_bytes(&page->out->text, "\n", page->line_open);
  page->line_open = page->in_row = false;
  page->tabs_due = page->cell_span = 0;
}

/* Passes over the rest of a tag, and gives its colspan. */
static cursor pass_tag(cursor at, size_t *span) {
  cursor mark = at;
  *span = 1;
  for (;;) {
    /*!re2c
      end { return at - 1; }
      ">" { return at; }
      "=" space* (["] [^"<\x00]* ["] | ['] [^'<\x00]* [']) { continue; }
      space 'colspan' space* "=" space* ["']? [0-9] {
        unsigned long columns = strtoul((const char *)at - 1, NULL, 10);
        *span = columns < WORD_BITS ? columns : WORD_BITS;
        continue;
      }
      * { continue; }
    */
  }
}

/* Passes over what a browser does not show, up to the tag that ends it. */
static cursor pass_hidden(cursor at) {
  cursor mark = at;
  for (;;) {
    cursor start = at;
    /*!re2c
      end | "</" ('style' | 'script' | 'title') tag_end { return start; }
      * { continue; }
    */
  }
}

static cursor pass_comment(cursor at) {
  const char *close = (const char *)at;
  while (*close && strncmp(close, "-->", 3) != 0)
    close++;
  return (cursor)close + (*close ? 3 : 0);
}

void render_html(struct span html, struct source *out) {
  cursor at = (cursor)html.text, mark = at;
  struct page page = {.out = out, .located = at, .where = html.where};
  size_t span = 0;
  for (;;) {
    cursor start = at;
    /*!re2c
      block = 'div' | 'p' | 'br' | 'hr' | 'li' | 'h' [1-6];

      end { end_line(&page); return; }
      "<!--" { at = pass_comment(at); continue; }
      "<" ('style' | 'script' | 'title') tag_end { at = pass_hidden(at); continue; }
      "<" "/"? ('table' | 'tr') tag_end { end_line(&page); at = pass_tag(at - 1, &span); continue; }
      "<" "/"? block tag_end {
        if (!page.in_row)
          end_line(&page);
        at = pass_tag(at - 1, &span);
        continue;
      }
      "<" ('td' | 'th') tag_end {
        page.in_row = true;
        page.tabs_due += page.cell_span;
        at = pass_tag(at - 1, &page.cell_span);
        continue;
      }
      "<" [/!?A-Za-z] { at = pass_tag(at, &span); continue; }
      space | '&nbsp;' | "&#160;" | '&#xa0;' { page.space_due = true; continue; }
      '&amp;' { put(&page, start, '&'); continue; }
      * { put(&page, start, (char)*start); continue; }
    */
  }
}
