#!/bin/sh
# make on a user's own folders: new sets, parents and aliases, and what gets compiled again.
. tests/support/shell.sh

mkdir -p spec/sm_89 spec/sm90a spec/sm91
cp "$ROOT"/spec/sm90a_published/*.txt spec/sm_89
sed 's/S8/S9/' spec/sm_89/I2I.txt >spec/sm90a/I2I.txt
printf 'parent sm_89\nwithout BRA\n' >spec/sm90a/set.facts
printf 'parent sm90a\nalso sm92\n' >spec/sm91/set.facts
own_make() {
  project_make BUILD="$WORK/build" SPEC="$WORK/spec" OUT="$WORK/out" CFLAGS=-O0 "$@"
}
compiled_sets() { sed -n "s|^  CC $WORK/build/sets/||p" stdout | sort | xargs; }

check 'a child holds only what differs, and an alias no forms'
exits 0 own_make ARCHS=SM_91 "$WORK/build/libcusass.a"
equal "$(compiled_sets)" 'sm90a/I2I.o sm91/cusass_sm91.o sm_89/DSETP.o'
equal "$(cd out && echo sm90a/*.c sm91/*.c)" 'sm90a/I2I.c sm90a/cusass_sm90a.c sm91/cusass_sm91.c'

check 'every set has its own symbol and per-form names'
cat >main.c <<'END'
#include "cusass_sm91.h"
#include <stdio.h>
int main(void) {
  cusass_instruction in = {.modifiers = ".S9.S32.SAT", .operands = {cusass_r(1), cusass_r(2)}};
  cusass_word word;
  const cusass_set *set = cusass_find_set("SM_92");
  if (set != &cusass_sm91 || cusass_find_set("sm89") || cusass_sm91_encode_I2I_S32_SAT_R_R(&in, &word) ||
      cusass_decode(set, word, &in) || cusass_find_form(set, "BRA_I"))
    return 1;
  return !cusass_find_form(set, "DSETP_P_P_R_R_P") || puts(cusass_form_name(in.form)) < 0;
}
END
$CC -I"$ROOT/runtime" -Iout/sm91 main.c build/libcusass.a -o main
equal "$(./main)" I2I_S32_SAT_R_R

check 'a vendored pair holds only what its sets need'
exits 0 own_make ARCHS=sm91 vendor DEST="$WORK/pair"
sed 's/cusass_sm91.h/cusass.h/' main.c >pair/main.c
$CC pair/*.c -o main
equal "$(./main)" I2I_S32_SAT_R_R
lacks pair/cusass.c BRA_
lacks pair/cusass.c 'FORM(sm89, I2I'
lacks pair/cusass.h 'cusass_set cusass_sm90a'

check 'only what has changed is compiled again'
exits 0 own_make "$WORK/build/libcusass.a"
exits 0 own_make "$WORK/build/libcusass.a"
equal "$(cat stdout)" ''
sed -i 's/GEU/GEV/' spec/sm_89/DSETP.txt
exits 2 own_make check-generated
contains stderr 'out/sm_89/DSETP.c: error: stale'
exits 0 own_make "$WORK/build/libcusass.a"
equal "$(grep -c '^  CC' stdout) $(compiled_sets)" '1 sm_89/DSETP.o'
exits 0 own_make check-generated

check "a parent's new or removed document reaches its children"
rm spec/sm_89/DSETP.txt
exits 0 own_make "$WORK/build/libcusass.a"
nm build/libcusass.a >symbols
lacks symbols DSETP
rm -r spec/sm91
exits 2 own_make check-generated
contains stderr 'out/sm91: error: stale'

check 'an unknown set'
exits 2 own_make ARCHS=sm13
contains stderr 'sm13: error: no such set'
