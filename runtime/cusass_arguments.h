/* The types behind cusass_typed.h. Programs use only the names of the types. */
#ifndef CUSASS_ARGUMENTS_H
#define CUSASS_ARGUMENTS_H

#include "cusass_code.h"

/* Typed encoders are fast because all of their parts are inlined. Without optimisation that would
 * only make the program large. */
#if defined __GNUC__ && defined __OPTIMIZE__
#define CUSASS_FOLDED static inline __attribute__((always_inline, unused))
#elif defined __GNUC__
#define CUSASS_FOLDED static inline __attribute__((unused))
#else
#define CUSASS_FOLDED static inline
#endif

/* Each argument has a type of its own, whose tag a call reads while it is compiled. The types are
 * X(name, TAG); the operands' tags fit five bits. */
/* clang-format off */
#define CUSASS_SMALL_OPERANDS(X)                                                                   \
  X(reg, R) X(ureg, UR) X(pred, P) X(upred, UP) X(breg, B) X(named, NAME)
#define CUSASS_WIDE_OPERANDS(X)                                                                    \
  X(imm, I) X(fimm, F) X(branch, TARGET)                                                           \
  X(mem, MEM) X(mem_ur, MEM_UR) X(mem_r_ur, MEM_R_UR) X(mem_at, MEM_AT) X(global, GLOBAL)          \
  X(const, CONST) X(const_r, CONST_R) X(const_ur, CONST_UR)                                        \
  X(cx, CX) X(cx_r, CX_R) X(cx_ur, CX_UR)                                                          \
  X(attr, ATTR) X(attr_r, ATTR_R) X(attr_ur, ATTR_UR)                                              \
  X(tmem, TMEM) X(desc, DESC) X(gdesc, GDESC) X(idesc, IDESC)
#define CUSASS_OPTIONS(X)                                                                          \
  X(guard, IF_P) X(uniform_guard, IF_UP)                                                           \
  X(stall_option, STALL) X(no_yield_option, NO_YIELD) X(write_option, WRITE) X(read_option, READ)  \
  X(control_option, CONTROL) X(wait_option, WAIT)                                                  \
  X(some_modifier, SOME_MODIFIER)

#define CUSASS_LIST_TAG(name, tag) CUSASS_TAG_##tag,
enum {
  CUSASS_TAG_NONE,
  CUSASS_SMALL_OPERANDS(CUSASS_LIST_TAG)
  CUSASS_WIDE_OPERANDS(CUSASS_LIST_TAG)
  CUSASS_LAST_OPERAND_TAG = 31,
  CUSASS_OPTIONS(CUSASS_LIST_TAG)
  /* The id of a modifier, suffix or name is a hash of its spelling. It is a modifier's tag. */
  CUSASS_FIRST_ID = 64,
  CUSASS_NO_SUCH_ID = 1,
  CUSASS_ID_BITS = 27
};
/* clang-format on */

/* `marks` has an operand's flags in its low bits, and above them the id of its suffix or name. */
typedef struct cusass_small_value {
  uint32_t number, marks;
} cusass_small_value;

typedef struct cusass_wide_value {
  uint32_t outer, reg, ureg, marks;
  uint64_t value;
  cusass_code_label *label;
} cusass_wide_value;

#define CUSASS_FLAG_MARKS 31U
#define CUSASS_ID_MARKS(id) (cusass_checked_id(CUSASS_INDEX(id)) * (CUSASS_FLAG_MARKS + 1))

/* A number too large for its member stays too
 * large for every field. */
#define CUSASS_BITS_OF(n) ((uint64_t)CUSASS_INTEGER(n))
#define CUSASS_INDEX(n)                                                                            \
  (sizeof CUSASS_INTEGER(n) > 4 ? cusass_saturate((uint64_t)(n)) : (uint32_t)(n))
#define CUSASS_WIDE(outer, reg, ureg, marks, value)                                                \
  cusass_wide_value_of(outer, reg, ureg, marks, value, NULL)

