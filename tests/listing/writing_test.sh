#!/bin/sh
# Names, expressions and directives for kernels that are written by hand.
# shellcheck disable=SC2016 # Listings have backticks and dollar signs.
. tests/listing/helpers.sh
needs sm90a

check names for registers and numbers
means 'FFMA R5, -R4, |R6|, R7.reuse
@!P2 IADD3 R8, R4, 0x18, RZ
LDG.E.64 R4, desc[UR6][R10.64+0x28]
LDG.E R4, desc[UR6][R12.64+-0x4]
FMUL R4, R4, -1.5
FMUL R4, R4, 6
LDS R0, [R1+UR6+0x8]
MOV R0, 0xfffffff0
MOV R0, 0x7
BRX R4 -0xa0' <<'TEXT'
.set acc, R4
.set done, P1
.set descriptor, UR6
.set pointer, acc + 6
.set n, 3
.set scale, 1.5
  FFMA acc+1, -acc, |acc + 2|, (acc + n).reuse
  @!P(n - 1) IADD3 R(2 * 4), acc, n << 3, RZ
  LDG.E.64 acc, desc[descriptor][pointer.64 + 8 * (n + 2)]
  LDG.E acc, desc[descriptor][R(pointer + 2).64 - 4]
  FMUL acc, acc, -scale
  FMUL acc, acc, 2 * n
  LDS R0, [descriptor + 4 + R1 + 4]
  MOV R0, ~0xf
.set n, n * 2 + 1
  MOV R0, n
  BRX acc -0xa0
TEXT

check "expressions have C's precedence"
for expression in '1 + 2 * 3 - 4' '1 << 2 + 1' '7 & 3 | 8 ^ 9' '100 / 7 % 4' '20 - 5 - 3' '-(3 - 9) * 2' \
  '256 >> 2 >> 1' '~0 & 0xff' '1 | 6 & 3 << 1' '50 + -7 / 2'; do
  # shellcheck disable=SC2004
  echo "MOV R0, $expression" | means "MOV R0, $(printf 0x%x $(($expression)))"
done

check "parameters, fixed constants and shared arrays lie where ptxas's code has them"
means 'LDC R1, c[0x0][0x28]
LDC R0, c[0x0][0x4]
ULDC.64 UR4, c[0x0][0x208]
LDC R0, c[0x0][0x210]
LDC R0, c[0x0][0x21c]
LDC R0, c[0x0][R2+0x220]
LDS R0, [R2+0x400]
LDS R0, [R2+0x410]
MOV R0, 0x430' <<'TEXT'
.kernel k
.param a, 4
.param x, 8
.param v, 16, 16
.shared flag, 1
.shared tile, 4 * 5, 16
  LDC R1, c[stack_pointer]
  LDC R0, c[0x0][block_size.y]
  ULDC.64 UR4, c[memory_descriptor]
  LDC R0, c[0][a]
  LDC R0, c[x + 4]
  LDC R0, c[R2 + v]
  LDS R0, [R2 + flag]
  LDS R0, [R2 + tile]
  MOV R0, dynamic_shared
TEXT

check repeats, their counters and their labels
means 'MOV R0, 0x0
MOV R1, 0x1
@P0 BRA 0x40
BRA 0x90
MOV R2, 0xa
MOV R3, 0xb
@P0 BRA 0x80
BRA 0x90
NOP
EXIT' <<'TEXT'
.rept 2, i
  .rept 2, k; MOV R(2 * i + k), 10 * i + k; .endr
  @P0 BRA next
  BRA end
next:
.endr
.rept 0
  .rept 3
    nonsense
  .endr
.endr
  NOP
end: EXIT
TEXT

check a name from above the kernels can be set again between them
printf '.set n, 1\n.kernel a\nMOV R0, n\n.set n, 2\n.kernel b\nMOV R0, n\n' | means 'MOV R0, 0x1
MOV R0, 0x2'

check .align pads
printf 'EXIT\n.align 64\nloop: BRA loop\n.align 16\nEXIT\n' | means 'EXIT
NOP
NOP
NOP
BRA 0x40
EXIT'

check includes are found beside the file that names them
mkdir parts
printf '.include "names.inc"\nMOV acc, 1\n' >parts/body.inc
printf '\357\273\277.set acc, R7\r\n' >parts/names.inc
printf '.include "parts/body.inc"\nMOV acc, 2\n' | means 'MOV R7, 0x1
MOV R7, 0x2'
echo 'MOV R0, R300' >>parts/body.inc
printf '.include "parts/body.inc"\nMOV R1, R300\n' | rejects 'parts/body.inc:3:9: error' 'in.sass:2:9: error'
echo '.include "absent"' | rejects 'in.sass:1:10: error: cannot include absent: there is no such file'
echo '.include "parts"' | rejects 'not a regular file'
echo '.include "in.sass"' | rejects 'nested deeper than the limit of 32'

