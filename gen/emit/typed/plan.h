/* How a form looks as a typed call: its name, the types of its operands, and its choices. */
#ifndef GEN_EMIT_TYPED_PLAN_H
#define GEN_EMIT_TYPED_PLAN_H

#include "gen/model/model.h"

enum { CHOICE_NAME_SIZE = FIELD_NAME_SIZE + CUSASS_ROW_TEXT_SIZE };

/* One text of a table. Of several rows with that text, it stands for the first. */
struct choice {
  char name[CHOICE_NAME_SIZE]; /* after CUSASS_ID_; "" for no text, and in a table of flags */
  uint32_t id;                 /* 0 for no text; in a table of flags, the flags */
  uint16_t value;
};

struct planned_table {
  ARRAY(struct choice) choices; /* in the order of their rows */
  uint16_t *choice_values;      /* for each row, the value of its choice */
  bool is_group;                /* a modifier table that offers the caller a choice */
  int usual;                    /* the value where the caller names none, or -1 */
  unsigned start;               /* a group's first bit in a cusass_call's `choices` */
  /* Tables that share bits, or where a text's row depends on the others' rows, form a cluster.
   * This has a bit for each table of the cluster, and is 0 for a table that stands alone. */
  uint32_t cluster;
  unsigned key_start; /* where its choice's value lies in the cluster's key */
};

/* A legal combination of a cluster's choices, and the cluster's bits for it. */
struct combination {
  uint64_t key, bits;
};

/* One way to write the operands. `present` has a bit for each one that is written. */
struct overload {
  uint64_t shape;
  unsigned present;
  bool omits_rz; /* from an address */
};

struct typed_plan {
  const struct form *form;
  const char *obstacle; /* why the form has no typed encoder, or NULL */
  char call[NAME_SIZE]; /* the mnemonic and the fixed modifiers: LDG_E */
  /* An earlier form of the call may take the same arguments, so this one has a name of its own. */
  bool is_shadowed;
  unsigned tags[CUSASS_MAX_OPERANDS];
  ARRAY(struct overload) overloads; /* the first has every operand */
  struct planned_table tables[MAX_TABLES];
  ARRAY(uint64_t) modifier_ids; /* of all the groups, sorted */
  uint64_t required;            /* the `start` bits of the groups without a usual value */
  /* By the index of each cluster's first table. */
  ARRAY(struct combination) combinations[MAX_TABLES];
};

/* A document's forms, by call and then in the order in which a call tries them. */
struct typed_plans {
  struct typed_plan *items;
  size_t count;
};

struct typed_plans plan_document(const struct document *document);
void plans_free(struct typed_plans *plans);
/* Whether the two offer the same modifiers, at the same places of a call. */
bool same_modifiers(const struct typed_plan *a, const struct typed_plan *b);
cusass_word cluster_bits(const struct form *form, uint32_t cluster);
/* The constructor of operands with this tag, without its prefix: GLOBAL for cusass_GLOBAL. */
const char *constructor_name(unsigned tag);

/* The part of planning that looks at tables. It may set `obstacle`. */
void plan_tables(struct typed_plan *plan);

#endif
