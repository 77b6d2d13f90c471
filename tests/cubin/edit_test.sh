#!/bin/sh
# `cusass as --into`: what it recomputes, and what it refuses. The expected bytes of attributes are
# written as cuobjdump -elf and ptxas's own cubins show them.
# shellcheck disable=SC2016
. tests/cubins/helpers.sh
. "$ROOT/tests/cubin/helpers.sh"
needs sm90a
TWINS=$ROOT/tests/cubin/twins
SLOW='[B------:R-:W-:Y:S15]'
NOP="$SLOW NOP ;"

# apply SED_SCRIPT [OPTION]: edits the listing on standard input, and puts it into $cubin.
apply() {
  rm -f out.cubin
  sed "$1" >edited.sass
  shift
  cusass as edited.sass --into "$cubin" -o out.cubin --allow-hazards "$@"
}

# edit KERNEL SED_SCRIPT [OPTION]
edit() {
  kernel=$1
  shift
  cusass dis "$cubin" --kernel "$kernel" | apply "$@"
}

# The same with a listing of format 1, in which only branch targets are labels.
edit_old() {
  kernel=$1
  shift
  apply "$@" <"$ROOT/tests/cubin/$kernel.format1.sass"
}

# swap ADDRESS: the sed script that exchanges that line and the next instruction.
swap() { printf '%s\n' "\,^/\*$1,{h; s/.*//; :a; n; \,^/\*,!ba; G}"; }

# holds SECTION CELLS: the section of out.cubin has these 32-bit cells in a row.
holds() {
  readelf -x "$1" out.cubin 2>/dev/null | sed -n 's/^  0x[0-9a-f]* \(.\{35\}\).*/\1/p' | tr -s ' ' '\n' |
    sed 's/\(..\)\(..\)\(..\)\(..\)/\4\3\2\1/; s/^0*\(.\)/\1/' | tr '\n' ' ' | sed 's/^/ /' >cells
  contains cells " $2 "
}

shows() { cusass dis --plain out.cubin >plain && contains plain "$1"; }
lists() { cusass list --json --kernel "$1" out.cubin | tr -d ' ' >listed && contains listed "$2"; }
symbol() { readelf -sW out.cubin | awk -v name="$1" '$NF == name { print $2, $3 }' | sed 's/^0*//'; }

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

check an edit in place changes its own bits alone
edit saxpy 's/FFMA R7, R2,/FFMA R7, R3,/'
equal "$(cmp -l "$cubin" out.cubin | awk '{ print $2, $3 }')" '2 3'

check the wrong listing or file
refuses 'has no kernel daxpy' edit saxpy s/saxpy/daxpy/
refuses 'no kernel is listed' edit saxpy '1!d'
refuses 'sm_86' edit saxpy s/sm_90/sm_86/
refuses 'the kernel has 3 parameters here and 4 in the cubin' edit saxpy '/^.param param3/d'
refuses 'parameter 3 has 4 bytes at offset 16 here, and 8' edit saxpy 's/param3, 8/param3, 4/'
refuses 'the kernel has no instructions' edit saxpy '/^\/\*/d'
cusass dis "$cubin" >once.sass
cat once.sass once.sass | refuses 'saxpy is listed twice' cusass as - --into "$cubin" -o out.cubin

check exits and padding follow the code
edit saxpy "/FFMA/i $NOP"
holds .nv.info.saxpy '81c04 70 130'
equal "$(symbol saxpy)" ' 512'
edit saxpy "/FFMA/i .rept 5\n$NOP\n.endr"
equal "$(symbol saxpy)" ' 640'
edit saxpy '/@P0 EXIT/d; /NOP/d'
holds .nv.info.saxpy '41c04 110'
equal "$(symbol saxpy)" ' 512'
edit saxpy "/FFMA/i $SLOW @P1 EXIT ;"
holds .nv.info.saxpy 'c1c04 70 100 130'

