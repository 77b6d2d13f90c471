/* Ways to emit the same instructions. Each goes through `count` rounds, in which a, b and c are
 * in[i], in[i + 1] and in[i + 2], and writes four words a round. It returns false on a fault. */
#ifndef TESTS_BENCH_EMIT_H
#define TESTS_BENCH_EMIT_H

#include "cusass.h"

enum { WORDS_A_ROUND = 4 };

typedef bool emitter(const unsigned *in, size_t count, cusass_word *out);

/* With the prefix [B------:R-:W-:-:S0n], n = 1 + a % 4:
 *     FFMA Ra, Rb, Rc, Ra
 *     IADD3 Ra, Rb, 4*c, RZ
 *     ISETP.GT.AND P(a%4), PT, Rb, Rc, PT
 *     LDS.64 Ra, [Rb+8*c] */
emitter mixed_by_hand, mixed_typed, mixed_by_struct;

/* Four of one form, on rotations of a, b and c. n and the prefix are as above:
 *     LDG.E.128 Ra, desc[UR4][Rb.64+16*c], which sets write barrier a % 4
 *     HMMA.16816.F32 Ra, Rb, Rc, Ra
 *     @P(a%8) BRA, back by b instructions */
emitter loads_by_hand, loads_typed;
emitter products_by_hand, products_typed;
emitter branches_by_hand, branches_typed;

#endif
