/* The parts of encoding and decoding that all forms share. Not for programs to use. */
#ifndef CUSASS_CODEC_H
#define CUSASS_CODEC_H

#include "cusass_form.h"

/* Compilers expand their own memcpy of a constant size in place, even in a freestanding build. */
#ifdef __GNUC__
#define CUSASS_COPY __builtin_memcpy
#define CUSASS_FILL __builtin_memset
#define CUSASS_APART __attribute__((noinline)) /* so that its callers save no registers */
#define CUSASS_INLINE inline __attribute__((always_inline))
#define CUSASS_SELDOM(condition) __builtin_expect(!!(condition), 0)
#else
#include <string.h>
#define CUSASS_COPY memcpy
#define CUSASS_FILL memset
#define CUSASS_APART
#define CUSASS_INLINE inline
#define CUSASS_SELDOM(condition) (condition)
#endif

#define CUSASS_ONES(width) (UINT64_MAX >> (64 - (width)))

/* Writes the form, the guard, the control fields and the origin. Returns CUSASS_OK. */
CUSASS_INTERNAL cusass_status cusass_finish_decoding(uint64_t lo, uint64_t hi,
                                                     cusass_instruction *out,
                                                     const cusass_form *form);
/* Decodes a word of an opcode that only this selector's mnemonic has. */
CUSASS_INTERNAL cusass_status cusass_select_and_decode(uint64_t lo, uint64_t hi,
                                                       cusass_instruction *out,
                                                       const cusass_selector *selector);
/* Why the form's decoder refuses the word. */
CUSASS_INTERNAL cusass_status cusass_refuse_word(uint64_t lo, uint64_t hi, const cusass_form *form);

/* Completes the word `lo` and `hi`, which has its operands, its fixed bits and the usual values of
 * the rest. A form's encoder only sets bits of `unusual` where something may be wrong, which costs
 * no branch; slower code then looks for the fault. */
CUSASS_INTERNAL cusass_status cusass_finish_encoding(const cusass_instruction *in, cusass_word *out,
                                                     const cusass_form *form, uint64_t lo,
                                                     uint64_t hi, uint64_t unusual);
/* The value of the first row with exactly this text, which is not "", or UINT64_MAX. */
CUSASS_INTERNAL uint64_t cusass_find_text(const cusass_row *rows, size_t count, const char *text);
/* The same for a long table. `index` has its rows' numbers from 1, by cusass_hash_text and then at
 * the next free place. `size` is a power of two. */
CUSASS_INTERNAL uint64_t cusass_find_hashed_text(const cusass_row *rows, const uint16_t *index,
                                                 size_t size, const char *text);

static inline size_t cusass_hash_text(const char *text) {
  uint32_t hash = 0;
  for (; *text; text++)
    hash = hash * 33 + (unsigned char)*text;
  return (uint32_t)(hash * 0x9e3779b9U) >> 16;
}

CUSASS_INTERNAL cusass_status cusass_check_operands(const cusass_form *form,
                                                    const cusass_instruction *in);
/* Completes a word that lacks only its tables' bits and its unprinted ones, trying every row. */
CUSASS_INTERNAL cusass_status cusass_search_tables(const cusass_form *form,
                                                   const cusass_instruction *in,
                                                   const char *modifiers, cusass_word word,
                                                   cusass_word *out);

/* ---- Fields --------------------------------------------------------------------------------- */

enum { CUSASS_NARROW_URZ = 63 };

/* Gives a number, or the bits of a double, as the low bits of `raw` that its field stores. */
CUSASS_INTERNAL cusass_error cusass_fit_part(const cusass_slot *slot, unsigned part,
                                             uint64_t number, uint64_t *raw);

/* What a part holds: a kind of register, or CUSASS_INT, CUSASS_FLOAT or CUSASS_TARGET. */
static inline cusass_kind cusass_part_kind(unsigned kind, unsigned part) {
  if (!cusass_is_address(kind))
    return (cusass_kind)kind;
  if (part == CUSASS_PART_VALUE || (part == CUSASS_PART_OUTER && kind == CUSASS_CONSTANT))
    return CUSASS_INT;
  return part == CUSASS_PART_REG ? CUSASS_R : CUSASS_UR;
}

