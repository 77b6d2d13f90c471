#!/bin/sh
# `cusass as --into`.
. tests/cubins/helpers.sh
needs sm90a
NOP='[B------:R-:W-:-:S01] NOP ;'

# edit KERNEL SED_SCRIPT [OPTION]: patches $cubin into out.cubin.
edit() {
  rm -f out.cubin
  cusass dis "$cubin" --kernel "$1" | sed "$2" >edited.sass
  shift 2
  cusass as edited.sass --into "$cubin" -o out.cubin "$@"
}

# swap ADDRESS: the sed script that exchanges that line and the next instruction.
swap() { printf '%s\n' "\,^/\*$1,{h; s/.*//; :a; n; \,^/\*,!ba; G}"; }

check unedited cubins come back
for name in sm_75_relocatable sm_86 sm_90 sm_90a_relocatable sm_120; do
  cubin=$CUBINS/$name.cubin
  cusass list "$cubin" | grep -q 'not built in' && continue
  exits 0 edit '*' ''
  cmp out.cubin "$cubin"
  equal "$(cat stderr)" ''
  for listing in "$CUBINS/$name".cuobjdump "$CUBINS/$name".nvdisasm; do
    [ ! -f "$listing" ] || cusass as "$listing" --into "$cubin" -o - | cmp - "$cubin"
  done
done

cubin=$CUBINS/sm_90.cubin

check an edit changes its own bits alone
edit saxpy 's/FFMA R7, R2,/FFMA R7, R3,/'
equal "$(cmp -l "$cubin" out.cubin | awk '{ print $2, $3 }')" '2 3'
cp "$cubin" in-place.cubin
cusass as edited.sass --into in-place.cubin -o in-place.cubin
cmp in-place.cubin out.cubin

check harmless edits pass
edit saxpy 's/@P0 EXIT/@!P0 EXIT/; s/S05\] EXIT/S07] EXIT/'
edit outer "$(swap 00c0)"
cusass dis --plain out.cubin | grep -qF '/*00c0*/ FFMA R10, R3'

check the wrong listing or file
refuses 'has no kernel daxpy' edit saxpy s/saxpy/daxpy/
refuses 'belong to no kernel' edit saxpy /^.kernel/d
refuses 'no kernel is listed' edit saxpy '1!d'
refuses 'this code is for sm_86, but the cubin needs sm90a' edit saxpy s/sm_90/sm_86/
cusass dis "$cubin" >once.sass
cat once.sass once.sass | refuses 'saxpy is listed twice' cusass as - --into "$cubin" -o out.cubin
refuses 'cusass extract' cusass as once.sass --into "$CUBINS/zstd.fatbin" -o out.cubin

check the size stays
refuses 'edited.sass:4:1: error: kernel saxpy has 31 instructions here and 32' edit saxpy "\$d"
[ ! -e out.cubin ]

check recorded instructions stay
grow="\$d; /FFMA/i $NOP"
moved='this EXIT has moved from 0x120 to 0x130, but EIATTR_EXIT_INSTR_OFFSETS records'
refuses "edited.sass:24:10: error: $moved" edit saxpy "$grow"
refuses "$moved" edit saxpy "s|^/\*....\*/||; $grow"
refuses 'this replaces the EXIT at 0x70' edit saxpy 's/@P0 EXIT/NOP/'
refuses 'this adds an EXIT at 0x1f0' edit saxpy "\$s/NOP/EXIT/"
refuses 'this SHFL has moved from 0x200 to 0x210, but EIATTR_COOP_GROUP' edit branches "$(swap 0200)"
refuses 'this BRX has moved from 0xf0 to 0xe0, but EIATTR_INDIRECT' edit branches "$(swap 00e0)"

check entry points are not crossed
refuses 'across 0x320, an offset that EIATTR_INDIRECT_BRANCH_TARGETS' edit branches "$(swap 0310)"
refuses 'across 0x440, an offset that a symbol' edit branches "$(swap 0430)"

check a return address follows its call
refuses 'still loads the return address 0x180' edit branches "$(swap 0170)"
edit branches "s/MOV R10, 0x180/MOV R10, back/; s/CALL.*/& back:/; $(swap 0170)"
cusass dis --plain out.cubin | grep -qF '/*0160*/ MOV R10, 0x190 ;'

check debug information
refuses 'across 0x90, an offset that .debug_frame records' edit branches "$(swap 0080)"
edit branches "$(swap 0080)" --stale-debug-info

check registers
edit outer 's/S2R R9/S2R R11/'
refuses 'operand 0 uses R12, but the kernel declares 14 registers' edit outer 's/S2R R9/S2R R12/'
refuses 'uses R15' edit outer 's/LDG.E.128 R8/LDG.E.128 R12/'
refuses 'must start at a multiple of 2, not R3' edit outer 's/LDG.E.64 R2/LDG.E.64 R3/'
refuses 'must start at a multiple of 2, not R5' edit outer 's/\[R4.64/[R5.64/'
refuses 'must start at a multiple of 4, not R6' edit outer 's/LDG.E.128 R8/LDG.E.128 R6/'
refuses 'must start at a multiple of 2, not UR5' edit outer 's/ULDC.64 UR4/ULDC.64 UR5/'

check relocations
cubin=$CUBINS/sm_90a_relocatable.cubin
relocated=$(sed -n 's|^ */\*\(....\)\*/.*32@lo(table).*|\1|p' "$CUBINS/sm_90a_relocatable.nvdisasm")
refuses 'but a relocation records' edit '*helper*' "$(swap "$relocated")"
refuses 'but a relocation records' edit '*helper*' "s|^/\*$relocated.*|$NOP|"
refuses 'its form and numbers cannot change' edit '*helper*' "\,^/\*$relocated,s/0x0/0x10/"
edit '*helper*' "\,^/\*$relocated,s/UR4/UR6/"

check "a relocated operand in nvdisasm's listing cannot change"
for name in sm_75_relocatable sm_90a_relocatable; do
  cusass list "$CUBINS/$name.cubin" | grep -q 'not built in' && continue
  for change in 's/32@lo(table)/32@lo(scales)/' 's/32@lo(table)/32@hi(table)/' \
    's/32@lo(table)/32@lo((table + 0x10))/' 's/scales + 0x4/scales + 0x8/' \
    '/CALL/s/_Z6helperf/_Z6helperff/'; do
    sed "$change" "$CUBINS/$name.nvdisasm" >changed.sass
    refuses 'its expression cannot change' cusass as changed.sass --into "$CUBINS/$name.cubin" -o never.cubin
  done
done

check functions that share a name
cp "$CUBINS/sm_90.cubin" twins.cubin
cubin=twins.cubin
poke $cubin "$(offset_of $cubin .text.outer)" .text.saxpy
edit saxpy ''
cmp out.cubin $cubin
edit saxpy "5,\$s/^.kernel saxpy/&__1/"
contains edited.sass saxpy__1
cmp out.cubin $cubin
refuses 'has 2 functions called saxpy; list them all' edit saxpy '/^\/\*01f0/q'

needs sm120

check Mercury sections stay, with a note
cubin=$CUBINS/sm_120.cubin
exits 0 edit saxpy 's/\(FFMA .*\), R/\1, -R/'
contains stderr 'note: the Mercury sections'
equal "$(cmp -l "$cubin" out.cubin | wc -l)" 1
