#!/bin/sh
# Listings name each place in the code, so that kernels can grow.
# shellcheck disable=SC2016 # Listings have backticks.
. tests/listing/helpers.sh
needs sm90a

without_addresses() { sed 's|^/\*[0-9a-f]*\*/ ||'; }
# Adds a NOP before each kernel's first S2R.
grow() { awk -v nop="$PREFIX NOP ;" '/S2R/ && !grown++ { print nop } /^\.kernel|Function :|\.section/ { grown = 0 } 1' "$1"; }

check "a listing shows what nvdisasm's does"
cusass dis "$CUBINS/sm_90a_relocatable.cubin" -o relocatable.sass
for text in '.device' '.param param0, 4' '.extern table' 'UMOV UR4, 32@lo(table)' 'UMOV UR4, `(staged)' \
  'scales + 0x4' 'MOV R21, 32@hi(branches + .L' 'CALL.ABS.NOINC `(_Z6helperf)' \
  'BRX R2 `(.start) (*"BRANCH_TARGETS .L'; do
  contains relocatable.sass "$text"
done
listed_words "$CUBINS/sm_90a_relocatable.nvdisasm" >expected
assemble <relocatable.sass | same_words expected

check with comments beside and above, it still assembles
for view in --hex --live --lines; do
  cusass dis $view "$CUBINS/sm_90a_relocatable.cubin" 2>/dev/null | assemble | same_words expected
done

check "only the new lines differ, whoever's listing grew"
for name in sm_90 sm_90a_relocatable; do
  cusass dis "$CUBINS/$name.cubin" -o ours.sass
  grow ours.sass | cusass as --into "$CUBINS/$name.cubin" - -o grown.cubin
  grow ours.sass | without_addresses | grep -v 'NOP;$' >expected
  cusass dis grown.cubin | without_addresses | grep -v 'NOP;$' | diff expected -
  for listing in "$CUBINS/$name.nvdisasm" "$CUBINS/$name.cuobjdump"; do
    [ ! -e "$listing" ] || grow "$listing" | cusass as --into "$CUBINS/$name.cubin" - -o - | cmp - grown.cubin
  done
done

check a listing of format 1 grows
grow "$CUBINS/saxpy.format1.sass" | cusass as --into "$CUBINS/sm_90.cubin" - -o old.cubin
cusass dis --kernel saxpy "$CUBINS/sm_90.cubin" -o ours.sass
grow ours.sass | cusass as --into "$CUBINS/sm_90.cubin" - -o - | cmp - old.cubin

check misspelt names
sed 's/32@lo(table)/32@lo(tabel)/' relocatable.sass | rejects "'tabel' is no label"
sed '0,/BRANCH_TARGETS/s//BRANCH_TARGET/' relocatable.sass | rejects "unknown annotation 'BRANCH_TARGET'"

check a variable that the kernels share cannot change
sed '/^\.constant scales/{n;s/0x[0-9a-f]*/0x12345678/;}' relocatable.sass >changed.sass
refuses 'the .constant scales is not as' \
  cusass as --into "$CUBINS/sm_90a_relocatable.cubin" changed.sass -o never.cubin

check JSON has flow and memory
cusass dis --json --kernel saxpy "$CUBINS/sm_90.cubin" >saxpy.json
grep '"mnemonic":"LDG"' saxpy.json | grep -qF '"flow":"next","memory":{"space":"global","access":"load","bytes":4}'
grep '"mnemonic":"EXIT"' saxpy.json | grep -qF '"flow":"exit","memory":null'
