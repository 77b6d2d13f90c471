/* The arguments of typed encoders. Include a set's header, such as cusass_sm90a_typed.h.
 *
 *     @!P0 LDG.E.128 R4, desc[UR4][R2.64+0x10]
 *
 *     cusass_sm90a_LDG_E(&code, cusass_R(4), cusass_GLOBAL(cusass_UR(4), cusass_R(2), 0x10),
 *                        cusass_MOD(128), cusass_IF(cusass_NOT(cusass_P(0))));
 *
 * A call is a statement that appends one word to a cusass_code. It is named after the mnemonic and
 * the modifiers that its form fixes. Operands come in the assembly's order, and optional ones may
 * be left out. Modifiers, the guard and the control fields may stand anywhere, in any order. Each
 * argument is evaluated once, from left to right.
 *
 * A call that suits no form does not compile. A value that does not fit is refused when the call
 * runs, and never cut. The header of each mnemonic, such as sm90a/LDG.h, lists its forms. */
#ifndef CUSASS_TYPED_H
#define CUSASS_TYPED_H

#include "cusass_arguments.h"

/* ---- Registers: cusass_reg, cusass_ureg, cusass_pred, cusass_upred and cusass_breg ----------- */

#define cusass_R(n) cusass_make_reg(CUSASS_INDEX(n), 0)
#define cusass_UR(n) cusass_make_ureg(CUSASS_INDEX(n), 0)
#define cusass_P(n) cusass_make_pred(CUSASS_INDEX(n), 0)
#define cusass_UP(n) cusass_make_upred(CUSASS_INDEX(n), 0)
#define cusass_B(n) cusass_make_breg(CUSASS_INDEX(n), 0)

#define cusass_RZ cusass_make_reg(CUSASS_RZ, 0)
#define cusass_URZ cusass_make_ureg(CUSASS_URZ, 0)
#define cusass_PT cusass_make_pred(CUSASS_PT, 0)
#define cusass_UPT cusass_make_upred(CUSASS_PT, 0)

/* The number of any of these: cusass_R(cusass_NUMBER(pair) + 1). */
#define cusass_NUMBER(r) ((r).value.number)

/* ---- Numbers, names and targets ------------------------------------------------------------- */

#define cusass_I(integer) cusass_make_imm(CUSASS_WIDE(0, 0, 0, 0, CUSASS_BITS_OF(integer)))
/* The field must hold it exactly, so write 0.1f for a 32-bit one. */
#define cusass_F(real) cusass_make_fimm(CUSASS_WIDE(0, 0, 0, 0, cusass_double_bits(real)))
/* cusass_NAME(SR_TID_X) for SR_TID.X, and cusass_NAME(1_0) for {1,0}. */
#define cusass_NAME(name) cusass_NAME_BY_ID(CUSASS_ID_##name)

/* A branch to a cusass_code_label, placed or not, or by bytes from the next instruction. */
#define cusass_TO(label) cusass_make_branch(cusass_label_value(label))
#define cusass_TARGET(bytes) cusass_make_branch(CUSASS_WIDE(0, 0, 0, 0, CUSASS_BITS_OF(bytes)))

/* ---- Addresses. `r` is a cusass_reg and `ur` a cusass_ureg; offsets count bytes -------------- */

/* As in the assembly, RZ may be left out: cusass_MEM_AT(0x10) also suits a form with [R+I]. */

/* [R2+0x10], [UR4+0x10], [R2+UR4+0x10] and [0x10] */
#define cusass_MEM(r, offset) CUSASS_ADDRESS(mem, 0, r, cusass_URZ, offset)
#define cusass_MEM_UR(ur, offset) CUSASS_ADDRESS(mem_ur, 0, cusass_RZ, ur, offset)
#define cusass_MEM_R_UR(r, ur, offset) CUSASS_ADDRESS(mem_r_ur, 0, r, ur, offset)
#define cusass_MEM_AT(offset) CUSASS_ADDRESS(mem_at, 0, cusass_RZ, cusass_URZ, offset)
/* desc[UR4][R2.64+0x10] */
#define cusass_GLOBAL(ur, r, offset)                                                               \
  CUSASS_ADDRESS(global, cusass_plain_ureg(ur), r, cusass_URZ, offset)
/* c[0x3][0x10], c[0x3][R2+0x10] and c[0x3][UR4+0x10] */
#define cusass_CONST(bank, offset)                                                                 \
  CUSASS_ADDRESS(const, CUSASS_INDEX(bank), cusass_RZ, cusass_URZ, offset)
#define cusass_CONST_R(bank, r, offset)                                                            \
  CUSASS_ADDRESS(const_r, CUSASS_INDEX(bank), r, cusass_URZ, offset)
#define cusass_CONST_UR(bank, ur, offset)                                                          \
  CUSASS_ADDRESS(const_ur, CUSASS_INDEX(bank), cusass_RZ, ur, offset)
/* cx[UR4][0x10], cx[UR4][R2+0x10] and cx[UR4][UR6+0x10] */
#define cusass_CX(bank, offset)                                                                    \
  CUSASS_ADDRESS(cx, cusass_plain_ureg(bank), cusass_RZ, cusass_URZ, offset)