CUSASS_FOLDED uint32_t cusass_saturate(uint64_t number) {
  return number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
}

CUSASS_FOLDED uint32_t cusass_checked_id(uint32_t id) {
  return id >> CUSASS_ID_BITS ? (uint32_t)CUSASS_NO_SUCH_ID : id;
}

CUSASS_FOLDED uint64_t cusass_double_bits(double real) {
  return (uint64_t)cusass_float(real).value;
}

CUSASS_FOLDED cusass_wide_value cusass_wide_value_of(uint32_t outer, uint32_t reg, uint32_t ureg,
                                                     uint32_t marks, uint64_t value,
                                                     cusass_code_label *label) {
  cusass_wide_value wide = {outer, reg, ureg, marks, value, label};
  return wide;
}

/* `reg` marks a null pointer, which must not pass for a distance of zero. */
CUSASS_FOLDED cusass_wide_value cusass_label_value(cusass_code_label *label) {
  return cusass_wide_value_of(0, !label, 0, 0, 0, label);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names */

/* `tag` is never stored. Only the size of what it points to is read. */
#define CUSASS_SMALL_TYPE(name, TAG)                                                               \
  typedef union cusass_##name {                                                                    \
    cusass_small_value value;                                                                      \
    char (*tag)[CUSASS_TAG_##TAG];                                                                 \
  } cusass_##name;                                                                                 \
  CUSASS_FOLDED cusass_##name cusass_make_##name(uint32_t number, uint32_t marks) {                \
    cusass_##name made = {{number, marks}};                                                        \
    return made;                                                                                   \
  }
#define CUSASS_WIDE_TYPE(name, TAG)                                                                \
  typedef union cusass_##name##_operand {                                                          \
    cusass_wide_value value;                                                                       \
    char (*tag)[CUSASS_TAG_##TAG];                                                                 \
  } cusass_##name##_operand;                                                                       \
  CUSASS_FOLDED cusass_##name##_operand cusass_make_##name(cusass_wide_value value) {              \
    cusass_##name##_operand made = {value};                                                        \
    return made;                                                                                   \
  }
CUSASS_SMALL_OPERANDS(CUSASS_SMALL_TYPE)
CUSASS_OPTIONS(CUSASS_SMALL_TYPE)
CUSASS_WIDE_OPERANDS(CUSASS_WIDE_TYPE)

/* ---- What takes several types: overloads in C++, and _Generic in C --------------------------- */

#define CUSASS_PREDICATE_TYPES(X) X(pred) X(upred)
#define CUSASS_NUMERIC_TYPES(X) X(reg) X(ureg) X(const_operand) X(cx_operand)
#define CUSASS_SUFFIXED_TYPES(X)                                                                   \
  CUSASS_NUMERIC_TYPES(X)                                                                          \
  X(mem_operand) X(mem_r_ur_operand) X(global_operand) X(gdesc_operand) X(tmem_operand)

#ifdef __cplusplus
template <unsigned id> struct cusass_constant_modifier {
  cusass_small_value value;
  char (*tag)[id];
};
#define CUSASS_CONSTANT_MODIFIER(id) (cusass_constant_modifier<id>())
#define CUSASS_OVERLOAD(function, type) function
#define CUSASS_MARK(types, x, clear, flip) cusass_mark_##types(x, clear, flip)
#define CUSASS_GUARD_OF(p) cusass_guard_of(p)
#define CUSASS_WIDEN(value) cusass_widen(value)
#else
#define CUSASS_CONSTANT_MODIFIER(id)                                                               \
  ((union {                                                                                        \
    cusass_small_value value;                                                                      \
    char(*tag)[id];                                                                                \
  }){{0, 0}})
#define CUSASS_OVERLOAD(function, type) function##_##type
#define CUSASS_MARKER(type) , cusass_##type : cusass_mark_##type
#define CUSASS_MARK(types, x, clear, flip) _Generic((x)types(CUSASS_MARKER))(x, clear, flip)
#define CUSASS_GUARD_OF(p)                                                                         \
  _Generic((p), cusass_pred : cusass_guard_of_pred, cusass_upred : cusass_guard_of_upred)(p)
