/* cusass: encoders and decoders for NVIDIA's GPU machine code (SASS).
 *
 *   word  --decode-->  instruction  --format-->  text
 *   word  <--encode--  instruction  <--parse---  text
 *
 * The caller owns every struct. No function allocates, has global state or looks at the locale, so
 * all are safe from any thread. A function that fails leaves its output untouched.
 *
 * Each instruction set has a header of its own, such as cusass_sm90a.h. It declares the set
 * (`cusass_sm90a`) and, for every form, `cusass_sm90a_encode_FORM` and `cusass_sm90a_decode_FORM`.
 * Define CUSASS_NO_TEXT to leave out formatting and parsing; the rest then needs no C library. */
#ifndef CUSASS_H
#define CUSASS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CUSASS_VERSION "0.2.0"

/* ---- Words ---------------------------------------------------------------------------------- */

/* One instruction. Bit 0 of `lo` is the lowest bit of the first byte in memory. */
typedef struct cusass_word {
  uint64_t lo, hi;
} cusass_word;

enum { CUSASS_WORD_BYTES = 16 };

#if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
static inline uint64_t cusass_load_half(const unsigned char *bytes) {
  uint64_t half;
  __builtin_memcpy(&half, bytes, sizeof half);
  return half;
}

static inline void cusass_store_half(unsigned char *bytes, uint64_t half) {
  __builtin_memcpy(bytes, &half, sizeof half);
}
#else
static inline uint64_t cusass_load_half(const unsigned char *bytes) {
  uint64_t half = 0;
  for (int i = 0; i < 8; i++)
    half |= (uint64_t)bytes[i] << 8 * i;
  return half;
}

static inline void cusass_store_half(unsigned char *bytes, uint64_t half) {
  for (int i = 0; i < 8; i++)
    bytes[i] = (unsigned char)(half >> 8 * i);
}
#endif

/* Reads 16 bytes of machine code, at any alignment, on a host of any byte order. */
static inline cusass_word cusass_load(const void *code) {
  const unsigned char *bytes = (const unsigned char *)code;
  cusass_word word = {cusass_load_half(bytes), cusass_load_half(bytes + 8)};
  return word;
}

static inline void cusass_store(void *code, cusass_word word) {
  cusass_store_half((unsigned char *)code, word.lo);
  cusass_store_half((unsigned char *)code + 8, word.hi);
}

/* ---- Status --------------------------------------------------------------------------------- */

/* CUSASS_OK, or an error together with the field at fault. */
typedef unsigned cusass_status;

typedef enum cusass_error {
  CUSASS_OK,
  CUSASS_NO_FORM,      /* no form matches the word, or the operands of the text */
  CUSASS_WRONG_KIND,   /* the form takes another kind of operand here */
  CUSASS_OUT_OF_RANGE, /* the value does not fit its field */
  CUSASS_MISALIGNED,   /* the value is no multiple of its field's unit */
  CUSASS_INEXACT,      /* the field's float format cannot hold the value */
  CUSASS_BAD_FLAG,     /* the operand cannot take -, |..|, !, ~ or .reuse here */
  CUSASS_BAD_MODIFIER, /* an unknown, missing or misplaced modifier, suffix or name */
  CUSASS_ILLEGAL,      /* a setting or combination that nvdisasm rejects */
  CUSASS_SYNTAX,
  CUSASS_UNKNOWN_MNEMONIC,
  CUSASS_UNKNOWN_LABEL,
  CUSASS_NO_CONTROL,    /* the text has no control prefix, and no default was given */
  CUSASS_NAN_PAYLOAD,   /* a NaN without its payload */
  CUSASS_NO_DESCRIPTOR, /* an address without the descriptor register that nvdisasm hides */
  CUSASS_BAD_BITS,      /* bits in braces that would change what the text says */
  CUSASS_FULL,          /* a code buffer has no room left */
  CUSASS_BAD_LITERAL    /* 0F or 0D with a wrong number of digits, or an octal number with 8 or 9 */
} cusass_error;

