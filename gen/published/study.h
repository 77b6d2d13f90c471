/* One published form on its way to the model. Each step returns false to stop: after leave_out, or
 * after reporting damage. */
#ifndef GEN_INFER_STUDY_H
#define GEN_INFER_STUDY_H

#include "infer.h"

enum { MAX_LEAVES = CUSASS_MAX_OPERANDS * CUSASS_PARTS };

/* What a page calls an operand: one register, number or name. `c[bank][offset]` is two. */
struct leaf {
  unsigned operand, part; /* CUSASS_PARTS for a name */
  cusass_word drawn;
  cusass_location where;
};

/* The cells that a table belongs to. */
struct drawn_choice {
  const struct cell *cell;
  const struct drawn_table *table; /* NULL for a flag, whose label is its text */
};

struct study {
  const struct drawing *drawing;
  struct form *form;
  cusass_report *notes;
  ARRAY(const struct published_fact *) facts; /* those whose scope has this form */
  bool left_out;

  /* The `distilled:` line, in parts. */
  struct span head; /* `I2I.U8.S32.SAT` */
  struct span samples[CUSASS_MAX_OPERANDS];

  unsigned leaf_count;
  struct leaf leaves[MAX_LEAVES];
  ARRAY(struct drawn_choice) modifiers;
  ARRAY(struct drawn_choice) suffixes;
  ARRAY(const struct cell *) flags;
  unsigned common_fields; /* a bit for each that the grid has */
  bool spaced;            /* a space before the `;`: the barriers take effect */
};

/* The next fact of that kind from `*index` on, or NULL. */
const struct published_fact *next_fact(const struct study *study, enum fact_kind kind,
                                       size_t *index);
#define FOR_EACH_FACT(fact, study, kind)                                                           \
  for (size_t next_ = 0; ((fact) = next_fact(study, kind, &next_));)

void leave_out(struct study *study, cusass_location where, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define LEAVE_OUT(...) (leave_out(__VA_ARGS__), false)
#define REPAIR(study, where, ...) REPORT_NOTE((study)->notes, where, __VA_ARGS__)

/* Sorts the cells by what they belong to. All that it refuses is damage. */
bool read_labels(struct study *study);
bool infer_modifiers(struct study *study);
bool infer_operands(struct study *study);
bool infer_control(struct study *study);
bool infer_uses(struct study *study);

/* Whether one of the patterns matches one of the modifiers in `.STRONG.GPU` or `STRONG.GPU.`. */
bool has_modifier(struct span text, struct span patterns);

/* Whether the facts rule out a row by itself; if so, it notes the repair. */
bool drop_if_refused(struct study *study, struct span row);

static inline struct span span_of_row(const cusass_row *row) {
  return (struct span){row->text, row->length, {0}};
}

#endif
