/* Plants hazards in compiled kernels, and asks the checker to find them. The sites are chosen by
 * the rules in docs/control-codes.md alone, never by the checker's tables. */
#ifndef TESTS_ANALYSIS_MUTANTS_H
#define TESTS_ANALYSIS_MUTANTS_H

#include "cusass_analysis.h"

enum mutant_kind {
  /* These break a published requirement, so each must be reported at its instruction. */
  MUTANT_SIMPLE_STALL,
  MUTANT_ADDRESS_STALL,
  MUTANT_GUARD_STALL,
  MUTANT_UNIFORM_STALL,
  MUTANT_RESULT_WAIT,
  MUTANT_WRITE_BARRIER,
  MUTANT_SOURCE_WAIT,
  MUTANT_EARLY_WAIT,
  MUTANT_OTHER_BARRIER,
  MUTANT_WAIT_AFTER_BRANCH,
  MUTANT_SPREAD_STALL,
  CERTAIN_MUTANTS,
  /* These are often harmless. Any finding counts. */
  MUTANT_ANY_WAIT = CERTAIN_MUTANTS,
  MUTANT_ANY_STALL,
  MUTANT_KINDS
};

extern const char *const mutant_names[MUTANT_KINDS];

struct mutant_tally {
  size_t planted[MUTANT_KINDS], found[MUTANT_KINDS];
  uint64_t seed;
};

/* Tries about one site in `rarity`, and prints the certain hazards that were missed. The kernel
 * must be clean, and is left as it was. */
void try_mutants(cusass_kernel *kernel, unsigned rarity, struct mutant_tally *tally);

/* What the tests know of a statement, from the public interface. */
struct decoded {
  const char *mnemonic; /* "" if it does not decode */
  cusass_instruction instruction;
  cusass_access accesses[CUSASS_MAX_ACCESSES];
  int access_count;
  bool is_guarded;
};

void decode_statement(const cusass_kernel *kernel, size_t index, struct decoded *out);
/* Whether the two use one register of that kind, each in its mode. Kind 0 stands for any. */
bool share_register(const struct decoded *first, unsigned first_mode, const struct decoded *second,
                    unsigned second_mode, unsigned kind);
/* Whether the mnemonic is in a list of the form " A B ". */
bool is_one_of(const struct decoded *decoded, const char *list);

#endif
