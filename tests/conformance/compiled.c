#include "commands.h"
#include "oracle.h"
#include "tally.h"

static void visit(struct trial *trial, void *tally) {
  tally_trial(tally, trial, CHECK_ASSEMBLE);
}

bool judge_compiled(const cusass_set *set, const char *group, const word_list *words,
                    const word_list *corpus) {
  struct tally tally = {.corpus = corpus};
  consult(set, words->items, words->count, visit, &tally);
  print_tally(set, group, &tally);
  return is_exact(&tally);
}