/* Whether the field is a uniform register in which 63 stands for CUSASS_URZ. */
static inline bool cusass_is_narrow_ur(const cusass_slot *slot, unsigned part) {
  bool uniform = cusass_part_kind(slot->kind, part) == CUSASS_UR;
  const cusass_field *field = &slot->parts[part];
  return uniform && field->width == 6 && !field->shift && !field->bias;
}

/* The register or the integer that the word holds in a part of an operand. */
static inline int64_t cusass_read_part(const cusass_slot *slot, unsigned part, cusass_word word) {
  const cusass_field *field = &slot->parts[part];
  uint64_t raw = cusass_gather(field->pieces, CUSASS_FIELD_PIECES, word);
  if (field->traits & CUSASS_FIELD_INVERTED && field->width)
    raw ^= CUSASS_ONES(field->width);
  if (field->traits & CUSASS_FIELD_SIGNED && field->width && raw >> (field->width - 1))
    raw |= ~CUSASS_ONES(field->width);
  if (raw == CUSASS_NARROW_URZ && cusass_is_narrow_ur(slot, part))
    return CUSASS_URZ;
  return (int64_t)((raw << field->shift) + (uint64_t)(int64_t)field->bias);
}

/* Whether the field takes its value signed or unsigned. */
static inline bool cusass_is_int32(const cusass_slot *slot, unsigned part) {
  const cusass_field *field = &slot->parts[part];
  return slot->kind == CUSASS_INT && field->width == 32 && !field->shift && !field->bias;
}

/* The offsets of a constant bank run to 0xffff, though nvdisasm prints them as signed. Whether a
 * register's sum wraps around is unknown, so only an offset that stands alone may be unsigned. */
static inline bool cusass_is_bank_offset(const cusass_slot *slot) {
  const cusass_field *field = &slot->parts[CUSASS_PART_VALUE];
  return slot->kind == CUSASS_CONSTANT && field->traits & CUSASS_FIELD_SIGNED &&
         field->width + field->shift == 16 && !field->bias;
}

/* The operand's `value` as its field holds it. */
static inline int64_t cusass_stored_value(const cusass_slot *slot, const cusass_operand *operand) {
  bool wraps = cusass_is_bank_offset(slot) && operand->reg == CUSASS_RZ &&
               operand->ureg == CUSASS_URZ && (uint64_t)operand->value >> 15 == 1;
  return operand->value - (wraps ? 0x10000 : 0);
}

/* What a part takes. Unless `is_strict`, that includes the other spelling of a 32-bit integer or of
 * a bank's offset. */
CUSASS_INTERNAL cusass_range cusass_part_range(const cusass_slot *slot, unsigned part,
                                               bool is_strict);

static inline const cusass_fact_case *cusass_case_of(const cusass_form *form, cusass_word word) {
  const cusass_fact_sheet *sheet = form->sheet;
  if (!sheet->choices)
    return sheet->cases;
  return &sheet->cases[sheet->choices[cusass_gather(sheet->pieces, CUSASS_TABLE_PIECES, word)]];
}

/* Whether the instruction would widen the word's integer to another number than `value`. */
static inline bool cusass_widens_wrongly(const cusass_form *form, cusass_word word,
                                         unsigned operand, int64_t value) {
  const cusass_slot *slot = form->slots[operand];
  return cusass_is_int32(slot, CUSASS_PART_VALUE) &&
         cusass_read_part(slot, CUSASS_PART_VALUE, word) != value && form->sheet &&
         cusass_case_of(form, word)->widens;
}

/* Whether an address of this kind has the part, if only as RZ, URZ or 0. */
static inline bool cusass_kind_has_part(unsigned kind, unsigned part) {
  return part == CUSASS_PART_OUTER ? CUSASS_HAS_OUTER(kind) : cusass_is_address(kind);
}

/* What an address holds in a part that its form lacks. */
static inline uint64_t cusass_absent_part(unsigned kind, unsigned part) {
  bool is_number =
      part == CUSASS_PART_VALUE ||
      (part == CUSASS_PART_OUTER && kind != CUSASS_BINDLESS && kind != CUSASS_DESC_MEMORY);
  return is_number ? 0 : CUSASS_RZ;
}

