#!/bin/sh
# What `cusass as` reads, and what it says about the rest.
. tests/listing/helpers.sh
needs sm90a

check "NVIDIA's listings give the words in their comments"
for name in sm_90.cuobjdump sm_90.nvdisasm sm_90a_relocatable.nvdisasm; do
  listed_words "$CUBINS/$name" >expected
  assemble <"$CUBINS/$name" | same_words expected
done

check files as people save them
listed_words "$CUBINS/sm_90.cuobjdump" >expected
cusass dis "$CUBINS/sm_90.cubin" -o ours.sass
for listing in ours.sass "$CUBINS/sm_90.cuobjdump"; do
  { printf '\357\273\277' && sed 's/$/\r/' "$listing"; } | assemble | same_words expected
  tr '\n' '\r' <"$listing" | assemble | same_words expected
  tr '[:upper:]' '[:lower:]' <"$listing" | assemble | same_words expected
  sed 's/ /\t /g; G' "$listing" | assemble | same_words expected
  sed "s/ /$(printf '\302\240')/g" "$listing" | assemble | same_words expected
done
iconv -t UTF-16 ours.sass | rejects 'UTF-16'

check a listing of format 1 still opens
cusass as "$CUBINS/saxpy.format1.sass" --into "$CUBINS/sm_90.cubin" -o - | cmp - "$CUBINS/sm_90.cubin"
echo '.cusass 3' | rejects "in.sass:1:9: error: this cusass reads listing formats 1 to 2, not '3'"

check hand-written text
equal "$(cusass as -b sm90a --control "$PREFIX" - -o - <<'TEXT' | words -
/* A comment
   of two lines; */
  @p0 bra done  # 0xc0 bytes on
  nop; nop; nop; nop; nop; nop  // six
  nop; nop; nop; nop; /* here too */ nop; nop
done : [B------:R-:W-:Y:S00] BRA /* itself */ `(done)
TEXT
)" "000fea00038000000000000000300947
$(yes 000fea00000000000000000000007918 | head -n 12)
000fc0000383fffffffffffc00fc7947"

check the text decides, and an excerpt keeps its address
equal "$(assemble <<'TEXT'
/*0040*/ @!P1 BRA 0x110 ; /* 0x0000000000300947 */
                          /* 0x000fea0003800000 */
/*0050*/ [B------:R-:W-:-:S02] FSEL R9, R0.reuse, -QNAN , P2 ; /* 0xfff0000000097808 */
                                                               /* 0x040fe20001000000 */
TEXT
)" '000fea00038000000000000000309947
040fe40001000000fff0000000097808'

check a relocated operand that goes unprinted at 0
equal "$(assemble <<'TEXT'
/*0160*/ CALL.ABS.NOINC R6 `(__UFT_OFFSET) ; /* 0x0000000006007343 */
                                             /* 0x020fea0003c00000 */
TEXT
)" 020fea0003c000000000000006007343

check a word that NVIDIA lists without text
cat >bare.sass <<'TEXT'
/*0000*/ NOP ; /* 0x0000000000007918 */
               /* 0x000fc00000000000 */
               /* 0x0000006e6f6b723e */
               /* 0x000fe400000000ff */
/*0020*/ NOP ; /* 0x0000000000007918 */
               /* 0x000fc00000000000 */
TEXT
equal "$(assemble <bare.sass)" "$(listed_words bare.sass)"
sed s/0020/0040/ bare.sass | rejects 'in.sass:3:1: error: these hex comments belong to no instruction'

check a numeric target after lines have moved
sed '/\/\*0070\*\/.*ISETP.GT/i [B------:R-:W-:-:S01] NOP ;' "$CUBINS/sm_90.cuobjdump" >moved.sass
refuses 'the target 0x260 may no longer be the one meant' cusass as moved.sass -o never.bin
printf '/*0000*/ %s BRA 0x30\n/*0030*/ %s EXIT\n' "$PREFIX" "$PREFIX" |
  rejects 'the target 0x30 may no longer be the one meant'

