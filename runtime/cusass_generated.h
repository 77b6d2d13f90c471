/* The vocabulary of generated code. Each macro comes down to constant masks and shifts. They are
 * not inline functions because thousands of forms would take twice as long to compile. */
#ifndef CUSASS_GENERATED_H
#define CUSASS_GENERATED_H

#include "cusass_codec.h"

/* ---- Descriptors ---------------------------------------------------------------------------- */

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define STRING(text) ((const char[]){text}) /* unlike a literal, the linker can drop it */
#define NAMES (const char *const[])
#define MNEMONICS (const cusass_mnemonic *const[])
#define FORMS (const cusass_form *const[])
#define SELECTORS (const cusass_selector *const[])

#define ENCODER(set, form)                                                                         \
  cusass_status cusass_##set##_encode_##form(const cusass_instruction *in, cusass_word *out)
#define DECODER(set, form)                                                                         \
  cusass_status cusass_##set##_decode_##form(cusass_word word, cusass_instruction *out)

#define FORM(set, form, opname, ...)                                                               \
  ENCODER(set, form);                                                                              \
  DECODER(set, form);                                                                              \
  static const cusass_form set##_##form = {.decode = cusass_##set##_decode_##form,                 \
                                           .encode = cusass_##set##_encode_##form,                 \
                                           .name = STRING(#form),                                  \
                                           .mnemonic = #opname,                                    \
                                           .mnemonic_length = sizeof #opname - 1,                  \
                                           __VA_ARGS__}

/* A mnemonic's forms, in the order that the assembler tries them. */
#define MNEMONIC(set, opname, ...)                                                                 \
  static const cusass_form *const forms_##set##_##opname[] = {__VA_ARGS__};                        \
  CUSASS_INTERNAL const cusass_mnemonic cusass_##set##_forms_##opname = {                          \
      forms_##set##_##opname, LENGTH(forms_##set##_##opname), filters_##set##_##opname}

#define SELECTOR(set, opname, opcode, ...)                                                         \
  CUSASS_INTERNAL const cusass_selector cusass_##set##_select_##opname##_##opcode = {              \
      .mnemonic = &cusass_##set##_forms_##opname, __VA_ARGS__}

/* Stands first among an opcode's selectors where its mnemonics overlap, so that every form is
 * tried. */
#define CONTESTED (&(const cusass_selector){.choices = FORMS{NULL}})

#define ENTRY(text, table, next, lo, hi)                                                           \
  {                                                                                                \
    text, CUSASS_ONES(sizeof text > 8 ? 64 : 8 * (sizeof text - 1)), {lo, hi},                     \
        (uint32_t)1 << (table), next, sizeof text - 1                                              \
  }

#define SPELT(string) .text = string, .length = sizeof string - 1
#define FLAG_BIT(flag) .flag_bits[FLAG_INDEX_##flag]
enum { FLAG_INDEX_NEG, FLAG_INDEX_ABS, FLAG_INDEX_NOT, FLAG_INDEX_INVERT, FLAG_INDEX_REUSE };

#define ROWS(list) .rows = (list), .row_count = LENGTH(list)
#define SLOTS(list) .slots = (list), .slot_count = LENGTH(list)
#define TABLES(list) .tables = (list), .table_count = LENGTH(list)
#define EXCEPTIONS(list) .exceptions = (list), .exception_count = LENGTH(list)
#define ILLEGAL(list) .illegal = (list), .illegal_count = LENGTH(list)
#define ALIASES(list) .aliases = (list), .alias_count = LENGTH(list)
#define AMBIGUOUS(list) .ambiguous = (list), .ambiguous_count = LENGTH(list)
#define USES(list) .uses = (list), .use_count = LENGTH(list)

/* ---- Encoders ------------------------------------------------------------------------------- */

/* Each step takes its part out of `left`, the operand's head. Whatever stays there, such as another
 * kind, a flag that the form lacks or a register's excess bits, sets a bit of `unusual`. */
#define ENCODE                                                                                     \
  uint64_t half[2] = {0, 0}, unusual = 0, head = 0, left = 0, value = 0, raw = 0;                  \
  (void)head, (void)value, (void)raw

#define MEANINGFUL(kind)                                                                           \
  (CUSASS_HEAD(KIND, 0xff) | CUSASS_HEAD(FLAGS, 0xff) |                                            \
   CUSASS_HEAD(REG, CUSASS_IS_REGISTER(kind) || CUSASS_IS_ADDRESS(kind) ? 0xffff : 0) |            \
   CUSASS_HEAD(UREG, CUSASS_IS_ADDRESS(kind) ? 0xffff : 0) |                                       \
   CUSASS_HEAD(OUTER, CUSASS_HAS_OUTER(kind) ? 0xffff : 0))
