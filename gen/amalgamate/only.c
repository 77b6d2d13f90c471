#include "only.h"

#include "gen/check/overlaps.h"
#include "gen/facts/instructions.h"
#include "gen/model/error.h"
#include "gen/model/phrase.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* One list serves all sets, since a child uses its parent's code. */
typedef ARRAY(char *) mnemonic_list;

static bool is_kept(const mnemonic_list *kept, const struct set_document *document) {
  for (size_t i = 0; i < kept->count; i++)
    if (!strcmp(kept->items[i], document->document.mnemonic))
      return true;
  return false;
}

static void keep(mnemonic_list *kept, const struct set_document *document) {
  if (is_kept(kept, document))
    return;
  cusass_buffer copy = {0};
  say(&copy, "%s", document->document.mnemonic);
  PUSH(*kept, copy.data);
}

static bool keep_matches(const struct amalgamation *job, const char *pattern, mnemonic_list *kept) {
  cusass_buffer upper = {0};
  for (const char *c = pattern; *c; c++)
    say(&upper, "%c", toupper((unsigned char)*c));
  bool found = false;
  for (size_t i = 0; i < job->sets.count; i++) {
    const struct vendored_set *each = &job->sets.items[i];
    for (size_t k = 0; !each->is_ancestor && k < each->set.documents.count; k++) {
      const struct set_document *document = &each->set.documents.items[k];
      if (!fnmatch(buffer_string(&upper), document->document.mnemonic, 0)) {
        keep(kept, document);
        found = true;
      }
    }
  }
  free(upper.data);
  return found || FAIL(whole_file("cusass-gen"), "--only %s matches no mnemonic", pattern);
}

/* The builder closes and pads each kernel. */
static void keep_for_builder(const struct set *set, mnemonic_list *kept) {
  for (size_t i = 0; i < set->documents.count; i++) {
    const struct set_document *document = &set->documents.items[i];
    for (size_t k = 0; k < document->document.forms.count; k++) {
      struct form_facts facts = form_facts(&document->document.forms.items[k]);
      if (facts.facts.role == CUSASS_ROLE_PADDING || facts.facts.role == CUSASS_ROLE_PLAIN_BRANCH)
        keep(kept, document);
      form_facts_free(&facts);
    }
  }
}

/* Where mnemonics contest an opcode, one alone would decode the other's words as its own. */
static bool keep_rivals(const struct set *set, mnemonic_list *kept) {
  bool sound = true;
  struct opcode *opcodes = check_overlaps(set, &sound);
  for (const struct opcode *opcode = opcodes; opcode < opcodes + OPCODES; opcode++) {
    bool wanted = false;
    for (size_t i = 0; opcode->contested && i < opcode->claimants.count; i++)
      wanted |= is_kept(kept, opcode->claimants.items[i].document);
    for (size_t i = 0; wanted && i < opcode->claimants.count; i++)
      keep(kept, opcode->claimants.items[i].document);
  }
  opcodes_free(opcodes);
  return sound;
}

static void drop_others(struct set *set, const mnemonic_list *kept) {
  struct set dropped = {0};
  size_t count = 0;
  for (size_t i = 0; i < set->documents.count; i++) {
    if (is_kept(kept, &set->documents.items[i]))
      set->documents.items[count++] = set->documents.items[i];
    else
      PUSH(dropped.documents, set->documents.items[i]);
  }
  set->documents.count = count;
  set_free(&dropped);
}

bool keep_only(struct amalgamation *job) {
  if (!job->only.count)
    return true;
  mnemonic_list kept = {0};
  bool sound = true;
  for (size_t i = 0; i < job->only.count; i++)
    sound &= keep_matches(job, job->only.items[i], &kept);
  for (size_t i = 0; job->with_builder && i < job->sets.count; i++)
    keep_for_builder(&job->sets.items[i].set, &kept);
  for (size_t before = 0; sound && before < kept.count;) {
    before = kept.count;
    for (size_t i = 0; i < job->sets.count; i++)
      sound &= keep_rivals(&job->sets.items[i].set, &kept);
  }
  for (size_t i = 0; sound && i < job->sets.count; i++) {
    struct vendored_set *each = &job->sets.items[i];
    drop_others(&each->set, &kept);
    if (!each->is_ancestor && !each->set.documents.count)
      sound = FAIL(whole_file("cusass-gen"), "--only leaves nothing of %s", each->name.text);
  }
  while (kept.count)
    free(kept.items[--kept.count]);
  free((void *)kept.items);
  return sound;
}