static inline cusass_operand cusass_default_operand(const cusass_slot *slot) {
  unsigned none = cusass_is_address(slot->kind) ? CUSASS_RZ : 0;
  cusass_operand operand =
      slot->kind == CUSASS_FLOAT ? cusass_float(slot->default_value)
      : cusass_is_register(slot->kind)
          ? cusass_make((cusass_kind)slot->kind, 0, (unsigned)slot->default_value, 0, 0)
          : cusass_make((cusass_kind)slot->kind, 0, none, none, slot->default_value);
  return cusass_flagged(operand, slot->default_flags);
}

/* ---- Tables --------------------------------------------------------------------------------- */

static inline char cusass_fold_case(char c) {
  return (char)(c >= 'a' && c <= 'z' ? c - ('a' - 'A') : c);
}

/* Whether `text` starts with `length` bytes of `start`, in any case, and a modifier ends there. */
static inline bool cusass_starts_with(const char *text, const char *start, size_t length) {
  for (size_t i = 0; i < length; i++) {
    if (text[i] != start[i] && cusass_fold_case(text[i]) != cusass_fold_case(start[i]))
      return false;
  }
  return !text[length] || text[length] == '.';
}

/* Whether a row of an operand's table gives what the operand has. */
static inline bool cusass_row_suits(const cusass_form *form, const cusass_table *table,
                                    const cusass_row *row, const cusass_operand *operand) {
  if (table->role == CUSASS_TABLE_TEXT) {
    const char *text = operand->text ? operand->text : "";
    return cusass_starts_with(text, row->text, row->length) && !text[row->length];
  }
  const cusass_slot *slot = form->slots[table->operand];
  unsigned flags = operand->kind ? operand->flags : slot->default_flags;
  for (unsigned i = 0; i < CUSASS_FLAGS; i++)
    flags &= slot->flag_bits[i] ? ~(1U << i) : ~0U;
  return flags == row->flags;
}

static inline unsigned cusass_table_place(const cusass_table *table) {
  return table->role == CUSASS_TABLE_MODIFIER ? CUSASS_AT_MODIFIERS
                                              : CUSASS_AT_OPERAND + (unsigned)table->operand;
}

/* ---- Whole words ---------------------------------------------------------------------------- */

/* The members of a cusass_control are bytes, and so one number for cusass_load_half. */
_Static_assert(sizeof(cusass_control) == 5, "control fields are bytes");
_Static_assert(offsetof(cusass_instruction, origin) - offsetof(cusass_instruction, control) >= 8,
               "and in an instruction, padding fills them up to eight");

static inline uint64_t cusass_control_bytes(const cusass_control *control) {
  return control->stall | (uint64_t)control->no_yield << 8 |
         (uint64_t)control->write_barrier << 16 | (uint64_t)control->read_barrier << 24 |
         (uint64_t)control->wait_mask << 32;
}

/* Not zero if a control field holds what it may not. A barrier's low bits need its top bit. */
static inline uint64_t cusass_control_excess(uint64_t bytes) {
  return (bytes & 0xc07878fef0) | (((bytes & 0x07070000) + 0x7f7f0000) & ~bytes & 0x80800000);
}

#define CUSASS_CONTROL_MASK                                                                        \
  (CUSASS_ONES(CUSASS_REUSE_BIT - CUSASS_STALL_BIT) << (CUSASS_STALL_BIT - 64))

/* In the word a barrier counts from 0 and "none" is 7; in the low three bits of the struct's
 * member, all are one more. One multiplication moves several fields, and the mask after it drops
 * their stray copies. */
static inline uint64_t cusass_control_bits(uint64_t bytes) {
  bytes += 0x7070000;
  uint64_t stall_and_wait = (bytes & 0x3f0000000f) * ((1 << 21) + 1) >> 21 & 0x1f80f;
  uint64_t others = (bytes & 0x7070100) * ((1 << 12) + (1 << 5) + 1) >> 16 & 0x7f0;
  return (stall_and_wait | others) << (CUSASS_STALL_BIT - 64);
}

