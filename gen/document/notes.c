#include "notes.h"

#include "gen/model/phrase.h"

#include <stdarg.h>
#include <stdlib.h>

void notes_add(struct notes *notes, enum note_kind kind, cusass_location where, const char *format,
               ...) {
  cusass_buffer line = {0};
  say(&line, "%s:%zu:%zu: %s: ", where.file, where.line, where.column,
      kind == NOTE_REPAIR ? "note" : "warning");
  va_list arguments;
  va_start(arguments, format);
  say_list(&line, format, arguments);
  va_end(arguments);
  PUSH(notes->list, (struct note){kind, line.data});
}

size_t notes_print(const struct notes *notes, enum note_kind kind, FILE *file) {
  size_t count = 0;
  for (size_t i = 0; i < notes->list.count; i++) {
    const struct note *note = &notes->list.items[i];
    count += note->kind == kind;
    if (file && note->kind == kind)
      fprintf(file, "%s\n", note->line);
  }
  return count;
}

void notes_free(struct notes *notes) {
  for (size_t i = 0; i < notes->list.count; i++)
    free(notes->list.items[i].line);
  free(notes->list.items);
  *notes = (struct notes){0};
}