check a listing may be applied again to the cubin that it has changed
edit branches "\,^/\*0040,i $NOP"
cp out.cubin once.cubin
cusass as edited.sass --into once.cubin -o - | cmp - once.cubin

for editor in edit edit_old; do
  check "$editor: tables, symbols and return addresses follow an insertion"
  $editor branches ''
  cmp out.cubin "$cubin"
  for script in '' 's|^/\*....\*/||'; do
    $editor branches "\,^/\*0040,i $NOP
$script"
    holds .nv.constant2.branches '170 110 430 330 2f0 430 230 210 430'
    holds .nv.info.branches '100 0 3 170 110 430'
    holds .nv.info.branches '42804 210'
    shows '/*0100*/ BRX R6 -0x110'
    shows '/*0170*/ MOV R10, 0x190'
    shows '/*05a0*/ RET.REL.NODEC R4 0x0'
    equal "$(symbol '$branches$_Z6helperf')" '450 560'
  done
  check "$editor: an attribute moves with its instruction, and goes with it"
  $editor branches "$(swap 0200)"
  holds .nv.info.branches '42804 210'
  $editor branches '/SHFL/d'
  cusass dis out.cubin >again.sass
  lacks again.sass coop_group
done

check a listing of numbers is refused where it could mean two things
refuses 'code has moved across 0x320' edit_old branches "$(swap 0310)"
refuses 'unclear what became of that' edit_old branches \
  "/SHFL/d; \,^/\*0040,i $SLOW SHFL.UP PT, R5, R5, 0x1, 0x1f ;"

check a number still means its old line when the kernel has shrunk to end before it
edit_old branches '\,^/\*0150,s/`(.L_420)/0x420/; /NOP/d
\,^/\*0\(2[ef]\|3[0a-f]\|4[014-9]\|5[0-8]\),d'
shows '/*0150*/ BRA 0x370'

check a call returns to the instruction after it
refuses 'it would return elsewhere' edit branches "/CALL/a $NOP"
refuses 'it would return elsewhere' edit branches "s/MOV R10, \`(.L5)/MOV R10, 0x180/; \,^/\*0040,i $NOP"
refuses 'it would return elsewhere' edit branches '/CALL/{p; s|^/\*....\*/||}'
edit_old branches "/CALL/i $NOP"
shows '/*0160*/ MOV R10, 0x190'

check a number that happens to be a return address stays
edit branches 's/IMAD.MOV.U32 R5, RZ, RZ, 0x7fc00001/MOV R5, 0x180/'
cp out.cubin decoy.cubin
cubin=decoy.cubin
edit branches "\,^/\*0040,i $NOP"
shows '/*0140*/ MOV R5, 0x180'
shows '/*0170*/ MOV R10, 0x190'
cubin=$CUBINS/sm_90.cubin

check targets and tables
refuses '0x4000' edit saxpy "/FFMA/i $SLOW BRA 0x4000 ;"
refuses '0x158' edit saxpy "s/@P0 EXIT/@P0 BRA 0x158/"
refuses "after the kernel's last instruction" edit saxpy "s/@P0 EXIT/@P0 BRA end/; \$a end:"
refuses 'absolute address' edit saxpy "s/@P0 EXIT/@P0 JMP 0x120/"
refuses 'no jump table' edit branches 's/TARGETS .L4,.L1,/TARGETS .L1,.L4,/'
edit branches 's/TARGETS .L4,.L1,/TARGETS .L1,.L4,/; s/^.word `(.L4), `(.L1)/.word `(.L1), `(.L4)/'
holds .nv.constant2.branches '100 160 420'

check functions may come and go
edit saxpy "/FFMA/i $SLOW MOV R2, \`(back) ;\n$SLOW CALL.REL.NOINC \`(added) ;\nback:
/^.L1:/i .function added\n$SLOW RET.REL.NODEC R2 0x0 ;"
equal "$(symbol added)" '150 176'
edit branches '/CALL/d; /MOV R10/d; /^.function/,/RET/d'
equal "$(symbol '$branches$_Z6helperf')" '420 224'

