/* The descriptors that cusass-gen writes and the runtime walks. Not for programs to use. */
#ifndef CUSASS_FORM_H
#define CUSASS_FORM_H

#include "cusass.h"

/* The one-file build makes these static. */
#ifndef CUSASS_INTERNAL
#define CUSASS_INTERNAL
#endif

/* Where every architecture keeps the opcode, the guard and the control fields. */
enum {
  CUSASS_OPCODE_BITS = 12,
  CUSASS_GUARD_BIT = 12,
  CUSASS_STALL_BIT = 105,
  CUSASS_YIELD_BIT = 109,
  CUSASS_WRITE_BARRIER_BIT = 110,
  CUSASS_READ_BARRIER_BIT = 113,
  CUSASS_WAIT_BIT = 116,
  CUSASS_REUSE_BIT = 122
};

/* For tables: make(n), make(n + 1) and so on. */
#define CUSASS_TIMES_4(make, n) make(n), make((n) + 1), make((n) + 2), make((n) + 3)
#define CUSASS_TIMES_16(make, n)                                                                   \
  CUSASS_TIMES_4(make, n), CUSASS_TIMES_4(make, (n) + 4), CUSASS_TIMES_4(make, (n) + 8),           \
      CUSASS_TIMES_4(make, (n) + 12)
#define CUSASS_TIMES_64(make, n)                                                                   \
  CUSASS_TIMES_16(make, n), CUSASS_TIMES_16(make, (n) + 16), CUSASS_TIMES_16(make, (n) + 32),      \
      CUSASS_TIMES_16(make, (n) + 48)

/* The words w with (w & mask) == value. */
typedef struct cusass_pattern {
  cusass_word mask, value;
} cusass_pattern;

static inline bool cusass_matches(const cusass_pattern *pattern, cusass_word word) {
  return (((word.lo & pattern->mask.lo) ^ pattern->value.lo) |
          ((word.hi & pattern->mask.hi) ^ pattern->value.hi)) == 0;
}

/* A run of bits inside one half of the word. */
typedef struct cusass_piece {
  uint8_t start, width;
} cusass_piece;

enum { CUSASS_FIELD_PIECES = 4, CUSASS_TABLE_PIECES = 8, CUSASS_TABLE_BITS = 14 };

/* Reads pieces, lowest first, up to `count` or one of width 0. */
static inline uint64_t cusass_gather(const cusass_piece *pieces, unsigned count, cusass_word word) {
  uint64_t raw = 0;
  for (unsigned i = 0, done = 0; i < count && pieces[i].width; done += pieces[i++].width) {
    uint64_t half = pieces[i].start < 64 ? word.lo : word.hi;
    raw |= (half >> pieces[i].start % 64 & UINT64_MAX >> (64 - pieces[i].width)) << done;
  }
  return raw;
}

static inline cusass_word cusass_scatter(const cusass_piece *pieces, unsigned count, uint64_t raw) {
  cusass_word word = {0, 0};
  for (unsigned i = 0, done = 0; i < count && pieces[i].width; done += pieces[i++].width) {
    uint64_t bits = (raw >> done & UINT64_MAX >> (64 - pieces[i].width)) << pieces[i].start % 64;
    word.lo |= pieces[i].start < 64 ? bits : 0;
    word.hi |= pieces[i].start < 64 ? 0 : bits;
  }
  return word;
}

enum {
  CUSASS_FIELD_PRESENT = 1,
  CUSASS_FIELD_SIGNED = 2,
  CUSASS_FIELD_INVERTED = 4 /* stored with every bit flipped */
};

/* A number in the word: (raw << shift) + bias. With no bits it is the constant `bias`.
 * In a uniform register of 6 bits, 63 stands for CUSASS_URZ.
 * A float has a sign, `exponent_bits`, and the rest as fraction; no shift or bias. */
typedef struct cusass_field {
  cusass_piece pieces[CUSASS_FIELD_PIECES];
  uint8_t traits; /* CUSASS_FIELD_PRESENT and the others */
  uint8_t width, shift, exponent_bits;
  int32_t bias;
} cusass_field;

/* cusass_is_register and cusass_is_address for generated code, where they must fold at once. */
#define CUSASS_IS_REGISTER(kind) ((kind) >= CUSASS_R && (kind) <= CUSASS_B)
#define CUSASS_IS_ADDRESS(kind) ((kind) >= CUSASS_MEMORY)
/* Whether an address has a first bracket, with a bank or a descriptor in it. */
#define CUSASS_HAS_OUTER(kind)                                                                     \
  ((kind) == CUSASS_CONSTANT || (kind) == CUSASS_BINDLESS || (kind) == CUSASS_DESC_MEMORY)

