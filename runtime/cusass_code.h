/* The buffer that typed encoders append to, and labels for its branches.
 *
 * The first fault sticks to the buffer and names its instruction, so a program emits all its code
 * and checks once, with cusass_code_end. The caller owns the memory. One thread uses a buffer at a
 * time. */
#ifndef CUSASS_CODE_H
#define CUSASS_CODE_H

#include "cusass.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define CUSASS_MUST_CHECK __attribute__((warn_unused_result))
#define CUSASS_COLD __attribute__((cold))
#else
#define CUSASS_MUST_CHECK
#define CUSASS_COLD
#endif

typedef struct cusass_code {
  const cusass_set *set;           /* only labels need it */
  cusass_word *words, *next, *end; /* the code so far lies between the first two */
  /* If set, this is called when the buffer is full. It makes room with cusass_code_move, or
   * returns false. */
  bool (*grow)(struct cusass_code *code);
  void *user;
  /* The first fault, the number of words before it, and the call: "FFMA at jit.c:12". */
  cusass_status status;
  size_t fault_index;
  const char *fault_call;
  /* How many labels are used and not yet placed, and the sum of the indexes of their first uses. */
  uint32_t open_labels, open_uses;
} cusass_code;

/* A place in one buffer's code. Zeroed, it is unused and not yet placed. Until it is placed, the
 * targets of its branches form a chain, so it must not be copied. */
typedef struct cusass_code_label {
  uint32_t place, last_use; /* the index of a word plus one, or 0 for none */
} cusass_code_label;

/* `set` may be NULL in a program without labels, which then links none of the set's tables. */
static inline cusass_code cusass_code_begin(const cusass_set *set, cusass_word *words,
                                            size_t capacity) {
  cusass_word *end = capacity ? words + capacity : words;
  cusass_code code = {set, words, words, end, NULL, NULL, 0, 0, NULL, 0, 0};
  return code;
}

/* The number of words so far, which is the index of the next. */
static inline size_t cusass_code_count(const cusass_code *code) {
  return (size_t)((uintptr_t)code->next - (uintptr_t)code->words) / sizeof(cusass_word);
}

/* For `grow`: continues in `words`, which already holds the `count` words so far. */
static inline void cusass_code_move(cusass_code *code, cusass_word *words, size_t count,
                                    size_t capacity) {
  code->words = words;
  code->next = words + count;
  code->end = words + capacity;
}

/* Records a fault at the next word, unless there is an earlier one. */
static inline void cusass_code_refuse(cusass_code *code, cusass_status status, const char *call) {
  if (code->status)
    return;
  code->status = status;
  code->fault_index = cusass_code_count(code);
  code->fault_call = call;
}

/* Appends a word to a full buffer by way of `grow`, or records CUSASS_FULL. Returns `next`. */
CUSASS_COLD cusass_word *cusass_code_append_slowly(cusass_code *code, uint64_t lo, uint64_t hi,
                                                   const char *call);

/* Appends a word from elsewhere, such as the struct encoders or the assembler. */
static inline void cusass_code_append(cusass_code *code, cusass_word word) {
  if (code->next != code->end)
    *code->next++ = word;
  else
    cusass_code_append_slowly(code, word.lo, word.hi, "cusass_code_append");
}

/* Puts the label before the next word, and sets the targets of the branches that wait for it.
 * Placing it twice is a fault. */
void cusass_code_place(cusass_code *code, cusass_code_label *label);

/* Gives the first fault, if any. After one, the words are of no use. A label that is used and never
 * placed is a fault; if it is the only one, `fault_index` is its first branch. */
CUSASS_MUST_CHECK static inline cusass_status cusass_code_end(cusass_code *code) {
  if (code->open_labels && !code->status) {
    cusass_code_refuse(code, CUSASS_UNKNOWN_LABEL, "cusass_code_end");
    code->fault_index = code->open_labels == 1 ? code->open_uses : code->fault_index;
  }
  return code->status;
}

/* A call without control fields leaves these in the word's high half: no barriers, and a stall of
 * 15 without yielding. No form allows that, so decoders refuse the word until cusass_set_control
 * has given it real ones. */
#define CUSASS_OPEN_CONTROL (UINT64_C(0x7ff) << 41)

static inline bool cusass_lacks_control(cusass_word word) {
  return (word.hi >> 41 & 31) == (CUSASS_OPEN_CONTROL >> 41 & 31);
}

#ifdef __cplusplus
}
#endif
#endif