#define cusass_CX_R(bank, r, offset)                                                               \
  CUSASS_ADDRESS(cx_r, cusass_plain_ureg(bank), r, cusass_URZ, offset)
#define cusass_CX_UR(bank, ur, offset)                                                             \
  CUSASS_ADDRESS(cx_ur, cusass_plain_ureg(bank), cusass_RZ, ur, offset)
/* a[0x10], a[R2+0x10] and a[UR4+0x10] */
#define cusass_ATTR(offset) CUSASS_ADDRESS(attr, 0, cusass_RZ, cusass_URZ, offset)
#define cusass_ATTR_R(r, offset) CUSASS_ADDRESS(attr_r, 0, r, cusass_URZ, offset)
#define cusass_ATTR_UR(ur, offset) CUSASS_ADDRESS(attr_ur, 0, cusass_RZ, ur, offset)
/* tmem[UR4+0x10], desc[UR4], gdesc[UR4] and idesc[UR4] */
#define cusass_TMEM(ur, offset) CUSASS_ADDRESS(tmem, 0, cusass_RZ, ur, offset)
#define cusass_DESC(ur) CUSASS_ADDRESS(desc, 0, cusass_RZ, ur, 0)
#define cusass_GDESC(ur) CUSASS_ADDRESS(gdesc, 0, cusass_RZ, ur, 0)
#define cusass_IDESC(ur) CUSASS_ADDRESS(idesc, 0, cusass_RZ, ur, 0)

/* ---- Flags and suffixes. Each gives an operand of the type that it takes --------------------- */

/* -x, |x|, ~x and !p. They compose: negating twice gives the operand back, and |-x| is |x|. */
#define cusass_NEG(x) CUSASS_MARK(CUSASS_NUMERIC_TYPES, x, 0, CUSASS_NEG)
#define cusass_ABS(x) CUSASS_MARK(CUSASS_NUMERIC_TYPES, x, CUSASS_NEG | CUSASS_ABS, CUSASS_ABS)
#define cusass_INVERT(x) CUSASS_MARK(CUSASS_NUMERIC_TYPES, x, 0, CUSASS_INVERT)
#define cusass_NOT(p) CUSASS_MARK(CUSASS_PREDICATE_TYPES, p, 0, CUSASS_NOT)
#define cusass_REUSE(r) CUSASS_MARK(CUSASS_NUMERIC_TYPES, r, CUSASS_REUSE, CUSASS_REUSE)
/* cusass_SUFFIX(r, H0_H0) for R2.H0_H0, and cusass_MEM(cusass_SUFFIX(r, X4), 0) for [R2.X4]. A
 * suffix that the form fixes, such as HMMA's .ROW, need not be written. */
#define cusass_SUFFIX(x, name) cusass_SUFFIX_BY_ID(x, CUSASS_ID_##name)

/* ---- Modifiers ------------------------------------------------------------------------------ */

/* cusass_MOD(GE) for .GE, and cusass_MOD(STRONG_GPU) for .STRONG.GPU. */
#define cusass_MOD(name) CUSASS_CONSTANT_MODIFIER(CUSASS_ID_##name)

/* These take a choice that is made at run time, and so are checked then. An id is a number such as
 * CUSASS_ID_GE, which is the same in every set, or 0 for none. */
#define cusass_MOD_BY_ID(id) cusass_make_some_modifier(cusass_checked_id(CUSASS_INDEX(id)), 0)
#define cusass_NAME_BY_ID(id) cusass_make_named(0, CUSASS_ID_MARKS(id))
#define cusass_SUFFIX_BY_ID(x, id)                                                                 \
  CUSASS_MARK(CUSASS_SUFFIXED_TYPES, x, ~CUSASS_FLAG_MARKS, CUSASS_ID_MARKS(id))

/* ---- The guard and the control fields ------------------------------------------------------- */

/* @P0 or @UP0 */
#define cusass_IF(p) CUSASS_GUARD_OF(p)

/* [B0-2---:R1:W3:-:S04] is cusass_WAIT(0), cusass_WAIT(2), cusass_READ_BARRIER(1),
 * cusass_WRITE_BARRIER(3), cusass_NO_YIELD and cusass_STALL(4). The others need cusass_STALL beside
 * them. With none of them the word is left unfinished: see cusass_lacks_control. */
#define cusass_STALL(cycles) cusass_make_stall_option(CUSASS_INDEX(cycles), 0)
#define cusass_NO_YIELD cusass_make_no_yield_option(0, 0)
#define cusass_WRITE_BARRIER(n) cusass_make_write_option(CUSASS_INDEX(n), 0)
#define cusass_READ_BARRIER(n) cusass_make_read_option(CUSASS_INDEX(n), 0)
#define cusass_WAIT(n) cusass_make_wait_option(CUSASS_INDEX(n), 0)
/* All of them at once, from a cusass_control. */
#define cusass_CONTROL(...) cusass_control_argument(__VA_ARGS__)

#endif