/* The members of a cusass_operand that fields fill, in print order. */
enum { CUSASS_PART_OUTER, CUSASS_PART_REG, CUSASS_PART_UREG, CUSASS_PART_VALUE, CUSASS_PARTS };

enum { CUSASS_FLAGS = 5 }; /* CUSASS_NEG to CUSASS_REUSE */

/* How nvdisasm prints an operand. By default an address leaves out a zero offset, and RZ when that
 * has no suffix; with nothing left it is [RZ]. */
enum {
  CUSASS_STYLE_OPTIONAL = 1,          /* unprinted at its default; a name, when its text is "" */
  CUSASS_STYLE_NO_COMMA = 2,          /* R8 0x0 */
  CUSASS_STYLE_SPACED = 4,            /* c[0x0] [0x10] */
  CUSASS_STYLE_SUFFIX_IN_BARS = 8,    /* |R1.H1|, not |R1|.H1 */
  CUSASS_STYLE_KEEPS_RZ = 16,         /* [RZ+0x10] */
  CUSASS_STYLE_DROPS_RZ_SUFFIX = 32,  /* [0x10] for [RZ.X4+0x10] */
  CUSASS_STYLE_DROPS_URZ = 64,        /* [R2] for [R2+URZ] */
  CUSASS_STYLE_UNSIGNED_ALONE = 128,  /* [0xfffff0] for [RZ+-0x10] */
  CUSASS_STYLE_ZERO_ALONE = 256,      /* [0x0], not [RZ] */
  CUSASS_STYLE_HIDES_DESCRIPTOR = 512 /* [R2.64] for hdesc[UR4][R2.64] */
};

/* One operand of a form. */
typedef struct cusass_slot {
  uint8_t kind;
  uint8_t default_flags; /* of an optional operand */
  uint16_t style;
  int32_t default_value;           /* likewise: its register or integer */
  uint8_t flag_bits[CUSASS_FLAGS]; /* the bit that sets flag 1 << i, or 0 */
  cusass_field parts[CUSASS_PARTS];
} cusass_slot;

enum { CUSASS_ROW_TEXT_SIZE = 60 };

/* One legal value of a table's bits. */
typedef struct cusass_row {
  char text[CUSASS_ROW_TEXT_SIZE]; /* ".GE", ".H0_H0", "SR_TID.X" or "", padded with NULs */
  uint8_t length;
  uint8_t flags; /* in a CUSASS_TABLE_FLAGS table */
  uint16_t value;
} cusass_row;

typedef enum cusass_role {
  CUSASS_TABLE_MODIFIER, /* the form's modifiers are these tables' texts, end to end */
  CUSASS_TABLE_TEXT,     /* an operand's whole name or suffix: at most one table an operand */
  CUSASS_TABLE_FLAGS     /* an operand's flags, other than those with a bit: likewise */
} cusass_role;

/* Bits that select text. A value without a row is illegal, and a table without bits is fixed text.
 * Tables may share bits. Of the rows that give a text, an encoder takes the first that agrees with
 * the other tables and makes no illegal word. */
typedef struct cusass_table {
  const cusass_row *rows;
  uint16_t row_count;
  uint8_t role, operand;
  uint16_t shared; /* the bits of a row's value that earlier tables have too */
  cusass_piece pieces[CUSASS_TABLE_PIECES];
} cusass_table;

/* Holds when an operand's register or integer equals `value`, or with `one_bit` when it is a single
 * bit of `value`. */
typedef struct cusass_condition {
  uint8_t operand;
  bool one_bit;
  int64_t value;
} cusass_condition;

/* A modifier that nvdisasm prints first when operands have certain values. It has no bits, so
 * decoders leave it out of `modifiers`; encoders accept it where it holds. The first match counts.
 */
typedef struct cusass_alias {
  char text[15];
  uint8_t condition_count;
  cusass_condition conditions[3];
} cusass_alias;

/* Unprinted bits that compilers set by the modifiers: flip these where the tables' bits match. */
typedef struct cusass_exception {
  cusass_pattern when;
  cusass_word flip;
} cusass_exception;

/* How many registers a part of an operand covers, from the one that it names. */
typedef struct cusass_use {
  uint8_t operand, part;
  uint8_t mode;  /* CUSASS_READ, CUSASS_WRITE or both */
  uint8_t count; /* without `counts` */
  cusass_piece pieces[CUSASS_TABLE_PIECES];
  const uint8_t *counts; /* by the value of `pieces`, or NULL */
} cusass_use;

/* The facts that may differ between the words of one form. */
typedef struct cusass_fact_case {
  uint8_t flow;
  bool is_conditional; /* whatever its predicates are */
  bool widens;         /* its integer is extended to 64 bits, by its field's own signedness */
  cusass_memory_access memory;
} cusass_fact_case;

