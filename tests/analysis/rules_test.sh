#!/bin/sh
# Each rule of docs/control-codes.md, on a few lines of sm_90. In those, `|` ends a line.
. tests/support/shell.sh
have_set sm90a || { skip 'without sm90a' && exit; }

listing() { printf '.arch sm_90a\n.kernel k\n%s\n' "$*" | tr '|' '\n' >k.sass; }

# finds STATUS TEXT LINES...
finds() {
  status=$1 text=$2
  shift 2
  check "$text"
  listing "$@"
  exits "$status" cusass check k.sass
  cat stdout stderr >said
  contains said "$text"
}

passes() {
  check "$*"
  listing "$@"
  exits 0 cusass check --json k.sass
  [ ! -s stdout ] || fail "$(cat stdout)"
}

# assigns LINES...: leaves the lines with their prefixes in k.out.
assigns() {
  check "$*"
  listing "$@"
  exits 0 cusass as k.sass -o k.bin
  cusass dis -b sm_90a k.bin >k.out
}

s1='[B------:R-:W-:-:S01]' s2='[B------:R-:W-:-:S02]' s5='[B------:R-:W-:-:S05]'
w0='[B------:R-:W0:-:S02]' b0='[B0-----:R-:W-:-:S05]' end="| $s5 EXIT"

finds 1 'k.sass:4:2: error: R0 is read here, but the FADD at line 3 may not have written it; the stalls between them sum to 2, and must be at least 4' \
  "$s2 FADD R0, R1, R2 | $s5 FADD R3, R0, R0 $end"
finds 1 'R2 is read here, but the LDS at line 3 may not have written it; wait on barrier 0' \
  "$w0 LDS R2, [R1] | $s5 FADD R3, R2, R2 $end"
finds 1 'R2 is written here, but the LDS at line 3 may not have written it; give that a write barrier' \
  "$s2 LDS R2, [R1] | $s5 MOV R2, RZ $end"
finds 1 'R2 is written here, but the STS at line 3 may not have read it; give that a read barrier' \
  "$s2 STS [R1], R2 | $s5 MOV R2, RZ $end"
finds 1 'R2 is written here, but the FADD at line 3 may not have written it; the stalls' \
  "$s2 FADD R2, R0, R0 | $w0 LDS R2, [R1] $end"
finds 1 'this waits on barrier 0 before the LDS at line 3 has set it' \
  "[B------:R-:W0:-:S01] LDS R2, [R1] | $b0 FADD R3, R2, R2 $end"
finds 1 'R3 starts a run of registers, so its number must be a multiple of 2' "$w0 LDS.64 R3, [R1] $end"
finds 1 'control can run off the end' "$s5 @P0 EXIT | $s1 NOP"
finds 0 'warning: R0 may come from the reuse cache here, although the FADD at line 3 has written it' \
  "$s5 FADD R0, R0.reuse, R2 | $s5 FADD R3, R0, R2 $end"
finds 0 'warning: this EXIT stalls 1, where compilers give it at least 5' "$s1 EXIT"
finds 0 'warning: this word is no known instruction' ".inst 0x00000000000000000000000000000000 $end"
finds 0 'warning: the targets of this BRX are not known' "$s5 BRX R2 -0x10 $end"

# Hazards along a loop's way back, an entry of a jump table, a call and a return.
finds 1 'R2 is read here, but the LDS at line 4' \
  "top: $s5 FADD R3, R2, R2 | $w0 LDS R2, [R1] | $s5 @P0 BRA top $end"
finds 1 'R4 is read here, but the LDS at line 4' \
  ".jump_table t, a, b | $w0 LDS R4, [R1] | $s5 BRX R2 \`(t) | a: $s5 EXIT | b: $s5 FADD R3, R4, R4 $end"
finds 1 'R2 is read here, but the LDS at line 3' \
  "$w0 LDS R2, [R1] | $s5 CALL.REL.NOINC f $end | .function f | $s5 FADD R3, R2, R2 | $s5 RET.REL.NODEC R20 0x0"
finds 1 'R2 is read here, but the LDS at line 7' \
  "$s5 CALL.REL.NOINC f | $s5 FADD R3, R2, R2 $end | .function f | $w0 LDS R2, [R1] | $s5 RET.REL.NODEC R20 0x0"
