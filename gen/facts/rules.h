/* The lines of spec/instructions.facts, checked and taken apart. */
#ifndef GEN_FACTS_RULES_H
#define GEN_FACTS_RULES_H

#include "gen/document/facts.h"
#include "instructions.h"

enum rule_kind {
  RULE_FLOW,
  RULE_CONDITIONAL,
  RULE_TARGET,
  RULE_ACCESS,
  RULE_BYTES,
  RULE_ROLE,
  RULE_USES,
  RULE_WIDENS,
  RULE_KINDS
};

enum { OPERAND_NONE = -1, OPERAND_LAST = -2, OPERAND_ALL = -3 };

/* One pattern of a line, with one item of its body. */
struct rule {
  enum rule_kind kind;
  struct span mnemonic, modifiers, operands; /* the last two are empty if any will do */
  struct span modifier;                      /* a further one that a count of bytes needs */
  int operand;
  unsigned value;                /* the flow, target, role, space, bytes or mode */
  unsigned memory, copy_space;   /* of an access */
  bool is_indirect, is_absolute; /* of a flow */
  bool is_factor;                /* of bytes */
  bool is_pair;                  /* of a use */
};

struct mnemonic_facts {
  char name[MNEMONIC_SIZE];
  cusass_category category;
  char description[DESCRIPTION_SIZE];
};

struct rules {
  struct facts file; /* owns the text of the spans */
  ARRAY(struct mnemonic_facts) mnemonics;
  ARRAY(struct rule) list;
};

/* This reports what is wrong. Free the rules either way. */
bool rules_parse(const char *path, const void *bytes, size_t length, struct rules *out);
void rules_free(struct rules *rules);

/* NULL if the mnemonic is not described. */
const struct mnemonic_facts *find_mnemonic_facts(const struct rules *rules, const char *name);

#endif