#define CUSASS_WIDEN(value)                                                                        \
  _Generic((value), cusass_small_value : cusass_widen_small, default : cusass_widen_wide)(value)
#endif

#define CUSASS_DEFINE_MARK(function, type)                                                         \
  CUSASS_FOLDED cusass_##type function(cusass_##type x, uint32_t clear, uint32_t flip) {           \
    x.value.marks = (x.value.marks & ~clear) ^ flip;                                               \
    return x;                                                                                      \
  }
#ifdef __cplusplus
#define CUSASS_MARK_PREDICATE(type) CUSASS_DEFINE_MARK(cusass_mark_CUSASS_PREDICATE_TYPES, type)
#define CUSASS_MARK_NUMERIC(type) CUSASS_DEFINE_MARK(cusass_mark_CUSASS_NUMERIC_TYPES, type)
#define CUSASS_MARK_SUFFIXED(type) CUSASS_DEFINE_MARK(cusass_mark_CUSASS_SUFFIXED_TYPES, type)
CUSASS_NUMERIC_TYPES(CUSASS_MARK_NUMERIC)
#else
#define CUSASS_MARK_PREDICATE(type) CUSASS_DEFINE_MARK(cusass_mark_##type, type)
#define CUSASS_MARK_SUFFIXED(type) CUSASS_DEFINE_MARK(cusass_mark_##type, type)
#endif
CUSASS_PREDICATE_TYPES(CUSASS_MARK_PREDICATE)
CUSASS_SUFFIXED_TYPES(CUSASS_MARK_SUFFIXED)

/* NOLINTEND(bugprone-macro-parentheses) */

CUSASS_FOLDED cusass_guard CUSASS_OVERLOAD(cusass_guard_of, pred)(cusass_pred p) {
  return cusass_make_guard(p.value.number, p.value.marks);
}

CUSASS_FOLDED cusass_uniform_guard CUSASS_OVERLOAD(cusass_guard_of, upred)(cusass_upred p) {
  return cusass_make_uniform_guard(p.value.number, p.value.marks);
}

CUSASS_FOLDED cusass_wide_value CUSASS_OVERLOAD(cusass_widen, small)(cusass_small_value value) {
  return CUSASS_WIDE(0, value.number, 0, value.marks, 0);
}

CUSASS_FOLDED cusass_wide_value CUSASS_OVERLOAD(cusass_widen, wide)(cusass_wide_value value) {
  return value;
}

/* ---- Addresses and control fields ----------------------------------------------------------- */

/* A register inside an address can have no flags, and only an R a suffix. One that has them gets a
 * number that every field refuses. */
CUSASS_FOLDED uint32_t cusass_plain_ureg(cusass_ureg ur) {
  return ur.value.marks ? UINT32_MAX : ur.value.number;
}

CUSASS_FOLDED cusass_wide_value cusass_address_value(uint32_t outer, cusass_reg r, cusass_ureg ur,
                                                     uint64_t offset) {
  return CUSASS_WIDE(outer, r.value.marks & CUSASS_FLAG_MARKS ? UINT32_MAX : r.value.number,
                     cusass_plain_ureg(ur), r.value.marks, offset);
}

#define CUSASS_ADDRESS(type, outer, r, ur, offset)                                                 \
  cusass_make_##type(cusass_address_value(outer, r, ur, CUSASS_BITS_OF(offset)))

/* The stall is the number, and the other fields are the bytes of `marks`. */
CUSASS_FOLDED cusass_control_option cusass_control_argument(cusass_control control) {
  return cusass_make_control_option(
      control.stall, (uint32_t)control.no_yield | (uint32_t)control.write_barrier << 8 |
                         (uint32_t)control.read_barrier << 16 | (uint32_t)control.wait_mask << 24);
}

#endif