passes "$w0 LDS R2, [R1] | $s5 CALL.REL.NOINC f | $s5 FADD R3, R2, R2 $end | .function f | $b0 RET.REL.NODEC R20 0x0"

# Results that come in order, counted waits, and guards that exclude each other.
passes "$s2 LDS R2, [R1] | $w0 LDS R4, [R1] | $b0 FADD R3, R2, R2 $end"
finds 1 'R2 is read here' "$s2 LDL R2, [R1] | $w0 LDL R4, [R1] | $b0 FADD R3, R2, R2 $end"
counted="$w0 LDS R2, [R1] | $w0 LDS R4, [R1] | $s5 DEPBAR.LE SB0, 0x1"
passes "$counted | $s5 FADD R3, R2, R2 $end"
finds 1 'R4 is read here' "$counted | $s5 FADD R3, R4, R4 $end"
passes "$w0 @P0 LDS R2, [R1] | $s5 @!P0 MOV R2, RZ $end"
finds 1 'R2 is written here' \
  "$w0 @P0 LDS R2, [R1] | [B------:R-:W-:Y:S13] ISETP.LT.AND P0, PT, R0, R1, PT | $s5 @!P0 MOV R2, RZ $end"

product="$s5 WARPGROUP.ARRIVE | $s5 HGMMA.64x8x16.F32 R24, gdesc[UR4], R24, gsb0"
passes "$product | $s5 WARPGROUP.DEPBAR.LE gsb0, 0x0 | $s5 FADD R3, R25, R25 $end"
finds 1 'R25 is read here, but the HGMMA at line 4 may not have written it; close its group' \
  "$product | $s5 WARPGROUP.DEPBAR.LE gsb0, 0x1 | $s5 FADD R3, R25, R25 $end"

assigns 'LDS R2, [R1] | FADD R3, R0, R0 | FADD R4, R2, R3 | EXIT'
contains k.out '[B------:R-:W0:-:S01] LDS'
contains k.out '[B------:R-:W-:Y:S04] FADD R3'
contains k.out '[B0-----:R-:W-:-:S01] FADD R4'

# A written wait decides the barrier, and a written barrier the wait.
assigns "LDS R2, [R1] | [B---3--:R-:W-:-:S01] FADD R4, R2, R2 | [B------:R-:W4:-:S02] LDS R5, [R1] | FADD R6, R5, R5 | EXIT"
contains k.out ':W3:-:S02] LDS R2'
contains k.out '[B----4-:R-:W-:-:S01] FADD R6'
finds 1 'the FADD at line 3 may not have written it' "$s1 FADD R0, R1, R2 | FADD R3, R0, R0 | EXIT"

# Looking into one successor must not hide a result from the other.
passes 'ISETP.LT.AND P1, PT, R0, R1, PT | @P0 BRA far | @P1 EXIT | far: FADD R2, R2, R2 |' \
  'FADD R2, R2, R2 | FADD R2, R2, R2 | @P1 EXIT | EXIT'

assigns 'LDGDEPBAR | LDS R2, [R1] | DEPBAR.LE SB2, 0x0 | EXIT'
contains k.out ':W2:-:S01] LDGDEPBAR'

assigns 'HMMA.16816.F32 R4, R8, R12, R4 | FADD R0, R4, R4 | EXIT'
contains k.out 'S15] HMMA'
contains k.out 'S09] NOP'

# ptxas orders memory by waits that no register calls for.
assigns 'LDG.E.STRONG.SM R4, desc[UR4][R2.64] | NOP | LDG.E R5, desc[UR4][R2.64] | CCTL.IVALL | EXIT'
contains k.out '[B0-----:R-:W-:-:S02] NOP'
contains k.out '[B0-----:R-:W-:-:S01] CCTL'
assigns 'FENCE.VIEW.ASYNC.S | NOP | EXIT'
contains k.out ':W0:-:S02] FENCE'
contains k.out '[B0-----:R-:W-:-:S01] NOP'

check 'the examples of the manual'
blocks control-codes
exits 1 cusass check control-codes-1.sass
sed 's/^control-codes-1/k/' stdout stderr | cmp - control-codes-2.text
exits 0 cusass as control-codes-3.sass -o k.bin
cusass dis -b sm_90a k.bin | sed -n 's|^/\*....\*/ ||p' | cmp - control-codes-4.text