typedef enum cusass_place {
  CUSASS_AT_INSTRUCTION,
  CUSASS_AT_GUARD,
  CUSASS_AT_MODIFIERS,
  CUSASS_AT_STALL, /* with the yield bit */
  CUSASS_AT_WRITE_BARRIER,
  CUSASS_AT_READ_BARRIER,
  CUSASS_AT_WAIT_MASK,
  CUSASS_AT_REUSE,
  CUSASS_AT_OPERAND /* plus the operand's index */
} cusass_place;

#define CUSASS_STATUS(error, place) ((cusass_status)(error) | (cusass_status)(place) << 8)
#define CUSASS_ERROR(status) ((cusass_error)((status)&0xffU))
#define CUSASS_PLACE(status) ((unsigned)(status) >> 8)

/* The two halves of a status in words: "operand 3" and "value out of range". */
const char *cusass_status_field(cusass_status status);
const char *cusass_status_cause(cusass_status status);

/* ---- Control fields ------------------------------------------------------------------------- */

/* Zeroed, this is `[B------:R-:W-:Y:S00]`: no barriers. */
typedef struct cusass_control {
  uint8_t stall;         /* 0-15 cycles; 1-11 with no_yield */
  bool no_yield;         /* `-` in place of `Y`; .reuse takes effect only with it */
  uint8_t write_barrier; /* CUSASS_BARRIER(n), or 0 for none */
  uint8_t read_barrier;  /* likewise */
  uint8_t wait_mask;     /* CUSASS_WAIT(n) for each barrier n to wait for, joined by | */
} cusass_control;

/* A barrier is neither a plain number nor a mask, so that encoders refuse one for the other. */
#define CUSASS_BARRIER(n) ((uint8_t)((n) + 0x81))
#define CUSASS_BARRIER_NUMBER(barrier) ((unsigned)(barrier)-0x81U)
#define CUSASS_WAIT(n) ((uint8_t)(1U << (n)))

/* These four work on a bare word of any form, so the setters check only what holds for all forms.
 * cusass_decode tells whether the word's own form allows the result. */
cusass_control cusass_get_control(cusass_word word);
cusass_status cusass_set_control(cusass_word *word, cusass_control control);
unsigned cusass_get_reuse(cusass_word word); /* bit 0 for source A, 1 for B, 2 for C */
cusass_status cusass_set_reuse(cusass_word *word, unsigned mask);

/* ---- Operands ------------------------------------------------------------------------------- */

typedef enum cusass_kind {
  CUSASS_NONE,       /* in place of an optional operand: its default */
  CUSASS_R,          /* R4                      reg */
  CUSASS_UR,         /* UR4                     reg */
  CUSASS_P,          /* P1                      reg */
  CUSASS_UP,         /* UP1                     reg */
  CUSASS_B,          /* B2 (convergence)        reg */
  CUSASS_INT,        /* 0x10                    value */
  CUSASS_FLOAT,      /* 1.5                     real */
  CUSASS_TARGET,     /* a branch target         value: bytes from the next instruction */
  CUSASS_NAME,       /* SR_TID.X, 2D, {1,0}     text */
  CUSASS_MEMORY,     /* [R2+UR4+0x10]           reg, ureg, value */
  CUSASS_ATTRIBUTE,  /* a[R2+0x10]              likewise */
  CUSASS_TMEM,       /* tmem[UR4+0x10]          likewise */
  CUSASS_DESC,       /* desc[UR4]               ureg */
  CUSASS_GDESC,      /* gdesc[UR4]              ureg */
  CUSASS_IDESC,      /* idesc[UR4]              ureg */
  CUSASS_CONSTANT,   /* c[0x3][R2+0x10]         outer (the bank), reg, ureg, value */
  CUSASS_BINDLESS,   /* cx[UR4][R2+0x10]        outer (the UR), reg, value */
  CUSASS_DESC_MEMORY /* desc[UR4][R2.64+0x10]   outer (the UR), reg, value */
} cusass_kind;

static inline bool cusass_is_register(unsigned kind) {
  return kind >= CUSASS_R && kind <= CUSASS_B;
}

/* Whether operands of the kind are written in brackets. */
static inline bool cusass_is_address(unsigned kind) {
  return kind >= CUSASS_MEMORY;
}

enum {
  CUSASS_NEG = 1,    /* -R1 */
  CUSASS_ABS = 2,    /* |R1| */
  CUSASS_NOT = 4,    /* !P1 */
  CUSASS_INVERT = 8, /* ~R1 */
  CUSASS_REUSE = 16  /* R1.reuse */
};

