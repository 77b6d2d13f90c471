/* saxpy through the builder, for its test and its benchmark. These are the instructions that ptxas
 * 13.0 writes for saxpy.ptx, without their control fields. */
#ifndef TESTS_BUILDER_SAXPY_H
#define TESTS_BUILDER_SAXPY_H

#include "cusass_builder.h"
#include "cusass_sm90a_typed.h"

static bool build_saxpy(cusass_buffer *cubin, cusass_report *report) {
  cusass_builder builder;
  cusass_builder_begin(&builder, &cusass_sm90a, "saxpy");
  cusass_code *code = &builder.code;
  uint32_t n = cusass_builder_parameter(&builder, 4);
  uint32_t a = cusass_builder_parameter(&builder, 4);
  uint32_t x = cusass_builder_parameter(&builder, 8);
  uint32_t y = cusass_builder_parameter(&builder, 8);
  uint32_t stack = cusass_builder_constant(&builder, "stack_pointer");
  uint32_t block_size = cusass_builder_constant(&builder, "block_size.x");
  uint32_t descriptor = cusass_builder_constant(&builder, "memory_descriptor");
  cusass_reg r0 = cusass_R(0), r2 = cusass_R(2), r4 = cusass_R(4), r7 = cusass_R(7);
  cusass_ureg ur4 = cusass_UR(4), ur6 = cusass_UR(6);
  cusass_sm90a_LDC(code, cusass_R(1), cusass_CONST(0, stack));
  cusass_sm90a_S2R(code, r0, cusass_NAME(SR_TID_X));
  cusass_sm90a_S2UR(code, ur4, cusass_NAME(SR_CTAID_X));
  cusass_sm90a_LDC(code, r7, cusass_CONST(0, block_size));
  cusass_sm90a_IMAD(code, r7, r7, ur4, r0);
  cusass_sm90a_ULDC(code, ur4, cusass_CONST(0, n));
  cusass_sm90a_ISETP(code, cusass_P(0), cusass_PT, r7, ur4, cusass_PT, cusass_MOD(GE),
                     cusass_MOD(AND));
  cusass_sm90a_EXIT(code, cusass_IF(cusass_P(0)));
  cusass_sm90a_LDC(code, r2, cusass_CONST(0, x), cusass_MOD(64));
  cusass_sm90a_ULDC(code, ur4, cusass_CONST(0, descriptor), cusass_MOD(64));
  cusass_sm90a_ULDC(code, ur6, cusass_CONST(0, a));
  cusass_sm90a_LDC(code, r4, cusass_CONST(0, y), cusass_MOD(64));
  cusass_sm90a_IMAD_WIDE(code, r2, r7, cusass_I(4), r2);
  cusass_sm90a_LDG_E(code, r2, cusass_GLOBAL(ur4, r2, 0));
  cusass_sm90a_IMAD_WIDE(code, r4, r7, cusass_I(4), r4);
  cusass_sm90a_LDG_E(code, r7, cusass_GLOBAL(ur4, r4, 0));
  cusass_sm90a_FFMA(code, r7, r2, ur6, r7);
  cusass_sm90a_STG_E(code, cusass_GLOBAL(ur4, r4, 0), r7);
  cusass_sm90a_EXIT(code);
  return cusass_builder_finish(&builder, cubin, report);
}

#endif
