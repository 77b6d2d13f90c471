#include "overlaps.h"

#include "gen/model/error.h"
#include "gen/model/search.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Forms that share an opcode are compared in pairs. A form whose opcode bits are not all fixed
 * counts once for each opcode that it allows. */
enum { MOST_FORMS_AN_OPCODE = 512, MOST_CLAIMS = 1 << 16, MOST_ERRORS = 50 };

static bool is_more_specific(const struct form *form, const struct form *other) {
  return pattern_covers(&other->fixed, &form->fixed) &&
         !word_equal(form->fixed.mask, other->fixed.mask);
}

/* Whether a third form has exactly the words that both claim. */
static bool is_settled(const struct opcode *opcode, const struct form *a, const struct form *b,
                       cusass_word example) {
  cusass_word both = word_or(a->fixed.mask, b->fixed.mask);
  for (size_t i = 0; i < opcode->claimants.count; i++) {
    const struct form *third = opcode->claimants.items[i].form;
    if (word_equal(third->fixed.mask, both) && is_more_specific(third, a) &&
        is_more_specific(third, b) && form_accepts(third, example))
      return true;
  }
  return false;
}

/* Whether the bits that only `other` fixes are all operands or modifiers of `form`. */
static bool prints_fixed_bits_of(const struct form *form, const struct form *other) {
  cusass_word bits = word_without(other->fixed.mask, form->fixed.mask);
  for (unsigned i = 0; i < form->slot_count; i++)
    bits = word_without(bits, slot_bits(&form->slots[i]));
  for (size_t i = 0; i < form->tables.count; i++)
    bits = word_without(bits, form->tables.items[i].bits);
  return !word_any(bits);
}

/* A published page draws an instruction once for each operand that it can leave out. Where both
 * are left out, the two drawings mean the same. */
static bool are_two_drawings(const struct claimant *a, const struct claimant *b) {
  return a->document == b->document && !a->document->document.measured &&
         !word_equal(a->form->fixed.mask, b->form->fixed.mask) &&
         prints_fixed_bits_of(a->form, b->form) && prints_fixed_bits_of(b->form, a->form);
}

static bool conflict(const struct opcode *opcode, const struct form *a, const struct form *b) {
  cusass_word word;
  if (is_more_specific(a, b) || is_more_specific(b, a) || !forms_overlap(a, b, &word) ||
      is_settled(opcode, a, b, word))
    return false;
  report(b->where,
         "%s conflicts with %s at %s:%zu: both accept 0x%016" PRIx64 "%016" PRIx64
         ", and neither is more specific",
         b->name, a->name, a->where.file, a->where.line, word.hi, word.lo);
  return true;
}

static void check_opcode(struct opcode *opcode, unsigned number, unsigned *errors) {
  const struct claimant *claimants = opcode->claimants.items;
  for (size_t i = 0; i < opcode->claimants.count; i++) {
    for (size_t k = 0; k < i && *errors < MOST_ERRORS; k++) {
      const struct form *a = claimants[k].form;
      const struct form *b = claimants[i].form;
      if (!patterns_agree(&a->fixed, &b->fixed))
        continue;
      opcode->contested |= claimants[i].document != claimants[k].document;
      /* A pair that shares several opcodes is checked at the lowest. */
      if (number == ((a->fixed.value.lo | b->fixed.value.lo) & (OPCODES - 1)) &&
          !are_two_drawings(&claimants[k], &claimants[i]))
        *errors += conflict(opcode, a, b);
    }
  }
}

static int compare_claimants(const void *a, const void *b) {
  const struct claimant *left = a;
  const struct claimant *right = b;
  int order = strcmp(left->form->mnemonic, right->form->mnemonic);
  return order ? order : strcmp(left->form->name, right->form->name);
}

static bool claim_opcodes(struct opcode *opcodes, struct claimant claimant, size_t *claims) {
  const cusass_pattern *fixed = &claimant.form->fixed;
  uint64_t open = ~fixed->mask.lo & (OPCODES - 1);
  uint64_t choice = 0;
  do {
    struct opcode *opcode = &opcodes[(fixed->value.lo | choice) & (OPCODES - 1)];
    PUSH(opcode->claimants, claimant);
    if (opcode->claimants.count > MOST_FORMS_AN_OPCODE || ++*claims > MOST_CLAIMS)
      return FAIL(claimant.form->where,
                  "the set is past the limit of %d forms an opcode, or %d over all opcodes",
                  MOST_FORMS_AN_OPCODE, MOST_CLAIMS);
    choice = (choice - open) & open;
  } while (choice);
  return true;
}

struct opcode *check_overlaps(const struct set *set, bool *sound) {
  struct opcode *opcodes = allocate(OPCODES, sizeof *opcodes);
  size_t claims = 0;
  for (size_t i = 0; i < set->documents.count; i++) {
    const struct set_document *document = &set->documents.items[i];
    for (size_t k = 0; k < document->document.forms.count; k++) {
      if (!claim_opcodes(opcodes, (struct claimant){&document->document.forms.items[k], document},
                         &claims)) {
        *sound = false;
        return opcodes;
      }
    }
  }
  unsigned errors = 0;
  for (unsigned number = 0; number < OPCODES; number++) {
    struct opcode *opcode = &opcodes[number];
    if (!opcode->claimants.count)
      continue;
    qsort(opcode->claimants.items, opcode->claimants.count, sizeof(struct claimant),
          compare_claimants);
    check_opcode(opcode, number, &errors);
  }
  *sound &= !errors;
  return opcodes;
}

void opcodes_free(struct opcode *opcodes) {
  for (unsigned number = 0; number < OPCODES; number++)
    free(opcodes[number].claimants.items);
  free(opcodes);
}