#define LOAD(i)                                                                                    \
  (unusual |= left, CUSASS_COPY(&head, &in->operands[i], 8),                                       \
   value = (uint64_t)in->operands[i].value)
#define EXPECT(kind) (left = (head ^ CUSASS_HEAD(KIND, kind)) & MEANINGFUL(kind))

/* Starts an operand. */
#define OPERAND(i, kind)                                                                           \
  (LOAD(i), EXPECT(CUSASS_##kind), unusual |= (uintptr_t)in->operands[i].text)
#define OPERAND_WITH_TEXT(i, kind) (LOAD(i), EXPECT(CUSASS_##kind))
/* Follows the start of an optional one. */
#define DEFAULT(kind, parts, number)                                                               \
  (raw = head & (CUSASS_HEAD(KIND, 0xff) | CUSASS_HEAD(FLAGS, 0xff)),                              \
   head = raw ? head : CUSASS_HEAD(KIND, CUSASS_##kind) | (parts),                                 \
   value = raw ? value : (uint64_t)(number), EXPECT(CUSASS_##kind))

/* Moves the low bits of `raw` into the word. */
#define MOVE(start, width)                                                                         \
  (half[(start) / 64] |= (raw & CUSASS_ONES(width)) << (start) % 64, raw >>= (width) % 64)
#define PUT(part, start, width)                                                                    \
  (left &= ~CUSASS_HEAD(part, CUSASS_ONES(width)),                                                 \
   half[(start) / 64] |= (head >> CUSASS_HEAD_##part & CUSASS_ONES(width)) << (start) % 64)
#define PUT_FLAG(flag, bit)                                                                        \
  (left &= ~CUSASS_HEAD(FLAGS, CUSASS_##flag),                                                     \
   half[(bit) / 64] |= ((head >> CUSASS_HEAD_FLAGS) / CUSASS_##flag & 1) << (bit) % 64)
#define FLAGS_BY_TABLE (left &= ~CUSASS_HEAD(FLAGS, 0xff))
#define MUST_BE(part, number) (left ^= CUSASS_HEAD(part, number))
#define VALUE_MUST_BE(number) (unusual |= value ^ (uint64_t)(number))
#define SHARED_BITS_MUST_AGREE (unusual = 1)

/* These load `raw`, to be moved piece by piece. */
#define TAKE(part) (left &= ~CUSASS_HEAD(part, 0xffff), head >> CUSASS_HEAD_##part & 0xffff)
#define TAKE_VALUE value
#define INVERT_RAW (raw = ~raw)
#define FROM_UNSIGNED(number, width, shift)                                                        \
  (raw = (number), unusual |= raw & ~(CUSASS_ONES(width) << (shift)), raw >>= (shift))
#define FROM_SIGNED(number, width, shift)                                                          \
  (raw = (number),                                                                                 \
   unusual |= (raw + ((uint64_t)1 << ((width)-1) << (shift))) & ~(CUSASS_ONES(width) << (shift)),  \
   raw >>= (shift))
#define FROM_INT32(number) (raw = (number), unusual |= raw + 0x80000000U >= 0x180000000U)
#define FROM_UR(number) (raw = (number), unusual |= raw ^ AS_UR(raw & CUSASS_NARROW_URZ))
#define FROM_FLOAT(width, exponent_bits)                                                           \
  (raw = cusass_float_field(value, width, exponent_bits, &unusual))

/* `plain` is the value for no text, or -1 if the operand needs some. */
#define FROM_ROW(text, search, plain)                                                              \
  (raw = (text) && *(text) ? (search) : (uint64_t)(plain), unusual |= raw >> 63)
#define FROM_TEXT(i, rows, plain)                                                                  \
  FROM_ROW(in->operands[i].text, cusass_find_text(rows, LENGTH(rows), in->operands[i].text), plain)
#define FROM_HASHED_TEXT(i, rows, index, plain)                                                    \
  FROM_ROW(in->operands[i].text,                                                                   \
           cusass_find_hashed_text(rows, index, LENGTH(index), in->operands[i].text), plain)

static inline uint64_t cusass_float_field(uint64_t bits, unsigned width, unsigned exponent_bits,
                                          uint64_t *unusual) {
  uint64_t raw = 0;
  *unusual |= !cusass_narrow_float(bits, width, exponent_bits, &raw);
  return raw;
}

/* An integer that some modifiers widen may need its field's own signedness. */
#define MAY_WIDEN(i, least) (unusual |= ((uint64_t)in->operands[i].value - (uint64_t)(least)) >> 32)
#define NO_OPERAND(i) (unusual |= in->operands[i].kind)
#define BLANK(form, half)                                                                          \
  ((form).fixed.value.half | (form).unprinted.value.half | (form).modifier_index->plain.half)
#define BARRED(form, bit, barrier)                                                                 \
  ((form).fixed.mask.hi >> ((bit)-64) & 1 ? in->control.barrier : 0U)
#define ENCODED(form)                                                                              \
  cusass_finish_encoding(in, out, &(form), half[0] | BLANK(form, lo), half[1] | BLANK(form, hi),   \
                         unusual | left | BARRED(form, CUSASS_WRITE_BARRIER_BIT, write_barrier) |  \
                             BARRED(form, CUSASS_READ_BARRIER_BIT, read_barrier))

/* ---- Decoders ------------------------------------------------------------------------------- */

#define BITS(start, width) (((start) < 64 ? word.lo : word.hi) >> (start) % 64 & CUSASS_ONES(width))
#define AS_SIGNED(raw, width) (((raw) ^ (uint64_t)1 << ((width)-1)) - ((uint64_t)1 << ((width)-1)))
#define INVERTED(raw, width) ((raw) ^ CUSASS_ONES(width))
#define AS_UR(raw) ((raw) + (((raw) + 1) >> 6) * (CUSASS_URZ - CUSASS_NARROW_URZ))
#define AS_FLOAT(raw, width, exponent_bits) cusass_widen_float(raw, width, exponent_bits)

/* Rows are looked up before anything is written, so that a refusal leaves `out` untouched. */
#define DECODE(form)                                                                               \
  const cusass_form *const self = &(form);                                                         \
  char *text = out->modifiers;                                                                     \
  uint64_t head = 0;                                                                               \
  (void)head
#define ROW(table, rows, number)                                                                   \
  const size_t index##table = (size_t)(number);                                                    \
  if (index##table >= LENGTH(rows))                                                                \
    return cusass_refuse_word(word.lo, word.hi, self);                                             \
  const cusass_row *const row##table = &(rows)[index##table]
#define CHECK_WORD                                                                                 \
  if (CUSASS_SELDOM(!cusass_matches(&self->fixed, word) || !cusass_has_schedule(self, word.hi) ||  \
                    cusass_find_illegal(self, word)))                                              \
    return cusass_refuse_word(word.lo, word.hi, self);                                             \
  *text = '\0'

/* `size` covers the table's longest text and its NUL. */
#define GET_MODIFIER(table, size)                                                                  \
  (CUSASS_COPY(text, row##table->text, size), text += row##table->length)

#define REG(number) CUSASS_HEAD(REG, number)
#define UREG(number) CUSASS_HEAD(UREG, number)
#define OUTER(number) CUSASS_HEAD(OUTER, number)
#define FLAGS(flags) CUSASS_HEAD(FLAGS, flags)
#define FLAG(flag, bit) FLAGS(BITS(bit, 1) * CUSASS_##flag)

#define GET_HEAD(i, kind, parts)                                                                   \
  (head = CUSASS_HEAD(KIND, CUSASS_##kind) | (parts), CUSASS_COPY(&out->operands[i], &head, 8))
#define GET_ALL(i, kind, parts, number, string)                                                    \
  (GET_HEAD(i, kind, parts), out->operands[i].value = (int64_t)(number),                           \
   out->operands[i].text = (string))
#define GET(i, kind, parts) (GET_HEAD(i, kind, parts), CUSASS_CLEAR_BODY(out->operands[i]))
#define DECODED cusass_finish_decoding(word.lo, word.hi, out, self)

/* ---- Dispatch ------------------------------------------------------------------------------- */

/* The decoder of an opcode that has several forms. It tests for the commonest ones first, since the
 * processor recovers sooner from a mispredicted branch than from a jump through the selector. */
#define PICKER(set, opname, opcode)                                                                \
  CUSASS_INTERNAL cusass_status cusass_##set##_pick_##opname##_##opcode(cusass_word word,          \
                                                                        cusass_instruction *out)
#define TRY(set, form)                                                                             \
  if (cusass_matches(&set##_##form.fixed, word))                                                   \
  return cusass_##set##_decode_##form(word, out)
#define SELECTED(set, opname, opcode)                                                              \
  cusass_select_and_decode(word.lo, word.hi, out, &cusass_##set##_select_##opname##_##opcode)

/* Lets a list of decoders give its first, so that a second mnemonic under an opcode only adds lines
 * to the generated file. */
#define FIRST_OF(first, ...) first

#endif
