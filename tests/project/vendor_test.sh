#!/bin/sh
# The vendored pair, outside the checkout.
. tests/support/shell.sh

vendor() { exits 0 project_make vendor ARCHS=sm90a_published DEST="$WORK/$1" SYMBOL_PREFIX="${2:-cusass}"; }
word=0x000fe20002f2610000c004000400a62a # nvdisasm reads it as the examples' line
strict='-Wall -Wextra -Wpedantic -Wconversion -Werror'

check 'two files, with the licence, written only when they change'
vendor 'a pair'
mv 'a pair' pair
equal "$(cd pair && find . -type f | sort | xargs)" './cusass.c ./cusass.h'
for file in pair/*; do contains "$file" 'Permission is hereby granted'; done
before=$(ls -i pair)
vendor pair
equal "$(ls -i pair)" "$before"

sed 's/cusass_sm90a_published.h/cusass.h/' "$ROOT/tests/project/struct_example.c" >dsetp.c
for compiler in gcc clang; do
  command -v $compiler >/dev/null || { skip "$compiler" && continue; }
  check "$compiler: no warnings, and only cusass_ names"
  # shellcheck disable=SC2086 # a list of flags
  $compiler -std=c11 -O2 $strict -ffunction-sections -fdata-sections -c pair/cusass.c
  equal "$(nm -g --defined-only cusass.o | grep -v ' cusass_')" ''

  check "$compiler: a program that calls one encoder carries one form"
  # shellcheck disable=SC2086
  $compiler -std=c11 $strict -Ipair dsetp.c cusass.o -Wl,--gc-sections -o dsetp
  equal "$(./dsetp)" $word
  equal "$(strip -o stripped dsetp && strings stripped | grep -oE '(BRA|I2I|DSETP)_[A-Za-z_]*' | sort -u)" DSETP_P_P_R_cI_P
  nm dsetp >symbols
  lacks symbols cusass_format

  check "$compiler: without text it needs no C library"
  for level in -O0 -O2; do
    # shellcheck disable=SC2086
    $compiler -std=c11 $level $strict -DCUSASS_NO_TEXT -ffreestanding -fno-stack-protector -nostdinc \
      -isystem "$($compiler -print-file-name=include)" -c pair/cusass.c -o bare.o
    # C compilers may call these four in any freestanding program.
    equal "$(nm -u bare.o | grep -vE 'mem(cpy|set|move|cmp)|_GLOBAL_OFFSET_TABLE_')" ''
  done
done

check 'all sets in one pair'
exits 0 project_make vendor ARCHS="$SETS" DEST="$WORK/all"
# shellcheck disable=SC2086
$(command -v clang || echo "$CC") -std=c11 $strict -fsyntax-only all/cusass.c

check 'two copies in one program, from C++'
vendor pair other
cat >both.cpp <<'END'
#include "cusass.h"
#include "other.h"
int main() {
  cusass_instruction in = {};
  in.operands[0] = cusass_target(0x10, 0x80);
  cusass_word word;
  other_instruction out;
  return cusass_sm90a_published_encode_BRA_I(&in, &word) ||
         other_decode(&other_sm90a_published, other_word{word.lo, word.hi}, &out) ||
         out.operands[0].kind != OTHER_TARGET || out.operands[0].value != 0x60;
}
END
$CC -c pair/other.c
equal "$(nm -g --defined-only other.o | grep -v ' other_')" ''
for compiler in g++ clang++; do
  command -v $compiler >/dev/null || { skip "$compiler" && continue; }
  # shellcheck disable=SC2086
  $compiler -std=c++11 $strict -Ipair both.cpp cusass.o other.o -o both
  ./both
done

check 'CMake'
if command -v cmake >/dev/null; then
  cp -R "$ROOT/examples/cmake" project
  vendor project/cusass
  exits 0 cmake -S project -B project/build
  exits 0 cmake --build project/build
  equal "$(project/build/example)" "$word @!P2 DSETP.GE.AND P1, PT, -R4, c[0x3][0x10], P5 ;"
else
  skip CMake
fi

check 'from several threads, and in a locale with a decimal comma'
printf 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n' >comma.txt
printf '<code_set_name> ASCII\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n' >ascii.txt
localedef -c -f ./ascii.txt -i ./comma.txt ./comma >/dev/null 2>&1 || :
if [ -f comma/LC_NUMERIC ]; then locale=comma; else locale=C && skip 'the decimal comma: no localedef'; fi
echo 'int main(void) { return 0; }' >empty.c
sanitize=-fsanitize=thread
{ $CC $sanitize empty.c -o empty && ./empty; } 2>/dev/null || { sanitize= && skip ThreadSanitizer; }
$CC -O1 -g $sanitize -Ipair "$ROOT/tests/library/threads.c" pair/cusass.c -pthread -o threads
exits 0 env LOCPATH="$WORK" ./threads $locale
[ $locale = C ] || equal "$(cat stdout)" '1,5'

check 'from any folder, with some mnemonics, and with typed encoders'
mkdir elsewhere
cp -R "$ROOT/spec/sm80" "$ROOT/spec/sm86" "$BUILD/cusass-gen" elsewhere
exits 0 elsewhere/cusass-gen --amalgamate --only 'ld[gs]' --only FMNMX elsewhere/sm86 -o some
lacks some/cusass.c DSETP_P_P
cat >typed.c <<'END'
#include "cusass.h"
#include <stdio.h>
int main(void) {
  cusass_word word;
  cusass_instruction decoded;
  char text[CUSASS_TEXT_SIZE];
  cusass_code code = cusass_code_begin(&cusass_sm86, &word, 1);
  cusass_sm86_LDS(&code, cusass_R(2), cusass_MEM(cusass_R(4), 16), cusass_MOD(64), cusass_STALL(2));
  if (cusass_code_end(&code) || cusass_decode(&cusass_sm86, word, &decoded))
    return 1;
  cusass_format(&cusass_sm86, &decoded, 0, text);
  return puts(text) < 0;
}
END
# shellcheck disable=SC2086
$CC -std=c11 $strict -Isome typed.c some/cusass.c -o typed
equal "$(./typed)" 'LDS.64 R2, [R4+0x10] ;'
exits 0 cusass-gen --amalgamate --check --only 'ld[gs]' --only FMNMX "$ROOT/spec/sm86" -o some
exits 1 cusass-gen --amalgamate --check --only LDS "$ROOT/spec/sm86" -o some
contains stderr stale

check 'refusals'
exits 1 cusass-gen --amalgamate --only NOSUCH elsewhere/sm86 -o none
contains stderr 'NOSUCH matches no mnemonic'
exits 1 cusass-gen --amalgamate elsewhere/sm80 "$ROOT/spec/sm86" -o none
contains stderr 'another folder gives the set sm80'
[ ! -e none ]
exits 2 project_make vendor ARCHS=sm90a_published
contains stderr 'DEST=dir'
exits 2 project_make vendor ARCHS=sm90a_published DEST="$WORK/pair" SYMBOL_PREFIX=a/b
echo 'int mine;' >pair/cusass.c
exits 2 project_make vendor ARCHS=sm90a_published DEST="$WORK/pair"
contains pair/cusass.c mine