/* Register numbers, the same on every architecture. UPT is CUSASS_PT too. */
enum { CUSASS_RZ = 255, CUSASS_URZ = 255, CUSASS_PT = 7 };

typedef struct cusass_operand {
  uint8_t kind;  /* a cusass_kind */
  uint8_t flags; /* CUSASS_NEG and the others */
  /* An address without a register has CUSASS_RZ or CUSASS_URZ in its place. */
  uint16_t reg, ureg, outer;
  union {
    int64_t value; /* offsets count bytes */
    double real;   /* keeps a NaN's payload in the top bits of its own */
  };
  const char *text; /* a name, or a suffix such as ".64" or ".H0_H0"; NULL or "" for none */
} cusass_operand;

/* A number too large for the struct stays too large for every field, so the encoder refuses it. */
static inline uint16_t cusass_number(int64_t number) {
  return (uint16_t)((uint64_t)number < UINT16_MAX ? number : UINT16_MAX);
}

static inline cusass_operand cusass_make(cusass_kind kind, int64_t outer, int64_t reg, int64_t ureg,
                                         int64_t value) {
  cusass_operand operand = {
      (uint8_t)kind, 0,   cusass_number(reg), cusass_number(ureg), cusass_number(outer),
      {value},       NULL};
  return operand;
}

static inline cusass_operand cusass_flagged(cusass_operand operand, unsigned flags) {
  operand.flags = (uint8_t)(operand.flags | flags);
  return operand;
}

/* Negating twice gives the operand back. Two different negations do not cancel, so an operand that
 * has had both keeps both, and is refused. */
static inline cusass_operand cusass_negated(cusass_operand operand, unsigned flag) {
  bool cancels = (operand.flags & (unsigned)(CUSASS_NEG | CUSASS_NOT | CUSASS_INVERT)) == flag;
  operand.flags = (uint8_t)(cancels ? operand.flags ^ flag : operand.flags | flag);
  return operand;
}

/* |-R1| is |R1|. */
static inline cusass_operand cusass_abs(cusass_operand operand) {
  operand.flags = (uint8_t)((operand.flags | CUSASS_ABS) & ~CUSASS_NEG);
  return operand;
}

/* cusass_suffix(cusass_r(2), ".H0_H0"). The string must outlive the operand. */
static inline cusass_operand cusass_suffix(cusass_operand operand, const char *text) {
  operand.text = text;
  return operand;
}

static inline cusass_operand cusass_float(double real) {
  cusass_operand operand = cusass_make(CUSASS_FLOAT, 0, 0, 0, 0);
  operand.real = real;
  return operand;
}

/* C would cut a float down to an integer in silence. With this, it does not compile. */
#define CUSASS_INTEGER(number) ((number) | 0)
#define CUSASS_MAKE(kind, outer, reg, ureg, value)                                                 \
  cusass_make(kind, CUSASS_INTEGER(outer), CUSASS_INTEGER(reg), CUSASS_INTEGER(ureg),              \
              CUSASS_INTEGER(value))

#define cusass_default() cusass_make(CUSASS_NONE, 0, 0, 0, 0)
#define cusass_r(n) CUSASS_MAKE(CUSASS_R, 0, n, 0, 0)
#define cusass_ur(n) CUSASS_MAKE(CUSASS_UR, 0, n, 0, 0)
#define cusass_p(n) CUSASS_MAKE(CUSASS_P, 0, n, 0, 0)
#define cusass_up(n) CUSASS_MAKE(CUSASS_UP, 0, n, 0, 0)
#define cusass_b(n) CUSASS_MAKE(CUSASS_B, 0, n, 0, 0)
#define cusass_int(value) CUSASS_MAKE(CUSASS_INT, 0, 0, 0, value)
#define cusass_name(text) cusass_suffix(cusass_make(CUSASS_NAME, 0, 0, 0, 0), text)
/* The target of a branch that stands at address `from` and goes to address `to`. */
#define cusass_target(from, to)                                                                    \
  cusass_make(CUSASS_TARGET, 0, 0, 0,                                                              \
              (int64_t)((uint64_t)(to) - (uint64_t)(from)-CUSASS_WORD_BYTES))