check counts follow the code, within the launch bounds
exits 0 edit outer 's/S2R R9/S2R R40/'
contains stderr 'now has 43 registers, not 14'
lists outer '"registers":43'
edit outer 's/LDG.E.128 R8/LDG.E.128 R12/'
lists outer '"registers":18'
edit outer 's/^.registers.*/.registers 64/'
lists outer '"registers":64'
edit outer 's/^.registers.*/.registers 5/'
lists outer '"registers":14'
refuses 'at most 255' edit outer 's/S2R R9/S2R R253/'
refuses 'launch bounds of 1024 threads allow 64' edit outer 's/S2R R9/S2R R62/; /^.registers/a .max_threads 1024'
refuses 'launch bounds allow 32' edit outer 's/S2R R9/S2R R30/; /^.registers/a .max_registers 32'
edit branches 's/BLOCKING 0x0/BLOCKING 0x5/'
holds .nv.info.branches 64c02
edit saxpy "/FFMA/i $SLOW BAR.SYNC.DEFER_BLOCKING R7 ;"
holds .nv.info.saxpy 104c02

check setmaxnreg
roles="s/^.registers.*/.registers 96/; /ISETP/i $SLOW USETMAXREG.DEALLOC.CTAPOOL 0x28 ;"
refuses 'uses R50, but a thread may have only 40 registers here' edit saxpy "$roles
s/FFMA R7/FFMA R50/"
edit saxpy "$roles
/FFMA/i $SLOW USETMAXREG.TRY_ALLOC.CTAPOOL UP0, 0xe8 ;
s/FFMA R7/FFMA R200/"
lists saxpy '"registers":96'
holds .nv.info.saxpy 5401

check the stack, shared memory and constants
refuses 'the kernel has no stack' edit saxpy "/FFMA/i $SLOW STL [R1], R7 ;"
refuses 'needs a stack of 20 bytes' edit saxpy "/FFMA/i $SLOW STL [R1+0x10], R7 ;
/^.registers/a .stack 16"
edit saxpy "/FFMA/i $SLOW STL [R1+0xc], R7 ;
/^.registers/a .stack 16"
lists saxpy '"stack":16'
refuses 'c[0x0][0x414] lies past the parameters, which end at 0x228' edit saxpy 's/0x214\]/0x414]/'
refuses 'that bank holds 0x10 bytes' edit saxpy 's/c\[0x0\]\[0x214\]/c[0x3][0x10]/'
refuses '48 KiB' edit saxpy '/^.registers/a .shared 50000'
edit branches 's/^.shared.*/.shared 512/'
lists branches '"shared":1536'
edit saxpy '/^.registers/a .shared 256\n.kernel_constant\n.word 0x1234
s/c\[0x0\]\[0x214\]/c[0x2][0x0]/'
lists saxpy '"shared":1280'
holds .nv.constant2.saxpy 1234
readelf -lW out.cubin 2>/dev/null >segments
contains segments '.nv.constant2.branches .nv.constant2.saxpy'
contains segments '.nv.shared.saxpy'
cusass dis out.cubin --kernel branches >after.sass
cusass dis "$cubin" --kernel branches | cmp - after.sass

check an unknown attribute keeps the code in place
cp "$cubin" unknown.cubin
poke unknown.cubin "$(LC_ALL=C grep -abo -P '\x04\x1c\x08\x00\x70\x00' unknown.cubin | cut -d: -f1)" '\004\177'
cubin=unknown.cubin
refuses 'the unknown attribute 0x7f' edit saxpy "/FFMA/i $NOP"
edit saxpy 's/FFMA R7, R2,/FFMA R7, R3,/'

