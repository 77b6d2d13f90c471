#!/bin/sh
# The JIT example from the vendored pair, outside the checkout, and the examples as C++.
. tests/support/shell.sh
have_set sm90a || skip_all 'no sm90a in this build'

check 'the JIT builds with cc alone'
cp "$ROOT/examples/jit.c" "$ROOT/examples/driver.h" .
set --
for mnemonic in S2R IMAD ISETP ULDC LDC LDG STG MOV FMUL FADD EXIT; do set -- "$@" --only $mnemonic; done
cusass-gen --amalgamate --builder "$@" "$SPEC/sm90a" -o .
$CC -std=c11 -Wall -Wextra -Wpedantic -Wconversion -Werror -c cusass.c
equal "$(nm -g --defined-only cusass.o | grep -v ' cusass_')" ''
$CC jit.c cusass.o -o jit

check 'its kernel computes the expression, and has no hazard'
exits 0 ./jit 'a*x - (y+1.5)*y' map.cubin
exits 0 cusass check map.cubin
equal "$(cat stdout stderr | grep -c 'error:\|warning:')" 0
cusass dis --plain map.cubin | sed -n 's/^[^ ]* \(F.*\|MOV.*\|STG.*\) ;/\1/p' >arithmetic
diff arithmetic - <<'END'
FMUL R8, R1, R6
MOV R11, 0x3fc00000
FADD R10, R7, R11
MOV R9, R10
FMUL R9, R9, R7
FADD R8, R8, -R9
STG.E desc[UR4][R4.64], R8
END
exits 1 ./jit 'a*' map.cubin

check "the manual's kernel, in assembly and in C"
blocks writing-kernels
exits 0 cusass as writing-kernels-1.sass -o scale.cubin
cusass dis scale.cubin >listed
$CC -Wall -Wextra -Werror -I. writing-kernels-2.c cusass.o -o scale
./scale | cusass dis - | diff - listed

check 'two builders in one program'
cusass-gen --amalgamate --builder --prefix other --only EXIT "$SPEC/sm90a" -o .
$CC jit.c cusass.o other.c -o both

for compiler in g++ clang++; do
  command -v $compiler >/dev/null || { skip "$compiler" && continue; }
  check "$compiler: the examples are C++17 too"
  for example in "$ROOT"/examples/*.c "$ROOT"/examples/cmake/*.c; do
    $compiler -x c++ -std=c++17 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I"$ROOT/runtime" \
      -I"$ROOT/lib/builder" -I"$ROOT/lib/kernel" -I"$ROOT/lib/base" -I"$OUT/sm90a" \
      -I"$OUT/sm90a_published" "$example"
  done
done
