/* The operands of a struct as typed ones. Flags and ids are set directly, so that an operand can
 * also get those that its type does not offer. */
#include "calls.h"

static uint32_t marks_of(const struct arguments *a, int i) {
  return a->instruction.operands[i].flags | CUSASS_ID_MARKS(a->operand_ids[i]);
}

#define ARGUMENT(type, tag, made)                                                                  \
  cusass_##type argument_##tag(const struct arguments *a, int i) {                                 \
    const cusass_operand o = a->instruction.operands[i];                                           \
    cusass_##type operand = made;                                                                  \
    (void)o;                                                                                       \
    operand.value.marks = marks_of(a, i);                                                          \
    return operand;                                                                                \
  }
#define R cusass_R(o.reg)
#define UR cusass_UR(o.ureg)

ARGUMENT(reg, R, cusass_R(o.reg))
ARGUMENT(ureg, UR, cusass_UR(o.reg))
ARGUMENT(pred, P, cusass_P(o.reg))
ARGUMENT(upred, UP, cusass_UP(o.reg))
ARGUMENT(breg, B, cusass_B(o.reg))
ARGUMENT(named, NAME, cusass_NAME_BY_ID(0))
ARGUMENT(imm_operand, I, cusass_I(o.value))
ARGUMENT(fimm_operand, F, cusass_F(o.real))
ARGUMENT(branch_operand, TARGET, cusass_TARGET(o.value))
ARGUMENT(mem_operand, MEM, cusass_MEM(R, o.value))
ARGUMENT(mem_ur_operand, MEM_UR, cusass_MEM_UR(UR, o.value))
ARGUMENT(mem_r_ur_operand, MEM_R_UR, cusass_MEM_R_UR(R, UR, o.value))
ARGUMENT(mem_at_operand, MEM_AT, cusass_MEM_AT(o.value))
ARGUMENT(global_operand, GLOBAL, cusass_GLOBAL(cusass_UR(o.outer), R, o.value))
ARGUMENT(const_operand, CONST, cusass_CONST(o.outer, o.value))
ARGUMENT(const_r_operand, CONST_R, cusass_CONST_R(o.outer, R, o.value))
ARGUMENT(const_ur_operand, CONST_UR, cusass_CONST_UR(o.outer, UR, o.value))
ARGUMENT(cx_operand, CX, cusass_CX(cusass_UR(o.outer), o.value))
ARGUMENT(cx_r_operand, CX_R, cusass_CX_R(cusass_UR(o.outer), R, o.value))
ARGUMENT(cx_ur_operand, CX_UR, cusass_CX_UR(cusass_UR(o.outer), UR, o.value))
ARGUMENT(attr_operand, ATTR, cusass_ATTR(o.value))
ARGUMENT(attr_r_operand, ATTR_R, cusass_ATTR_R(R, o.value))
ARGUMENT(attr_ur_operand, ATTR_UR, cusass_ATTR_UR(UR, o.value))
ARGUMENT(tmem_operand, TMEM, cusass_TMEM(UR, o.value))
ARGUMENT(desc_operand, DESC, cusass_DESC(UR))
ARGUMENT(gdesc_operand, GDESC, cusass_GDESC(UR))
ARGUMENT(idesc_operand, IDESC, cusass_IDESC(UR))

cusass_guard guard_P(const struct arguments *a) {
  return cusass_IF(cusass_make_pred(a->instruction.guard.reg, a->instruction.guard.flags));
}

cusass_uniform_guard guard_UP(const struct arguments *a) {
  return cusass_IF(cusass_make_upred(a->instruction.guard.reg, a->instruction.guard.flags));
}