#define cusass_c(bank, offset) CUSASS_MAKE(CUSASS_CONSTANT, bank, CUSASS_RZ, CUSASS_URZ, offset)
#define cusass_cx(ur, offset) CUSASS_MAKE(CUSASS_BINDLESS, ur, CUSASS_RZ, CUSASS_URZ, offset)
#define cusass_memory(r, ur, offset) CUSASS_MAKE(CUSASS_MEMORY, 0, r, ur, offset)
/* desc[UR][R.64+offset] */
#define cusass_global(ur, r, offset)                                                               \
  cusass_suffix(CUSASS_MAKE(CUSASS_DESC_MEMORY, ur, r, CUSASS_URZ, offset), ".64")
#define cusass_neg(operand) cusass_negated(operand, CUSASS_NEG)
#define cusass_not(operand) cusass_negated(operand, CUSASS_NOT)
#define cusass_invert(operand) cusass_negated(operand, CUSASS_INVERT)
#define cusass_reuse(operand) cusass_flagged(operand, CUSASS_REUSE)

/* ---- Instructions --------------------------------------------------------------------------- */

typedef struct cusass_set cusass_set;   /* the forms of one architecture */
typedef struct cusass_form cusass_form; /* one layout of one mnemonic */

enum { CUSASS_MAX_OPERANDS = 12, CUSASS_MODIFIERS_SIZE = 128 };

typedef struct cusass_instruction {
  const cusass_form *form; /* a form's own encoder does not read it */
  cusass_operand guard;    /* a P or UP, perhaps under cusass_not; zeroed: unguarded */
  cusass_control control;
  /* The word that this was decoded from, or zero. It settles only what the other fields leave
   * open, and only for its own form. Without it, unprinted bits get the compilers' values. */
  cusass_word origin;
  /* As in the assembly, in its order, the form's fixed ones included: ".GE.AND". */
  char modifiers[CUSASS_MODIFIERS_SIZE];
  /* In the form's order, optional ones included. A decoder ends a shorter list with CUSASS_NONE,
   * and an encoder refuses a list that goes on. */
  cusass_operand operands[CUSASS_MAX_OPERANDS];
} cusass_instruction;

/* The word's form, or NULL. It need not check every field: cusass_decode may still refuse. */
const cusass_form *cusass_classify(const cusass_set *set, cusass_word word);
cusass_status cusass_decode(const cusass_set *set, cusass_word word, cusass_instruction *out);
/* Encodes by instruction->form. A value that does not fit is refused, never cut; a 32-bit integer
 * may be given signed or unsigned, unless the instruction widens it to 64 bits. */
cusass_status cusass_encode(const cusass_instruction *instruction, cusass_word *out);

/* The numbers that a field takes: the multiples of `unit` from `least` to `most`. */
typedef struct cusass_range {
  uint8_t kind; /* CUSASS_INT, CUSASS_TARGET or a kind of register, which also takes its RZ or PT */
  int64_t least, most;
  int64_t unit; /* 0 if there is no range to give */
} cusass_range;

/* After a form's encoder has returned CUSASS_OUT_OF_RANGE or CUSASS_MISALIGNED for an operand: the
 * range of the register or the integer at fault. */
cusass_range cusass_find_range(const cusass_form *form, const cusass_instruction *instruction,
                               cusass_status status);

/* A form's own two functions, which its set's header declares. */
typedef cusass_status cusass_encoder(const cusass_instruction *instruction, cusass_word *out);
typedef cusass_status cusass_decoder(cusass_word word, cusass_instruction *out);

/* cusass_has_modifier(&instruction, ".WIDE") */
bool cusass_has_modifier(const cusass_instruction *instruction, const char *modifier);
/* The address that a relative operand of the instruction at `address` names, if it has one. To tell
 * a jump from other uses, and for absolute targets, see cusass_get_target. */
bool cusass_branch_target(const cusass_instruction *instruction, uint64_t address,
                          uint64_t *target);

/* ---- Facts: what an instruction does -------------------------------------------------------- */