check relocations
cubin=$CUBINS/sm_90a_relocatable.cubin
relocations() { readelf -rW out.cubin | awk '$0 ~ / table / { print $1, $2 }' | sed 's/^0*//; s/ .*\(..\)$/ \1/' | sort | xargs; }
edit '*helper*' "$(swap 00d0)"
equal "$(relocations)" '120 39 e0 38'
edit '*helper*' '/32@hi(table)/d'
equal "$(relocations)" 'd0 38'
edit '*helper*' 's/32@lo(table)/32@hi(table)/'
equal "$(relocations)" '120 39 d0 39'
refuses 'neither data of the cubin' edit '*helper*' 's/table/missing/'
refuses 'its form and numbers cannot change' edit '*helper*' '/scales + /s/\[0x0\]/[0x8]/'
refuses "the linker lays out this code's shared memory" edit saxpy '/^.registers/a .shared 256'
apply '/F2I.TRUNC/{N; d}' <"$CUBINS/sm_90a_relocatable.nvdisasm"
equal "$(relocations)" '110 39 c0 38'

check a linked function stays within its callers
cubin=$TWINS/sm_90a-linked/short.cubin
refuses 'which may call it' edit '*doubled*' "/RET/i $SLOW MOV R100, RZ ;"

check the operands of an mbarrier are in its attribute
refuses 'mbarrier still describes the old operands' edit warps '/SYNCS.EXCH/s/\[UR\([0-9]*\)/&+0x8/'

check lines go with instructions that move
cubin=$TWINS/sm_90a-lineinfo/short.cubin
lines() { cusass dis --json --lines --kernel warps "$1" | sed 's/"address": *[0-9]*//' | grep -v '"BRA\|"NOP' | sort; }
edit warps '0,/ LDG/{/ LDG/{h; d}}; /STG/{x; G}'
lines "$cubin" | grep ' LDG\|"LDG\|SHFL\|STG' | grep -o '"mnemonic": *"[A-Z]*"\|"line": *[0-9]*' >wanted
contains wanted line
lines out.cubin | grep ' LDG\|"LDG\|SHFL\|STG' | grep -o '"mnemonic": *"[A-Z]*"\|"line": *[0-9]*' | same_words wanted

check "variables' locations are not rewritten"
cp "$cubin" debug.cubin
cubin=debug.cubin
poke $cubin "$(offset_of $cubin .debug_str)" .debug_loc
refuses '--stale-debug-info allows it' edit warps "/STG/i $NOP"
edit warps "/STG/i $NOP" --stale-debug-info

check functions that share a name
cp "$CUBINS/sm_90.cubin" twins.cubin
cubin=twins.cubin
poke $cubin "$(offset_of $cubin .text.outer)" .text.saxpy
edit saxpy ''
cmp out.cubin $cubin
refuses 'list them all' edit saxpy '/^\/\*01f0/q'

needs sm86

check the z index of a block has an attribute before sm_90
cubin=$CUBINS/sm_86.cubin
edit saxpy 's/SR_CTAID.X/SR_CTAID.Z/; s/^.registers.*/.registers 40/'
holds .nv.info.saxpy 401
equal "$(readelf -SW out.cubin 2>/dev/null | awk '/ .text.saxpy/ { print int($(NF - 1) / 16777216) }')" 40

check a call to the driver reckons from an address of its own
cubin=$TWINS/sm_86-plain/short.cubin
refuses 'keep that one directly after its label' edit calls "/LEPC/i $NOP"
edit_old calls "/LEPC/i $NOP"
shows 'MOV R20, 0xf0'
shows 'MOV R11, 0x170'

needs sm120

check an edited cubin loses its Mercury sections
cubin=$CUBINS/sm_120.cubin
exits 0 edit saxpy 's/\(FFMA .*\), R/\1, -R/'
contains stderr 'it now runs on sm_120 only'
readelf -hSW out.cubin 2>/dev/null >headers
lacks headers merc
contains headers 0x6007804
