#!/bin/sh
# `cusass diff`, and the command line of `cusass check`.
. tests/cubins/helpers.sh
needs sm90a
cubin=$CUBINS/sm_90.cubin
NOP='[B------:R-:W-:Y:S01] NOP ;'
cusass dis "$cubin" -o old.sass

# changed SED_SCRIPT [OPTION]: compares the cubin with its edited listing.
changed() {
  sed "$1" old.sass >new.sass
  shift
  cusass diff "$@" "$cubin" new.sass
}

check the same code in any container
for other in "$cubin" old.sass "$CUBINS/sm_90.cuobjdump" "$CUBINS/sm_90.nvdisasm" "$CUBINS/lz4.fatbin"; do
  exits 0 cusass diff --arch sm_90 "$cubin" "$other"
  equal "$(cat stdout)" ''
done

check one inserted instruction is one line, although calls, branches and a jump table move
exits 1 changed "/^.kernel branches/,/^.kernel outer/ { \,^/\*0010,i $NOP
}"
cusass as new.sass --into "$cubin" -o new.cubin
for new in new.sass new.cubin; do
  exits 1 cusass diff "$cubin" $new
  equal "$(cat stdout)" "@@ sm_90 branches
+ /*0010*/ $NOP"
done
exits 1 cusass diff new.cubin "$cubin"
equal "$(sed 1d stdout)" "- /*0010*/ $NOP"

check a changed target shows
exits 1 changed '0,/^\(.*@.*BRA `\)(.*)/s//\1(elsewhere)/; \,^/\*0300.*,s//elsewhere: &/' --kernel branches
equal "$(grep -c '^[-+].*BRA' stdout) $(wc -l <stdout)" '2 3'

check resources and kernels
exits 1 changed 's/^.registers 10/.registers 12/; s/^.kernel outer/.kernel inner/'
equal "$(cat stdout)" "Only in $cubin: sm_90 outer
@@ sm_90 saxpy
! registers: 10 -> 12
Only in new.sass: sm_90 inner"

check control codes can be ignored
slower='s/S05\] FFMA/S07] FFMA/; s/\.reuse//'
exits 1 changed "$slower"
contains stdout '+ /*0100*/ [B--2---:R-:W-:Y:S07] FFMA R7, R2, UR6, R7 ;'
exits 0 changed "$slower" --ignore-control
exits 1 changed 's/UR6, R7/UR6, -R7/' --ignore-control

check "random edits give as few lines as diff -d finds"
# listing SEED PERCENT KINDS: the same random kernel, with that share of its lines edited.
listing() {
  awk -v seed="$1" -v percent="$2" -v kinds="$3" '
    function line(n) { printf "[B------:R-:W-:Y:S01] MOV R0, %d ;\n", n % kinds }
    BEGIN { print ".arch sm_90\n.kernel k"
      for (i = code = 1; i <= 3000; i++) {
        code = code * 16807 % 2147483647; seed = seed * 48271 % 2147483647
        if (seed % 100 >= percent) line(code)
        else if (int(seed / 100) % 2) { line(seed); line(code) }
      } }'
}
# The last has too many edits for the exact search, but no instruction twice.
for trial in '1 1 3' '2 5 3' '3 8 50' '4 40 2000000000'; do
  # shellcheck disable=SC2086
  set -- $trial
  listing "$1" 0 "$3" >a.sass
  listing "$@" >b.sass
  equal "$(cusass diff a.sass b.sass | grep -c '^[-+]')" "$(diff -d a.sass b.sass | grep -c '^[<>]')"
done

check trouble is status 2
exits 2 cusass diff "$cubin" absent
exits 2 changed 's/FFMA/FROB/'
exits 2 cusass diff --kernel absent "$cubin" "$cubin"

check check
exits 0 cusass check "$cubin" old.sass
equal "$(cat stdout)" '6 kernels checked: 0 errors, 0 warnings'
sed 's/B--2---\(.*FFMA R7\)/B------\1/' old.sass >racy.sass
cusass as racy.sass --into "$cubin" --allow-hazards -o racy.cubin
exits 1 cusass check racy.sass -o findings
contains findings "racy.sass:$(grep -n 'FFMA R7, R2, UR6' racy.sass | cut -d: -f1):"
exits 1 cusass check --json racy.cubin
contains stdout '"kernel":"saxpy","address":256,"severity":"error","message":"R'
exits 0 cusass check --kernel outer racy.cubin racy.sass
: >empty.sass
exits 1 cusass check empty.sass
