/* Reading a set from its folder. */
#ifndef GEN_DOCUMENT_SET_H
#define GEN_DOCUMENT_SET_H

#include "gen/model/set.h"

struct document_reader {
  bool (*parse)(const char *path, const char *bytes, size_t length, unsigned sm,
                struct document *out, cusass_report *notes);
  bool (*is_mnemonic)(const char *name);
};

/* Reads `set.facts`, if there is one, every document, and likewise the set's ancestors. Each form
 * is valid by itself and has a name that no other has; whether forms overlap is left to the
 * checker. A nonzero `sm` overrides the architecture in the folder's name. On damaged input it
 * prints the errors and returns false. Call set_free either way. */
bool set_read(const char *folder, unsigned sm, const struct document_reader *reader,
              struct set *out);

#endif
