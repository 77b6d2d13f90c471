/* Reads timing facts, whose format docs/control-codes.md gives. */
#ifndef GEN_TIMING_READ_H
#define GEN_TIMING_READ_H

#include "gen/document/facts.h"
#include "gen/model/timing.h"

enum { TIMING_TRAITS = 16 };

/* How the file spells each bit of a key's traits, each register file and each dependence. */
extern const char *const timing_trait_names[TIMING_TRAITS];
extern const char *const timing_file_names[CUSASS_FILES];
extern const char *const timing_dependence_names[CUSASS_DEPENDENCES];

bool expect_register_file(struct span *span, unsigned *file);

/* Takes the lines that hold on architecture `sm`. It reports what is wrong, and then gives NULL. */
struct timing *timing_parse(const char *path, const void *bytes, size_t length, unsigned sm,
                            const struct set *set);

/* Gives a loaded set the timing of its folder, or else of its nearest ancestor that has any. */
bool timing_load(const char *folder, struct set *set);

#endif