/* What spec/instructions.facts says about a form. */
typedef struct cusass_fact_sheet {
  cusass_facts facts;
  const cusass_fact_case *cases;
  const uint8_t *choices; /* an index into `cases` by the value of `pieces`; NULL for the first */
  cusass_piece pieces[CUSASS_TABLE_PIECES];
  const cusass_use *uses; /* these stand in for the form's uses of the operands in `replaced` */
  uint16_t replaced;
  uint8_t use_count;
  bool uses_known;
} cusass_fact_sheet;

/* FNV-1a, from which the ids of forms and the constants of mnemonics are made. */
static inline uint32_t cusass_hash_name(const char *name) {
  uint32_t hash = 2166136261U;
  for (; *name; name++)
    hash = (hash ^ (unsigned char)*name) * 16777619U;
  return hash;
}

enum { CUSASS_ENTRY_SIZE = 16 };

/* A row of a modifier table, as the bits in which it differs from the unprinted row. */
typedef struct cusass_entry {
  char text[CUSASS_ENTRY_SIZE];
  uint64_t mask; /* covers the text in its first eight bytes */
  cusass_word flip;
  uint32_t table_bit; /* 1 << the table's index; 0 in an empty entry */
  uint16_t next;      /* the next with this hash, or 0 */
  uint8_t length;
} cusass_entry;

/* A hash table of a form's modifiers, which spares an encoder the search of the tables. It serves
 * forms whose modifiers split in one way only and whose modifier tables share no bits, and need not
 * hold every row. Other forms have an empty one that requires every table. */
typedef struct cusass_modifier_index {
  cusass_word plain;           /* the modifier tables' unprinted rows */
  const cusass_entry *entries; /* by cusass_first_modifier_hash */
  uint64_t multiplier;
  uint32_t required; /* the tables without an unprinted row */
  uint8_t shift;
  uint8_t open_tables; /* how many operands' tables the form's encoder leaves to the runtime */
} cusass_modifier_index;

/* Hashes the modifier that starts the eight bytes of `text`. It ends at a `.` or a NUL, which
 * unlike letters and digits have neither bit 4 nor bit 6. */
static inline size_t cusass_first_modifier_hash(const cusass_modifier_index *index, uint64_t text) {
  uint64_t ends = ~(text | text >> 2) >> 4 & 0x0101010101010100U;
  uint64_t first = text & ((ends & (0 - ends)) - 1);
  return (size_t)(first * index->multiplier >> index->shift);
}

enum {
  CUSASS_FORM_SHOWS_WRITE_BARRIER = 1, /* the barrier takes effect: nvdisasm spaces the `;` */
  CUSASS_FORM_SHOWS_READ_BARRIER = 2,
  CUSASS_FORM_USES_KNOWN = 4,
  CUSASS_FORM_HAS_TARGET = 8
};

enum { CUSASS_MNEMONIC_SIZE = 24 };

struct cusass_form {
  cusass_pattern fixed; /* with a barrier field that the form holds at "none" */
  cusass_status (*decode)(cusass_word word, cusass_instruction *out);
  cusass_status (*encode)(const cusass_instruction *instruction, cusass_word *out);
  /* schedules[reuse bits] has bit (yield bit << 4 | stall) set for each legal setting. */
  const uint32_t *schedules;
  uint16_t illegal_count;
  uint8_t guard; /* CUSASS_P, CUSASS_UP, or CUSASS_NONE where bits 12-15 are no guard */
  uint8_t traits, mnemonic_length, slot_count, table_count, exception_count;
  cusass_pattern unprinted; /* bits that change no text, and the compilers' values for them */
  const cusass_modifier_index *modifier_index;
  const cusass_slot *const *slots;
  const cusass_table *tables;
  uint16_t ambiguous_count;
  uint8_t alias_count, use_count;
  char mnemonic[CUSASS_MNEMONIC_SIZE]; /* padded with NULs */
  const cusass_exception *exceptions;
  const cusass_pattern *illegal;
  cusass_pattern suspect; /* every illegal word matches this, so most words need only one test */
  const cusass_alias *aliases;
  /* Words whose text may assemble to another: a repeated row, or an earlier form's text. */
  const cusass_pattern *ambiguous;
  const cusass_use *uses;
  const cusass_fact_sheet *sheet;
  const char *name;
};

/* Tells the assembler which forms it need not try. A line's key has the start of its modifiers in
 * the high half, and in the low half the classes of its operands, three bits each from the lowest.
 */
typedef struct cusass_filter {
  uint64_t mask, value;
} cusass_filter;

/* Predicates, which are often optional, have no class and take no place in the key. */
static inline unsigned cusass_filter_class(unsigned kind) {
  static const uint8_t classes[] = {0, 1, 2, 0, 0, 3, 3, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 7, 4};
  return classes[kind];
}