/* These come from spec/instructions.facts, and need no decoding: a function that takes a form and a
 * word wants the form that cusass_classify gives for that word. A mnemonic without facts has
 * CUSASS_CATEGORY_UNKNOWN, CUSASS_FLOW_UNKNOWN and CUSASS_SPACE_UNKNOWN. */

typedef enum cusass_category {
  CUSASS_CATEGORY_UNKNOWN,
  CUSASS_CATEGORY_FLOAT,
  CUSASS_CATEGORY_HALF, /* 16 bits or fewer */
  CUSASS_CATEGORY_DOUBLE,
  CUSASS_CATEGORY_INTEGER,
  CUSASS_CATEGORY_CONVERSION,
  CUSASS_CATEGORY_MOVE,
  CUSASS_CATEGORY_PREDICATE,
  CUSASS_CATEGORY_UNIFORM, /* arithmetic and moves on uniform registers */
  CUSASS_CATEGORY_WARP,    /* exchanges between the threads of a warp */
  CUSASS_CATEGORY_TENSOR,
  CUSASS_CATEGORY_MEMORY,
  CUSASS_CATEGORY_TEXTURE,
  CUSASS_CATEGORY_SURFACE,
  CUSASS_CATEGORY_CONTROL,
  CUSASS_CATEGORY_SYNCHRONIZATION,
  CUSASS_CATEGORY_GRAPHICS,
  CUSASS_CATEGORY_SYSTEM,
  CUSASS_CATEGORIES
} cusass_category;

typedef enum cusass_flow_kind {
  CUSASS_FLOW_UNKNOWN,
  CUSASS_FLOW_NEXT,
  CUSASS_FLOW_BRANCH,
  CUSASS_FLOW_CALL,
  CUSASS_FLOW_RETURN,
  CUSASS_FLOW_EXIT,
  CUSASS_FLOW_TRAP,
  CUSASS_FLOWS
} cusass_flow_kind;

/* What an operand that names a place in the code is for. */
typedef enum cusass_target_kind {
  CUSASS_TARGET_NONE,
  CUSASS_TARGET_JUMP,    /* control goes there: BRA, JMP, a direct CALL */
  CUSASS_TARGET_BASE,    /* a register is added to it: BRX, RET, an indirect CALL */
  CUSASS_TARGET_JOIN,    /* threads meet there later: BSSY, WARPSYNC.COLLECTIVE */
  CUSASS_TARGET_ADDRESS, /* it is loaded into a register, as by LEPC; or its use is unknown */
  CUSASS_TARGET_KINDS
} cusass_target_kind;

/* The part that a form plays in a kernel's structure. Where `role_operand` is set, it is named. */
typedef enum cusass_instruction_role {
  CUSASS_ROLE_NONE,
  CUSASS_ROLE_PADDING,          /* NOP */
  CUSASS_ROLE_PLAIN_BRANCH,     /* the BRA that compilers close a kernel with */
  CUSASS_ROLE_LOAD_NUMBER,      /* MOV R, I, as for a return address: the number */
  CUSASS_ROLE_ADD_NUMBER,       /* IMAD R, R, R, I, which loads it if it reads no register */
  CUSASS_ROLE_LOAD_PC,          /* LEPC; without a target it loads its own address */
  CUSASS_ROLE_READ_SPECIAL,     /* S2R and its like: the special register */
  CUSASS_ROLE_BLOCK_BARRIER,    /* BAR: the barrier's id, a number or a register */
  CUSASS_ROLE_SET_REGISTERS,    /* USETMAXREG: the new count, a number or a register */
  CUSASS_ROLE_MEMORY_BARRIER,   /* SYNCS, which works on an mbarrier object */
  CUSASS_ROLE_DIVERGE,          /* BSSY: the convergence barrier */
  CUSASS_ROLE_BREAK,            /* BREAK: likewise */
  CUSASS_ROLE_CONVERGE,         /* BSYNC: likewise */
  CUSASS_ROLE_WARP_SYNC,        /* WARPSYNC */
  CUSASS_ROLE_BEGIN_COLLECTIVE, /* WARPSYNC.COLLECTIVE */
  CUSASS_ROLE_END_COLLECTIVE,   /* ENDCOLLECTIVE */
  CUSASS_ROLE_WAIT_COUNT,       /* DEPBAR: the scoreboard, which the count follows */
  CUSASS_ROLE_COMMIT_COPIES,    /* LDGDEPBAR */
  CUSASS_ROLE_GROUP_MMA,        /* HGMMA and its like */
  CUSASS_ROLE_GROUP_ARRIVE,     /* WARPGROUP.ARRIVE */
  CUSASS_ROLE_GROUP_WAIT,       /* WARPGROUP.DEPBAR: how many groups may remain */
  CUSASS_ROLES
} cusass_instruction_role;

