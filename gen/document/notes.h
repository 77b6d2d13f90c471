/* What reading a published document changed or dropped. */
#ifndef GEN_NOTES_H
#define GEN_NOTES_H

#include "gen/model/model.h"

#include <stdio.h>

enum note_kind { NOTE_REPAIR, NOTE_LEFT_OUT };

struct note {
  enum note_kind kind;
  char *line; /* `file:line:column: note: what`, or `warning:` for a form left out */
};

struct notes {
  ARRAY(struct note) list;
};

void notes_add(struct notes *notes, enum note_kind kind, cusass_location where, const char *format,
               ...) __attribute__((format(printf, 4, 5)));
/* Prints the notes of one kind, a line each, and returns how many. With no file it only counts. */
size_t notes_print(const struct notes *notes, enum note_kind kind, FILE *file);
void notes_free(struct notes *notes);

#endif
