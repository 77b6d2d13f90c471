#!/bin/sh
# `cusass as --into` on cubins, from the command line. tests/cubin has the rules of rewriting.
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

check a hazard is refused, unless it is allowed
refuses 'wait on barrier 3' edit outer "$(swap 00c0)"
[ ! -e out.cubin ]
edit outer "$(swap 00c0)" --allow-hazards
cusass dis --plain out.cubin | grep -qF '/*00c0*/ FFMA R10, R3'

check the wrong listing or file
refuses 'has no kernel daxpy' edit saxpy s/saxpy/daxpy/
refuses 'belong to no kernel' edit saxpy /^.kernel/d
refuses 'no kernel is listed' edit saxpy '1!d'
refuses 'this code is for sm_86, but the cubin needs sm_90' edit saxpy s/sm_90/sm_86/
cusass dis "$cubin" --kernel saxpy >once.sass
cat once.sass once.sass | refuses 'saxpy is listed twice' cusass as - --into "$cubin" -o out.cubin

check a kernel grows, with or without its address comments
for script in "/FFMA/i $NOP" "s|^/\*....\*/||; /FFMA/i $NOP"; do
  edit saxpy "$script"
  cusass dis --plain --kernel saxpy out.cubin | grep -qF '/*0130*/ EXIT ;'
done

check a return address follows its call
edit branches "/CALL/i $NOP"
cusass dis --plain out.cubin | grep -qF '/*0160*/ MOV R10, 0x190 ;'

check registers
exits 0 edit saxpy 's/FFMA R7/FFMA R9/; s/R4.64\], R7/R4.64], R9/'
contains stderr 'now has 12 registers, not 10'
refuses 'R3 starts a run of registers' edit outer 's/LDG.E.64 R2/LDG.E.64 R3/'
refuses 'R5 starts a run of registers' edit outer 's/\[R4.64/[R5.64/'
refuses 'must be a multiple of 4' edit outer 's/LDG.E.128 R8/LDG.E.128 R6/'
refuses 'UR5 starts a run of registers' edit outer 's/ULDC.64 UR4/ULDC.64 UR5/'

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

check an edited cubin loses its Mercury sections, with a note
cubin=$CUBINS/sm_120.cubin
exits 0 edit saxpy 's/\(FFMA .*\), R/\1, -R/'
contains stderr Mercury
grep -qa .nv.capmerc "$cubin"
[ "$(wc -c <out.cubin)" -lt "$(wc -c <"$cubin")" ]