typedef enum cusass_space {
  CUSASS_SPACE_UNKNOWN,
  CUSASS_SPACE_NONE,
  CUSASS_SPACE_GLOBAL,
  CUSASS_SPACE_SHARED,
  CUSASS_SPACE_LOCAL,
  CUSASS_SPACE_CONSTANT,
  CUSASS_SPACE_GENERIC,
  CUSASS_SPACE_TEXTURE,
  CUSASS_SPACE_SURFACE,
  CUSASS_SPACE_TENSOR,
  CUSASS_SPACE_ATTRIBUTE,
  CUSASS_SPACES
} cusass_space;

typedef enum cusass_memory_kind {
  CUSASS_MEMORY_NONE,
  CUSASS_MEMORY_LOAD,
  CUSASS_MEMORY_STORE,
  CUSASS_MEMORY_ATOMIC, /* reductions too */
  CUSASS_MEMORY_CACHE,  /* a prefetch, an invalidation or a write-back */
  CUSASS_MEMORY_KINDS
} cusass_memory_kind;

/* What holds for a whole form. An operand is its index in the form, or -1. */
typedef struct cusass_facts {
  uint32_t mnemonic; /* CUSASS_OP_FFMA and so on, which each set's header defines */
  uint8_t category;  /* a cusass_category */
  uint8_t flow;      /* a cusass_flow_kind; some words of the form may have CUSASS_FLOW_NEXT */
  bool is_indirect;  /* a register or a constant says where control goes */
  bool is_absolute;  /* the target is an address, not a distance */
  uint8_t target;    /* a cusass_target_kind */
  uint8_t role;      /* a cusass_instruction_role */
  uint8_t space;     /* a cusass_space; CUSASS_SPACE_GENERIC if its words differ in it */
  int8_t target_operand, role_operand;
  int8_t address_operand;  /* the first in brackets that is no constant */
  int8_t constant_operand; /* c[bank][offset], in any instruction */
  const char *description; /* one line; "" if unknown */
} cusass_facts;

typedef struct cusass_flow {
  uint8_t kind;        /* a cusass_flow_kind */
  bool is_conditional; /* the next instruction may follow instead; never with CUSASS_FLOW_NEXT */
  bool is_indirect, is_absolute;
} cusass_flow;

/* A constant operand, as in `FADD R0, R1, c[0x0][0x210]`, does not count as an access. */
typedef struct cusass_memory_access {
  uint8_t space;      /* a cusass_space */
  uint8_t kind;       /* a cusass_memory_kind */
  uint8_t copy_space; /* the other end of a copy, such as LDGSTS's; or CUSASS_SPACE_NONE */
  uint16_t bytes;     /* per thread; 0 where a register or a descriptor decides */
} cusass_memory_access;

/* Never NULL. */
const cusass_facts *cusass_form_facts(const cusass_form *form);
cusass_flow cusass_get_flow(const cusass_form *form, cusass_word word);
cusass_memory_access cusass_get_memory(const cusass_form *form, cusass_word word);
/* The set's first form with the role, or NULL. */
const cusass_form *cusass_find_role(const cusass_set *set, cusass_instruction_role role);

/* The place that the word at `address` names, of any cusass_target_kind but CUSASS_TARGET_NONE. */
bool cusass_get_target(const cusass_form *form, cusass_word word, uint64_t address,
                       uint64_t *target);
cusass_status cusass_set_target(const cusass_form *form, cusass_word *word, uint64_t address,
                                uint64_t target);
/* The `value` of an integer or an address, as cusass_decode gives it. Other operands have none. */
bool cusass_get_value(const cusass_form *form, cusass_word word, unsigned operand, int64_t *value);
cusass_status cusass_set_value(const cusass_form *form, cusass_word *word, unsigned operand,
                               int64_t value);

