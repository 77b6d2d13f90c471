/* The same instructions through the typed encoders, and through the struct encoders. */
#include "cusass_sm90a_typed.h"
#include "emit.h"

#define PREFIX(a) cusass_STALL(1 + (a) % 4), cusass_NO_YIELD

bool mixed_typed(const unsigned *in, size_t count, cusass_word *out) {
  cusass_code code = cusass_code_begin(NULL, out, WORDS_A_ROUND * count);
  for (size_t i = 0; i < count; i++) {
    unsigned a = in[i], b = in[i + 1], c = in[i + 2];
    cusass_reg ra = cusass_R(a), rb = cusass_R(b), rc = cusass_R(c);
    cusass_sm90a_FFMA(&code, ra, rb, rc, ra, PREFIX(a));
    cusass_sm90a_IADD3(&code, ra, rb, cusass_I(4 * c), cusass_RZ, PREFIX(a));
    cusass_sm90a_ISETP(&code, cusass_P(a % 4), cusass_PT, rb, rc, cusass_PT, cusass_MOD(GT),
                       cusass_MOD(AND), PREFIX(a));
    cusass_sm90a_LDS(&code, ra, cusass_MEM(rb, 8 * c), cusass_MOD(64), PREFIX(a));
  }
  return !cusass_code_end(&code);
}

#define FOUR_OF(function, emit)                                                                    \
  bool function(const unsigned *in, size_t count, cusass_word *out) {                              \
    cusass_code code = cusass_code_begin(NULL, out, WORDS_A_ROUND * count);                        \
    for (size_t i = 0; i < count; i++) {                                                           \
      unsigned a = in[i], b = in[i + 1], c = in[i + 2];                                            \
      emit(a, b, c);                                                                               \
      emit(b, c, a);                                                                               \
      emit(c, a, b);                                                                               \
      emit(a, c, b);                                                                               \
    }                                                                                              \
    return !cusass_code_end(&code);                                                                \
  }

#define LOAD(a, b, c)                                                                              \
  cusass_sm90a_LDG_E(&code, cusass_R(a), cusass_GLOBAL(cusass_UR(4), cusass_R(b), 16 * (c)),       \
                     cusass_MOD(128), cusass_WRITE_BARRIER((a) % 4), PREFIX(a))
#define PRODUCT(a, b, c)                                                                           \
  cusass_sm90a_HMMA(&code, cusass_R(a), cusass_R(b), cusass_R(c), cusass_R(a), cusass_MOD(16816),  \
                    cusass_MOD(F32), PREFIX(a))
#define BRANCH(a, b, c)                                                                            \
  cusass_sm90a_BRA(&code, cusass_TARGET(-16 * (int64_t)(b)), cusass_IF(cusass_P((a) % 8)),         \
                   PREFIX(a))

FOUR_OF(loads_typed, LOAD)
FOUR_OF(products_typed, PRODUCT)
FOUR_OF(branches_typed, BRANCH)

bool mixed_by_struct(const unsigned *in, size_t count, cusass_word *out) {
  const cusass_operand none = cusass_default(), pt = cusass_p(CUSASS_PT);
  cusass_status status = CUSASS_OK;
  for (size_t i = 0; i < count; i++) {
    unsigned a = in[i], b = in[i + 1], c = in[i + 2];
    cusass_operand ra = cusass_r(a), rb = cusass_r(b), rc = cusass_r(c);
    cusass_control control = {.stall = (uint8_t)(1 + a % 4), .no_yield = true};
    status |= cusass_sm90a_encode_FFMA_R_R_R_R(
        &(cusass_instruction){.control = control, .operands = {ra, rb, rc, ra}}, out++);
    status |= cusass_sm90a_encode_IADD3_R_P_P_R_I_R(
        &(cusass_instruction){
            .control = control,
            .operands = {ra, none, none, rb, cusass_int(4 * c), cusass_r(CUSASS_RZ)}},
        out++);
    status |= cusass_sm90a_encode_ISETP_P_P_R_R_P(
        &(cusass_instruction){.control = control,
                              .modifiers = ".GT.AND",
                              .operands = {cusass_p(a % 4), pt, rb, rc, pt}},
        out++);
    status |= cusass_sm90a_encode_LDS_R_mRI(
        &(cusass_instruction){.control = control,
                              .modifiers = ".64",
                              .operands = {ra, cusass_memory(b, CUSASS_URZ, 8 * c)}},
        out++);
  }
  return !status;
}