/* Names the first control field that does not fit its bits. */
CUSASS_INTERNAL cusass_status cusass_check_control(const cusass_control *control);

static inline bool cusass_has_schedule(const cusass_form *form, uint64_t hi) {
  uint32_t settings = form->schedules[hi >> (CUSASS_REUSE_BIT - 64) & 15];
  return settings >> (hi >> (CUSASS_STALL_BIT - 64) & 31) & 1;
}

static inline cusass_status cusass_check_schedule(const cusass_form *form, cusass_word word) {
  if (cusass_has_schedule(form, word.hi))
    return CUSASS_OK;
  bool is_reuse = cusass_has_schedule(form, word.hi & CUSASS_CONTROL_MASK);
  return CUSASS_STATUS(CUSASS_ILLEGAL, is_reuse ? CUSASS_AT_REUSE : CUSASS_AT_STALL);
}

/* The illegal pattern that the word matches, or NULL. */
static inline const cusass_pattern *cusass_find_illegal(const cusass_form *form, cusass_word word) {
  if (!form->illegal_count || !cusass_matches(&form->suspect, word))
    return NULL;
  for (unsigned i = 0; i < form->illegal_count; i++) {
    if (cusass_matches(&form->illegal[i], word))
      return &form->illegal[i];
  }
  return NULL;
}

/* The first cusass_place that holds any of the bits. */
CUSASS_INTERNAL unsigned cusass_place_of(const cusass_form *form, cusass_word bits);

static inline bool cusass_has_origin(const cusass_form *form, const cusass_instruction *in) {
  return (in->origin.lo | in->origin.hi) && cusass_matches(&form->fixed, in->origin);
}

/* Fills in the unprinted bits: the compilers' values, but where the origin departs from them. */
static inline cusass_word cusass_add_unprinted(const cusass_form *form,
                                               const cusass_instruction *in, cusass_word word) {
  cusass_word bits = cusass_usual_bits(form, word);
  if (cusass_has_origin(form, in)) {
    cusass_word usual = cusass_usual_bits(form, in->origin);
    bits.lo ^= (bits.lo ^ in->origin.lo) & (usual.lo ^ in->origin.lo) & form->unprinted.mask.lo;
    bits.hi ^= (bits.hi ^ in->origin.hi) & (usual.hi ^ in->origin.hi) & form->unprinted.mask.hi;
  }
  word.lo = (word.lo & ~form->unprinted.mask.lo) | bits.lo;
  word.hi = (word.hi & ~form->unprinted.mask.hi) | bits.hi;
  return word;
}

/* ---- An operand's first eight bytes as one number, its head --------------------------------- */

#if defined __BYTE_ORDER__ && defined __ORDER_LITTLE_ENDIAN__
#define CUSASS_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
#else
#define CUSASS_LITTLE_ENDIAN (*(const unsigned char *)&(const uint16_t){1})
#endif

#define CUSASS_AT(offset, size) (8 * (CUSASS_LITTLE_ENDIAN ? (offset) : 8 - (offset) - (size)))
#define CUSASS_HEAD_KIND CUSASS_AT(0, 1)
#define CUSASS_HEAD_FLAGS CUSASS_AT(1, 1)
#define CUSASS_HEAD_REG CUSASS_AT(2, 2)
#define CUSASS_HEAD_UREG CUSASS_AT(4, 2)
#define CUSASS_HEAD_OUTER CUSASS_AT(6, 2)
#define CUSASS_HEAD(member, value) ((uint64_t)(value) << CUSASS_HEAD_##member)

/* Zeroes the rest of an operand. */
#define CUSASS_CLEAR_BODY(operand)                                                                 \
  CUSASS_FILL((char *)&(operand) + 8, 0, sizeof(cusass_operand) - 8)

_Static_assert(offsetof(cusass_operand, flags) == 1 && offsetof(cusass_operand, reg) == 2 &&
                   offsetof(cusass_operand, ureg) == 4 && offsetof(cusass_operand, outer) == 6,
               "an operand's head has no padding");

#endif