/* In lower case: "float", "branch", "global", "load". */
const char *cusass_category_name(cusass_category category);
const char *cusass_flow_name(cusass_flow_kind flow);
const char *cusass_space_name(cusass_space space);
const char *cusass_memory_kind_name(cusass_memory_kind kind);

/* ---- Registers read and written ------------------------------------------------------------- */

enum { CUSASS_READ = 1, CUSASS_WRITE = 2, CUSASS_MAX_ACCESSES = 32 };

/* A run of registers: R4-R7 is {CUSASS_R, mode, 4, 4}. RZ, URZ, PT and UPT are never listed. */
typedef struct cusass_access {
  uint8_t kind; /* CUSASS_R, CUSASS_UR, CUSASS_P, CUSASS_UP or CUSASS_B */
  uint8_t mode; /* CUSASS_READ, CUSASS_WRITE or both */
  uint16_t first, count;
  uint8_t place; /* CUSASS_AT_GUARD, or CUSASS_AT_OPERAND plus the operand's index */
} cusass_access;

/* These return how many runs they wrote, or -1 where that is unknown or the instruction does not
 * encode. A call lists its own operands, not the registers of the function that it calls. */
int cusass_accesses(const cusass_instruction *instruction, cusass_access out[CUSASS_MAX_ACCESSES]);
int cusass_word_accesses(const cusass_form *form, cusass_word word,
                         cusass_access out[CUSASS_MAX_ACCESSES]);

/* ---- Sets and forms ------------------------------------------------------------------------- */

/* The sets of this build, ended by NULL. A program that names either of these two links them all.
 */
extern const cusass_set *const cusass_sets[];
/* "SM90a", "sm_90a", "sm90a" and "sm_90" name one set. NULL if it is not built in. */
const cusass_set *cusass_find_set(const char *name);
const char *cusass_set_name(const cusass_set *set);

/* Lists forms by mnemonic: start from NULL, and stop at NULL. */
const cusass_form *cusass_next_form(const cusass_set *set, const cusass_form *previous);
const cusass_form *cusass_find_form(const cusass_set *set, const char *name);

const char *cusass_form_name(const cusass_form *form); /* "DSETP_P_P_R_R_P" */
uint32_t cusass_form_id(const cusass_form *form);      /* a hash of the name */
const char *cusass_form_mnemonic(const cusass_form *form);
unsigned cusass_form_operand_count(const cusass_form *form);
bool cusass_form_has_target(const cusass_form *form);
/* The bits that all words of the form share, and their values. */
void cusass_form_pattern(const cusass_form *form, cusass_word *mask, cusass_word *value);
/* The bits that hold the field at a cusass_place. At CUSASS_AT_INSTRUCTION: the unprinted ones. */
cusass_word cusass_form_bits(const cusass_form *form, unsigned place);
/* The choices at CUSASS_AT_MODIFIERS or for an operand's name or suffix, group by group in print
 * order. "" is the unprinted choice, and a text may repeat. NULL past a group's last choice, or
 * past the last group. */
const char *cusass_form_choice(const cusass_form *form, unsigned place, unsigned group,
                               unsigned index);

/* ---- Text ----------------------------------------------------------------------------------- */
#ifndef CUSASS_NO_TEXT

enum { CUSASS_TEXT_SIZE = 4096, CUSASS_MAX_LABEL = 255 };

/* The formatters write at most CUSASS_TEXT_SIZE bytes, end the text with a NUL and return its
 * length. `address` is the instruction's own. The instruction is one that was decoded, or that an
 * encoder accepts: they do not check it. Only its `form` names its mnemonic, so without one they
 * write "" and return 0. */

/* nvdisasm's text: `@P0 BRA 0x110 ;` */
size_t cusass_format(const cusass_set *set, const cusass_instruction *instruction, uint64_t address,
                     char *out);

/* Text that cusass_assemble turns into the very same word: the control prefix, then nvdisasm's
 * text with whatever that leaves out. A `label`, unless NULL, stands for the branch target. */
size_t cusass_format_lossless(const cusass_set *set, const cusass_instruction *instruction,
                              uint64_t address, const char *label, char *out);

