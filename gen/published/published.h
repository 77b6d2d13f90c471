/* One published form on its way to the model. Each step returns false to stop: after leave_out, or
 * after reporting damage. */
#ifndef GEN_PUBLISHED_PUBLISHED_H
#define GEN_PUBLISHED_PUBLISHED_H

#include "infer.h"

enum { MAX_DRAWN_OPERANDS = CUSASS_MAX_OPERANDS * CUSASS_PARTS };

/* What a page calls an operand: one register, number or name. `c[bank][offset]` is two. */
struct drawn_operand {
  unsigned operand, part; /* CUSASS_PARTS for a name */
  cusass_word drawn;
  cusass_location where;
};

/* The cells that a table belongs to. */
struct drawn_choice {
  const struct cell *cell;
  const struct drawn_table *table; /* NULL for a flag, whose label is its text */
};

struct inference {
  const struct drawing *drawing;
  struct form *form;
  cusass_report *notes;
  ARRAY(const struct published_fact *) facts; /* those whose scope has this form */
  bool left_out;

  /* The `distilled:` line, in parts. */
  struct span head; /* `I2I.U8.S32.SAT` */
  struct span samples[CUSASS_MAX_OPERANDS];

  unsigned operand_count;
  struct drawn_operand operands[MAX_DRAWN_OPERANDS];
  ARRAY(struct drawn_choice) modifiers;
  ARRAY(struct drawn_choice) suffixes;
  ARRAY(const struct cell *) flags;
  unsigned common_fields; /* a bit for each that the grid has */
  bool spaced;            /* a space before the `;`: the barriers take effect */
};

/* The next fact of that kind from `*index` on, or NULL. */
const struct published_fact *next_fact(const struct inference *inference, enum fact_kind kind,
                                       size_t *index);
#define FOR_EACH_FACT(fact, inference, kind)                                                       \
  for (size_t next_ = 0; ((fact) = next_fact(inference, kind, &next_));)

void leave_out(struct inference *inference, cusass_location where, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define LEAVE_OUT(...) (leave_out(__VA_ARGS__), false)
#define REPAIR(inference, where, ...) REPORT_NOTE((inference)->notes, where, __VA_ARGS__)

/* Sorts the cells by what they belong to. It fails only on damage, and never leaves a form out. */
bool read_labels(struct inference *inference);
bool infer_modifiers(struct inference *inference);
bool infer_operands(struct inference *inference);
bool infer_control(struct inference *inference);
bool infer_uses(struct inference *inference);

/* Whether one of the patterns matches one of the modifiers in `.STRONG.GPU` or `STRONG.GPU.`. */
bool has_modifier(struct span text, struct span patterns);

/* Whether the facts rule out a row by itself; if so, it notes the repair. */
bool drop_if_refused(struct inference *inference, struct span row);

static inline struct span span_of_row(const cusass_row *row) {
  return (struct span){row->text, row->length, {0}};
}

#endif
