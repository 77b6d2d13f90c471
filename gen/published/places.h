/* The modifiers of a published form.
 *
 * A page's tables were made by changing one cell of the distilled word at a time. Row 0 lists the
 * modifiers that vanish at value 1; any other row lists those that the rest of the distilled text
 * lacks. So a row is an edit of that text, which is a sequence of places. */
#ifndef GEN_PUBLISHED_PLACES_H
#define GEN_PUBLISHED_PLACES_H

#include "published.h"

enum { MAX_PLACES = MAX_TABLES };

typedef uint32_t place_set;

/* One value of a cell, and the text that it gives each place that it changes. */
struct edit {
  unsigned value;
  place_set changed;
  struct span texts[MAX_PLACES];
};

/* One cell of the grid, and the edit for each of its values. */
struct editor {
  cusass_word bits;
  place_set places;         /* that it changes, or whose distilled text its row 0 names */
  ARRAY(struct edit) edits; /* the first is value 0, and changes nothing */
};

struct place {
  struct span base; /* its distilled text, perhaps empty */
  const struct published_fact
      *either; /* the modifiers that may stand here, if the facts list them */
};

struct places {
  unsigned count, distilled_count; /* those of the distilled text come first, in its order */
  struct place list[MAX_PLACES];
  ARRAY(struct editor) editors;
};

bool find_places(struct inference *inference, struct places *places);
void places_free(struct places *places);

#endif