/* One operand as the lossless text has it, even one at its default. */
size_t cusass_format_operand(const cusass_instruction *instruction, unsigned index,
                             uint64_t address, char *out);

/* `DSETP P, P, R, c[I][I], P`, with a ? after each optional operand. */
size_t cusass_format_signature(const cusass_form *form, char *out);

/* Real code has few shapes once its numbers are taken out. A cache remembers them, so that the
 * functions that take one give the same results sooner. It serves one thread,
 * and starts again when it is given another set or another of those functions. NULL is no cache. */
typedef struct cusass_cache cusass_cache;

enum { CUSASS_CACHE_SIZE = 1 << 20, CUSASS_LEAST_CACHE_SIZE = 1 << 14 };

/* Makes an empty cache in memory from malloc, which the caller frees afterwards. CUSASS_CACHE_SIZE
 * suits a whole library. Returns NULL if `memory` is NULL or too small. */
cusass_cache *cusass_start_cache(void *memory, size_t size);

/* cusass_decode, then cusass_format or cusass_format_lossless; "" for a word that is refused. */
size_t cusass_disassemble(const cusass_set *set, cusass_cache *cache, cusass_word word,
                          uint64_t address, char *out);
size_t cusass_disassemble_lossless(const cusass_set *set, cusass_cache *cache, cusass_word word,
                                   uint64_t address, const char *label, char *out);
/* A hint that makes those two a fifth faster: give each word two calls before its turn. */
void cusass_look_ahead(cusass_cache *cache, cusass_word word, uint64_t address);

/* Where a line of text stands. Zeroed, or as NULL: at address 0, with nothing else known. */
typedef struct cusass_context {
  uint64_t address;
  const cusass_control *control; /* for text without a control prefix */
  /* The word from a listing's hex comments. If the text is that word's, it gives that word. If only
   * operands or modifiers differ, the word supplies the control fields, a hidden descriptor and a
   * NaN's payload. Any other word supplies nothing. A control prefix always decides. */
  const cusass_word *origin;
  /* Looks up a label, written bare or as `(name). Returns false for an unknown one. */
  bool (*find_label)(void *user, const char *name, size_t length, uint64_t *address);
  void *user;
  /* Reads numbers as listings of format 1 have them: 010 is ten, and 0F gives any field's bits. */
  bool is_format_1;
} cusass_context;

typedef struct cusass_diagnostic {
  size_t offset;           /* of the fault, from the start of the text */
  const cusass_form *form; /* the form that came nearest, or NULL */
  int operand;             /* the one at fault, counting those written from 0; or -1 */
  cusass_range range;      /* what it takes, if it is out of range or misaligned */
} cusass_diagnostic;

/* Reads one instruction, in any case and spacing, without comments; the `;` is optional.
 * `.inst 0x...` gives its word as it is. `diagnostic` may be NULL, and is set only on failure. */
cusass_status cusass_assemble(const cusass_set *set, const char *text, size_t length,
                              const cusass_context *context, cusass_word *out,
                              cusass_diagnostic *diagnostic);

typedef struct cusass_assembly {
  cusass_word word;
  const cusass_form *form; /* NULL for `.inst` */
  size_t length;           /* of the text that was read, with its `;` but without a newline */
  int label_operand;       /* the form's operand that a label gave, or -1 */
  bool has_control;        /* false if the control fields are context->control */
} cusass_assembly;

/* cusass_assemble for the text up to the first `;` or newline, or else all `limit` bytes. It is
 * fastest when the limit is well past the line's end. */
cusass_status cusass_assemble_line(const cusass_set *set, cusass_cache *cache, const char *text,
                                   size_t limit, const cusass_context *context,
                                   cusass_assembly *out, cusass_diagnostic *diagnostic);

/* cusass_assemble, then cusass_decode. */
cusass_status cusass_parse(const cusass_set *set, const char *text, size_t length,
                           const cusass_context *context, cusass_instruction *out,
                           cusass_diagnostic *diagnostic);

/* Reads a control prefix alone: `[B------:R-:W0:-:S02]`. */
cusass_status cusass_parse_control(const char *text, size_t length, cusass_control *out);

#endif /* CUSASS_NO_TEXT */

#ifdef __cplusplus
}
#endif
#endif
