/* The sets of this build. The compiler's command line lists them: -DCUSASS_SETS='SET(a) SET(b)'. */
#include "cusass_codec.h"

#ifndef CUSASS_SETS
#define CUSASS_SETS
#endif

#define SET(name) extern const cusass_set cusass_##name;
CUSASS_SETS
#undef SET

#define SET(name) &cusass_##name,
const cusass_set *const cusass_sets[] = {CUSASS_SETS NULL};
#undef SET

static bool is_architecture_digit(char c) {
  return c >= '0' && c <= '9';
}

/* Passes over the `_` of sm_90 and, unless `exact`, the variant letter of sm90a or sm100f. */
static const char *next_name_letter(const char *name, const char *at, bool exact) {
  char next = cusass_fold_case(at[1]);
  if (at + 1 == name + 2 && next == '_')
    return at + 2;
  bool is_variant =
      is_architecture_digit(*at) && (next == 'A' || next == 'F') && (at[2] == '\0' || at[2] == '_');
  return at + (is_variant && !exact ? 2 : 1);
}

static bool names_agree(const char *a, const char *b, bool exact) {
  const char *in_a = a, *in_b = b;
  while (*in_a && cusass_fold_case(*in_a) == cusass_fold_case(*in_b)) {
    in_a = next_name_letter(a, in_a, exact);
    in_b = next_name_letter(b, in_b, exact);
  }
  return !*in_a && !*in_b;
}

const cusass_set *cusass_find_set(const char *name) {
  const cusass_set *variant = NULL;
  for (const cusass_set *const *set = cusass_sets; *set; set++) {
    for (const char *const *known = (*set)->names; *known; known++) {
      if (names_agree(name, *known, true))
        return *set;
      if (!variant && names_agree(name, *known, false))
        variant = *set;
    }
  }
  return variant;
}