/* Four bytes of modifiers, without regard to case. */
static inline uint64_t cusass_filter_modifiers(const char *text) {
  return (cusass_load_half((const unsigned char *)text) & 0xdfdfdfdfU) << 32;
}

/* The forms of one mnemonic in the order that the assembler tries them: compilers' forms first. */
typedef struct cusass_mnemonic {
  const cusass_form *const *forms;
  size_t form_count;
  const cusass_filter *filters; /* one per form */
} cusass_mnemonic;

/* Picks among the forms of one mnemonic that share an opcode, by a hash of the bits that tell them
 * apart. Where the bits leave several forms, or none, the choice is NULL. */
typedef struct cusass_selector {
  cusass_word mask;
  uint64_t multiplier;
  const cusass_form *const *choices;
  const cusass_mnemonic *mnemonic;
  unsigned shift;
} cusass_selector;

static inline size_t cusass_selector_hash(const cusass_selector *selector, cusass_word word) {
  uint64_t key = (word.lo & selector->mask.lo) ^ (word.hi & selector->mask.hi);
  return (size_t)(key * selector->multiplier >> selector->shift);
}

enum { CUSASS_MNEMONIC_BUCKETS = 1024 };

/* Of a name that is padded with NULs. */
static inline size_t cusass_mnemonic_bucket(const char name[CUSASS_MNEMONIC_SIZE]) {
  uint64_t hash = cusass_load_half((const unsigned char *)name) * 0x9e3779b97f4a7c15U;
  return (size_t)(hash / (UINT64_MAX / CUSASS_MNEMONIC_BUCKETS + 1));
}

/* Lists end with NULL, and an empty one is NULL. No table here is linked by position, so a new
 * document only adds lines to them. */
struct cusass_set {
  cusass_decoder *const *decoders; /* by opcode; NULL unless one mnemonic alone has it */
  const cusass_selector *const *const *by_opcode;
  const cusass_mnemonic *const *const *by_hash; /* by cusass_mnemonic_bucket */
  const cusass_mnemonic *const *mnemonics;      /* in alphabetical order */
  cusass_word spacing;      /* unprinted bits that nvdisasm shows by a space before the `;` */
  const char *const *names; /* the set's own comes first */
  /* Pairs: a word that some nvdisasm prints, and the documents' name for the same thing. */
  const char *const *synonyms;
  const struct cusass_timing *timing; /* see cusass_timing.h; NULL if none was measured */
};

/* Finds a mnemonic by its upper-case name, padded with NULs, or gives NULL. */
CUSASS_INTERNAL const cusass_mnemonic *cusass_find_mnemonic(const cusass_set *set,
                                                            const char name[CUSASS_MNEMONIC_SIZE]);

/* The unprinted bits that compilers give a word with these modifiers. */
static inline cusass_word cusass_usual_bits(const cusass_form *form, cusass_word word) {
  cusass_word usual = form->unprinted.value;
  word.lo &= ~form->unprinted.mask.lo;
  word.hi &= ~form->unprinted.mask.hi;
  for (unsigned i = 0; i < form->exception_count; i++) {
    if (cusass_matches(&form->exceptions[i].when, word)) {
      usual.lo ^= form->exceptions[i].flip.lo;
      usual.hi ^= form->exceptions[i].flip.hi;
    }
  }
  return usual;
}

/* The register or integer of an operand that is not an address. */
static inline int64_t cusass_scalar(const cusass_operand *operand) {
  return cusass_is_register(operand->kind) ? operand->reg : operand->value;
}

/* The alias that holds for these operands, or NULL. */
static inline const cusass_alias *cusass_find_alias(const cusass_form *form,
                                                    const cusass_operand *operands) {
  for (unsigned i = 0; i < form->alias_count; i++) {
    const cusass_alias *alias = &form->aliases[i];
    bool holds = true;
    for (unsigned k = 0; k < alias->condition_count; k++) {
      const cusass_condition *condition = &alias->conditions[k];
      uint64_t value = (uint64_t)cusass_scalar(&operands[condition->operand]);
      uint64_t wanted = (uint64_t)condition->value;
      holds &= condition->one_bit ? (value & wanted) && !(value & (value - 1)) : value == wanted;
    }
    if (holds)
      return alias;
  }
  return NULL;
}

/* Floats of any format to and from the bits of a double, NaN payloads included. Narrowing rounds to
 * nearest, and returns whether it was exact. */
CUSASS_INTERNAL uint64_t cusass_widen_float(uint64_t raw, unsigned width, unsigned exponent_bits);
CUSASS_INTERNAL bool cusass_narrow_float(uint64_t bits, unsigned width, unsigned exponent_bits,
                                         uint64_t *raw);

#endif