check a whole cubin: data, a subroutine, a jump table and bounds
cat >whole.sass <<'TEXT'
.arch sm_90
.constant weights
.float 1, -0.5, 0.1
.double 2.5
.kernel pick
.param out, 8
.param choice, 4
.max_threads 128
.cluster 2
.stack 16
.jump_table cases, first, second
  LDC R0, c[choice]
  SHF.L.U32 R0, R0, 2, RZ
  LDC R2, c[R0 + cases]
  MOV R3, RZ
  BRX R2 cases
first:
  MOV R20, back
  CALL.REL.NOINC load
back:
second:
  EXIT
.function load
  LDC R4, c[weights + 4]
  MOV R21, RZ
  RET.REL.NODEC R20 0x0
TEXT
cusass as whole.sass -o whole.cubin
cusass dis whole.cubin -o again.sass
for line in '.word 0x3f800000, 0xbf000000, 0x3dcccccd, 0x00000000, 0x40040000' '.max_threads 128, 1, 1' \
  '.cluster 2, 1, 1' '.stack 16' '.word `(.L1), `(.L2)' 'BRX R2 `(.start) (*"BRANCH_TARGETS .L1,.L2"*)' \
  'MOV R20, `(.L2)' 'LDC R4, c[0x3][0x4]' 'LDC R2, c[0x2][R0]'; do
  contains again.sass "$line"
done
cusass as again.sass -o again.cubin
cmp whole.cubin again.cubin

check the example in the manual
blocks listings
cusass as listings-1.sass -o scale.cubin
exits 0 cusass check scale.cubin
equal "$(cusass dis scale.cubin | grep -c LDG)" 4

check mistakes in names and expressions
rejects "3:9: error: unknown name 'm'" \
  '4:9: error: this lies in constant bank 0; write c[0x0][...]' \
  '5:16: error: this lies in constant bank 0' \
  '6:11: error: division by zero' \
  'a register that does not exist' \
  'a register that does not exist' \
  "9:6: error: 'r1' would be read as a register" \
  "10:8: error: 'n' is defined already" \
  '11:14: error: operand 3: no form matches' \
  'a leading 0 could mean octal' \
  'more than 64 bits' \
  "14:9: error: unknown name or label 'late'" \
  "15:6: error: 'late' is used above" \
  'an alignment is a power of two' \
  'data must follow `.constant NAME`' \
  'this .endr has no .rept' <<'TEXT'
.kernel k
.param n, 4
MOV R0, m + 1
MOV R0, n
LDC R0, c[0x3][n]
MOV R0, 1 / 0
MOV R0, R254 + 1
@P(6 + 1) NOP
.set r1, 5
.param n, 4
FADD R0, R0, 1 / 2
MOV R0, 010 + 1
MOV R0, 1 << 63 << 1
MOV R0, late
.set late, 1
.align 48
.word 0
.endr
TEXT
printf '.kernel a\n.set x, R1\n.kernel b\nMOV x + 1, 1\n' | rejects "4:5: error: unknown name 'x'"
printf '.rept 1000\nMOV R0, R300\n.endr\n' | rejects '2:9: error: operand 2'
printf '.rept 2\nNOP\n' | rejects 'in.sass:1: error: a .rept has no .endr'

check limits
printf '.rept 2000000\n.endr\n' | rejects 'expected an integer from 0 to 1048576'
printf '.rept 2000\n.rept 2000\n.endr\n.endr\n' | rejects 'more than the limit of 1048576 times'
printf '.rept 1000000\n// %0200d\n.endr\n' 0 | rejects 'more than the limit of 128 MiB'
printf 'MOV R0, %0100d\n' 0 | tr 0 '(' | sed 's/R(/R0/' | rejects 'nested deeper than the limit of 64'
printf '.constant c\n.zero 65536\n.byte 1\n' | rejects 'at most 64 KiB'

check the C preprocessor
cat >k.S <<'TEXT'
#define VALUE (2 + 3)
#if 0
MOV R0, 1
#else
MOV R0, VALUE * 2
#endif
# if only this is a comment
TEXT
sed /VALUE/d k.S | rejects '1:1: error: #if is for the C preprocessor' '#else is' '#endif is'
printf '#include "a.h"\n#  endif\n# include the bias\n' | rejects 'or write .include' '2:1: error: #endif'
sed '$d' k.S >clean.S
"$CC" -E -x assembler-with-cpp clean.S | means 'MOV R0, 0xa'
echo 'MOV R0, R300' >>clean.S
"$CC" -E -x assembler-with-cpp clean.S | rejects 'clean.S:7:9: error'

check 'a warpgroup product needs sm_90a'
printf '%s\n' '.kernel k' 'HGMMA.64x8x16.F32 R24, R28, gdesc[UR8], R24, gsb0' \
  'WARPGROUP.DEPBAR.LE gsb0, 0' EXIT >group.sass
exits 1 cusass as -b sm_90 group.sass -o group.cubin
contains stderr sm_90a
exits 0 cusass as -b sm_90a group.sass -o group.cubin
