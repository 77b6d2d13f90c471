/* Our own directives, and what cuobjdump, nvdisasm and CuAssembler put around their code. */
#include "cubin.h"
#include "reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum { ESCAPE_BYTES = sizeof "\\u00XX" - 1, MAX_WORD = 40 };

struct word {
  char text[MAX_WORD + 1];
};

static struct word take_word(struct reader *reader) {
  struct word word = {""};
  const char *end = name_end(reader->at, reader->line_end);
  memcpy(word.text, reader->at,
         end - reader->at < MAX_WORD ? (size_t)(end - reader->at) : MAX_WORD);
  reader->at = end;
  return word;
}

static void ignore_line(struct reader *reader) {
  reader->at = reader->line_end;
}

static void read_heading(struct reader *reader) {
  const char *start = reader->at;
  struct word version = take_word(reader);
  reader->has_heading = true;
  reader->outside_code = false;
  if (strcmp(version.text, LISTING_VERSION) != 0) {
    COMPLAIN(reader, start, "this cusass reads listing format " LISTING_VERSION ", not '%s'",
             version.text);
    reader->stopped = true;
    ignore_line(reader);
  }
}

static void start_code(struct reader *reader) {
  reader_next_block(reader);
  reader->outside_code = false;
}

static void leave_code(struct reader *reader) {
  reader_next_block(reader);
  reader->outside_code = true;
  ignore_line(reader);
}

/* `Fatbin elf code:` and `member libfoo.a:bar.o:` start lines that describe a file. */
static void read_file_heading(struct reader *reader) {
  const char *end = reader->line_end;
  while (end > reader->at && is_blank(end[-1]))
    end--;
  if (end[-1] == ':')
    leave_code(reader);
  else
    COMPLAIN(reader, reader->line_start, "expected an instruction; a comment starts with // or #");
  ignore_line(reader);
}

static void read_arch(struct reader *reader) {
  const char *start = reader->at;
  const cusass_set *given = reader->listing->set;
  struct word name = take_word(reader);
  const cusass_set *named = cusass_find_set(name.text);
  bool agrees =
      given && (named == given || arch_number(name.text) == arch_number(cusass_set_name(given)));
  const cusass_set *set = !given ? named : agrees ? given : NULL;
  if (set != reader->set && reader->block.count)
    start_code(reader);
  if (!set && given)
    COMPLAIN(reader, start, "this code is for %s, but %s %s", name.text,
             reader->listing->set_source, cusass_set_name(given));
  else if (!set)
    COMPLAIN(reader, start, "the set '%s' is not built in; `cusass --version` lists the sets",
             name.text);
  reader->set = set;
  reader->set_refused = !set;
}

static void read_code_for(struct reader *reader) {
  start_code(reader);
  read_arch(reader);
}

static void read_target(struct reader *reader) {
  read_arch(reader);
  ignore_line(reader);
}

static void read_cubin(struct reader *reader) {
  start_code(reader);
  ignore_line(reader);
}

/* Names the new block with the text up to `end`. */
static void start_kernel(struct reader *reader, const char *end) {
  start_code(reader);
  reader->block.named = true;
  while (end > reader->at && is_blank(end[-1]))
    end--;
  buffer_add(&reader->block.name, reader->at, (size_t)(end - reader->at));
  reader->at = end;
}

/* Undoes buffer_quote. */
static bool read_quoted(struct reader *reader) {
  const char *end = reader->line_end;
  for (const char *at = reader->at + 1; at < end;) {
    char byte = *at;
    if (byte == '"') {
      reader->at = at + 1;
      return true;
    }
    if (byte == '\\') {
      if (end - at < ESCAPE_BYTES || memcmp(at, "\\u00", 4) != 0 ||
          !isxdigit((unsigned char)at[4]) || !isxdigit((unsigned char)at[5]))
        return false;
      byte = (char)strtoul((char[]){at[4], at[5], '\0'}, NULL, 16);
    }
    if (!byte)
      return false;
    buffer_add(&reader->block.name, &byte, 1);
    at += *at == '\\' ? ESCAPE_BYTES : 1;
  }
  return false;
}