check all errors come in one run, in order
rejects "in.sass:1:23: error: sm90a has no instruction 'FMMA'; nearest: " \
  "in.sass:4:1: error: label 'twice' is already on line 3" \
  "in.sass:5:27: error: unknown label 'nowhere'" \
  '{.RM|.RP|.RZ}?' \
  'nearest forms: `FFMA R, R, ' \
  'in.sass:8:36: error: operand 3: a NaN needs its bits, such as 0F7fc00000' \
  'in.sass:9:42: error: operand 2: value out of range; it takes -0x80000000 to 0xffffffff' \
  'SR_TID.X' \
  'without Y, a stall is S01 to S11' \
  "in.sass:12:1: error: unknown directive '.wort'" \
  "in.sass:13:31: error: 'table' is no label" \
  'in.sass:14:1: error: the second hex comment' \
  'in.sass:15:8: error: this code is for sm_80, but -b names sm90a' \
  'in.sass:16:1: error: this comment is never closed' <<'TEXT'
[B------:R-:W-:-:S01] FMMA R0, R1, R2, R3
FFMA R0, R1, R2, R3
twice:
twice:
[B------:R-:W-:-:S01] BRA nowhere
[B------:R-:W-:-:S01] FFMA.RQ R0, R1, R2, R3
[B------:R-:W-:-:S01] FFMA R0, R1, R2
[B------:R-:W-:-:S01] FSEL R5, R0, +QNAN , P0
[B------:R-:W-:-:S01] MOV R0, /* wide */ 0x100000000
[B------:R-:W0:-:S01] S2R R0, SR_TIDX
[B------:R-:W-:-:S15] NOP
.wort 0
[B------:R-:W-:-:S01] MOV R0, 32@lo(table)
NOP ; /* 0x0000000000007918 */
.arch  sm_80
/*
TEXT
echo '[B------:R-:W-:-:S01] NOP' | refuses 'no instruction set is named' cusass as - -o never.bin

check hints
rejects 'write 1.0' 'write 0x10' 'write [B-1----:R-:W-:-:S01]' 'it reads like [B0----5:R-:W2:Y:S04]' \
  'write LDG.E.128' '6:7: error: operand 1: value out of range; it takes R0 to R25' \
  'operand 2: value out of range; it takes -0x800000 to 0x7fffff' 'write desc[UR4][R2.64]' <<'TEXT'
FADD R0, R1, 1.0f
MOV R0, 0x10u
[B1-----:R-:W-:-:S01] NOP
[B------:W-:R-:-:S01] NOP
LDG.128.E R4, desc[UR4][R2.64]
LDG.E R300, desc[UR4][R2.64]
LDS R0, [R1+0x1000000]
LDG.E R0, [R2.64]
TEXT

check lines without a prefix wait for what they read
printf 'S2R R0, SR_TID.X\nIADD3 R1, R0, 1, RZ\n' | assemble >/dev/null
cusass dis -b sm90a out.bin | tr -d '\n' | grep -q ':W\([0-5]\):.*S2R.*\[B-*\1.*IADD3'

check no instruction is passed over in silence
printf 'Member functions\n.section .data\n[B------:R-:W-:-:S01] NOP\n' |
  rejects '1:1: error: expected an instruction' '3:1: error: this instruction stands outside the code'

check labels belong to their kernel
printf '.kernel a\nx:\n.kernel b\n[B------:R-:W-:-:S05] BRA `(x)\n' | rejects '4:27: error: unknown label'

needs sm75 sm86
for name in sm_86.cuobjdump sm_75_relocatable.nvdisasm; do
  listed_words "$CUBINS/$name" >expected
  cusass as "$CUBINS/$name" -o - | words - | same_words expected
done

cat "$CUBINS/sm_86.cuobjdump" "$CUBINS/sm_90.cuobjdump" |
  refuses 'list one architecture' cusass as - -o never.bin

check the hidden descriptor
cusass dis "$CUBINS/sm_86.cubin" | grep -qF 'LDG.E R2, hdesc[UR4][R2.64]'
echo '[B------:R-:W2:-:S04] LDG.E R2, [R2.64]' |
  refuses 'as in hdesc[UR4][R2.64]' cusass as -b sm86 - -o never.bin