static void read_kernel(struct reader *reader) {
  const char *start = reader->at;
  start_kernel(reader, name_end(start, reader->line_end));
  if (reader->at == start && (start == reader->line_end || *start != '"' || !read_quoted(reader))) {
    COMPLAIN(reader, start, "expected the kernel's name, bare or in double quotes");
    ignore_line(reader);
  }
}

static void read_function(struct reader *reader) {
  start_kernel(reader, reader->line_end);
}

static void read_section(struct reader *reader) {
  static const char prefix[] = ".text.";
  size_t rest = (size_t)(reader->line_end - reader->at);
  if (rest < sizeof prefix || strncasecmp(reader->at, prefix, sizeof prefix - 1) != 0) {
    if (strcasecmp(take_word(reader).text, ".text") != 0) {
      leave_code(reader);
      return;
    }
    start_code(reader);
  } else {
    const char *comma = memchr(reader->at, ',', rest);
    reader->at += sizeof prefix - 1;
    start_kernel(reader, comma ? comma : reader->line_end);
  }
  ignore_line(reader);
}

/* Padding would need a schedule, so we never add any. */
static void read_align(struct reader *reader) {
  const char *start = reader->at;
  unsigned long bytes = strtoul(take_word(reader).text, NULL, 0);
  if (!bytes || reader->block.count * CUSASS_WORD_BYTES % bytes)
    COMPLAIN(reader, start, "this place is not so aligned, and .align adds no padding");
}

static const struct directive {
  const char *name; /* a space stands for any blanks */
  void (*read)(struct reader *reader);
  bool outside_code; /* it counts there too */
} DIRECTIVES[] = {{".cusass", read_heading, true},
                  {".cubin", read_cubin, true},
                  {".arch", read_arch, true},
                  {".kernel", read_kernel, true},
                  {".section", read_section, true},
                  {".target", read_target, false},
                  {".align", read_align, false},
                  {".elftype", ignore_line, false},
                  {".global", ignore_line, false},
                  {".headerflags", ignore_line, false},
                  {".local", ignore_line, false},
                  {".other", ignore_line, false},
                  {".sectionflags", ignore_line, false},
                  {".sectioninfo", ignore_line, false},
                  {".size", ignore_line, false},
                  {".type", ignore_line, false},
                  {".weak", ignore_line, false},
                  {"code for", read_code_for, true},
                  {"fatbin", read_file_heading, false},
                  {"function :", read_function, true},
                  {"member", read_file_heading, false}};

/* Where the text after `name` starts, or NULL if it is not here. */
static const char *match(const char *at, const char *end, const char *name) {
  for (; *name; name++) {
    if (*name == ' ')
      while (at < end && is_blank(*at))
        at++;
    else if (at == end || tolower((unsigned char)*at++) != *name)
      return NULL;
  }
  return at == end || is_blank(*at) || name[-1] == ':' ? at : NULL;
}

bool is_function_heading(const struct reader *reader) {
  return match(reader->at, reader->line_end, "function :");
}

static bool read_unknown(struct reader *reader) {
  const char *start = reader->at;
  const char *end = name_end(start, reader->line_end);
  if (*start != '.' || reader->outside_code || match(start, end, ".inst"))
    return false;
  struct word word = take_word(reader);
  if (!strncmp(word.text, "...", 3)) /* cuobjdump's end of a function */
    start_code(reader);
  else if (strncmp(word.text, ".__", 3) != 0) /* CuAssembler's ELF headers */
    COMPLAIN(reader, start, "unknown directive '%s'", word.text);
  ignore_line(reader);
  return true;
}

bool read_directive(struct reader *reader) {
  int first = tolower((unsigned char)*reader->at);
  if (first != '.' && first != 'c' && first != 'f' && first != 'm')
    return false;
  for (const struct directive *d = DIRECTIVES; d < DIRECTIVES + LENGTH_OF(DIRECTIVES); d++) {
    const char *after = *d->name == first && (d->outside_code || !reader->outside_code)
                            ? match(reader->at, reader->line_end, d->name)
                            : NULL;
    if (after) {
      reader->at = after;
      skip_blanks(reader);
      d->read(reader);
      return true;
    }
  }
  return read_unknown(reader);
}
